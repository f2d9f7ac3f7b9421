"""A private copy of as much of a project as Quarto needs to set one document.

The code has run by now, so its data are not needed. What is needed is named somewhere: an image in
the text or in a cell's output, a bibliography in the YAML, a font in a style sheet.
"""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from mimetypes import guess_type
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from glmreport.manuscript.cells import folders_above, joined, read_header, read_lines, yaml_file
from glmreport.manuscript.extension import copy_extensions
from glmreport.manuscript.settings import listed, read_settings, with_option

# Whatever could be a file's name. A wrong guess costs little.
_NAMES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"""[^\s"'`<>()\[\]{},=#?]+\.\w+""",
        r"""\(\s*((?:[^()\n]|\([^()\n]*\))+?)(?:\s+["'].*?["'])?\s*\)""",
        r'"(?=([^"\n]+)")',
        r"'(?=([^'\n]+)')",
        r"[<{\[,](?=\s*([^<>{}\[\],\n]+?)\s*[>}\],])",
        r"(?:^\s*-|:) +(?=(.+?)\s*(?: #.*)?$)",
    )
]
_BLOB = re.compile(r"[\w+/=]{250,}")  # longer than any name, as an embedded image is
_THREE_LETTERS = re.compile(r"[\w -]{3}", re.ASCII)
_WORD_XML = re.compile(r"(?ms)^```\{=openxml\}$.*?^```$")  # which is long, and can name no file
_OMITTED_SUFFIXES = ("", ".png", ".pdf", ".tex", ".sty", ".cls", ".lua")
_NAME_OTHERS = (".yml", ".yaml", ".tex", ".sty", ".typ", ".css", ".scss", ".html", ".lua", ".svg")
_FOUND_BY_QUARTO = ("_*.yml", "_*.yaml", "_*.local", "_environment*")
_LARGEST_DATA = 20_000_000  # bytes; a larger file is a link's target, unless it is one of these:
_ANY_SIZE = (".pdf", ".eps", ".bib", ".json", ".docx", ".ttf", ".ttc", ".otf", ".ipynb")


@dataclass(frozen=True)
class PrivateCopy:
    document: Path
    files: frozenset[Path]

    @staticmethod
    def of(document: Path, notebook: Any) -> "PrivateCopy":
        """The files that Quarto finds by itself or that the document names, and those they name."""
        folders = folders_above(document)
        files: set[Path] = set()
        waiting = [file for up in folders for name in _FOUND_BY_QUARTO for file in up.glob(name)]
        for fonts in listed(read_settings(document).get("font-paths")):
            waiting += [file for up in folders for file in (up / fonts.lstrip("/")).rglob("*")]
        waiting += _named("\n".join(_texts(document, notebook)), folders)
        while waiting:
            file = Path(os.path.normpath(waiting.pop()))
            if file not in files and _is_needed(file):
                files.add(file)
                if file.suffix in _NAME_OTHERS:
                    text = file.read_text(encoding="utf-8", errors="replace")
                    waiting += _named(text, [*folders, file.parent])
                elif file.suffix == ".qmd":  # a supplement takes its manuscript's bibliography
                    waiting += _named(joined(read_header(file)), folders)
        return PrivateCopy(document, frozenset(files))

    def write(self, home: Path, source: str) -> Path:
        """Make the copy within `home`, as a project of the one file `source`; gives that file."""
        folders = folders_above(self.document)
        top = Path(os.path.commonpath([folders[0], *self.files]))

        def private(path: Path) -> Path:
            return home / path.relative_to(top)

        private(self.document.parent).mkdir(parents=True, exist_ok=True)
        # Beside a .qmd of its name, a notebook would count as a by-product, outside the project.
        for file in self.files - {self.document}:
            private(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, private(file))
        copy_extensions({folder: private(folder) for folder in folders})
        root, target = private(folders[0]), private(self.document.with_name(source))
        for settings in root.glob("_quarto*"):
            _replace_project(settings, None)
        # Quarto reads each entry as a pattern, which a name's own brackets would upset.
        pattern = re.sub(r"[^\w./ -]", "?", target.relative_to(root).as_posix())
        _replace_project(yaml_file(root, "_quarto"), {"type": "default", "render": [f"/{pattern}"]})
        return target


def _texts(document: Path, notebook: Any) -> Iterator[str]:
    """All that Quarto will read, and that could name a file. Code is not, so data stay behind."""
    if not notebook:
        yield from (line.text for line in read_lines(document))
        return
    for cell in notebook.cells:
        if cell.cell_type != "code":
            yield cell.source
        values = [value["result"] for value in cell.metadata.get("user_expressions", ())]
        for output in [*cell.get("outputs", ()), *values]:
            yield output.get("text", "")
            data = output.get("data", {})
            texts = (str(data[kind]) for kind in data if kind.startswith("text/"))
            yield from (_WORD_XML.sub("", text) for text in texts)


def names_in(text: str) -> set[str]:
    text = _BLOB.sub("", text)
    found = {name for pattern in _NAMES for name in pattern.findall(text)}
    return found | {unquote(name).replace("\\", "") for name in found}


def _named(text: str, folders: list[Path]) -> Iterator[Path]:
    starts = {entry.name.casefold()[:3] for folder in folders for entry in folder.glob("*")}
    for name in names_in(text):
        # Most guesses are ruled out by their first letters, without asking the disk.
        if _THREE_LETTERS.match(name) and name[:3].casefold() not in starts:
            continue
        for folder in folders:
            for suffix in _OMITTED_SUFFIXES[: 1 if "." in name[-5:] else None]:
                # As in Quarto, a path that starts with a slash starts at the project.
                path = os.path.join(folder, name.lstrip("/") + suffix)
                if not os.path.splitdrive(name)[0] and os.path.isfile(path):
                    yield Path(path)


def _is_needed(file: Path) -> bool:
    if not file.is_file():
        return False
    is_image = (guess_type(file)[0] or "").startswith("image/")
    return is_image or file.suffix in _ANY_SIZE or file.stat().st_size <= _LARGEST_DATA


def _replace_project(file: Path, project: dict[str, object] | None) -> None:
    """Set the `project` key, whose scripts and output folder are for the real project."""
    text = file.read_text(encoding="utf-8-sig") if file.exists() else ""
    file.write_text(with_option(text, "project", project), encoding="utf-8")
