"""Another process tries a file first, since a damaged one can crash or hang the native code reading it."""

import os
import subprocess
import sys
from collections.abc import Callable
from pkgutil import resolve_name

from cartlens.errors import InputError

MOST_SECONDS = 120
MOST_BYTES = 4 * 2**30
_REFUSED, _OUT_OF_MEMORY = 2, 3


def try_apart(trial: Callable[[bytes], None], given: bytes, refusal: Callable[[str], str]) -> None:
    """Raises the InputError that `trial` does or, if its process fails, the `refusal` for that reason."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, f"{trial.__module__}:{trial.__name__}"],
            input=given,
            capture_output=True,
            timeout=MOST_SECONDS,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    except subprocess.TimeoutExpired:
        raise InputError(refusal(f"it took over {MOST_SECONDS} seconds to open")) from None
    if child.returncode == _REFUSED:
        raise InputError(child.stdout.decode(errors="replace"))
    if child.returncode == _OUT_OF_MEMORY:
        raise InputError(refusal(f"it needs over {MOST_BYTES >> 30} GB of memory"))
    if child.returncode:
        raise InputError(refusal("it is damaged, and crashed a trial run"))


def _run(trial: Callable[[bytes], None]) -> None:
    if sys.platform == "linux":  # no other system enforces it
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    try:
        trial(sys.stdin.buffer.read())
    except MemoryError:
        sys.exit(_OUT_OF_MEMORY)
    except InputError as refusal:
        sys.stdout.buffer.write(str(refusal).encode(errors="replace"))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _run(resolve_name(sys.argv[1]))
