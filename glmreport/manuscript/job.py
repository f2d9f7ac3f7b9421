"""One document on its way through Quarto, with its code run once for all formats.

Quarto runs a document's code anew for each format, and stores each result in its freezer. Here
the first format's result is copied under the other formats' names, which Quarto then thaws.
"""

import re
import shutil
from dataclasses import dataclass, replace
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
    """Its files gather in `finished`. Its kernel lives in `home`, and runs `after` another's."""

    quarto: Quarto
    document: Path
    finished: Path
    home: Path
    after: Path | None

    def run(self, formats: list[Format]) -> list[str]:
        """Set the document in each format, and return the warnings."""
        first, *others = formats
        warnings = self._execute(first)
        if self._frozen(first).exists():  # a document without code has nothing to freeze
            for other in others:
                shutil.copyfile(self._frozen(first), self._frozen(other))
        # One at a time, since they share the document's folder of figures.
        for other in others:
            warnings += self._render(self.quarto, other, "--use-freezer")
        return warnings

    def _execute(self, format: Format) -> list[str]:
        try:
            self._frozen(format).unlink(missing_ok=True)
            variables = self.quarto.variables | kernel.register(self.home, self.after)
            found = self._render(replace(self.quarto, variables=variables), format)
        except RenderError:
            errors = [entry for entry in kernel.read_journal(self.home) if "error" in entry]
            if errors and not self._frozen(format).exists():
                raise RenderError(problems.code_failure(self.document, errors[-1])) from None
            raise
        finally:
            kernel.finish(self.home)  # in case no kernel started
        return [e["warning"] for e in kernel.read_journal(self.home) if "warning" in e] + found

    def _frozen(self, format: Format) -> Path:
        root = project_root(self.document.parent)
        folder = root / ".quarto/_freeze" / self.document.relative_to(root).with_suffix("")
        return folder / "execute-results" / format.frozen

    def _render(self, quarto: Quarto, format: Format, *options: str) -> list[str]:
        # With an output folder, Quarto would walk the whole project on each call: slow, and it
        # trips over the passing files of another call. So the output lands beside the document.
        done = quarto.run(
            *("render", self.document, "--to", format.target),
            *("--output-dir", ".", "--no-clean", "--no-cache", "--no-execute-daemon"),
            *("-M", "freeze:false", "-M", f"output-file:{self.document.stem}", *options),
            cwd=self.document.parent,
        )
        if done.returncode:
            reason = problems.quarto_failure(done.stdout)
            raise RenderError(f"{self.document.name} did not render:\n{reason}")
        name = f"{self.document.stem}{format.suffix}"
        folder = self.finished / format.folder
        folder.mkdir(parents=True, exist_ok=True)
        self.document.with_name(name).replace(folder / name)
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
