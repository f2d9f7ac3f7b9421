"""A document as its code and its words, which make a notebook together with the code's results."""

import ast
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict, v4

from glmreport.manuscript.cells import (
    INLINE,
    Cell,
    Line,
    Prose,
    joined,
    parse_yaml,
    read_body,
    read_header,
)
from glmreport.manuscript.rendering.problems import code_failure
from glmreport.manuscript.settings import execute_options, with_option

_R_CELL = re.compile(r"\s*```+\s*\{r[ ,}]")
_SPECIFICATION = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Results:
    """What a document's code gave: its cells, executed, and its inline values, the abstract's last.

    `drawings` is the folder of the figures' forms for submission, if those were wanted.
    """

    code: NotebookNode = field(default_factory=v4.new_notebook)
    values: list[dict[str, Any]] = field(default_factory=list)
    estimates: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    drawings: Path | None = None


@dataclass(frozen=True)
class Document:
    """A .qmd file as it was when read. `options` say how its code runs."""

    file: Path
    header: list[Line]
    body: list[Cell | Prose]
    options: dict[str, Any]

    @staticmethod
    def read(file: Path, target: str) -> "Document":
        options = execute_options(file, target)
        body = [part for part in read_body(file, options) if part.lines]
        document = Document(file, read_header(file), body, options)
        for line in (line for part in body if isinstance(part, Prose) for line in part.lines):
            if _R_CELL.match(line.text) and document.has_code:
                message = "R and Python cells in one document need `quarto render`."
                raise code_failure(line, line.text, message)
        return document

    @property
    def has_code(self) -> bool:
        in_body = any(isinstance(part, Cell) or part.expressions for part in self.body)
        return in_body or bool(self.abstract_expressions)

    @property
    def abstract(self) -> str:
        return str(parse_yaml(self.header).get("abstract"))

    @property
    def abstract_expressions(self) -> list[tuple[Line, str]]:
        """Each with its line. Quarto would not run them."""
        header = self.header
        return [
            (next((line for line in header if found[0] in line.text), header[0]), found[1].strip())
            for found in INLINE.finditer(self.abstract)
        ]

    def code(self) -> NotebookNode:
        """The cells alone, to be executed."""
        cells = [_code_cell(part) for part in self.body if isinstance(part, Cell)]
        return v4.new_notebook(cells=cells, metadata={"kernelspec": _SPECIFICATION})

    def notebook(self, results: Results) -> NotebookNode | None:
        """The words with the results in their places, which Quarto sets without running it."""
        if not self.has_code:
            return None
        notebook = deepcopy(results.code)
        executed, values = iter(notebook.cells), iter(results.values)
        notebook.cells = [
            next(executed) if isinstance(part, Cell) else _text_cell(part, values)
            for part in self.body
        ]
        header = joined(self.header)
        live: dict[str, Any] = {"text": self.abstract, "values": [*values]}
        markdown = map(_as_option, live["values"])
        abstract, count = INLINE.subn(lambda _: next(markdown), self.abstract)
        if count:  # Without a final newline, Pandoc would run its paragraphs together.
            header = with_option(header, "abstract", abstract.rstrip() + "\n")
        if header:
            notebook.cells.insert(0, v4.new_raw_cell(f"---\n{header}\n---"))
            notebook.cells[0].metadata["abstract"] = from_dict(live)  # for the changed numbers
        for number, cell in enumerate(notebook.cells, 1):
            cell.id = f"cell-{number}"  # HTML prints it, and it would differ in each render
        return notebook


def _code_cell(part: Cell) -> NotebookNode:
    options = [line.text.removeprefix(part.indent) for line in part.option_lines]
    metadata = {"md-indent": part.indent} if part.indent else {}
    return v4.new_code_cell("\n".join([*options, part.code]), metadata=metadata)


def _text_cell(part: Prose, values: Iterator[dict[str, Any]]) -> NotebookNode:
    cell = v4.new_markdown_cell(part.text.strip("\n"))
    cell.metadata["user_expressions"] = from_dict([next(values) for _ in part.expressions])
    return cell


def _as_option(value: dict[str, Any]) -> str:
    """An inline value as Markdown within the YAML."""
    data = value["result"]["data"]
    text = data["text/plain"]
    text = ast.literal_eval(text) if re.fullmatch(r"(['\"]).*\1", text) else text
    markdown = data.get("text/markdown") or re.sub(r"[][\\`*_<>$~^@#{}&]", r"\\\g<0>", text)
    # Quarto looks for shortcodes in what an option prints, so an empty span parts their marks.
    return re.sub(r"\\\{(?=\\<)|\\>(?=\\\})", r"\g<0>[]{}", markdown)
