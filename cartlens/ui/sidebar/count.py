"""How many sessions and buyers the page is about."""

from cartlens.errors import CartlensError
from cartlens.phrasing import percent
from cartlens.study.study import Study
from cartlens.ui import blocks, navigation
from cartlens.ui.sidebar.settings import PRESET_LABELS


def count_line(study: Study) -> None:
    shows_baskets = navigation.current() in navigation.BASKET_PAGES and study.has_events
    try:
        sessions, buyers = study.totals(basket_only=True) if shows_baskets else study.counts()
    except CartlensError:
        sessions = buyers = 0  # The page says why.
    rate = f"{percent(buyers / sessions)} conversion" if sessions else ""
    preset = "" if study.settings.preset == "default" else f"Preset: {PRESET_LABELS[study.settings.preset]}"
    if shows_baskets and study.settings.for_cohort() != study.settings.for_journeys():
        preset = "This page always shows whole basket sessions"
    if study.is_simulated:
        rate += ", simulated data"
    lines = [(line,) for line in (rate, study.filters.label, preset) if line]
    blocks.write(
        '<div class="count"><strong>{}</strong> sessions · <strong>{}</strong> buyers{}</div>',
        f"{sessions:,}",
        f"{buyers:,}",
        blocks.joined("<small>{}</small>", lines),
    )
