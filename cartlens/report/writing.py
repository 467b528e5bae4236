"""A study's report as a file."""

from os import PathLike
from pathlib import Path

from cartlens.errors import InputError
from cartlens.report.sections import sections
from cartlens.report.web import web_page
from cartlens.study.storage.atomic import replacing
from cartlens.study.study import Study


def write_report(
    study: Study,
    path: str | PathLike,
    *,
    template: str | PathLike | None = None,
    ids: bool = False,
    story: bool = False,
) -> Path:
    """Write the pins, or the automatic story if there are none or `story` is set, to a .pptx or .html file.

    `template` is a .pptx or .potx file whose look the slides take. Session ids appear only with `ids`.
    """
    target = Path(path).expanduser()
    suffix = target.suffix.lower()
    if suffix not in (".pptx", ".html"):
        raise InputError(f"Cannot write a report to {target.name!r}. End the name in .pptx or .html.")
    if template is not None and suffix != ".pptx":
        raise InputError(f"A template is for slides. Leave it out, or write {target.stem}.pptx instead.")
    if suffix == ".html":
        content = web_page(sections(study, ids=ids, story=story))
    else:
        from cartlens.report.slides.deck import deck
        from cartlens.report.slides.template import open_template

        source = None if template is None else Path(template).expanduser()
        if source and source.resolve() == target.resolve():
            raise InputError(f"The slides would replace their template, {target.name}. Choose another name.")
        content = deck(open_template(source), sections(study, ids=ids, story=story))
    with replacing(target) as draft:
        draft.write_bytes(content)
    return target
