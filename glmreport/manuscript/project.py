"""Starting a manuscript project."""

import filecmp
import shutil
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.draft import Analysis, draft
from glmreport.manuscript.extension import install
from glmreport.manuscript.quarto import EXTENSION, TEMPLATES

_STARTER = ("manuscript.qmd", "supplement.qmd", "references.bib", "_quarto.yml")


def new(folder: Path, analysis: Analysis | None = None) -> Path:
    """Write a project and return its manuscript. If anything is amiss, nothing is written."""
    copies = {folder / name: TEMPLATES / name for name in _STARTER}
    taken = [path for path in (*copies, folder / EXTENSION) if path.exists() or path.is_symlink()]
    if analysis and analysis.data.is_file():
        data = folder / analysis.data.name
        if not data.exists():
            copies[data] = analysis.data
        elif not filecmp.cmp(analysis.data, data, shallow=False):
            taken.append(data)
    if taken:
        raise RenderError(
            f"{str(taken[0])!r} exists already, and `glmreport new` never overwrites a file. "
            "Choose another folder, or add the extension to this one with `glmreport install`."
        )

    manuscript = folder / "manuscript.qmd"
    starter = copies.pop(manuscript).read_text(encoding="utf-8")
    text = draft(starter, analysis) if analysis else starter
    folder.mkdir(parents=True, exist_ok=True)
    manuscript.write_text(text, encoding="utf-8")
    for target, source in copies.items():
        shutil.copyfile(source, target)
    install(folder)
    return manuscript
