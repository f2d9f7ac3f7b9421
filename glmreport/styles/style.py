"""A journal's conventions, as a value that every table, figure and sentence is given."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from glmreport.typeset import english, numbers
from glmreport.typeset.notation import Notation
from glmreport.typeset.text import italic, plain, subscript


@dataclass(frozen=True)
class Style(Notation):
    """The defaults are APA's. docs/styles.md says what each field does."""

    leading_zero: bool = False
    interval: str = "[{low}, {high}]"
    signed_interval: str = "[{low}, {high}]"

    # Sentences
    estimate: str = "{estimate} {interval}"
    first_estimate: str = "{estimate}, {level} CI {interval}"
    first_in_prose: str = "{estimate} ({level} CI {interval})"
    repeats_level: bool = False
    named_estimate: str = "{symbol} = {estimate}"
    separator: str = ", "
    evidence: str = "{claim}, {statistics}"
    software: str = "{name} {version}{citation}"
    subscript_df: bool = False
    percentages: bool = True

    # Tables and figures
    title_case: bool = True
    estimate_heading: str = "{symbol} [{level} CI]"
    count_heading: str = italic("n")
    quartiles_heading: str = "[quartiles]"
    reference: str = ""
    intervals_are: str = "Values in brackets are"
    abbreviation: str = "{short} = {long}"
    abbreviations_label: str = ""
    known_abbreviations: tuple[str, ...] = ()
    errors_beneath: bool = False
    coefficient_decimals: int = 2
    stars: tuple[float, ...] = ()

    @property
    def p(self) -> str:
        return self.written(italic("p"))

    # A table calls these when it is printed, by which time another notation may be in force.
    def number(self, value: float, decimals: int = 2, bounded: bool = False) -> str:
        with self.in_force():
            return numbers.number(float(value), decimals, bounded and not self.leading_zero)

    def p_value(self, p: float, alpha: float = 0.05) -> str:
        with self.in_force():
            return numbers.p_value(float(p), alpha)

    def threshold(self, alpha: float, decimals: int = 2) -> str:
        """A level of significance, with all its digits and a p value's zero.

        >>> APA.threshold(0.1), APA.threshold(0.005)
        ('.10', '.005')
        """
        places = next((k for k in range(decimals, 12) if abs(round(alpha, k) - alpha) < 1e-13), 12)
        return numbers.number(alpha, places, not self.p_leading_zero)

    def limits(self, low: str, high: str) -> str:
        form = self.signed_interval if "−" in low + high else self.interval
        return form.format(low=low, high=high)

    def like_ranges(self, cells: Iterable[Any]) -> Callable[[Any], Any]:
        """What rewrites a display's cells: if one range gives up its dash for a word, all do."""
        dash, word = (
            form.partition("{low}")[2].partition("{high}")[0]
            for form in (self.interval, self.signed_interval)
        )
        signed = rf"[\d∞]{re.escape(word)}"
        if dash not in ("-", "–") or not any(re.search(signed, str(own)) for own in cells):
            return lambda cell: cell
        dashes = re.compile(rf"(?<=\d){dash}")
        return lambda cell: word.join(dashes.split(cell)) if isinstance(cell, str) else cell

    def with_interval(
        self, estimate: str, interval: str, level: str, first: bool = True, named: bool = False
    ) -> str:
        """An estimate in running text or, if `named`, after its symbol."""
        full = self.first_estimate if named else self.first_in_prose
        form = full if first or self.repeats_level else self.estimate
        return form.format(estimate=estimate, interval=interval, level=level)

    def named(self, symbol: str, estimate: str) -> str:
        """Such as "OR = 2.10". A test statistic or a p value is always a `numbers.equation`."""
        first = symbol.split()[0]  # of which one letter, such as r or b, is algebra
        if estimate[0] in "<>" or (len(plain(first)) == 1 and self.written(first) == first):
            return numbers.equation(symbol, estimate)
        return self.named_estimate.format(symbol=symbol, estimate=estimate)

    def statistics(self, *parts: str) -> str:
        return self.separator.join(filter(None, parts))

    def supported(self, claim: str, *statistics: str) -> str:
        """A clause with the statistics that follow it, if there are any."""
        listed = self.statistics(*statistics)
        return self.evidence.format(claim=claim, statistics=listed) if listed else claim

    @property
    def brackets_statistics(self) -> bool:
        return self.evidence.endswith(")")

    def with_test(self, clause: str, test: str) -> str:
        """A clause that ends in an estimate, whose interval's parenthesis its test may share."""
        if self.brackets_statistics and clause.endswith(")"):
            return f"{self.statistics(clause[:-1], test)})"
        return self.supported(clause, test)

    def statistic(self, symbol: str, value: float, *df: object) -> str:
        """A test statistic with its degrees of freedom.

        >>> APA.statistic("χ²", 21.2, 5)
        'χ²(5) = 21.20'
        """
        each = list(map(str, df))
        degrees = subscript(",".join(each)) if self.subscript_df else f"({', '.join(each)})"
        return f"{symbol}{degrees} = {self.number(value)}"

    def at_reference(self, null: int) -> str:
        """What stands for an estimate at a reference level."""
        return self.reference.format(null=null) or "—"

    def title(self, text: str) -> str:
        return english.title_case(text) if self.title_case else english.capitalized(text)


APA = Style()
