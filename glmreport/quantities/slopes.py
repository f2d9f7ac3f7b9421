"""Marginal effects: the derivative of a prediction."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.variables import Variable
from glmreport.inference.estimates import DIFFERENCE
from glmreport.quantities.contrasts import contrasts
from glmreport.quantities.grids import At, checked, crossed
from glmreport.quantities.scenario import Scenario, Side


def _nudged(variable: Variable, end: int, values: Array) -> tuple[Array, Array]:
    """One end of a small interval around each value, and one over the interval's width."""
    low, high = variable.span
    step = 1e-4 * (np.minimum(variable.sd, np.abs(values)) if low > 0 else variable.sd)
    ends = np.array([values - step, values + step])
    # A spline has no value beyond the data.
    ends = np.where((low <= values) & (values <= high), ends.clip(low, high), ends)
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
    reference, as `contrasts` does.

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
    if focal.categorical:
        return contrasts(
            model, variable, at=at, covariates=covariates, outcome=outcome, group=group
        )
    sides = [Side(grid, variable, partial(_nudged, focal, end)) for end in (0, 1)]
    return scenario.frame(grid, scenario.estimate(sides, lambda low, high: high - low, DIFFERENCE))
