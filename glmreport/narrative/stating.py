"""Estimates in a paragraph, of which only the first names its interval's level."""

import math

from glmreport.results.estimates import Estimates
from glmreport.styles.printing import Printer
from glmreport.typeset.numbers import equation, level


class Stating:
    """Call it in the order of reading."""

    def __init__(self) -> None:
        self._first = True

    def __call__(
        self, symbol: str, printer: Printer, estimates: Estimates, in_text: bool = False
    ) -> str:
        """With a symbol, as a statistic; without one, as running text.

        A statistic that is `in_text` is part of its sentence, and so is an equation in any style.
        """
        style, first = printer.style, self._first
        if in_text and style.brackets_statistics:
            return equation(symbol, self("", printer, estimates))
        text = printer.estimate(estimates.estimate) if symbol else printer.quoted(estimates)
        if not math.isnan(estimates.conf_low):
            self._first = False
            its = printer.interval(estimates), level(printer.method.level)
            text = style.with_interval(text, *its, first, named=bool(symbol))
        return style.named(symbol, text) if symbol else text
