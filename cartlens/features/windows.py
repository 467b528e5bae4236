"""Which part of each session a model may see."""

from dataclasses import replace
from enum import StrEnum

import numpy as np

from cartlens.events.actions import PAPER_LABELS, Action, Role
from cartlens.events.sessions import Sessions
from cartlens.features.funnel import BASKET, Funnel
from cartlens.values import Mask, Value


class Window(StrEnum):
    BEFORE_CHECKOUT = "before-checkout"
    FIRST_ADD = "first-add"
    AFTER_ADD = "after-add"
    FIRST_EVENTS = "first-events"
    STAGE = "stage"
    PURCHASE = "purchase"


WINDOW_LABELS = {
    Window.BEFORE_CHECKOUT: "Before checkout",
    Window.FIRST_ADD: "Up to the first add",
    Window.AFTER_ADD: "T events after the first add",
    Window.FIRST_EVENTS: "The first T events",
    Window.STAGE: "One funnel stage",
    Window.PURCHASE: "Up to the purchase",
}


class Lens(Value):
    """A window, with all that it needs to cut the sessions of any log in the same way."""

    window: Window
    funnel: Funnel
    events: int = 5
    stage: int = BASKET
    paper_actions: bool = False

    def label(self, sessions: Sessions) -> str:
        stages = self.funnel.labels(sessions)
        if self.window == Window.STAGE and self.stage < len(stages):
            return f"Until the step after {stages[self.stage]}"
        return WINDOW_LABELS[self.window].replace("T events", f"{self.events} events")

    def observe(self, sessions: Sessions) -> tuple[Mask, Sessions]:
        """Which sessions the window applies to, and all sessions as seen through it."""
        everyone = np.ones(len(sessions), dtype=bool)
        if self.window == Window.PURCHASE:
            return everyone, self._symbols(sessions)
        stage_of = self.funnel.stage_of(sessions)
        if self.window == Window.STAGE:
            reached = sessions.count(stage_of >= self.stage) > 0
            return reached, self._symbols(sessions.keep(stage_of <= self.stage))
        # The papers' early prediction reads on into checkout. No other window does, or it would be circular.
        reads_checkout = self.paper_actions and self.window == Window.FIRST_EVENTS
        seen = self._symbols(sessions if reads_checkout else sessions.keep(stage_of <= BASKET))
        if self.window == Window.FIRST_EVENTS:
            return seen.lengths >= self.events, seen.head(self.events)
        if self.window == Window.BEFORE_CHECKOUT:
            return everyone, seen
        further = self.events if self.window == Window.AFTER_ADD else 0
        return everyone, seen.head(seen.first_add + 1 + further)

    def _symbols(self, sessions: Sessions) -> Sessions:
        return as_paper_actions(sessions) if self.paper_actions else sessions


def as_paper_actions(sessions: Sessions) -> Sessions:
    """Checkout steps and searches become page views, and the site's own events are left out."""
    named = {action.role: action for action in sessions.actions}
    roles = list(PAPER_LABELS)
    codes = [roles.index(action.role if action.role in roles else Role.VIEW) for action in sessions.actions]
    kept = sessions.keep(~sessions.with_role(Role.OWN))
    return replace(
        kept,
        action=np.array(codes, dtype=np.int16)[kept.action],
        actions=tuple(named.get(role, Action(name=role.value, role=role)) for role in roles),
    )
