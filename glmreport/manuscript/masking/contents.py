"""Every piece of text in a finished file, sorted by whether a reader would see it."""

import base64
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from html.parser import HTMLParser
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import pypdf
from PIL import Image


class Kind(Enum):
    VISIBLE = auto()
    DERIVED = auto()  # out of sight, but made from the paper's words: a bookmark, alt text, a CSV
    HIDDEN = auto()  # out of sight, and from anywhere: a comment, a path, a link's target
    MARKUP = auto()  # a program's own, and full of words such as "black", "page" and "li"


@dataclass(frozen=True)
class Piece:
    kind: Kind
    where: str
    text: str


_LINK = (Kind.HIDDEN, "a link or a path")
_LABEL = (Kind.DERIVED, "a label")
_DESCRIPTION = (Kind.DERIVED, "a description")
_PROPERTIES = (Kind.HIDDEN, "the document's properties")
_ATTRIBUTES = {
    **dict.fromkeys(["href", "xlink:href", "src", "w:instr"], _LINK),
    **dict.fromkeys(["sodipodi:docname", "inkscape:export-filename"], _LINK),
    **dict.fromkeys(["id", "w:anchor", "data-cites"], _LABEL),
    **dict.fromkeys(["alt", "title", "descr", "aria-label"], _DESCRIPTION),
    **dict.fromkeys(["w:author", "content"], _PROPERTIES),
}
_PDF_KEYS = {
    **dict.fromkeys(["/URI", "/F", "/UF", "/PTEX.FileName"], _LINK),
    **dict.fromkeys(["/Title", "/T", "/Alt", "/Contents", "/Names", "/Dest", "/D"], _DESCRIPTION),
    **dict.fromkeys(["/Author", "/Subject", "/Keywords"], _PROPERTIES),
}
_DATA = re.compile(r"data:[\w/+.-]+(?:;[\w=-]+)*?(?:;base64,([\w+/=]+)|,([^\"\s<>]+))")
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|svg|pdf|gif|tiff?)$", re.IGNORECASE)
_WORD_INLINE = {"w:r", "w:t", "w:rpr", "w:i", "w:b", "w:ics", "w:bcs"}
_HTML_INLINE = {"span", "em", "strong", "a", "i", "b"}


def pieces(name: str, data: bytes) -> Iterator[Piece]:
    """The text of a file, and of all the files inside it."""
    if data.startswith(b"PK\x03\x04"):
        yield from _package(data)
    elif data.startswith(b"%PDF"):
        yield from _pdf(data)
    elif (
        data.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"II*\0", b"MM\0*"))
        or data[8:12] == b"WEBP"
    ):
        yield from _image(data)
    elif name.endswith(".tex"):
        yield from _latex(_text(data))
    elif name.endswith(".csv"):
        yield Piece(Kind.DERIVED, "its cells", _text(data))
    elif data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        yield from _Markup(name).read(_text(data))
    else:
        yield Piece(Kind.MARKUP, "its bytes", _text(data))


def _text(data: bytes) -> str:
    # Without its zero bytes, Latin text in UTF-16 reads as it does in UTF-8.
    return data.replace(b"\0", b"").decode(errors="replace")


def _package(data: bytes) -> Iterator[Piece]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            yield Piece(Kind.HIDDEN, "the name of an image", name.partition("media/")[2])
            yield from pieces(name, archive.read(name))


def _image(data: bytes) -> Iterator[Piece]:
    with Image.open(io.BytesIO(data)) as image:
        fields = [*getattr(image, "text", {}).values(), *image.getexif().values()]
        fields += [image.info.get(key) for key in ("comment", "xmp")]
        fields += image.info.get("photoshop", {}).values()
    for field in fields:
        if isinstance(field, str | bytes):
            yield Piece(Kind.HIDDEN, "an image's metadata", _without_tag_names(field))


def _without_tag_names(xml: str | bytes) -> str:
    return re.sub(r"</?[\w:]+", " ", _text(xml) if isinstance(xml, bytes) else xml)


