"""Work on every core. Threads suffice, as NumPy and the kernels let go of the interpreter's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
# Each thread holds arrays of its own, and the work is soon bound by memory's speed.
MOST_THREADS = 8


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MOST_THREADS)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results, in the order of the items."""
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, items))
