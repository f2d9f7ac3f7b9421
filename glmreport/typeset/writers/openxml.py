"""Tables and notes for Word.

Everything is formatted directly, since a document without our extension lacks our styles and a
reference to a missing style is invalid. The extension's `floats.lua` adds them.
"""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from glmreport.typeset.grid import PADDING, ROW_GAP, Cell, Layout, Line, Row
from glmreport.typeset.text import typeset

_TWIPS = 20
_RULE = 'w:val="single" w:sz="6" w:space="0" w:color="000000"'
# The widths were measured in this font.
_FONT = '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/>'
# Word joins tables that touch, and a table cell cannot end in a table.
_SPACER = '<w:p><w:pPr>{}<w:spacing w:after="0" w:line="240" w:lineRule="exact"/></w:pPr></w:p>'


def table(panels: Sequence[Layout]) -> str:
    return "\n".join(_panel(panel, panel is panels[-1]) for panel in panels)


def _panel(layout: Layout, last: bool) -> str:
    padding = round(PADDING * layout.size * _TWIPS)
    columns = "".join(
        f'<w:gridCol w:w="{round(share * layout.page.width * _TWIPS)}"/>' for share in layout.shares
    )
    opening = (
        f'<w:tbl><w:tblPr><w:tblW w:w="{round(5000 * sum(layout.shares))}" w:type="pct"/>'
        f"<w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="{padding}" w:type="dxa"/>'
        f'<w:right w:w="{padding}" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>"
    )
    rows = [_row(row, layout, head=True, keep=True) for row in layout.head]
    joined = not last and not layout.long
    for index, (row, kept) in enumerate(zip(layout.body, layout.kept, strict=True)):
        follows = index < len(layout.body) - 1 or bool(layout.notes) or joined
        rows.append(_row(row, layout, head=False, keep=follows and kept))
    margin = (1 - sum(layout.shares)) * layout.page.width
    below = notes(layout.notes, margin, whole=not layout.long)
    spacer = _SPACER.format(_switches(keepNext=joined))
    return "\n".join([opening, *rows, "</w:tbl>", below or spacer])


def notes(paragraphs: Sequence[str], margin: float = 0.0, whole: bool = True) -> str:
    """Notes that end `margin` points short of the text, and are `whole` on one page."""
    right = round(margin * _TWIPS)
    written = []
    for index, paragraph in enumerate(paragraphs):
        last = index == len(paragraphs) - 1
        written.append(
            f"<w:p><w:pPr>{_switches(keepNext=whole and not last, keepLines=whole)}"
            f'<w:spacing w:before="{0 if index else 120}" w:after="{240 if last else 0}"/>'
            f'<w:ind w:left="0" w:right="{right}" w:firstLine="0"/><w:jc w:val="left"/></w:pPr>'
            f"{_runs(paragraph)}</w:p>"
        )
    return "\n".join(written)


def _switches(**properties: bool) -> str:
    return "".join(f"<w:{name}/>" for name, is_on in properties.items() if is_on)


def _runs(marked: str, font: str = "", look: str = "") -> str:
    written = []
    for run in typeset(marked):
        face = _switches(b=run.bold, bCs=run.bold, i=run.italic, iCs=run.italic)
        script = "superscript" if run.superscript else "subscript" if run.subscript else ""
        position = f'<w:vertAlign w:val="{script}"/>' if script else ""
        written.append(
            f"<w:r><w:rPr>{font}{face}{look}{position}</w:rPr>"
            f'<w:t xml:space="preserve">{escape(run.text)}</w:t></w:r>'
        )
    return "".join(written)


def _row(row: Row, layout: Layout, head: bool, keep: bool) -> str:
    cells = []
    for cell in row:
        edges = [*cell.rules, "bottom"] if head and row is layout.head[-1] else cell.rules
        rules = "".join(f"<w:{edge} {_RULE}/>" for edge in dict.fromkeys(edges))
        lines = cell.lines or (Line(""),)
        cells.append(
            f'<w:tc><w:tcPr><w:tcW w:w="{round(5000 * layout.share(cell) / sum(layout.shares))}"'
            ' w:type="pct"/>'
            + (f'<w:gridSpan w:val="{cell.span}"/>' if cell.span > 1 else "")
            + (f"<w:tcBorders>{rules}</w:tcBorders>" if rules else "")
            + (f'<w:shd w:val="clear" w:color="auto" w:fill="{cell.fill}"/>' if cell.fill else "")
            + f'<w:vAlign w:val="{"bottom" if head else "top"}"/></w:tcPr>'
            + "".join(
                _paragraph(cell, line, layout.size, keep, index == 0, index == len(lines) - 1)
                for index, line in enumerate(lines)
            )
            + "</w:tc>"
        )
    properties = _switches(cantSplit=True, tblHeader=head)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def _paragraph(cell: Cell, line: Line, size: float, keep: bool, first: bool, last: bool) -> str:
    def twips(ems: float) -> int:
        return round(ems * size * _TWIPS)

    # The paragraph's own border stops short of the cell's edges, which parts two spanners.
    ruled = cell.spanner and last
    rule = _RULE.replace('w:space="0"', 'w:space="3"')
    # Word sizes Arabic, Hebrew, Thai and the scripts of India apart from the others.
    type_size = f'<w:sz w:val="{round(2 * size)}"/><w:szCs w:val="{round(2 * size)}"/>'
    color = f'<w:color w:val="{cell.color}"/>' if cell.color else ""
    return (
        f"<w:p><w:pPr>{_switches(keepNext=keep)}"
        + (f"<w:pBdr><w:bottom {rule}/></w:pBdr>" if ruled else "")
        + f'<w:suppressAutoHyphens/><w:spacing w:before="{twips(ROW_GAP) if first else 0}"'
        f' w:after="{twips(ROW_GAP) if last and not ruled else 0}" w:line="240" w:lineRule="auto"/>'
        f'<w:ind w:left="{twips(cell.indent + cell.hanging + line.before)}"'
        f' w:right="{twips(line.after)}" w:hanging="{twips(cell.hanging)}"/>'
        f'<w:jc w:val="{cell.side}"/>'
        f"<w:rPr>{_FONT}{type_size}</w:rPr></w:pPr>"
        f"{_runs(line.marked, _FONT, color + type_size)}</w:p>"
    )
