"""The style that a document's `journal-style` names."""

import json
from itertools import dropwhile
from pathlib import Path

from glmreport.api.style_fields import style_from
from glmreport.errors import RenderError
from glmreport.manuscript.cells import folders_above
from glmreport.manuscript.quarto import EXTENSION
from glmreport.manuscript.settings import merged, option_sets, read_settings
from glmreport.styles.style import APA, Style

_KEY = "journal-style"


def style_of(document: Path, information: Path | None = None) -> Style:
    """A supplement's is its manuscript's.

    `information` is the file in which Quarto states a document's options, with those of its command
    line. A kernel that is kept between renders knows only of the first, which may be out of date.
    """
    options = read_settings(document)
    if information and information.is_file():
        files = [file for file, _ in option_sets(document) if file.is_file()]
        if all(file.stat().st_mtime <= information.stat().st_mtime for file in files):
            options = json.loads(information.read_text(encoding="utf-8"))["format"]["metadata"]
    option = options.get(_KEY)
    if (manuscript := document.parent / str(options.get("supplement-to", ""))).is_file():
        for _, own in dropwhile(lambda each: each[0] != manuscript, option_sets(manuscript)):
            option = merged(option, own.get(_KEY, option))
    style = style_from(option)
    if information and style.name != APA.name:
        _check_extension(document)
    return style


def _check_extension(document: Path) -> None:
    """Quarto uses the project's own copy, which would set APA's pages around the other numbers."""
    copies = [folder / EXTENSION for folder in folders_above(document)]
    nearest = next(filter(Path.is_dir, reversed(copies)), None)
    if nearest and not (nearest / "manuscript" / "layouts.lua").is_file():
        raise RenderError(
            f"This project's copy of the glmreport extension is too old for {_KEY}. Update it with "
            "`glmreport install`, or use `glmreport render`."
        )
