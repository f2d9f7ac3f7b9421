"""Variance inflation factors, as in R's car::vif."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.estimands.summary import summary_of
from glmreport.estimands.term_tests import whole_terms
from glmreport.model import Model
from glmreport.results.term_tests import Inflation, Inflations


def inflations_of(model: Model) -> Inflations:
    """From the model-based covariance, since they describe the predictors and not the intervals."""
    each = zip(*map(_inflations, model.completed()), strict=True)
    rows = (replace(own[0], vif=float(np.mean([row.vif for row in own]))) for own in each)
    return Inflations(summary_of(model), tuple(rows))


def _inflations(model: Model) -> list[Inflation]:
    parts = [block.part for block in model.family.blocks(model.design.fitted_rows)]
    # A multinomial term recurs in each equation, which would multiply its inflation as often.
    repeats = parts.count(0)
    without = any(all(column.pieces for column in model.design.parts[part]) for part in parts)
    if without and not model.family.has_thresholds:
        raise SpecificationError(
            "Variance inflation factors need an intercept. Take 0 or -1 out of the formula."
        )
    rows = []
    for _, group in groupby(whole_terms(model), lambda term: term.equation):
        terms = list(group)
        places = np.concatenate([term.positions for term in terms])
        root = _triangle(model.fitted.root[places]).T
        inverse = np.linalg.inv(root).T
        for term in terms:
            own = np.isin(places, term.positions)
            # The determinants of the term's covariance and of its precision, from their roots.
            sizes = np.diag(_triangle(root[own])) * np.diag(_triangle(inverse[own]))
            vif = float(np.prod(np.abs(sizes) ** (2 / repeats)))
            rows.append(Inflation(term, vif, len(sizes) // repeats))
    return rows


def _triangle(rows: Array) -> Array:
    return np.asarray(np.linalg.qr(rows.T, mode="r"))
