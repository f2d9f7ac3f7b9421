"""Maximize the likelihood under one rule.

The curvature is kept as `axes`, a matrix A whose AA' estimates the covariance. Lengths along the
axes are in standard errors, which gives every tolerance here the same meaning on any data.

L is unconstrained. The likelihood is even in each of its columns, so a variance of zero is an
ordinary smooth maximum, and no bounds are needed.
"""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimators.quadrature.likelihood import Point
from glmreport.estimators.quadrature.modes import ModeNotFound
from glmreport.estimators.quadrature.problem import Problem

# On standardized columns, an SD beyond this is on its way to infinity.
LARGEST_SD = 200.0


@dataclass(frozen=True)
class Optimum:
    """Where a search ended."""

    point: Point
    axes: Array
    converged: bool


def axes_of(information: Array, basis: Array) -> Array:
    """Axes from an information matrix in `basis`, taking negative curvature as positive."""
    values, vectors = np.linalg.eigh(information)
    return basis @ vectors / np.sqrt(np.maximum(np.abs(values), 1e-8))


def diverges(problem: Problem, point: Point) -> bool:
    """Whether a variance is heading for infinity."""
    return bool(np.abs(point.params[problem.p :]).max() > LARGEST_SD)


def bfgs(problem: Problem, point: Point, axes: Array, tolerance: float, steps: int) -> Optimum:
    """Take BFGS steps until the next would be under `tolerance` standard errors."""
    for _ in range(steps):
        slope = point.gradient @ axes
        if np.linalg.norm(slope) < tolerance:
            return Optimum(point, axes, converged=True)
        moved = _line_search(problem, point, axes @ slope)
        if moved is None or diverges(problem, point):
            break
        reached, length = moved
        step, change = length * slope, slope - reached.gradient @ axes
        # Powell's damping keeps the estimate positive definite where the surface is not concave.
        expected, found = step @ step, step @ change
        if found < 0.2 * expected:
            change = step + (change - step) * 0.8 * expected / (expected - found)
            found = 0.2 * expected
        axes = axes + np.outer(axes @ step, step / np.sqrt(expected * found) - change / found)
        point = reached
    return Optimum(point, axes, converged=False)


def maximize(problem: Problem, point: Point, axes: Array) -> Optimum:
    """Search for a point that the observed information confirms as a maximum.

    On convergence the axes are those of the observed information itself.
    """
    for _ in range(6):
        optimum = bfgs(problem, point, axes, tolerance=1e-5, steps=100)
        point = optimum.point
        if diverges(problem, point):
            break
        information, basis = _information(problem, point, optimum.axes)
        values, vectors = np.linalg.eigh(information)
        axes = axes_of(information, basis)
        if values[0] < 0:
            # A saddle, such as a variance of zero that should be positive, has no slope to follow.
            away = axes[:, 0] * np.copysign(0.1, point.gradient @ basis @ vectors[:, 0])
            if moved := _line_search(problem, point, away):
                point = moved[0]
        elif np.linalg.norm(point.gradient @ axes) < 1e-4:
            return Optimum(point, axes, converged=not _is_ridge(problem, point, axes))
    return Optimum(point, axes, converged=False)


def _is_ridge(problem: Problem, point: Point, axes: Array) -> bool:
    """Whether the maximum is a ridge, on which the search could have stopped anywhere.

    This is judged by the variances, because an SD near zero always has a large standard error.
    """
    factor = problem.factor(point.params)
    changes = [problem.factor(axis) @ factor.T for axis in axes.T]
    error = np.linalg.norm([change + change.T for change in changes])
    return bool(error > 30 * (1 + np.sum(factor**2)) or np.abs(axes[: problem.p]).sum() > 1e4)


def _information(problem: Problem, point: Point, axes: Array) -> tuple[Array, Array]:
    """Minus the Hessian, from differences of the exact gradient, and the basis that it is in.

    Differences along the axes are equally accurate in all directions, even when large counts fix
    some parameters a million times better than others.
    """
    basis, lengths, _ = np.linalg.svd(axes)
    basis = basis * np.minimum(lengths, 1.0)
    step = 2e-5
    nearby = [point.moved_to(problem, point.params + step * way) for way in basis.T]
    information = np.array([point.gradient - near.gradient for near in nearby]) @ basis / step
    return (information + information.T) / 2, basis


def rounding(problem: Problem, point: Point) -> float:
    """A bound on the rounding error of the log likelihood."""
    return 1e-14 * (np.abs(point.by_group).sum() + abs(problem.constant))


def _line_search(problem: Problem, point: Point, step: Array) -> tuple[Point, float] | None:
    """Shorten `step` until it gains. Returns the new point and the share of the step taken."""
    rise = point.gradient @ step
    farthest = 1 + np.abs(point.params[problem.p :]).max() / 2
    length = min(1.0, farthest / np.abs(step).max())
    for _ in range(25):
        try:
            reached = point.moved_to(problem, point.params + length * step)
        except ModeNotFound:
            length /= 10
            continue
        gain = reached.loglik - point.loglik
        if gain >= 1e-4 * length * rise - rounding(problem, point):
            return reached, length
        # The vertex of the parabola through what is known, within safe limits.
        length *= np.fmin(np.fmax(length * rise / (2 * (length * rise - gain)), 0.1), 0.5)
    return None
