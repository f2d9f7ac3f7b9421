"""One document on its way through Quarto, in a private folder for each format."""

import json
import os
import re
import shutil
import tempfile
from base64 import b64decode
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nbformat import v4

from glmreport.errors import RenderError
from glmreport.manuscript.cells import joined, read_header, read_lines
from glmreport.manuscript.extension import edit_warnings
from glmreport.manuscript.masking.identity import masked_authors
from glmreport.manuscript.quarto import Quarto
from glmreport.manuscript.rendering import problems
from glmreport.manuscript.rendering.private_copy import PrivateCopy
from glmreport.manuscript.rendering.references import Labels
from glmreport.manuscript.revision.history import fingerprint
from glmreport.manuscript.revision.word import read_word
from glmreport.manuscript.settings import read_settings, with_option


@dataclass(frozen=True)
class Format:
    """Quarto's name for a format, its suffix, its raw blocks' name, and its folder in _output."""

    target: str
    suffix: str
    raw: str
    folder: str = ""


FORMATS = {
    "docx": Format("glmreport-docx", ".docx", "openxml"),
    "pdf": Format("glmreport-typst", ".pdf", "typst"),
    "latex": Format("glmreport-pdf", ".pdf", "latex", folder="latex"),
    "html": Format("glmreport-html", ".html", "html"),
}
_RAW = re.compile(r"(?ms)^```\{=(?:landscape-)?(openxml|typst|latex)\}$.*?^```$")
_PICTURE = re.compile(r"\]\(data:image/png;base64,(iVBOR[\w+/=]+)\)")
_GRAPHIC = re.compile(r"(\\includegraphics(?:\[(?:[^\]{}]|\{.*?\})*\])?\{)([^}]+)\}", re.DOTALL)


@dataclass(frozen=True)
class Typeset:
    """One document's files in one format, within `finished`, with what Quarto said of it."""

    finished: Path
    files: list[Path]
    warnings: list[str]
    labels: Labels

    def written_again(self, contents: list[bytes], finished: Path) -> "Typeset":
        files = [finished / file.relative_to(self.finished) for file in self.files]
        for file, data in zip(files, contents, strict=True):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data)
        return replace(self, finished=finished, files=files)


