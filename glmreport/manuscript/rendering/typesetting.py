"""From the documents to their files in every format, with Quarto's calls side by side."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from glmreport.environment import usable_cores
from glmreport.manuscript.extension import edit_warnings
from glmreport.manuscript.quarto import Quarto
from glmreport.manuscript.rendering.job import FORMATS, Job, Typeset
from glmreport.manuscript.rendering.private_copy import PrivateCopy
from glmreport.manuscript.rendering.publish import Origin
from glmreport.manuscript.rendering.references import Labels, check_alone, check_known, companion
from glmreport.manuscript.rendering.runner import Runner
from glmreport.manuscript.revision.statements import Statement, statements
from glmreport.manuscript.revision.submission import write_figures
from glmreport.manuscript.settings import read_settings

ESTIMATES, SUBMISSION = "estimates", "submission"
TITLE_PAGE = "title-page.docx"  # within the private folder, until the masking has been checked


@dataclass
class Made:
    """The files, with each document's numbers, and its labels in each format."""

    files: dict[Path, Origin] = field(default_factory=dict)
    labels: dict[tuple[Path, str], Labels] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    numbers: dict[Path, list[Statement]] = field(default_factory=dict)


@dataclass
class Typesetting:
    """Fills `finished`. A file that `is_final` is for a journal."""

    quarto: Quarto
    runner: Runner
    documents: list[Path]
    formats: list[str]
    private: Path
    finished: Path
    submission: bool
    is_final: bool

    def __post_init__(self) -> None:
        self._made = Made(warnings=[w for each in self.documents for w in _other_kernel(each)])
        self._others = {each: companion(each, self.documents) for each in self.documents}
        self._jobs: dict[Path, Job] = {}
        self._calls: dict[tuple[Path, str], Future[Typeset]] = {}
        self._pool = ThreadPoolExecutor(usable_cores() + 1)  # each call spends some time waiting

    def make(self) -> Made:
        made = self._made
        try:
            drawings = self._start()
            made.numbers = {file: statements(job.notebook) for file, job in self._jobs.items()}
            for (document, name), call in list(self._calls.items()):
                own, theirs = call.result().labels, self._theirs(document, name)
                if not own.agrees_with(theirs):
                    self._typeset(document, name, own.elsewhere(theirs))
            for document, name in self._calls:
                self._collect(document, name)
        finally:
            self._pool.shutdown(cancel_futures=True)
        for document, folder in drawings.items():
            if _has_title_page(document):
                self._jobs[document].title_page(self.private / TITLE_PAGE)
            word = self.finished / f"{document.stem}.docx"
            figures, warnings = write_figures(word, folder, self.finished / SUBMISSION)
            made.files |= dict.fromkeys(figures, Origin(document.name, SUBMISSION))
            made.warnings += warnings
        made.warnings += edit_warnings(self.documents[0])
        return made

    def _start(self) -> dict[Path, Path]:
        """Quarto sets the manuscript while the supplement's code runs.

        For a submission, this gives the folder of each document's drawings.
        """
        drawings, target = {}, FORMATS[self.formats[0]].target
        runs = self.runner.run(self.documents, target, self.private, self.submission)
        with closing(runs):
            for document, results in runs:
                file, notebook = document.file, document.notebook(results)
                copy = PrivateCopy.of(file, notebook)
                job = Job(self.quarto, file, notebook, copy, self.private, self.finished)
                self._jobs[file] = job
                for name in self.formats:
                    own, theirs = Labels.last(file, name), Labels.last(self._others[file], name)
                    self._typeset(file, name, own.elsewhere(theirs))
                if results.drawings:
                    drawings[file] = results.drawings
                self._made.warnings += results.warnings
                for name, data in results.estimates.items():
                    (self.finished / ESTIMATES).mkdir(exist_ok=True)
                    (estimates := self.finished / ESTIMATES / name).write_bytes(data)
                    self._made.files[estimates] = Origin(file.name, ESTIMATES)
        return drawings

    def _typeset(self, document: Path, name: str, elsewhere: dict[str, str]) -> None:
        arguments = self._jobs[document], FORMATS[name], elsewhere
        self._calls[document, name] = self._pool.submit(self.runner.typeset, *arguments)

    def _theirs(self, document: Path, name: str) -> Labels:
        """The labels of a document's companion, from this render if it is in it."""
        other = self._others[document]
        if other in self.documents:
            return self._calls[other, name].result().labels
        return Labels.last(other, name)

    def _collect(self, document: Path, name: str) -> None:
        made, done = self._made, self._calls[document, name].result()
        other, theirs = self._others[document], self._theirs(document, name)
        made.files |= dict.fromkeys(done.files, Origin(document.name, name))
        made.labels[document, name] = done.labels
        is_alone = other not in self.documents
        made.warnings += check_known(document, done.labels, other, theirs, is_alone, self.is_final)
        if other and is_alone:
            made.warnings += check_alone(document, done.labels, other, theirs)
        made.warnings += done.warnings


def _has_title_page(document: Path) -> bool:
    settings = read_settings(document)
    return "title" in settings and "supplement-to" not in settings


def _other_kernel(document: Path) -> list[str]:
    name = read_settings(document).get("jupyter")
    if isinstance(name, dict):
        name = name.get("kernel") or name.get("kernelspec", {}).get("name")
    message = (
        f"{document.name} asks for the Jupyter kernel {name!r}, but its code ran in the Python "
        "that glmreport is installed in."
    )
    return [] if name in (None, "python3", "python") else [message]
