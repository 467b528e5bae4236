"""One file of a log, as bytes and as text."""

import glob
import gzip
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TextIO

from cartlens.events.duck import DuckEngine

# What spreadsheets save, likeliest first, and the codec for each.
ENCODINGS = {"utf_8": "utf-8-sig", "utf_16": "utf-16", "cp1252": "cp1252"}


@dataclass(frozen=True)
class File:
    path: Path
    label: str
    is_gzip: bool
    head: bytes  # its first bytes, unpacked
    scratch: Path  # where a tidied copy may be written

    @cached_property
    def encoding(self) -> str:
        return text_encoding(self.head)

    @cached_property
    def text(self) -> str:
        return self.head.decode(self.encoding, errors="replace")

    def open(self) -> TextIO:
        opener = gzip.open if self.is_gzip else open
        return opener(self.path, "rt", encoding=self.encoding, newline="")

    def arguments(self, engine: DuckEngine) -> str:
        """How DuckDB's text readers are told of this file, and of no other that its name might match."""
        compression = "gzip" if self.is_gzip else "uncompressed"
        return f"{path_sql(engine, self.path)}, compression = '{compression}', hive_partitioning = false"

    def tidied(self) -> "File":
        return replace(self, path=self.scratch, is_gzip=False)


def text_encoding(head: bytes) -> str:
    from charset_normalizer import from_bytes

    # The head is cut where no character of several bytes can be split.
    end = next((end for end in range(len(head) // 2 * 2, 0, -2) if head[end - 1] < 0x80), 0)
    fitting = from_bytes(head[:end], cp_isolation=list(ENCODINGS), threshold=1, preemptive_behaviour=False)
    names = {
        name for match in fitting for name in match.could_be_from_charset if match.bom or name != "utf_16"
    }
    return next((codec for name, codec in ENCODINGS.items() if name in names), "utf-8-sig")


def path_sql(engine: DuckEngine, path: Path) -> str:
    return engine.text(glob.escape(str(path)))
