"""A figure's axes as numbers: their ranges, ticks and formats, which Plotly would work out in a browser."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from cartlens.charts.parts import round_ticks
from cartlens.report.figures import Figure
from cartlens.report.slides import traces
from cartlens.report.slides.measure import unescaped


@dataclass(frozen=True)
class Axis:
    settings: dict[str, Any]
    title: str
    start: float  # at the left or the bottom; the larger end if the axis is reversed
    end: float
    ticks: dict[float, str]
    step: float = 0  # between the ticks of a numeric axis; 0 if its ticks are names
    number_format: str = "General"

    def share(self, value: float) -> float:
        return (value - self.start) / (self.end - self.start)


def axis_of(figure: Figure, name: str) -> Axis:
    """`name` is as in the layout, such as xaxis or yaxis2."""
    settings = figure["layout"].get(name, {})
    title = unescaped(settings.get("title", {}).get("text"))
    if settings.get("type") == "date":
        days = sorted({day for trace in figure["data"] for day in trace["x"]})
        ticks = {float(date.fromisoformat(day).toordinal()): day for day in days}
        return Axis(settings, title, min(ticks) - 0.5, max(ticks) + 0.5, ticks)
    least, most = _extent(figure, name, settings)
    margin = 0.04 * (most - least or 1)
    start, end = settings.get("range") or (
        least - margin * (least != 0 or "ticktext" in settings),
        most + margin,
    )
    low, high = min(start, end), max(start, end) + (start == end)
    is_reversed = start > end or settings.get("autorange") == "reversed"
    if "ticktext" in settings:
        ticks = dict(zip(settings.get("tickvals", ()), map(unescaped, settings["ticktext"]), strict=False))
        return Axis(settings, title, *((high, low) if is_reversed else (low, high)), ticks)

    values = settings.get("tickvals", ())
    values = values if len(values) > 1 else round_ticks(low, high, settings.get("dtick") or 0)
    step = round(values[1] - values[0], 12) if len(values) > 1 else high - low
    # PowerPoint counts its ticks from the low end.
    low = round(math.floor(max(low, min(least, 0) if low <= 0 else least) / step + 1e-9) * step, 12)
    is_share = str(settings.get("tickformat")).endswith("%")
    digits = len(f"{step * (100 if is_share else 1):.9f}".rstrip("0").partition(".")[2])
    number_format = ("0" if is_share else "#,##0") + f".{'0' * digits}" * bool(digits) + "%" * is_share
    last = max(settings.get("tickvals") or [min(high, 1) if is_share else high])
    if low >= 0 and last + step <= high:
        number_format = f'[>{last + step / 2:f}]"";{number_format}'
    elif low < 0:
        number_format = f'{number_format};"−"{number_format}'
    ticks = {value: f"{value:,.{digits}{'%' if is_share else 'f'}}".replace("-", "−") for value in values}
    return Axis(settings, title, *((high, low) if is_reversed else (low, high)), ticks, step, number_format)


def _extent(figure: Figure, name: str, settings: dict[str, Any]) -> tuple[float, float]:
    letter, found = name[0], []
    stacks: dict[Any, float] = {}
    is_stacked = figure["layout"].get("barmode") == "stack"
    for trace in figure["data"]:
        if trace.get(f"{letter}axis", letter) != name.replace("axis", ""):
            continue
        values = np.array(trace.get(letter, ()), dtype=float)
        found += list(values)
        for value, (down, up) in zip(values, traces.reaches(trace, letter), strict=False):
            found += [value - down, value + up]
        if trace["type"] == "bar" and traces.is_across(trace) == (letter == "x"):
            for place, length in traces.bars(trace):
                stacks[place] = stacks.get(place, 0) * is_stacked + (length or 0)
    from_zero = bool(stacks or settings.get("zeroline")) or settings.get("rangemode") == "tozero"
    known = [value for value in (*found, *stacks.values(), *[0] * from_zero) if np.isfinite(value)] or [0]
    return float(min(known)), float(max(known))
