"""The numbered tables and figures of a Word file, and putting them where another file has them.

A float stands where its page has room, so it passes other paragraphs in each version. A comparison
would mark all of those as deleted and typed again.
"""

import html
import re
from dataclasses import dataclass
from itertools import pairwise
from xml.parsers.expat import ParserCreate

from glmreport.manuscript.revision.alignment import likeness, pairs, words
from glmreport.manuscript.revision.edits import group_paragraphs
from glmreport.manuscript.revision.word import Paragraph, float_name

_STYLE = re.compile(rb'<w:pStyle w:val="(\w+)"')
_TEXT = re.compile(rb"<w:t(?: [^>]*)?>([^<]*)|</w:p>")
_CAPTION = re.compile(r"e?(Table|Figure) [A-Z]*\d+($|[.:—])")
_WITHIN_A_FLOAT = (b"FloatTitle", b"Figure", b"LoneFigure", b"FloatNote", b"TableText")


@dataclass
class Block:
    """The XML of a paragraph or of a whole float, with the breaks that go before it."""

    xml: bytes
    name: str = ""  # such as "Table 2"

    @property
    def text(self) -> str:
        return _text(self.xml)


def blocks(document: bytes) -> list[Block]:
    """word/document.xml in pieces that join to make it again."""
    found: list[Block] = []
    waiting = b""
    for xml in _children(document):
        style = own[1] if (own := _STYLE.search(xml)) else b""
        is_part = xml.startswith(b"<w:tbl") or style in _WITHIN_A_FLOAT
        ends_a_page = b'"landscape"' in xml and xml.startswith((b"<w:p>", b"<w:p "))
        if (
            is_part and found and not found[-1].name and _CAPTION.match(found[-1].text)
        ):  # whatever its style has become
            found[-1].name = float_name(found[-1].text)
        if found and found[-1].name and (is_part or (ends_a_page and not _text(xml))):
            found[-1].xml += waiting + xml
        elif is_part or _text(xml):
            is_float = style == b"FloatNumber" and not is_part
            found.append(Block(waiting + xml, float_name(_text(xml)) if is_float else ""))
        else:
            waiting += xml
            continue
        waiting = b""
    return [*found, Block(waiting)]


def placed_alike(old: bytes, new: bytes) -> bytes:
    """The old document, with each float after the paragraph that it follows in the new."""
    before, after = blocks(old), blocks(new)
    prose, floats = (
        [[i for i, b in enumerate(side) if bool(b.name) == is_float] for side in (before, after)]
        for is_float in (False, True)
    )
    texts = [
        [Paragraph(text=side[i].text) for i in own]
        for side, own in zip((before, after), prose, strict=True)
    ]
    last = {  # the last old paragraph by the time of each new one
        prose[1][j]: prose[0][max(these.stop - 1, 0)]
        for these, those in group_paragraphs(*texts)
        for j in those
    }
    shown = [
        [words(re.sub(r"\d", "", side[i].text)) for i in own]
        for side, own in zip((before, after), floats, strict=True)
    ]

    def score(i: int, j: int) -> float:
        is_named_alike = before[floats[0][i]].name == after[floats[1][j]].name
        return max(likeness(shown[0][i], shown[1][j]) + is_named_alike / 100 - 0.5, 0)

    places = {i: (i, 0) for i in range(len(before))}
    for i, j in pairs(len(floats[0]), len(floats[1]), score).items():
        if earlier := [k for k in prose[1] if k < floats[1][j]]:
            places[floats[0][i]] = min(last[earlier[-1]], len(before) - 2), floats[1][j]
    return b"".join(before[i].xml for i in sorted(places, key=places.__getitem__))


def _children(document: bytes) -> list[bytes]:
    """Cut before each child of the body. A tree would lose the prefixes that Word insists on."""
    parser, starts, depth = ParserCreate(), [0], 0

    def start(*_: object) -> None:
        nonlocal depth
        if (depth := depth + 1) == 3:
            starts.append(parser.CurrentByteIndex)

    def end(_: str) -> None:
        nonlocal depth
        if (depth := depth - 1) == 1:
            starts.append(parser.CurrentByteIndex)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(document, True)
    return [document[i:j] for i, j in pairwise([*starts, len(document)])]


def _text(xml: bytes) -> str:
    pieces = (piece[1] if piece[1] is not None else b" " for piece in _TEXT.finditer(xml))
    return " ".join(html.unescape(b"".join(pieces).decode(errors="replace")).split())
