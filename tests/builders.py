"""Small sessions written out by hand, and random ones for property tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from cartlens.events.actions import Action, Role
from cartlens.events.sessions import NO_PAGE, Sessions
from cartlens.flat import offsets_of

ROLES = {role.value: role for role in Role}
NAMES = ["view", "detail", "add", "remove", "click", "search", "checkout", "voucher_rejected"]


def make_sessions(paths, bought=None, gaps=10, **context):
    """Each path is like "view:/home detail add". `gaps` is the seconds before each event."""
    events = [event.partition(":") for path in paths for event in path.split()]
    names = list(dict.fromkeys([*NAMES, *(name for name, _, _ in events)]))
    pages = sorted({page for _, _, page in events if page})
    count = len(paths)
    return Sessions(
        action=np.array([names.index(name) for name, _, _ in events], dtype=np.int16),
        page=np.array([pages.index(page) if page else NO_PAGE for _, _, page in events], dtype=np.int32),
        time=(np.cumsum(np.broadcast_to(gaps, len(events))) * 1_000_000).astype(np.int64),
        offsets=offsets_of(np.array([len(path.split()) for path in paths], dtype=np.int64)),
        table=pd.DataFrame(
            {
                "id": [f"s{row}" for row in range(count)],
                "visitor": np.arange(count),
                "start": pd.date_range("2026-03-01", periods=count, freq="h", unit="us"),
                "bought": np.zeros(count, bool) if bought is None else np.asarray(bought, bool),
                "revenue": np.nan,
            }
        ),
        context=pd.DataFrame({k: pd.Categorical(v) for k, v in context.items()}, index=range(count)),
        actions=tuple(Action(name=name, role=ROLES.get(name, Role.OWN)) for name in names),
        pages=tuple(pages),
    )


events = st.builds("{}:{}".format, st.sampled_from(NAMES), st.sampled_from(["/a", "/b", "/c", ""]))
paths = st.lists(st.lists(events, max_size=12).map(" ".join), min_size=1, max_size=8)
