"""Predictions and contrasts at the many points that a figure draws."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.variables import Variable
from glmreport.estimands.contrasts import compare, comparing
from glmreport.estimands.groups import groups_differ
from glmreport.estimands.support import curve_span, values_in
from glmreport.estimands.targets import target_for
from glmreport.estimands.view import View
from glmreport.results.predictions import Axis, Contrasts, Curves
from glmreport.spec import Spec

_MOST_MARKS = 400


def marks_of(values: Array) -> Array:
    places = np.linspace(0, 1, min(len(values), _MOST_MARKS))
    return np.quantile(values, places, method="nearest") if len(values) else values


def _axis(variable: Variable, points: list[Any], covers: tuple[float, float] | None) -> Axis:
    """`covers` is the range that curves were to follow the data over, unless the user chose it."""
    numbers = variable.numbers
    shown = numbers[(min(points) <= numbers) & (numbers <= max(points))]
    left_out = int(((numbers < covers[0]) | (numbers > covers[1])).sum()) if covers else 0
    return Axis(variable.name, marks_of(shown), variable.whole, left_out)


def curves_of(view: View, spec: Spec) -> Curves:
    variable = view.variable
    discrete = variable.discrete or len(view.points) == 1
    points = view.points if discrete else list(view.axis())
    singles = _single_groups(view, spec, points)
    drawn = _near_data(view, points)
    if discrete:
        table = view.predictions
        return Curves(table, points, table.estimates, drawn, None, _sizes(view), singles)
    kept = [point for point, own in zip(points, drawn.T, strict=True) if own.any()]
    axis = _axis(variable, kept, None if view.focal in view.chosen else (min(kept), max(kept)))
    found = view.under(drawn=True).scenario.curve(view.frame_along(points))
    estimates = found.map(lambda values: values.reshape(len(view.groups), len(points), -1))
    table = view.holding(estimates[:, [points.index(point) for point in view.points]])
    return Curves(table, points, estimates, drawn, axis, {}, singles)


def _single_groups(view: View, spec: Spec, points: list[Any]) -> dict[float, Array]:
    model = view.model
    if spec.group is not None or not groups_differ(model):
        return {}
    # A linear model's median group is the population.
    places = (1.0, -1.0) if model.family.in_one_group.quadratic else (1.0, 0.0, -1.0)
    each = [target_for(model, spec.outcome, sds) for sds in places]
    joint = replace(each[0], function=lambda etas: [y for own in each for y in own.function(etas)])
    found = view.under(target=joint).scenario.point_estimates(view.frame_along(points), drawn=True)
    found = found.reshape(len(view.groups), len(points), len(places), -1)
    return {sds: found[:, :, k] for k, sds in enumerate(places)}


def _near_data(view: View, points: list[Any]) -> Array:
    """Which (group, point) to draw: a group's default curve stops where its data thin out."""
    design, shown = view.model.design, np.ones((len(view.groups), len(points)), dtype=bool)
    if view.variable.discrete or view.focal in view.chosen:
        return shown
    x = np.array(points)
    for row, group in zip(shown, view.groups, strict=True):
        levels = {name: value for name, value in group.items() if design.variables[name].discrete}
        if levels and (own := values_in(design, view.focal, levels)) is not None:
            low, high = curve_span(design, view.focal, own) if len(own) else (np.inf, -np.inf)
            row[:] = ((view.points[0] <= x) & (x <= view.points[-1])) | ((low <= x) & (x <= high))
    return shown


def _sizes(view: View) -> dict[Any, int]:
    """How many observations or trials each level has. A value of a number has no such count."""
    variable, trials = view.variable, view.model.response.trials
    if not variable.discrete or variable.imputed:  # whose counts differ between imputations
        return {}
    each = np.ones(view.model.n) if trials is None else trials
    counts = pd.Series(each).groupby(variable.values.to_numpy()).sum()
    return {point: int(counts.get(point, 0)) for point in view.points}


def contrast_curves(view: View, spec: Spec) -> Contrasts:
    """Along the first continuous variable in `by` or, for a step, along the focal variable."""
    view, comparison = comparing(view.under(drawn=True), spec)
    design, step = view.model.design, comparison.step
    along = next((name for name in view.by if not design.variables[name].discrete), None)
    settings = replace(view, by=tuple(name for name in view.by if name != along)).groups
    points: list[Any] = [None]
    axis, compared = None, comparison
    if along is not None:
        points = list(replace(view, focal=along).axis())
        covers = None if along in view.chosen else (points[0], points[-1])
        axis = _axis(design.variables[along], points, covers)
        settings = [group | {along: point} for group in settings for point in points]
    elif step is not None:
        low, high = curve_span(design, view.focal)
        points = list(np.linspace(low, max(high - step, (low + high) / 2), 41))
        axis = _axis(view.variable, points, (low, high))
        compared = replace(comparison, pairs=[(point, point + step) for point in points], step=None)
    estimates = compare(view.scenario, compared, view.frame(settings)).map(np.ravel)
    return Contrasts(*view.context, estimates, comparison, None, axis, tuple(points))
