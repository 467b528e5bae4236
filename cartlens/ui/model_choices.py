"""Choices that several pages offer about models."""

from collections.abc import Sequence

import streamlit as st

from cartlens.models.kinds import KINDS
from cartlens.study.study import Study
from cartlens.ui import links

_MOTIF_SIZES = {1: "Single actions", 2: "Pairs of actions", 3: "Runs of three"}


def other_models(study: Study, key: str, default: Sequence[str] = ()) -> list[str]:
    others = [name for name in KINDS if name != study.settings.model]
    usual = [name for name in default if name in others]
    return st.multiselect(
        "Beside these models",
        others,
        usual,
        lambda name: KINDS[name].label,
        key=key,
        placeholder="None",
        **links.LINKED,
    )


def motif_size(study: Study) -> int:
    """For a sequence model, the length of the n-grams by which its events' contributions are summed."""
    if not study.settings.reads_events:
        return 2
    return links.choose(
        "Sum by", list(_MOTIF_SIZES), "motif_size", _MOTIF_SIZES.__getitem__, index=1, width=200
    )
