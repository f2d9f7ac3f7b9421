"""Rendering a manuscript and its supplement, running each one's code once for all formats.

Quarto runs a document's code anew for each format. Here the first format keeps the Markdown that
the code produced, and the others are set from that, side by side. Every job works on a copy with
a name of its own, beside the original so that relative paths hold. Nothing reaches _output until
all of them have succeeded, and nothing is kept from one render to the next.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from glmreport.errors import RenderError, unknown
from glmreport.manuscript import kernel, problems
from glmreport.manuscript.cells import project_root
from glmreport.manuscript.project import install
from glmreport.manuscript.quarto import EXTENSION, Quarto, find_quarto

# Quarto's name for each format, and its file's suffix. The first one wanted runs the code, and
# HTML comes late because it prefers outputs that the other formats cannot show.
FORMATS = {
    "docx": ("docx", ".docx"),
    "pdf": ("typst", ".pdf"),
    "latex": ("pdf", ".pdf"),
    "html": ("html", ".html"),
}
_GRAPHIC = re.compile(r"(\\includegraphics(?:\[(?:[^\]{}]|\{.*?\})*\])?\{)([^}]+)\}", re.DOTALL)


@dataclass(frozen=True)
class Rendered:
    """The files written, and what the author should look into."""

    files: list[Path]
    warnings: list[str]


@dataclass(frozen=True)
class _Job:
    """One document in one format."""

    quarto: Quarto
    document: Path
    format: str
    scratch: Path

    def file(self, suffix: str) -> Path:
        # The underscore keeps the copy out of the project's own list of inputs.
        stem = re.sub(r"\W", "-", self.document.stem, flags=re.ASCII)
        return self.document.with_name(f"{self.scratch.name}-{stem}-{self.format}{suffix}")

    @property
    def markdown(self) -> Path:
        return self.file(f".{FORMATS[self.format][0]}.md")

    def execute(self) -> list[str]:
        """Run the code and set this format, keeping the Markdown for the others."""
        source = shutil.copyfile(self.document, self.file(".qmd"))
        home = self.scratch / self.document.name
        quarto = replace(self.quarto, variables=self.quarto.variables | kernel.register(home))
        try:
            found = self._run(
                quarto, source, "--no-cache", "--no-execute-daemon", "-M", "keep-md:true"
            )
        except RenderError:
            errors = [entry for entry in kernel.read_journal(home) if "error" in entry]
            if errors and not self.markdown.exists():
                raise RenderError(problems.code_failure(self.document, errors[-1])) from None
            raise
        return [e["warning"] for e in kernel.read_journal(home) if "warning" in e] + found

    def typeset(self, markdown: Path) -> list[str]:
        return self._run(self.quarto, shutil.copyfile(markdown, self.file(".md")))

    def _run(self, quarto: Quarto, source: Path, *options: str) -> list[str]:
        name, suffix = FORMATS[self.format]
        target = ["--to", f"glmreport-{name}", "--output", self.file(suffix).name]
        done = quarto.run("render", source.name, *target, *options, cwd=source.parent)
        log = done.stdout.replace(source.name, self.document.name)
        log = log.replace(source.stem, self.document.stem)
        if done.returncode:
            reason = problems.quarto_failure(log)
            raise RenderError(f"{self.document.name} did not render to {self.format}:\n{reason}")
        return problems.quarto_warnings(self.document, log)

    def deliver(self, output: Path) -> list[Path]:
        suffix = FORMATS[self.format][1]
        folder = output / "latex" if self.format == "latex" else output
        folder.mkdir(parents=True, exist_ok=True)
        files = [self.file(suffix).replace(folder / f"{self.document.stem}{suffix}")]
        return [self._deliver_source(folder), *files] if self.format == "latex" else files

    def _deliver_source(self, folder: Path) -> Path:
        """The .tex with its images beside it, since journals' systems take no subfolders."""
        images: list[Path] = []

        def relocate(graphic: re.Match[str]) -> str:
            image = self.document.parent / graphic[2]
            if not image.is_file():
                return graphic[0]
            images.append(folder / f"{self.document.stem}-image-{len(images) + 1}{image.suffix}")
            return f"{graphic[1]}{shutil.copyfile(image, images[-1]).name}}}"

        source = folder / f"{self.document.stem}.tex"
        tex = self.file(".tex").read_text(encoding="utf-8")
        source.write_text(_GRAPHIC.sub(relocate, tex), encoding="utf-8")
        return source


def render(path: Path, formats: Iterable[str] = ("docx", "pdf", "html")) -> Rendered:
    """Render a folder's manuscript.qmd and supplement.qmd, or one .qmd file, into _output."""
    wanted = _in_order(formats)
    documents = _documents(path)
    folder = documents[0].parent
    quarto = find_quarto()
    root = project_root(folder)
    if not any((place / EXTENSION).is_dir() for place in (folder, root)):
        install(root)

    scratch = folder / f"_render-{secrets.token_hex(4)}"
    jobs = [[_Job(quarto, document, name, scratch) for name in wanted] for document in documents]
    estimates_before = _estimates(folder)
    try:
        warnings = _run_all(jobs)
        files = [file for row in jobs for job in row for file in job.deliver(folder / "_output")]
    finally:
        _remove(folder.glob(f"{scratch.name}*"))
    files += _deliver_estimates(folder, estimates_before)
    return Rendered(files, list(dict.fromkeys(warnings)))


def _in_order(formats: Iterable[str]) -> list[str]:
    wanted = list(formats)
    for name in wanted or [""]:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    return [name for name in FORMATS if name in wanted]


def _documents(path: Path) -> list[Path]:
    if path.suffix == ".qmd" and path.is_file():
        return [path.absolute()]
    manuscript, supplement = path.absolute() / "manuscript.qmd", path.absolute() / "supplement.qmd"
    if not manuscript.is_file():
        raise RenderError(
            f"There is no manuscript.qmd in {str(path)!r}. Name the folder that holds it, or a "
            ".qmd file, or start a project with `glmreport new`."
        )
    return [manuscript, supplement] if supplement.is_file() else [manuscript]


def _run_all(jobs: list[list[_Job]]) -> list[str]:
    warnings = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        typesetting = []
        # One document's code at a time: the supplement reruns the manuscript's, and the two must
        # not meet in a file that the code writes.
        for first, *others in jobs:
            warnings += first.execute()
            typesetting += [pool.submit(job.typeset, first.markdown) for job in others]
        return warnings + [warning for job in typesetting for warning in job.result()]


def _estimates(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in sorted(folder.glob("estimates/*.csv"))}


def _deliver_estimates(folder: Path, before: dict[Path, int]) -> list[Path]:
    """Copy only what this render wrote, so that a model since removed leaves no file behind."""
    written = [file for file, time in _estimates(folder).items() if before.get(file) != time]
    if not written:
        return []
    output = folder / "_output" / "estimates"
    _remove(output.glob("*.csv"))
    output.mkdir(exist_ok=True)
    return [shutil.copyfile(file, output / file.name) for file in written]


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
