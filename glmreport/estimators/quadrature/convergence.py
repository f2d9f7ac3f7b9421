"""Converge on a maximum, adding points until the estimates no longer depend on their number."""

import numpy as np

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.quadrature.likelihood import Point, evaluate
from glmreport.estimators.quadrature.optimize import Optimum, bfgs, diverges, maximize
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rules import TRAPEZOID, RuleMaker, gauss_hermite, trapezoid


def _rules(make: RuleMaker, *points: int) -> list[tuple[RuleMaker, int]]:
    return [(make, count) for count in points]


# The rules to try, by the number of random effects. Laplace is not among them: it can lead far
# from the answer, and a few more points cost little. The trapezoid rules are closer together
# because each also moves the grid to where the estimates have got to.
RULES = {
    1: _rules(gauss_hermite, 7, 13, 25, 50, 100) + _rules(trapezoid, 150, 225, 350, 500, 750),
    2: _rules(gauss_hermite, 5, 9, 15, 25) + _rules(trapezoid, 40, 60, 90, 135, 200),
}
TOLERANCE = 0.005
NO_MAXIMUM = (
    "The multilevel model did not converge: the likelihood has no clear maximum. This happens "
    "when the groups have too few rows or events to show how much they differ, or when the "
    "outcome hardly varies within them. Simplify the random effects, or fit a single-level model "
    "with clustered standard errors."
)


def converge(
    problem: Problem, points: int | None, params: Array, modes: Array, axes: Array
) -> Optimum:
    """The maximum near `params`, with so many Gauss–Hermite points or else as many as it needs."""
    if points is None:
        optimum = _add_points(problem, params, modes, axes)
    else:
        rule = gauss_hermite(problem, int(points), params, modes)
        optimum = maximize(problem, evaluate(problem, rule, params, modes), axes)
    if not optimum.converged:
        raise FitError(NO_MAXIMUM)
    return optimum


def _add_points(problem: Problem, params: Array, modes: Array, axes: Array) -> Optimum:
    """Maximize under the first rule that agrees with the one before it."""
    (make, points), *finer = RULES[problem.q]
    rule = make(problem, points, params, modes)
    point = evaluate(problem, rule, params, modes)
    for make, points in finer:
        rough = bfgs(problem, point, axes, tolerance=0.02, steps=40)
        if not diverges(problem, rough.point):
            coarse, axes = rough.point, rough.axes
        elif rule.name == TRAPEZOID:
            return rough
        else:
            coarse = point  # too few points can lead to infinity when the likelihood does not
        previous, rule = rule, make(problem, points, coarse.params, coarse.modes)
        point = evaluate(problem, rule, coarse.params, coarse.modes)
        if _agree(coarse, point, axes):
            optimum = maximize(problem, point, axes)
            point, axes = optimum.point, optimum.axes
            # The first comparison was near the maximum, and with rough standard errors.
            if _agree(evaluate(problem, previous, point.params, point.modes), point, axes):
                return optimum
    raise FitError(
        f"The multilevel model did not converge: its estimates were still changing with {points} "
        "quadrature points. This happens when the outcome hardly varies within groups, so that "
        "the variance between them is huge. Simplify the random effects, or fit a single-level "
        "model with clustered standard errors."
    )


def _agree(coarse: Point, fine: Point, axes: Array) -> bool:
    """Whether two rules give the same estimates, in standard errors, and the same likelihood.

    The likelihoods are compared group by group, because errors of opposite sign can make two
    poor rules agree in total.
    """
    shift = np.linalg.norm((fine.gradient - coarse.gradient) @ axes)
    return bool(max(shift, np.linalg.norm(fine.by_group - coarse.by_group)) < TOLERANCE)
