"""The values at which a model is evaluated. Default ones never leave the data."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

import pandas as pd

from glmreport.design.design import Design
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.results.variables import YEARS
from glmreport.spec import listed

MOST_GRID_ROWS = 100_000


def checked(design: Design, at: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    """`at` as lists of values that the model can take."""
    lists = {
        name: values if isinstance(values, range) else listed(values)
        for name, values in (at or {}).items()
    }
    if (size := math.prod(map(len, lists.values()))) > MOST_GRID_ROWS:
        raise SpecificationError(
            f"The grid has {size:,} rows, and the limit is {MOST_GRID_ROWS:,}. Give fewer values."
        )
    if empty := [name for name, values in lists.items() if not values]:
        raise SpecificationError(f"at gives no values for {empty[0]!r}.")
    return {name: list(map(design.variable(name).checked, each)) for name, each in lists.items()}


def crossed(values: Mapping[str, list[Any]]) -> pd.DataFrame:
    """Every combination, with the last variable varying fastest; one row if there is none."""
    return pd.DataFrame(list(product(*values.values())), columns=list(values))


def default_values(variable: Variable, most: int = 11) -> dict[Any, str]:
    """Values to show, each with the name of its place in the distribution, if it has one."""
    if variable.discrete:
        return dict.fromkeys(variable.levels, "")
    if 0 < len(variable.steps) <= most:
        return dict.fromkeys(variable.steps, "")
    low, high = variable.span
    if variable.whole and high - low < 1_000 and len(variable.levels) <= most:
        return dict.fromkeys(variable.levels, "")
    mean, sd = variable.mean, variable.sd
    if variable.whole and YEARS[0] <= low <= high <= YEARS[1]:  # which have no fractions
        years = dict(zip(variable.percentiles([16, 50, 84]), ("p16", "median", "p84"), strict=True))
        if len(years) == 3:
            return years
    if low <= mean - sd and mean + sd <= high:
        return {mean - sd: "-sd", mean: "mean", mean + sd: "+sd"}
    # The percentiles at which a normal variable is 1 SD from its mean.
    lower, median, upper = variable.percentiles([16, 50, 84])
    if lower < mean < upper:
        return {lower: "p16", mean: "mean", upper: "p84"}
    if lower < median < upper:
        return {lower: "p16", median: "median", upper: "p84"}
    # Most rows have none of it, and the maximum may be that of one or two.
    if median == low < high:
        middle, upper = variable.percentiles([50, 84], above=low)
        if middle < upper:
            return {low: "min", middle: "rest median", upper: "rest p84"}
    return {low: "min", mean: "mean", high: "max"}
