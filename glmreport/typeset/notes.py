"""The notes under a table or figure, in a journal's order."""

import re
import string
from collections.abc import Iterable
from dataclasses import replace

from glmreport.typeset.grid import Grid, Line, Row
from glmreport.typeset.notation import notation
from glmreport.typeset.text import join, plain, runs, superscript

_PROBABILITY = re.compile(r"[*†‡]+\s*[pP]\s*[<≤=]")
_ABBREVIATIONS = re.compile(r"Abbreviations?:")


def general_note(marked: str) -> str:
    """The note after its label, such as "Note.", unless the author has written one in italics."""
    label, bare = notation().note_label, re.sub(r"^Notes?[.:] *", "", marked)
    if not bare or re.match(r"Notes?[.:]", plain(bare)) or bare.startswith(label):
        return bare
    return f"{label} {bare}"


def _mark(note: str) -> str:
    first = runs(note)[0]
    return first.text.strip() if first.superscript else ""


def arrange_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """One paragraph each for the general, the specific and the probability notes.

    >>> [plain(note) for note in arrange_notes(["*p < .05.", "Made up.", "Twice."])]
    ['Note. Made up. Twice.', '*p < .05.']
    """
    _, general, specific, probability = _kinds(notes, apart=False)
    paragraphs = general_note(" ".join(general)), " ".join(specific), " ".join(probability)
    return tuple(paragraph for paragraph in paragraphs if paragraph)


def _kinds(notes: Iterable[str], apart: bool) -> tuple[list[str], ...]:
    """Abbreviations, if they stand `apart`; then the general, specific and probability notes."""
    kinds: tuple[list[str], ...] = [], [], [], []
    for note in filter(runs, notes):
        is_list = apart and _ABBREVIATIONS.match(plain(note))
        kind = 0 if is_list else 3 if _PROBABILITY.match(plain(note)) else 2 if _mark(note) else 1
        kinds[kind].append(note)
    return kinds


def with_lettered_notes(grid: Grid) -> Grid:
    """AMA's notes: abbreviations, then a line for each letter. The general note is the title's."""
    abbreviations, general, specific, probability = _kinds(grid.notes, apart=True)
    whole, mark = (
        general_note(" ".join(general)),
        superscript("a") if general and grid.title else "",
    )
    old = dict.fromkeys(filter(str.isalpha, map(_mark, specific)))
    new = dict(zip(old, string.ascii_lowercase[bool(mark) :], strict=False))

    def lettered(marked: str) -> str:
        return join(
            replace(run, text="".join(new.get(each, each) for each in run.text))
            if run.superscript and set(run.text) <= {*new, ",", " "}
            else run
            for run in runs(marked)
        )

    def row(cells: Row) -> Row:
        return tuple(
            replace(cell, lines=tuple(Line(lettered(line.marked)) for line in cell.lines))
            for cell in cells
        )

    notes = (
        *abbreviations,
        f"{mark} {whole}".strip(),
        *map(lettered, specific),
        " ".join(probability),
    )
    title = lettered(grid.title)
    if mark and runs(title)[-1].superscript:
        mark = superscript(",a")
    return replace(
        grid,
        title=title + mark,
        head=tuple(map(row, grid.head)),
        body=tuple(map(row, grid.body)),
        notes=tuple(filter(None, notes)),
    )
