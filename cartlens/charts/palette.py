"""Colours that colour-blind readers can tell apart, on a light page and on a dark one."""

import zlib

BUYERS = "#2F7ED8"
ABANDONERS = "#E8751A"
NEUTRAL = "#8590A6"
ACCENT = "#7462E0"
WHISKER = "#6B7590"
GRID = "rgba(133,144,166,0.2)"

OUTCOMES = {"Buyers": BUYERS, "Abandoners": ABANDONERS}
# For models and segments, which must not be mistaken for outcomes.
SERIES = (ACCENT, "#12A58A", "#D4559B", "#C9A400", NEUTRAL, "#56B4E9", "#9A6B3F", "#7FB238", "#B03A48")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")

_ROLES = {
    "view": ("#A3ACBD", "circle"),
    "detail": ("#12A58A", "square"),
    "add": (ACCENT, "triangle-up"),
    "remove": ("#D4559B", "triangle-down"),
    "click": ("#D9B700", "diamond"),
}
_FURTHER = {
    "search": (("#56B4E9", "#8ED0F5"), "hexagon"),
    "checkout": (("#4F7A28", "#3B6E57"), "pentagon"),
    "own": (("#B03A48", "#9A6B3F", "#7A4E7E", "#CF8A80"), "x"),
}


# The usual steps of a checkout grow lighter towards the purchase.
_CHECKOUT_STEPS = {"payment": "#BFDE8A", "shipping": "#7FB238", "delivery": "#7FB238"}


def action_look(label: str, role: str) -> tuple[str, str]:
    """An action's colour and symbol, the same in every chart and every log."""
    if role in _ROLES:
        return _ROLES[role]
    colours, symbol = _FURTHER[role]
    usual = [
        colour for word, colour in _CHECKOUT_STEPS.items() if role == "checkout" and word in label.lower()
    ]
    return usual[0] if usual else colours[zlib.crc32(label.encode()) % len(colours)], symbol


def by_sign(value: float) -> str:
    return BUYERS if value > 0 else ABANDONERS if value < 0 else NEUTRAL


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def diverging(low: str = ABANDONERS, high: str = BUYERS) -> list[tuple[float, str]]:
    """Clear in the middle, so that it suits either theme."""
    return [
        (0, faded(low, 0.85)),
        (0.499, faded(low, 0.02)),
        (0.501, faded(high, 0.02)),
        (1, faded(high, 0.85)),
    ]
