"""Cuts staged rows into sessions, counts them all, and fetches a sample. One SQL text for every engine."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from cartlens.events import audit, limits
from cartlens.events.actions import Role
from cartlens.events.engine import Engine
from cartlens.events.mapping import REMEDY, Mapping
from cartlens.events.sessions import MICROSECONDS
from cartlens.events.staging import FAULT, Staged
from cartlens.events.times import DAY

ROLE_CODES = {role: code for code, role in enumerate(Role)}
IS = {role: f"role = {code}" for role, code in ROLE_CODES.items()}
EARLIER = "ORDER BY time, sequence, line ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"


@dataclass(frozen=True, eq=False)
class Cut:
    """What comes back from the engine. Only `groups` counts every session."""

    groups: pd.DataFrame  # day, context, basket, bought; then sessions, steps, ignored, journeys, bots
    sessions: pd.DataFrame  # by number: name if any, visitor, start, basket, bought, is_even, context
    events: pa.Table  # in order, before the purchase: number, time, code, page (a hash)
    pages: pd.DataFrame  # the pages of those events: page (the hash), address
    orders: pd.DataFrame  # each distinct order of a session: number, revenue, order_id


def cut(engine: Engine, staged: Staged, roles: dict[str, Role], seed: int) -> Cut:
    """An event's `code` is the place of its name in `roles`."""
    events = _events(engine, staged, roles)
    context = staged.plan.context
    _summarise(engine, staged.rows, events, context.values())
    groups = _count_groups(engine, [column for name, column in context.items() if name != "visit_number"])
    _choose(engine, groups, context.values(), seed)
    sessions = engine.fetch(f"""SELECT name, visitor, start, basket, bought, is_even
        {_more(context.values())} FROM cartlens_chosen ORDER BY number""")
    numbers = "SELECT session_key, number, purchase FROM cartlens_chosen"
    chosen = f"{events} JOIN ({numbers}) AS numbers USING (session_key)"
    orders = engine.fetch(
        f"SELECT DISTINCT number, revenue, order_id FROM {chosen} WHERE {IS[Role.PURCHASE]} AND revenue <> ''"
    )
    # Numbers sort far faster than text, so the addresses travel apart.
    page = engine.hash("page")
    kept = f"{chosen} WHERE NOT {IS[Role.IGNORE]} AND (purchase IS NULL OR place < purchase)"
    most = limits.PAGE_ADDRESSES + 1
    pages = engine.fetch(
        f"SELECT {page} AS page, page AS address FROM {kept} GROUP BY events.page LIMIT {most}"
    )
    remedy = "Take the ids out of the addresses, or choose a column of page names in the mapping."
    limits.enforce(len(pages), limits.PAGE_ADDRESSES, "distinct page addresses", remedy)
    ordered = engine.fetch(
        f"SELECT number, time, code, {page} AS page FROM {kept} ORDER BY number, time {_more(_ties(staged))}"
    )
    return Cut(groups, sessions.to_pandas(), ordered, pages.to_pandas(), orders.to_pandas())


def _events(engine: Engine, staged: Staged, roles: dict[str, Role]) -> str:
    """The sound rows, each once, with its role, its session, and a `place` that orders it."""
    names = {
        "name": list(roles),
        "code": pa.array(range(len(roles)), pa.int16()),
        "role": pa.array([ROLE_CODES[role] for role in roles.values()], pa.int8()),
    }
    engine.send("cartlens_names", pa.table(names))
    events = f"SELECT * FROM {staged.rows} JOIN cartlens_names ON action = name WHERE {FAULT} = 0"
    if staged.may_repeat:
        events = _without_duplicates(engine, events)
    if staged.has_sessionless:
        events = _with_gap_sessions(engine, events, staged.plan.mapping)
    else:
        events = (
            f"SELECT *, session AS session_key, coalesce(visitor, account) AS person FROM ({events}) AS e"
        )
    if staged.plan.source.has_twin_views:
        events = _without_twin_views(events)
    return f"(SELECT *, {engine.in_order('time', *_ties(staged))} AS place FROM ({events}) AS e) AS events"


def _ties(staged: Staged) -> tuple[str, ...]:
    """The columns that order events with equal times."""
    return ("sequence", "line") if staged.plan.mapping.sequence else ("line",)


def _without_duplicates(engine: Engine, events: str) -> str:
    """Equal rows are one event if an id or a sequence number says so, or if two files both hold them."""
    copy = "CASE WHEN is_numbered THEN line ELSE part END"
    engine.keep(
        "cartlens_copies",
        f"""SELECT identity, min({copy}) AS original FROM ({events}) AS e
        GROUP BY identity HAVING min({copy}) < max({copy})""",
    )
    return f"""SELECT e.* FROM ({events}) AS e LEFT JOIN cartlens_copies AS c ON e.identity = c.identity
        WHERE original IS NULL OR original = {copy}"""


