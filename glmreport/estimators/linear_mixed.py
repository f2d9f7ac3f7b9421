"""Linear mixed models, fitted here or by statsmodels' MixedLM."""

from typing import Any

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.estimators.fit import NEGLIGIBLE_GAIN, Fit, Grouping, short_of_maximum
from glmreport.estimators.random_effects import Grouped, by_group
from glmreport.estimators.reml import Solution, solve
from glmreport.estimators.scaling import orthonormal, square_root, survives_rounding

_NEGLIGIBLE = 1e-4  # a variance this small, against the residual's, is at zero


def fit_linear_mixed(data: Grouped) -> Fit:
    """By restricted maximum likelihood, with the standard errors that lme4 gives."""
    return _fitted(data, solve(data, reml=True))


def adopt_linear_mixed(result: Any, data: Grouped) -> Fit:
    """Take a MixedLM result as it is. Its own flag errs both ways, so it is fitted again."""
    beta, reml = np.array(result.fe_params), result.model.reml
    factor = np.linalg.solve(data.to_effects, square_root(np.array(result.cov_re)))
    theirs = Solution(beta, factor, float(result.scale), float(result.llf), reml)
    ours = solve(data, reml)
    if not -np.inf < (gap := ours.loglik - theirs.loglik) < NEGLIGIBLE_GAIN:
        raise short_of_maximum(gap)
    return _fitted(data, theirs, _covariance_of(result, data, theirs))


def _covariance_of(result: Any, data: Grouped, theirs: Solution) -> Array:
    """MixedLM's covariance of the coefficients of the orthonormal columns."""
    fixed, model, count = data.fixed, result.model, len(theirs.beta)
    to_beta = orthonormal(fixed)
    if survives_rounding(to_beta):
        from_beta = np.linalg.inv(to_beta)
        return from_beta @ np.array(result.cov_params())[:count, :count] @ from_beta.T
    scaled = type(model)(model.endog, fixed @ to_beta, model.groups, data.random)
    scaled.reml, scaled.cov_pen = model.reml, None
    params = result.params_object.from_components(
        np.linalg.solve(to_beta, theirs.beta), theirs.factor @ theirs.factor.T / theirs.scale
    )
    return np.linalg.inv(-scaled.hessian(params)[0])[:count, :count]


def _fitted(data: Grouped, solution: Solution, own: Array | None = None) -> Fit:
    """Fixed effects and variances are taken as independent, which they are in expectation."""
    (beta, factor, scale, loglik, reml), random, codes = solution, data.random, data.codes
    residuals = data.y - data.offset - data.fixed @ beta
    to_beta, between = orthonormal(data.fixed), factor @ factor.T
    fixed = data.fixed @ to_beta
    gram, cross = by_group(random, random, codes), by_group(random, fixed, codes)
    shrink = np.linalg.inv(scale * np.eye(len(between)) + between @ gram)
    relative = np.linalg.eigvals(between @ gram.sum(axis=0) / len(codes)).real / scale
    singular = bool(relative.min() < _NEGLIGIBLE)
    # At the boundary, statsmodels' Hessian cannot be trusted.
    if own is None or singular or not np.isfinite(own).all() or (np.diag(own) <= 0).any():
        lost = np.einsum("gai,gab,gbj->ij", cross, shrink @ between, cross, optimize=True)
        covariance = scale * np.linalg.inv(fixed.T @ fixed - lost)
    else:
        covariance = own
    if relative.max() < _NEGLIGIBLE and own is None:  # a search only comes close to 0
        factor, between = np.zeros((2, *between.shape))
    upper = np.asarray(np.linalg.qr(factor.T, mode="r"))
    factor = upper.T * np.copysign(1, np.diag(upper))
    modes = (shrink @ between @ by_group(random, residuals[:, None], codes))[..., 0]
    information = _variance_information(factor, scale, gram, shrink, len(codes))
    if singular:  # L is then held, since the likelihood is flat in it to first order
        variances = block_diag(0 * information[:-1, :-1], 1 / information[-1, -1])
    else:
        variances = np.linalg.inv(information)
    params = np.concatenate([beta, factor[np.tril_indices(len(factor))], [np.sqrt(scale)]])
    rule = "restricted maximum likelihood" if reml else "maximum likelihood"
    grouping = Grouping(data.name, codes, modes @ data.to_effects.T, rule, None, singular)
    root = block_diag(to_beta @ square_root(covariance), square_root(variances))
    return Fit(data.likelihood, params, root, scale, grouping, loglik)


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
