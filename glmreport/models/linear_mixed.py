"""Linear mixed models, estimated by statsmodels' MixedLM."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.models.fitted import Fitted, Grouping, square_root
from glmreport.models.likelihood import Likelihood

_NEGLIGIBLE = 1e-4  # a variance this small, against the residual's, is at zero


def fit_linear_mixed(likelihood: Likelihood, group: str, codes: Array) -> Fitted:
    from statsmodels.regression.mixed_linear_model import MixedLM

    (fixed, random), offset = likelihood.rows.matrices, likelihood.rows.offset
    y = likelihood.response.y - (0 if offset is None else offset)
    # MixedLM's optimizers need the random effects on a common scale.
    turn = np.linalg.inv(np.linalg.qr(random / np.sqrt(len(y)), mode="r"))
    model = MixedLM(y, fixed, codes, exog_re=random @ turn)
    with warnings.catch_warnings(action="ignore"):
        result = model.fit(method=["bfgs", "powell"], gtol=1e-7, ftol=1e-12, xtol=1e-8)
    return from_mixedlm(result, likelihood, group, codes, turn @ result.cov_re @ turn.T)


def from_mixedlm(
    result: Any, likelihood: Likelihood, group: str, codes: Array, between: Array
) -> Fitted:
    """Fixed effects and variances are taken as independent, which they are in expectation."""
    if not result.converged:
        raise FitError(
            "The linear mixed model did not converge. Simplify its random effects, or centre and "
            "scale the predictors that have random slopes."
        )
    (fixed, random), scale = likelihood.rows.matrices, float(result.scale)
    beta, count = np.asarray(result.fe_params), codes.max() + 1

    def by_group(left: Array, right: Array) -> Array:
        sums = [[np.bincount(codes, a * b) for b in right.T] for a in left.T]
        return np.moveaxis(np.array(sums), -1, 0)

    gram, cross = by_group(random, random), by_group(random, fixed)
    shrink = np.linalg.inv(scale * np.eye(len(between)) + between @ gram)
    relative = np.linalg.eigvals(between @ gram.sum(axis=0) / len(codes)).real / scale
    singular = bool(relative.min() < _NEGLIGIBLE)
    if singular:  # where statsmodels' Hessian cannot be trusted
        lost = np.einsum("gai,gab,gbj->ij", cross, shrink @ between, cross, optimize=True)
        covariance = scale * np.linalg.inv(fixed.T @ fixed - lost)
    else:
        covariance = np.asarray(result.cov_params())[: len(beta), : len(beta)]
    upper = np.asarray(np.linalg.qr(square_root(between).T, mode="r"))
    factor = upper.T * np.copysign(1, np.diag(upper))
    residuals = np.asarray(result.model.endog) - fixed @ beta
    modes = (shrink @ between @ by_group(random, residuals[:, None]))[..., 0]
    information = _variance_information(factor, scale, gram, shrink, len(codes))
    if singular:  # L is then held, since the likelihood is flat in it to first order
        variances = block_diag(0 * information[:-1, :-1], 1 / information[-1, -1])
    else:
        variances = np.linalg.inv(information)
    params = np.concatenate([beta, factor[np.tril_indices(len(factor))], [np.sqrt(scale)]])
    rule = "restricted maximum likelihood" if result.model.reml else "maximum likelihood"
    grouping = Grouping(group, codes, modes.reshape(count, -1), rule, None, singular)
    root = square_root(block_diag(covariance, variances))
    return Fitted(likelihood, params, root, scale, grouping, float(result.llf))


def _variance_information(factor: Array, scale: float, gram: Array, shrink: Array, n: int) -> Array:
    """½ Σ tr(V⁻¹ ∂V V⁻¹ ∂V) for L and σ, in q × q matrices: Z′V⁻¹Z = Z′Z (σ²I + LL′Z′Z)⁻¹."""
    effects, once = len(factor), gram @ shrink
    slopes = []
    for row, column in zip(*np.tril_indices(effects), strict=True):
        half = np.outer(np.eye(effects)[row], factor[:, column])
        slopes.append(half + half.T)
    moved = np.einsum("gij,ajk->agik", once, slopes)
    within = np.einsum("agij,bgji->ab", moved, moved)
    cross = 2 * np.sqrt(scale) * np.einsum("gij,aji->a", once @ shrink, slopes)
    trace = (n - len(gram) * effects) / scale**2 + np.einsum("gij,gji", shrink, shrink)
    return np.block([[within, cross[:, None]], [cross[None], 4 * scale * trace]]) / 2
