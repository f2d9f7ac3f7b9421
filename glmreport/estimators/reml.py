"""The estimates of a linear mixed model, from its profiled likelihood as in lme4.

statsmodels' MixedLM loops over the groups in Python, which takes minutes for a thousand of them
when a variance is near zero, and there it can report convergence on a wrong intercept.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from glmreport.design import Array
from glmreport.errors import DataError, FitError
from glmreport.estimators.random_effects import (
    FEW_GROUPS,
    Grouped,
    by_group,
    correlated_starts,
    identified,
    independent_starts,
)
from glmreport.estimators.scaling import orthonormal, robust_orthonormal


class Solution(NamedTuple):
    """`factor` is a root of the random effects' covariance, and `scale` the residual variance."""

    beta: Array
    factor: Array
    scale: float
    loglik: float
    reml: bool


def solve(data: Grouped, reml: bool) -> Solution:
    """Search over Λ, where each group's covariance is σ²V and V = I + ZΛΛ′Z′.

    With R′R = [X y]′V⁻¹[X y], R's last column gives b and σ, and its diagonal the likelihood.
    """
    y, codes = data.y - data.offset, data.codes
    to_beta, to_effects = orthonormal(data.fixed), robust_orthonormal(data.random)
    fixed, random = data.fixed @ to_beta, data.random @ to_effects
    if not identified(random, codes, residual=True):
        raise DataError(
            "The groups cannot show all the random effects' variances: a variable with a random "
            "slope never changes within a group, or there are no more rows in a group than random "
            "effects. Remove a random slope."
        )
    start = y @ fixed / len(y)
    both, effects = np.column_stack([fixed, y - fixed @ start]), random.shape[1]
    gram, cross = by_group(random, random, codes), by_group(random, both, codes)
    total, df = both.T @ both, len(y) - reml * len(start)

    lower, identity = np.tril_indices(effects), np.eye(effects)
    # How much each column of R counts in the cost: X's only if restricted, and y's df times.
    counts = np.append(np.full(len(start), float(reml)), df)

    def profile(entries: Array) -> tuple[float, Array, Array, Array]:
        """Minus the log likelihood, its gradient in Λ, Λ itself, and R."""
        factor = np.zeros((effects, effects))
        factor[lower] = np.sinh(entries)  # even steps for a large variance too
        roots = np.linalg.cholesky(identity + factor.T @ gram @ factor)
        shrunk = np.linalg.inv(roots) @ factor.T
        lost = (shrunk @ cross).reshape(-1, len(total))
        upper = np.linalg.cholesky(total - lost.T @ lost, upper=True)
        sizes = np.log(np.einsum("gii->gi", roots)).sum() + counts @ np.log(np.diag(upper))
        # Z′V⁻¹ = (I + Z′ZΛΛ′)⁻¹Z′, in which nothing cancels where Λ is large.
        left = np.linalg.inv(identity + gram @ (factor @ factor.T))
        moved = (left @ cross).reshape(-1, len(total)) @ np.linalg.inv(upper)
        moved = moved.reshape(cross.shape)
        slope = (left @ gram - (moved * counts) @ moved.swapaxes(1, 2)).sum(axis=0) @ factor
        return sizes + df / 2 * (1 + np.log(2 * np.pi / df)), slope, factor, upper

    def cost(entries: Array) -> tuple[float, Array]:
        try:
            least, slope, *_ = profile(entries)
        except np.linalg.LinAlgError:  # a step so far that rounding leaves no residual variance
            return np.inf, np.full_like(entries, np.nan)
        return least / len(gram), slope[lower] * np.cosh(entries) / len(gram)

    factors = independent_starts(effects)
    if len(gram) <= FEW_GROUPS:
        factors += correlated_starts(effects)
    with np.errstate(all="ignore"):
        starts = (np.arcsinh(factor[lower]) for factor in factors)
        found = [minimize(cost, at, jac=True, options={"gtol": 1e-8}) for at in starts]
    best = min(found, key=lambda result: result.fun)
    if not (np.abs(best.jac).max() < 1e-3 and np.abs(np.sinh(best.x)).max() < 1e4):
        raise FitError(
            "The linear mixed model did not converge. Check that the outcome varies within groups, "
            "and simplify the random effects."
        )
    least, _, factor, upper = profile(best.x)
    beta = start + np.linalg.solve(upper[:-1, :-1], upper[:-1, -1])
    scale, factor = float(upper[-1, -1] ** 2 / df), to_effects @ factor
    # The restricted likelihood depends on the units of the fixed effects.
    loglik = float(reml * np.linalg.slogdet(to_beta)[1] - least)
    return Solution(to_beta @ beta, np.sqrt(scale) * factor, scale, loglik, reml)
