"""The sidebar that all pages share: which study, which sessions, which model."""

import streamlit as st

from cartlens.errors import CartlensError
from cartlens.ui import state
from cartlens.ui.sidebar.count import count_line
from cartlens.ui.sidebar.memory import choices_of
from cartlens.ui.sidebar.settings import controls
from cartlens.ui.sidebar.study_box import study_box


def draw() -> None:
    with st.sidebar:
        try:
            saved, count = study_box(), st.container()
            with choices_of(saved.store):
                study = controls(saved)
            with count:
                count_line(study)
            state.set_study(study)
        except CartlensError as error:
            state.set_study(error)
