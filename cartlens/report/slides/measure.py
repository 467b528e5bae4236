"""How much room text takes, in points. The font is unknown, so this errs on the wide side of Arial."""

import html
import math
import re
import unicodedata

LINE_HEIGHT = 1.2
_NOT_IN_XML = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def unescaped(text: object) -> str:
    """From a figure's text to plain lines."""
    return printable(html.unescape(str(text or "").replace("<br>", "\n"))).strip()


def width(text: str, size: float) -> float:
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def height(text: str, size: float, room: float) -> float:
    """When wrapped to this width."""
    lines = 0
    for paragraph in text.split("\n") if text else ():
        used, lines = 0.0, lines + 1
        for word in paragraph.split():
            length = width(word, size)
            if used and used + length > room:
                used, lines = 0.0, lines + 1
            lines += max(math.ceil(length / room) - 1, 0)
            used += length % room + 0.28 * size
    return lines * size * LINE_HEIGHT


def fitted(text: str, largest: float, room: float, tall: float) -> float:
    """The largest type, up to `largest`, at which the text fits a box."""
    return next((size for size in range(int(largest), 8, -1) if height(text, size, room) <= tall), 8)


def _ems(character: str) -> float:
    if character in " \u00a0.,:;!'|/()[]ijlftrI·“”-":
        return 0.29
    if character in "mwMW%@→…" or unicodedata.east_asian_width(character) in "WF":
        return 0.95
    return 0.7 if character.isupper() else 0.55
