"""Where the search begins, and begins again if the data say little about a variance."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.quadrature.convergence import RULES, TOLERANCE, converge
from glmreport.estimators.quadrature.likelihood import Point, evaluate
from glmreport.estimators.quadrature.modes import ModeNotFound, find_mode
from glmreport.estimators.quadrature.optimize import Optimum, axes_of, bfgs
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rules import gauss_hermite, trapezoid
from glmreport.estimators.random_effects import FEW_GROUPS, correlated_starts, independent_starts

_CLEAR = 2.0  # standard errors
# In log likelihood: a rough search that ends within the first of a known maximum has found it
# again, and one that ends more than the second below it cannot be higher.
_SAME, _LOWER = 0.002, 0.1


def starting_values(problem: Problem, beta: Array) -> tuple[Array, Array, Array]:
    """Parameters, their modes, and the axes of a rough covariance for them.

    The information of β is that of penalized quasi-likelihood, X'WX − Σ X'WA H⁻¹ A'WX, which
    knows how much less the data say about a predictor that varies only between groups.
    """
    params = np.concatenate([beta, np.diag([1.0, 0.5][: problem.q])[problem.triangle]])

    fixed, loadings = problem.predictor(params)
    mode = find_mode(problem, fixed, loadings, np.zeros((problem.q, len(problem.sizes))))
    weighted = problem.X * (problem.trials * problem.family.link.slopes(mode.eta, mode.mean)[0])
    within = weighted @ problem.X.T
    for whitened in np.einsum("in,ikn->kn", loadings, problem.spread(mode.root)):
        between = problem.total(weighted * whitened)
        within -= between @ between.T
    # A group informs L by the square of the share of its variance that its rows explain.
    explained = 1 - (mode.root**2).sum(axis=1)
    rows = problem.triangle[0]
    information = np.diag(np.append(np.zeros(problem.p), 1 + 2 * (explained**2).sum(axis=1)[rows]))
    information[: problem.p, : problem.p] = within
    return params, mode.u, axes_of(information, np.eye(len(params)))


def best_of_restarts(problem: Problem, points: int | None, first: Optimum, axes: Array) -> Optimum:
    """`first`, unless it is weakly identified and another start leads to a higher maximum."""
    best = first
    if _weakly_identified(problem, first):
        for candidate in _candidates(problem, first, axes, points or RULES[problem.q][0][1]):
            best = _higher(problem, points, best, candidate, axes)
    return best


def _weakly_identified(problem: Problem, optimum: Optimum) -> bool:
    """Whether the groups are few, and some variance is not clearly above zero."""
    diagonal = problem.p + np.flatnonzero(np.equal(*problem.triangle))
    errors = np.linalg.norm(optimum.axes[diagonal], axis=1)
    unclear = np.abs(optimum.point.params[diagonal]) < _CLEAR * errors
    return len(problem.sizes) <= FEW_GROUPS and bool(unclear.any())


def _candidates(problem: Problem, optimum: Optimum, axes: Array, points: int) -> Iterator[Point]:
    """The ends of rough searches from other starts, if they differ and might be higher."""
    params, modes = optimum.point.params, np.zeros_like(optimum.point.modes)
    rule = gauss_hermite(problem, points, params, modes)

    def search(start: Array, axes: Array) -> Point:
        return bfgs(problem, evaluate(problem, rule, start, modes), axes, 0.02, 40).point

    logliks = [search(params, optimum.axes).loglik]
    small, _, large = independent_starts(problem.q)
    for factor in (small, large, *correlated_starts(problem.q)):
        with suppress(ModeNotFound):
            point = search(np.append(params[: problem.p], factor[problem.triangle]), axes)
            new = min(abs(point.loglik - loglik) for loglik in logliks) > _SAME
            if new and point.loglik > max(logliks) - _LOWER:
                logliks.append(point.loglik)
                yield point


def _higher(
    problem: Problem, points: int | None, best: Optimum, candidate: Point, axes: Array
) -> Optimum:
    """`best` or the maximum near `candidate`. A higher candidate with none near it is an error."""
    params, modes, gain = candidate.params, candidate.modes, -np.inf
    try:
        if points is None:  # a few points can overstate the likelihood of large variances
            fine = trapezoid(problem, 60, params, modes)
            gain = evaluate(problem, fine, params, modes).loglik - best.point.loglik
            if gain < -_LOWER:
                return best
        other = converge(problem, points, params, modes, axes)
    except (FitError, ModeNotFound, np.linalg.LinAlgError):
        if gain > TOLERANCE:
            raise
        return best
    return other if other.point.loglik > best.point.loglik + 1e-4 else best
