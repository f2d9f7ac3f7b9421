"""Carry marked text into a `GT`, and read the finished `GT` back as a grid."""

import html
import json
import re
import unicodedata
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from great_tables import GT
from great_tables._text import Text
from matplotlib.colors import is_color_like, to_hex, to_rgba

from glmreport.typeset import text
from glmreport.typeset.grid import Align, Cell, Grid, Line, Row
from glmreport.typeset.measure import FONT_SIZE, TEXT_WIDTH
from glmreport.typeset.notation import Notation, notation
from glmreport.typeset.notes import arrange_notes, with_lettered_notes
from glmreport.typeset.writers import latex

Node = dict[str, Any]

_READING = ContextVar("reading", default=False)
_POINTS = {"px": 0.75, "pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "%": TEXT_WIDTH / 100}
_POINTS |= {"em": FONT_SIZE, "rem": FONT_SIZE}
_ALIGNMENTS: dict[str, Align] = {"left": "left", "center": "center", "right": "right"}


class Marked(Text):
    """Marked text as a label of a `GT`."""

    def to_html(self) -> str:
        # as_gridwell() flattens most subscripts and superscripts, but lets our marks through.
        return html.escape(self.text) if _READING.get() else text.to_html(self.text)

    def to_latex(self) -> str:
        return latex.inline(self.text)


def read_grid(table: GT) -> Grid:
    """The table after every `GT` method that was applied to it, in the notation of its making."""
    own: Notation = getattr(table, "_notation", notation())
    token = _READING.set(True)
    try:
        with own.in_force():
            grid = _Reader(json.loads(table.as_gridwell())).grid()
            if own.lettered_notes:
                return with_lettered_notes(grid)
            return replace(grid, notes=arrange_notes(grid.notes))
    finally:
        _READING.reset(token)


def _points(length: str | None) -> float | None:
    match = re.fullmatch(r"([\d.]+)([a-z%]*)", length or "")
    return float(match[1]) * _POINTS.get(match[2], _POINTS["px"]) if match else None


def _hex(color: str) -> str:
    return to_hex(color)[1:].upper() if is_color_like(color) and to_rgba(color)[3] else ""


def _raised(character: str) -> str:
    """Undo gridwell's Unicode superscripts and subscripts, which many fonts lack."""
    kind = unicodedata.decomposition(character).partition(" ")[0]
    style = {"<super>": text.superscript, "<sub>": text.subscript}.get(kind)
    if style is None or unicodedata.category(character) in ("Lo", "So"):
        return character
    return style(unicodedata.normalize("NFKC", character))


def _styled(marked: str, style: Node) -> str:
    if style.get("font_style") in ("italic", "oblique"):
        marked = text.italic(marked)
    if style.get("font_weight") in ("bold", "bolder", "600", "700", "800", "900"):
        marked = text.bold(marked)
    return marked


def _ruled(style: Node, side: str) -> bool:
    return style.get("border", {}).get(side, {}).get("style", "none") not in ("none", "hidden")


class _Reader:
    def __init__(self, document: Node) -> None:
        self.document = document
        self.columns = document["column_spec"]

    def grid(self) -> Grid:
        header, table = self.document["header"], self.document["table"]
        titles = (self.sentence(header[part]) for part in ("title", "subtitle") if header[part])
        return Grid(
            title=": ".join(title for title in titles if title),
            head=tuple(self.head_row(row) for row in table["thead"]["rows"]),
            body=tuple(row for group in table["tbody"] for row in self.group(group)),
            notes=self.notes(),
            widths=tuple(_points(column["width"]) for column in self.columns),
            width=_points(self.document["config"]["table_width"]),
        )

    def style(self, *parts: Node) -> Node:
        defined = self.document["styles"]["defs"]
        return {k: v for part in parts for k, v in defined.get(part.get("style_id"), {}).items()}

    def lines(self, part: Node, style: Node) -> list[str]:
        lines, marks = [""], ""
        for node in part["content"]:
            if node["type"] == "line_break":
                lines.append("")
            elif node["type"] == "footnote_mark":
                marks += node["mark_text"]
            elif node["type"] in ("text", "styled_text"):
                value = notation().written(node["value"], heading=not lines[-1])
                lines[-1] += _styled("".join(map(_raised, value)), self.style(node))
        # great_tables puts a number's mark before it, and APA after.
        lines[-1] += text.superscript(marks)
        joined = (text.join(text.runs(_styled(text.one_line(line), style))) for line in lines)
        return [line for line in joined if line]

    def sentence(self, part: Node) -> str:
        return " ".join(self.lines(part, self.style(part)))

    def notes(self) -> tuple[str, ...]:
        footer = self.document["footer"]
        notes = [self.sentence(note) for note in footer["source_notes"]]
        for note in footer["footnotes"]:
            mark = text.superscript(note["mark"]) + "\u00a0" if note["mark"] else ""
            notes.append(mark + self.sentence(note))
        return tuple(notes)

    def cell(self, part: Node, row: Node, column: int, align: Align) -> Cell:
        style = self.style(row, part)
        return Cell(
            lines=tuple(map(Line, self.lines(part, style))),
            column=column,
            span=part["colspan"] or len(self.columns),
            align=_ALIGNMENTS.get(style.get("text_align", ""), align),
            indent=(_points(style.get("indent")) or 0.0) / FONT_SIZE,
            color=_hex(style.get("color", "")),
            fill=_hex(style.get("background_color", "")),
            rules=tuple(edge for edge in ("top", "bottom") if _ruled(style, edge)),
        )

    def row(self, row: Node, aligns: list[Align]) -> Row:
        cells: list[Cell] = []
        for column, part in enumerate(row["cells"]):
            if not cells or column not in cells[-1].columns:
                cells.append(self.cell(part, row, column, aligns[column]))
        return tuple(cells)

    def head_row(self, row: Node) -> Row:
        cells = self.row(row, ["center"] * len(self.columns))
        spanners = row["role"] == "spanner_label"
        return tuple(replace(cell, spanner=spanners and bool(cell.lines)) for cell in cells)

    def group(self, group: Node) -> list[Row]:
        # Right is how great_tables says that a column holds numbers.
        aligns: list[Align] = [
            "number" if column["align"] == "right" else _ALIGNMENTS.get(column["align"], "left")
            for column in self.columns
        ]
        parts = [group["rows"], group["summary_rows"]]
        if group.get("summary_placement") == "top":
            parts.reverse()
        rows = [self.heading(self.row(row, aligns)) for part in parts for row in part]
        label = group["label"] and self.cell(group["label"], {}, 0, "left")
        if not label or not label.lines:
            return rows
        return [(label,), *((replace(row[0], indent=row[0].indent + 1), *row[1:]) for row in rows)]

    def heading(self, row: Row) -> Row:
        """Let a label with no values run across the table, so that it does not widen the stub."""
        if row[0].align != "left" or any(cell.lines or cell.fill for cell in row[1:]):
            return row
        return (replace(row[0], span=len(self.columns)),)
