"""Rendering a manuscript and its supplement.

Their code runs once, in one kernel that works in the project. Quarto then sets the results in every
format at once, in a private folder. Nothing reaches _output until every file is finished, and no
result is reused by the next render.
"""

import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from glmreport.environment import usable_cores
from glmreport.errors import RenderError, unknown
from glmreport.manuscript.extension import edit_warnings
from glmreport.manuscript.masking.identity import masked_identity
from glmreport.manuscript.quarto import Quarto, find_quarto
from glmreport.manuscript.rendering.job import FORMATS, Job, Rendered
from glmreport.manuscript.rendering.kernel import Kernel
from glmreport.manuscript.rendering.private_copy import PrivateCopy
from glmreport.manuscript.rendering.publish import Origin, publish
from glmreport.manuscript.rendering.scripts import run_scripts
from glmreport.manuscript.rendering.workspace import workspace
from glmreport.manuscript.settings import read_settings

_ESTIMATES = "estimates"


def render(path: Path, formats: Iterable[str] = ("docx", "pdf", "html")) -> Rendered:
    """Render a folder's manuscript.qmd and supplement.qmd, or one .qmd file, into _output."""
    wanted = _in_order(formats)
    documents = _documents(path.resolve())
    quarto, output = find_quarto(), documents[0].parent / "_output"
    with workspace(output) as private:
        finished = private / "finished"
        finished.mkdir()
        run_scripts(quarto, "pre-render", documents, finished)
        files, warnings = _make(quarto, documents, wanted, private, finished)
        run_scripts(quarto, "post-render", documents, finished)
        extra = Origin(documents[0].name, "post-render")
        files = {f: files.get(f, extra) for f in sorted(finished.rglob("*")) if f.is_file()}
        if masked_identity(documents):
            from glmreport.manuscript.masking.check import check_masking  # slow to import

            warnings += check_masking(documents, finished)
        renewed = [Origin(d.name, kind) for d in documents for kind in (*wanted, _ESTIMATES)]
        warnings += publish(finished, files, renewed, output)
    return Rendered([output / f.relative_to(finished) for f in files], [*dict.fromkeys(warnings)])


def _make(
    quarto: Quarto, documents: list[Path], formats: list[str], private: Path, finished: Path
) -> tuple[dict[Path, Origin], list[str]]:
    """Fill `finished`. Quarto sets the manuscript while the supplement's code runs."""
    files: dict[Path, Origin] = {}
    calls: dict[Origin, Future[Rendered]] = {}
    warnings = [warning for document in documents for warning in _other_kernel(document)]
    pool = ThreadPoolExecutor(usable_cores() + 1)  # since each call spends some time waiting
    try:
        with Kernel(private, documents[0].parent) as kernel:
            for document in documents:
                with _collecting_estimates(document.parent, private, finished) as estimates:
                    notebook = kernel.run(document, FORMATS[formats[0]].target)
                files |= dict.fromkeys(estimates, Origin(document.name, _ESTIMATES))
                job = Job(quarto, document, notebook, PrivateCopy.of(document, notebook), finished)
                for name in formats:
                    home = private / str(len(calls))
                    calls[Origin(document.name, name)] = pool.submit(job.run, FORMATS[name], home)
            warnings += kernel.warnings
        for origin, call in calls.items():
            files |= dict.fromkeys(call.result().files, origin)
            warnings += call.result().warnings
    finally:
        pool.shutdown(cancel_futures=True)
    return files, warnings + edit_warnings(documents[0])


def _in_order(formats: Iterable[str]) -> list[str]:
    wanted = list(formats)
    for name in wanted or [""]:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    return [name for name in FORMATS if name in wanted]


def _documents(path: Path) -> list[Path]:
    if path.suffix == ".qmd" and path.is_file():
        return [path]
    manuscript, supplement = path / "manuscript.qmd", path / "supplement.qmd"
    if not manuscript.is_file():
        raise RenderError(
            f"There is no manuscript.qmd in {str(path)!r}. Name the folder that holds it, or a "
            ".qmd file, or start a project with `glmreport new`."
        )
    return [manuscript, supplement] if supplement.is_file() else [manuscript]


def _other_kernel(document: Path) -> list[str]:
    name = read_settings(document).get("jupyter")
    if isinstance(name, dict):
        name = name.get("kernel") or name.get("kernelspec", {}).get("name")
    message = (
        f"{document.name} asks for the Jupyter kernel {name!r}, but its code ran in the Python "
        "that glmreport is installed in."
    )
    return [] if name in (None, "python3", "python") else [message]


@contextmanager
def _collecting_estimates(folder: Path, private: Path, finished: Path) -> Iterator[list[Path]]:
    """Gather the CSV files that `supplement`, or the author's code, writes to estimates/."""

    def times() -> dict[Path, int]:
        found = (file for up in (folder, private) for file in up.glob(f"{_ESTIMATES}/*.csv"))
        return {file: file.stat().st_mtime_ns for file in found}

    before = times()
    copies: list[Path] = []
    yield copies
    for file in (file for file, time in times().items() if before.get(file) != time):
        (finished / _ESTIMATES).mkdir(exist_ok=True)
        copies.append(shutil.copyfile(file, finished / _ESTIMATES / file.name))
