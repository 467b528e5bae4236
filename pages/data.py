"""Is my log sound?"""

import streamlit as st

from cartlens.charts import data as charts
from cartlens.charts.effects import distribution_bars
from cartlens.explain.distributions import distribution
from cartlens.features.space import correlations
from cartlens.phrasing import day_label, percent
from cartlens.ui import blocks, cards, jobs, links, state
from cartlens.ui.importing import importer
from cartlens.ui.studies import studies

blocks.heading("Is my log sound?", "Bring in a log, and check what was read before you trust what follows.")
tab = blocks.tab("Import and audit", "Distributions", "Correlations", "Studies", key="data_tab")

if tab == "Import and audit":
    with blocks.panel():
        importer()
    study = state.study()
    audit = study.log.audit
    if not study.has_events:
        blocks.notice(
            f"“{study.name}” is a table of {audit.sessions:,} sessions with no events, so it has no audit."
        )
        st.stop()
    blocks.subheading(
        f"Audit of “{study.name}”",
        f"{audit.source}, {day_label(audit.first_day)} to {day_label(audit.last_day)}.",
    )
    blocks.tiles(
        ("Rows read", f"{audit.rows_read:,}", f"{audit.rows_read - audit.events:,} set aside"),
        ("Sessions", f"{audit.sessions:,}", f"{audit.buyers:,} with a purchase"),
        (
            "Basket sessions",
            f"{audit.basket_sessions:,}",
            f"{percent(audit.basket_sessions / audit.sessions)} of sessions",
        ),
        (
            "Basket buyers",
            f"{audit.basket_buyers:,}",
            f"{percent(audit.basket_buyers / max(audit.basket_sessions, 1))} of basket sessions",
        ),
    )
    blocks.notes(
        ("good", "✓ Fine", note.text) if note.level == "ok" else ("bad", "! Check", note.text)
        for note in audit.notes()
    )
    chosen = study.daily_totals()
    if chosen["basket"].any():
        cards.show(charts.daily(chosen), "daily")

elif tab == "Distributions":
    study = jobs.trained(state.study())
    table, bought = study.contributions().table, study.explained_outcomes()
    page = links.choose(
        "Features",
        range(0, len(table.features), 4),
        "features_from",
        lambda first: ", ".join(feature.label for feature in table.features[first : first + 4]),
    )
    for first in range(page, min(page + 4, len(table.features)), 2):
        for column, feature in zip(st.columns(2), table.features[first : first + 2], strict=False):
            with column:
                spread = distribution(feature, table.values[feature.name], bought)
                cards.show(
                    distribution_bars(feature, spread), f"distribution-{table.features.index(feature)}"
                )

elif tab == "Correlations":
    contributions = jobs.trained(state.study()).contributions()
    strongest = contributions.frame().abs().mean().sort_values(ascending=False).index
    labels = {feature.name: feature.label for feature in contributions.table.features}
    pearson = correlations(contributions.table.values[strongest]).rename(index=labels, columns=labels)
    if len(pearson) > 1:
        cards.show(charts.correlation_map(pearson), "correlations")
    else:
        blocks.notice("Correlations need two numeric features. Add a feature family in the sidebar.")

else:
    studies()
