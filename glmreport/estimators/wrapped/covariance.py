"""The covariance that a statsmodels result came with, under its true name."""

from dataclasses import replace
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import FitError, SpecificationError
from glmreport.estimators import covariance
from glmreport.estimators.covariance import MODEL_BASED, SANDWICHES, Covariance
from glmreport.estimators.fit import Fit
from glmreport.estimators.scaling import square_root, survives_rounding
from glmreport.estimators.wrapped.rescaled import recomputed
from glmreport.estimators.wrapped.translation import Translation, flat_params

CLUSTERED = ("cluster", "cluster jackknife")
_NAMES = {
    "cluster-crv3": "cluster jackknife",
    "cluster-jk": "cluster jackknife",
    "hac": "HAC",
    "hac-panel": "panel HAC",
    "hac-groupsum": "Driscoll–Kraay",
    "fixed scale": "fixed scale",
    "fixed_scale": "fixed scale",
}


def stated_kind(result: Any) -> str:
    """The kind of covariance, as `Covariance.kind` names it."""
    stated = str(getattr(result, "cov_type", "nonrobust")).lower()
    if stated in ("nonrobust", "naive"):
        return _kind_of_scale(result)
    if type(result.model).__name__ == "GEE":
        return "GEE" if stated == "robust" else "bias-reduced GEE"
    if stated.startswith("cluster") and cluster_groups(result).ndim > 1:
        return "two-way cluster" if stated == "cluster" else "two-way cluster jackknife"
    return stated.upper() if stated.upper() in SANDWICHES else _NAMES.get(stated, stated)


def _kind_of_scale(result: Any) -> str:
    """A GLM's is told from its value, since a later fit overwrites the model's `scaletype`."""
    model = result.model
    if type(model).__name__ == "GEE":
        fixed = isinstance(model.scaletype, float) and result.scale == model.scaletype
    elif type(model).__name__ == "GLM":
        fixed = bool(model.df_resid)
    else:
        return "model"
    free = type(model.family).__name__ in ("Gaussian", "Gamma")
    if not fixed or (result.scale == 1 and not free):
        return "model"
    if type(model).__name__ == "GLM":
        squares = model.iweights * (model.endog - result.mu) ** 2 / model.family.variance(result.mu)
        if np.isclose(np.nansum(squares), result.scale * model.df_resid, rtol=1e-6, atol=0):
            return "model"
        if np.isclose(result.deviance, result.scale * model.df_resid, rtol=1e-6, atol=0):
            return "deviance scale"
    return "fixed scale"


def cluster_groups(result: Any) -> Array:
    return np.asarray(result.cov_kwds["groups"]).squeeze()


def own_covariance(result: Any, translation: Translation, fitted: Fit) -> Covariance | None:
    """The result's covariance, or None where ours is the same one computed more reliably."""
    kind, model = stated_kind(result), type(result.model).__name__
    if kind == "model" and model != "GEE":
        # statsmodels has the wrong dispersion for trials.
        scaled_trials = fitted.likelihood.response.trials is not None and fitted.family.dispersed
        if model not in ("OLS", "GLM") or scaled_trials or fitted.family.robust:
            return None
    weighted = bool(np.any(getattr(result.model, "freq_weights", 1) != 1))
    # Its sandwiches square frequency weights, and its zero-inflated Hessian lacks a block.
    if kind not in MODEL_BASED and (weighted or model.startswith("ZeroInflated")):
        if kind in SANDWICHES:
            return replace(covariance.sandwich(fitted, kind), corrected=True)
        if kind == "cluster":
            codes = np.unique(cluster_groups(result), return_inverse=True)[1]
            codes = codes.repeat(result.model.freq_weights.astype(int)) if weighted else codes
            return replace(covariance.clustered(fitted, codes), corrected=True)
        what = "frequency weights" if weighted else "zero inflation"
        raise SpecificationError(
            f"statsmodels' {kind} covariance is not right for a model with {what}. Fit it with "
            "cov_type='cluster' or 'HC0'."
        )
    if kind in SANDWICHES and model != "OLS":
        kind = "HC0"  # which is what statsmodels computes for all four
    options = getattr(result, "cov_kwds", None) or {}
    scale = float(options.get("scale", result.scale))
    if survives_rounding(fitted.root):
        matrix = _translated(result, translation)
        if not np.isfinite(matrix).all():
            raise FitError("This result has no finite standard errors. Fit it with glmreport.fit.")
        matrix = np.linalg.solve(fitted.root, np.linalg.solve(fitted.root, matrix).T)
    else:
        matrix = recomputed(result, kind, scale, fitted) * (options.get("scaling_factor") or 1)
    _check_variances(matrix, kind)
    df = getattr(result, "df_resid_inference", None) or result.df_resid
    fixed = scale if kind == "fixed scale" else None
    return Covariance(kind, square_root(matrix), df if result.use_t else np.inf, scale=fixed)


def _translated(result: Any, translation: Translation) -> Array:
    """The result's covariance, for this package's parameters."""
    theirs, matrix = flat_params(result), np.asarray(result.cov_params())
    steps = np.diag(1e-4 * np.sqrt(np.abs(np.diag(matrix))) + 1e-150)
    moves = [
        translation.params(theirs + step) - translation.params(theirs - step) for step in steps
    ]
    slopes = np.transpose(moves) / (2 * np.diag(steps))
    return slopes @ matrix @ slopes.T


def _check_variances(matrix: Array, kind: str) -> None:
    """A square root would quietly change a covariance that gives some variance as negative."""
    sizes = np.linalg.eigvalsh(matrix)
    if sizes[0] < -1e-6 * sizes[-1]:
        raise SpecificationError(
            f"This result's {kind} covariance gives some estimates a negative variance. Use "
            "another, such as one that clusters on the variable with the fewer groups."
        )
