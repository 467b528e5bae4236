"""Runs work on the tables of a log, or of any other file, with plain errors."""

import csv
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypeVar

import duckdb
import pandas as pd

from cartlens.errors import InputError, first_line
from cartlens.events import limits
from cartlens.events.columns import Columns
from cartlens.events.duck import DuckEngine
from cartlens.events.files.finding import find_files
from cartlens.events.files.frames import frame_table
from cartlens.events.files.opener import Opener
from cartlens.scratch import Scratch

LogSource: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]] | pd.DataFrame
Result = TypeVar("Result")


def with_tables(source: LogSource, work: Callable[[Sequence[Columns]], Result]) -> Result:
    """Most files are regular, and read in place. If one proves not to be, tidied copies are read."""
    with _plain_errors("the log"):
        try:
            with _opened(source, tidy=False) as tables:
                return work(tables)
        except duckdb.InvalidInputException as error:
            if "CSV" not in str(error):
                raise
        with _opened(source, tidy=True) as tables:
            return work(tables)


def read_table(path: Path, most_rows: int) -> pd.DataFrame:
    """Any table as text, opened as leniently as a log is."""

    def fetch(tables: Sequence[Columns]) -> pd.DataFrame:
        first = tables[0]
        cells = ", ".join(
            f"nullif(trim(CAST(c{index} AS STRING)), '')" for index in range(len(first.table.names))
        )
        rows = first.engine.fetch(f"SELECT {cells} FROM ({first.table.sql}) AS raw LIMIT {most_rows + 1}")
        limits.enforce(len(rows), most_rows, "rows in the table", "Use a sample of it.")
        frame = rows.rename_columns(list(first.table.names)).to_pandas()
        return frame.dropna(how="all").reset_index(drop=True)

    return with_tables(path, fetch)


@contextmanager
def _opened(source: LogSource, *, tidy: bool) -> Iterator[list[Columns]]:
    with closing(Scratch()) as scratch, closing(DuckEngine(scratch.folder)) as engine:
        if isinstance(source, pd.DataFrame):
            yield [Columns(engine, frame_table(engine, source))]
            return
        paths = find_files([source] if isinstance(source, str | PathLike) else source)
        opener, tables = Opener(engine, scratch.folder, tidy=tidy), []
        for path in paths:
            with _plain_errors(path.name):
                tables += list(opener.tables(path, path.name))
        if not tables:
            raise InputError(f"{paths[0].name} holds no events. Export a period with events.")
        yield [Columns(engine, table) for table in tables]


@contextmanager
def _plain_errors(label: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{label} mixes text encodings. Save it as CSV UTF-8.") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl+C
            raise KeyboardInterrupt from None
        raise
    except duckdb.OutOfMemoryException as error:
        raise InputError(
            f"There is too little memory or temporary disk space to read {label}. "
            "Point TMPDIR at a larger disk, or read a shorter period."
        ) from error
    except (duckdb.Error, OSError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error) as error:
        if "No space left" in str(error):
            raise InputError(
                f"The temporary disk is too full to read {label}. Point TMPDIR at a larger one."
            ) from error
        reason = re.sub(r"^[\w ]*Error: ", "", first_line(error))
        raise InputError(f"Cannot read {label}: {reason}. Check the file, or export it again.") from error
