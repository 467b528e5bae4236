"""Opens a file as tables, unpacking it if need be."""

import gzip
import re
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

from cartlens.errors import InputError
from cartlens.events import limits
from cartlens.events.duck import DuckEngine
from cartlens.events.engine import Table
from cartlens.events.files.file import File
from cartlens.events.files.finding import FORMATS, is_log, natural_order
from cartlens.events.files.grids import delimited_table, workbook_tables
from cartlens.events.files.records import json_table, parquet_table

# Small files may be packed as tightly as they like.
FREE_BYTES = 2**26


class Opener:
    """Opens files by what they hold, whatever they are called. Scratch files go in `folder`."""

    def __init__(self, engine: DuckEngine, folder: Path, *, tidy: bool) -> None:
        self.engine, self.folder, self.tidy = engine, folder, tidy

    def tables(self, path: Path, label: str, *, in_archive: bool = False) -> Iterator[Table]:
        with path.open("rb") as stream:
            file = File(path, label, stream.read(2) == b"\x1f\x8b", self.folder / uuid4().hex)
        if file.is_gzip:
            _check_gzip(file)
        if file.head.startswith(b"PAR1"):
            yield parquet_table(self.engine, file)
        elif file.head.startswith(b"PK\x03\x04"):
            yield from self._zipped(file, in_archive=in_archive)
        elif file.head.startswith(
            (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"BZh9", b"\xfd7zXZ", b"\x28\xb5")
        ):
            raise InputError(f"{label} is not {FORMATS}, or has a password. Save it in one of those formats.")
        elif re.match(r'\s*(\{|\[\s*[\]{\["\d])', file.text):
            yield from json_table(self.engine, file, tidy=self.tidy)
        elif file.text.strip():
            yield delimited_table(self.engine, file, tidy=self.tidy)

    def _zipped(self, file: File, *, in_archive: bool) -> Iterator[Table]:
        with zipfile.ZipFile(file.path) as archive:
            members = archive.infolist()
            if {"study.json", "log/log.json"} <= set(archive.namelist()):
                raise InputError(
                    f"{file.label} is an exported study, not a log. Open it under Studies on the Data page, "
                    "or with `cartlens studies import`."
                )
            is_workbook = "xl/workbook.xml" in archive.namelist()
            most = limits.WORKBOOK_BYTES if is_workbook else limits.UNPACKED_BYTES
            _check_size(file, sum(member.file_size for member in members), most)
            limits.enforce(len(members), limits.FILES, f"files in {file.label}", "Join them into fewer.")
            if is_workbook:
                yield from workbook_tables(self.engine, file)
                return
            if in_archive:
                raise InputError(f"{file.label} is an archive within an archive. Unpack it first.")
            for member in sorted(members, key=lambda member: natural_order(member.filename)):
                if member.is_dir() or not is_log(Path(member.filename.replace("../", ""))):
                    continue
                if member.flag_bits & 1:
                    raise InputError(f"{file.label} has a password. Unpack it first.")
                # A name of our own, so that no member can choose where it is written.
                unpacked = self.folder / uuid4().hex
                with archive.open(member) as packed, unpacked.open("wb") as target:
                    shutil.copyfileobj(packed, target)
                yield from self.tables(unpacked, f"{member.filename} in {file.label}", in_archive=True)


def _check_size(file: File, unpacked: int, most: int) -> None:
    allowed = min(most, max(FREE_BYTES, limits.PACKING_RATIO * file.path.stat().st_size))
    limits.enforce(unpacked, allowed, f"unpacked bytes in {file.label}", "Unpack it and give its files.")


def _check_gzip(file: File) -> None:
    """A gzip file does not state its size, so its start is unpacked to see how tightly it is packed."""
    with file.path.open("rb") as packed, gzip.open(packed) as stream:
        unpacked = stream.seek(2 * FREE_BYTES)
        allowed = max(FREE_BYTES, limits.PACKING_RATIO * packed.tell())
    limits.enforce(unpacked, allowed, f"unpacked bytes in {file.label}", "Unpack it and give its file.")
