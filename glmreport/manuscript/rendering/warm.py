"""Doing again only what a change could affect, so that the files are those of a first render.

The code either runs whole, in a kernel that has run nothing, or not at all. Its results are kept
while the code, the options and every file that it could have read stay the same.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.cells import Cell, Prose, joined, project_root, read_header, read_lines
from glmreport.manuscript.quarto import Quarto
from glmreport.manuscript.rendering.document import Document, Results
from glmreport.manuscript.rendering.inputs import Stamp, accesses, stamp, stamps, walk
from glmreport.manuscript.rendering.job import Format, Job, Typeset
from glmreport.manuscript.rendering.kernel import Kernel
from glmreport.manuscript.rendering.private_copy import names_in
from glmreport.manuscript.rendering.runner import Runner
from glmreport.manuscript.settings import option_sets, project_variables, read_settings, within

_WORDS = ("title", "subtitle", "running-head", "abstract", "keywords", "author-note")
# Code is taken not to read these, unless it was seen to or it names them.
_NOT_DATA = (".bib", ".csl", ".css", ".lua", ".qmd", ".md", ".docx", ".pdf", ".png", ".jpg", ".svg")


@dataclass
class _Kept:
    code: object
    results: list[Results]
    private: Path
    typeset: dict[tuple[Path, Format], tuple[object, Typeset, list[bytes]]] = field(
        default_factory=dict
    )


class WarmRunner(Runner):
    """For the documents in `folder`. Its kernels keep their files in `private`."""

    def __init__(self, folder: Path, private: Path, submission: bool) -> None:
        self._folder, self._private, self._submission = folder, private, submission
        self._seen: dict[Path, Stamp] = {}
        self._known: set[Path] = set()  # to be watched wherever they are
        self._sources: set[Path] = set()
        self._data: set[Path] = set()
        self._suspects: dict[str, set[Path | None]] = {}
        self._modules: list[str] = []
        self._kept: _Kept | None = None
        self._spare: tuple[object, Kernel] | None = None

    def changes(self) -> dict[Path, Stamp]:
        """The files that are not as the last render found them."""
        return _differences(self._seen, self._stamps())

    def accept(self, changes: dict[Path, Stamp]) -> None:
        """Drop whatever these changes could affect."""
        for path, now in changes.items():
            is_edit = now and self._seen.get(path) and path.suffix in _NOT_DATA
            if path in self._data or not (is_edit or path in self._sources):
                self._kept = None
            elif self._kept and path not in self._sources:
                self._kept.typeset.clear()
        self._seen |= changes

    def warm_up(self) -> None:
        """Start the kernel of the next run, which imports the package while nothing is to do."""
        setting = (
            project_variables(project_root(self._folder)),
            stamp(self._folder / "matplotlibrc"),
        )
        if not (self._spare and self._spare[0] == setting and self._spare[1].is_alive):
            self.close()
            for old in set(self._private.iterdir()) - {self._kept and self._kept.private}:
                shutil.rmtree(old, ignore_errors=True)
            home = Path(tempfile.mkdtemp(dir=self._private))
            self._spare = setting, Kernel(home, self._folder, self._submission)
            self._spare[1].warm_up(self._modules)

    def close(self) -> None:
        if self._spare:
            self._spare[1].close()
        self._spare = None

    def scripts(self, quarto: Quarto, stage: str, files: list[Path], finished: Path) -> None:
        if stage not in within(read_settings(files[0]), "project"):
            return
        # A source that changes before it is read has changed in time.
        with self._writing(stage, spared=() if stage == "pre-render" else self._sources) as own:
            super().scripts(quarto, stage, files, finished)
        self.accept(own)

    def run(
        self, files: Sequence[Path], target: str, private: Path, submission: bool
    ) -> Generator[tuple[Document, Results], None, None]:
        self.accept(self.changes())
        lines = [line for file in files for line in read_lines(file)]
        self._sources = {_normal(line.file) for line in lines}
        options = [own for file in files for own in option_sets(file)]
        self._know([*self._sources, *self._named(f"{joined(lines)}\n{options}")])
        documents = [Document.read(file, target) for file in files]
        code = list(map(_code_of, documents))
        if self._kept and self._kept.code == code:
            yield from zip(documents, self._kept.results, strict=True)
            return

        self._kept = None
        self.warm_up()
        assert self._spare
        (_, kernel), self._spare = self._spare, None
        self._data = self._named("\n".join(_python_of(documents))) - self._sources
        results = []
        try:
            with self._writing("code", self._sources, kernel) as own, kernel:
                for document in documents:
                    results.append(kernel.run(document))
                    yield document, results[-1]
        finally:
            self._seen |= own
            self._modules = kernel.modules or self._modules
        with suppress(RenderError):  # The supplement lists the code as it is on the disk.
            if code == [_code_of(Document.read(file, target)) for file in files]:
                self._kept = _Kept(code, results, kernel.private)

    def typeset(self, job: Job, format: Format, elsewhere: dict[str, str]) -> Typeset:
        """A change to the words of one document leaves the other's files as they were."""
        self._know(job.copy.files)
        headers = [joined(read_header(f)) for f in sorted(job.copy.files) if f.suffix == ".qmd"]
        text = job.notebook or joined(read_lines(job.document))
        key = text, headers, stamp(job.document), date.today()
        kept = self._kept.typeset if self._kept else {}
        earlier = kept.get((job.document, format))
        if earlier and earlier[0] == key and earlier[1].labels.took(elsewhere):
            return earlier[1].written_again(earlier[2], job.finished)
        done = super().typeset(job, format, elsewhere)
        if self._kept:
            contents = [file.read_bytes() for file in done.files]
            self._kept.typeset[job.document, format] = key, done, contents
        return done

    @contextmanager
    def _writing(
        self, stage: str, spared: Collection[Path], kernel: Kernel | None = None
    ) -> Iterator[dict[Path, Stamp]]:
        """Gives, at its end, the changes that need no further render.

        A file that changed meanwhile was either saved by the author or written by this stage. Where
        Python did not show which, it is the stage's if it changed the last time too.
        """
        own: dict[Path, Stamp] = {}
        before = self._stamps()
        try:
            yield own
        finally:
            changed, earlier = _differences(before, self._stamps()), self._suspects.get(stage, ())
            # A new file's name may hold the time, so all new ones count as one, None.
            signs = {path: {path, path if path in before else None} for path in changed}
            self._suspects[stage] = set().union(*signs.values())
            own |= {p: changed[p] for p in changed.keys() - spared if signs[p] & set(earlier)}
            own |= self._accessed(kernel) if kernel else {}

    def _accessed(self, kernel: Kernel) -> dict[Path, Stamp]:
        """Each file that the code read, as it was then, and each that it wrote, as it is now."""
        root, read, written = project_root(self._folder), {}, set()
        for name, how, own in accesses(kernel.private):
            path = Path(name)
            is_busy = path == Path(tempfile.gettempdir()) or path.is_relative_to(root)
            if path.is_relative_to(self._folder / "_output") or (is_busy and path.is_dir()):
                continue
            if how == "write":
                written |= {path, path.parent}
            elif own and not (stamp(path) or self._seen.get(path)):
                continue  # a temporary file of the code's own
            elif how == "read" or path not in self._sources:
                read[path] = own
        self._data |= read.keys()
        self._known |= read.keys()
        now = self._stamps()
        return read | {path: now.get(path) for path in written}

    def _named(self, text: str) -> set[Path]:
        """The files that a text names. Python does not see a compiled library open one."""
        paths = (self._folder / os.path.expanduser(name) for name in names_in(text))
        return {_normal(path) for path in paths if os.path.isfile(path)}

    def _know(self, paths: Iterable[Path]) -> None:
        for path in set(paths) - self._known:
            self._seen.setdefault(path, stamp(path))
            self._known.add(path)

    def _stamps(self) -> dict[Path, Stamp]:
        project = (file for _, files in walk(project_root(self._folder)) for file in files)
        output = self._folder / "_output"
        found = stamps({*project, *(p for p in [*self._known] if not p.is_relative_to(output))})
        printed = set()  # the files that this program's own messages go to
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                printed.add(os.fstat(stream.fileno()).st_ino or None)
        return {path: own for path, own in found.items() if own and own[-1] not in printed}


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _differences(old: dict[Path, Stamp], new: dict[Path, Stamp]) -> dict[Path, Stamp]:
    return {path: new.get(path) for path in {*old, *new} if old.get(path) != new.get(path)}


def _python_of(documents: list[Document]) -> Iterator[str]:
    for document in documents:
        yield from (code for _, code in document.abstract_expressions)
        for part in document.body:
            yield from [part.code] if isinstance(part, Cell) else (c for _, c in part.expressions)


def _code_of(document: Document) -> object:
    """All of a document that its results could depend on, in order, and none of its words."""
    steps: list[object] = []
    for part in document.body:
        if isinstance(part, Cell):
            steps.append([part.lines[0].file, part.indent, joined(part.option_lines), part.code])
        elif part.expressions:  # those within a comment run, but are not listed
            both: list[Prose] = [part, part.without_comments()]
            steps.append([[code for _, code in own.expressions] for own in both])
    options = [
        {key: value for key, value in own.items() if key not in _WORDS}
        for _, own in option_sets(document.file)
    ]
    return document.file, steps, [code for _, code in document.abstract_expressions], options
