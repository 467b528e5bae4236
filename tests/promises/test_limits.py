"""Input past each stated limit, at its real size, is refused by a process with little memory and time."""

import gzip
import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest

from cartlens.events import limits
from cartlens.models.imported.files import MOST_BYTES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
HEADER = b"session_id,timestamp,event\n"
SECONDS, BYTES = 60, 4 * 2**30
CAPPED = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({BYTES}, {BYTES}))
from cartlens.cli import main
main()
"""


def events(folder, rows, **columns):
    plain = {
        "session_id": np.arange(rows) // 20,
        "timestamp": 1_770_000_000 + np.arange(rows),
        "event": "view",
    }
    pd.DataFrame(plain | columns).to_parquet(folder / "log.parquet")
    return "inspect", folder / "log.parquet"


def numbered(prefix, count):
    return prefix + pd.Series(np.arange(count)).astype("str")


def gzip_bomb(folder):
    (folder / "log.csv.gz").write_bytes(gzip.compress(HEADER + b"0" * 2**27))
    return "inspect", folder / "log.csv.gz"


def zip_bomb(folder):
    with ZipFile(folder / "log.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("log.csv", HEADER + b"0" * 2**27)
    return "inspect", folder / "log.zip"


def deep_nesting(folder):
    nested = '{"a":' * (limits.NESTING + 5) + "1" + "}" * (limits.NESTING + 5)
    event = json.dumps({"session_id": "s", "timestamp": "2026-03-01 10:00", "event": "view", "more": "@"})
    (folder / "log.jsonl").write_text(event.replace('"@"', nested))
    return "inspect", folder / "log.jsonl"


def many_actions(folder):
    return events(folder, limits.EVENT_NAMES + 1, event=numbered("action ", limits.EVENT_NAMES + 1))


def many_pages(folder):
    return events(folder, limits.PAGE_ADDRESSES + 1, page=numbered("/p/", limits.PAGE_ADDRESSES + 1))


def endless_session(folder):
    return events(folder, limits.SESSION_EVENTS + 1, session_id="one")


def huge_model(folder):
    with (folder / "model.json").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    return "import-model", folder / "model.json", "--table", folder / "table.csv", "--label", "bought"


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (gzip_bomb, "unpack"),
        (zip_bomb, "unpack"),
        (deep_nesting, "nest"),
        (many_actions, "distinct event names"),
        (many_pages, "distinct page addresses"),
        (endless_session, "events in one session"),
        (huge_model, "200 MB"),
    ],
)
def test_a_quick_clear_refusal(build, cause, tmp_path):
    command = [sys.executable, "-c", CAPPED, *build(tmp_path)]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS)
    assert finished.returncode == 2, finished.stderr
    assert cause in finished.stderr.replace(str(tmp_path), "")
