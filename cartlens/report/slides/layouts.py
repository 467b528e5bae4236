"""Finds layouts and placeholders in any template."""

from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER as Kind

TITLES = (Kind.TITLE, Kind.CENTER_TITLE)
FOOTERS = (Kind.DATE, Kind.FOOTER, Kind.SLIDE_NUMBER)


def layout_for(presentation: Any, is_cover: bool) -> Any:
    """The title slide, or else the layout that has a title at the top and least besides."""

    def misfit(layout: Any) -> tuple[bool, bool, int]:
        title = placeholder(layout, *TITLES)
        opens = placeholder(layout, Kind.CENTER_TITLE, Kind.SUBTITLE) is not None
        others = sum(one.placeholder_format.type not in FOOTERS for one in layout.placeholders)
        is_low = (title.top or 0) + (title.height or 0) > presentation.slide_height * 0.35
        return opens != is_cover, is_low != is_cover, 0 if is_cover else others

    return min(titled_layouts(presentation), key=misfit)


def placeholder(owner: Any, *kinds: Kind) -> Any:
    return next((one for one in owner.placeholders if one.placeholder_format.type in kinds), None)


def title_size(layout: Any) -> float:
    """In points, as the layout or its master sets it."""
    own = placeholder(layout, *TITLES).element.xpath(".//a:lvl1pPr/a:defRPr/@sz")
    inherited = layout.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr/a:defRPr/@sz")
    return int((*own, *inherited, 2800)[0]) / 100


def titled_layouts(presentation: Any) -> list[Any]:
    layouts = (layout for master in presentation.slide_masters for layout in master.slide_layouts)
    return [layout for layout in layouts if placeholder(layout, *TITLES) is not None]
