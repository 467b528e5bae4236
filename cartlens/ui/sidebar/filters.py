"""Segments and dates."""

import streamlit as st

from cartlens.phrasing import context_label
from cartlens.study.filters import Filters, segment_columns
from cartlens.study.study import Study
from cartlens.ui.links import LINKED
from cartlens.ui.state import has_changed

WIDGETS = ("dates", "sound_days")
SEGMENT = "only_"  # and the column's name


def filter_controls(study: Study) -> Filters:
    totals, audit = study.log.totals, study.log.audit
    period = (audit.first_day, audit.last_day)
    columns = segment_columns(totals)
    if has_changed("filtered_study", study.store):
        st.session_state.update(
            {"dates": period, "sound_days": False} | {SEGMENT + column: [] for column in columns}
        )
    with st.expander("Segment and dates", icon=":material/filter_alt:"):
        segment = {
            column: st.multiselect(
                context_label(column),
                totals.groupby(column)["sessions"].sum().sort_values(ascending=False).index,
                key=SEGMENT + column,
                placeholder="All",
                select_all=False,
                **LINKED,
            )
            for column in columns
        }
        dates = st.date_input("Dates", period, *period, key="dates", format="YYYY-MM-DD", **LINKED)
        broken = tuple(sorted({*audit.days_without_adds, *audit.days_without_purchases}))
        label = f"Leave out days with broken tracking ({len(broken)})"
        left_out = broken if broken and st.toggle(label, key="sound_days", **LINKED) else ()
    since, until = (*dates, None, None)[:2]
    return Filters(without_days=left_out).narrowed(
        None if since == period[0] else since, None if until == period[1] else until, **segment
    )
