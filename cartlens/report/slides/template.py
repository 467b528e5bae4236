"""The empty presentation that slides go into: Cartlens's own, or a company's."""

import io
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from pptx import Presentation
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE

from cartlens.errors import InputError
from cartlens.report.slides.house_style import restyle
from cartlens.report.slides.layouts import titled_layouts

MOST_UNPACKED_BYTES = 500 * 2**20


def open_template(source: Path | IO[bytes] | None) -> Any:
    """A presentation with no slides."""
    if source is None:
        own = Presentation()
        _drop_slides(own)
        restyle(own)
        return own
    name = Path(source.name).name
    try:
        presentation = Presentation(_as_presentation(source))
        _drop_slides(presentation)
        is_usable = bool(titled_layouts(presentation) and presentation.slide_height)
    except InputError:
        raise
    except Exception as error:  # A damaged package fails in zipfile, zlib, lxml or python-pptx.
        reason = error.strerror if isinstance(error, OSError) else "it is not a sound PowerPoint file"
        raise InputError(
            f"The template {name!r} cannot be opened: {reason}. Save it from PowerPoint as "
            ".pptx or .potx, with no password."
        ) from error
    if not is_usable:
        raise InputError(f"No layout of the template {name!r} has a title. Add a “Title Only” layout to it.")
    return presentation


def _as_presentation(source: Path | IO[bytes]) -> io.BytesIO:
    """A .potx differs from a .pptx only in one content type, which python-pptx refuses."""
    copy = io.BytesIO()
    with ZipFile(source) as package, ZipFile(copy, "w") as retyped:
        if sum(member.file_size for member in package.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(
                f"The template unpacks to over {MOST_UNPACKED_BYTES >> 20} MB, the limit. Delete its slides."
            )
        for name in package.namelist():
            content = package.read(name)
            if name == "[Content_Types].xml":
                potx, pptx = CONTENT_TYPE.PML_TEMPLATE_MAIN, CONTENT_TYPE.PML_PRESENTATION_MAIN
                content = content.replace(potx.encode(), pptx.encode())
            retyped.writestr(name, content)
    return copy


def _drop_slides(presentation: Any) -> None:
    """With the sections, shows and outline that name them, and the first one's thumbnail."""
    named = "p:sldIdLst/* | p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"
    for element in presentation.element.xpath(named):
        element.getparent().remove(element)
    unwanted = (RELATIONSHIP_TYPE.SLIDE, RELATIONSHIP_TYPE.VIEW_PROPS, RELATIONSHIP_TYPE.THUMBNAIL)
    for relations in (presentation.part.rels, presentation.part.package._rels):
        for key in [key for key, relation in relations.items() if relation.reltype in unwanted]:
            relations.pop(key)
