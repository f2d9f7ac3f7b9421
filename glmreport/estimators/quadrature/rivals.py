"""Look for other summits, where the data say little about a variance."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from glmreport.estimators.quadrature.likelihood import Point, evaluate
from glmreport.estimators.quadrature.modes import NoPeak
from glmreport.estimators.quadrature.outcomes import Array
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rules import gauss_hermite
from glmreport.estimators.quadrature.search import Summit, climb
from glmreport.estimators.starts import FEW_GROUPS, narrow_starts, round_starts

_CLEAR = 2.0  # standard errors
# A rough search that ends within the first of the summit found it again, and one that ends more
# than the second below it is no rival.
_SAME, BEATEN = 0.002, 0.1


def weak(problem: Problem, summit: Summit) -> bool:
    """Whether the groups are few, and some variance is not clearly above zero."""
    diagonal = problem.p + np.flatnonzero(np.equal(*problem.triangle))
    errors = np.linalg.norm(summit.axes[diagonal], axis=1)
    unclear = np.abs(summit.point.params[diagonal]) < _CLEAR * errors
    return len(problem.sizes) <= FEW_GROUPS and bool(unclear.any())


def rivals(problem: Problem, summit: Summit, axes: Array, points: int) -> Iterator[Point]:
    """The ends of rough searches from other starts, if they differ and might be higher."""
    params, modes = summit.point.params, np.zeros_like(summit.point.modes)
    rule = gauss_hermite(problem, points, params, modes)

    def climbed(start: Array, axes: Array) -> Point:
        return climb(problem, rule, evaluate(problem, rule, start, modes), axes, 0.02, 40).point

    heights = [climbed(params, summit.axes).loglik]
    small, _, large = round_starts(problem.q)
    for factor in (small, large, *narrow_starts(problem.q)):
        with suppress(NoPeak):
            point = climbed(np.append(params[: problem.p], factor[problem.triangle]), axes)
            new = min(abs(point.loglik - height) for height in heights) > _SAME
            if new and point.loglik > max(heights) - BEATEN:
                heights.append(point.loglik)
                yield point
