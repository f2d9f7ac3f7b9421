"""The parts of a Quarto document that are not code: its options and its prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from glmreport.manuscript.cells import Line, project_root, read_lines

_HEADER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_NOT_PROSE = re.compile(
    r"<!--.*?-->|^[ \t]*(`{3,})[^`\n]*\n.*?^[ \t]*\1[ \t]*$", re.DOTALL | re.MULTILINE
)


def read_text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""


def option_sets(document: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each file that gives the document options, with those options. Later ones win."""
    document = document.resolve()
    root = project_root(document.parent)
    folders = [folder for folder in reversed(document.parents) if folder.is_relative_to(root)]
    for file in (root / "_quarto.yml", *(up / "_metadata.yml" for up in folders), document):
        text = read_text(file)
        if file == document:
            text = header[1] if (header := _HEADER.match(text)) else ""
        options = _parsed(text)
        yield file, options
        for name in options.get("metadata-files") or ():
            yield file.parent / name, _parsed(read_text(file.parent / name))


def _parsed(text: str) -> dict[str, Any]:
    with suppress(yaml.YAMLError):  # which Quarto reports, with its line
        if isinstance(options := yaml.safe_load(text), dict):
            return options
    return {}


def header_lines(document: Path) -> list[Line]:
    header = _HEADER.match(read_text(document))
    lines = header[0].split("\n") if header else []
    return [Line(document, number, text) for number, text in enumerate(lines, 1)]


def prose_lines(document: Path) -> list[Line]:
    """The lines of `read_lines`, blank where they hold the header, code or a comment."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    lines = read_lines(document)
    prose = _NOT_PROSE.sub(blank, _HEADER.sub(blank, "\n".join(line.text for line in lines)))
    return [replace(line, text=text) for line, text in zip(lines, prose.split("\n"), strict=False)]
