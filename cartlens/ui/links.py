"""Widgets whose values are part of the link, and last from page to page.

None may stand in a popover. The browser unmounts a closed one, and then sends its old value again.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st
from streamlit.errors import StreamlitAPIException

T = TypeVar("T")
# A widget with these arguments is part of the link, and keeps its value from page to page.
LINKED: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def choose(label: str, options: Sequence[T], key: str, name: Callable[[T], str] = str, **widget: Any) -> T:
    """A linked select box, which falls back on its first option when the chosen one is gone."""
    default = options[widget.get("index", 0)] if options else None
    if st.session_state.get(key, default) not in (default, *options):
        st.session_state[key] = default
    if st.session_state.get(key, default) != default:
        put_in_link(key, name(st.session_state[key]))
    return st.selectbox(label, options, format_func=name, key=key, **LINKED, **widget)


def put_in_link(key: str, text: str) -> None:
    """Streamlit leaves a value out of the link if it was set before its widget was first drawn."""
    if text and key not in st.query_params:
        with suppress(StreamlitAPIException):  # The widget is known already, so Streamlit sees to it.
            st.query_params[key] = text


def linked_text(key: str) -> str:
    """A selection that is part of the link but has no widget. `navigation.go` sets it."""
    if key in st.session_state:
        if value := st.session_state.pop(key):
            st.query_params[key] = value
        else:
            st.query_params.pop(key, None)
    return st.query_params.get(key, "")
