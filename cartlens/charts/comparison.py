"""Two segments or periods side by side."""

import numpy as np
import pandas as pd

from cartlens.charts import parts, text
from cartlens.charts.chart import Chart
from cartlens.phrasing import percent


def conversion(table: pd.DataFrame) -> Chart:
    """`table` comes from `Comparison.conversion`."""
    first, second = table.iloc[0], table.iloc[1]
    notes = [f"{row.conversion:.1%} ({row.buyers:,} of {row.sessions:,})" for row in table.itertuples()]
    figure = parts.interval_rows(
        table.assign(note=notes),
        "side",
        "conversion",
        "side",
        "Basket sessions that bought",
        "note",
        tickformat=".0%",
        zeroline=True,
    )
    low, high = (text.change(second[f"difference_{end}"], "probability") for end in ("low", "high"))
    title = f"No clear difference in conversion between {first['side']} and {second['side']}"
    if second["difference_low"] > 0 or second["difference_high"] < 0:
        way = "higher" if second["difference"] > 0 else "lower"
        title = (
            f"Conversion is {abs(100 * second['difference']):.1f} points {way} for "
            f"{second['side']} than for {first['side']}"
        )
    reading = (
        f"The difference is {text.change(second['difference'], 'probability')} points (95% "
        f"interval {low} to {high})."
    )
    return Chart(
        title,
        reading,
        figure.update_layout(showlegend=False, height=200),
        table,
        "Wilson's and Newcombe's intervals.",
        needs_model=False,
    )


def findings(table: pd.DataFrame) -> Chart:
    """`table` comes from `Comparison.findings`, and has rows."""
    notes = [
        f"too few to test ({row.sessions:,})"
        if np.isnan(row.effect)
        else f"{text.signed(100 * row.effect, 0)} in {row.sessions:,} sessions ({percent(row.share)})"
        for row in table.itertuples()
    ]
    shown = table.assign(note=notes, **{end: 100 * table[end] for end in ("effect", "low", "high")})
    title = "Change in the chance of buying (percentage points)"
    figure = parts.interval_rows(shown, "finding", "effect", "side", title, "note", zeroline=True)
    differing = list(dict.fromkeys(table["finding"][table["differs"]]))
    one_sided = list(dict.fromkeys(table["finding"][table["effect"].isna()]))
    claim = "No friction is clearly worse on one side than on the other"
    if differing:
        sides = table[table["finding"] == differing[0]]
        claim = f"“{differing[0]}” goes with a larger drop for {sides['side'][sides['effect'].idxmin()]}"
    elif one_sided:
        claim = f"“{one_sided[0]}” is common enough to test on one side only"
    return Chart(
        claim,
        "Each side's largest frictions, tested on both. Whiskers are 95% intervals; in "
        "brackets, how common it is.",
        figure,
        table,
        "The frictions were picked for being large on one side, which favours a difference. "
        "Treat a narrow one with care.",
        needs_model=False,
    )
