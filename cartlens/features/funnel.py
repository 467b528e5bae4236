"""Funnel steps: what nearly every buyer must pass, and so explains nothing."""

from itertools import pairwise
from typing import Literal

import numpy as np

from cartlens.events.actions import Role
from cartlens.events.sessions import NO_PAGE, Sessions
from cartlens.flat import running_maximum
from cartlens.values import Ints, Mask, Value

BUYERS_WHO_PASS = 0.9
# With fewer buyers, a chance page can pass the test.
FEWEST_BUYERS = 10
# An order confirmation is seen by buyers alone, but often logged after the purchase and so cut off.
CONFIRMED_BUYERS, FEWEST_CONFIRMED = 0.3, 30
SAME_STAGE_OVERLAP = 0.97

BEFORE_BASKET = -1
BASKET = 0


class Step(Value):
    """An action, by its `Action.key`, or a page."""

    kind: Literal["action", "page"]
    key: str

    def events(self, sessions: Sessions) -> Mask:
        return sessions.with_action(self.key) if self.kind == "action" else sessions.on_page(self.key)

    def name(self, sessions: Sessions) -> str:
        """As the log spells it."""
        names = {action.key: action.name for action in sessions.actions if self.kind == "action"}
        return names.get(self.key, self.key)

    def label(self, sessions: Sessions) -> str:
        labels = {action.key: action.label for action in sessions.actions if self.kind == "action"}
        return labels.get(self.key, self.key)


class Funnel(Value):
    """The stages after the basket, in order. Steps that come together, as a page and its event, share one."""

    stages: tuple[tuple[Step, ...], ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for stage in self.stages for step in stage)

    def labels(self, sessions: Sessions) -> list[str]:
        """The name of each stage, from the basket on."""
        return ["Basket", *(stage[0].label(sessions) for stage in self.stages)]

    def stage_of(self, sessions: Sessions) -> Ints:
        """The furthest stage reached at each event: BEFORE_BASKET, BASKET from the first add, then 1, 2..."""
        own = np.where(sessions.with_role(Role.ADD), BASKET, BEFORE_BASKET)
        counted = _from_first_add(sessions)
        for number, stage in enumerate(self.stages, start=1):
            for step in stage:
                own[step.events(sessions) & counted] = number
        return running_maximum(own, sessions.owner).astype(np.int16)


def detect_steps(training: Sessions) -> list[Step]:
    """Checkout actions, what buyers must pass, and what only they see.

    Only basket sessions are asked: among all sessions, the product page and the add would pass too.
    """
    if training.has_basket.any():
        training = training.take(training.has_basket)
    actions = _buyers_only(training, training.action, len(training.actions))
    pages = _buyers_only(training, training.page, len(training.pages))
    return [
        *(
            Step(kind="action", key=action.key)
            for action, passed in zip(training.actions, actions, strict=True)
            if passed or action.role == Role.CHECKOUT
        ),
        *(Step(kind="page", key=training.pages[code]) for code in np.flatnonzero(pages)),
    ]


def arrange(steps: list[Step], training: Sessions) -> Funnel:
    """Put steps in the order in which sessions meet them."""
    if not steps:
        return Funnel()
    counted = _from_first_add(training)
    firsts = np.array([training.first(step.events(training) & counted) for step in steps])
    reached = firsts < training.lengths
    follows = [((first > firsts) & seen).sum(axis=1) for first, seen in zip(firsts, reached, strict=True)]
    comes_after = (np.array(follows) > np.array(follows).T).sum(axis=1)
    order = np.lexsort((-reached.sum(axis=1), comes_after))
    stages = [[steps[order[0]]]]
    for before, after in pairwise(order):
        together = reached[before] & reached[after] & (np.abs(firsts[before] - firsts[after]) <= 2)
        if together.sum() < SAME_STAGE_OVERLAP * (reached[before] | reached[after]).sum():
            stages.append([])
        stages[-1].append(steps[after])
    return Funnel(stages=tuple(tuple(sorted(stage, key=lambda step: step.kind)) for stage in stages))


def _from_first_add(sessions: Sessions) -> Mask:
    """A sign-in before the basket is filled is no step towards checkout. With no add, every event counts."""
    first_add = np.where(sessions.has_basket, sessions.first_add, 0)
    return sessions.position >= first_add[sessions.owner]


def _buyers_only(sessions: Sessions, codes: Ints, size: int) -> Mask:
    buyers = int(sessions.bought.sum())
    if buyers < FEWEST_BUYERS or buyers == len(sessions) or size == 0:
        return np.zeros(size, dtype=bool)
    known = codes != NO_PAGE
    owner, code = np.divmod(np.unique(sessions.owner[known].astype(np.int64) * size + codes[known]), size)
    bought = sessions.bought[owner]
    of_buyers = np.bincount(code[bought], minlength=size) / buyers
    of_others = np.bincount(code[~bought], minlength=size) / (len(sessions) - buyers)
    must_pass = (of_buyers >= BUYERS_WHO_PASS) & (of_others < of_buyers / 2)
    is_common = of_buyers >= max(CONFIRMED_BUYERS, FEWEST_CONFIRMED / buyers)
    return must_pass | (is_common & (of_others < of_buyers / 100))
