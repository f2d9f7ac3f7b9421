"""Name the reason why a likelihood has no maximum."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.errors import FitError, listing
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.separation import Separation


def cells(design: Design) -> Iterator[pd.DataFrame]:
    """For each term, the columns of its discrete variables, whose values make its cells."""
    terms = (
        tuple(name for name in column.variables if design.variables[name].discrete)
        for column in design.columns
    )
    return (design.frame[list(names)] for names in dict.fromkeys(terms) if names)


def by_cell(values: Array, cell_columns: pd.DataFrame) -> Any:
    """One value for each row, grouped by the cells of a term."""
    return pd.Series(values, cell_columns.index).groupby([cell_columns[n] for n in cell_columns])


def why_no_maximum(likelihood: Likelihood, design: Design) -> FitError:
    family, outcome = likelihood.family, likelihood.response.name
    separation = Separation(replace(likelihood, downweighted=True))

    def separated_by(names: Iterable[str]) -> bool:
        free, allowed = np.ones(len(likelihood.basis), dtype=bool), set(names)
        for block in family.blocks(likelihood.rows):
            free[block.positions] = [allowed >= set(c.variables) for c in design.parts[block.part]]
        return separation.shown(free)

    if not separated_by(design.predictors):
        return FitError(
            f"The {family.name} model of {outcome!r} on {listing(design.predictors)} has no "
            f"maximum-likelihood estimates (it does not converge). {family.advice}"
        )
    for frame in cells(design):
        for rows, lack in family.needs(likelihood.response):
            present = by_cell(rows, frame).any()
            if not present.all() and separated_by(frame.columns):
                cell = np.atleast_1d(np.array(present.idxmin(), dtype=object)).tolist()
                where = " and ".join(f"{n} = {v}" for n, v in zip(frame, cell, strict=True))
                return FitError(
                    f"Where {where}, {lack}, so a coefficient would be infinite (separation). "
                    "Merge that level with another, or drop it or the term."
                )
    needed = list(design.predictors)
    for name in design.predictors:
        if separated_by(fewer := [other for other in needed if other != name]):
            needed = fewer
    if not needed:
        return FitError(f"The {family.name} model of {outcome!r} has no estimates. {family.advice}")
    return FitError(
        f"In some or all rows, {outcome!r} is foretold perfectly by {listing(needed)}, so a "
        "coefficient would be infinite (separation). Drop or coarsen "
        f"{'one of those predictors' if needed[1:] else 'that predictor'}."
    )