def _with_gap_sessions(engine: Engine, events: str, mapping: Mapping) -> str:
    """An event with no session continues its visitor's last one, or after a gap starts a new one."""
    person = "coalesce(visitor, account)"
    if mapping.user:
        # What a server sends names the account alone, or a device of its own invention.
        known = "session" if mapping.session else "visitor"
        device = engine.latest(
            f"CASE WHEN {known} IS NOT NULL THEN {person} END",
            f"PARTITION BY coalesce(account, visitor, session) {EARLIER}",
        )
        person = f"CASE WHEN {known} IS NULL THEN coalesce({device}, {person}) ELSE {person} END"
    gap = round((mapping.gap_minutes or 0) * 60 * MICROSECONDS)
    by_person = "PARTITION BY coalesce(person, session)"
    carried = "line, time, sequence, code, role, page, revenue, order_id"
    engine.keep(
        "cartlens_linked",
        f"""
        SELECT {carried}, person, {engine.latest("opened", f"{by_person} {EARLIER}")} AS session_key
        FROM (
            SELECT *, CASE WHEN session IS NOT NULL THEN session
                WHEN time - lag(time) OVER ({by_person} ORDER BY time, sequence, line) <= {gap} THEN NULL
                ELSE {engine.hash("person", "time")} END AS opened
            FROM (SELECT {carried}, session, {person} AS person FROM ({events}) AS e) AS people
        ) AS openings""",
    )
    return "SELECT * FROM cartlens_linked"


def _without_twin_views(events: str) -> str:
    details = f"SELECT DISTINCT session_key, time, 1 AS twin FROM ({events}) AS e WHERE {IS[Role.DETAIL]}"
    return f"""SELECT * FROM ({events}) AS e LEFT JOIN ({details}) AS details USING (session_key, time)
        WHERE twin IS NULL OR NOT {IS[Role.VIEW]}"""


def _summarise(engine: Engine, rows: str, events: str, context: Iterable[str]) -> None:
    """A row for each session, named by its first event. `id` orders and draws them, and is never fetched."""
    visitor = "substr(md5(visitor_text), 1, 12)"
    engine.keep(
        "cartlens_sessions",
        f"""
        SELECT session_key, s.person AS visitor, time AS start, finish, steps, logged - steps AS ignored,
            purchase, purchase IS NOT NULL AS bought,
            first_add IS NOT NULL AND (purchase IS NULL OR first_add < purchase) AS basket,
            session_text, CASE WHEN visitor_text IS NULL THEN session_text
                WHEN session_text IS NOT NULL THEN session_text || '-' || {visitor}
                ELSE {visitor} || '-' || CAST(time AS STRING) END AS id {_more(context)}
        FROM {rows} JOIN (
            SELECT session_key, min_by(line, place) AS first_line, max(time) AS finish,
                min_by(person, CASE WHEN person IS NOT NULL THEN place END) AS person,
                count(*) AS logged, count(CASE WHEN NOT {IS[Role.IGNORE]} THEN 1 END) AS steps,
                min(CASE WHEN {IS[Role.PURCHASE]} THEN place END) AS purchase,
                min(CASE WHEN {IS[Role.ADD]} THEN place END) AS first_add
            FROM {events} GROUP BY session_key
        ) AS s ON line = first_line""",
    )


def _count_groups(engine: Engine, context: Iterable[str]) -> pd.DataFrame:
    pace = round(audit.FAST_BOT_SECONDS_PER_EVENT * MICROSECONDS)
    is_bot = f"""steps >= {audit.BOT_EVENTS}
        OR (steps >= {audit.FAST_BOT_EVENTS} AND finish > start AND finish - start < steps * {pace})"""
    groups = engine.fetch(f"""
        SELECT start - start % {DAY} AS day {_more(context)}, basket, bought, count(*) AS sessions,
            CAST(sum(steps) AS BIGINT) AS steps, CAST(sum(ignored) AS BIGINT) AS ignored,
            max(steps) AS longest, count(CASE WHEN steps > 0 THEN 1 END) AS journeys,
            count(CASE WHEN {is_bot} THEN 1 END) AS bots
        FROM cartlens_sessions GROUP BY ALL""").to_pandas()
    remedy = f"The session or visitor id column may be the wrong one. {REMEDY}"
    limits.enforce(groups["longest"].max(), limits.SESSION_EVENTS, "events in one session", remedy)
    return groups


def _choose(engine: Engine, groups: pd.DataFrame, context: Iterable[str], seed: int) -> None:
    """Numbers the sessions of the sample. MD5 draws the same ones on every engine and release."""

    def is_drawn(among: pd.DataFrame) -> str:
        sessions, events = among["sessions"].sum(), among["steps"].sum()
        excess = max(sessions / limits.SAMPLE_SESSIONS, events / limits.SAMPLE_EVENTS)
        return "TRUE" if excess <= 1 else f"md5('{seed:d}:' || id) < '{int(16**12 / excess):012x}'"

    engine.keep(
        "cartlens_chosen",
        f"""
        SELECT CAST(row_number() OVER (ORDER BY start, id) - 1 AS INT) AS number, session_key, start,
            session_text AS name, basket, bought, purchase, coalesce(visitor, session_key) AS visitor,
            is_even {_more(context)}
        FROM (SELECT *, {is_drawn(groups)} AS is_even FROM cartlens_sessions) AS s
        WHERE is_even OR (basket AND {is_drawn(groups[groups["basket"]])})""",
    )


def _more(columns: Iterable[str]) -> str:
    return "".join(f", {column}" for column in columns)
