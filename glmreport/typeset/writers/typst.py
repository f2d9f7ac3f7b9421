"""Tables and notes for Typst. Text goes in as strings, which Typst never reads as markup."""

import re
from collections.abc import Sequence

from glmreport.typeset.grid import HANGING, PADDING, ROW_GAP, Cell, Layout, Line, Row
from glmreport.typeset.measure import FONT_SIZE, line_count
from glmreport.typeset.text import divisible, typeset

_RULE = "0.6pt"
# Longer notes could not share a page with the last rows.
_LINES_IN_A_ROW = 6
# Remembers the document's type, for use inside the table.
_AS_TEXT = (
    "let type = (size: text.size, top-edge: text.top-edge, bottom-edge: text.bottom-edge)\n"
    "let lines = (leading: par.leading, spacing: par.spacing)\n"
    "let as-text(body) = { set text(..type); set par(..lines); body }"
)


def table(panels: Sequence[Layout]) -> str:
    return "\n".join(map(_panel, panels))


def _panel(layout: Layout) -> str:
    whole = sum(layout.shares)
    columns = "".join(f"{share:.4f}fr, " for share in layout.shares)
    rule = f"table.hline(stroke: {_RULE}),"
    head = [_row(row, "bottom") for row in layout.head]
    body = [_row(row, "top") for row in layout.body]
    below = _notes(layout.notes)
    end = [rule]
    if layout.splits:
        kept = list(layout.kept)
        ems = whole * layout.page.width / FONT_SIZE
        if 0 < sum(line_count(note, ems) for note in layout.notes) <= _LINES_IN_A_ROW:
            # As a last row, the notes cannot be left on a page by themselves.
            cell = f"colspan: {len(layout.shares)}, inset: (x: 0pt, top: 0.9em), as-text({below})"
            end = [f"table.hline(y: {len(head) + len(body)}, stroke: {_RULE}),"]
            body.append(f"table.cell({cell}),")
            kept.append(True)
            below = ""
        columns = f"0pt, {columns}"
        head = [f"[], {row}" for row in head]
        body = _grouped(body, kept)
    return "\n".join(
        [
            f"#align(left, block(width: {whole:.2%}, breakable: {str(layout.long).lower()},",
            "context {",
            _AS_TEXT if layout.splits else "",
            f"block(below: 0pt, breakable: {str(layout.splits).lower()},",
            f"sticky: {str(bool(below) and not layout.splits).lower()}, {{",
            f"show table: set text(size: {layout.size / FONT_SIZE:.3f} * text.size,"
            ' hyphenate: false, top-edge: 0.8em, bottom-edge: -0.2em, number-width: "tabular")',
            "show table.cell: set par(justify: false, first-line-indent: 0pt,"
            " leading: 0.15em, spacing: 0.15em)",
            f"table(columns: ({columns}), stroke: none, fill: none,",
            f"inset: (x: {PADDING}em, y: {ROW_GAP + 0.075}em),",
            f"table.header({rule}",
            *head,
            f"{rule}),",
            *body,
            *end,
            ")})",
            below,
            "}))",
        ]
    )


def _grouped(rows: list[str], kept: list[bool]) -> list[str]:
    """Typst keeps rows together only under one cell, so each group gets one that has no width."""
    grouped, start = [], 0
    for stop, keeps in enumerate([*kept[:-1], False], start=1):
        if not keeps:
            tie = f"table.cell(rowspan: {stop - start}, breakable: false, inset: 0pt, []),"
            grouped += [tie, *rows[start:stop]]
            start = stop
    return grouped


def notes(paragraphs: Sequence[str]) -> str:
    return f"#{_notes(paragraphs)}" if paragraphs else ""


def page_breaks(label: str) -> str:
    """Rules that let one float run over pages. Otherwise Typst overprints its last rows."""
    return (
        f"#show <{label}>: set block(breakable: true)\n"
        # Some templates put every float in a block that cannot break.
        f"#show <{label}>: it => {{\n"
        "show block.where(breakable: false, width: 100%): it => it.body; it }"
    )


def _notes(paragraphs: Sequence[str]) -> str:
    if not paragraphs:
        return ""
    written = "; ".join(f"par({_inline(paragraph)})" for paragraph in paragraphs)
    return (
        "[#block(width: 100%, above: 0.9em, { set align(left); "
        f"set par(first-line-indent: 0pt, justify: false); {written} }})<apa-notes>]"
    )


def _inline(marked: str) -> str:
    pieces = []
    for run in typeset(marked):
        # Quarto looks for its shortcodes even in raw blocks, so braces are escaped too.
        piece = '"' + re.sub(r'[\\"{`]', lambda found: f"\\u{{{ord(found[0]):x}}}", run.text) + '"'
        for opening in run.styles(
            "emph(", "strong(", "super(typographic: false, ", "sub(typographic: false, "
        ):
            piece = f"{opening}{piece})"
        pieces.append(piece)
    return " + ".join(pieces)


def _line(cell: Cell, line: Line) -> str:
    content = _inline(divisible(line.marked, "\u200b"))
    if cell.align == "left":
        return f"par(hanging-indent: {HANGING}em, {content})"
    if line.before or line.after:
        content = f"h({line.before:.3f}em) + {content} + h({line.after:.3f}em)"
    return f"par({content})"


def _row(row: Row, vertical: str) -> str:
    cells = []
    for cell in row:
        content = " + ".join(_line(cell, line) for line in cell.lines) or "[]"
        if cell.color:
            content = f'text(fill: rgb("{cell.color}"), {content})'
        if cell.indent:
            content = f"pad(left: {cell.indent:.2f}em, {content})"
        if cell.spanner:
            gap = f"outset: (bottom: {ROW_GAP}em)"
            content = f"block(width: 100%, stroke: (bottom: {_RULE}), {gap}, {content})"
        options = [f"align: {cell.side} + {vertical}", "breakable: false"]
        options += [f"colspan: {cell.span}"] if cell.span > 1 else []
        options += [f'fill: rgb("{cell.fill}")'] if cell.fill else []
        rules = ", ".join(f"{edge}: {_RULE}" for edge in cell.rules)
        options += [f"stroke: ({rules})"] if rules else []
        cells.append(f"table.cell({', '.join(options)}, {content}),")
    return " ".join(cells)
