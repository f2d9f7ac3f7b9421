"""The part of a journal's style that holds for any number, symbol or note, whoever wrote it.

Words for a model's values are made far from any `Style`, so the notation is in force for as long
as a result is being shown. Results are computed outside that time, and never depend on it.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from glmreport.typeset.english import capitalized
from glmreport.typeset.text import italic, with_digits, with_symbols


@dataclass(frozen=True)
class Notation:
    """The defaults are APA's. docs/styles.md says what each field does."""

    name: str = "apa"
    thousands: str = ","
    grouped_from: int = 1_000
    words_below: int = 10
    percent: str = "%"
    p_decimals: int = 3
    p_leading_zero: bool = False
    bound: str = "{sign} {number}"
    p_heading: str = italic("p")
    #: What is printed for each of APA's italic symbols and phrases, where that differs.
    symbols: Mapping[str, str] = field(default_factory=dict, hash=False)
    spellings: Mapping[str, str] = field(default_factory=dict, hash=False)
    note_label: str = italic("Note.")
    lettered_notes: bool = False

    def grouped(self, digits: str) -> str:
        """Digits with commas in their thousands, as this notation has them."""
        is_grouped = "," in digits and float(digits.replace(",", "")) >= self.grouped_from
        return digits.replace(",", self.thousands if is_grouped else "")

    def written(self, marked: str, heading: bool = False) -> str:
        """Text with this notation's symbols and spellings."""
        for phrase, spelling in self.spellings.items():
            marked = spelling.join(re.split(rf"(?<!\w){re.escape(phrase)}(?!\w)", marked))
        marked = with_digits(marked, self.grouped)
        text = with_symbols(marked, self.symbols)
        return capitalized(text) if heading and text[:1] != marked[:1] else text

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)


_IN_FORCE = ContextVar("notation", default=Notation())  # noqa: B039
notation = _IN_FORCE.get
