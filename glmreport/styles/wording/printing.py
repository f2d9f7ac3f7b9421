"""How estimates, intervals and p values are printed."""

import math
from dataclasses import dataclass

import numpy as np

from glmreport.estimands.scenario import Scenario
from glmreport.model import Model
from glmreport.typeset import numbers
from glmreport.uncertainty.estimates import Estimates


@dataclass(frozen=True)
class Printer:
    """Prints estimates with one number of decimals. A `bounded` one has no leading zero."""

    decimals: int = 2
    bounded: bool = False
    confidence: float = 0.95
    #: Whether a value can be near 0 or 1 but not at it, as a predicted probability can.
    open_ended: bool = False
    #: The value that is tested. A limit that excludes it never rounds to it.
    null: float | None = None

    @staticmethod
    def for_predictions(scenario: Scenario, estimates: Estimates) -> "Printer":
        """Enough decimals for two digits of the largest value, and one of the smallest."""
        sizes, bounded = np.abs(np.ravel(estimates.estimate)), scenario.target.is_probability
        sizes = np.minimum(sizes, np.abs(1 - sizes)) if bounded else sizes
        errors = np.ravel(estimates.std_error)
        error = float(np.nanmax(errors))
        places = max(_places(max(sizes.max(), error), 2), _places(2 * error, 1))
        if scenario.target.scale.low == 0:
            places = max(places, numbers.decimals_for([*sizes, *2 * errors], most=places + 1))
        open_ended = bounded and scenario.model.family.link.name != "identity"
        return Printer(places, bounded, scenario.model.settings.level, open_ended)

    @staticmethod
    def for_contrasts(
        model: Model, estimates: Estimates, null: float = 0, bounded: bool = False, fewest: int = 2
    ) -> "Printer":
        """Enough decimals to show the smallest standard error, and the smallest ratio."""
        centre, error = np.ravel(estimates.estimate), np.ravel(estimates.std_error)
        # A ratio's standard error shrinks with the ratio, so that of its log is used.
        error = error / np.minimum(centre, 1) if null else error
        places = numbers.decimals_for(error[np.isfinite(error)])
        places = max(fewest, places, numbers.decimals_for(centre, most=4) if null else 2)
        return Printer(places, bounded, model.settings.level, null=null)

    @staticmethod
    def for_comparison(
        scenario: Scenario, estimates: Estimates, scale: str, fewest: int = 2
    ) -> "Printer":
        bounded = scenario.target.is_probability and scale == "difference"
        return Printer.for_contrasts(
            scenario.model, estimates, int(scale == "ratio"), bounded, fewest
        )

    @property
    def heading(self) -> str:
        return f"{numbers.level(self.confidence)} CI"

    def number(self, value: float) -> str:
        return numbers.number(float(value), self.decimals, self.bounded)

    def estimate(self, value: float) -> str:
        least = 10.0**-self.decimals
        if self.open_ended and 0 <= value < least / 2:
            return f"< {self.number(least)}"
        if self.open_ended and 1 - least / 2 <= value <= 1:
            return f"> {self.number(1 - least)}"
        return self.number(value)

    def interval(self, estimates: Estimates) -> str:
        if math.isnan(estimates.conf_low):
            return ""
        limits = estimates.conf_low, estimates.conf_high
        clear = self.null is not None and not limits[0] <= self.null <= limits[1]
        anchors = [self.null] if clear and self.null is not None else []
        places = (numbers.decimals_for([end], anchors, most=self.decimals + 3) for end in limits)
        low, high = (
            numbers.number(float(end), max(self.decimals, own), self.bounded)
            for end, own in zip(limits, places, strict=True)
        )
        return f"[{low}, {high}]"

    def cell(self, estimates: Estimates) -> str:
        return f"{self.estimate(estimates.estimate)} {self.interval(estimates)}".rstrip()

    def stated(self, estimates: Estimates) -> str:
        """With the level, as at its first use in a paragraph."""
        return f"{self.estimate(estimates.estimate)}, {self.heading} {self.interval(estimates)}"


def p_text(model: Model, p: float, unadjusted: float | None = None) -> str:
    """A *p* value. Where no draw lay beyond the null, the number of draws only bounds it."""
    bound = (unadjusted or p) <= 2 / len(model.inference.points)
    if model.inference.method != "delta" and bound and 0.001 <= p < 0.999:
        return f"< {numbers.number(math.ceil(1_000 * p) / 1_000, 3, bounded=True)}"
    return numbers.p_value(float(p), model.settings.alpha)


def _places(value: float, digits: int) -> int:
    """The decimals, two at least, that show so many significant digits of a value."""
    if not 0 < value < math.inf:
        return 2
    return min(max(2, digits - 1 - math.floor(math.log10(value) + 1e-9)), 12)
