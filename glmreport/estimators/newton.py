"""Newton's method on a batch of weighted likelihoods: a careful form and a quick one."""

import numpy as np

from glmreport.design import Array
from glmreport.estimators.likelihood import Objective

_MOST_STEPS = 100
_LEAST_STEP_SIZE = 1e-8
_QUICK_STEPS = 8
# Newton's method squares the error, so after a step of this many standard errors it is ~1e-5.
_QUICK_TOLERANCE = 0.01


def maximize(objective: Objective, start: Array, weights: Array) -> tuple[Array, Array]:
    """Search from `start`, halving steps that lose. Gives the points, and which converged.

    Convergence is judged by the step and not by the gain, which also vanishes where estimates
    run off to infinity.
    """
    points = np.tile(start, (len(weights), 1))
    converged = np.zeros(len(weights), dtype=bool)
    active = np.arange(len(weights))
    with np.errstate(all="ignore"):
        loglik, step_sizes = objective.loglik(points, weights), np.ones(len(weights))
        for iteration in range(_MOST_STEPS):
            score, information = objective.derivatives(points[active], weights[active])
            if iteration == 0:
                units = np.sqrt(np.abs(np.einsum("bii->bi", information))) + 1e-150
            unit = units[active]
            scaled = information / unit[:, :, None] / unit[:, None, :]
            finite = np.isfinite(scaled).all(axis=(1, 2)) & np.isfinite(score).all(axis=1)
            sizes, axes = np.linalg.eigh(np.where(finite[:, None, None], scaled, 0))
            # Where the likelihood is not concave, absolute eigenvalues still give a gain.
            along = np.einsum("bij,bi->bj", axes, score / unit) / np.abs(sizes)
            step = np.einsum("bij,bj->bi", axes, along) / unit
            length, reach = np.abs(step).max(axis=1), np.abs(points[active]).max(axis=1)
            flat = np.abs(sizes).min(axis=1) < 1e-11
            rounding = np.abs(step * unit).max(axis=1) <= 1e-11 * np.sqrt(np.abs(loglik[active]))
            done = ~flat & (sizes[:, 0] > 0) & ((length <= 1e-7 * reach) | rounding)
            points[active[done]] += step[done]
            converged[active[done]] = True
            going = ~done & ~flat
            active, step = active[going], step[going]
            active = active[
                _line_search(objective, points, loglik, step_sizes, weights, active, step)
            ]
            if not len(active):
                break
    return points, converged


def _line_search(
    objective: Objective,
    points: Array,
    loglik: Array,
    step_sizes: Array,
    weights: Array,
    active: Array,
    step: Array,
) -> Array:
    """Move the active points, in place, by as much of `step` as gains; say which moved.

    Each search begins near the last share of a step that served, since a point that presses
    against the edge of the model needs ever smaller ones.
    """
    moved = np.zeros(len(active), dtype=bool)
    step_sizes[active] = np.minimum(4 * step_sizes[active], 1)
    while len(waiting := np.flatnonzero(~moved & (step_sizes[active] > _LEAST_STEP_SIZE))):
        rows = active[waiting]
        trial = points[rows] + step_sizes[rows, None] * step[waiting]
        reached = objective.loglik(trial, weights[rows])
        better = reached >= loglik[rows] - 1e-9 * np.abs(loglik[rows])  # allowing for rounding
        points[rows[better]], loglik[rows[better]] = trial[better], reached[better]
        moved[waiting[better]] = True
        step_sizes[rows[~better]] /= 2
    return moved


def refit(
    objective: Objective,
    start: Array,
    weights: Array,
    curvature: Array,
    scale: float,
    once: bool,
    tolerance: float = _QUICK_TOLERANCE,
) -> tuple[Array, Array]:
    """Full Newton steps from the objective's anchor. What does not converge needs `maximize`.

    `curvature` is the full sample's information, and `scale` its dispersion.
    """
    points = np.tile(start, (len(weights), 1))
    converged = np.zeros(len(weights), dtype=bool)
    active = np.arange(len(weights))
    with np.errstate(all="ignore"):
        for iteration in range(_QUICK_STEPS):
            derivatives = objective.derivatives(points[active] if iteration else None, weights)
            step = _solve(*derivatives, floor=1e-4 * np.diag(curvature))
            points[active] += step
            length = np.einsum("bi,bi->b", step @ curvature, step) / scale
            done = np.isfinite(length) if once else length < tolerance**2
            converged[active[done]] = True
            going = ~done & np.isfinite(length)
            if not going.any():
                break
            if not going.all():
                active, weights = active[going], weights[going]
    return points, converged


def _solve(score: Array, information: Array, floor: Array) -> Array:
    """Cholesky solves across the batch, with NaN for a matrix that is not clearly positive.

    LAPACK would fail the whole batch for one such matrix, and is slower on small ones.
    """
    count = score.shape[1]
    lower = np.concatenate([information.transpose(1, 2, 0), score.T[None]])
    for j in range(count):
        column = lower[j:, j]
        column -= np.einsum("ikb,kb->ib", lower[j:, :j], lower[j, :j])
        column /= np.sqrt(np.where(column[0] > floor[j], column[0], np.nan))
    step = lower[count]
    for j in reversed(range(count)):
        step[j] /= lower[j, j]
        step[:j] -= lower[j, :j] * step[j]
    return step.T
