"""The marked-up copy of a revision: an earlier Word file, with today's text as tracked changes."""

import os
import posixpath
import re
import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.revision.alignment import likeness, plain, words
from glmreport.manuscript.revision.floats import placed_alike
from glmreport.manuscript.revision.package import pack, unpack
from glmreport.manuscript.revision.word import OBJECT, read_word

_AUTHOR = "Author"  # of every change, so that the copy names nobody
_COMMENT_MARK = re.compile(
    rb"<w:commentRange(?:Start|End)\b[^>]*/>"
    rb"|(?:<w:rPr>\s*<w:rStyle [^>]*/>\s*</w:rPr>\s*)?<w:commentReference\b[^>]*/>"
)
_RELATIONSHIP = re.compile(rb"<Relationship\b[^>]*/>")
_SEAM = re.compile(rb"(?<=</w:ins>)(?=<w:del )|(?<=</w:del>)(?=<w:ins )")
_FORMAT_CHANGE = re.compile(rb"(?s)<(w:\w+PrChange) [^>]*(?<!/)>.*?</\1>")
_SWITCH = re.compile(rb'(<w:(?:tblHeader|cantSplit) w:val=")(true|false)')  # as LibreOffice has it
_HEADER = "word/header"
_LEAST_ALIKE = 0.3
_BODY = "word/document.xml"

Parts = dict[str, bytes]


@dataclass(frozen=True)
class Earlier:
    """The Word file that a render is to be compared with."""

    file: Path
    text: str

    @staticmethod
    def read(file: Path) -> "Earlier":
        if not (find_spec("python_redlines") and find_spec("python_redlines_docxodus")):
            raise RenderError(
                "Comparing Word files needs a further package. Install it with:\n"
                '    pip install "glmreport[revision]"'
            )
        return Earlier(file, _text(file))

    def likeness_to(self, new: Path) -> float:
        return likeness(words(_text(new)), words(self.text))

    def mark_changes(self, new: Path, target: Path) -> list[str]:
        """Write the marked-up copy of the Word file `new`, and return any warnings."""
        from python_redlines.engines import DocxodusEngine

        old = {
            name: _COMMENT_MARK.sub(b"", part) if name.endswith(".xml") else part
            for name, part in unpack(self.file.read_bytes()).items()
        }
        parts = unpack(new.read_bytes())
        old[_BODY] = placed_alike(old[_BODY], parts[_BODY])
        # The engine is a .NET program, which otherwise stops on a system without ICU.
        os.environ.setdefault("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
        try:
            # Saving a file again respells its formats, which would bury the changes of text.
            marked, _, _ = DocxodusEngine().run_redline(
                _AUTHOR, pack(old), new, detect_format_changes=False
            )
        except (subprocess.CalledProcessError, ImportError) as error:
            raise RenderError(
                f"{self.file.name} could not be compared, so nothing was changed. Open it in Word, "
                f"save it as a .docx file, and try again.\n{getattr(error, 'stderr', error)}"
            ) from None
        target.write_bytes(pack(_cleaned(_legible(unpack(marked), old, parts), parts)))

        text, warnings = _text(new), []
        before = [sorted(own.split("\n")) for own in (_text(target, accept=False), self.text)]
        if _text(target) != text or before[0] != before[1]:
            warnings.append(
                f"Not every difference from {self.file.name} could be marked in {target.name}. "
                "Check it against Word's own Review > Compare."
            )
        if self.likeness_to(new) < _LEAST_ALIKE:
            warnings.append(f"{self.file.name} has little in common with {new.name}.")
        return warnings


def _text(file: Path, accept: bool = True) -> str:
    paragraphs = read_word(file, accept).paragraphs
    return plain("\n".join(paragraph.text for paragraph in paragraphs)).replace(OBJECT, "")


def _legible(parts: Parts, old: Parts, new: Parts) -> Parts:
    """Tidy the tables, and unmark a running head that another program has only respelt."""
    ids = count(max(map(int, re.findall(rb'w:id="(\d+)"', parts[_BODY])), default=0) + 1)

    def line_break(_: re.Match[bytes]) -> bytes:
        """Both inserted and deleted, so it goes whether the changes are accepted or rejected."""
        ins, deleted = (f'w:id="{next(ids)}" w:author="{_AUTHOR}"' for _ in range(2))
        return f"<w:ins {ins}><w:del {deleted}><w:r><w:br/></w:r></w:del></w:ins>".encode()

    def table(found: re.Match[bytes]) -> bytes:
        # A cell's new number and its old would run together, and break anywhere.
        xml = _SEAM.sub(line_break, _FORMAT_CHANGE.sub(b"", found[0]))
        return _SWITCH.sub(lambda own: own[1] + (b"on" if own[2] == b"true" else b"off"), xml)

    def head(xml: bytes) -> bytes:
        return re.sub(rb"<w:instrText.*?</w:instrText>|<[^>]*>|[\s\d]", b"", xml)

    heads = {head(part) for name, part in new.items() if name.startswith(_HEADER)}
    same = {n: part for n, part in old.items() if n.startswith(_HEADER) and head(part) in heads}
    body = re.sub(rb"(?s)<w:tbl[ >].*?</w:tbl>", table, parts[_BODY])
    return parts | {name: same[name] for name in same.keys() & parts} | {_BODY: body}


def _cleaned(parts: Parts, new: Parts) -> Parts:
    """The comparison is built on the earlier file. Take out what that held beside its text."""
    for name in list(parts):
        if name.startswith("docProps/") and name in new:
            parts[name] = new[name]
        elif re.fullmatch(r"word/(comments\w*|people)\.xml", name):
            parts[name] = re.sub(
                rb"(?s)(<(\w[\w:]*)[^>]*>).*(</\2>)", rb"\1\3", parts[name], count=1
            )
    targets = set()
    for name in (name for name in parts if re.fullmatch(r"word/_rels/.*\.rels", name)):
        owner = parts.get(name.replace("_rels/", "").removesuffix(".rels"), b"")
        for relationship in _RELATIONSHIP.findall(parts[name]):
            fields = dict(re.findall(rb'(\w+)="([^"]*)"', relationship))
            is_cited = b'"%s"' % fields[b"Id"] in owner
            if fields[b"Type"].endswith((b"/image", b"/hyperlink")) and not is_cited:
                parts[name] = parts[name].replace(relationship, b"")
            else:
                targets.add(posixpath.join("/word", fields[b"Target"].decode()))
    return {
        n: part
        for n, part in parts.items()
        if "/media/" not in n or f"/{n}" in targets or not n.startswith("word/")
    }
