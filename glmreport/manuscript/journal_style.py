"""The style that a document's `journal-style` names."""

from itertools import dropwhile
from pathlib import Path

from glmreport.api.style_fields import style_from
from glmreport.errors import RenderError
from glmreport.manuscript.cells import folders_above
from glmreport.manuscript.quarto import EXTENSION
from glmreport.manuscript.settings import merged, option_sets, read_settings
from glmreport.styles.style import APA, Style

_KEY = "journal-style"


def style_of(document: Path) -> Style:
    """A supplement's is its manuscript's.

    It is read from the files, since what Quarto tells a kernel is out of date in one that is kept.
    """
    options = read_settings(document)
    option = options.get(_KEY)
    if (manuscript := document.parent / str(options.get("supplement-to", ""))).is_file():
        for _, own in dropwhile(lambda each: each[0] != manuscript, option_sets(manuscript)):
            option = merged(option, own.get(_KEY, option))
    return style_from(option)


def style_under_quarto(document: Path) -> Style:
    """Quarto uses the project's own extension, and an old one would set only APA's pages."""
    style = style_of(document)
    copies = [folder / EXTENSION for folder in folders_above(document)]
    nearest = next(filter(Path.is_dir, reversed(copies)), None)
    if (
        style.name != APA.name
        and nearest
        and not (nearest / "manuscript" / "layouts.lua").is_file()
    ):
        raise RenderError(
            f"This project's copy of the glmreport extension is too old for {_KEY}. Update it with "
            "`glmreport install`, or use `glmreport render`."
        )
    return style
