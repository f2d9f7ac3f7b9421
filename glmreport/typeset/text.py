"""Rich text that is literal by default.

Sentences and cells are built as ordinary strings. `italic`, `reference` and their like wrap a
piece in Unicode noncharacters, which the standard sets aside for a program's internal use. So
nothing that a user can type is markup, and each writer escapes the runs for its own format.
"""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress, groupby
from operator import attrgetter

from glmreport.typeset.ties import SYMBOL, ties

_OPEN, _SPLIT, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_TOKEN = re.compile(f"{_OPEN}(\\w+){_SPLIT}([^{_SPLIT}]*){_SPLIT}|{_CLOSE}")
_SYMBOL = re.compile(f"{_OPEN}italic{_SPLIT}{_SPLIT}(\\w+){_CLOSE}")
_DIGITS = re.compile(f"{_OPEN}digits{_SPLIT}{_SPLIT}([^{_CLOSE}]*){_CLOSE}")
_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
# XML forbids most of these, and no font draws any of them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_SHORTHAND = re.compile(r"(?<=-)(?=[-?])|(?<=\.)(?=\.\.)")
_LONG_WORD = re.compile("[!-~]{30,}")
_MARKDOWN = (("bold", "**"), ("italic", "*"), ("superscript", "^"), ("subscript", "~"))


@dataclass(frozen=True)
class Run:
    """Literal text in one style. `source` is Markdown that stands for it in Quarto."""

    text: str
    italic: bool = False
    bold: bool = False
    superscript: bool = False
    subscript: bool = False
    source: str = ""

    def styles(self, italic: str, bold: str, superscript: str, subscript: str) -> list[str]:
        """Those of a format's four names for the styles that this run has."""
        used = (self.italic, self.bold, self.superscript, self.subscript)
        return list(compress((italic, bold, superscript, subscript), used))


def _mark(style: str, text: str, value: str = "") -> str:
    return f"{_OPEN}{style}{_SPLIT}{value}{_SPLIT}{text}{_CLOSE}"


def italic(text: str) -> str:
    return _mark("italic", text)


def bold(text: str) -> str:
    return _mark("bold", text)


def superscript(text: str) -> str:
    return _mark("superscript", text)


def subscript(text: str) -> str:
    return _mark("subscript", text)


def digits(number: str) -> str:
    """A number with commas, written before any style is known. `with_digits` groups it again."""
    return _mark("digits", number) if "," in number else number


def with_digits(marked: str, grouped: Callable[[str], str]) -> str:
    return _DIGITS.sub(lambda found: grouped(found[1]), marked)


def reference(source: str, text: str) -> str:
    """A cross-reference or citation: `source` (such as `@tbl-a`) in Quarto, `text` elsewhere."""
    return _mark("source", text, source)


def with_symbols(marked: str, symbols: Mapping[str, str]) -> str:
    """The text with other forms for some of its italic symbols.

    >>> with_symbols(italic("SD") + " of M", {"SD": "s.d.", "M": "mean"})
    's.d. of M'
    """
    return _SYMBOL.sub(lambda found: symbols.get(found[1], found[0]), marked)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _BREAK.sub("\n", text)).replace("\t", " ")


def runs(marked: str) -> list[Run]:
    """Split a marked string into its runs, without the characters that cannot be printed."""
    if _OPEN not in (marked := _DIGITS.sub(r"\1", marked)):
        return [Run(text)] if (text := _printable(marked)) else []
    found, styles, start = [], [Run("")], 0
    for token in _TOKEN.finditer(marked):
        found.append(replace(styles[-1], text=_printable(marked[start : token.start()])))
        start = token.end()
        if token[1]:
            styles.append(replace(styles[-1], **{token[1]: token[2] or True}))  # type: ignore[arg-type]
        elif len(styles) > 1:
            styles.pop()
    found.append(replace(styles[-1], text=_printable(marked[start:])))
    return [run for run in found if run.text]


