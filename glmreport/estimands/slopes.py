"""Marginal effects: the derivative of a prediction."""

from functools import partial

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.steps import Terms
from glmreport.design.variables import Variable
from glmreport.estimands.contrasts import across_of, grids_across
from glmreport.estimands.scenario import Scenario, Side
from glmreport.families.links import DIFFERENCE
from glmreport.results.estimates import Estimates
from glmreport.spec import Spec
from glmreport.uncertainty.inference import Distribution

_BESIDE = ((0, 1), (-1, 0), (1, 2), (-2, -1))


def nudged(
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


def slopes_at(scenario: Scenario, spec: Spec, grid: pd.DataFrame) -> Estimates:
    """With `across`, the slope at its second value minus that at its first."""
    design, name = scenario.model.design, spec.focal
    move = partial(nudged, design.variable(name), design.terms_of(name).may_jump)
    grids = grids_across(grid, across_of(design, name, spec.across))
    sides = [Side(own, name, partial(move, end)) for own in grids for end in (0, 1)]

    def summarize(low: Distribution, *rest: Distribution) -> Estimates:
        return low.second(rest, DIFFERENCE) if rest[1:] else (rest[0] - low).summary(DIFFERENCE)

    return scenario.estimate(sides, summarize)
