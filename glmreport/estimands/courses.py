"""The predictions that a paragraph states: where a curve starts, turns and ends."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.estimands.associations import Associations, groups_of
from glmreport.estimands.scenario import Side
from glmreport.estimands.shapes import Shape
from glmreport.estimands.support import within_all
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.results.effects import (
    LEAST_LEG,
    RARE_END,
    UNLIKE_PROBABILITY,
    UNLIKE_SHARE,
    Course,
    Group,
)
from glmreport.results.estimates import Estimates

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
        searched = searched and not self.view.model.design.jumps(self.view.focal)
        for category in self.categories:
            for k, group in enumerate(self.groups):
                shape, turns = None, []
                if searched and len(hypothesis := self.associations.hypothesis(at=group.values)):
                    shape = Shape.of(self.view, group.values, category, start, end)
                    turns = shape.turns(hypothesis)
                if turns:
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
                    wavers = bool(form == "curve" and shape and shape.wavers(start, end))
                    is_aimless = form == "levels" or (wavers and shape and not shape.ends_furthest)
                    change = None if is_aimless else changes(category)[k]
                    legs = shape.legs([*stops.values()]) if shape and len(stops) == 3 else None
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
