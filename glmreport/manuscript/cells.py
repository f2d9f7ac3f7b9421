"""The Python in a Quarto document, with the file and line that each piece came from."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from glmreport.errors import RenderError

_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
_FENCE = re.compile(r"(\s*)(`{3,})\s*(\{[^}]*\}|[^`]*)\s*")
_PYTHON = re.compile(r"\{python([ ,].*)?\}")
INLINE = re.compile(r"(?<!`)`\{python\}[ \t]([^`]+)`")
_OPTION = re.compile(r"\s*#\s*\| ?")


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file.name}, line {self.number}"


def joined(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines)


@dataclass(frozen=True)
class Cell:
    """The code of a cell, without its option lines or the blank lines around it."""

    lines: tuple[Line, ...]
    option_lines: tuple[Line, ...]
    options: dict[str, Any]
    indent: str

    @property
    def code(self) -> str:
        return textwrap.dedent(joined(self.lines))

    @property
    def runs(self) -> bool:
        return bool(self.options.get("eval", True))

    @property
    def may_fail(self) -> bool:
        return bool(self.options.get("error"))


@dataclass(frozen=True)
class Prose:
    """The Markdown between two cells."""

    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return joined(self.lines)

    @property
    def expressions(self) -> list[tuple[Line, str]]:
        """The inline expressions, each with its line."""
        return [(line, code.strip()) for line in self.lines for code in INLINE.findall(line.text)]

    def without_comments(self) -> "Prose":
        """The same lines, less what is in HTML comments."""
        text = re.sub(r"(?s)<!--.*?-->", lambda found: "\n" * found[0].count("\n"), self.text)
        lines = zip(self.lines, text.split("\n"), strict=False)
        return Prose(tuple(replace(line, text=text) for line, text in lines))


def yaml_file(folder: Path, stem: str, ending: str = "") -> Path:
    """One of Quarto's files of options, under whichever of its two spellings it has."""
    short, long = (folder / f"{stem}.{suffix}{ending}" for suffix in ("yml", "yaml"))
    return long if long.exists() and not short.exists() else short


def project_root(folder: Path) -> Path:
    """The folder of the nearest _quarto.yml, or `folder` itself outside a project."""
    folder = folder.resolve()
    roots = (up for up in (folder, *folder.parents) if yaml_file(up, "_quarto").exists())
    return next(roots, folder)


def folders_above(document: Path) -> list[Path]:
    """From the project's folder down to the document's."""
    root = project_root(document.parent)
    return [folder for folder in reversed(document.parents) if folder.is_relative_to(root)]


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


def split_header(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The YAML header with its two rules, if there is one, and the rest."""
    filled = [i for i, line in enumerate(lines) if line.text.strip()]
    rules = [i for i in filled if lines[i].text.rstrip() in ("---", "...")]
    if len(rules) < 2 or rules[0] != filled[0]:
        return [], lines
    return lines[rules[0] : rules[1] + 1], lines[rules[1] + 1 :]


def read_header(document: Path) -> list[Line]:
    """The lines of YAML at the top of a document."""
    return split_header(read_lines(document))[0][1:-1]


def read_body(document: Path, defaults: Mapping[str, Any] | None = None) -> list[Cell | Prose]:
    """The Python cells and the prose between them. `defaults` are the document's cell options."""
    body: list[Cell | Prose] = []
    prose: list[Line] = []
    lines = iter(split_header(read_lines(document))[1])
    for line in lines:
        if not (fence := _FENCE.fullmatch(line.text)):
            prose.append(line)
            continue
        inside, closing = _until_closed(lines, fence[2])
        if not _PYTHON.fullmatch(fence[3].strip()):
            prose += [line, *inside, *closing]
            continue
        options = tuple(takewhile(lambda line: _OPTION.match(line.text), inside))
        filled = [i for i, line in enumerate(inside) if i >= len(options) and line.text.strip()]
        code = tuple(inside[filled[0] : filled[-1] + 1]) if filled else ()
        own = parse_yaml([replace(o, text=_OPTION.sub("", o.text, count=1)) for o in options])
        body += [Prose(tuple(prose)), Cell(code, options, {**(defaults or {}), **own}, fence[1])]
        prose = []
    return [*body, Prose(tuple(prose))]


def read_cells(document: Path) -> list[Cell]:
    """The Python cells that Quarto would run, in order."""
    cells = (part for part in read_body(document) if isinstance(part, Cell))
    return [cell for cell in cells if cell.lines and cell.runs]


def _until_closed(lines: Iterator[Line], ticks: str) -> tuple[list[Line], list[Line]]:
    inside: list[Line] = []
    for line in lines:
        if line.text.strip().startswith(ticks) and not line.text.strip().strip("`"):
            return inside, [line]
        inside.append(line)
    return inside, []


class _Loader(yaml.SafeLoader):
    """Passes over Quarto's own tags, such as `!expr`."""


_Loader.add_multi_constructor("!", lambda *_: None)


@lru_cache(maxsize=256)  # a render asks for the same options many times
def _loaded(text: str) -> Any:
    return yaml.load(text, _Loader)


def parse_yaml(lines: Sequence[Line]) -> dict[str, Any]:
    """The keys and values in these lines, if they hold any."""
    try:
        parsed = deepcopy(_loaded(joined(lines)))
    except yaml.MarkedYAMLError as error:
        line = lines[min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)]
        raise RenderError(
            f"{line.place}:\n    {line.text.strip()}\nThis is not valid YAML: {error.problem}. "
            "Put quotation marks around a value that holds a colon."
        ) from None
    return parsed if isinstance(parsed, dict) else {}
