"""Times as microseconds since 1970, however they are written."""

import re
from datetime import datetime

import pandas as pd
import pyarrow as pa

from cartlens.errors import InputError
from cartlens.events import limits
from cartlens.events.columns import is_moment
from cartlens.events.engine import Engine
from cartlens.events.mapping import WHERE, DateOrder

DAY = 86_400_000_000
# A date outside 1990 to 2100 is a placeholder or a misreading.
EARLIEST, LATEST = 7_305 * DAY, 47_482 * DAY
SPREADSHEET_1970 = 25_569
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
GROUPED_DIGITS = r"\d{1,3}([,.' \xa0\u202f])\d{3}(?:\1\d{3}){2,}"
# Hours east of UTC, for the abbreviations that have one common meaning.
ZONES = {
    "": None, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2,
    "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip


def time_sql(engine: Engine, value: str, kind: pa.DataType, examples: pd.Series) -> str:
    """Reads timestamps, numbers and ISO 8601. Other spellings give null, to be read later."""
    if is_moment(kind):
        return engine.microseconds(value)
    text, examples = f"CAST({value} AS STRING)", examples.dropna().str.strip()
    rounded = examples[examples.str.fullmatch(r"\d[.,]?\d{0,6}[eE]\+\d\d")]
    if len(rounded) > len(examples) / 2:
        raise InputError(
            f"A spreadsheet has rounded the times to values such as {rounded.iloc[0]}. "
            "Use the export as it was before the spreadsheet saved it."
        )
    if any(re.fullmatch(GROUPED_DIGITS, example) for example in examples):
        for mark in ",.' \xa0\u202f":
            text = f"replace({text}, {engine.text(mark)}, '')"
        examples = examples.str.replace(r"\D", "", regex=True)
    numbers = pd.to_numeric(examples.str.replace(",", "."), errors="coerce").dropna()
    if len(numbers) <= len(examples) / 2:
        # Engines read a zone's abbreviation in their own ways: to DuckDB, BST is Bangladesh.
        has_other_zone = f"{text} LIKE '%T' OR {text} LIKE '%T '"
        return engine.microseconds(f"CASE WHEN {has_other_zone} THEN NULL ELSE {text} END")
    if numbers.between(19_900_101, 21_000_101).all() or numbers.between(1.99e13, 2.1e13).all():
        return "CAST(NULL AS BIGINT)"  # 20260304 or 20260304101500
    number = f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"
    if numbers.between(33_000, 73_000).all() and (numbers % 1).any():
        return f"TRY_CAST(round(({number} - {SPREADSHEET_1970}) * 86400000) * 1000 AS BIGINT)"
    scale = f"CASE WHEN {number} < 1e11 THEN 1e6 WHEN {number} < 1e14 THEN 1e3 WHEN {number} < 1e17 THEN 1e0"
    return f"TRY_CAST(round({number} * {scale} ELSE 1e-3 END) AS BIGINT)"


def earliest_time(examples: pd.Series) -> int:
    """A log that counts seconds from its own start may begin in 1970."""
    return 0 if pd.to_numeric(examples, errors="coerce").max() < EARLIEST / 1e6 else EARLIEST


def with_spelled_times(engine: Engine, rows: str, order: DateOrder | None) -> tuple[str, DateOrder | None]:
    """A query of `rows` with `time` filled in from `time_text`, and the date order used.

    A log has few distinct dates and zones, so they are read here. The engine reads the times of day.
    """

    def part(pattern: str) -> str:
        return f"regexp_extract(time_text, {engine.text(pattern)}, 1)"

    edge = r"(?:^|\D)"
    split = f"""
        SELECT *, {part(f"^(.*?)(?:{edge}{CLOCK}|$)")} AS day_text, {part(f"{edge}({CLOCK})")} AS clock_text,
            {part(f"{edge}{CLOCK}(.*)$")} AS zone_text
        FROM {rows}"""
    spellings = engine.fetch(
        f"SELECT DISTINCT day_text, zone_text FROM ({split}) AS split WHERE time_text IS NOT NULL "
        f"ORDER BY day_text, zone_text LIMIT {limits.DATE_SPELLINGS + 1}"
    ).to_pandas()
    if len(spellings) > limits.DATE_SPELLINGS:
        raise unreadable(spellings["day_text"].iloc[0])
    moments, order = _read_days(list(spellings["day_text"].unique()), order)
    spellings["midnight"] = pd.array([moments[text] for text in spellings["day_text"]], dtype="str")
    spellings["zone"] = pd.array([_offset(text) for text in spellings["zone_text"]], dtype="str")
    half_day = spellings["zone_text"].str.lower().str.extract(r"^\W*([ap])\.? ?m\b", expand=False)
    engine.send("cartlens_days", pa.Table.from_pandas(spellings.assign(half_day=half_day)))
    hour = "TRY_CAST(split_part(clock_text, ':', 1) AS INT)"
    hour = f"CASE half_day WHEN 'a' THEN {hour} % 12 WHEN 'p' THEN {hour} % 12 + 12 ELSE {hour} END"
    seconds = "coalesce(nullif(replace(split_part(clock_text, ':', 3), ',', '.'), ''), '00')"
    iso = f"""CASE WHEN clock_text = '' THEN midnight ELSE substr(midnight, 1, 11) || CAST({hour} AS STRING)
        || ':' || split_part(clock_text, ':', 2) || ':' || {seconds} || zone END"""
    joined = f"FROM ({split}) AS split LEFT JOIN cartlens_days USING (day_text, zone_text)"
    others = [name for name in engine.fetch(f"SELECT * FROM {rows} LIMIT 0").column_names if name != "time"]
    time = f"coalesce(time, CASE WHEN moment BETWEEN {EARLIEST} AND {LATEST} THEN moment END)"
    read = f"SELECT *, {engine.microseconds(iso)} AS moment {joined}"
    return f"SELECT {', '.join(others)}, {time} AS time FROM ({read}) AS spelled", order


def unreadable(example: str) -> InputError:
    return InputError(
        f"Most times cannot be read, such as {example[:60]!r}. Write them like 2026-03-04 10:15:00, "
        f"or choose another time column {WHERE}."
    )


def _read_days(texts: list[str], order: DateOrder | None) -> tuple[dict[str, str | None], DateOrder | None]:
    """All the dates together decide whether the day or the month comes first."""
    numeric = {text: re.fullmatch(r"\D*?(\d\d?)[./ -]+(\d\d?)[./ -]+(\d{4}|\d\d)\D*", text) for text in texts}
    triples = {text: tuple(map(int, found.groups())) for text, found in numeric.items() if found}
    triples = {text: triple for text, triple in triples.items() if not _names_month(text)}
    day_first = [text.strip() for text, (first, second, _) in triples.items() if second <= 12 < first <= 31]
    month_first = [text.strip() for text, (first, second, _) in triples.items() if first <= 12 < second <= 31]
    either = [text.strip() for text, (first, second, _) in triples.items() if first != second]
    if day_first and month_first:
        raise InputError(
            f"The dates mix two orders: {day_first[0]} has the day first and {month_first[0]} the month. "
            "Write them all like 2026-03-04."
        )
    proven: DateOrder | None = "day-first" if day_first else "month-first" if month_first else None
    if order and proven and order != proven:
        raise InputError(f"The date {(day_first or month_first)[0]} is not {order}. Use --dates {proven}.")
    order = order or proven
    if either and not order:
        raise InputError(
            f"The date {either[0]} could have the day or the month first, and no other date settles it. "
            "Say which with --dates day-first or --dates month-first, "
            "or in the mapping step on the Data page."
        )
    moments = {text: _parsed(text) for text in texts if text not in triples}
    for text, (first, second, year) in triples.items():
        day, month = (first, second) if order == "day-first" else (second, first)
        moments[text] = _parsed(f"{year + 2000 * (year < 100)}-{month}-{day}" if month <= 12 else "")
    return moments, order


def _names_month(text: str) -> bool:
    return re.search("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text.lower()) is not None


def _parsed(text: str) -> str | None:
    from dateutil import parser

    text = text.strip().removesuffix(" at").strip(" ,-[")
    try:
        # Two defaults agree only if the text gives the year, the month and the day.
        first = parser.parse(text, default=datetime(1, 1, 1), ignoretz=True)
        second = parser.parse(text, default=datetime(2, 2, 2), ignoretz=True)
    except (ValueError, OverflowError):
        return None
    return first.isoformat(" ") if first == second else None


def _offset(text: str) -> str | None:
    """What follows the time of day as an ISO offset: empty for none, and None if it is not understood."""
    zone = re.sub(r"^\W*[AP]\.? ?M\b\.?|\(.*\)|\[.*\]|\bUHR\b", "", text.upper()).strip()
    if found := re.fullmatch(r"(?:GMT|UTC)? ?([+-])(\d\d?):?(\d\d)?(?: \w+)?\]?", zone):
        return f"{found[1]}{int(found[2]):02}:{found[3] or '00'}"
    if zone not in ZONES:
        return None
    return "" if ZONES[zone] is None else f"{ZONES[zone]:+03}:00"
