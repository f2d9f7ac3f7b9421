"""Differences and ratios of predictions, and differences between those."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.grids import MOST_GRID_ROWS, At, checked, crossed, default_values, listed
from glmreport.estimands.scenario import Scenario, Side
from glmreport.uncertainty.estimates import Estimates

_MOST_STEPS = 11


@dataclass(frozen=True)
class Comparison:
    """Pairs of values of one variable. With a `step`, each row moves that far from its own value.

    `across` names a second variable, and its two values, for a second difference.
    """

    variable: str
    pairs: list[tuple[Any, Any]]
    step: float | None = None
    across: tuple[str, Any, Any] | None = None

    @staticmethod
    def of(design: Design, name: str, values: Any = None, across: Any = None) -> "Comparison":
        variable, second = design.variable(name), _across(design, name, across)
        if values is None and variable.discrete and len(variable.levels) < 2:
            raise SpecificationError(
                f"{name!r} is the same in every row, so give values=[from, to]."
            )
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
            start = (
                1 if name == design.exposure and name not in design.predictors else variable.mean
            )
            return Comparison(name, [(start, start + step)], step, second)
        else:
            steps = [] if variable.categorical else ["unit", "sd"]
            raise unknown(
                f"contrast of {name!r} called", values, ["pairwise", *steps, "[from, to]"]
            )
        return Comparison(name, pairs, None, second)

    def estimate(self, scenario: Scenario, grid: pd.DataFrame, scale: str) -> Estimates:
        """One row for each pair within each row of the grid."""
        for name in (self.variable, self.across and self.across[0]):
            if name in grid:
                raise SpecificationError(
                    f"{name!r} is being compared, so leave it out of at and by."
                )
        if len(grid) * len(self.pairs) > MOST_GRID_ROWS:
            raise SpecificationError(
                f"That is more than the limit of {MOST_GRID_ROWS:,} contrasts."
            )
        rows = grid.iloc[np.arange(len(grid)).repeat(len(self.pairs))].reset_index(drop=True)
        grids = [_with(rows, self.across[0], v) for v in self.across[1:]] if self.across else [rows]
        return scenario.compare([side for each in grids for side in self._sides(each)], scale)

    def _sides(self, rows: pd.DataFrame) -> list[Side]:
        if (step := self.step) is not None:
            return [Side(rows), Side(rows, self.variable, lambda values, _: (values + step, 1.0))]
        repeats = len(rows) // len(self.pairs)
        ends = zip(*self.pairs, strict=True)
        return [Side(_with(rows, self.variable, list(end) * repeats)) for end in ends]


def _steps(variable: Variable) -> list[Any]:
    """A value on each of a few steps, or on the two of many that are nearest to the mean."""
    steps = list(variable.steps)
    if len(steps) <= _MOST_STEPS:
        return steps
    above = int(np.clip(np.searchsorted(steps, variable.mean), 1, len(steps) - 1))
    return steps[above - 1 : above + 1]


def _with(rows: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    """As `assign`, which cannot take a variable named "self"."""
    rows = rows.copy(deep=False)
    rows[name] = values
    return rows


def _across(design: Design, name: str, across: Any) -> tuple[str, Any, Any] | None:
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


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment of a family of p values."""
    flat = p_values.ravel()
    order, adjusted = np.argsort(flat), np.empty_like(flat)
    adjusted[order] = np.maximum.accumulate(flat[order] * np.arange(len(flat), 0, -1)).clip(max=1)
    return adjusted.reshape(p_values.shape)


def adjusted(estimates: Estimates, adjust: str) -> Array:
    if adjust != "holm":
        raise unknown("adjustment", adjust, ["holm"])
    return holm(estimates.p_value)


def contrasts(
    model: Any,
    variable: str,
    values: Any = None,
    *,
    at: At = None,
    covariates: str = "typical",
    scale: str = "difference",
    across: Any = None,
    adjust: str | None = None,
    outcome: Any = None,
    group: Any = None,
) -> pd.DataFrame:
    """How the quantity of interest differs between values of one variable.

    Parameters
    ----------
    model, at, covariates, outcome, group
        As for `predictions`.
    variable, values
        ``[from, to]`` (further values are also compared with the first), ``"pairwise"``,
        ``"unit"`` or ``"sd"``. By default, each level is compared with the reference, and a
        continuous variable rises by a unit (or an SD, if a unit would leave the data). A rise
        starts at the mean or, with ``covariates="observed"``, at each row's own value. A
        variable that enters only as steps, as in ``I(age >= 65)``, goes from its median on the
        first step to that on each other; with a step beside another term, it goes from a low
        value to a high one.
    scale
        ``"difference"``, or ``"ratio"`` for a risk or rate ratio.
    across
        A second variable, or a mapping from it to two values. The result is the second difference:
        the contrast at its second value minus (or over) the contrast at its first.
    adjust
        ``"holm"`` adds the column ``p_holm``, adjusted over all rows.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> contrasts(model, "t", scale="ratio")[["from", "to", "estimate"]].round(2)
       from  to  estimate
    0     0   1       3.0
    """
    scenario = Scenario.of(model, covariates, outcome, group)
    design = scenario.model.design
    comparison, grid = Comparison.of(design, variable, values, across), crossed(checked(design, at))
    estimates = comparison.estimate(scenario, grid, scale)
    pairs = pd.DataFrame(comparison.pairs, columns=["from", "to"])
    frame = scenario.frame(grid.merge(pairs, how="cross", suffixes=("_", "")), estimates)
    return frame if adjust is None else frame.assign(p_holm=adjusted(estimates, adjust).ravel())
