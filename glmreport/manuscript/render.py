"""Rendering a manuscript and its supplement.

Nothing reaches _output until every file is finished, and no result is reused by the next render.
"""

import re
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from glob import escape
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from glmreport.errors import RenderError, unknown
from glmreport.manuscript.cells import project_root
from glmreport.manuscript.job import FORMATS, Format, Job
from glmreport.manuscript.project import install
from glmreport.manuscript.quarto import EXTENSION, find_quarto

# What Quarto leaves beside a document, after its stem, when it fails or keeps the LaTeX source.
_LEFTOVERS = ("_files", ".quarto_ipynb*", ".typ", ".tex", ".aux")


@dataclass(frozen=True)
class Rendered:
    """The files written, and what the author should look into."""

    files: list[Path]
    warnings: list[str]


def render(path: Path, formats: Iterable[str] = ("docx", "pdf", "html")) -> Rendered:
    """Render a folder's manuscript.qmd and supplement.qmd, or one .qmd file, into _output."""
    wanted = _in_order(formats)
    documents = _documents(path.resolve())
    folder = documents[0].parent
    quarto = find_quarto()
    root = project_root(folder)
    if not any((place / EXTENSION).is_dir() for place in (folder, root)):
        install(root)

    estimates_before = _estimates(folder)
    # The underscore keeps the folder out of the project's own list of inputs.
    with TemporaryDirectory(prefix="_render-", dir=folder) as scratch, _tidying(documents):
        finished = Path(scratch, "finished")
        homes = [Path(scratch, document.name) for document in documents]
        jobs = [
            Job(quarto, document, finished, home, after)
            for document, home, after in zip(documents, homes, [None, *homes], strict=False)
        ]
        with ThreadPoolExecutor(len(jobs) if _lists_its_inputs(root) else 1) as pool:
            warnings = list(chain.from_iterable(pool.map(lambda job: job.run(wanted), jobs)))
        files = _deliver(finished, folder / "_output")
    files += _deliver_estimates(folder, estimates_before)
    return Rendered(files, list(dict.fromkeys(warnings)))


def _in_order(formats: Iterable[str]) -> list[Format]:
    wanted = list(formats)
    for name in wanted or [""]:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    return [format for name, format in FORMATS.items() if name in wanted]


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


def _lists_its_inputs(root: Path) -> bool:
    """If not, Quarto searches the project for them, and two calls at once can trip each other."""
    settings = root / "_quarto.yml"
    return settings.exists() and re.search(rb"(?m)^\s+render:", settings.read_bytes()) is not None


@contextmanager
def _tidying(documents: list[Path]) -> Iterator[None]:
    def leftovers() -> set[Path]:
        patterns = [escape(file.stem) + ending for file in documents for ending in _LEFTOVERS]
        return {path for pattern in patterns for path in documents[0].parent.glob(pattern)}

    before = leftovers()
    try:
        yield
    finally:
        _remove(leftovers() - before)


def _deliver(finished: Path, output: Path) -> list[Path]:
    files = {file: output / file.relative_to(finished) for file in sorted(finished.rglob("*.*"))}
    for target in files.values():
        target.parent.mkdir(parents=True, exist_ok=True)
    return [file.replace(target) for file, target in files.items()]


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
