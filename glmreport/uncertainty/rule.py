"""When ci="auto" leaves the bootstrap, and for what. `docs/coverage.md` has the evidence."""

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.estimators import covariance
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.failure import by_cell, cells
from glmreport.estimators.fit import Fit
from glmreport.results.estimates import (
    FEWEST_CLUSTERS,
    FEWEST_EVENTS_IN_CELL,
    FEWEST_IN_CELL,
    FEWEST_PER_PARAMETER,
    FEWEST_ROWS,
)

MOST_ROWS = 10_000
MOST_PARAMETERS = 50
MOST_FAILED = 0.005
FEWEST_RESIDUAL_DF = 3


def reason_not_to_resample(fitted: Fit, design: Design, clusters: Array | None) -> str | None:
    """Why resampling would serve these data badly, if it would."""
    rows, response = fitted.likelihood.n, fitted.likelihood.response
    if clusters is not None and clusters.max() + 1 < FEWEST_CLUSTERS:
        return "few clusters"
    if rows < max(FEWEST_ROWS, FEWEST_PER_PARAMETER * len(fitted.params)):
        return "few rows"
    if rows > MOST_ROWS:
        return "many rows"
    if len(fitted.params) > MOST_PARAMETERS:
        return "many parameters"
    units = np.arange(rows) if clusters is None else clusters
    sizes = (by_cell(units, frame).nunique().min() for frame in cells(design))
    # With k events in a cell, a share e⁻ᵏ of resamples has none. Were that left to the count of
    # failures, the seed could decide the method.
    lacking = (
        "few nonevents" if place else "few events"
        for frame in cells(design)
        for place, (needed, _) in enumerate(fitted.family.needs(response))
        if by_cell(needed, frame).sum().min() < FEWEST_EVENTS_IN_CELL
    )
    if fitted.family.outcome.rarest(response) < FEWEST_IN_CELL:
        return "rare outcome"
    if any(size < FEWEST_IN_CELL for size in sizes):
        return "small level"
    return next(lacking, None)


def substitute(fitted: Fit, clusters: Array | None, reason: str) -> Covariance | None:
    """The covariance that stands in for the bootstrap, or None for the model's usual one."""
    if clusters is not None:
        return covariance.cluster_jackknife(fitted, clusters)
    # A single categorical observation has no variance other than the model's.
    categorical = fitted.likelihood.response.categories and fitted.family.robust is None
    if categorical and reason != "many rows":
        return None
    if fitted.residual_df >= FEWEST_RESIDUAL_DF and (found := covariance.jackknife(fitted)):
        return found
    own_will_do = categorical or fitted.family.robust
    return None if own_will_do else covariance.scaled_if_overdispersed(fitted)
