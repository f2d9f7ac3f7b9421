"""Fit a logistic or Poisson model with one or two normal random effects."""

import numpy as np

from glmreport.design import Array
from glmreport.errors import DataError, FitError, SpecificationError
from glmreport.estimators.fit import Fit, Grouping
from glmreport.estimators.quadrature.convergence import NO_MAXIMUM, RULES, converge
from glmreport.estimators.quadrature.likelihood import Point
from glmreport.estimators.quadrature.modes import ModeNotFound
from glmreport.estimators.quadrature.optimize import rounding
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.starts import best_of_restarts, starting_values
from glmreport.estimators.random_effects import Grouped, identified
from glmreport.estimators.scaling import restore_factor, robust_orthonormal, triangular

_MOST_POINTS = 200


def fit_mixed(data: Grouped, points: int | None, start: Array) -> Fit:
    """Search from the single-level estimates `start`, with so many `points` per dimension.

    One point is the Laplace approximation; with None, points are added until the estimates stop
    changing. Where a variance is zero or a correlation is ±1, the last column of L, or all of it,
    is exactly zero and is held there: its rows in the root are zero.
    """
    family, response = data.likelihood.family.in_one_group, data.likelihood.response
    _check_request(data.random.shape[1], family.name, points)
    order = np.argsort(data.codes, kind="stable")
    X, Z = data.fixed[order], data.random[order]
    to_beta, to_effects = robust_orthonormal(X), robust_orthonormal(Z)
    fixed, random = np.ascontiguousarray((X @ to_beta).T), np.ascontiguousarray((Z @ to_effects).T)
    by_row = (data.y, response.size * np.ones(len(X)), data.offset)
    y, trials, offset = (values[order] for values in by_row)
    problem = Problem(family, fixed, random, y, trials, offset, np.bincount(data.codes))
    _check_identified(problem)

    try:
        # Trial steps may overflow; the line search rejects them.
        with np.errstate(all="ignore"):
            params, modes, axes = starting_values(problem, np.linalg.solve(to_beta, start))
            first = converge(problem, points, params, modes, axes)
            optimum = best_of_restarts(problem, points, first, axes)
    except (ModeNotFound, np.linalg.LinAlgError) as error:
        raise FitError(NO_MAXIMUM) from error
    rank, point = _boundary(problem, optimum.point)

    p, factor, rule = problem.p, problem.factor(point.params), point.rule
    triangle, by_factor = restore_factor(factor, to_effects, rank)
    params = np.concatenate([to_beta @ point.params[:p], triangle])
    # At the boundary, symmetry makes the held parameters uncorrelated with the rest, so dropping
    # their axes leaves the covariance of the smaller model.
    root = triangular(np.vstack([to_beta @ optimum.axes[:p], by_factor @ optimum.axes[p:]]))
    modes = (data.to_effects @ to_effects @ factor @ point.modes).T
    grouping = Grouping(data.name, data.codes, modes, rule.name, rule.points, rank < problem.q)
    return Fit(data.likelihood, params, root, 1.0, grouping, float(point.loglik))


def _check_request(effects: int, family: str, points: int | None) -> None:
    if effects not in RULES:
        raise SpecificationError(
            f"A multilevel {family} model can have one or two random effects, such as an "
            f"intercept and one slope, but this one has {effects}."
        )
    if points is not None and not 1 <= points <= _MOST_POINTS:
        raise SpecificationError(
            f"The number of quadrature points must be a whole number from 1 to {_MOST_POINTS}, "
            f"not {points!r}. Leave it out to have it chosen for you."
        )


def _check_identified(problem: Problem) -> None:
    if problem.family.outcome.probabilities and problem.total(problem.trials).max() <= 1:
        raise DataError(
            "Each group has only one binary outcome, so the data cannot show how much the groups "
            "differ. Check the grouping variable, or fit a single-level model."
        )
    if not identified(problem.Z.T, problem.spread(np.arange(len(problem.sizes))), residual=False):
        raise DataError(
            "The variable with a random slope never changes within a group, so the variance of "
            "its slope cannot be estimated. Remove that random slope."
        )


def _boundary(problem: Problem, point: Point) -> tuple[int, Point]:
    """The rank of L, and the point with L's vanishing columns set exactly to zero."""
    for rank in range(problem.q):
        held = problem.p + np.flatnonzero(problem.triangle[1] >= rank)
        if np.abs(point.params[held]).max() < 0.01:
            params = point.params.copy()
            params[held] = 0
            edge = point.moved_to(problem, params)
            if edge.loglik > point.loglik - 1e-9 - rounding(problem, point):
                return rank, edge
    return problem.q, point
