"""Fit a multilevel model, from arrays to estimates in the user's units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from glmreport.design import Array
from glmreport.errors import DataError, FitError, SpecificationError
from glmreport.estimators.quadrature.convergence import NO_MAXIMUM, RULES, converge
from glmreport.estimators.quadrature.likelihood import Point
from glmreport.estimators.quadrature.modes import ModeNotFound
from glmreport.estimators.quadrature.optimize import Optimum, rounding
from glmreport.estimators.quadrature.outcomes import OUTCOMES, Binomial
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.restarts import best_of_restarts
from glmreport.estimators.quadrature.start import starting_values
from glmreport.estimators.random_effects import identified
from glmreport.estimators.scaling import restore_factor, robust_orthonormal

_MOST_POINTS = 200


@dataclass(frozen=True)
class MixedFit:
    """The converged estimates of a multilevel model.

    Attributes
    ----------
    params
        β, then the lower-triangular Cholesky factor of the random effects' covariance in
        ``np.tril_indices(q)`` order, in the units of Z. Its diagonal is not negative.
    root
        A square root of `covariance`, the inverse of the observed information of `params`. A
        parameter on the boundary is held there: its row is zero.
    loglik
        The log likelihood, with all its constants.
    points
        The number of quadrature points per dimension.
    rule
        The way of integrating, in words that can follow "with" in a sentence.
    singular
        Whether a variance is zero or a correlation is ±1. The factor's last column, or the whole
        factor, is then exactly zero.
    modes
        The conditional modes of the random effects, (G, q), by sorted group and in the units of Z.
    """

    params: Array
    root: Array
    loglik: float
    points: int
    rule: str
    singular: bool
    modes: Array

    @property
    def covariance(self) -> Array:
        return self.root @ self.root.T


def fit_mixed(
    X: ArrayLike,
    Z: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike,
    *,
    family: Literal["logistic", "poisson"],
    trials: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    points: int | None = None,
    start: Array | None = None,
) -> MixedFit:
    """Fit a logistic or Poisson model with normal random effects for one grouping factor.

    Parameters
    ----------
    X, Z
        The columns of the fixed effects, (n, p), and of the one or two random effects, (n, q),
        on any scale. Both must have full rank, and X must not separate the outcomes.
    y
        Successes or counts.
    groups
        Each row's group, in any order.
    family
        ``"logistic"`` or ``"poisson"``.
    trials
        The number of trials in each row of a logistic model; 1 by default.
    offset
        Added to the linear predictor.
    points
        The number of adaptive Gauss–Hermite points per dimension; 1 is the Laplace
        approximation. By default, points are added until the estimates stop changing.
    start
        The single-level estimates of β, if they are at hand.

    Raises
    ------
    FitError
        If there is no clear maximum, or the estimates keep changing.
    DataError
        If the groups cannot identify the variances.

    Examples
    --------
    >>> ones = np.ones((8, 1))
    >>> counts, groups = [0, 1, 3, 5, 9, 12, 2, 2], [0, 0, 1, 1, 2, 2, 3, 3]
    >>> fit = fit_mixed(ones, ones, counts, groups, family="poisson")
    >>> fit.rule, fit.singular
    ('adaptive Gauss–Hermite quadrature', False)
    """
    X, Z, y = (np.asarray(values, dtype=float) for values in (X, Z, y))
    _check_request(Z.shape[1], family, points)
    order = np.argsort(groups, kind="stable")
    sizes = np.unique(np.asarray(groups), return_counts=True)[1]
    X, Z = X[order], Z[order]
    to_beta, to_effects = robust_orthonormal(X), robust_orthonormal(Z)
    fixed, random = np.ascontiguousarray((X @ to_beta).T), np.ascontiguousarray((Z @ to_effects).T)
    trials = np.ones_like(y) if trials is None else np.asarray(trials, dtype=float)[order]
    offset = np.zeros_like(y) if offset is None else np.asarray(offset, dtype=float)[order]
    problem = Problem(OUTCOMES[family], fixed, random, y[order], trials, offset, sizes)
    _check_identified(problem)

    beta = None if start is None else np.asarray(np.linalg.solve(to_beta, start), dtype=float)
    optimum = _search(problem, points, beta)
    rank, point = _boundary(problem, optimum.point)

    p, factor = problem.p, problem.factor(point.params)
    triangle, by_factor = restore_factor(factor, to_effects, rank)
    # At the boundary, symmetry makes the held parameters uncorrelated with the rest, so dropping
    # their axes leaves the covariance of the smaller model.
    axes = np.vstack([to_beta @ optimum.axes[:p], by_factor @ optimum.axes[p:]])
    return MixedFit(
        params=np.concatenate([to_beta @ point.params[:p], triangle]),
        root=axes,
        loglik=float(point.loglik),
        points=point.rule.points,
        rule=point.rule.name,
        singular=rank < problem.q,
        modes=(to_effects @ factor @ point.modes).T,
    )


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
    if isinstance(problem.outcome, Binomial) and problem.total(problem.trials).max() <= 1:
        raise DataError(
            "Each group has only one binary outcome, so the data cannot show how much the groups "
            "differ. Check the grouping variable, or fit a single-level model."
        )
    if not identified(problem.Z.T, problem.spread(np.arange(len(problem.sizes))), residual=False):
        raise DataError(
            "The variable with a random slope never changes within a group, so the variance of "
            "its slope cannot be estimated. Remove that random slope."
        )


def _search(problem: Problem, points: int | None, beta: Array | None) -> Optimum:
    try:
        # Trial steps may overflow; the line search rejects them.
        with np.errstate(all="ignore"):
            params, modes, axes = starting_values(problem, beta)
            first = converge(problem, points, params, modes, axes)
            return best_of_restarts(problem, points, first, axes)
    except (ModeNotFound, np.linalg.LinAlgError) as error:
        raise FitError(NO_MAXIMUM) from error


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
