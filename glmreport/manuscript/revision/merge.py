"""Carrying a co-author's edits and comments from a Word file into the source.

The edited file is compared with the record of the render that made it, so tracking makes no
difference but to name the editor. Each edit is then traced to today's source, and made only there.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.cells import joined, read_lines
from glmreport.manuscript.render import find_documents
from glmreport.manuscript.revision.alignment import Group, words
from glmreport.manuscript.revision.edits import Edit, find_edits, group_paragraphs, rewordings
from glmreport.manuscript.revision.history import Original, fingerprint, text_fingerprint
from glmreport.manuscript.revision.placing import (
    Addition,
    Step,
    are_one_move,
    is_made,
    place,
    retyped,
)
from glmreport.manuscript.revision.rewriting import comment_step, splices
from glmreport.manuscript.revision.source import read_passages, spliced
from glmreport.manuscript.revision.tracing import CHANGED, Trace, Unplaced
from glmreport.manuscript.revision.word import OBJECT, Paragraph, WordFile, float_name, read_word

_CONTEXT = 40  # characters on each side of an edit in the list
_LEAST_SHARED = 0.3  # of the words of one file, in another that is an edit of it


@dataclass(frozen=True)
class Unmerged:
    """An edit or comment that is left to the author."""

    author: str
    place: str
    reason: str
    was: str
    now: str

    def __str__(self) -> str:
        sides = [f"    {name}: {text}" for name, text in (("was", self.was), ("now", self.now))]
        return "\n".join([f"{self.author}, {self.place}. {self.reason}", *sides])


@dataclass(frozen=True)
class Merged:
    """How many edits and comments were merged, and the backup of each file that changed."""

    edits: int
    comments: int
    unmerged: list[Unmerged]
    backups: dict[Path, Path]
    list_file: Path | None

    @property
    def summary(self) -> str:
        if not (self.edits or self.comments or self.unmerged):
            return "There is nothing new to merge."
        edits, comments = (
            f"{number} {noun}{'s' * (number != 1)}"
            for number, noun in ((self.edits, "edit"), (self.comments, "comment"))
        )
        left = f" Left for you to make by hand: {len(self.unmerged)}." if self.unmerged else ""
        return f"Merged {edits} and {comments}.{left}"

    @property
    def listing(self) -> str:
        return _listing(self.unmerged)


def merge(path: Path, file: Path, sent: Path | None = None) -> Merged:
    """Merge an edited Word file into the document of the project at `path` that it came from."""
    edited = read_word(file)
    document, trace = _identify(find_documents(path.resolve()), file, edited, sent)
    groups = group_paragraphs(trace.original.paragraphs, edited.paragraphs)
    edits = list(find_edits(trace.original.paragraphs, edited, groups))
    phrases = rewordings(trace.original.paragraphs, edits)
    placed, reasons = _place_all(edits, phrases, trace)
    listed = {i: edits[i] for i in reasons}
    for own, whole in phrases:  # as its editor would see it
        if len({reasons.get(i) for i in own}) == 1 and own[0] in reasons:
            listed = {i: edit for i, edit in listed.items() if i not in own} | {own[0]: whole}
    unmerged = [_unmerged(listed[i], reasons[i], trace) for i in sorted(listed)]
    comments = list(_comments(edited, groups, trace, document, unmerged))

    steps = [*(step for own in placed.values() for step in own), *comments]
    changes = list(splices(steps, trace.passages))
    files = dict.fromkeys(change.file for change in changes)
    contents = {f: spliced(f, [change for change in changes if change.file == f]) for f in files}
    list_file = _unused(document.with_name(f"{document.stem}-unmerged.txt")) if unmerged else None
    if list_file:
        list_file.write_text(f"From {file.name}\n\n{_listing(unmerged)}", encoding="utf-8")
    backups = {source: _unused(source.with_name(f"{source.name}.bak")) for source in contents}
    for source, data in contents.items():
        shutil.copy2(source, backups[source])
        _replace(source.resolve(), data)
    return Merged(sum(map(bool, placed.values())), len(comments), unmerged, backups, list_file)


def _identify(
    documents: list[Path], file: Path, edited: WordFile, sent: Path | None
) -> tuple[Path, Trace]:
    """The document that a Word file came from, and what the file said at first."""
    output = documents[0].parent / "_output"
    first = read_word(sent) if sent else read_word(file, accept=False)
    key = text_fingerprint(first.paragraphs)
    record = Original.load(output, first.stamp or key)
    for document in documents:
        passages = read_passages(document)
        original = record or Original.of(document, first.paragraphs, passages)
        trace = Trace(original, passages)
        if original.document != fingerprint(document.name) or not (record or _resembles(trace)):
            continue
        if not (record or sent or first.stamp == key):
            raise RenderError(
                f"{output.name} has no record of the render that made {file.name}, so the edits in "
                "it cannot be told from your own, and nothing was changed. Name the Word file as "
                "you sent it, with --original SENT.docx."
            )
        old, new = (words(" ".join(p.text for p in f.paragraphs)) for f in (original, edited))
        if len(old & new) >= _LEAST_SHARED * len(old) and edited.paragraphs:
            return document, trace
    names = " or ".join(document.name for document in documents)
    raise RenderError(
        f"{file.name} was not made from {names}, so nothing was changed. Name the file that "
        "your co-author sent back, and the project that it was rendered from."
    )


def _resembles(trace: Trace) -> bool:
    """Whether a file has the source's title and most of its paragraphs."""
    found = {i for chain in trace.sources.values() for i in chain}
    missing = [o for i, o in enumerate(trace.original.outlines) if i not in found]
    return len(found) > len(missing) and all(outline.option != "title" for outline in missing)


