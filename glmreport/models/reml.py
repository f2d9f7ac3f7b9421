"""The estimates of a linear mixed model, from its profiled likelihood as in lme4.

statsmodels' MixedLM loops over the groups in Python, which takes minutes for a thousand of them
when a variance is near zero, and there it can report convergence on a wrong intercept.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from glmreport.design import Array
from glmreport.errors import FitError


class Solution(NamedTuple):
    """`between` is the random effects' covariance, and `scale` the residual variance."""

    beta: Array
    between: Array
    scale: float
    loglik: float
    reml: bool


def by_group(left: Array, right: Array, codes: Array) -> Array:
    """left′ right within each group."""
    sums = [[np.bincount(codes, a * b) for b in right.T] for a in left.T]
    return np.moveaxis(np.array(sums), -1, 0)


def orthonormal(matrix: Array) -> Array:
    """T such that the columns of `matrix` T are uncorrelated, with a mean square of 1."""
    return np.linalg.inv(np.linalg.qr(matrix / np.sqrt(len(matrix)), mode="r"))


def solve(y: Array, fixed: Array, random: Array, codes: Array, reml: bool) -> Solution:
    """Search over Λ, where each group's covariance is σ²V and V = I + ZΛΛ′Z′.

    With R′R = [X y]′V⁻¹[X y], R's last column gives b and σ, and its diagonal the likelihood.
    """
    to_beta, to_effects = orthonormal(fixed), orthonormal(random)
    fixed, random = fixed @ to_beta, random @ to_effects
    start = y @ fixed / len(y)
    both, effects = np.column_stack([fixed, y - fixed @ start]), random.shape[1]
    gram, cross = by_group(random, random, codes), by_group(random, both, codes)
    total, df = both.T @ both, len(y) - reml * len(start)

    def profile(entries: Array) -> tuple[float, Array, Array]:
        factor = np.zeros((effects, effects))
        factor[np.tril_indices(effects)] = np.sinh(entries)  # even steps for a large variance too
        roots = np.linalg.cholesky(np.eye(effects) + factor.T @ gram @ factor)
        lost = np.linalg.solve(roots, factor.T @ cross).reshape(-1, len(total))
        upper = np.linalg.cholesky(total - lost.T @ lost, upper=True)
        sizes = np.log(np.einsum("gii->gi", roots)).sum() + reml * np.log(np.diag(upper)[:-1]).sum()
        return sizes + df / 2 * (1 + np.log(2 * np.pi * upper[-1, -1] ** 2 / df)), factor, upper

    def cost(entries: Array) -> float:
        try:
            return profile(entries)[0] / len(gram)
        except np.linalg.LinAlgError:  # a step so far that rounding leaves no residual variance
            return np.inf

    # Few groups can give two summits, one of them at the boundary.
    starts = (size * np.eye(effects)[np.tril_indices(effects)] for size in (0.1, 1, 3))
    with np.errstate(all="ignore"):
        found = [minimize(cost, at, jac="3-point", options={"gtol": 1e-8}) for at in starts]
    best = min(found, key=lambda result: result.fun)
    if not (np.abs(best.jac).max() < 1e-3 and np.abs(np.sinh(best.x)).max() < 1e4):
        raise FitError(
            "The linear mixed model did not converge. Check that the outcome varies within groups, "
            "and simplify the random effects."
        )
    least, factor, upper = profile(best.x)
    beta = start + np.linalg.solve(upper[:-1, :-1], upper[:-1, -1])
    scale, factor = float(upper[-1, -1] ** 2 / df), to_effects @ factor
    # The restricted likelihood depends on the units of the fixed effects.
    loglik = float(reml * np.linalg.slogdet(to_beta)[1] - least)
    return Solution(to_beta @ beta, scale * factor @ factor.T, scale, loglik, reml)
