"""The log itself."""

import numpy as np
import pandas as pd

from cartlens.charts import palette, parts, text
from cartlens.charts.chart import Chart
from cartlens.phrasing import shortened


def daily(totals: pd.DataFrame) -> Chart:
    """`totals` are rows of `EventLog.totals`, among them basket sessions."""
    baskets = totals[totals["basket"]]
    table = baskets.pivot_table("sessions", "day", "bought", "sum").reindex(columns=[True, False]).fillna(0)
    table = table.set_axis(list(palette.OUTCOMES), axis=1).astype(int)
    traces = [
        parts.columns(
            table[outcome],
            "",
            x=[f"{day:%Y-%m-%d}" for day in table.index],
            name=outcome,
            marker=parts.outcome_marker(outcome),
            **parts.hover(
                [f"{day.day} {day:%b}: {count:,} {outcome.lower()}" for day, count in table[outcome].items()]
            ),
        )
        for outcome in palette.OUTCOMES
    ]
    figure = parts.figure(
        traces,
        parts.axis(showgrid=False, type="date"),
        parts.axis("Basket sessions"),
        280,
        barmode="stack",
        bargap=0.15,
        barcornerradius=0,
    )
    return Chart(
        f"About {table.sum(axis=1).median():,.0f} sessions a day fill a basket",
        "A sudden gap in either colour is more often broken tracking than a change in "
        "shoppers. Days are in UTC.",
        figure,
        table.reset_index(),
        needs_model=False,
    )


def correlation_map(pearson: pd.DataFrame, top: int = 14) -> Chart:
    """`pearson` is square, and labelled in plain words."""
    values = pearson.to_numpy()[:top, :top]
    names = list(pearson.index[:top])
    below = np.tril(np.ones_like(values, dtype=bool), -1)
    labels = [
        [
            f"{v:.1f}".replace("-", "−") if shown and abs(v) >= 0.15 else ""
            for v, shown in zip(*row, strict=True)
        ]
        for row in zip(values, below, strict=True)
    ]
    tips = [
        parts.hover([one] * len(names), names, [f"{v:.2f}" for v in row])["hovertext"]
        for one, row in zip(names, values, strict=True)
    ]
    shades = palette.diverging(palette.SERIES[1], palette.ACCENT)
    figure = parts.figure(
        [
            parts.heatmap(np.where(below, values, np.nan), tips, 1.0, colorscale=shades),
            parts.cell_labels(labels),
        ],
        parts.labelled([shortened(name, 28) for name in names], tickangle=-40),
        parts.rows(names, 40),
        len(names) * 34 + 170,
    )
    row, column = np.unravel_index(np.abs(values * below).argmax(), values.shape)
    return Chart(
        f"“{names[row]}” and “{names[column]}” move together most ({values[row, column]:.2f})",
        "Purple pairs rise together and green ones move apart; such pairs share the credit on Drivers."
        + text.top_of(len(names), len(pearson), "features"),
        figure,
        pearson.reset_index(names="feature"),
        "Pearson correlation on held-out sessions. A missing value counts as its column's mean.",
    )
