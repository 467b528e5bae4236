"""A colleague's study is first opened by another process, since native code reads its files."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from cartlens.errors import InputError
from cartlens.models.imported.files import MOST_BYTES
from cartlens.models.imported.model import TRIAL_BYTES, TRIAL_SECONDS
from cartlens.models.kinds import KINDS
from cartlens.models.raw_output import booster_of, final_step, is_xgboost
from cartlens.study.choices import read_choices
from cartlens.study.imported import imported_models
from cartlens.study.pins import read_pins
from cartlens.study.run import Run
from cartlens.study.storage.atomic import discard
from cartlens.study.storage.store import LOG, Store
from cartlens.study.study import Study

MOST_ROWS = 50_000_000
_SCORED_SESSIONS = 200
_REFUSED = 2


def try_study(folder: Path) -> None:
    """Refuses a study whose log or models are damaged, or would crash, hang or exhaust the server."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", __name__, str(folder)]
    try:
        child = subprocess.run(
            command,
            capture_output=True,
            timeout=TRIAL_SECONDS,
            env=environment | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        if not child.returncode:
            return
        reason = (
            child.stdout.decode(errors="replace") if child.returncode == _REFUSED else "it crashed a trial"
        )
    except subprocess.TimeoutExpired:
        reason = f"it took over {TRIAL_SECONDS} seconds to open"
    raise InputError(f"The study {Store(folder).name!r} was not added: {reason}. Ask for a new export.")


def _try_log(store: Store) -> None:
    for file in store.folder.glob("*/*.parquet"):
        _require(pq.read_metadata(file).num_rows <= MOST_ROWS, f"over the limit of {MOST_ROWS:,} rows")
    sessions = store.log().sessions
    numbers = (sessions.action, sessions.page, sessions.time, sessions.offsets)
    _require(all(array.dtype.kind == "i" for array in numbers), "events of the wrong type")
    _require(sessions.bought.dtype == store.log().even_sample.dtype == bool, "sessions of the wrong type")
    Study(store, store.manifest().settings.but()).totals(basket_only=True)


def _try_run(store: Store, name: str) -> None:
    sizes = [file.stat().st_size for file in (store.folder / name).iterdir()]
    _require(max(sizes) <= MOST_BYTES, f"over the limit of {MOST_BYTES >> 20} MB")
    run = Run(store, name)
    if not run.settings.is_imported and not KINDS[run.settings.model].available:
        discard(store.folder / name)  # It cannot be tried without torch, and is trained again with it.
        return
    rows, probability = run.held_out.rows, run.held_out.probability
    _require(rows.shape == probability.shape == run.held_out.length.shape, "arrays of unequal length")
    _require(0 <= rows.min() <= rows.max() < len(store.log().sessions), "sessions that the log lacks")
    _require(0 <= probability.min() <= probability.max() <= 1, "scores that are no probabilities")
    last = final_step(getattr(run.model, "estimator", None))
    if is_xgboost(last):
        _check_trees(json.loads(booster_of(last).save_raw("json"))["learner"])
    scored = run.probability(run.observe(rows[:_SCORED_SESSIONS]))
    _require(np.allclose(scored, probability[:_SCORED_SESSIONS], atol=1e-3), "not the model that scored")


def _check_trees(learner: dict[str, Any]) -> None:
    """A branch that no tried session takes could still lead outside the tree, or round in a circle."""
    booster, columns = learner["gradient_booster"], int(learner["learner_model_param"]["num_feature"])
    for tree in booster.get("gbtree", booster)["model"]["trees"]:
        left, right, column = (
            np.array(tree[field]) for field in ("left_children", "right_children", "split_indices")
        )
        splits = left != -1
        children = np.concatenate([left[splits], right[splits]])
        inside = ((children > 0) & (children < len(left))).all() and len(set(children)) == len(children)
        _require(inside and ((column >= 0) & (column < columns))[splits].all(), "a branch to nowhere")


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _main(store: Store) -> None:
    if sys.platform == "linux":  # no other system enforces it
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (TRIAL_BYTES, TRIAL_BYTES))
    part = LOG
    try:
        _try_log(store)
        part = "list of choices, pins or models"
        read_choices(store)
        read_pins(store)
        imported_models(store)
        for file in store.folder.glob("experiments/*"):
            part = f"experiments/{file.name}"
            pd.read_parquet(file)
        for folder in list(store.folder.glob("runs/*")):
            part = f"model runs/{folder.name}"
            _try_run(store, f"runs/{folder.name}")
    except Exception as error:  # each library fails in its own way
        cause = error.__cause__ or error
        reason = str(cause).partition("\n")[0][:200].rstrip(".") or type(cause).__name__
        sys.stdout.buffer.write(f"its {part} cannot be used ({reason})".encode(errors="replace"))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _main(Store(Path(sys.argv[1])))
