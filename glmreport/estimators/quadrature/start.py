"""Where the search begins."""

import numpy as np

from glmreport.design import Array
from glmreport.estimators.quadrature.modes import find_mode
from glmreport.estimators.quadrature.optimize import axes_of
from glmreport.estimators.quadrature.problem import Problem


def _rough_beta(problem: Problem) -> Array:
    """A few steps toward the single-level fit."""
    X, outcome, trials = problem.X, problem.outcome, problem.trials
    eta = outcome.guess(problem.y, trials)
    for _ in range(4):
        mean = outcome.cumulant(eta)[1]
        weights = trials * outcome.curvature(mean)[0]
        working = weights * (eta - problem.offset) + problem.y - trials * mean
        beta = np.linalg.lstsq((X * weights) @ X.T, X @ working)[0]
        eta = problem.offset + beta @ X
    return np.asarray(beta)


def starting_values(problem: Problem, beta: Array | None = None) -> tuple[Array, Array, Array]:
    """Parameters, their modes, and the axes of a rough covariance for them.

    The information of β is that of penalized quasi-likelihood, X'WX − Σ X'WA H⁻¹ A'WX, which
    knows how much less the data say about a predictor that varies only between groups.
    """
    X, outcome, trials = problem.X, problem.outcome, problem.trials
    beta = _rough_beta(problem) if beta is None else beta
    params = np.concatenate([beta, np.diag([1.0, 0.5][: problem.q])[problem.triangle]])

    fixed, loadings = problem.predictor(params)
    mode = find_mode(problem, fixed, loadings, np.zeros((problem.q, len(problem.sizes))))
    weighted = X * (trials * outcome.curvature(mode.mean)[0])
    within = weighted @ X.T
    for whitened in np.einsum("in,ikn->kn", loadings, problem.spread(mode.root)):
        between = problem.total(weighted * whitened)
        within -= between @ between.T
    # A group informs L by the square of the share of its variance that its rows explain.
    explained = 1 - (mode.root**2).sum(axis=1)
    rows = problem.triangle[0]
    information = np.diag(np.append(np.zeros(problem.p), 1 + 2 * (explained**2).sum(axis=1)[rows]))
    information[: problem.p, : problem.p] = within
    return params, mode.u, axes_of(information, np.eye(len(params)))
