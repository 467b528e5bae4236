"""What the sidebar has chosen, for the pages to read."""

import streamlit as st

from cartlens.errors import CartlensError
from cartlens.explain.scale import Scale
from cartlens.study.study import Study

LAST_SEEN = "_last_"


def set_study(study: Study | CartlensError) -> None:
    st.session_state["_study"] = study


def study() -> Study:
    """Raises the reason if the sidebar's choices give no study."""
    chosen = st.session_state["_study"]
    if isinstance(chosen, CartlensError):
        raise chosen
    return chosen


def scale() -> Scale:
    return "log-odds" if st.session_state.get("log_odds") else "probability"


def has_changed(name: str, value: object) -> bool:
    """False on the first run, when a link's own values must stand."""
    before, st.session_state[LAST_SEEN + name] = st.session_state.get(LAST_SEEN + name, value), value
    return before != value
