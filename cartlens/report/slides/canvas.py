"""Text and shapes on a slide. Lengths are points on a slide that is 540 high, whatever its real size."""

import cmath
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Emu, Pt

from cartlens.report.slides import measure, paint
from cartlens.report.slides.paint import Colour

HEIGHT = 540
_ALIGN = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, max(width, 1), max(height, 1))

    def columns(self, count: int, gap: float) -> list["Box"]:
        width = (self.width - gap * (count - 1)) / count
        return [self._replace(left=self.left + index * (width + gap), width=width) for index in range(count)]


class Canvas:
    def __init__(self, shapes: Any, slide_height: int) -> None:
        self.shapes, self.scale = shapes, slide_height / Pt(HEIGHT)

    def emus(self, *lengths: float) -> list[Emu]:
        return [Emu(round(length * self.scale * Pt(1))) for length in lengths]

    def box_of(self, shape: Any) -> Box:
        return Box(
            *(emus / Pt(1) / self.scale for emus in (shape.left, shape.top, shape.width, shape.height))
        )

    def text(self, box: Box, text: str, size: float, align: str = "left", **look: bool) -> Any:
        """Wrapped, centred between top and bottom, and smaller than `size` if it would not fit."""
        shape = self.shapes.add_textbox(*self.emus(*box))
        room = box.width * (0.93 if look.get("bold") else 1)
        self.write(shape, text, measure.fitted(text, size, room, box.height), align, **look)
        return shape

    def label(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        align: str = "center",
        angle: float = 0,
        **look: bool,
    ) -> None:
        """Unwrapped text whose left end, centre or right end is at this point."""
        width = 1.1 * measure.width(text, size) + 4
        height = size * measure.LINE_HEIGHT * (text.count("\n") + 1)
        along = {"left": 1, "center": 0, "right": -1}[align] * width / 2
        centre = complex(x, y) + cmath.rect(along, angle * cmath.pi / 180)
        shape = self.shapes.add_textbox(
            *self.emus(centre.real - width / 2, centre.imag - height / 2, width, height)
        )
        self.write(shape, text, size, align, **look)
        shape.rotation = angle

    def write(self, shape: Any, text: str, size: float, align: str = "left", **look: bool) -> None:
        frame = shape.text_frame
        frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.MIDDLE
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        frame.text = measure.printable(text)
        for paragraph in frame.paragraphs:
            paragraph.alignment = _ALIGN[align]
            for run in paragraph.runs:
                paint.ink(run.font, size * self.scale, **look)

    def shape(self, box: Box, colour: Colour | None, kind: MSO_SHAPE = MSO_SHAPE.RECTANGLE) -> Any:
        return self._painted(self.shapes.add_shape(kind, *self.emus(*box)), colour)

    def card(self, box: Box, colour: Colour, radius: float = 8) -> Any:
        shape = self.shape(box, colour, MSO_SHAPE.ROUNDED_RECTANGLE)
        shape.adjustments[0] = min(radius / max(min(box.width, box.height), 0.1), 0.5)
        return shape

    def path(
        self,
        points: Sequence[tuple[float, float]],
        colour: Colour,
        width: float = 0.75,
        dash: str = "solid",
        is_filled: bool = False,
    ) -> None:
        start, *rest = (self.emus(*point) for point in points)
        outline = self.shapes.build_freeform(*start).add_line_segments(rest, close=is_filled)
        shape = self._painted(outline.convert_to_shape(), colour if is_filled else None)
        paint.stroke(shape.line, None if is_filled else colour, width * self.scale, dash)

    def _painted(self, shape: Any, colour: Colour | None) -> Any:
        # Without its style, a shape takes no shadow or outline from the theme.
        shape.element.remove(shape.element.find(qn("p:style")))
        paint.fill(shape.fill, colour)
        return shape
