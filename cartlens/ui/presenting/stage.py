"""Presentation mode: one section to a screen."""

from collections.abc import Sequence

import streamlit as st

from cartlens.report.section import Section
from cartlens.report.web import asset, figures_of, fragments

_SLIDE = "slide"


def current() -> int:
    """The slide on show, from 1, or 0 outside presentation mode. It is part of the link."""
    number = st.query_params.get(_SLIDE, "")
    return int(number) if number.isdecimal() and len(number) < 5 else 0


def go_to(number: int) -> None:
    if number:
        st.query_params[_SLIDE] = str(number)
    else:
        st.query_params.pop(_SLIDE, None)


def show(sections: Sequence[Section]) -> None:
    count, parts = len(sections), fragments()
    number = min(current(), count)
    section = sections[number - 1]
    with st.container(key="controls", horizontal=True, gap="xsmall"):
        for label, shortcut, target in (
            ("Back", "Left", max(number - 1, 1)),
            ("Next", "Right", min(number + 1, count)),
            ("Leave", "Esc", 0),
        ):
            st.button(label, shortcut=shortcut, on_click=go_to, args=(target,), type="tertiary")
    st.html(f"<style>{asset('report.css')}{asset('present.css')}</style>")
    with st.container(key="stage", width=1200, height=675, border=False, gap="small"):
        st.html(str(parts.head(section)))
        with st.container(horizontal=True, wrap=False, height="stretch", gap="large", key="panels"):
            for index, (panel, figure) in enumerate(zip(section.panels, figures_of(section), strict=True)):
                with st.container(height="stretch", gap="xxsmall"):
                    if panel.caption:
                        st.html(str(parts.caption(panel)))
                    st.plotly_chart(
                        figure,
                        height="stretch",
                        key=f"slide-{number}-{index}",
                        config={"displayModeBar": False},
                        alt=panel.caption or section.title,
                    )
        if section.note:
            st.html(str(parts.note(section)))
        if not section.is_cover:
            st.html(str(parts.foot(section, number, count)))
