"""The covariance that a statsmodels result came with, under its true name."""

from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.fitting.translation import Translation, flat_params
from glmreport.inference import covariance
from glmreport.inference.covariance import Covariance
from glmreport.inference.settings import SANDWICHES
from glmreport.models.fitted import Fitted


def stated_kind(result: Any) -> str:
    """One of "model", "HC0" to "HC3", "cluster" and "GEE", or another's name in statsmodels."""
    stated = str(getattr(result, "cov_type", "nonrobust"))
    if stated in ("nonrobust", "fixed scale", "fixed_scale", "naive"):
        return "model"
    if type(result.model).__name__ == "GEE":
        return "GEE" if stated == "robust" else "bias-reduced GEE"
    if stated.lower() == "cluster":
        return "cluster" if cluster_groups(result).ndim == 1 else "two-way cluster"
    return stated.upper() if stated.upper() in (*SANDWICHES, "HAC") else stated


def cluster_groups(result: Any) -> Array:
    return np.asarray(result.cov_kwds["groups"]).squeeze()


def own_covariance(result: Any, translation: Translation, fitted: Fitted) -> Covariance | None:
    """The result's covariance, or None where ours is the same one computed more reliably."""
    kind, model = stated_kind(result), type(result.model).__name__
    if kind == "model" and model != "GEE":
        # statsmodels has the wrong dispersion for trials.
        scaled_trials = fitted.likelihood.response.trials is not None and fitted.family.dispersed
        if model not in ("OLS", "GLM") or scaled_trials or fitted.family.robust:
            return None
    weighted = bool(np.any(getattr(result.model, "freq_weights", 1) != 1))
    # Its sandwiches square frequency weights, and its zero-inflated Hessian lacks a block.
    if kind != "model" and (weighted or model.startswith("ZeroInflated")):
        if kind in (*SANDWICHES, "cluster"):
            return None
        what = "frequency weights" if weighted else "zero inflation"
        raise SpecificationError(
            f"statsmodels' {kind} covariance is not right for a model with {what}. Fit it with "
            "cov_type='cluster' or 'HC0'."
        )
    theirs, matrix = flat_params(result), np.asarray(result.cov_params())
    steps = np.diag(1e-4 * np.sqrt(np.abs(np.diag(matrix))) + 1e-150)
    moves = [
        translation.params(theirs + step) - translation.params(theirs - step) for step in steps
    ]
    slopes = np.transpose(moves) / (2 * np.diag(steps))
    df = getattr(result, "df_resid_inference", None) or result.df_resid
    if kind in SANDWICHES and model != "OLS":
        kind = "HC0"  # which is what statsmodels computes for all four
    matrix = slopes @ matrix @ slopes.T
    _check_variances(matrix, kind)
    return covariance.given(fitted, kind, matrix, df if result.use_t else np.inf)


def _check_variances(matrix: Array, kind: str) -> None:
    """A square root would quietly change a covariance that gives some variance as negative."""
    if not np.isfinite(matrix).all():
        return
    scale = np.sqrt(np.abs(np.diag(matrix))) + 1e-150
    if np.linalg.eigvalsh(matrix / np.outer(scale, scale))[0] < -1e-6:
        raise SpecificationError(
            f"This result's {kind} covariance gives some estimates a negative variance. Use "
            "another, such as one that clusters on the variable with the fewer groups."
        )
