"""How long work reports on itself."""

from collections.abc import Callable

# Told the share of the work that is done and what is happening. It may raise to cancel the work.
Progress = Callable[[float, str], None]


def silent(done: float, doing: str) -> None:
    """The progress callback of a caller who does not watch."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The callback of a step that fills this stretch of the whole."""
    return lambda done, doing: progress(start + (end - start) * done, doing)
