"""Add points until the estimates no longer depend on how many there are."""

import numpy as np

from glmreport.errors import FitError
from glmreport.estimators.quadrature.likelihood import Point, evaluate
from glmreport.estimators.quadrature.outcomes import Array
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rules import (
    TRAPEZOID,
    Rule,
    RuleMaker,
    gauss_hermite,
    trapezoid,
)
from glmreport.estimators.quadrature.search import Summit, climb, maximize, runaway


def _rungs(make: RuleMaker, *points: int) -> list[tuple[RuleMaker, int]]:
    return [(make, count) for count in points]


# The rules to try, by the number of random effects. Laplace is not among them: it can lead far
# from the answer, and a few more points cost little. The trapezoid rungs are closer together
# because each also moves the grid to where the estimates have got to.
LADDERS = {
    1: _rungs(gauss_hermite, 7, 13, 25, 50, 100) + _rungs(trapezoid, 150, 225, 350, 500, 750),
    2: _rungs(gauss_hermite, 5, 9, 15, 25) + _rungs(trapezoid, 40, 60, 90, 135, 200),
}
TOLERANCE = 0.005


def settle(problem: Problem, params: Array, modes: Array, axes: Array) -> tuple[Rule, Summit]:
    """Maximize under the first rule that agrees with the one before it."""
    (make, points), *finer = LADDERS[problem.q]
    rule = make(problem, points, params, modes)
    point = evaluate(problem, rule, params, modes)
    for make, points in finer:
        rough = climb(problem, rule, point, axes, tolerance=0.02, steps=40)
        if not runaway(problem, rough.point):
            coarse, axes = rough.point, rough.axes
        elif rule.name == TRAPEZOID:
            return rule, rough
        else:
            coarse = point  # too few points can lead to infinity when the likelihood does not
        previous, rule = rule, make(problem, points, coarse.params, coarse.modes)
        point = evaluate(problem, rule, coarse.params, coarse.modes)
        if _agree(coarse, point, axes):
            summit = maximize(problem, rule, point, axes)
            point, axes = summit.point, summit.axes
            # The first comparison was near the maximum, and with rough standard errors.
            if _agree(evaluate(problem, previous, point.params, point.modes), point, axes):
                return rule, summit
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
