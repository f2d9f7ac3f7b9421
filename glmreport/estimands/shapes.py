"""What can be claimed of one curve's shape: its turns, and the changes along its two halves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.special import fdtri

from glmreport.design import Array
from glmreport.estimands.scenario import Side
from glmreport.estimands.term_tests import wald
from glmreport.estimands.view import View
from glmreport.families.links import DIFFERENCE
from glmreport.results.effects import LEAST_LEG, Legs
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Setting
from glmreport.uncertainty.inference import Approximation, Distribution


@dataclass(frozen=True, eq=False)
class Shape:
    """One group's estimates of one category, at close values along the `axis`."""

    view: View
    group: Setting
    category: int
    axis: Array
    curve: Array

    @staticmethod
    def of(view: View, group: Setting, category: int, start: float, end: float) -> "Shape":
        digits = 1 - math.floor(math.log10(end - start))
        axis = np.linspace(start, end, 41 if view.scenario.covariates == "observed" else 201)
        inner = _near_data(axis[1:-1].round(digits), view.variable.numbers, (end - start) / 40)
        axis = np.unique([start, *inner.clip(start, end), end])
        grid = view.frame([group | {view.focal: at} for at in axis])
        return Shape(view, group, category, axis, view.scenario.point_estimates(grid)[:, category])

    def wavers(self, start: float, end: float) -> bool:
        """Whether it doubles back too far between two values to be called a rise or a fall."""
        part = self.curve[(self.axis >= start) & (self.axis <= end)]
        rising = part * np.sign(part[-1] - part[0])
        setback = np.max(np.maximum.accumulate(rising) - rising)
        return bool(setback > LEAST_LEG / 2 * np.ptp(self.curve))

    @property
    def ends_furthest(self) -> bool:
        """Whether it ends at its extreme, having covered most of its range."""
        gained = (self.curve - self.curve[0]) * np.sign(self.curve[-1] - self.curve[0])
        return bool(gained[-1] == gained.max() and gained[-1] >= 0.8 * np.ptp(self.curve))

    def turns(self, hypothesis: Array) -> list[float]:
        """A turn has a significant change on both sides by Scheffé's criterion.

        That holds for every contrast of the parameters in the `hypothesis`, and so for any search.
        """
        model, axis, curve = self.view.model, self.axis, self.curve
        test, alpha = wald(model, hypothesis), model.settings.alpha
        least = np.sqrt(test.df * fdtri(test.df, min(test.df_residual, 1e8), 1 - alpha))

        @cache
        def strength(first: int, last: int) -> float:
            if abs(curve[last] - curve[first]) < LEAST_LEG * np.ptp(curve):
                return abs(curve[last] - curve[first]) / np.ptp(curve) - 1
            change = self._rough(axis[[first, last]], np.array([[-1, 1]]))
            return float(np.nanmin(np.abs(change.estimate) / change.std_error))

        stops = [0, *_extremes(curve), len(axis) - 1]
        while len(stops) > 2:
            weakest, leg = min((strength(*own), k) for k, own in enumerate(pairwise(stops)))
            if weakest >= least:
                break
            del stops[max(leg, 1) : min(leg + 2, len(stops) - 1)]
        return list(axis[stops[1:-1]].tolist())

    def legs(self, points: Sequence[float]) -> Legs | None:
        """Those between three points, unless one doubles back or is in doubt."""
        (first, second), alpha = np.diff(points), self.view.model.settings.alpha
        weights = np.array([[-1, 1, 0], [0, -1, 1]])
        rough = self._rough(points, np.vstack([weights, weights[1] / second - weights[0] / first]))
        found, bend = [], rough[0, 2]
        for k, ends in enumerate(pairwise(points)):
            leg = replace(rough[0, k], p_value=np.nanmax(rough.p_value[:, k], initial=0))
            if self.wavers(*ends):
                return None
            if bend.p_value < alpha <= leg.p_value:  # so it may be stated, with exact limits
                leg = self.view.scenario.compare(self._sides(ends), only=self.category)[0]
                if leg.p_value < alpha:
                    return None
            found.append(leg)
        return Legs(found[0], found[1], bend)

    def _sides(self, points: Sequence[float] | Array) -> list[Side]:
        return [Side(self.view.frame([self.group | {self.view.focal: at}])) for at in points]

    def _rough(self, points: Sequence[float] | Array, weights: Array) -> Estimates:
        """Weighted sums of the predictions, as (scales, sums), for tests that need no exact draws.

        Near a bound the delta method understates a change's error, so the link's scale comes too.
        """
        scenario, is_delta = self.view.scenario, self.view.model.inference.method == "delta"

        def summarize(*each: Distribution) -> Estimates:
            values = np.concatenate([own.values for own in each])
            scales = [values, scenario.target.scale.linked(values)] if is_delta else [values]
            return replace(each[0], found=Approximation(weights @ scales)).summary(DIFFERENCE)

        return scenario.estimate(self._sides(points), summarize, self.category)


def _near_data(points: Array, values: Array, reach: float) -> Array:
    """With any point in a gap of the data moved to its edge, so that no turn lies in a gap."""
    ordered = np.sort(values)
    above = np.searchsorted(ordered, points).clip(1, len(ordered) - 1)
    low, high = ordered[above - 1], ordered[above]
    nearest = np.where(points - low < high - points, low, high)
    return np.where(high - low > 2 * reach, nearest, points)


def _extremes(curve: Array) -> list[int]:
    """The places of a curve's peaks and troughs."""
    steps = np.diff(curve)
    moving = np.flatnonzero(np.abs(steps) > 1e-12 * np.abs(curve).max())
    return moving[1:][np.diff(np.sign(steps[moving])) != 0].tolist()
