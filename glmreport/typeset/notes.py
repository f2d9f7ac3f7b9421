"""The notes under a table or figure, in APA's order."""

import re
from collections.abc import Iterable

from glmreport.typeset.text import italic, plain, runs

_PROBABILITY = re.compile(r"[*†‡]+\s*p\s*[<≤=]")


def general_note(marked: str) -> str:
    """The note after an italic "Note.", unless the author has already written that."""
    if not marked or re.match(r"Notes?[.:]", plain(marked)):
        return re.sub(r"^Notes?[.:]", italic("Note."), marked)
    return f"{italic('Note.')} {marked}"


def arrange_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """One paragraph each for the general, the specific and the probability notes.

    >>> [plain(note) for note in arrange_notes(["*p < .05.", "Made up.", "Twice."])]
    ['Note. Made up. Twice.', '*p < .05.']
    """
    general: list[str] = []
    specific: list[str] = []
    probability: list[str] = []
    for note in filter(runs, notes):
        if _PROBABILITY.match(plain(note)):
            probability.append(note)
        else:
            (specific if runs(note)[0].superscript else general).append(note)
    paragraphs = general_note(" ".join(general)), " ".join(specific), " ".join(probability)
    return tuple(paragraph for paragraph in paragraphs if paragraph)
