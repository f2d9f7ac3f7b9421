"""Marginal effects: the derivative of a prediction."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.steps import Terms
from glmreport.design.variables import Variable
from glmreport.estimands.contrasts import contrasts
from glmreport.estimands.grids import At, checked, crossed
from glmreport.estimands.scenario import Scenario, Side
from glmreport.uncertainty.estimates import DIFFERENCE

_BESIDE = ((0, 1), (-1, 0), (1, 2), (-2, -1))


def _nudged(
    variable: Variable, terms: Terms, end: int, values: Array, rows: pd.DataFrame
) -> tuple[Array, Array]:
    """One end of a small interval at each value, and one over the interval's width."""
    low, high = variable.span
    step = 1e-4 * (np.minimum(variable.sd, np.abs(values)) if low > 0 else variable.sd)
    ends = np.array([values - step, values + step])
    # A spline has no value beyond the data.
    ends = np.where((low <= values) & (values <= high), ends.clip(low, high), ends)
    if terms.factors:
        # A jump is no slope, so an interval that holds one is moved aside: up, where it can be.
        step = np.broadcast_to(step, len(values))
        across = np.flatnonzero(terms.jumps(rows, *ends))
        for offsets in _BESIDE:
            if not len(across):
                break
            own = values[across] + np.outer(offsets, step[across])
            inside = (
                ((low <= own[0]) & (own[1] <= high))
                | (values[across] > high)
                | (values[across] < low)
            )
            clear = inside & ~terms.jumps(rows.iloc[across], *own)
            ends[:, across[clear]] = own[:, clear]
            across = across[~clear]
    return ends[end], 1 / (ends[1] - ends[0])


def slopes(
    model: Any,
    variable: str,
    *,
    at: At = None,
    covariates: str = "observed",
    outcome: Any = None,
    group: Any = None,
) -> pd.DataFrame:
    """The change in the quantity of interest per unit of a variable: its average marginal effect.

    A categorical variable has no derivative, so it gives each level's difference from the
    reference, as `contrasts` does, and so does a variable that enters only as steps. Where a step
    stands beside another term, this is the slope between the steps.

    Parameters
    ----------
    model, at, covariates, outcome, group
        As for `predictions`, but by default averaged over the rows used.
    variable
        The predictor, on its raw scale, whatever terms it enters.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 8], "x": [0, 1, 2, 3]})
    >>> slopes(gr.fit("y ~ x", data, "poisson"), "x").estimate.round(2).tolist()  # 3.75 × log 2
    [2.6]
    """
    scenario = Scenario.of(model, covariates, outcome, group)
    design = scenario.model.design
    focal, grid = design.variable(variable), crossed(checked(design, at))
    if focal.categorical or focal.steps:
        return contrasts(
            model, variable, at=at, covariates=covariates, outcome=outcome, group=group
        )
    terms = design.terms_of(variable).may_jump
    sides = [Side(grid, variable, partial(_nudged, focal, terms, end)) for end in (0, 1)]
    return scenario.frame(grid, scenario.estimate(sides, lambda low, high: high - low, DIFFERENCE))
