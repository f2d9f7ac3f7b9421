"""Converge on a maximum, adding points until the estimates no longer depend on their number."""

from dataclasses import replace

import numpy as np

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.likelihood import Marginal, evaluate
from glmreport.estimators.mixed.optimize import Optimum, bfgs, maximize, polished
from glmreport.estimators.mixed.problem import Problem
from glmreport.estimators.mixed.rules import TRAPEZOID, RuleMaker, gauss_hermite, trapezoid


def _rules(make: RuleMaker, *points: int) -> list[tuple[RuleMaker, int]]:
    return [(make, count) for count in points]


# The rules to try, by the number of random effects. Laplace is not among them: it can lead far
# from the answer, and a few more points cost little. The trapezoid rules are closer together
# because each also moves the grid to where the estimates have got to.
RULES = {
    1: _rules(gauss_hermite, 7, 13, 25, 50, 100) + _rules(trapezoid, 150, 225, 350, 500, 750),
    2: _rules(gauss_hermite, 5, 9, 15, 25) + _rules(trapezoid, 40, 60, 90, 135, 200),
    3: _rules(gauss_hermite, 3, 5, 7, 9),
    4: _rules(gauss_hermite, 3, 5),
}
TOLERANCE = 0.005
_CELLS = 100_000_000  # rows × nodes, beyond which no finer rule is tried unless it is exhaustive
#: Few points overstate the likelihood of an SD beyond this, and make maxima of their own there.
TRUSTED_SD = 12.0
# In standard errors: two rules differ alike at points this close, and a grid's node that lies on a
# cliff can move the estimates so far.
_NEAR = 0.05


def exhaustive(layout: Layout) -> bool:
    """Whether a fine grid is within reach. If not, the last rule is taken as it is."""
    return len(layout.widths) == 1 and len(layout.Z) <= 2


def rules_for(layout: Layout, points: int | None) -> list[tuple[RuleMaker, int]]:
    """Those to try in turn. Where quadrature is out of reach, that is the Laplace approximation."""
    effects = len(layout.Z)
    usual = RULES.get(effects, []) if layout.separable else []
    if not exhaustive(layout):
        usual = [rule for rule in usual if rule[0] is gauss_hermite]
        usual[1:] = [rule for rule in usual[1:] if rule[1] ** effects * layout.Z.shape[1] < _CELLS]
    if points is None and usual:
        return usual
    count = int(points or 1)
    return [rule for rule in usual[:1] if rule[1] < count] + _rules(gauss_hermite, count)


def converge(
    problem: Problem, points: int | None, params: Array, modes: list[Array], axes: Array
) -> Optimum[Marginal]:
    """The maximum near `params`, under the first rule that agrees with the one before it."""
    (make, count), *finer = rules_for(problem.layout, points)
    point = evaluate(problem, make(problem, count, params, modes), params, modes)
    for make, count in finer:
        rough = bfgs(point, axes, tolerance=0.02, steps=40)
        if not rough.point.diverges:
            coarse, axes = rough.point, rough.axes
        elif point.rule.name == TRAPEZOID:
            return rough
        else:
            coarse = point  # too few points can lead to infinity when the likelihood does not
        rule = make(problem, count, coarse.params, coarse.modes)
        tolerance = _NEAR if make is trapezoid else TOLERANCE
        point = evaluate(problem, rule, coarse.params, coarse.modes)
        if not _agree(coarse, point, axes, tolerance if count == finer[-1][1] else TOLERANCE):
            continue
        # Gauss–Hermite rules then agree on the information too, which the coarse one gives for
        # less. A grid is needed where the integrand has a cliff, and that is not so smooth.
        searched = point if rule.name == TRAPEZOID else coarse
        if (optimum := maximize(searched, axes)).point.diverges:
            continue
        top, axes = optimum.point, optimum.axes
        if np.linalg.norm(np.linalg.solve(axes, top.params - coarse.params)) > _NEAR:
            searched, coarse = top, coarse.moved_to(top.params)
            point = point.moved_to(top.params)
        if _agree(coarse, point, axes, tolerance):  # now in the true standard errors
            gain, tilt = point.loglik - searched.loglik, point.gradient - searched.gradient
            loglik = top.loglik + gain + tilt @ (top.params - searched.params)
            top = replace(top, rule=rule, loglik=loglik, gradient=top.gradient + tilt)
            return Optimum(polished(top, axes), axes, optimum.converged)
    if finer and points is None and exhaustive(problem.layout):
        raise FitError(
            f"The multilevel model did not converge: its estimates were still changing with "
            f"{count} quadrature points. This happens when the outcome hardly varies within "
            "groups, so that the variance between them is huge. Simplify the random effects, or "
            "fit a single-level model with clustered standard errors."
        )
    optimum = maximize(point, axes)
    trusted = optimum.converged and (points is not None or optimum.point.reach < TRUSTED_SD)
    return Optimum(polished(optimum.point, optimum.axes), optimum.axes, trusted)


def _agree(coarse: Marginal, fine: Marginal, axes: Array, tolerance: float) -> bool:
    """Whether two rules give the same estimates, in standard errors, and the same likelihood.

    The likelihoods are compared group by group, because errors of opposite sign can make two
    poor rules agree in total.
    """
    shift = np.linalg.norm((fine.gradient - coarse.gradient) @ axes)
    return bool(max(shift, np.linalg.norm(fine.corrections - coarse.corrections)) < tolerance)
