"""What each rendered Word file said, kept in _output so that an edit to it can be told later.

The Word file gets only a fingerprint of its own text. The record has no word that the file does not
show, so neither gives away a masked author, a private comment or any code.
"""

import gzip
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.revision.alignment import WORD, plain, words
from glmreport.manuscript.revision.markdown import Unit, printed
from glmreport.manuscript.revision.package import pack, unpack
from glmreport.manuscript.revision.source import Passage
from glmreport.manuscript.revision.word import STAMP, Paragraph, read_word

FOLDER = ".glmreport-history"
_PROPERTIES = "docProps/custom.xml"
_PROPERTY = (
    '<property fmtid="{{D5CDD505-2E9C-101B-9397-08002B2CF9AE}}" pid="{pid}" name="{name}">'
    "<vt:lpwstr>{value}</vt:lpwstr></property></Properties>"
)


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def text_fingerprint(paragraphs: Sequence[Paragraph]) -> str:
    return fingerprint("\n".join(plain(paragraph.text) for paragraph in paragraphs))


def signature(element: Unit) -> list[str]:
    """An element's kind, and enough to tell whether its source has changed."""
    return [element.kind, fingerprint(element.source)[:4]]


@dataclass(frozen=True)
class Outline:
    """A passage as it was rendered: its printed text, and the signature of each element in it."""

    text: str
    elements: list[list[str]]
    kind: str
    option: str
    runs_in: bool

    @staticmethod
    def of(passage: Passage, shown: frozenset[str]) -> "Outline":
        def if_shown(word: re.Match[str]) -> str:
            return word[0] if word[0].casefold() in shown else "_" * len(word[0])

        text = WORD.sub(if_shown, printed(passage.units))
        elements = [signature(unit) for unit in passage.units if unit.kind != "text"]
        return Outline(text, elements, passage.kind, passage.option, passage.runs_in)


@dataclass(frozen=True)
class Original:
    """A Word file before anyone edited it, and the passages of the document that it came from."""

    document: str
    paragraphs: list[Paragraph]
    outlines: list[Outline]

    @staticmethod
    def of(document: Path, paragraphs: list[Paragraph], passages: list[Passage]) -> "Original":
        shown = words(" ".join(paragraph.text for paragraph in paragraphs))
        outlines = [Outline.of(passage, shown) for passage in passages]
        return Original(fingerprint(document.name), paragraphs, outlines)

    def save(self, output: Path) -> Path:
        file = output / FOLDER / f"{text_fingerprint(self.paragraphs)}.json.gz"
        file.parent.mkdir(exist_ok=True)
        record = json.dumps(vars(self), default=vars)
        file.write_bytes(gzip.compress(record.encode(), compresslevel=6, mtime=0))
        return file

    @staticmethod
    def load(output: Path, key: str) -> "Original | None":
        files = {file.name.partition(".")[0]: file for file in (output / FOLDER).glob("*.json.gz")}
        try:
            record = json.loads(gzip.decompress(files[key].read_bytes()))
            paragraphs = [Paragraph(**paragraph) for paragraph in record["paragraphs"]]
            outlines = [Outline(**outline) for outline in record["outlines"]]
            return Original(record["document"], paragraphs, outlines)
        except (OSError, EOFError, ValueError, KeyError, TypeError):
            return None


def stamp(file: Path, document: Path, passages: list[Passage]) -> Original | None:
    """Mark a finished Word file with the fingerprint under which its record is to be kept."""
    try:
        paragraphs = read_word(file).paragraphs
    except RenderError:  # a post-render script has encrypted it, say
        return None
    parts = unpack(file.read_bytes())
    if properties := parts.get(_PROPERTIES):
        pid = max(map(int, re.findall(rb'pid="(\d+)"', properties)), default=1) + 1
        new = _PROPERTY.format(pid=pid, name=STAMP, value=text_fingerprint(paragraphs))
        parts[_PROPERTIES] = properties.replace(b"</Properties>", new.encode())
        file.write_bytes(pack(parts))
    return Original.of(document, paragraphs, passages)
