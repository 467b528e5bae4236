"""A log on disk: Parquet and JSON, holding only what the analysis uses."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cartlens.errors import InputError, first_line
from cartlens.events.actions import Action
from cartlens.events.audit import Audit
from cartlens.events.log import EventLog
from cartlens.events.mapping import Mapping
from cartlens.events.sessions import NO_PAGE, Sessions
from cartlens.flat import offsets_of
from cartlens.values import Value

CONTEXT = "context."


class _Header(Value):
    audit: Audit
    mapping: Mapping
    digest: str
    actions: tuple[Action, ...]
    pages: tuple[str, ...]


def save_log(log: EventLog, folder: str | Path) -> None:
    folder, sessions = Path(folder), log.sessions
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(
        pa.table({"action": sessions.action, "page": sessions.page, "time": sessions.time}),
        folder / "events.parquet",
        use_dictionary=["action", "page"],
        column_encoding={"time": "DELTA_BINARY_PACKED"},
        write_page_checksum=True,
    )
    rows = sessions.table.assign(events=sessions.lengths, even_sample=log.even_sample)
    for name, frame in (
        ("sessions", rows.join(sessions.context.add_prefix(CONTEXT))),
        ("totals", log.totals),
    ):
        frame.to_parquet(folder / f"{name}.parquet", index=False, write_page_checksum=True)
    header = _Header(
        audit=log.audit,
        mapping=log.mapping,
        digest=log.digest,
        actions=sessions.actions,
        pages=sessions.pages,
    )
    (folder / "log.json").write_text(header.model_dump_json(), encoding="utf-8")


def load_log(folder: str | Path) -> EventLog:
    try:
        return _load(Path(folder))
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise InputError(
            f"The stored log in {folder} is damaged ({first_line(error)}). Import the log again."
        ) from error


def _load(folder: Path) -> EventLog:
    header = _Header.model_validate_json((folder / "log.json").read_bytes())
    events, rows = _read(folder / "events.parquet"), _read(folder / "sessions.parquet")
    context = {name: name.removeprefix(CONTEXT) for name in rows if name.startswith(CONTEXT)}
    sessions = Sessions(
        action=events["action"].to_numpy(),
        page=events["page"].to_numpy(),
        time=events["time"].to_numpy(),
        offsets=offsets_of(rows["events"].to_numpy()),
        table=rows[["id", "visitor", "start", "bought", "revenue"]],
        context=rows[list(context)].rename(columns=context),
        actions=header.actions,
        pages=header.pages,
    )
    # Compiled loops index with these numbers unchecked.
    if not (
        sessions.offsets[-1] == len(events)
        and rows["events"].between(0, len(events)).all()
        and events["action"].between(0, len(header.actions) - 1).all()
        and events["page"].between(NO_PAGE, len(header.pages) - 1).all()
    ):
        raise ValueError("its files do not agree")
    totals = _read(folder / "totals.parquet")
    even_sample = rows["even_sample"].to_numpy()
    return EventLog(sessions, header.audit, header.mapping, header.digest, totals, even_sample)


def _read(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read().to_pandas(ignore_metadata=True, split_blocks=True)
