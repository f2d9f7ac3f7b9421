"""One document on its way through Quarto, with its code run once for all formats.

Quarto runs a document's code anew for each format, and stores each result in its freezer. Here
the first format's result is copied under the other formats' names, which Quarto then thaws.
"""

import re
import shutil
from dataclasses import dataclass, replace
from glob import escape
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript import kernel, problems
from glmreport.manuscript.cells import project_root
from glmreport.manuscript.quarto import Quarto


@dataclass(frozen=True)
class Format:
    """Quarto's name for a format, the suffix of its output, and its name in the freezer."""

    target: str
    suffix: str
    frozen: str
    folder: str = ""


# The first one wanted runs the code. HTML is late: it prefers outputs that others cannot show.
FORMATS = {
    "docx": Format("glmreport-docx", ".docx", "docx.json"),
    "pdf": Format("glmreport-typst", ".pdf", "typ.json"),
    "latex": Format("glmreport-pdf", ".pdf", "tex.json", folder="latex"),
    "html": Format("glmreport-html", ".html", "html.json"),
}
_GRAPHIC = re.compile(r"(\\includegraphics(?:\[(?:[^\]{}]|\{.*?\})*\])?\{)([^}]+)\}", re.DOTALL)


@dataclass(frozen=True)
class Job:
    """Finished files gather in `finished`; `scratch` is this document's own working folder."""

    quarto: Quarto
    document: Path
    formats: list[Format]
    scratch: Path
    finished: Path

    def execute(self) -> list[str]:
        """Run the code and set the first format. Returns the warnings."""
        first, *others = self.formats
        for stale in self._frozen(first):
            stale.unlink()
        variables = self.quarto.variables | kernel.register(self.scratch)
        try:
            found = self._render(replace(self.quarto, variables=variables), first)
        except RenderError:
            errors = [entry for entry in kernel.read_journal(self.scratch) if "error" in entry]
            if errors and not self._frozen(first):
                raise RenderError(problems.code_failure(self.document, errors[-1])) from None
            raise
        for result in self._frozen(first):
            for other in others:
                shutil.copyfile(result, result.with_name(other.frozen))
        return [e["warning"] for e in kernel.read_journal(self.scratch) if "warning" in e] + found

    def typeset(self) -> list[str]:
        """Set the other formats. Returns the warnings."""
        # One at a time, since they share the document's folder of figures.
        thawed = (self._render(self.quarto, other, "--use-freezer") for other in self.formats[1:])
        return [warning for warnings in thawed for warning in warnings]

    def _frozen(self, format: Format) -> list[Path]:
        # Quarto treats a document that its project does not list as a project of its own.
        roots = {project_root(self.document.parent), self.document.parent}
        inputs = (root / ".quarto/_freeze" / self.document.relative_to(root) for root in roots)
        results = (path.with_suffix("") / "execute-results" / format.frozen for path in inputs)
        return [result for result in results if result.exists()]

    def _render(self, quarto: Quarto, format: Format, *options: str) -> list[str]:
        output = self.scratch / format.target
        done = quarto.run(
            *("render", self.document, "--to", format.target),
            *("--output-dir", output, "--no-clean", "--no-cache", "--no-execute-daemon"),
            *("-M", "freeze:false", "-M", f"output-file:{self.document.stem}", *options),
            cwd=self.document.parent,
        )
        if done.returncode:
            reason = problems.quarto_failure(done.stdout)
            raise RenderError(f"{self.document.name} did not render:\n{reason}")
        name = f"{self.document.stem}{format.suffix}"
        folder = self.finished / format.folder
        folder.mkdir(parents=True, exist_ok=True)
        next(output.rglob(escape(name))).replace(folder / name)
        if format.folder:
            self._keep_source(folder)
        return problems.quarto_warnings(self.document, done.stdout)

    def _keep_source(self, folder: Path) -> None:
        """The .tex with its images beside it, since journals' systems take no subfolders."""
        images: list[Path] = []

        def relocate(graphic: re.Match[str]) -> str:
            image = self.document.parent / graphic[2]
            if not image.is_file():
                return graphic[0]
            images.append(folder / f"{self.document.stem}-image-{len(images) + 1}{image.suffix}")
            return f"{graphic[1]}{shutil.copyfile(image, images[-1]).name}}}"

        source = self.document.with_suffix(".tex")
        tex = _GRAPHIC.sub(relocate, source.read_text(encoding="utf-8"))
        (folder / source.name).write_text(tex, encoding="utf-8")
