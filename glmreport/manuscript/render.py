"""Rendering a manuscript and its supplement.

Their code runs once, in one kernel that works in the project. Quarto then sets the results in every
format at once, in a private folder. Nothing reaches _output until every file is finished.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from glmreport.errors import RenderError, unknown
from glmreport.manuscript.journal_style import style_of
from glmreport.manuscript.masking.identity import masked_identity
from glmreport.manuscript.quarto import find_quarto
from glmreport.manuscript.rendering.job import FORMATS
from glmreport.manuscript.rendering.publish import Origin, publish
from glmreport.manuscript.rendering.runner import Runner
from glmreport.manuscript.rendering.typesetting import (
    ESTIMATES,
    SUBMISSION,
    TITLE_PAGE,
    Typesetting,
)
from glmreport.manuscript.rendering.workspace import workspace
from glmreport.manuscript.revision.changes import Change, save, since_last_render
from glmreport.manuscript.revision.diff import Earlier
from glmreport.manuscript.revision.history import stamp
from glmreport.manuscript.revision.source import read_passages
from glmreport.manuscript.revision.word_count import word_count

_CHANGES = "changes"


@dataclass(frozen=True)
class Rendered:
    """The files written, what to look into, the numbers that changed, and the word count."""

    files: list[Path]
    warnings: list[str]
    changes: list[Change] | None  # None after a change of style
    words: dict[str, int]


def render(
    path: Path,
    formats: Iterable[str] = ("docx", "pdf", "html"),
    *,
    submission: bool = False,
    earlier: Path | None = None,
    runner: Runner | None = None,
) -> Rendered:
    """Render a folder's manuscript.qmd and supplement.qmd, or one .qmd file, into _output.

    `submission` adds the figures' own files and a title page. `earlier` is a Word file, and adds a
    copy of its document in which the changes since then are tracked.
    """
    wanted = in_order([*formats, *["docx"] * bool(submission or earlier)])
    documents = find_documents(path.resolve())
    comparison = Earlier.read(earlier) if earlier else None
    quarto, output = find_quarto(), documents[0].parent / "_output"
    runner, is_final = runner or Runner(), bool(submission or earlier)
    with workspace(output) as private:
        finished = private / "finished"
        finished.mkdir()
        runner.scripts(quarto, "pre-render", documents, finished)
        styles = {document: style_of(document) for document in documents}
        passages = {document: read_passages(document) for document in documents}
        made = Typesetting(
            quarto, runner, documents, wanted, private, finished, submission, is_final
        ).make()
        runner.scripts(quarto, "post-render", documents, finished)
        word = {d: file for d in documents if (file := finished / f"{d.stem}.docx").is_file()}
        originals = {d: it for d, file in word.items() if (it := stamp(file, d, passages[d]))}
        warnings, files = made.warnings, made.files
        if masked_identity(documents):
            from glmreport.manuscript.masking.check import check_masking  # slow to import

            warnings += check_masking(documents, finished)
        if comparison and word:
            own = max(word, key=lambda document: comparison.likeness_to(word[document]))
            warnings += _mark_changes(comparison, documents, word[own], private, files)
        if (private / TITLE_PAGE).exists():  # after the check, since it is there to name them
            file = (private / TITLE_PAGE).replace(finished / SUBMISSION / TITLE_PAGE)
            files[file] = Origin(documents[0].name, SUBMISSION)
        extra = Origin(documents[0].name, "post-render")
        files = {f: files.get(f, extra) for f in sorted(finished.rglob("*")) if f.is_file()}
        changed = [since_last_render(made.numbers[d], d, output, styles[d]) for d in documents]
        history = [original.save(finished) for original in originals.values()]
        history += [own.save(*key, finished) for key, own in made.labels.items()]
        history += [save(made.numbers[d], d, finished, styles[d]) for d in documents]
        kinds = (*wanted, ESTIMATES, *[SUBMISSION] * submission)
        renewed = [Origin(document.name, kind) for document in documents for kind in kinds]
        warnings += publish(finished, files, renewed, output, history, keep=earlier)
    written = [output / file.relative_to(finished) for file in files]
    words = word_count(originals[documents[0]].paragraphs) if documents[0] in originals else {}
    changes = None if None in changed else [each for own in changed for each in own or ()]
    return Rendered(written, [*dict.fromkeys(warnings)], changes, words)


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
    files[marked.replace(word.with_name(marked.name))] = Origin(f"{word.stem}.qmd", _CHANGES)
    return warnings


def in_order(formats: Iterable[str]) -> list[str]:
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
