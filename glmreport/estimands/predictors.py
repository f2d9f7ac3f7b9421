"""Predictors as plain comparisons: crude and adjusted, across outcomes, and along a path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import GlmReportError, SpecificationError, listing
from glmreport.estimands.adjustments import over_all
from glmreport.estimands.associations import Associations
from glmreport.estimands.contrasts import comparison_of
from glmreport.estimands.grids import crossed
from glmreport.estimands.hypotheses import linear_predictors, no_effect
from glmreport.estimands.refit import fixed_parts, refitted, with_columns
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.term_tests import wald
from glmreport.estimands.view import View, shown_values
from glmreport.families.links import DIFFERENCE
from glmreport.model import Model
from glmreport.results.predictions import Setting
from glmreport.results.predictors import (
    CrudeAndAdjusted,
    Frequency,
    Outcomes,
    Path,
    Predictor,
    Predictors,
    Step,
)
from glmreport.spec import Spec, Values, listed

_MOST_ON_A_PATH = 3


def moderators_of(model: Model, name: str) -> tuple[str, ...]:
    return Associations(View.of(model, Spec(name))).moderators


def predictor_of(
    model: Model, name: str, at: Setting | None = None, values: Values = None
) -> Iterator[Predictor]:
    """In each equation that has it. `at` has to fix all of its moderators."""
    at, variable = at or {}, model.design.variable(name)
    associations = Associations(View.of(model, Spec(name, at=at)))
    is_line = values is None and associations.form == "line"
    curved = values is None and associations.form == "curve" and not variable.steps
    if curved:
        quartiles = variable.percentiles([25, 75])
        values = quartiles if quartiles[0] < quartiles[1] else list(variable.span)
    pairs = [] if is_line else comparison_of(model.design, Spec(name, values=values)).pairs
    slopes = own.slopes if is_line and (own := associations.overall()) else ()
    hypothesis, summary = no_effect(model, [name], at), summary_of(model)
    blocks = model.family.blocks(model.design.fitted_rows)
    for place, (block, equation) in enumerate(zip(blocks, summary.family.equations, strict=True)):
        if not len(rows := hypothesis[hypothesis[:, block.positions].any(axis=1)]):
            continue
        steps = [Step(None, None, s.estimates, s.per) for s in slopes if s.equation == equation]
        for pair in pairs:
            grid = crossed({name: list(pair), **{other: [value] for other, value in at.items()}})
            start, end = linear_predictors(model, grid)[place]
            found = model.inference.evaluate(lambda points, gap=end - start: points.values @ gap)  # type: ignore[misc]
            steps.append(Step(*pair, found.summary(DIFFERENCE).map(float)))
        yield Predictor(summary[name], equation, (*steps,), wald(model, rows), {}, at, curved)


def _tied(model: Model, name: str) -> set[str]:
    """With any other dummies that the user made of the same factor."""
    return {name}.union(*(own.names for own in model.design.dummy_sets if name in own.names))


def counted(model: Model, row: Predictor) -> Predictor:
    """With the outcome at each of its levels, within its setting, averaged over any imputations."""
    name, variables = row.variable.name, model.design.variables
    within = {other: value for other, value in row.setting.items() if variables[other].discrete}
    is_level = variables[name].discrete
    levels = [row.steps[0].start, *(step.end for step in row.steps)] if is_level else [None]
    others = _tied(model, name) - {name}
    found: dict[Any, list[Array]] = {level: [] for level in levels}
    for own in model.completed():
        frame = own.design.frame
        for level in levels:
            setting = within | ({name: level} if is_level else {})
            if others and is_level and all(variables[n].span == (0, 1) for n in others):
                setting |= dict.fromkeys(others, 0)
            matches = [frame[other].to_numpy() == value for other, value in setting.items()]
            found[level].append(_totals(own, np.all([np.ones(own.n, bool), *matches], axis=0)))
    means = {level: _frequency(model, *np.mean(each, axis=0)) for level, each in found.items()}
    return replace(row, frequencies=means)


def _totals(model: Model, rows: Array) -> Array:
    design, response = model.design, model.response
    y = model.family.log_base**response.y if model.family.log_base else response.y
    size = np.broadcast_to(response.size, model.n)
    base = design.frame[design.exposure].to_numpy(dtype=float) if design.exposure else size
    weights = rows * (1 if design.weights is None else design.weights)
    return np.array([rows @ size, rows @ y, rows @ base, weights @ y, weights @ base], dtype=float)


def _frequency(
    model: Model, size: float, events: float, base: float, *weighted: float
) -> Frequency:
    outcome, mean = model.family.outcome, weighted[0] / weighted[1] if weighted[1] else None
    if outcome.categorical or not (outcome.probabilities or outcome.counts):
        return Frequency(round(size))
    return Frequency(round(size), round(events), mean, base if model.design.exposure else None)


def _names(model: Model, variables: Sequence[str] | None) -> list[str]:
    parts = (model.design.parts[place] for place in sorted(fixed_parts(model)))
    every = [name for columns in parts for column in columns for name in column.variables]
    names = list(dict.fromkeys(every if variables is None else listed(variables)))
    if not names:
        raise SpecificationError("There is no predictor to show.")
    for name in names:
        model.design.variable(name)
        if name not in every:
            raise SpecificationError(f"{name!r} has no coefficient. Take it out of variables.")
        if others := moderators_of(model, name):
            rest = [own for own in names if own in every and not moderators_of(model, own)]
            raise SpecificationError(
                f"{name!r} interacts with {listing(others)} in the model of {model.outcome!r}, so "
                f"it has no single estimate. Show it with forest_plot(model, {name!r}, "
                f"by={others[0]!r})" + (f", and give variables={rest!r} here." if rest else ".")
            )
    return names


def _predictors(model: Model, names: Sequence[str]) -> Predictors:
    rows = (row for name in names for row in predictor_of(model, name))
    order = model.family.facts.equations
    return Predictors(
        summary_of(model), method_of(model), (*sorted(rows, key=lambda r: order.index(r.equation)),)
    )


def crude_and_adjusted(model: Model, variables: Sequence[str] | None) -> CrudeAndAdjusted:
    names, crude = _names(model, variables), []
    parts = (model.design.parts[place] for place in fixed_parts(model))
    if not model.family.has_thresholds and any(all(c.pieces for c in own) for own in parts):
        raise SpecificationError("A crude model needs an intercept. Fit this one with its own.")
    for name in names:
        tied = _tied(model, name)
        try:
            alone = refitted(model, with_columns(model, lambda c: tied.issuperset(c.variables)))  # noqa: B023
        except GlmReportError as error:
            raise type(error)(f"In the crude model of {name!r}: {error}") from None
        crude.append(_predictors(alone, [name]))
    adjusted = _predictors(model, names)
    rows = tuple(counted(model, row) for row in adjusted.rows)
    return CrudeAndAdjusted(replace(adjusted, rows=rows), tuple(crude))


def outcomes_of(
    models: Sequence[Model], variables: Sequence[str] | None, adjust: str | None
) -> Outcomes:
    if len({summary_of(own).outcome.name for own in models}) < max(len(models), 2):
        raise SpecificationError(
            "Give two or more models, each of another outcome. For models of one outcome, use "
            "coef_table."
        )
    if len({own.settings.level for own in models}) > 1:
        raise SpecificationError("The models' intervals differ in their level. Give them one.")
    names = _names(models[0], variables)
    columns: list[Predictors] = []
    for model in models:
        if lacking := [name for name in names if name not in model.predictors]:
            raise SpecificationError(
                f"The model of {model.outcome!r} lacks {listing(lacking)}. Name the predictors "
                "that all the models have in variables."
            )
        own = _predictors(model, _names(model, names))
        for equation in own.model.family.equations:
            if rows := tuple(row for row in own.rows if row.equation == equation):
                columns.append(
                    replace(own, rows=_like(rows, columns[0].rows if columns else rows, model))
                )
    plain = np.array([[row.p_value for row in own.rows] for own in columns])
    if adjust is not None:
        plain = np.transpose([over_all(Spec(adjust=adjust).adjust or "", own) for own in plain.T])
    return Outcomes(tuple(columns), adjust, tuple(map(tuple, plain.tolist())))


def _like(
    rows: Sequence[Predictor], first: Sequence[Predictor], model: Model
) -> tuple[Predictor, ...]:
    """The rows, with slopes in the first model's units."""

    def shape(row: Predictor) -> Any:
        steps = [(step.start, step.end, step.per == "doubling") for step in row.steps]
        return row.variable.name, row.curved or steps

    if list(map(shape, rows)) != list(map(shape, first)):
        odd = {row.variable.name for row in first if shape(row) not in map(shape, rows)}
        raise SpecificationError(
            f"The model of {model.outcome!r} has other levels, another reference or another form "
            f"of {listing(sorted(odd)) or 'a predictor'}, or lacks it in one part. Enter it in the "
            "same way in all the models, or leave it out of variables."
        )
    found = []
    for row, other in zip(rows, first, strict=True):
        step, wanted = row.steps[0], other.steps[0]
        if row.curved and (step.start, step.end) != (wanted.start, wanted.end):
            each = predictor_of(model, row.variable.name, values=[wanted.start, wanted.end])
            row = replace(next(own for own in each if own.equation == row.equation), curved=True)
        elif step.per and step.per != "doubling":
            times = other.variable.unit.size / row.variable.unit.size
            row = replace(row, steps=(replace(wanted, estimates=step.estimates.times(times)),))
        found.append(row)
    return tuple(found)


def path_of(model: Model, name: str, fixed: Setting, shown: dict[str, list[Any]]) -> Path:
    """At the `shown` values of its moderator, if it has just one that is not `fixed`."""
    moderators = moderators_of(model, name)
    at = {other: fixed[other] for other in moderators if other in fixed}
    free = tuple(other for other in moderators if other not in fixed)
    settings = [at] if not free else []
    if len(free) == 1:
        values = shown.get(free[0]) or list(shown_values(model.design, free[0]))
        settings = [at | {free[0]: value} for value in values if len(values) <= _MOST_ON_A_PATH]
    rows = tuple(row for setting in settings for row in predictor_of(model, name, setting))
    return Path(summary_of(model), method_of(model), rows, free)
