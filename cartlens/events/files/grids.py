"""Delimited text and workbooks as tables. Every cell is text, so no type is guessed from the first rows."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from cartlens.errors import InputError
from cartlens.events import limits
from cartlens.events.duck import DuckEngine
from cartlens.events.engine import Table
from cartlens.events.files.file import File
from cartlens.events.sources import KNOWN_COLUMNS
from cartlens.events.text import name_key

DELIMITERS = ",;\t|"
TITLE_ROWS = 50
Row = Sequence[str]


def delimited_table(engine: DuckEngine, file: File, *, tidy: bool) -> Table:
    """DuckDB reads a regular file as it is. Any other is first copied, row by row, to a regular one."""
    csv.field_size_limit(limits.RECORD_BYTES)
    heads = {mark: _first_rows(file.text, mark) for mark in DELIMITERS}
    delimiter = max(heads, key=lambda mark: max(map(_header_score, heads[mark]), default=(0, 0)))
    above = _header_index(heads[delimiter])
    is_spaced = any(cell.startswith(" ") for row in csv.reader(file.text.splitlines()[:2]) for cell in row)
    if not (tidy or above or is_spaced) and file.starts_as_utf8:
        names = _names(heads[delimiter][0])
        return Table(file.label, _select(engine, file, delimiter, len(names), skip=1), names)
    with file.open() as text:
        rows = _checked(csv.reader(text, delimiter=delimiter, skipinitialspace=True), file)
        return _tidied(engine, file, islice(rows, above, None))


def workbook_tables(engine: DuckEngine, file: File) -> Iterator[Table]:
    """The sheet that looks most like a log, and any others with the same header."""
    import openpyxl

    with file.path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        sheets = []
        try:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers state them wrongly
                rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
                head = list(islice(rows, TITLE_ROWS))
                if any(map(any, head)):
                    above = _header_index(head)
                    sheets.append((head[above], chain(head[above + 1 :], rows)))
            if sheets:
                best = max((header for header, _ in sheets), key=_header_score)
                bodies = [body for header, body in sheets if header == best]
                yield _tidied(engine, file, chain([best], *bodies))
        except (KeyError, ValueError, TypeError, IndexError, SyntaxError) as error:
            raise InputError(f"The workbook {file.label} is damaged ({error}). Save it again.") from error


def _first_rows(text: str, delimiter: str) -> list[Row]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return list(islice(rows, TITLE_ROWS))


def _header_score(row: Row) -> tuple[int, int]:
    known = len(KNOWN_COLUMNS.intersection(map(name_key, row)))
    return known if known > 1 else 0, sum(map(bool, row))


def _header_index(rows: Sequence[Row]) -> int:
    """The first row with the most known names or, with none, the first that is about as full as any."""
    scores = [_header_score(row) for row in rows]
    fullest = max(filled for _, filled in scores)
    full = [index for index, (_, filled) in enumerate(scores) if filled >= 0.6 * fullest]
    # Data can hold words such as "page" and "action", so a later row needs three to displace the first.
    named = [index for index, (known, _) in enumerate(scores) if known > 2 or (known and index <= full[0])]
    return max(named, key=lambda index: scores[index][0], default=full[0])


def _names(header: Row) -> tuple[str, ...]:
    limits.enforce(len(header), limits.COLUMNS, "columns", "Export only those that describe the events.")
    return tuple(name.strip() or f"column {index + 1}" for index, name in enumerate(header))


def _checked(reader: Any, file: File) -> Iterator[Row]:
    """Refuses a quote that is never closed: it would swallow the rows after it."""
    line = 0
    for row in reader:
        if reader.line_num > line + 1:
            marks = reader.dialect.delimiter
            lines = (text for cell in row for text in cell.splitlines()[1:])
            if any(text.count(marks) >= max(2, len(row) - 1) for text in lines):
                raise InputError(
                    f"Line {line + 1} of {file.label} opens a quote that it does not close. Close it."
                )
        line = reader.line_num
        yield row


def _tidied(engine: DuckEngine, file: File, rows: Iterable[Row]) -> Table:
    """Copies the rows under a header, each at its width, with a last cell that marks those that overflow."""
    rows = iter(rows)
    header = next(rows)
    width = len(header)
    with file.scratch.open("w", encoding="utf-8", newline="") as copy:
        csv.writer(copy).writerows(
            [*row[:width], *[""] * (width - len(row)), "x" if "".join(row[width:]).strip() else ""]
            for row in rows
            if row != header
        )
    sql = _select(engine, file.tidied(), ",", width + 1, skip=0)
    return Table(file.label, sql, _names(header), misshapen=f"c{width} IS NOT NULL")


def _select(engine: DuckEngine, file: File, delimiter: str, width: int, skip: int) -> str:
    columns = ", ".join(f"'c{index}': 'VARCHAR'" for index in range(width))
    return (
        f"SELECT * FROM read_csv({file.arguments(engine)}, auto_detect = false, header = {bool(skip)}, "
        f"""delim = {engine.text(delimiter)}, quote = '"', escape = '"', columns = {{{columns}}})"""
    )


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
