"""Starting a manuscript project, and putting the Quarto extension in one."""

import filecmp
import shutil
from itertools import count
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.draft import Analysis, draft
from glmreport.manuscript.extension import edited_files
from glmreport.manuscript.quarto import EXTENSION, TEMPLATES

_STARTER = ("manuscript.qmd", "supplement.qmd", "references.bib", "_quarto.yml")


def install(folder: Path) -> Path:
    """Add the extension to a folder, or update it there. An edited file is kept as a .bak."""
    if not folder.is_dir():
        raise RenderError(
            f"There is no folder {str(folder)!r}. To start a project, use `glmreport new`."
        )
    for file in edited_files(folder):
        names = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
        file.rename(next(name for name in names if not name.exists()))
    extension = folder / EXTENSION
    shutil.copytree(TEMPLATES / EXTENSION, extension, copy_function=_update, dirs_exist_ok=True)
    return extension


def _update(source: str, target: str) -> None:
    # A render or preview may be reading the extension, so a file that is current is left as it is.
    if not (Path(target).exists() and filecmp.cmp(source, target, shallow=False)):
        shutil.copyfile(source, target)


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
