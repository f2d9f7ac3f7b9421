"""Tables and notes for LaTeX, with only the packages that Quarto always loads."""

import unicodedata
from collections.abc import Sequence

from glmreport.typeset.grid import HANGING, PADDING, ROW_GAP, Cell, Layout, Row
from glmreport.typeset.measure import FONT_SIZE
from glmreport.typeset.text import divisible, typeset

_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # Braces stop dashes and quotes from joining, and brackets from being read as options.
    **{character: f"{{{character}}}" for character in "[]*"},
    "-": r"-\/",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "−": r"\textminus{}",
    "\u00a0": "~",
    "\u200b": r"\allowbreak{}",
}
_MATH = {
    **{c: unicodedata.name(c).split()[-1].lower() for c in "αβγδεζηθικμνξπρστυφχψω"},
    **{"λ": "lambda", "≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "∞": "infty"},
}
# LaTeX's default text font has none of these, and would leave a blank in silence.
_ESCAPES |= {
    c: rf"\iffontchar\font{ord(c)} {c}\else\ensuremath{{\{name}}}\fi{{}}"
    for c, name in _MATH.items()
}
# Floats that are still waiting for a page would land among a longtable's rows.
_FLUSH_FLOATS = r"\expandafter\ifx\csname @deferlist\endcsname\empty\else\clearpage\fi"
# apaquarto follows a caption with a negative skip, which suits only a longtable.
_UNDO_BACKSPACE = r"\par\ifinner\ifdim\lastskip=0pt\unskip\ifdim\lastskip<0pt\unskip\fi\fi\fi"
_ALIGNMENTS = {"left": r"\raggedright", "right": r"\raggedleft"}


def inline(marked: str) -> str:
    pieces = []
    for run in typeset(marked):
        piece = "".join(_ESCAPES.get(character, character) for character in run.text)
        for command in run.styles("textit", "textbf", "textsuperscript", "textsubscript"):
            piece = f"\\{command}{{{piece}}}"
        pieces.append(piece)
    return "".join(pieces)


def table(panels: Sequence[Layout]) -> str:
    # Each longtable counts itself as a new table.
    between = r"\addtocounter{table}{-1}" if panels[0].long else r"\bigskip"
    return f"\n{between}\n".join(map(_panel, panels))


def _panel(layout: Layout) -> str:
    """A short table is a `tabular`, which Quarto floats whole; a long one is a `longtable`."""
    scale = layout.size / FONT_SIZE
    columns = "l" * len(layout.shares)
    head = [r"\toprule", *(_row(row, layout, "b", r"\\") for row in layout.head), r"\midrule"]
    body = [
        _row(row, layout, "t", r"\\*" if layout.long and kept else r"\\")
        for row, kept in zip(layout.body, layout.kept, strict=True)
    ]
    below = notes(layout.notes, sum(layout.shares))
    # The type is changed cell by cell, because Quarto puts the caption inside a longtable.
    setup = (
        r"\begingroup\edef\apasize{\the\dimexpr" + f"{scale:.3f}" + r"em\relax}"
        r"\def\apatype{\linespread{1}\fontsize{\apasize}{1.2\dimexpr\apasize\relax}\selectfont"
        r"\hyphenpenalty=10000 }\def\arraystretch{0}"
        rf"\setlength{{\tabcolsep}}{{{PADDING * scale:.3f}em}}"
        r"\setlength{\aboverulesep}{0pt}\setlength{\belowrulesep}{0pt}"
        r"\setlength{\heavyrulewidth}{0.6pt}\setlength{\lightrulewidth}{0.6pt}"
        r"\setlength{\cmidrulewidth}{0.6pt}"
    )
    if not layout.long:
        tabular = [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\bottomrule\end{tabular}"]
        box = [r"\noindent\makebox[\linewidth][l]{%", *tabular[:-1], tabular[-1] + r"}\par"]
        return "\n".join([_UNDO_BACKSPACE + setup + "%", *box, r"\endgroup", below])
    return "\n".join(
        [
            _FLUSH_FLOATS,
            setup + r"\setlength{\LTcapwidth}{\linewidth}\edef\apacount{\arabic{table}}",
            rf"\begin{{longtable}}[l]{{{columns}}}",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *body,
            # A page could end at \bottomrule or before a last foot, and leave the notes alone.
            r"\noalign{\nobreak\hrule height\heavyrulewidth\nobreak}",
            rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}{{{below}}}",
            r"\end{longtable}",
            # Inside apaquarto's float, which has its own caption, longtable upsets the count.
            r"\ifinner\setcounter{table}{\apacount}\fi",
            r"\endgroup",
        ]
    )


def notes(paragraphs: Sequence[str], share: float = 1.0) -> str:
    if not paragraphs:
        return ""
    text = r"\endgraf ".join(map(inline, paragraphs))
    return (
        rf"\noindent\makebox[\linewidth][l]{{\parbox[t]{{{share:.4f}\linewidth}}"
        r"{\ifdefined\apaspacing\apaspacing\fi"
        rf"\raggedright\rule{{0pt}}{{1.4em}}{text}}}}}"
    )


def _cell(cell: Cell, layout: Layout, position: str) -> str:
    lines = [
        rf"\hspace*{{{line.before:.3f}em}}\mbox{{{inline(line.marked)}}}"
        rf"\hspace*{{{line.after:.3f}em}}"
        if cell.align == "number"
        else inline(divisible(line.marked, "\u200b"))
        for line in cell.lines
    ]
    if cell.color:
        lines = [rf"\textcolor[HTML]{{{cell.color}}}{{{line}}}" for line in lines]
    shape = _ALIGNMENTS.get(cell.align, r"\centering")
    if cell.align == "left":
        shape += rf"\leftskip={cell.indent + HANGING:.2f}em\parindent=-{HANGING}em"
    text = r"\endgraf ".join(lines)
    box = (
        rf"\parbox[{position}]{{\dimexpr{layout.share(cell):.4f}\linewidth-2\tabcolsep\relax}}"
        rf"{{\apatype{shape}\relax\leavevmode\rule{{0pt}}{{{0.9 + ROW_GAP}em}}{text}"
        rf"\rule[-{0.25 + ROW_GAP}em]{{0pt}}{{0pt}}}}"
    )
    if cell.fill:
        # colortbl comes with our extension, but not with Quarto.
        box = rf"\ifdefined\cellcolor\cellcolor[HTML]{{{cell.fill}}}\fi{box}"
    return rf"\multicolumn{{{cell.span}}}{{l}}{{{box}}}" if cell.span > 1 else box


def _row(row: Row, layout: Layout, position: str, end: str) -> str:
    def rule(cell: Cell, is_trimmed: bool = False) -> str:
        trim = "(lr)" if is_trimmed else ""
        return rf"\cmidrule{trim}{{{cell.column + 1}-{cell.column + cell.span}}}"

    above = "".join(rule(cell) for cell in row if "top" in cell.rules)
    below = "".join(rule(c, c.spanner) for c in row if c.spanner or "bottom" in c.rules)
    return above + " & ".join(_cell(cell, layout, position) for cell in row) + end + below
