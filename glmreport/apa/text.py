"""Rich text that is literal by default.

Sentences and cells are built as ordinary strings. `italic`, `reference` and their like wrap a
piece in Unicode noncharacters, which the standard sets aside for a program's internal use. So
nothing that a user can type is markup, and each writer escapes the runs for its own format.
"""

import html
import re
from dataclasses import dataclass, replace

_OPEN, _SPLIT, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_TOKEN = re.compile(f"{_OPEN}(\\w+){_SPLIT}([^{_SPLIT}]*){_SPLIT}|{_CLOSE}")


@dataclass(frozen=True)
class Run:
    """Literal text in one style. `source` is Markdown that stands for it in Quarto."""

    text: str
    italic: bool = False
    bold: bool = False
    superscript: bool = False
    subscript: bool = False
    source: str = ""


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


def reference(source: str, text: str) -> str:
    """A cross-reference or citation: `source` (such as `@tbl-a`) in Quarto, `text` elsewhere."""
    return _mark("source", text, source)


def runs(marked: str) -> list[Run]:
    """Split a marked string into its runs."""
    found, styles, start = [], [Run("")], 0
    for token in _TOKEN.finditer(marked):
        found.append(replace(styles[-1], text=marked[start : token.start()]))
        start = token.end()
        if token[1]:
            styles.append(replace(styles[-1], **{token[1]: token[2] or True}))  # type: ignore[arg-type]
        else:
            styles.pop()
    found.append(Run(marked[start:]))
    return [run for run in found if run.text]


def plain(marked: str) -> str:
    return _TOKEN.sub("", marked)


def to_html(marked: str) -> str:
    pieces = []
    for run in runs(marked):
        piece = html.escape(run.text, quote=False)
        tags = {"em": run.italic, "strong": run.bold, "sup": run.superscript, "sub": run.subscript}
        for tag in (tag for tag, used in tags.items() if used):
            piece = f"<{tag}>{piece}</{tag}>"
        pieces.append(piece)
    return "".join(pieces)


def to_markdown(marked: str) -> str:
    """Pandoc Markdown in which every character of the text prints as typed."""
    pieces = []
    for run in runs(marked):
        piece = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", run.text)
        marks = {"*": run.italic, "**": run.bold, "^": run.superscript, "~": run.subscript}
        for mark in (mark for mark, used in marks.items() if used):
            piece = f"{mark}{piece}{mark}"
        pieces.append(run.source or piece)
    return "".join(pieces)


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
