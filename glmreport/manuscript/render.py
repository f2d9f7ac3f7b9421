"""Rendering a manuscript and its supplement.

Their code runs once, in one kernel that works in the project. Quarto then sets the results in every
format at once, in a private folder. Nothing reaches _output until every file is finished, and no
result is reused by the next render.
"""

import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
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
from glmreport.manuscript.revision.changes import save, since_last_render
from glmreport.manuscript.revision.diff import Earlier
from glmreport.manuscript.revision.history import stamp
from glmreport.manuscript.revision.source import read_passages
from glmreport.manuscript.revision.statements import Statement, statements
from glmreport.manuscript.revision.submission import write_figures
from glmreport.manuscript.revision.word_count import word_count
from glmreport.manuscript.settings import read_settings

_ESTIMATES, _SUBMISSION, _CHANGES = "estimates", "submission", "changes"
_DRAWINGS, _TITLE_PAGE = "drawings", "title-page.docx"  # within the private folder


def render(
    path: Path,
    formats: Iterable[str] = ("docx", "pdf", "html"),
    *,
    submission: bool = False,
    earlier: Path | None = None,
) -> Rendered:
    """Render a folder's manuscript.qmd and supplement.qmd, or one .qmd file, into _output.

    `submission` adds the figures' own files and a title page. `earlier` is a Word file, and adds a
    copy of the first document in which the changes since then are tracked.
    """
    wanted = _in_order([*formats, *["docx"] * bool(submission or earlier)])
    documents = find_documents(path.resolve())
    comparison = Earlier.read(earlier) if earlier else None
    quarto, output = find_quarto(), documents[0].parent / "_output"
    with workspace(output) as private:
        finished = private / "finished"
        finished.mkdir()
        run_scripts(quarto, "pre-render", documents, finished)
        passages = {document: read_passages(document) for document in documents}
        made = _make(quarto, documents, wanted, private, finished, submission)
        run_scripts(quarto, "post-render", documents, finished)
        word = {d: file for d in documents if (file := finished / f"{d.stem}.docx").is_file()}
        originals = {d: own for d, file in word.items() if (own := stamp(file, d, passages[d]))}
        warnings, files = made.warnings, made.files
        if masked_identity(documents):
            from glmreport.manuscript.masking.check import check_masking  # slow to import

            warnings += check_masking(documents, finished)
        if comparison and documents[0] in word:
            warnings += _mark_changes(comparison, documents, word[documents[0]], private, files)
        if (private / _TITLE_PAGE).exists():  # after the check, since it is there to name them
            file = (private / _TITLE_PAGE).replace(finished / _SUBMISSION / _TITLE_PAGE)
            files[file] = Origin(documents[0].name, _SUBMISSION)
        extra = Origin(documents[0].name, "post-render")
        files = {f: files.get(f, extra) for f in sorted(finished.rglob("*")) if f.is_file()}
        changed = [c for d in documents for c in since_last_render(made.numbers[d], d, output)]
        history = [original.save(finished) for original in originals.values()]
        history += [save(made.numbers[document], document, finished) for document in documents]
        kinds = (*wanted, _ESTIMATES, *[_SUBMISSION] * submission)
        renewed = [Origin(document.name, kind) for document in documents for kind in kinds]
        warnings += publish(finished, files, renewed, output, history, keep=earlier)
    written = [output / file.relative_to(finished) for file in files]
    words = word_count(originals[documents[0]].paragraphs) if documents[0] in originals else {}
    return Rendered(written, [*dict.fromkeys(warnings)], changed, words)


@dataclass
class _Made:
    files: dict[Path, Origin] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    numbers: dict[Path, list[Statement]] = field(default_factory=dict)


def _make(
    quarto: Quarto,
    documents: list[Path],
    formats: list[str],
    private: Path,
    finished: Path,
    submission: bool,
) -> _Made:
    """Fill `finished`. Quarto sets the manuscript while the supplement's code runs."""
    made = _Made(warnings=[warning for each in documents for warning in _other_kernel(each)])
    calls: dict[Origin, Future[Rendered]] = {}
    notebooks = {}
    pool = ThreadPoolExecutor(usable_cores() + 1)  # since each call spends some time waiting
    try:
        drawings = private / _DRAWINGS if submission else None
        with Kernel(private, documents[0].parent, drawings) as kernel:
            for document in documents:
                with _collecting_estimates(document.parent, private, finished) as estimates:
                    notebook = kernel.run(document, FORMATS[formats[0]].target)
                made.files |= dict.fromkeys(estimates, Origin(document.name, _ESTIMATES))
                job = Job(quarto, document, notebook, PrivateCopy.of(document, notebook), finished)
                for name in formats:
                    home = private / str(len(calls))
                    calls[Origin(document.name, name)] = pool.submit(job.run, FORMATS[name], home)
                if submission and _has_title_page(document):
                    page = (private / _SUBMISSION, private / _TITLE_PAGE)
                    calls[Origin(document.name, _SUBMISSION)] = pool.submit(job.title_page, *page)
                notebooks[document] = notebook
            made.warnings += kernel.warnings
        made.numbers = {document: statements(own) for document, own in notebooks.items()}
        for origin, call in calls.items():
            made.files |= dict.fromkeys(call.result().files, origin)
            made.warnings += call.result().warnings
    finally:
        pool.shutdown(cancel_futures=True)
    for document in documents if drawings else ():
        word = finished / f"{document.stem}.docx"
        figures, warnings = write_figures(word, private / _DRAWINGS, finished / _SUBMISSION)
        made.files |= dict.fromkeys(figures, Origin(document.name, _SUBMISSION))
        made.warnings += warnings
    made.warnings += edit_warnings(documents[0])
    return made


def _has_title_page(document: Path) -> bool:
    settings = read_settings(document)
    return "title" in settings and "supplement-to" not in settings


def _mark_changes(
    earlier: Earlier, documents: list[Path], word: Path, private: Path, files: dict[Path, Origin]
) -> list[str]:
    """Put the marked-up copy beside the Word file, if it is as well masked as that."""
    from glmreport.manuscript.masking.check import check_masking

    (folder := private / _CHANGES).mkdir()
    marked = folder / f"{word.stem}-{_CHANGES}.docx"
    warnings = earlier.mark_changes(word, marked)
    try:
        check_masking(documents, folder)
    except RenderError as error:
        places = str(error).split("\n")[1:-1]
        raise RenderError(
            f"The manuscript is masked, but {earlier.file.name} names an author, and the marked-up "
            "copy would too, so no file was written:\n" + "\n".join(places) + "\nCompare with the "
            "masked file that you submitted, or take the name out of a copy of this one."
        ) from None
    files[marked.replace(word.with_name(marked.name))] = Origin(documents[0].name, _CHANGES)
    return warnings


def _in_order(formats: Iterable[str]) -> list[str]:
    wanted = list(formats)
    for name in wanted or [""]:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    return [name for name in FORMATS if name in wanted]


def find_documents(path: Path) -> list[Path]:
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
