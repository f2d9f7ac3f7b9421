"""A statsmodels covariance computed again on well-scaled columns.

For calendar years and their square, the matrix that a result holds is too coarse to give the
standard error of a prediction. These are the same estimators, along the axes of the fit's root,
in which the inverse of the observed information is the identity.
"""

from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.estimators import covariance
from glmreport.estimators.covariance import MODEL_BASED, SANDWICHES, expected_information
from glmreport.estimators.fit import Equations, Fit


def recomputed(result: Any, kind: str, scale: float, fitted: Fit) -> Array:
    if fitted.equations is not None:
        return _of_equations(fitted.equations, kind, scale)
    if kind in MODEL_BASED:
        if getattr(result, "method", None) == "IRLS":
            return scale * np.linalg.inv(fitted.dispersion * expected_information(fitted))
        return np.eye(len(fitted.params)) * scale / fitted.dispersion
    if kind in SANDWICHES:
        spread = covariance.sandwich(fitted, kind).spread
        return spread @ spread.T
    from statsmodels.stats import sandwich_covariance

    parts, options = (covariance.row_scores(fitted), np.eye(len(fitted.params))), result.cov_kwds
    corrected = {"use_correction": options.get("use_correction")}
    if kind == "cluster":
        return sandwich_covariance.cov_cluster(parts, np.asarray(options["groups"]), **corrected)
    if kind == "two-way cluster":
        groups = np.asarray(options["groups"])
        return sandwich_covariance.cov_cluster_2groups(parts, groups, **corrected)[0]
    if kind == "HAC":
        lags, weights = options["maxlags"], options["weights_func"]
        return sandwich_covariance.cov_hac_simple(parts, lags, weights, **corrected)
    raise SpecificationError(
        f"This result's {kind} covariance has lost its accuracy to rounding, because its columns "
        "are nearly collinear, as calendar years and their square are, or of very different "
        "sizes. Centre and rescale those predictors, and fit the model again."
    )


def _of_equations(equations: Equations, kind: str, scale: float) -> Array:
    total = equations.slopes.sum(axis=0)
    if kind in MODEL_BASED:
        return scale * np.linalg.inv(total)
    # The bias-reduced form leaves each cluster out of the slope that its own function meets.
    slopes = total if kind == "GEE" else total - equations.slopes
    steps = np.linalg.solve(slopes, equations.functions[..., None])[..., 0]
    return steps.T @ steps
