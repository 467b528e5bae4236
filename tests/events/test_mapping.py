import pytest

from cartlens.errors import InputError
from cartlens.events.actions import Role
from cartlens.events.mapping import Mapping
from cartlens.events.previewing import preview
from cartlens.events.reading import read_log
from tests.events.logs import FRAME, paths

FOREIGN = FRAME.rename(columns={"timestamp": "wann", "event": "was"})


def test_a_partial_mapping_overrides_only_some_guesses(clean):
    assert read_log(FOREIGN, Mapping(time="wann", action="was")).digest == clean.digest
    log = read_log(FRAME, Mapping(page="", context={"device": ""}, roles={"Voucher Rejected": Role.IGNORE}))
    assert (paths(log)[1], log.sessions.pages, list(log.sessions.context)) == ("add", (), [])


def test_a_saved_mapping_reads_the_log_again(clean, tmp_path):
    (tmp_path / "mapping.json").write_text(clean.mapping.to_text(), encoding="utf-8")
    mapping = Mapping.load(tmp_path / "mapping.json")
    assert {mapping} == {clean.mapping}
    assert read_log(FRAME, mapping).digest == clean.digest


def test_the_goal_may_be_another_event(clean):
    log = read_log(FRAME, clean.mapping.model_copy(update={"goal": "Survey"}))
    assert paths(log)[0] == "view detail add purchase $"
    assert paths(read_log(FRAME.drop(4), log.mapping))[0] == "view detail add purchase"


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        (Mapping(goal="sign_up"), "No event is called 'sign_up'.*'purchase'"),
        (Mapping(time="when"), "no column 'when' for the time.*'timestamp'"),
        (Mapping(context={"basket size": "revenue"}), "gives the outcome away"),
        (Mapping(context={"who": "user_id"}), "identifies people"),
    ],
)
def test_a_mapping_that_does_not_fit_is_refused(mapping, message):
    with pytest.raises(InputError, match=message):
        read_log(FRAME, mapping)
    assert preview(FRAME, mapping).problem


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "its text"), ('{"sesion": "a"}', "sesion"), ('{"roles": {"a": "buy"}}', r"roles\.a.*'purchase'")],
)
def test_a_faulty_mapping_file_names_the_fault(text, message, tmp_path):
    (tmp_path / "mapping.json").write_text(text)
    with pytest.raises(InputError, match=message):
        Mapping.load(tmp_path / "mapping.json")


def test_the_preview_works_before_the_columns_are_known():
    unknown = preview(FOREIGN)
    assert "time or the event name" in unknown.problem
    assert (unknown.columns, len(unknown.rows), len(unknown.events)) == (tuple(FOREIGN), 8, 0)
    known = preview(FOREIGN, unknown.mapping.model_copy(update={"time": "wann", "action": "was"}))
    assert known.problem is None
    assert known.events.iloc[0].tolist() == ["add_to_cart", 2, Role.ADD]
    assert known.mapping.roles["survey"] == Role.OWN
