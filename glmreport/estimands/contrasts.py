"""Differences and ratios of predictions, and differences between those."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.adjustments import over_all, tukey
from glmreport.estimands.grids import MOST_GRID_ROWS, checked, default_values
from glmreport.estimands.hypotheses import no_effect
from glmreport.estimands.scenario import Scenario, Side
from glmreport.estimands.summary import method_of
from glmreport.estimands.view import View
from glmreport.families.links import DIFFERENCE, RATIO, Scale
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Adjusted, Comparison, Contrasts
from glmreport.spec import Spec, listed
from glmreport.uncertainty.inference import NORMAL

_MOST_STEPS = 11
#: Degrees of freedom that stand for infinitely many.


def comparison_of(design: Design, spec: Spec) -> Comparison:
    name, values = spec.focal, spec.values
    variable, second = design.variable(name), across_of(design, name, spec.across)
    if values is None and variable.discrete and len(variable.levels) < 2:
        raise SpecificationError(f"{name!r} is the same in every row, so give values=[from, to].")
    if values is None and variable.steps:
        values = _steps(variable)
    elif values is None and not variable.discrete and design.jumps(name):
        # One unit would hold a whole jump or none, by the accident of where the mean lies.
        shown = list(default_values(variable))
        values = [shown[0], shown[-1]]
    if values is None and not variable.discrete:
        unit = variable.mean + 1 <= variable.span[1]
        values = "unit" if unit else "sd"
        # A spline has no value beyond the data, where a rise from every row would lead.
        if any(f.width > 1 and name in f.variables for f in design.factors):
            end = variable.mean + (1 if unit else variable.sd)
            values = [variable.mean, min(end, variable.span[1])]
    if values is None:
        base = design.reference(name)
        pairs = [(base, level) for level in variable.levels if level != base]
    elif not isinstance(values, str):
        first, *others = checked(design, {name: values})[name]
        if not others:
            raise SpecificationError(f"values needs two values of {name!r}, as [from, to].")
        pairs = [(first, other) for other in others]
    elif values == "pairwise":
        pairs = list(combinations(default_values(variable), 2))
    elif values in ("unit", "sd") and not variable.categorical:
        step = 1.0 if values == "unit" else variable.sd
        is_rate = name == design.exposure and name not in design.predictors
        start = 1 if is_rate else design.held_at_zero.get(name, variable.mean)
        return Comparison(name, [(start, start + step)], step, second, spec.scale)
    else:
        steps = [] if variable.categorical else ["unit", "sd"]
        raise unknown(f"contrast of {name!r} called", values, ["pairwise", *steps, "[from, to]"])
    return Comparison(name, pairs, None, second, spec.scale)


def compare(scenario: Scenario, comparison: Comparison, grid: pd.DataFrame) -> Estimates:
    """One row for each pair within each row of the grid."""
    name, pairs, step = comparison.variable, comparison.pairs, comparison.step
    if name in grid:
        raise _being_compared(name)
    if len(grid) * len(pairs) > MOST_GRID_ROWS:
        raise SpecificationError(f"That is more than the limit of {MOST_GRID_ROWS:,} contrasts.")
    rows = grid.iloc[np.arange(len(grid)).repeat(len(pairs))].reset_index(drop=True)
    sides = []
    for own in grids_across(rows, comparison.across):
        if step is not None:
            sides += [Side(own), Side(own, name, lambda values, _: (values + step, 1.0))]
        else:
            ends = zip(*pairs, strict=True)
            sides += [Side(with_column(own, name, list(end) * len(grid))) for end in ends]
    return scenario.compare(sides, comparison.scale)


def grids_across(grid: pd.DataFrame, across: tuple[str, Any, Any] | None) -> list[pd.DataFrame]:
    if across is None:
        return [grid]
    if across[0] in grid:
        raise _being_compared(across[0])
    return [with_column(grid, across[0], value) for value in across[1:]]


def _being_compared(name: str) -> SpecificationError:
    return SpecificationError(f"{name!r} is being compared, so leave it out of at and by.")


def comparing(view: View, spec: Spec) -> tuple[View, Comparison]:
    """A comparison of the focal variable, and the view with just the values that it sets."""
    if spec.values is None and view.focal in view.chosen:
        spec = replace(spec, values=view.points)
    comparison = comparison_of(view.model.design, spec)
    own = {view.focal: dict.fromkeys((v for pair in comparison.pairs for v in pair), "")}
    if comparison.across is not None:
        own[comparison.across[0]] = dict.fromkeys(comparison.across[1:], "")
    return replace(view, values=view.values | own), comparison


def contrasts_in(view: View, spec: Spec) -> Contrasts:
    view, comparison = comparing(view, spec)
    estimates = compare(view.scenario, comparison, view.frame(view.groups)).map(np.ravel)
    p_values = adjusted(view.model, spec.adjust, estimates, comparison)
    return Contrasts(*view.context, estimates, comparison, p_values)


def _steps(variable: Variable) -> list[Any]:
    """A value on each of a few steps, or on the two of many that are nearest to the mean."""
    steps = list(variable.steps)
    if len(steps) <= _MOST_STEPS:
        return steps
    above = int(np.clip(np.searchsorted(steps, variable.mean), 1, len(steps) - 1))
    return steps[above - 1 : above + 1]


def with_column(rows: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    """As `assign`, which cannot take a variable named "self"."""
    rows = rows.copy(deep=False)
    rows[name] = values
    return rows


def across_of(design: Design, name: str, across: Any) -> tuple[str, Any, Any] | None:
    if across is None:
        return None
    if isinstance(across, str):
        variable = design.variable(across)
        values = list(default_values(variable))
        across = {across: values if variable.discrete else [values[0], values[-1]]}
    sizes = [len(listed(v)) for v in across.values()] if isinstance(across, Mapping) else []
    if sizes != [2] or name in across:
        raise SpecificationError(
            "across takes one other variable and two of its values, as in {'group': ['a', 'b']}."
        )
    ((other, (first, second)),) = checked(design, across).items()
    return other, first, second


def adjusted(
    model: Model, name: str | None, estimates: Estimates, comparison: Comparison | None = None
) -> Adjusted | None:
    """The p values of contrasts or, without a `comparison`, of slopes."""
    if name is None:
        return None
    pairs = {frozenset(pair) for pair in comparison.pairs} if comparison else set()
    levels = len(frozenset().union(*pairs))
    if name != "tukey" or not comparison or comparison.step or len(pairs) != comb(levels, 2):
        return Adjusted(name, over_all(name, estimates.p_value))
    hypothesis, flat = no_effect(model, [comparison.variable]), estimates.map(np.ravel)
    df = model.inference.df(hypothesis if len(hypothesis) else np.eye(hypothesis.shape[1]))
    df = df if df < NORMAL else np.inf
    t = statistics(model, flat, RATIO if comparison.scale == "ratio" else DIFFERENCE, df)
    return Adjusted(name, np.maximum(tukey(t, levels, df), flat.p_value))


def statistics(model: Model, estimates: Estimates, scale: Scale, df: Any) -> Array:
    """The t statistics that have these p values, or Wald's where a p value is only a bound."""
    centre, least = scale.link.forward(estimates.estimate), max(method_of(model).least_p, 1e-12)
    gap = centre - scale.link.forward(scale.null)
    t = -stdtrit(np.minimum(df, 1e12), np.maximum(estimates.p_value, least) / 2)
    with np.errstate(all="ignore"):
        wald = np.abs(gap * scale.link.slopes(centre, estimates.estimate)[0] / estimates.std_error)
    return np.sign(gap) * np.where(estimates.p_value <= least, np.fmax(t, wald), t)