def _latex(source: str) -> Iterator[Piece]:
    preamble, _, body = source.rpartition(r"\begin{document}")
    yield Piece(Kind.MARKUP, "the preamble", preamble)
    for value in re.findall(r"pdf(?:author|subject)=\{(.*)\}", preamble):
        yield Piece(*_PROPERTIES, value)
    body = re.sub(r"(?s)\\begin\{verbatim\}.*?\\end\{verbatim\}", "", body)
    for comment in re.findall(r"(?<!\\)%(.+)", body):
        yield Piece(Kind.HIDDEN, "a comment", comment)
    for target in re.findall(r"\\(?:href|input|includegraphics(?:\[.*?\])?)\{(.*?)\}", body):
        yield Piece(*_LINK, unquote(target.replace("\\", "")))
    for label in re.findall(r"\\label\{(.*?)\}", body):
        yield Piece(*_LABEL, label)


def _pdf(data: bytes) -> Iterator[Piece]:
    reader = pypdf.PdfReader(io.BytesIO(data))
    yield Piece(Kind.VISIBLE, "the text", "\n".join(page.extract_text() for page in reader.pages))
    for number in range(1, int(reader.trailer.get("/Size", 0))):
        if number in reader.xref.get(0, ()) or number in reader.xref_objStm:
            yield from _pdf_object(reader.get_object(number), "")


def _pdf_object(value: Any, key: str) -> Iterator[Piece]:
    if isinstance(value, pypdf.generic.StreamObject):
        if value.get("/Type") == "/Metadata":
            # Apart from the list of authors, its fields repeat the ones that are read by key.
            xml = _text(value.get_data())
            for authors in re.findall(r"(?s)<dc:creator>.*?</dc:creator>", xml):
                yield Piece(*_PROPERTIES, _without_tag_names(authors))
            yield Piece(Kind.MARKUP, "the document's properties", xml)
        elif value.get("/Type") == "/EmbeddedFile" or value.get("/Filter") == "/DCTDecode":
            yield from pieces("", value.get_data())
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _pdf_object(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _pdf_object(inner, key)
    elif isinstance(value, pypdf.generic.TextStringObject):
        yield Piece(*_PDF_KEYS.get(key, (Kind.MARKUP, "its objects")), unquote(value))


class _Markup(HTMLParser):
    """HTML, SVG or a part of a Word file."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.found: list[Piece] = []
        self.visible: list[str] = []
        self.markup: list[str] = []
        self.is_properties = name.endswith(("core.xml", "custom.xml", "comments.xml"))
        self.within = "script" if name == "docProps/app.xml" else ""  # which describes Word

    def read(self, text: str) -> list[Piece]:
        self.feed(_DATA.sub(self._payload, text))
        self.close()
        visible = Piece(Kind.VISIBLE, "the text", "".join(self.visible))
        return [*self.found, visible, Piece(Kind.MARKUP, "its markup", "\n".join(self.markup))]

    def _payload(self, uri: re.Match[str]) -> str:
        try:
            data = base64.b64decode(uri[1]) if uri[1] else unquote_to_bytes(uri[2])
            self.found += pieces("", data)
        except (ValueError, OSError):  # text that only looks like a file, as in printed code
            return uri[0]
        return ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("script", "style", "metadata", "w:instrtext", "w:deltext"):
            self.within = self.within or tag
        for name, value in attrs:
            place = _LABEL if tag == "w:bookmarkstart" else _ATTRIBUTES.get(name)
            is_external = name == "target" and ("targetmode", "External") in attrs
            if is_external or (place and _IMAGE_FILE.search(value or "")):
                place = _LINK
            if place:
                self.found.append(Piece(*place, unquote(value or "")))
            else:
                self.markup.append(value or "")

    def handle_endtag(self, tag: str) -> None:
        if tag == self.within:
            self.within = ""
        if tag not in _WORD_INLINE and tag not in _HTML_INLINE:
            self.visible.append(" ")

    def handle_data(self, data: str) -> None:
        if self.within in ("script", "style"):
            self.markup.append(data)
        elif self.within or self.is_properties:
            self.found.append(Piece(*_PROPERTIES, data))
        else:
            self.visible.append(data)

    def handle_comment(self, data: str) -> None:
        self.found.append(Piece(Kind.HIDDEN, "a comment", data))
