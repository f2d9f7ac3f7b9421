"""The parts of a note that each journal words in its own way: abbreviations, and stars."""

import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glmreport.results.family import Ratio
from glmreport.styles.style import Style
from glmreport.typeset.english import series
from glmreport.typeset.text import plain, superscript

#: An abbreviation or a symbol, with its meaning.
Term = tuple[str, str]
CI: Term = "CI", "confidence interval"
CRITERIA = {
    "aic": ("AIC", "Akaike information criterion"),
    "bic": ("BIC", "Bayesian information criterion"),
}


def abbreviations(terms: Iterable[Term], style: Style) -> str:
    """A list under a label is alphabetical."""
    own = [term for term in dict.fromkeys(terms) if plain(term[0]) not in style.known_abbreviations]
    if label := style.abbreviations_label:
        own.sort(key=lambda term: plain(term[0]).casefold())
        label = label if own[1:] else label.replace("s:", ":")
    listed = "; ".join(style.abbreviation.format(short=short, long=long) for short, long in own)
    return f"{label} {listed}.".lstrip() if own else ""


def ratio_terms(ratios: Iterable[Ratio | None]) -> list[Term]:
    names: dict[str, list[str]] = {}
    for ratio in filter(None, dict.fromkeys(ratios)):
        names.setdefault(ratio.symbol, []).append(ratio.name)
    return [(symbol, series(own, "or")) for symbol, own in names.items()]


@dataclass(frozen=True)
class Stars:
    """Marks for `levels` of significance, the highest level first."""

    levels: Sequence[float]
    style: Style

    @property
    def are_letters(self) -> bool:
        return self.style.lettered_notes and not self.style.stars

    def _mark(self, count: int) -> str:
        letter = superscript(string.ascii_lowercase[count - 1])
        return letter if self.are_letters and count else "*" * count

    def of(self, p: float) -> str:
        return self._mark(sum(p < level for level in self.levels))

    def notes(self) -> list[str]:
        gap = " " if self.are_letters else ""
        return [
            f"{self._mark(count)}{gap}{self.style.p} < {self.style.threshold(level)}."
            for count, level in enumerate(self.levels, 1)
        ]
