"""The two scales on which a score can be shown."""

from typing import Final, Literal

import numpy as np
from scipy.special import expit, logit

from cartlens.errors import InputError
from cartlens.values import Floats

Scale = Literal["probability", "log-odds"]
PROBABILITY: Final = "probability"
LOG_ODDS: Final = "log-odds"
# A forest's unanimous vote has no finite log-odds.
_SUREST = 1e-4


def check_scale(scale: Scale) -> Scale:
    if scale not in (PROBABILITY, LOG_ODDS):
        raise InputError(f"There is no scale called {scale!r}. Choose {PROBABILITY!r} or {LOG_ODDS!r}.")
    return scale


def convert(scores: Floats, source: Scale, target: Scale) -> Floats:
    if check_scale(target) == source:
        return scores
    return expit(scores) if target == PROBABILITY else logit(np.clip(scores, _SUREST, 1 - _SUREST))
