"""From the chains' codes back to values as the user's frame holds them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.derived.excerpt import Rounding
from glmreport.design.rules import Curve
from glmreport.imputation.columns import frame_at
from glmreport.imputation.plan import Plan
from glmreport.imputation.run import Run
from glmreport.imputation.variables import Variable


def imputed_values(plan: Plan, run: Run) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each incomplete column, a frame of its missing rows with a column for each imputation."""
    request = plan.request
    drawn = {name: variable for variable in plan.drawn for name in variable.names}

    def codes(variable: Variable, rows: Array) -> Array:
        found = np.tile(variable.codes[rows], (run.m, 1))
        if (unknown := found[0] < 0).any():
            found[:, unknown] = run.codes[variable][:, variable.missing.searchsorted(rows[unknown])]
        return found

    for name, column in request.frame.items():
        if not len(rows := np.flatnonzero(column.isna())):
            continue
        if name in drawn:
            values = drawn[name].originals[name].array.take(codes(drawn[name], rows).ravel())
        elif name in plan.variables.rules:
            sources = frame_at(plan.variables.behind([name]), partial(codes, rows=rows))[0]
            values = _as_stored(plan, name, plan.variables.with_derived(sources)[name])
        else:
            continue
        each = {k: values[k * len(rows) : (k + 1) * len(rows)] for k in range(run.m)}
        yield name, pd.DataFrame(each, index=request.sample.rows[rows])


def _as_stored(plan: Plan, name: str, computed: pd.Series) -> Any:
    """A derived column's values, as its own levels or rounded as its other values are."""
    observed, column, rule = (
        plan.request.observed[name],
        plan.request.frame[name],
        plan.variables.rules[name],
    )
    if isinstance(rule, Curve) and rule.levels is None:
        known = observed.to_numpy(float)
        unit = Rounding.of(known).unit or float((known % 1 == 0).all())
        rounded = ((computed / unit).round() * unit).round(9) if unit else computed
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        return rounded.astype(float if categorical else column.dtype).array
    firsts = observed.drop_duplicates()
    places = pd.Index(firsts.to_numpy()).get_indexer(computed.to_numpy())
    return column.array.take(firsts.index[places])