def typeset(marked: str) -> list[Run]:
    r"""The runs as every format prints them, with no-break spaces inside statistics.

    >>> [run.text for run in typeset("so " + italic("p") + " < .001")]
    ['so ', 'p', '\xa0<\xa0.001']
    """
    pieces = runs(marked)
    if " " not in marked:
        return pieces
    tied = ties(
        "".join(
            re.sub(r"[^\s=<>≤≥≈]", SYMBOL, run.text)
            if run.italic or run.superscript or run.subscript
            else run.text
            for run in pieces
        )
    )
    start = 0
    for index, run in enumerate(pieces if tied else ()):
        text = "".join("\u00a0" if k in tied else c for k, c in enumerate(run.text, start))
        pieces[index], start = replace(run, text=text), start + len(text)
    return pieces


def join(pieces: Iterable[Run]) -> str:
    """The marked string that splits into these runs."""
    marked = []
    for run, alike in groupby(pieces, lambda run: replace(run, text="")):
        piece = "".join(each.text for each in alike)
        for style in (style for style, _ in _MARKDOWN if getattr(run, style)):
            piece = _mark(style, piece)
        marked.append(reference(run.source, piece) if run.source else piece)
    return "".join(marked)


def plain(marked: str) -> str:
    return _TOKEN.sub("", marked)


def one_line(marked: str) -> str:
    """The text with each line break turned into a space."""
    return re.sub(r" *\n\s*", " ", _BREAK.sub("\n", marked)).strip()


def divisible(marked: str, mark: str) -> str:
    """The text with `mark` wherever a word too long for a column may be divided."""
    return _LONG_WORD.sub(lambda word: mark.join(word[0]), marked)


def to_html(marked: str) -> str:
    pieces = []
    for run in typeset(marked):
        piece = html.escape(run.text, quote=False)
        for tag in run.styles("em", "strong", "sup", "sub"):
            piece = f"<{tag}>{piece}</{tag}>"
        pieces.append(piece)
    return "".join(pieces)


def to_markdown(marked: str) -> str:
    r"""Pandoc Markdown in which every character of the text prints as typed.

    >>> print(to_markdown(italic("R" + superscript("2")) + " < $x"))
    *R^2^* \< \$x
    """
    # Indented lines would be code, and spaces before a line's end a forced break.
    paragraphs = re.split(r"\s*\n\s*\n\s*", _markdown(typeset(marked), _MARKDOWN))
    return "\n\n".join(re.sub(r"[ \n]+", " ", paragraph) for paragraph in paragraphs)


def _escaped(text: str) -> str:
    # Pandoc leaves Typst's shorthands (--, -?, ...) alone, so an empty comment parts them.
    # The empty span does the same in LaTeX.
    return "`/**/`{=typst}[]{}".join(
        _PUNCTUATION.sub(r"\\\g<0>", piece) for piece in _SHORTHAND.split(text)
    )


def _markdown(pieces: Iterable[Run], marks: tuple[tuple[str, str], ...]) -> str:
    """Nest the styles, since Pandoc misreads two like marks that touch."""
    if not marks:
        return "".join(run.source or _escaped(run.text) for run in pieces)
    (style, mark), written = marks[0], []
    for styled, group in groupby(pieces, attrgetter(style)):
        inner = _markdown(group, marks[1:])
        if styled and (core := inner.strip()):
            space = "\u00a0" if style.endswith("script") else " "
            inner = inner.replace(core, mark + re.sub("[ \n]+", space, core) + mark, 1)
        written.append(inner)
    return "".join(written)


@dataclass(frozen=True, repr=False)
class Text:
    """Prose whose `str()` is plain and which keeps its italics in Quarto and Jupyter.

    A blank line separates paragraphs.
    """

    marked: str

    def __str__(self) -> str:
        return plain(self.marked)

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return to_markdown(self.marked)
