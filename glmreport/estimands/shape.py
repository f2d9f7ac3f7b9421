"""The shape of a view's curves: their turns, their steepness, and the gaps between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from glmreport.design import Array
from glmreport.estimands.comparisons import Comparer
from glmreport.results.effects import NOTICEABLE, Course, OuterTurns, SecondDifference, Steepness


def turns(values: Array, least: float) -> list[int]:
    """The peaks and troughs from which a curve moves by more than `least` on both sides."""
    found: list[int] = []
    low = high = heading = 0
    for place, value in enumerate(values):
        low, high = place if value < values[low] else low, place if value > values[high] else high
        if heading >= 0 and values[high] - value > least:
            found += [high] if heading else []
            heading, low = -1, place
        elif heading <= 0 and value - values[low] > least:
            found += [low] if heading else []
            heading, high = 1, place
    return found


@dataclass(frozen=True)
class Shape(Comparer):
    @cached_property
    def axis(self) -> Array:
        return self.view.axis(41 if self.view.scenario.covariates == "observed" else 201)

    @cached_property
    def _curves(self) -> Array:
        """Point estimates along the axis, as (groups, points, categories)."""
        found = self.view.scenario.point_estimates(self.view.frame_along(self.axis))
        return found.reshape(len(self.view.groups), len(self.axis), -1)

    @cached_property
    def _shown(self) -> Array:
        """The part of the axis between the lowest and the highest value in the table."""
        return (self.view.points[0] <= self.axis) & (self.axis <= self.view.points[-1])

    def _turns(self, curve: Array) -> list[int]:
        """Those that the printed decimals could show."""
        table = self.view.predictions
        return turns(curve, 10.0 ** -table.quantity.decimals(table.estimates) / 2)

    def _turns_shown(self, group: int, category: int) -> list[float]:
        places = self._turns(self._curves[group, self._shown, category])
        return self.axis[self._shown][places].tolist()

    def course(self, group: int, category: int) -> Course:
        view, bends = self.view, self._turns_shown(group, category)
        ends = pairwise([view.points[0], *bends, view.points[-1]])
        first, last = (view.predictions.estimates[group, k, category] for k in (0, -1))
        stops = (first, *(view.along([bend])[group, 0, category] for bend in bends), last)
        return Course(category, tuple(self.change(group, category, *own) for own in ends), stops)

    def steepness(self, group: int, category: int) -> Steepness | None:
        """Compare equal steps at the two ends of a curve that runs one way."""
        points, axis = self.view.points, self.axis[self._shown]
        if len(points) < 3 or self._turns_shown(group, category):
            return None
        overall = self.change(group, category, points[0], points[-1])
        slopes = np.abs(np.diff(self._curves[group, self._shown, category]) / np.diff(axis))
        if np.ptp(slopes) <= 1e-6 * slopes.max():
            return Steepness(overall)
        where = float(axis[slopes.argmax() : slopes.argmax() + 2].mean())
        even = np.allclose(np.diff(points), points[1] - points[0])
        steps = list(pairwise(points if even else np.linspace(points[0], points[-1], 3).tolist()))
        chosen, peaked = [steps[0], steps[-1]], slopes.max() > NOTICEABLE * slopes[[0, -1]].max()
        if peaked and (peak := next(step for step in steps if where <= step[1])) not in chosen:
            chosen = sorted([peak, steps[0] if slopes[0] < slopes[-1] else steps[-1]])
        changes = tuple(self.change(group, category, *step) for step in chosen)
        if any(self.negligible(change.estimates.estimate) for change in changes):
            return None  # a step function, whose one change says it all
        second = self.view.difference(*((group, end) for step in chosen for end in step))
        return Steepness(overall, changes, second[category], where if peaked else None)

    def outer_turns(self, category: int) -> Iterator[OuterTurns]:
        for group in self.described[category]:
            inside, curve = self._turns_shown(group, category), self._curves[group, :, category]
            found = {
                float(self.axis[k]): bool(curve[k] > curve[before])
                for before, k in pairwise([0, *self._turns(curve)])
                if self.axis[k] not in inside
            }
            if found:
                yield OuterTurns(group, found, bool(inside))

    def gap(self, name: str, category: int) -> SecondDifference:
        view, (upper, lower) = self.view, self.furthest_apart(name, category)
        if self.table[upper, 0, category] < self.table[lower, 0, category]:
            upper, lower = lower, upper
        pairs = [((lower, point), (upper, point)) for point in (view.points[0], view.points[-1])]
        first, last = (view.difference(*pair)[category] for pair in pairs)
        curves, axis = self._curves[:, self._shown, category], self.axis[self._shown]
        gaps = curves[upper] - curves[lower]
        bulges = gaps.max() > NOTICEABLE * max(gaps[0], gaps[-1])
        return SecondDifference(
            name,
            (upper, lower),
            (first, last),
            view.difference(*pairs[0], *pairs[1])[category],
            self.negligible(np.ptp(gaps)),
            self.interacts(name),
            tuple(axis[1:][np.diff(gaps > 0)].tolist()) if gaps.min() < 0 else (),
            float(axis[gaps.argmax()]) if bulges else None,
        )
