"""Maximum likelihood for a family that is not linear."""

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.mixed.convergence import TOLERANCE, converge, exhaustive, rules_for
from glmreport.estimators.mixed.likelihood import Marginal, evaluate
from glmreport.estimators.mixed.modes import find_mode
from glmreport.estimators.mixed.optimize import Optimum, axes_of, bfgs
from glmreport.estimators.mixed.problem import Problem
from glmreport.estimators.mixed.rules import gauss_hermite, trapezoid
from glmreport.estimators.mixed.starts import LOWER, candidates, weak_blocks
from glmreport.estimators.mixed.structure import product
from glmreport.families.overdispersion import off_zero


def search(problem: Problem, points: int | None, single_level: Array) -> Optimum[Marginal]:
    """The highest maximum, with so many `points` for each effect or else as many as it needs."""
    params, modes, axes = starting_values(problem, single_level)
    try:
        best = converge(problem, points, params, modes, axes)
    except np.linalg.LinAlgError:
        raise no_maximum(problem) from None
    if not best.converged:
        raise no_maximum(problem)
    if blocks := weak_blocks(best):
        params, modes = best.point.params, best.point.modes
        rule = gauss_hermite(problem, rules_for(problem.layout, points)[0][1], params, modes)
        rough = bfgs(evaluate(problem, rule, params, modes), best.axes, 0.02, 40).point
        for candidate in candidates(rough, blocks, axes):
            best = _higher(points, best, candidate, axes)
    return best


def no_maximum(problem: Problem) -> FitError:
    family = problem.likelihood.family
    return FitError(
        "The multilevel model did not converge: the likelihood has no clear maximum. This happens "
        "when the groups have too few rows or events to show how much they differ, or when the "
        "outcome hardly varies within them. Simplify the random effects, or fit a single-level "
        "model with clustered standard errors."
        + (f" The zero part may be the cause. {family.advice}" if family.parts > 1 else "")
    )


def starting_values(problem: Problem, single_level: Array) -> tuple[Array, list[Array], Array]:
    """Parameters, their modes, and the axes of a rough covariance for them.

    The information of β is that of penalized quasi-likelihood, X'WX − X'WA H⁻¹ A'WX, which knows
    how much less the data say about a predictor that varies only between groups.
    """
    layout, likelihood = problem.layout, problem.likelihood
    own = off_zero(single_level) if likelihood.family.overdispersed else single_level
    sds = np.full(len(layout.Z), 0.5)
    sds[[block.effects.start for block in layout.blocks]] = len(layout.blocks) ** -0.5
    params = np.append(np.linalg.solve(likelihood.basis, own), np.diag(sds)[layout.entries])

    information, weights, modes = np.zeros((len(own),) * 2), np.empty_like(layout.Z), []
    for piece, zero in zip(problem.pieces, problem.zeros(), strict=True):
        fixed, loadings = piece.predictors(params, np.diag(sds))
        mode, tile = find_mode(piece, fixed, loadings, zero), piece.tile
        pairs, places = mode.derivatives[1], [index.positions for index in tile.indices]
        for (k, m), pair in pairs.items():
            term = (tile.design(k).T * pair) @ tile.design(m)
            information[places[k], places[m]] += term
            if k != m:
                information[places[m], places[k]] += term.T
        cross = piece.cross(pairs, range(len(places)))
        between = np.zeros((len(own), len(zero)))
        for k, by_effect in enumerate(product(cross, loadings)):
            between[places[k]] += piece.structure.scatter(tile.design(k).T[:, None] * by_effect)
        information -= mode.curvature.solve(between) @ between.T
        weights[:, tile.rows] = np.abs(piece.by_part(cross)[piece.parts, piece.parts])
        modes.append(mode.u)
    information = block_diag(information, np.diag(layout.information(sds, weights)))
    return params, modes, axes_of(information, np.eye(len(params)))


def _higher(
    points: int | None, best: Optimum[Marginal], candidate: Marginal, axes: Array
) -> Optimum[Marginal]:
    """`best` or the maximum near `candidate`. A higher candidate with none near it is an error."""
    problem, params, modes, gain = candidate.problem, candidate.params, candidate.modes, -np.inf
    try:
        # A few points can overstate the likelihood of large variances.
        if points is None and exhaustive(problem.layout):
            fine = trapezoid(problem, 60, params, modes)
            gain = evaluate(problem, fine, params, modes).loglik - best.point.loglik
            if gain < -LOWER:
                return best
        other = converge(problem, points, params, modes, axes)
        if other.converged:
            return other if other.point.loglik > best.point.loglik + 1e-4 else best
    except (FitError, np.linalg.LinAlgError):
        pass
    if gain > TOLERANCE:
        raise no_maximum(problem)
    return best
