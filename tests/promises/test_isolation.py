import os
import sys

import pytest

from cartlens.errors import InputError
from cartlens.isolation import try_apart


def trial(behaviour):
    if behaviour == b"crash":
        os._exit(139)
    if behaviour == b"hoard":
        bytearray(5 * 2**30)
    if behaviour == b"refuse":
        raise InputError("Not «this» file.")


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        (b"crash", "^No: it is damaged"),
        (b"hoard", "^No: it needs over 4 GB"),
        (b"refuse", r"^Not «this» file\.$"),
    ],
)
def test_a_failed_trial_harms_only_its_own_process(behaviour, message):
    if behaviour == b"hoard" and sys.platform != "linux":
        pytest.skip("only Linux enforces the limit on memory")
    try_apart(trial, b"behave", "No: {}".format)
    with pytest.raises(InputError, match=message):
        try_apart(trial, behaviour, "No: {}".format)
