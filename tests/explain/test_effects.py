import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cartlens.errors import InputError, NotEnoughData
from cartlens.explain import ale
from tests.explain.zoo import Formula, awkward, fitted


def curve(function, X, feature, **options):
    return ale(Formula(function), X, features=[feature], **options).frame(feature, "log-odds")


def test_a_correlated_feature_gets_none_of_its_partners_effect():
    random = np.random.default_rng(0)
    a = random.normal(size=2000)
    X = pd.DataFrame({"a": a, "b": a + random.normal(0, 0.1, 2000)})
    linear, unused = (curve(lambda X: 3 * X.a, X, feature) for feature in "ab")
    np.testing.assert_allclose(linear.effect, 3 * (linear.value - a.mean()), atol=1e-4)
    assert linear.sessions.tolist() == [1, 99, *[100] * 19]
    assert (unused.effect == 0).all()


def test_a_product_of_correlated_features_has_its_closed_form():
    a = np.random.default_rng(0).random(20_000)
    table = curve(lambda X: X.a * X.b, pd.DataFrame({"a": a, "b": a}), "a")
    np.testing.assert_allclose(table.effect, table.value**2 / 2 - 1 / 6, atol=0.004)


@given(st.lists(st.one_of(st.none(), st.just(0), st.integers(-50, 50)), min_size=1), st.integers(1, 12))
def test_any_column_recovers_a_line_and_counts_each_session_once(values, bins):
    X = pd.DataFrame({"x": np.array(values, dtype=float)})
    table = curve(lambda X: X.x.fillna(70) / 10, X, "x", bins=bins)
    np.testing.assert_allclose(table.effect, (table.value.fillna(70) - X.x.fillna(70).mean()) / 10, atol=1e-4)
    assert table.sessions.sum() == len(X)
    assert table.sessions[table.missing].sum() == X.x.isna().sum()
    assert (~table.missing).sum() <= bins + 1


def test_the_one_per_cent_that_is_not_zero_shows_its_shape():
    X = pd.DataFrame({"x": np.r_[np.zeros(9900), np.linspace(1, 3, 100)]})
    table = curve(lambda X: np.sin(2 * X.x), X, "x")
    assert len(table) >= 15
    assert table.sessions[0] == 9900
    np.testing.assert_allclose(table.effect - table.effect[0], np.sin(2 * table.value), atol=1e-5)


def test_categories_and_their_missing_group_get_their_own_levels():
    X, _ = awkward()
    levels = {"desktop": 1.0, "mobile": -2.0, "tablet": 0.5, "tv": 0.0}

    def level(column):
        return column.astype(object).map(levels).astype(float).fillna(3)

    table = curve(lambda X: level(X.device) + X.views, X, "device")
    np.testing.assert_allclose(table.effect, level(table.category) - level(X.device).mean(), atol=1e-5)
    assert table.missing.tolist() == [False] * 4 + [True]
    assert table.value.isna().all()


def test_probability_effects_are_of_the_probability():
    X = pd.DataFrame({"x": [0.0, 0, 0, 2]})
    table = ale(Formula(lambda X: X.x), X).frame()
    rise = 1 / (1 + np.exp(-2)) - 0.5
    np.testing.assert_allclose(table.effect, [-rise / 4, 3 * rise / 4], atol=1e-6)


def test_a_segment_shows_its_own_slope_over_its_own_range():
    X, _ = awkward()
    result = ale(Formula(lambda X: X.views * np.where(X.device == "mobile", -1, 2)), X)
    segment = ((X.device == "mobile") & X.views.between(1, 3)).to_numpy()
    table = result.take(segment).frame("views", "log-odds")
    assert table.value.tolist() == [1, 2, 3]
    np.testing.assert_allclose(table.effect, X.views[segment].mean() - table.value, atol=1e-5)
    assert result.take(segment).frame("device").category.tolist() == ["mobile"]


def test_bands_cover_the_truth_about_as_often_as_they_claim():
    covered = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        X = pd.DataFrame({"a": random.integers(5, size=400).astype(float), "b": random.normal(1, 1, 400)})
        table = curve(lambda X: X.a * X.b, X, "a", seed=seed)
        covered.append((table.low <= table.value - 2) & (table.value - 2 <= table.high))
    assert 0.9 < np.mean(covered) < 0.985


def test_every_awkward_feature_gets_a_finite_curve():
    X, _ = awkward()
    table = ale(fitted("xgboost"), X).frame()
    assert (table.groupby("feature").sessions.sum()[X.columns] == len(X)).all()
    assert ((table.low <= table.effect) & (table.effect <= table.high)).all()
    assert table.query("feature == 'constant'").effect.tolist() == [0]


def test_bad_arguments_are_named():
    model, (X, _) = Formula(lambda X: X.views), awkward(50)
    with pytest.raises(InputError, match="bins is 0"):
        ale(model, X, bins=0)
    with pytest.raises(InputError, match="no feature called 'clicks'"):
        ale(model, X).frame("clicks")
    with pytest.raises(InputError, match="no scale called 'odds'"):
        ale(model, X).frame(scale="odds")
    with pytest.raises(NotEnoughData):
        ale(model, X).take(np.zeros(50, dtype=bool)).frame()
