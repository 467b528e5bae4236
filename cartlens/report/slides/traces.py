"""A figure's traces, read point by point."""

from itertools import groupby
from typing import Any, NamedTuple

from cartlens.report.slides import paint
from cartlens.report.slides.measure import unescaped
from cartlens.report.slides.paint import Colour

Trace = dict[str, Any]
# A colour scale becomes this many series of one colour each.
_SHADES = 5


class Look(NamedTuple):
    colour: Colour
    symbol: str
    size: float


def role(trace: Trace) -> str:
    """bar, heatmap, band, text, rug, or series for lines and marks."""
    if trace["type"] != "scatter":
        return trace["type"]
    if trace.get("fill") == "toself":
        return "band"
    if trace.get("mode") == "text":
        return "text"
    return "rug" if trace.get("marker", {}).get("symbol") == "line-ns" else "series"


def each(value: Any, count: int) -> list[Any]:
    """Plotly takes one value for all points, or one for each."""
    return [*value, *[None] * count][:count] if isinstance(value, list) else [value] * count


def points(trace: Trace) -> list[tuple[Any, Any]]:
    return list(zip(trace.get("x", ()), trace.get("y", ()), strict=False))


def stretches(trace: Trace) -> list[list[int]]:
    """The rows of a line's parts between its gaps. Parts that touch are joined."""
    placed, found = points(trace), list[list[int]]()
    for is_gap, part in groupby(range(len(placed)), lambda row: None in placed[row]):
        if not is_gap and len(rows := list(part)) > 1:
            if found and placed[found[-1][-1]] == placed[rows[0]]:
                found[-1] += rows[1:]
            else:
                found.append(rows)
    return found


def texts(trace: Trace) -> list[str]:
    return [unescaped(text) for text in each(trace.get("text"), len(points(trace)))]


def looks(trace: Trace) -> list[Look]:
    marker, count = trace.get("marker", {}), len(points(trace))
    given = each(marker.get("color", trace.get("line", {}).get("color")), count)
    if "colorscale" in marker:
        low, high = marker.get("cmin", 0), marker.get("cmax", 1)
        given = [round(((level or low) - low) / (high - low) * (_SHADES - 1)) for level in given]
        colours = {step: paint.shade(marker["colorscale"], step / (_SHADES - 1)) for step in set(given)}
    else:
        colours = {css: paint.colour(css) for css in set(given)}
    symbols, sizes = each(marker.get("symbol", "circle"), count), each(marker.get("size", 8), count)
    return [
        Look(colours[key].faded(marker.get("opacity", 1)), symbol, size)
        for key, symbol, size in zip(given, symbols, sizes, strict=True)
    ]


def is_hatched(trace: Trace) -> bool:
    return bool(trace.get("marker", {}).get("pattern", {}).get("shape"))


def is_across(trace: Trace) -> bool:
    return trace.get("orientation") == "h"


def bars(trace: Trace) -> list[tuple[Any, float | None]]:
    """Each bar's place and length."""
    return [point[::-1] if is_across(trace) else point for point in points(trace)]


def name(trace: Trace) -> str:
    """What the legend calls it, if anything."""
    return unescaped(trace.get("name")) if trace.get("showlegend", True) else ""


def reaches(trace: Trace, letter: str) -> list[tuple[float, float]]:
    """How far each point's whisker goes down and up along x or y."""
    whiskers = trace.get(f"error_{letter}", {})
    ends = zip(whiskers.get("arrayminus", ()), whiskers.get("array", ()), strict=False)
    return [(down or 0, up or 0) for down, up in ends]
