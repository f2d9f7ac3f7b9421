"""The predictions that a paragraph states: where a curve starts, turns and ends."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtri

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.estimands.associations import Associations, groups_of
from glmreport.estimands.scenario import Side
from glmreport.estimands.support import within_all
from glmreport.estimands.term_tests import wald
from glmreport.estimands.view import View
from glmreport.families.links import DIFFERENCE
from glmreport.model import Model
from glmreport.results.effects import (
    LEAST_LEG,
    RARE_END,
    UNLIKE_PROBABILITY,
    UNLIKE_SHARE,
    Course,
    Group,
    Legs,
)
from glmreport.results.estimates import Estimates
from glmreport.uncertainty.inference import Approximation, Distribution

_MOST_CATEGORIES, _MOST_CURVES = 5, 5


def along_curve(associations: Associations) -> Associations:
    """With default values far enough apart to show a curve, as one SD to each side would not."""
    view = associations.view
    if not any(view.values[view.focal].values()) or associations.form != "curve":
        return associations
    points = view.variable.percentiles([5, 50, 95])
    if len(set(points)) < 3:
        return associations
    values = dict(zip(points, ("p5", "median", "p95"), strict=True))
    shared = within_all(view.model.design, view.focal, view.groups, values) if view.by else values
    return Associations(replace(view, values=view.values | {view.focal: shared}))


def inner_categories(model: Model) -> list[int]:
    """An ordinal outcome's highest and lowest common categories, unless those are its ends."""
    count = len(model.response.categories)
    if count < 3 or model.family.facts.equations[1:]:
        return []
    sizes = np.bincount(model.response.y.astype(int), model.design.weights)
    common = np.flatnonzero(sizes >= RARE_END * sizes.sum()).tolist()
    ends = [common[-1], common[0]] if common[1:] else []
    return [] if ends == [count - 1, 0] else ends


class _Path(NamedTuple):
    """A curve's estimate, at close values along its axis."""

    axis: Array
    curve: Array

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


