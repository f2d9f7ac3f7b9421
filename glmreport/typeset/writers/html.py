"""Tables and notes for the web and for notebooks, styled inline so that they need no sheet."""

from collections.abc import Sequence

from glmreport.typeset.grid import PADDING, ROW_GAP, Cell, Layout, Line, Row
from glmreport.typeset.measure import FONT_SIZE
from glmreport.typeset.text import to_html

_RULE = "1px solid currentColor"


def table(panels: Sequence[Layout]) -> str:
    return '\n<div style="height:1em"></div>\n'.join(map(_panel, panels))


def _panel(layout: Layout) -> str:
    whole = sum(layout.shares)
    columns = "".join(f'<col style="width:{share / whole:.2%}">' for share in layout.shares)
    style = (
        f"width:100%;margin:0;table-layout:auto;border-collapse:collapse;border-top:{_RULE};"
        f"border-bottom:{_RULE};font-size:{layout.size / FONT_SIZE:.3f}em;line-height:1.2;"
        "font-variant-numeric:tabular-nums"
    )
    return "\n".join(
        [
            f'<div class="apa-table" style="width:{whole:.2%};overflow-x:auto">',
            f'<table data-quarto-disable-processing="true" style="{style}">',
            f'<colgroup>{columns}</colgroup><thead style="border-bottom:{_RULE}">',
            *(_row(row, head=True) for row in layout.head),
            "</thead><tbody>",
            *(_row(row, head=False) for row in layout.body),
            f"</tbody></table>{notes(layout.notes)}</div>",
        ]
    )


def notes(paragraphs: Sequence[str]) -> str:
    style = "margin:0.4em 0 0;text-align:left;text-indent:0"
    return "".join(
        f'<p class="apa-note" style="{style}">{to_html(paragraph)}</p>' for paragraph in paragraphs
    )


def _line(cell: Cell, line: Line) -> str:
    if cell.align != "number":
        return to_html(line.marked)
    style = f"white-space:nowrap;padding:0 {line.after:.3f}em 0 {line.before:.3f}em"
    return f'<span style="{style}">{to_html(line.marked)}</span>'


def _row(row: Row, head: bool) -> str:
    cells = []
    for cell in row:
        left = PADDING + cell.indent + cell.hanging
        below = 0 if cell.spanner else ROW_GAP
        styles = [
            f"padding:{ROW_GAP}em {PADDING}em {below}em {left:.2f}em",
            f"text-indent:{-cell.hanging}em",
            f"text-align:{cell.side}",
            f"vertical-align:{'bottom' if head else 'top'};font-weight:normal;border:0",
            f"color:#{cell.color}" if cell.color else "",
            f"background:#{cell.fill}" if cell.fill else "",
            *(f"border-{edge}:{_RULE}" for edge in cell.rules),
        ]
        content = "<br>".join(_line(cell, line) for line in cell.lines)
        if cell.spanner:
            rule = f"border-bottom:{_RULE};padding-bottom:{ROW_GAP}em"
            content = f'<div style="{rule}">{content}</div>'
        scope = "col" if head else "row" if cell.column == 0 else ""
        tag, attributes = ("th", f' scope="{scope}"') if scope and content else ("td", "")
        attributes += f' colspan="{cell.span}"' if cell.span > 1 else ""
        cells.append(
            f'<{tag}{attributes} style="{";".join(filter(None, styles))}">{content}</{tag}>'
        )
    return f'<tr style="background:none;border:0">{"".join(cells)}</tr>'
