"""Fit a multilevel model, from arrays to estimates in the user's units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from glmreport.errors import FitError
from glmreport.estimators.quadrature.checks import check_identified, check_request
from glmreport.estimators.quadrature.likelihood import Point, evaluate
from glmreport.estimators.quadrature.modes import NoPeak
from glmreport.estimators.quadrature.outcomes import OUTCOMES, Array
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rivals import BEATEN, rivals, weak
from glmreport.estimators.quadrature.rules import Rule, gauss_hermite, trapezoid
from glmreport.estimators.quadrature.scaling import restore_factor, standardize
from glmreport.estimators.quadrature.search import Summit, maximize, rounding
from glmreport.estimators.quadrature.settling import LADDERS, TOLERANCE, settle
from glmreport.estimators.quadrature.start import starting_values

NO_MAXIMUM = (
    "The multilevel model did not converge: the likelihood has no clear maximum. This happens "
    "when the groups have too few rows or events to show how much they differ, or when the "
    "outcome hardly varies within them. Simplify the random effects, or fit a single-level model "
    "with clustered standard errors."
)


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
        The conditional modes of the random effects, (G, q), in the units of Z.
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
        on any scale. X must have full rank and must not separate the outcomes.
    y
        Successes or counts.
    groups
        Each row's group, coded 0 to G − 1, in any order.
    family
        ``"logistic"`` or ``"poisson"``.
    trials
        The number of trials in each row of a logistic model; 1 by default.
    offset
        Added to the linear predictor.
    points
        The number of adaptive Gauss–Hermite points per dimension; 1 is the Laplace
        approximation. By default, points are added until the estimates settle.
    start
        The single-level estimates of β, if they are at hand.

    Raises
    ------
    FitError
        If there is no clear maximum, or the estimates do not settle.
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
    check_request(Z, family, points)
    order = np.argsort(groups, kind="stable")
    codes, sizes = np.unique(np.asarray(groups), return_counts=True)
    fixed, to_beta = standardize(X[order])
    random, to_effects = standardize(Z[order])
    trials = np.ones_like(y) if trials is None else np.asarray(trials, dtype=float)[order]
    offset = np.zeros_like(y) if offset is None else np.asarray(offset, dtype=float)[order]
    problem = Problem(OUTCOMES[family], fixed, random, y[order], trials, offset, sizes)
    check_identified(problem)

    beta = None if start is None else np.asarray(np.linalg.solve(to_beta, start), dtype=float)
    rule, summit = _search(problem, points, beta)
    rank, point = _boundary(problem, rule, summit.point)

    p, factor = problem.p, problem.factor(point.params)
    triangle, by_factor = restore_factor(factor, to_effects, rank)
    # At the boundary, symmetry makes the held parameters uncorrelated with the rest, so dropping
    # their axes leaves the covariance of the smaller model.
    axes = np.vstack([to_beta @ summit.axes[:p], by_factor @ summit.axes[p:]])
    modes = np.zeros((codes[-1] + 1, problem.q))
    modes[codes] = (to_effects @ factor @ point.modes).T
    return MixedFit(
        params=np.concatenate([to_beta @ point.params[:p], triangle]),
        root=axes,
        loglik=float(point.loglik),
        points=rule.points,
        rule=rule.name,
        singular=rank < problem.q,
        modes=modes,
    )


def _search(problem: Problem, points: int | None, beta: Array | None) -> tuple[Rule, Summit]:
    try:
        # Trial steps may overflow; the line search rejects them.
        with np.errstate(all="ignore"):
            params, modes, axes = starting_values(problem, beta)
            found = _ascend(problem, points, params, modes, axes)
            if weak(problem, found[1]):
                for rival in rivals(problem, found[1], axes, points or LADDERS[problem.q][0][1]):
                    found = _higher(problem, points, found, rival, axes)
    except (NoPeak, np.linalg.LinAlgError) as error:
        raise FitError(NO_MAXIMUM) from error
    return found


def _ascend(
    problem: Problem, points: int | None, params: Array, modes: Array, axes: Array
) -> tuple[Rule, Summit]:
    if points is None:
        rule, summit = settle(problem, params, modes, axes)
    else:
        rule = gauss_hermite(problem, int(points), params, modes)
        summit = maximize(problem, rule, evaluate(problem, rule, params, modes), axes)
    if not summit.converged:
        raise FitError(NO_MAXIMUM)
    return rule, summit


def _higher(
    problem: Problem, points: int | None, found: tuple[Rule, Summit], rival: Point, axes: Array
) -> tuple[Rule, Summit]:
    """The better of a summit and the one near its rival. A higher slope with none is an error."""
    height, lead = found[1].point.loglik, -np.inf
    try:
        if points is None:  # a few points can flatter large variances
            fine = trapezoid(problem, 60, rival.params, rival.modes)
            lead = evaluate(problem, fine, rival.params, rival.modes).loglik - height
            if lead < -BEATEN:
                return found
        other = _ascend(problem, points, rival.params, rival.modes, axes)
    except (FitError, NoPeak, np.linalg.LinAlgError):
        if lead > TOLERANCE:
            raise
        return found
    return other if other[1].point.loglik > height + 1e-4 else found


def _boundary(problem: Problem, rule: Rule, point: Point) -> tuple[int, Point]:
    """The rank of L, and the point with L's vanishing columns set exactly to zero."""
    for rank in range(problem.q):
        held = problem.p + np.flatnonzero(problem.triangle[1] >= rank)
        if np.abs(point.params[held]).max() < 0.01:
            params = point.params.copy()
            params[held] = 0
            edge = evaluate(problem, rule, params, point.modes)
            if edge.loglik > point.loglik - 1e-9 - rounding(problem, point):
                return rank, edge
    return problem.q, point
