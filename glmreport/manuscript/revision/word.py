"""The text of a Word file as paragraphs, with who changed what, and its comments.

Word divides text into runs at will, so nothing here keeps them: emphasis is by character.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from glmreport.errors import RenderError

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STAMP = "glmreport-render"  # the property that says which render a file came from
OBJECT = "\ufffc"  # stands for a picture, an equation or a footnote's number
ITALIC, BOLD, RAISED, LOWERED, STRUCK = 1, 2, 4, 8, 16
CELL = " | "
LABELS = ("Keywords:", "JEL codes:", "Word Count:")  # of the lines that end the front matter

_LARGEST_PART = 200_000_000  # bytes
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_CHARACTERS = {
    **dict.fromkeys(["tab", "br", "cr"], " "),
    **dict.fromkeys(["drawing", "pict", "object", "footnoteReference", "endnoteReference"], OBJECT),
    "noBreakHyphen": "\u2011",
    "sym": OBJECT,
}
_KINDS = {
    "heading": r"heading \d",
    "quote": r".*block text|quote",
    "title": r"title|section label",
    "byline": r"author|affiliation|author note label",
    "float": r"float .*|.*figure|.*caption|table text",
    "reference": r"bibliography",
}


@dataclass(frozen=True)
class Change:
    """A tracked change, at characters of a paragraph as it now reads."""

    start: int
    end: int
    author: str
    is_format: bool = False


@dataclass
class Paragraph:
    """A paragraph, or a row of a table. `emphasis` has the flags of each character."""

    kind: str = "text"
    level: int = 0
    text: str = ""
    emphasis: list[int] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    style: str = ""
    # LibreOffice gives a paragraph the style of one that was deleted just before it.
    has_own_style: bool = True

    def add(self, text: str, emphasis: int = 0) -> None:
        text = re.sub(r"[^\S\u00a0]+", " ", re.sub("[\u00ad\u200b\ufeff\ufdd0-\ufdef]", "", text))
        text = text.lstrip(" ") if self.text[-1:] in ("", " ") else text
        self.text += text
        self.emphasis += [emphasis] * len(text)


@dataclass
class Comment:
    author: str
    text: str
    paragraph: int = 0
    about: str = ""


@dataclass(frozen=True)
class WordFile:
    paragraphs: list[Paragraph]
    comments: list[Comment]
    stamp: str
    saved_by: str


def float_name(caption: str) -> str:
    """Such as "eTable 2", from a line that may go on with the title."""
    return " ".join(re.findall(r"^\D*\d*", caption)[0].split())


def read_word(file: Path, accept: bool = True) -> WordFile:
    """The file as it reads with its tracked changes accepted, or else rejected."""
    if not file.is_file():
        raise RenderError(f"There is no file {str(file)!r}. Check its name and folder.")
    try:
        with zipfile.ZipFile(file) as archive:
            if archive.testzip() or any(i.file_size > _LARGEST_PART for i in archive.infolist()):
                raise zipfile.BadZipFile
            return _Reader(archive, accept).read()
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
        *(ParseError, LookupError, ValueError),
    ):
        raise RenderError(
            f"{file.name} is damaged, has a password, or is not a Word document, so nothing was "
            "changed. Open it in Word, and save it as a .docx file."
        ) from None


def _value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + n for n in path.split("/")))
    return None if found is None else found.get(f"{W}val", "true")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, accept: bool) -> None:
        self.archive, self.accept = archive, accept
        insertions, deletions = (f"{W}ins", f"{W}moveTo"), (f"{W}del", f"{W}moveFrom")
        self.kept, self.dropped = (insertions, deletions) if accept else (deletions, insertions)
        self.styles = {
            style.get(f"{W}styleId"): (_value(style, "name") or "").lower()
            for style in self._part("word/styles.xml")
        }
        self.comments = {
            comment.get(f"{W}id"): Comment(
                comment.get(f"{W}author", ""),
                " ".join(
                    "".join(t.text or "" for t in paragraph.iter(f"{W}t"))
                    for paragraph in comment.iter(f"{W}p")
                ),
            )
            for comment in self._part("word/comments.xml")
        }
        self.open_comments: set[str | None] = set()
        self.paragraphs: list[Paragraph] = []
        self.current = Paragraph()

    def read(self) -> WordFile:
        self._blocks(fromstring(self.archive.read("word/document.xml")).findall(f"{W}body")[0], "")
        for note in (*self._part("word/footnotes.xml"), *self._part("word/endnotes.xml")):
            self._blocks(note, "note")
        if self.paragraphs:  # the authors of deletions at the very end
            last = self.paragraphs[-1]
            end = len(last.text)
            last.changes += [Change(end, end, change.author) for change in self.current.changes]
        self._running_heads()
        properties = {p.get("name"): p for p in self._part("docProps/custom.xml")}
        return WordFile(
            self.paragraphs,
            list(self.comments.values()),
            "".join(properties.get(STAMP, Element("")).itertext()).strip(),
            self._part("docProps/core.xml").findtext("{*}lastModifiedBy") or "",
        )

    def _running_heads(self) -> None:
        """Each once and without its page number, since programs repeat them for each section."""
        body, self.paragraphs, self.current = self.paragraphs, [], Paragraph()
        for name in self.archive.namelist():
            if re.fullmatch(r"word/(header|footer)\d*\.xml", name):
                self._blocks(self._part(name), "running head")
        heads = {re.sub(r" ?\d+$", "", head.text): head for head in self.paragraphs}
        self.paragraphs = body + [
            replace(head, text=text, emphasis=[0] * len(text))
            for text, head in sorted(heads.items())
            if text
        ]

    def _part(self, name: str) -> Element:
        is_there = name in self.archive.namelist()
        return fromstring(self.archive.read(name)) if is_there else Element("")

    def _blocks(self, parent: Element, kind: str) -> None:
        for child in parent:
            if child.tag == f"{W}p":
                self._paragraph(child, kind)
            elif child.tag == f"{W}tr":
                self._row(child)
            elif child.tag == f"{W}commentRangeStart":
                self._inline(child, 0)
            elif child.tag not in self.dropped:
                self._blocks(child, kind)

    def _row(self, row: Element) -> None:
        is_dropped = any(row.find(f"{W}trPr/{tag}") is not None for tag in self.dropped)
        for number, cell in enumerate(row.findall(f"{W}tc")):
            self.current.add(CELL if number and not is_dropped else "")
            for paragraph in cell.iter(f"{W}p"):
                self._inline(paragraph, 0)
                self.current.add(" ")
        self.current.kind = "table"
        self._end()

    def _paragraph(self, paragraph: Element, kind: str) -> None:
        if not self.current.text:
            style = self.styles.get(_value(paragraph, "pPr/pStyle"), "")
            kinds = (name for name, styles in _KINDS.items() if re.fullmatch(styles, style))
            is_item = _value(paragraph, "pPr/numPr/numId") not in (None, "0")
            is_item = is_item or style.startswith(("list bullet", "list number"))
            self.current.kind = kind or next(kinds, "list" if is_item else "text")
            self.current.has_own_style = style != self.current.style or not style
            self.current.style = style
            self.current.level = int(style[-1]) if self.current.kind == "heading" else 0
        self._inline(paragraph, 0)
        marks = paragraph.findall(f"{W}pPr/{W}rPr/*") + paragraph.findall(f"{W}pPr/{W}pPrChange")
        for mark in marks:
            self._credit(mark, len(self.current.text))
        if not any(mark.tag in self.dropped for mark in marks):  # else it runs into the next
            self._end()

    def _end(self) -> None:
        ended = self.current
        ended.text = ended.text.rstrip()
        del ended.emphasis[len(ended.text) :]
        if ended.text:
            self.paragraphs.append(ended)
        self.current = Paragraph(changes=[] if ended.text else ended.changes)

    def _credit(self, element: Element | None, start: int) -> None:
        if element is not None and (author := element.get(f"{W}author")):
            is_format = element.tag == f"{W}rPrChange"
            self.current.changes.append(Change(start, len(self.current.text), author, is_format))

    def _inline(self, element: Element, emphasis: int) -> None:
        start, name = len(self.current.text), element.tag.removeprefix(W)
        if name in ("t", "delText", _MATH_TEXT):
            self.current.add(element.text or "", emphasis)
            for comment in filter(None, map(self.comments.get, self.open_comments)):
                comment.about += element.text or ""
        elif name in _CHARACTERS:
            self.current.add(_CHARACTERS[name])
            for box in element.iter(f"{W}txbxContent"):
                self.current.add(" ".join(t.text or "" for t in box.iter(f"{W}t")))
        elif name.startswith("comment"):
            self._comment(element)
        elif element.tag in self.dropped:
            for reference in element.iter(f"{W}commentReference"):
                self._comment(reference)
        elif name not in ("pPr", "rPr") and not name.endswith("}Fallback"):
            self.current.add(OBJECT if name.endswith("}oMath") else "")
            flags = sum(set(self._emphasis(element))) if name == "r" else emphasis
            for child in element:
                self._inline(child, flags)
        self._credit(element.find(f"{W}rPr/{W}rPrChange") if name == "r" else element, start)

    def _comment(self, mark: Element) -> None:
        number = mark.get(f"{W}id")
        if mark.tag == f"{W}commentRangeStart":
            self.open_comments.add(number)
        elif number in self.comments:
            self.open_comments.discard(number)
            self.comments[number].paragraph = len(self.paragraphs)

    def _emphasis(self, run: Element) -> Iterator[int]:
        earlier = run.find(f"{W}rPr/{W}rPrChange")
        run = run if self.accept or earlier is None else earlier
        for name, flag in (("i", ITALIC), ("b", BOLD), ("strike", STRUCK)):
            if _value(run, f"rPr/{name}") not in (None, "0", "false", "off"):
                yield flag
        named = {"emphasis": ITALIC, "strong": BOLD, "superscript": RAISED, "subscript": LOWERED}
        yield named.get(self.styles.get(_value(run, "rPr/rStyle"), ""), 0)
        yield named.get(_value(run, "rPr/vertAlign") or "", 0)
