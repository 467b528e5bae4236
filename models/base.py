"""The one interface that every conversion model has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from cartlens.events.sessions import Sessions
from cartlens.models.raw_output import raw_output
from cartlens.progress import Progress
from cartlens.values import Floats, Ints, Mask, Value


@dataclass(frozen=True, eq=False)
class Examples:
    """Sessions as a model reads them: their events in the window, and one row of features each."""

    sessions: Sessions
    features: pd.DataFrame

    def __len__(self) -> int:
        return len(self.sessions)

    @property
    def bought(self) -> Mask:
        return self.sessions.bought

    def take(self, rows: Ints | Mask) -> "Examples":
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Examples(self.sessions.take(chosen), self.features.take(chosen).reset_index(drop=True))


Balance = Literal["none", "downsample", "weights"]
Reduction = Literal["none", "pca", "umap"]


class Recipe(Value):
    """How to train, beyond the kind of model."""

    seed: int = 0
    balance: Balance = "none"
    reduce: Reduction = "none"
    tune: bool = False


class Model(ABC):
    """Gives a raw score that rises with the chance of a purchase."""

    @classmethod
    @abstractmethod
    def fit(
        cls, training: Examples, validation: Examples, buyer_weight: float, recipe: Recipe, progress: Progress
    ) -> Self:
        """Learn from `training`, stopping early on `validation`. A buyer weighs `buyer_weight` in both."""

    @abstractmethod
    def raw(self, examples: Examples) -> Floats: ...

    def rescaled(self, slope: float, intercept: float) -> Self | None:
        """A model that scores slope × raw + intercept, if this kind can keep that in its own file."""
        return None

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...


class FeatureModel(Model):
    """Reads feature columns, through an estimator that the explainers understand."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def raw(self, examples: Examples) -> Floats:
        return raw_output(self.estimator, examples.features)


@dataclass(frozen=True, eq=False)
class EventContributions:
    """A session's raw score is `baseline`, plus its events' values, plus its own `rest`."""

    baseline: float
    events: Floats
    rest: Floats  # what belongs to no event, such as a prior by length
    exact: bool


class SequenceModel(Model):
    """Reads the order of actions, and nothing else."""

    def raw(self, examples: Examples) -> Floats:
        sessions = examples.sessions
        parts = self.contributions(sessions)
        return parts.baseline + np.bincount(sessions.owner, parts.events, len(sessions)) + parts.rest

    @abstractmethod
    def contributions(self, sessions: Sessions) -> EventContributions: ...
