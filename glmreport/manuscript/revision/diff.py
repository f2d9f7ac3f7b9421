"""The marked-up copy of a revision: an earlier Word file, with today's text as tracked changes."""

import os
import posixpath
import re
import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.revision.alignment import likeness, plain, words
from glmreport.manuscript.revision.package import pack, unpack
from glmreport.manuscript.revision.word import OBJECT, read_word

_AUTHOR = "Author"  # of every change, so that the copy names nobody
_COMMENT_MARK = re.compile(
    rb"<w:commentRange(?:Start|End)\b[^>]*/>"
    rb"|(?:<w:rPr>\s*<w:rStyle [^>]*/>\s*</w:rPr>\s*)?<w:commentReference\b[^>]*/>"
)
_RELATIONSHIP = re.compile(rb"<Relationship\b[^>]*/>")
_LEAST_ALIKE = 0.3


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

    def mark_changes(self, new: Path, target: Path) -> list[str]:
        """Write the marked-up copy of the Word file `new`, and return any warnings."""
        from python_redlines.engines import DocxodusEngine

        old = {
            name: _COMMENT_MARK.sub(b"", part) if name.endswith(".xml") else part
            for name, part in unpack(self.file.read_bytes()).items()
        }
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
        target.write_bytes(pack(_cleaned(unpack(marked), unpack(new.read_bytes()))))

        text, warnings = _text(new), []
        if (_text(target), _text(target, accept=False)) != (text, self.text):
            warnings.append(
                f"Not every difference from {self.file.name} could be marked in {target.name}. "
                "Check it against Word's own Review > Compare."
            )
        if likeness(words(text), words(self.text)) < _LEAST_ALIKE:
            warnings.append(f"{self.file.name} has little in common with {new.name}.")
        return warnings


def _text(file: Path, accept: bool = True) -> str:
    paragraphs = read_word(file, accept).paragraphs
    return plain("\n".join(paragraph.text for paragraph in paragraphs)).replace(OBJECT, "")


def _cleaned(parts: dict[str, bytes], new: dict[str, bytes]) -> dict[str, bytes]:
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