@dataclass(frozen=True)
class Job:
    """A document, with its executed `notebook` if it has code. Its files gather in `finished`."""

    quarto: Quarto
    document: Path
    notebook: Any
    copy: PrivateCopy
    private: Path
    finished: Path

    def run(self, format: Format, elsewhere: dict[str, str]) -> Typeset:
        """Set the document in one format. `elsewhere` names the other document's floats."""
        home = Path(tempfile.mkdtemp(dir=self.private))
        exchange = home.with_suffix(".labels")
        variables = self.quarto.variables | Labels.offer(elsewhere, exchange)
        source = self._write_source(format, home)
        done = replace(self.quarto, variables=variables).run(
            *("render", source.name, "--to", format.target, "--no-cache"),
            *(["--no-execute"] if self.notebook else ["--execute-dir", str(self.document.parent)]),
            *("-M", f"output-file:{json.dumps(source.stem, ensure_ascii=False)}"),
            *(["-M", "embed-resources:true"] if format.raw == "html" else []),  # one file is kept
            *self._masking(home),
            cwd=source.parent,
        )
        log = done.stdout.replace(f"{source.parent}{os.sep}", "")
        log = log.replace(source.name, self.document.name)
        if done.returncode:
            reason = "\n".join([problems.quarto_failure(log), *edit_warnings(self.document)])
            raise RenderError(f"{self.document.name} did not render:\n{reason}")
        output = self.finished / format.folder / f"{self.document.stem}{format.suffix}"
        output.parent.mkdir(parents=True, exist_ok=True)
        files = [source.with_suffix(format.suffix).replace(output)]
        if format.folder:
            files += _keep_latex(source.with_suffix(".tex"), output.with_suffix(".tex"))
        warnings = problems.quarto_warnings(self.document, log)
        if format.suffix == ".pdf":
            warnings += problems.missing_glyphs(output, source.read_text(encoding="utf-8"))
        return Typeset(self.finished, files, warnings, Labels.reported(exchange))

    def title_page(self, target: Path) -> None:
        """Set the title page alone in Word, with its authors even if the paper is masked."""
        source = self.copy.write(Path(tempfile.mkdtemp(dir=self.private)), "title-page.qmd")
        header = with_option(joined(read_header(self.document)), "abstract", None)
        source.write_text(f"---\n{header}\n---\n", encoding="utf-8")
        os.utime(source, (self.document.stat().st_mtime,) * 2)
        lines = (p.text for p in read_word(self.finished / f"{self.document.stem}.docx").paragraphs)
        counts = (re.fullmatch(r"Word Count: (.*)", line) for line in lines)
        count = next((f"word-count:{found[1]}" for found in counts if found), None)
        done = self.quarto.run(
            *("render", source.name, "--to", FORMATS["docx"].target, "--no-execute"),
            *("-M", "output-file:title-page", "-M", "masked:false", "-M", "title-page-only:true"),
            *(["-M", count] if count else []),  # where the style has one, as in the manuscript
            cwd=source.parent,
        )
        if done.returncode:
            raise RenderError(
                f"The title page did not render:\n{problems.quarto_failure(done.stdout)}"
            )
        source.with_suffix(".docx").replace(target)

    def _masking(self, home: Path) -> list[str | Path]:
        """Quarto tells a supplement's filters nothing of its manuscript's options."""
        is_supplement = "supplement-to" in read_settings(self.document)
        if not is_supplement or (authors := masked_authors([self.document])) is None:
            return []
        file = home.with_suffix(".json")
        options = {"masked": True, "masked-authors": authors}
        file.write_text(json.dumps(options, default=str), encoding="utf-8")
        return ["--metadata-file", file]

    def _write_source(self, format: Format, home: Path) -> Path:
        # Quarto reads a file's name as a pattern, and passes over one that starts with _.
        stem = re.sub(r"[^\w -]", "-", self.document.stem).lstrip("_- ") or "document"
        if not self.notebook:
            source = self.copy.write(home, f"{stem}.qmd")
            text = joined(read_lines(self.document))
        else:
            source = self.copy.write(home, f"{stem}.ipynb")
            text = v4.writes(_for_format(self.notebook, format, source.parent))
        source.write_text(text, encoding="utf-8")
        os.utime(source, (self.document.stat().st_mtime,) * 2)  # for `date: last-modified`
        return source


def _for_format(notebook: Any, format: Format, folder: Path) -> Any:
    """The notebook as Quarto reads it soonest, with its figures as files in `folder`."""

    def as_file(picture: re.Match[str]) -> str:
        name = f"glmreport-{fingerprint(picture[1])}.png"
        (folder / name).write_bytes(b64decode(picture[1]))
        return f"]({name})"

    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        for data in (output.get("data", {}) for output in cell.get("outputs", ())):
            # A float is written for every format, and Quarto is slow to read the others' blocks.
            if "{.apa-float" in (markdown := data.get("text/markdown", "")):
                markdown = _RAW.sub(lambda b: b[0] if b[1] == format.raw else "", markdown)
                data["text/markdown"] = _PICTURE.sub(as_file, markdown)
            # Quarto downloads jQuery for any HTML output, though a plain table has no use for it.
            if format.raw == "html" and "<script" not in data.get("text/html", "<script"):
                html = data.pop("text/html")
                if not any(kind.startswith("image/") for kind in data):
                    data.setdefault("text/markdown", f"``````{{=html}}\n{html}\n``````")
    return notebook


def _keep_latex(source: Path, target: Path) -> list[Path]:
    """The .tex with its images beside it, since journals' systems take no subfolders."""
    images: list[Path] = []

    def relocate(graphic: re.Match[str]) -> str:
        image = source.parent / graphic[2]
        if not image.is_file():
            return graphic[0]
        images.append(target.with_name(f"{source.stem}-image-{len(images) + 1}{image.suffix}"))
        return f"{graphic[1]}{shutil.copyfile(image, images[-1]).name}}}"

    tex = _GRAPHIC.sub(relocate, source.read_text(encoding="utf-8"))
    target.write_text(tex, encoding="utf-8")
    return [target, *images]
