"""Cartlens's own look, for slides with no company template."""

import re
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.shapes import PP_PLACEHOLDER as Kind
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.shapetree import SlideShapes
from pptx.util import Pt

from cartlens.charts import palette
from cartlens.report.slides import paint
from cartlens.report.slides.canvas import Box, Canvas
from cartlens.report.slides.layouts import TITLES, placeholder

_THEME = {"dk1": "#1F222C", "lt1": "#FFFFFF", "dk2": "#241F57", "lt2": "#F3F4F9"} | {
    f"accent{number}": colour
    for number, colour in enumerate(
        (palette.ACCENT, palette.BUYERS, palette.ABANDONERS, *palette.SERIES[1:4]), 1
    )
}
# Left, top, width and height, in points.
_PLACES = {
    Kind.TITLE: (48, 22, 864, 66),
    Kind.BODY: (48, 110, 864, 380),
    Kind.DATE: (760, 506, 100, 24),
    Kind.FOOTER: (48, 502, 810, 28),
    Kind.SLIDE_NUMBER: (864, 502, 48, 28),
    Kind.CENTER_TITLE: (72, 140, 570, 150),
    Kind.SUBTITLE: (72, 308, 570, 100),
}


def restyle(presentation: Any) -> None:
    """Changes python-pptx's 4:3 default in its master, so that slides added by hand match."""
    presentation.slide_width, presentation.slide_height = Pt(960), Pt(540)
    presentation.element.sldSz.attrib.pop("type")
    master, layouts = presentation.slide_master, presentation.slide_layouts
    for layout in [
        one for one in layouts if one.name not in ("Title Slide", "Title Only", "Title and Content")
    ]:
        layouts.remove(layout)

    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode().replace('typeface="Calibri"', 'typeface="Arial"')
    for name, colour in _THEME.items():
        xml = re.sub(
            f"<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour[1:]}"/></a:{name}>', xml
        )
    theme.blob = xml.encode()

    for shape in (
        *master.placeholders,
        *(one for one in layouts[0].placeholders if one.placeholder_format.idx < 2),
    ):
        kind, frame = shape.placeholder_format.type, shape.text_frame
        shape.left, shape.top, shape.width, shape.height = map(Pt, _PLACES[kind])
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        if kind in TITLES:
            frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        for style in shape.element.xpath(".//a:lvl1pPr[@algn='ctr']"):
            style.set("algn", "l")
    heading = master.element.xpath(".//p:titleStyle/a:lvl1pPr")[0]
    heading.set("algn", "l")
    heading[-1].attrib.update({"sz": "2600", "b": "1"})
    for layout in layouts:
        layout.shapes.element.remove(placeholder(layout, Kind.DATE).element)
    _decorate_cover(layouts[0], presentation.slide_height)


def _decorate_cover(layout: Any, slide_height: int) -> None:
    """Light type on a dark ground, with the logo's lens."""
    layout.background.fill.solid()
    layout.background.fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_2
    light = f'<a:lvl1pPr {nsdecls("a")} marL="0" indent="0"><a:buNone/><a:defRPr><a:solidFill>'
    light += '<a:schemeClr val="bg1"/></a:solidFill></a:defRPr></a:lvl1pPr>'
    for kind in (Kind.CENTER_TITLE, Kind.SUBTITLE):
        placeholder(layout, kind).element.xpath(".//a:lstStyle")[0][:] = [parse_xml(light)]
    canvas, accent = (
        Canvas(SlideShapes(layout.shapes.element, layout), slide_height),
        paint.colour(palette.ACCENT),
    )
    basket, lens = paint.colour(palette.ABANDONERS), Box(688, 160, 176, 176)
    paint.stroke(canvas.shape(lens, None, MSO_SHAPE.OVAL).line, accent, 20)
    canvas.path([(838, 310), (896, 368)], accent, 24)
    canvas.path([(724, 232), (828, 232), (812, 288), (740, 288)], basket, is_filled=True)
    canvas.path([(746, 236), (776, 198), (806, 236)], basket, 10)
