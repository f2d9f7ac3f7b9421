"""The Python in a Quarto document, with the file and line that each piece came from."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import yaml

from glmreport.errors import RenderError

_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
_FENCE = re.compile(r"\s*(`{3,})\s*(\{[^}]*\}|[^`]*)\s*")
_PYTHON = re.compile(r"\{python([ ,].*)?\}")
_OPTION = re.compile(r"\s*#\s*\| ?")


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file.name}, line {self.number}"


@dataclass(frozen=True)
class Cell:
    """The code of a cell that runs, without its options or the blank lines around it."""

    lines: tuple[Line, ...]
    may_fail: bool

    @property
    def code(self) -> str:
        return textwrap.dedent("\n".join(line.text for line in self.lines))


def project_root(folder: Path) -> Path:
    """The folder of the nearest _quarto.yml, or `folder` itself outside a project."""
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / "_quarto.yml").exists()), folder)


def read_lines(document: Path) -> list[Line]:
    """The lines of a document, with those of the files that it includes in their places."""
    return list(_expand(document, document.parent, ()))


def _expand(file: Path, folder: Path, within: tuple[Path, ...]) -> Iterator[Line]:
    if file in within:
        raise RenderError(f"{file.name} includes itself. Remove that include.")
    if not file.is_file():
        raise RenderError(f"There is no file {str(file)!r}. Check its name and folder.")
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        if include := _INCLUDE.fullmatch(line):
            # As in Quarto, a path starts at the top document, or after a slash at the project.
            start = project_root(folder) if include[1].startswith("/") else folder
            yield from _expand(start / include[1].lstrip("/"), folder, (*within, file))
        else:
            yield Line(file, number, line)


def read_cells(document: Path) -> list[Cell]:
    """The Python cells that Quarto would run, in order."""
    cells = []
    lines = iter(read_lines(document))
    for line in lines:
        if not (fence := _FENCE.fullmatch(line.text)):
            continue
        body = _until_closed(lines, fence[1])
        if _PYTHON.fullmatch(fence[2].strip()):
            options = list(takewhile(lambda line: _OPTION.match(line.text), body))
            filled = [i for i, line in enumerate(body) if i >= len(options) and line.text.strip()]
            settings = _parsed(options)
            if filled and settings.get("eval", True):
                code = tuple(body[filled[0] : filled[-1] + 1])
                cells.append(Cell(code, may_fail=bool(settings.get("error"))))
    return cells


def _until_closed(lines: Iterator[Line], ticks: str) -> list[Line]:
    return list(takewhile(lambda line: line.text.strip() != ticks, lines))


def _parsed(options: list[Line]) -> dict[str, object]:
    parsed = yaml.safe_load("\n".join(_OPTION.sub("", line.text, count=1) for line in options))
    return parsed if isinstance(parsed, dict) else {}