@dataclass(frozen=True)
class Courses:
    associations: Associations

    @property
    def view(self) -> View:
        return self.associations.view

    @cached_property
    def groups(self) -> list[Group]:
        return groups_of(self.view, self.view.by)

    @cached_property
    def categories(self) -> list[int]:
        """Chosen by their order and their size, and never by their estimates."""
        model, count = self.view.model, len(self.view.quantity.keys)
        ordered = len(model.family.facts.equations) == 1
        is_whole, ends = count == len(model.response.categories), [count - 1, 0]
        ends = (is_whole and inner_categories(model)) or ends
        if (count == 2 and is_whole) or (ordered and self.view.by):
            return ends[:1]
        if ordered and count > 2:
            return ends
        return list(range(count if count <= _MOST_CATEGORIES else 0))

    @cached_property
    def _stops(self) -> dict[str, Any]:
        view, form = self.view, self.associations.form
        if form in ("levels", "two levels"):
            points = view.points if form == "levels" else self.associations.ends
            return {f"{view.focal}={point}": point for point in points}
        low, middle, high = view.points[0], view.points[len(view.points) // 2], view.points[-1]
        if self._common:
            low, high = self._common
        between = {"middle": middle} if form == "curve" and low < middle < high else {}
        return {"low": low, **between, "high": high}

    @cached_property
    def _common(self) -> dict[Any, str]:
        """Two values of a rating scale, if its ends are too rare to stand for anyone."""
        view = self.view
        is_placed = any(view.values[view.focal].values()) or view.focal in view.chosen
        if self.associations.form != "line" or is_placed:
            return {}
        ends = view.variable.percentiles([100 * RARE_END, 100 - 100 * RARE_END])
        is_new = ends != [view.points[0], view.points[-1]] and len({*ends} & {*view.points}) == 2
        return dict(zip(ends, ("p10", "p90"), strict=True)) if is_new else {}

    def _grid(self, groups: list[Group], points: Any) -> Any:
        return self.view.frame([g.values | {self.view.focal: p} for g in groups for p in points])

    def _sides(self, groups: list[Group], points: Any) -> list[Side]:
        return [Side(self._grid(groups, [at])) for at in points]

    def _changes(self, groups: list[Group], start: Any, end: Any, category: int) -> Estimates:
        return self.view.scenario.compare(self._sides(groups, [start, end]), only=category)

    def _predict(self, view: View, group: Group, stops: dict[str, Any], category: int) -> Estimates:
        """From the table, where it has them."""
        points = list(stops.values())
        if view is self.view and set(points) <= set(view.points):
            places = list(map(view.points.index, points))
            return view.predictions.estimates[view.groups.index(group.values), places, category]
        return view.scenario.predict(self._grid([group], points), category)

    def each(self) -> Iterator[Course]:
        stops, form = self._stops, self.associations.form
        start, *_, end = stops.values()
        changes = cache(partial(self._changes, self.groups, start, end))
        searched = self._can_turn and len(self.groups) * len(self.categories) <= _MOST_CURVES
        for category in self.categories:
            for k, group in enumerate(self.groups):
                path = self._path(group, category) if searched else None
                if turns := self._turns(group, category, path) if path else []:
                    own = {"low": start} | {f"turn {n}": at for n, at in enumerate(turns, 1)}
                    own["high"] = end
                    estimates = self._predict(self.view, group, own, category)
                    yield Course(group, category, own, estimates, turns=True)
                elif form == "line" and (inner := self._overshoot(group, category)) is not None:
                    own = {"low": start, "middle": inner, "high": end}
                    estimates = self._predict(self.view, group, own, category)
                    yield Course(group, category, own, estimates)
                else:
                    estimates = self._predict(self.view, group, stops, category)
                    wavers = bool(form == "curve" and path and path.wavers(start, end))
                    is_aimless = form == "levels" or (wavers and path and not path.ends_furthest)
                    change = None if is_aimless else changes(category)[k]
                    legs = self._legs(group, category, path) if path and len(stops) == 3 else None
                    yield Course(group, category, stops, estimates, change, False, legs, wavers)

    def tabled(self, courses: tuple[Course, ...]) -> View:
        """The view, with a row for each turn and the places of the values that the text names."""
        view, own = self.view, self.view.values[self.view.focal]
        turns = (at for course in courses if course.turns for at in course.stops.values())
        values = dict.fromkeys(turns, "") | dict(own) | self._common
        if view.focal in view.chosen or values == own:
            return view
        return replace(view, values=view.values | {view.focal: dict(sorted(values.items()))})

    @property
    def _can_turn(self) -> bool:
        """Straight lines can bend a prediction too, if it rests on several of them."""
        form, family = self.associations.form, self.view.model.family
        several = len(family.facts.equations) > 1 or bool(self.view.quantity.counts)
        return form == "curve" or (
            form == "line" and (several or self.view.quantity.keys != [None])
        )

    def _overshoot(self, group: Group, category: int) -> Any:
        """The table's value at which a prediction lies well outside those at the two ends."""
        view, (start, end) = self.view, self._stops.values()
        own = view.predictions.estimates.estimate[view.groups.index(group.values), :, category]
        first, last = view.points.index(start), view.points.index(end)
        low, high = sorted(own[[first, last]])
        beyond = np.maximum(own - high, low - own)[first : last + 1]
        is_marked = beyond.max() > LEAST_LEG * np.ptp(own[first : last + 1]) > 0
        return view.points[first + beyond.argmax()] if is_marked else None

    def _legs(self, group: Group, category: int, path: _Path) -> Legs | None:
        """None if a significant one doubles back. Only one that may be stated is exact."""
        points, alpha = list(self._stops.values()), self.view.model.settings.alpha

        def summarize(*each: Distribution) -> Estimates:
            before, after = np.diff([own.values for own in each], axis=0)
            first, second = np.diff(points)
            rough = np.stack([before, after, after / second - before / first], axis=1)
            return replace(each[0], found=Approximation(rough)).summary(DIFFERENCE)

        found = self.view.scenario.estimate(self._sides([group], points), summarize, category)[0]
        if any(
            found[k].p_value < alpha and path.wavers(*own) for k, own in enumerate(pairwise(points))
        ):
            return None
        before, after = (
            self._changes([group], *ends, category)[0]
            if found[2].p_value < alpha <= found[k].p_value
            else found[k]
            for k, ends in enumerate(pairwise(points))
        )
        return Legs(before, after, found[2])

    def _path(self, group: Group, category: int) -> _Path | None:
        view, (start, *_, end) = self.view, self._stops.values()
        is_flat = not len(self.associations.hypothesis(at=group.values))
        if view.model.design.jumps(view.focal) or is_flat:
            return None
        digits = 1 - math.floor(math.log10(end - start))
        axis = np.linspace(start, end, 41 if view.scenario.covariates == "observed" else 201)
        inner = _near_data(axis[1:-1].round(digits), view.variable.numbers, (end - start) / 40)
        axis = np.unique([start, *inner.clip(start, end), end])
        return _Path(axis, view.scenario.point_estimates(self._grid([group], axis))[:, category])

    def _turns(self, group: Group, category: int, path: _Path) -> list[float]:
        """A turn has a significant change on both sides by Scheffé's criterion.

        That holds for every contrast of the curve's parameters at once, and so for any search.
        """
        view, (axis, curve) = self.view, path
        hypothesis = self.associations.hypothesis(at=group.values)
        test, alpha = wald(view.model, hypothesis), view.model.settings.alpha
        least = np.sqrt(test.df * fdtri(test.df, min(test.df_residual, 1e8), 1 - alpha))

        @cache
        def strength(first: int, last: int) -> float:
            if abs(curve[last] - curve[first]) < LEAST_LEG * np.ptp(curve):
                return abs(curve[last] - curve[first]) / np.ptp(curve) - 1
            sides = self._sides([group], axis[[first, last]])
            change = view.scenario.estimate(sides, _rough_difference, category)[0]
            return abs(change.estimate) / change.std_error

        stops = [0, *_extremes(curve), len(axis) - 1]
        while len(stops) > 2:
            weakest, leg = min((strength(*own), k) for k, own in enumerate(pairwise(stops)))
            if weakest >= least:
                break
            del stops[max(leg, 1) : min(leg + 2, len(stops) - 1)]
        return list(axis[stops[1:-1]].tolist())

    def second(self) -> Estimates | None:
        """Without an interaction, a second difference would only describe the link's shape."""
        interacts = set(self.view.by) & set(self.associations.moderators)
        is_pair = len(self.groups) == 2 and len(self.categories) == 1
        if not (interacts and is_pair and self.associations.form in ("two levels", "line")):
            return None
        sides = [Side(self._grid([g], [at])) for g in self.groups for at in self._stops.values()]
        return self.view.scenario.compare(sides, only=self.categories[0])[0]

    def jumps(self) -> dict[float, Estimates]:
        view = self.view
        if view.variable.discrete or len(self.groups) * len(self.categories) != 1:
            return {}
        gap, places = 1e-6 * view.variable.sd, view.model.design.jumps(view.focal)
        if len(places) > _MOST_CURVES:
            return {}
        (category,) = self.categories
        return {at: self._changes(self.groups, at - gap, at + gap, category)[0] for at in places}

    def averaged(self, courses: tuple[Course, ...]) -> Iterator[Course]:
        """The same over the sample, if that is far from the typical case."""
        view = self.view.under(covariates="observed")
        if self.view.scenario.covariates == "observed" or not view.quantity.held or not courses:
            return

        def is_unlike(own: Course) -> bool:
            means = view.scenario.point_estimates(self._grid([own.group], own.stops.values()))
            return self._unlike(own.estimates.estimate, means[:, own.category])

        with suppress(SpecificationError):  # the average can be over rows that cannot exist
            if any(map(is_unlike, courses)):
                for own in courses:
                    found = self._predict(view, own.group, dict(own.stops), own.category)
                    yield replace(own, estimates=found, change=None)

    def _unlike(self, typical: Array, mean: Array) -> bool:
        quantity, gap = self.view.quantity, np.abs(typical - mean)
        if quantity.low < 0:
            return bool(gap.max() > UNLIKE_SHARE * self.view.model.response.y.std())
        relative = gap > UNLIKE_SHARE * np.minimum(typical, mean)
        return bool(
            np.any(
                (gap > UNLIKE_PROBABILITY) | (relative & (gap > 0.01))
                if quantity.is_probability
                else relative
            )
        )


def _rough_difference(before: Distribution, after: Distribution) -> Estimates:
    """For its standard error, which unlike a limit needs no exact draws."""
    return replace(after, found=Approximation(after.values - before.values)).summary(DIFFERENCE)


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
