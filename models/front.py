"""The steps in front of a classifier: columns to standardised numbers, then PCA or UMAP if asked for."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from cartlens.errors import NotEnoughData
from cartlens.models.base import Examples, Recipe
from cartlens.models.sampling import capped_rows
from cartlens.progress import Progress
from cartlens.values import Floats, Mask

PCA_VARIANCE = 0.95
UMAP_SESSIONS = 1_500
UMAP_DIMENSIONS = 8
UMAP_NEIGHBOURS = 15
ROWS_AT_ONCE = 1_024


def fit_front(training: Examples, recipe: Recipe, progress: Progress) -> Pipeline:
    progress(0.0, "Preparing the features")
    steps = [("columns", _standardiser(training.features))]
    if recipe.reduce == "pca":
        steps.append(("reduce", PCA(PCA_VARIANCE, svd_solver="covariance_eigh")))
    elif recipe.reduce == "umap":
        steps += [("reduce", UmapPlacement(recipe.seed)), ("scale", StandardScaler())]
    return Pipeline(steps).fit(training.features, training.bought)


def behind(front: Pipeline, classifier: Any) -> Pipeline:
    return Pipeline([*front.steps, ("classifier", classifier)])


def _standardiser(features: pd.DataFrame) -> ColumnTransformer:
    """Each column by itself to numbers. arcsinh tames counts and seconds as a log does, and allows zero."""
    numbers = list(features.select_dtypes("number"))
    scale = make_pipeline(
        # In single precision, later steps' rounding would make a score depend on the other rows in the call.
        FunctionTransformer(np.arcsinh, kw_args={"dtype": "float64"}, feature_names_out="one-to-one"),
        SimpleImputer(add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer(
        [("numbers", scale, numbers), ("categories", one_hot, [c for c in features if c not in numbers])]
    )


class UmapPlacement(TransformerMixin, BaseEstimator):
    """Embeds a sample with UMAP, and places any row among its nearest neighbours in that sample.

    UMAP's own `transform` is slow, depends on the other rows in the call, and can only be pickled.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: Floats, y: Mask) -> Self:
        self.sample_ = np.unique(X[capped_rows(y, UMAP_SESSIONS, self.seed)], axis=0)
        if len(self.sample_) <= UMAP_NEIGHBOURS:
            raise NotEnoughData(
                f"UMAP needs over {UMAP_NEIGHBOURS} sessions whose features differ, and there are "
                f"{len(self.sample_)}. Choose more features, or no reduction."
            )
        with warnings.catch_warnings(action="ignore"):  # about its own features that go unused here
            from umap import UMAP

            umap = UMAP(
                UMAP_NEIGHBOURS, UMAP_DIMENSIONS, "precomputed", init="random", random_state=self.seed
            )
            self.embedding_ = umap.fit_transform(euclidean_distances(self.sample_))
        return self

    def transform(self, X: Floats) -> Floats:
        starts = range(0, len(X), ROWS_AT_ONCE)
        return np.concatenate([self._place(X[start : start + ROWS_AT_ONCE]) for start in starts])

    def _place(self, X: Floats) -> Floats:
        distances = euclidean_distances(X, self.sample_, squared=True)
        # A weight falls to zero at the first row that is left out, so that ties cause no jumps.
        edge = np.partition(distances, UMAP_NEIGHBOURS, axis=1)[:, [UMAP_NEIGHBOURS]]
        weights = np.maximum(edge * (1 + 1e-6) - distances, 0, out=distances)
        return weights @ self.embedding_ / weights.sum(axis=1, keepdims=True)