def _place_all(
    edits: list[Edit], phrases: list[tuple[list[int], Edit]], trace: Trace
) -> tuple[dict[int, list[Step]], dict[int, str]]:
    """The steps of each edit that can be made, and the reason for each that cannot."""
    reasons = dict.fromkeys(
        retyped(edits, trace), "It moves a computed value or a citation, which would become text."
    )
    placed: dict[int, list[Step]] = {}
    for i, edit in enumerate(edits):
        try:
            placed[i] = place(edit, trace, edits)
        except Unplaced as reason:
            reasons.setdefault(i, str(reason))
    for own, whole in phrases:  # Half of a rewording would not be English.
        if any(reasons.get(i) == CHANGED for i in own):
            is_done = is_made(whole, trace)
            placed |= {i: [] for i in own}
            reasons = {i: reason for i, reason in reasons.items() if i not in own}
            reasons |= {} if is_done else dict.fromkeys(own, CHANGED)
    while True:
        # Half of a move would lose the text, or repeat it.
        halves = [i for i in placed if any(are_one_move(edits[i], edits[j]) for j in reasons)]
        reasons = dict.fromkeys(halves, "It is part of a move that could not be merged.") | reasons
        placed = {i: steps for i, steps in placed.items() if i not in reasons}
        faults = _faults(placed, trace)
        if not (faults or halves):
            return placed, reasons
        reasons |= faults


def _faults(placed: dict[int, list[Step]], trace: Trace) -> dict[int, str]:
    """The edits that cannot be written together with the others in their passages."""

    def passage(step: Step) -> int:
        return step.passage if isinstance(step, Addition) else step.span.passage

    faults: dict[int, str] = {}
    accepted: list[Step] = []
    for i, steps in placed.items():
        own = set(map(passage, steps))
        try:
            list(splices([*(s for s in accepted if passage(s) in own), *steps], trace.passages))
            accepted += steps
        except Unplaced as reason:
            faults[i] = str(reason)
    return faults


def _comments(
    edited: WordFile, groups: list[Group], trace: Trace, document: Path, unmerged: list[Unmerged]
) -> Iterator[Step]:
    source = joined(read_lines(document))
    rendered = {j: old.stop - 1 for old, new in groups for j in new}
    for comment in edited.comments:
        paragraph = rendered.get(comment.paragraph, len(trace.original.paragraphs) - 1)
        earlier = trace.original.paragraphs[: paragraph + 1]
        is_apart = earlier and earlier[-1].kind in ("table", "float", "reference")
        where = _under(earlier, is_in_float=True) if is_apart else ""
        try:
            if (step := comment_step(comment, paragraph, where, trace)).text not in source:
                yield step
        except Unplaced as reason:
            unmerged.append(
                Unmerged(comment.author, "in a comment", str(reason), comment.about, comment.text)
            )


def _unmerged(edit: Edit, reason: str, trace: Trace) -> Unmerged:
    paragraphs, index = trace.original.paragraphs, edit.paragraphs.start
    text = "\n".join(paragraphs[i].text for i in edit.paragraphs)
    reach = len(text) if edit.old.kind == "table" else _CONTEXT
    before, after = text[: edit.start], text[edit.end :]
    before = before if len(before) <= reach else "…" + before[-reach:].partition(" ")[2]
    after = after if len(after) <= reach else after[:reach].rpartition(" ")[0] + "…"
    was, now = (
        (before + side.text + after).replace("\n", " ¶ ").replace(OBJECT, "□") or "(nothing)"
        for side in (edit.old, edit.new)
    )
    if edit.action == "emphasis":
        reason += f" It changes the type of “{edit.old.text}”."
    if own := trace.passages_of(index if edit.paragraphs else -1):
        return Unmerged(edit.author, trace.passages[own[0]].lines[0].place, reason, was, now)
    is_in_float = edit.old.kind in ("table", "float") or edit.new.kind == "table"
    place = _under(paragraphs[: index + bool(edit.paragraphs)], is_in_float)
    return Unmerged(edit.author, f"under “{place}”" if place else "at the start", reason, was, now)


def _under(paragraphs: list[Paragraph], is_in_float: bool) -> str:
    """The last heading among these, or the last float's name."""
    for each in reversed(paragraphs):
        if each.kind in ("heading", "title"):
            return each.text
        if is_in_float and each.style == "float number":
            return float_name(each.text)
    return ""


def _listing(unmerged: list[Unmerged]) -> str:
    return "\n\n".join(map(str, unmerged)) + "\n"


def _unused(file: Path) -> Path:
    names = (file.with_stem(f"{file.stem}-{n}") if n > 1 else file for n in count(1))
    return next(name for name in names if not name.exists())


def _replace(file: Path, data: bytes) -> None:
    """In one step, so that no failure leaves half a manuscript."""
    draft = _unused(file.with_name(f".{file.name}.merging"))
    try:
        draft.write_bytes(data)
        shutil.copymode(file, draft)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)
