"""How estimates, intervals and p values are printed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from glmreport.results.coefficients import Coefficients
from glmreport.results.estimates import Estimates, Method
from glmreport.results.predictions import Estimate, OnGrid
from glmreport.results.tests import Test
from glmreport.styles.style import Style
from glmreport.typeset import numbers
from glmreport.typeset.text import italic

_MOST_SHARED = 3
_COARSE_WIDTH = 40
_BOUNDS = {"<": "less than ", ">": "more than "}


def _is_coarse(estimates: Estimates) -> bool:
    """Whether decimals would only be noise, as cents are on a salary."""
    # A few wild resamples can inflate a standard error, but not an interval.
    width = np.subtract(estimates.conf_high, estimates.conf_low)
    return bool(
        np.all(width >= _COARSE_WIDTH) and np.max(np.abs(estimates.estimate)) >= _COARSE_WIDTH
    )


@dataclass(frozen=True)
class Printer:
    """Prints estimates with one number of decimals. A `bounded` one cannot exceed 1."""

    style: Style
    method: Method
    decimals: int = 2
    bounded: bool = False
    #: Whether a value can be near 0 or 1 but not at it, as a predicted probability can.
    open_ended: bool = False
    #: The value that is tested.
    null: float | None = None
    #: Whether a proportion is printed in hundredths, and the sign that follows each number.
    hundredths: bool = False
    sign: str = ""

    @staticmethod
    def for_predictions(result: OnGrid | Estimate, style: Style) -> "Printer":
        bounded, decimals = (
            result.quantity.is_probability,
            result.quantity.decimals(result.estimates),
        )
        open_ended = bounded and result.model.family.link != "identity"
        decimals *= not _is_coarse(result.estimates)
        return Printer(style, result.method, decimals, bounded, open_ended)

    @staticmethod
    def for_contrasts(result: OnGrid | Estimate, style: Style, scale: str) -> "Printer":
        bounded = result.quantity.is_probability and scale == "difference"
        return Printer(style, result.method, 2, bounded).suited(result.estimates, scale == "ratio")

    @staticmethod
    def for_coefficients(result: Coefficients, style: Style, ratios: bool = False) -> "Printer":
        """What a table's rows share. One in small units takes more decimals when `suited` to it."""
        least = 2 if ratios else style.coefficient_decimals
        plain = Printer(style, result.method, least, null=int(ratios))
        base = result.model.family.log_base
        rows = (row.estimates for row in result.rows if row.readable or not ratios)
        needed = (plain.suited(own.exp(base) if ratios else own, ratios).decimals for own in rows)
        return replace(plain, decimals=max((n for n in needed if n <= _MOST_SHARED), default=least))

    def suited(self, estimates: Estimates, is_ratio: bool = False) -> "Printer":
        """For comparisons: with decimals enough for the smallest standard error and ratio."""
        centre, error = np.ravel(estimates.estimate), np.ravel(estimates.std_error)
        # A ratio's standard error shrinks with the ratio, so that of its log is used.
        error = error / np.minimum(centre, 1) if is_ratio else error
        places = max(
            self.decimals,
            numbers.decimals_for(error[np.isfinite(error)]),
            numbers.decimals_for(centre, most=4) if is_ratio else 2,
        )
        sides = np.abs([np.ravel(estimates.conf_low), np.ravel(estimates.conf_high)] - centre)
        is_noise = _is_coarse(estimates) or np.all(sides >= _COARSE_WIDTH)
        places *= is_ratio or not is_noise
        return replace(self, decimals=places, null=int(is_ratio))

    def for_slope(self, estimates: Estimates, is_ratio: bool = False) -> "Printer":
        """A standard error under 0.01 gets a third decimal, since 0.01 could be twice it."""
        own, error = self.suited(estimates, is_ratio), np.ravel(estimates.std_error)
        error = error / np.ravel(estimates.estimate) if is_ratio else error
        return replace(own, decimals=max(own.decimals, 3)) if (0 < error.min() < 0.01) else own

    def in_prose(self) -> "Printer":
        percent = self.bounded and self.style.percentages
        return replace(self, hundredths=True, sign=self.style.percent) if percent else self

    def for_differences(self, estimates: Estimates) -> "Printer":
        own = self.suited(estimates)
        is_whole = not self.decimals and np.max(np.abs(estimates.estimate)) >= 10
        decimals = 0 if is_whole else own.decimals or self.decimals
        return replace(own, decimals=decimals, open_ended=False, sign="")

    @property
    def heading(self) -> str:
        return f"{self._level} CI"

    @property
    def _level(self) -> str:
        """A heading has no room for "percent"."""
        return f"{100 * self.method.level:g}%"

    def headed(self, symbol: str) -> str:
        """The heading of estimates with their intervals."""
        return self.style.estimate_heading.format(symbol=symbol, level=self._level)

    def number(self, value: float, decimals: int = 0) -> str:
        places = max(self.decimals, decimals)
        if self.hundredths:
            return self.style.number(100 * value, places - 2) + self.sign
        return self.style.number(value, places, self.bounded)

    def quoted(self, estimates: Estimates) -> str:
        """An estimate in running text."""
        text = self.estimate(estimates.estimate)
        if self.hundredths and not self.sign:
            return f"{text} percentage {'point' if text.lstrip('−') == '1' else 'points'}"
        return _BOUNDS[text[0]] + text[1:].lstrip() if text[0] in _BOUNDS else text

    def estimate(self, value: float) -> str:
        least = 10.0**-self.decimals
        if self.open_ended and 0 <= value < least / 2:
            return numbers.bound("<", self.number(least))
        if self.open_ended and 1 - least / 2 <= value <= 1:
            return numbers.bound(">", self.number(1 - least))
        return self.number(value)

    def interval(self, estimates: Estimates, signed: Callable[[str], str] = str) -> str:
        if math.isnan(estimates.conf_low):
            return ""
        limits = estimates.conf_low, estimates.conf_high
        clear = self.null is not None and not limits[0] <= self.null <= limits[1]
        # A limit never rounds to 0, which would hide its sign, nor to a 1 that it excludes.
        anchors = [] if self.null is None else [0, self.null] if clear else [0]
        most = self.decimals + 3 if self.decimals else 0
        places = [numbers.decimals_for([end], anchors, most) for end in limits]
        # A sign is repeated with each limit, but a word is not.
        printer = self if len(self.sign) < 2 else replace(self, sign="")
        return self.style.limits(*map(signed, map(printer.number, limits, places)))

    def cell(self, estimates: Estimates) -> str:
        text, interval = self.estimate(estimates.estimate), self.interval(estimates)
        return self.style.estimate.format(estimate=text, interval=interval) if interval else text

    def stated(self, estimates: Estimates) -> str:
        """With the level, as at its first use in a paragraph."""
        return self.style.first_estimate.format(
            estimate=self.estimate(estimates.estimate),
            level=numbers.level(self.method.level),
            interval=self.interval(estimates),
        )

    def p(self, p: float, unadjusted: float | None = None) -> str:
        """Where no draw lay beyond the null, the number of draws only bounds a p value."""
        if (unadjusted or p) <= self.method.least_p and 0.001 <= p < 0.999:
            return numbers.bound("<", self.style.threshold(math.ceil(1_000 * p) / 1_000, 3))
        return self.style.p_value(p, self.method.alpha)

    def test(self, estimates: Estimates) -> str:
        return numbers.equation(self.style.p, self.p(estimates.p_value))

    def statistic(self, test: Test, sign: float = 0) -> str:
        """Such as "χ²(5) = 21.20" or "F(2, 117) = 3.10". An estimate's `sign` asks for its t."""
        if math.isinf(test.df_residual):
            return self.style.statistic("χ²", test.statistic, test.df)
        df = f"{test.df_residual:.1f}".removesuffix(".0")
        if sign and test.df == 1:
            t = math.copysign(math.sqrt(test.statistic), sign)
            return self.style.statistic(italic("t"), t, df)
        return self.style.statistic(italic("F"), test.statistic, test.df, df)

    def tested(self, test: Test) -> str:
        """The statistic and its p value, which is named if it comes from draws instead."""
        source = f"{self.method.name} " if self.method.draws and test.df == 1 else ""
        p = numbers.equation(self.style.p, self.p_of(test))
        return self.style.statistics(self.statistic(test), source + p)

    def p_of(self, test: Test) -> str:
        """Only the p value of a single combination is counted from draws."""
        if test.df == 1:
            return self.p(test.p_value)
        return self.style.p_value(test.p_value, self.method.alpha)
