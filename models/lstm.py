"""The LSTMs: a generative pair, and classifiers that pool their steps."""

from abc import abstractmethod
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import safetensors.torch
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from cartlens.events.sessions import Sessions
from cartlens.models.base import EventContributions, Examples, Recipe, SequenceModel
from cartlens.models.descent import initialised
from cartlens.models.recurrent import MOST_STEPS, Batch, Reader, last_steps
from cartlens.models.sampling import capped_alike, capped_rows
from cartlens.models.symbols import Alphabet, LengthPrior
from cartlens.progress import Progress, portion
from cartlens.values import Value

MOST_SESSIONS = 12_000
MOST_CHECKED = 2_100


class _Header(Value):
    alphabet: Alphabet
    prior: LengthPrior


@dataclass(frozen=True, eq=False)
class GenerativePair(SequenceModel):
    """One LSTM predicts a buyer's next action, or the end, and another an abandoner's."""

    UNITS: ClassVar = 64
    RATE: ClassVar = 0.005

    header: _Header
    abandoners: Reader
    buyers: Reader

    @classmethod
    def fit(
        cls, training: Examples, validation: Examples, buyer_weight: float, recipe: Recipe, progress: Progress
    ) -> Self:
        """Each class has its own network, so weights change nothing."""
        alphabet = Alphabet.learn(training.sessions)
        spelt = alphabet.spell(training.sessions)
        learnt = spelt.take(capped_rows(spelt.bought, MOST_SESSIONS, recipe.seed))
        checked = alphabet.spell(validation.sessions)
        checked = checked.take(capped_rows(checked.bought, MOST_CHECKED, recipe.seed))

        def teach(reader: Reader, bought: bool) -> Reader:
            reader.learn(
                learnt.take(learnt.bought == bought),
                checked.take(checked.bought == bought),
                lambda batch, _: -_log_chance_of_next(reader, batch)[batch.real].sum(),
                cls.RATE,
                recipe.seed,
                portion(progress, bought / 2, (bought + 1) / 2),
                MOST_STEPS // 3,
            )
            return reader

        abandoners = teach(initialised(cls._reader(alphabet), cls.UNITS**-0.5, recipe.seed), False)
        # Buyers are few. Starting from the other network, theirs differs only where they do.
        buyers = teach(deepcopy(abandoners), True)
        return cls(_Header(alphabet=alphabet, prior=LengthPrior.learn(spelt)), abandoners, buyers)

    def contributions(self, sessions: Sessions) -> EventContributions:
        """Log-likelihood ratios. That of ending where the session does is in `rest`, with the prior."""
        alphabet, prior = self.header.alphabet, self.header.prior
        spelt = alphabet.spell(sessions)
        ratios = self.buyers.read(spelt, _log_chance_of_next) - self.abandoners.read(
            spelt, _log_chance_of_next
        )
        ends = last_steps(spelt)
        rest = ratios[ends] + prior.shift(spelt)
        return alphabet.restore(
            sessions, EventContributions(prior.overall, np.delete(ratios, ends), rest, True)
        )

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text(self.header.model_dump_json(), encoding="utf-8")
        _save(self.abandoners, folder / "abandoners.safetensors")
        _save(self.buyers, folder / "buyers.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        header = _Header.model_validate_json((folder / "model.json").read_bytes())
        files = (folder / "abandoners.safetensors", folder / "buyers.safetensors")
        return cls(header, *(_loaded(cls._reader(header.alphabet), file) for file in files))

    @classmethod
    def _reader(cls, alphabet: Alphabet) -> Reader:
        return Reader(alphabet.boundary, cls.UNITS, outputs=alphabet.boundary + 1)


@dataclass(frozen=True, eq=False)
class _Classifier(SequenceModel):
    UNITS: ClassVar[int]
    RATE: ClassVar[float]

    alphabet: Alphabet
    reader: Reader

    @staticmethod
    @abstractmethod
    def scores(reader: Reader, batch: Batch) -> torch.Tensor:
        """The score that each session would get if it ended at each step."""

    @classmethod
    def fit(
        cls, training: Examples, validation: Examples, buyer_weight: float, recipe: Recipe, progress: Progress
    ) -> Self:
        (sample, weights), (checks, _) = capped_alike(
            training, validation, MOST_SESSIONS, buyer_weight, recipe.seed
        )
        weight = torch.tensor(weights[sample.bought][0] / weights[~sample.bought][0])
        alphabet = Alphabet.learn(sample.sessions)
        reader = initialised(Reader(alphabet.boundary, cls.UNITS, outputs=1), cls.UNITS**-0.5, recipe.seed)

        def total_loss(batch: Batch, sessions: Sessions) -> torch.Tensor:
            final = cls.scores(reader, batch).gather(1, batch.lengths[:, None])[:, 0]
            bought = torch.tensor(sessions.bought[batch.rows], dtype=torch.float32)
            return binary_cross_entropy_with_logits(final, bought, reduction="sum", pos_weight=weight)

        learnt, checked = alphabet.spell(sample.sessions), alphabet.spell(checks.sessions)
        reader.learn(learnt, checked, total_loss, cls.RATE, recipe.seed, progress)
        return cls(alphabet, reader)

    def contributions(self, sessions: Sessions) -> EventContributions:
        """The change in score at each event. They add up, but an event's share depends on what came first."""
        spelt = self.alphabet.spell(sessions)
        scores = self.reader.read(spelt, self.scores)
        changes = np.delete(np.diff(scores, append=0.0), last_steps(spelt))
        before_any = scores[last_steps(spelt) - spelt.lengths]
        baseline = float(before_any[0]) if len(spelt) else 0.0
        return self.alphabet.restore(
            sessions, EventContributions(baseline, changes, np.zeros(len(spelt)), False)
        )

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text(self.alphabet.model_dump_json(), encoding="utf-8")
        _save(self.reader, folder / "model.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        alphabet = Alphabet.model_validate_json((folder / "model.json").read_bytes())
        return cls(alphabet, _loaded(Reader(alphabet.boundary, cls.UNITS, 1), folder / "model.safetensors"))


class LastStep(_Classifier):
    UNITS = 32
    RATE = 0.005

    @staticmethod
    def scores(reader: Reader, batch: Batch) -> torch.Tensor:
        return reader(batch)[..., 0]


class MeanOfSteps(_Classifier):
    UNITS = 64
    RATE = 0.01

    @staticmethod
    def scores(reader: Reader, batch: Batch) -> torch.Tensor:
        # The head is linear, so the mean of its outputs is its output for the mean state.
        outputs = reader(batch)[..., 0]
        return outputs.cumsum(1) / torch.arange(1, outputs.shape[1] + 1)


def _log_chance_of_next(reader: Reader, batch: Batch) -> torch.Tensor:
    # Rolling brings the opening boundary round to the end of the longest row; the others meet their padding.
    following = batch.symbols.roll(-1, dims=1)
    return reader(batch).log_softmax(-1).gather(2, following[..., None])[..., 0]


def _save(reader: Reader, file: Path) -> None:
    file.write_bytes(safetensors.torch.save(reader.state_dict()))


def _loaded(reader: Reader, file: Path) -> Reader:
    reader.to_empty(device="cpu").load_state_dict(safetensors.torch.load(file.read_bytes()))
    return reader
