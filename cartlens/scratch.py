"""Temporary folders for uploads and unpacked logs. They hold personal data, so none may be left behind."""

import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

_PREFIX = "cartlens-"
_LOCK, _IN_USE = ".lock", ".in-use"


class Scratch:
    """A private folder that is removed when closed or forgotten, at exit, or else by the next process."""

    def __init__(self) -> None:
        sweep()
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        lock = FileLock(self.folder / _LOCK, thread_local=False)
        lock.acquire()
        (self.folder / _IN_USE).touch()
        self.close = weakref.finalize(self, _remove, self.folder, lock)


def sweep() -> None:
    """Removes what killed processes left. The system frees the lock of a process that dies."""
    for marker in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_IN_USE}"):
        with suppress(OSError):  # in use, or another user's
            lock = FileLock(marker.with_name(_LOCK))
            lock.acquire(blocking=False)
            _remove(marker.parent, lock)


def _remove(folder: Path, lock: BaseFileLock) -> None:
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
