"""A journal's conventions, as a value that every table, figure and sentence is given."""

from dataclasses import dataclass

from glmreport.typeset import english, numbers
from glmreport.typeset.text import italic


@dataclass(frozen=True)
class Style:
    """The defaults are APA's."""

    #: Whether a number that cannot exceed 1 has a zero before its point.
    leading_zero: bool = False
    p: str = italic("p")
    interval: str = "[{low}, {high}]"
    #: An estimate with its interval, and the same with its level, as at a paragraph's first use.
    estimate: str = "{estimate} {interval}"
    first_estimate: str = "{estimate}, {level} CI {interval}"
    first_in_prose: str = "{estimate} ({level} CI {interval})"
    #: Whether the prose gives probabilities as percentages.
    percentages: bool = True
    #: What a table's note calls its intervals.
    intervals_are: str = "Values in brackets are"
    title_case: bool = True

    def number(self, value: float, decimals: int = 2, bounded: bool = False) -> str:
        return numbers.number(float(value), decimals, bounded and not self.leading_zero)

    def p_value(self, p: float, alpha: float = 0.05) -> str:
        text = numbers.p_value(float(p), alpha)
        return text.replace(".", "0.") if self.leading_zero else text

    def title(self, text: str) -> str:
        return english.title_case(text) if self.title_case else english.capitalized(text)


APA = Style()
