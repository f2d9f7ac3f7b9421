"""Estimates in a paragraph, of which only the first names its interval's level."""

import math

from glmreport.results.estimates import Estimates
from glmreport.styles.printing import Printer
from glmreport.typeset.numbers import equation, level


class Stating:
    """Call it in the order of reading."""

    def __init__(self) -> None:
        self._first = True

    def __call__(self, symbol: str, printer: Printer, estimates: Estimates) -> str:
        """With a symbol, as an equation; without one, as running text."""
        style, first = printer.style, self._first
        text = printer.estimate(estimates.estimate) if symbol else printer.quoted(estimates)
        if not math.isnan(estimates.conf_low):
            self._first = False
            opening = style.first_estimate if symbol else style.first_in_prose
            text = (opening if first else style.estimate).format(
                estimate=text,
                level=level(printer.method.level),
                interval=printer.interval(estimates),
            )
        return equation(symbol, text) if symbol else text
