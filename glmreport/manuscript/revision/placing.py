"""Deciding what each edit does to today's source, or why it must be left to the author."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from glmreport.manuscript.revision.alignment import plain, tokens
from glmreport.manuscript.revision.edits import Edit
from glmreport.manuscript.revision.markdown import Unit, literal, printed, write
from glmreport.manuscript.revision.source import Passage
from glmreport.manuscript.revision.tracing import CHANGED, COMPUTED, Span, Trace, Unplaced
from glmreport.manuscript.revision.word import BOLD, ITALIC, OBJECT, Paragraph

UNWRITABLE = "Quarto would read it, or the text around it, as something other than text."
_PROSE = ("text", "list", "quote")
_PHRASE = 4  # words in a row, by which text is known to have moved


@dataclass(frozen=True)
class Replacement:
    """Other units for a span. With `joins`, its passage runs on into the next."""

    span: Span
    units: tuple[Unit, ...] = ()
    joins: bool = False


@dataclass(frozen=True)
class Addition:
    """The lines of a new passage, next to an old one."""

    passage: int
    is_after: bool
    text: str
    kind: str = "text"


Step = Replacement | Addition


def place(edit: Edit, trace: Trace, edits: Sequence[Edit]) -> list[Step]:
    """The steps that make an edit. There are none if the source has it already."""
    if OBJECT in edit.new.text and edit.action == "text":
        raise Unplaced("It adds a picture, an equation or a footnote.")
    if edit.action == "style":
        raise Unplaced("It changes the paragraph's style. Its words were merged, if edited.")
    if edit.action == "look":
        raise Unplaced("It replaces a picture, or changes a font or color. See the Word file.")
    if edit.action == "add":
        return _added(edit, trace, _moved(edit, trace, edits))
    if edit.action == "remove" and (moved := _moved(edit, trace, edits)) is not None:
        return [Replacement(Span(moved, 0, len(trace.passages[moved].units)))]
    pieces = list(_pieces(edit, trace))
    try:
        spans = [trace.span(*piece) for piece in pieces]
    except Unplaced as reason:
        if str(reason) == CHANGED and is_made(edit, trace):
            return []
        raise
    _check_structure(edit, spans, trace.passages)
    passage = trace.passages[spans[0].passage]
    change = _emphasized if edit.action == "emphasis" else _inserted
    steps: list[Step] = []
    for span in spans:
        old = trace.passages[span.passage].units[span.start : span.end]
        new = change(edit, span, passage) if span is spans[0] else []
        hidden = [unit for unit in old if unit.kind == "hidden" and change is _inserted]
        if [*new, *hidden] != old or len(spans) > 1:
            steps.append(Replacement(span, (*new, *hidden), joins=span is not spans[-1]))
    return steps


def is_made(edit: Edit, trace: Trace) -> bool:
    """Whether the source has these words already, as after an earlier merge."""
    first, *more = _pieces(edit, trace)
    return edit.action == "text" and not more and trace.already_has(*first, edit.new.text)


def _pieces(edit: Edit, trace: Trace) -> Iterator[tuple[int, int, int]]:
    """Each paragraph that an edit reaches, with the characters of it that are edited."""
    start, end = edit.start, edit.end
    for paragraph in edit.paragraphs:
        size = len(trace.original.paragraphs[paragraph].text)
        if start <= size and end >= 0:
            yield paragraph, max(start, 0), min(end, size)
        start, end = start - size - 1, end - size - 1


def _check_structure(edit: Edit, spans: list[Span], passages: list[Passage]) -> None:
    first = passages[spans[0].passage]
    if edit.action == "remove" and (first.kind not in (*_PROSE, "heading") or first.suffix.strip()):
        raise Unplaced("It removes a title, a footnote or a heading that has a label.")
    if "\n" in edit.new.text and first.kind not in _PROSE:
        raise Unplaced("It divides text that the source holds as one paragraph.")
    for span, following in pairwise(spans):
        one, other = passages[span.passage], passages[following.passage]
        if one.kind not in _PROSE or not one.adjoins(other):
            raise Unplaced("It joins paragraphs that have something between them in the source.")


def _inserted(edit: Edit, span: Span, passage: Passage) -> list[Unit]:
    """The new text, within any link that holds the text that it replaces or stands in."""
    start, end = (span.start, span.end) if span.start < span.end else (span.start - 1, span.end + 1)
    around = [Unit("", ""), *passage.units, Unit("", "")][start + 1 : end + 1]
    markup = [m for m in around[0].markup if m[0] != "[" or all(m in u.markup for u in around)]
    # The typesetter, not the editor, makes a run-in heading bold.
    imposed = BOLD | ITALIC * (passage.level > 4) if passage.runs_in else 0
    # Emphasis that the author has added since, the editor cannot have meant to remove.
    seen = edit.old.emphasis[0] if edit.old.text else ~0
    return [
        replace(unit, markup=tuple(markup)).emphasized(flags & ~imposed, seen & ~flags)
        for unit, flags in zip(literal(edit.new.text), edit.new.emphasis, strict=True)
    ]


def _emphasized(edit: Edit, span: Span, passage: Passage) -> list[Unit]:
    units = passage.units[span.start : span.end]
    if plain(printed(units)) != plain(edit.old.text):
        raise Unplaced(COMPUTED)
    if passage.runs_in:
        raise Unplaced("It changes the type of a heading.")
    changed = edit.old.emphasis[0] ^ edit.new.emphasis[0]
    add = changed & edit.new.emphasis[0]
    return [unit.emphasized(add, changed & ~add) for unit in units]


def _moved(edit: Edit, trace: Trace, edits: Sequence[Edit]) -> int | None:
    """The passage, if this edit is one end of moving a whole paragraph."""
    text = edit.old.text or edit.new.text
    removed = [e for e in edits if e.action == "remove" and e.old.text == text]
    added = [e for e in edits if e.action == "add" and e.new.text == text]
    if len(removed) == len(added) == 1 and removed[0].old.kind == added[0].new.kind:
        own = trace.sources.get(removed[0].paragraphs[0], [])
        now = trace.today.get(own[0], []) if len(own) == 1 else []
        if len(now) == 1 and sum(now[0] in each for each in trace.today.values()) == 1:
            passage = trace.passages[now[0]]
            if not passage.option and passage.kind != "note":
                return now[0]
    return None


def _added(edit: Edit, trace: Trace, moved: int | None) -> list[Step]:
    new, passages = edit.new, trace.passages
    if new.kind not in (*_PROSE, "heading") or (OBJECT in new.text and moved is None):
        raise Unplaced(
            "It adds to a table, a figure, a footnote, the title page or the references."
        )
    if moved is None:
        copies = [
            sum(plain(text) == plain(new.text) for text in texts)
            for texts in (
                (outline.text for outline in trace.original.outlines),
                (printed(passage.units) for passage in passages),
            )
        ]
        if copies[1] > copies[0]:
            return []
    before, after = (trace.passages_of(edit.paragraphs.start + i) for i in (-1, 0))
    for index, is_after in (*((i, True) for i in before[-1:]), *((i, False) for i in after[:1])):
        beside = passages[index]
        is_barred = beside.option and (moved is not None or new.level or "title" in beside.option)
        if beside.kind in (*_PROSE, "heading") and not is_barred:
            text = _lines(new, beside) if moved is None else passages[moved].source
            return [Addition(index, is_after, text, new.kind)]
    raise Unplaced("It adds a paragraph where there is no typed one before or after it.")


def _lines(new: Paragraph, beside: Passage) -> str:
    pairs = zip(literal(new.text), new.emphasis, strict=True)
    text = write([unit.emphasized(flags) for unit, flags in pairs])
    if text is None:
        raise Unplaced(UNWRITABLE)
    if new.kind == beside.kind != "heading":
        return beside.prefix + text
    indent = " " * (len(beside.prefix) - len(beside.prefix.lstrip())) if beside.option else ""
    marks = {"heading": "#" * new.level + " ", "list": "- ", "quote": "> "}
    return indent + marks.get(new.kind, "") + text


def retyped(edits: Sequence[Edit], trace: Trace) -> Iterator[int]:
    """The edits that take out a citation or a value and that type it again, which would fix it."""
    typed = [_spaced(edit.new.text) if edit.action in ("text", "add") else "" for edit in edits]
    for i, edit in enumerate(edits):
        is_move = edit.action == "remove" and _moved(edit, trace, edits) is not None
        if edit.action in ("text", "remove") and not is_move:
            values = [text for piece in _pieces(edit, trace) for text in trace.unmatched(*piece)]
            for value in (_spaced(text) for text in values if any(map(str.isalnum, text))):
                yield from (k for j, text in enumerate(typed) if value in text for k in (i, j))


def are_one_move(one: Edit, other: Edit) -> bool:
    """Whether either puts in what the other takes out."""
    if not {one.action, other.action} <= {"text", "add", "remove"}:
        return False
    sides = ((one.old.text, other.new.text), (one.new.text, other.old.text))
    return any(
        (a and b and not _phrases(a).isdisjoint(_phrases(b))) or _is_same(a, b) for a, b in sides
    )


def _is_same(one: str, other: str) -> bool:
    return len(one.split()) > 1 and one.split() == other.split()


def _phrases(text: str) -> set[tuple[str, ...]]:
    return set(zip(*(text.split()[i:] for i in range(_PHRASE)), strict=False))


def _spaced(text: str) -> str:
    return f" {' '.join(token for token in tokens(text) if token != ' ')} "
