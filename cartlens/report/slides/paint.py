"""Plotly's colours and dashes, on PowerPoint's fills, lines and fonts."""

import re
from typing import Any, NamedTuple

import numpy as np
from PIL import ImageColor
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE, MSO_PATTERN, MSO_THEME_COLOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from cartlens.charts import palette

_DASHES = {
    "dot": MSO_LINE.SQUARE_DOT,
    "dash": MSO_LINE.DASH,
    "dashdot": MSO_LINE.DASH_DOT,
    "longdash": MSO_LINE.LONG_DASH,
}


class Colour(NamedTuple):
    red: int
    green: int
    blue: int
    opacity: float = 1.0

    def faded(self, opacity: float) -> "Colour":
        return self._replace(opacity=self.opacity * opacity)


def colour(css: object) -> Colour:
    if isinstance(css, str) and css.startswith("rgba("):
        red, green, blue, opacity = map(float, re.findall(r"[\d.]+", css))
        return Colour(int(red), int(green), int(blue), opacity)
    return Colour(*ImageColor.getrgb(css if isinstance(css, str) and css else palette.NEUTRAL)[:3])


def shade(scale: list[list[Any]], place: float) -> Colour:
    """The colour this far, from 0 to 1, along a colour scale."""
    stops, colours = [stop for stop, _ in scale], np.array([colour(css) for _, css in scale])
    red, green, blue, opacity = (np.interp(place, stops, channel) for channel in colours.T)
    return Colour(int(red), int(green), int(blue), float(opacity))


def fill(target: Any, paint: Colour | None, hatched: bool = False) -> None:
    """`target` is a python-pptx FillFormat."""
    if paint is None:
        target.background()
    elif hatched:
        target.patterned()
        target.pattern = MSO_PATTERN.WIDE_UPWARD_DIAGONAL
        target.back_color.rgb = RGBColor(*paint[:3])
        target.fore_color.rgb = RGBColor(*((channel + 255) // 2 for channel in paint[:3]))
    else:
        target.solid()
        _set(target.fore_color, paint)


def stroke(line: Any, paint: Colour | None, width: float = 1, dash: str = "solid") -> None:
    fill(line.fill, paint if width else None)
    line.width = Pt(width)
    if dash in _DASHES:
        line.dash_style = _DASHES[dash]


def ink(font: Any, size: float, muted: bool = False, bold: bool = False) -> None:
    """Text takes the theme's own colour and typeface, so that it suits a company's template."""
    font.size, font.bold = Pt(round(size * 2) / 2), bold
    font.color.theme_color = MSO_THEME_COLOR.TEXT_1
    if muted:
        font.color.brightness = 0.3


def colour_xml(paint: Colour) -> str:
    alpha = f'<a:alpha val="{round(paint.opacity * 100_000)}"/>' * (paint.opacity < 1)
    return f'<a:srgbClr {nsdecls("a")} val="{RGBColor(*paint[:3])}">{alpha}</a:srgbClr>'


def _set(target: Any, paint: Colour) -> None:
    # python-pptx has no opacity.
    target._xFill[:] = [parse_xml(colour_xml(paint))]
