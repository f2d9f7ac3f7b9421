"""The shape of a view's curves, at the point estimates."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimands.view import View


@dataclass(frozen=True)
class Curves:
    """`values` is (groups, points, categories) along `axis`, which includes the view's points."""

    axis: Array
    values: Array

    @staticmethod
    def of(view: View) -> "Curves":
        axis = view.axis(41 if view.scenario.covariates == "observed" else 201)
        return Curves(axis, view.at_estimates().along(axis).estimate)

    def between(self, low: float, high: float) -> "Curves":
        inside = (low <= self.axis) & (self.axis <= high)
        return Curves(self.axis[inside], self.values[:, inside])


def turns(values: Array, least: float) -> list[int]:
    """The peaks and troughs from which a curve moves by more than `least` on both sides."""
    found: list[int] = []
    low = high = heading = 0
    for place, value in enumerate(values):
        low, high = place if value < values[low] else low, place if value > values[high] else high
        if heading >= 0 and values[high] - value > least:
            found += [high] * (heading > 0)
            heading, low = -1, place
        elif heading <= 0 and value - values[low] > least:
            found += [low] * (heading < 0)
            heading, high = 1, place
    return found


def steepest(axis: Array, values: Array) -> tuple[Array, float]:
    """The size of the slope on each stretch of a curve, and where it is largest."""
    slopes = np.abs(np.diff(values) / np.diff(axis))
    return slopes, float(axis[slopes.argmax() : slopes.argmax() + 2].mean())
