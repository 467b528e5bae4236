"""A log that has been read: its sessions, and what is known about all of it."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cartlens.events.audit import Audit
from cartlens.events.mapping import Mapping
from cartlens.events.sessions import Sessions
from cartlens.values import Mask


@dataclass(frozen=True, eq=False)
class EventLog:
    # Ordered by start. In a large log, a sample that favours basket sessions.
    sessions: Sessions
    audit: Audit
    mapping: Mapping
    digest: str
    # Exact counts of all sessions: day (UTC), the categorical context columns, basket, bought, sessions.
    totals: pd.DataFrame
    # The rows of `sessions` that form a uniform sample of all sessions.
    even_sample: Mask

    @property
    def is_sampled(self) -> bool:
        return self.audit.sampled_sessions < self.audit.sessions


def digest_of(sessions: Sessions, totals: pd.DataFrame) -> str:
    """Changes with any event or outcome, and with the counts of the sessions outside a sample."""
    names = [[action.model_dump() for action in sessions.actions], sessions.pages, list(sessions.context)]
    digest = hashlib.sha256(json.dumps(names).encode())
    for values in (sessions.action, sessions.page, sessions.time, sessions.offsets):
        digest.update(np.ascontiguousarray(values).data)
    digest.update(sessions.table["id"].str.cat(sep="\n").encode())
    for frame in (sessions.table.drop(columns="id").join(sessions.context), totals):
        digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
    return digest.hexdigest()[:32]
