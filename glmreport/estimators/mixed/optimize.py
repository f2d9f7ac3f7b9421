"""Maximize a likelihood whose parameters end with the entries of L.

The curvature is kept as `axes`, a matrix A whose AA' estimates the covariance. Lengths along the
axes are in standard errors, which gives every tolerance here the same meaning on any data.

L is unconstrained. The likelihood is even in each of its columns, so a variance of zero is an
ordinary smooth maximum, and no bounds are needed.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from glmreport.design import Array
from glmreport.estimators.mixed.layout import Layout

_STEP = 5e-5  # of the differences that give the information, in standard errors


@dataclass(frozen=True)
class Point:
    """The likelihood at one parameter vector. `rounding` bounds the error of its value."""

    layout: Layout
    params: Array
    loglik: float
    gradient: Array
    rounding: float

    #: On standardized columns, an SD beyond this is on its way to infinity.
    largest_sd: ClassVar[float] = 200.0

    def moved_to(self, params: Array) -> Self:
        """Raises LinAlgError for parameters so extreme that the likelihood cannot be computed."""
        raise NotImplementedError

    @property
    def reach(self) -> float:
        return float(np.abs(self.params[-self.layout.size :]).max())

    @property
    def diverges(self) -> bool:
        return self.reach > self.largest_sd


P = TypeVar("P", bound=Point)


@dataclass(frozen=True)
class Optimum(Generic[P]):
    """Where a search ended. `probes` are a point beside it and a small step from that each way."""

    point: P
    axes: Array
    converged: bool
    probes: tuple[P, ...] = ()


def axes_of(information: Array, basis: Array) -> Array:
    """Axes from an information matrix in `basis`, taking negative curvature as positive."""
    values, vectors = np.linalg.eigh(information)
    return basis @ vectors / np.sqrt(np.maximum(np.abs(values), 1e-8))


def bfgs(point: P, axes: Array, tolerance: float, steps: int) -> Optimum[P]:
    """Take BFGS steps until the next would be under `tolerance` standard errors."""
    for _ in range(steps):
        slope = point.gradient @ axes
        if np.linalg.norm(slope) < tolerance:
            return Optimum(point, axes, converged=True)
        if point.diverges or (moved := _line_search(point, axes @ slope)) is None:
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


def maximize(point: P, axes: Array) -> Optimum[P]:
    """Search for a point that the observed information confirms as a maximum.

    On convergence the axes are those of the observed information itself. It comes from differences
    of the exact gradient along the axes, which are equally accurate in all directions, even when
    large counts fix some parameters a million times better than others.
    """
    for _ in range(8):
        optimum = bfgs(point, axes, tolerance=3e-4, steps=100 + 10 * len(axes))
        point = optimum.point
        if point.diverges:
            break
        basis, lengths, _ = np.linalg.svd(optimum.axes)
        basis = basis * np.minimum(lengths, 1 + point.reach)
        nearby = [point.moved_to(point.params + _STEP * way) for way in basis.T]
        information = np.array([point.gradient - near.gradient for near in nearby]) @ basis / _STEP
        information = (information + information.T) / 2
        values, vectors = np.linalg.eigh(information)
        axes = axes_of(information, basis)
        if values[0] < 0:
            # A saddle, such as a variance of zero that should be positive, has no slope to follow.
            away = axes[:, 0] * np.copysign(0.1, point.gradient @ basis @ vectors[:, 0])
            if moved := _line_search(point, away):
                point = moved[0]
        elif np.linalg.norm(point.gradient @ axes) < 1e-3:
            return Optimum(point, axes, not _is_ridge(point, axes), (point, *nearby))
    return Optimum(point, axes, converged=False)


def polished(point: P, axes: Array) -> P:
    """Newton's last step, which is so short that the likelihood need not be computed again."""
    slope = point.gradient @ axes
    params, loglik = point.params + axes @ slope, point.loglik + slope @ slope / 2
    return replace(point, params=params, loglik=loglik, gradient=0 * point.gradient)


def on_boundary(point: P) -> tuple[list[int], P]:
    """The rank of each block of L, and the point with its vanishing columns exactly zero."""
    layout, ranks = point.layout, []
    for block in layout.blocks:
        ranks.append(block.width)
        for rank in range(block.width):
            held = layout.places(block)[np.tril_indices(block.width)[1] >= rank]
            if np.abs(point.params[held]).max() < 0.01:
                params = point.params.copy()
                params[held] = 0
                edge, here = point.moved_to(params), point.moved_to(point.params)
                if edge.loglik > here.loglik - 1e-7 - point.rounding:
                    ranks[-1], point = rank, edge
                    break
    return ranks, point


def _is_ridge(point: Point, axes: Array) -> bool:
    """Whether the maximum is a ridge, on which the search could have stopped anywhere.

    This is judged by the variances, because an SD near zero always has a large standard error.
    """
    layout = point.layout
    factor = layout.factor(point.params)
    changes = [layout.factor(axis) @ factor.T for axis in axes.T]
    error = np.linalg.norm([change + change.T for change in changes])
    loosest = np.abs(axes[: -layout.size]).max(initial=0)
    return bool(error > 30 * (1 + np.sum(factor**2)) or loosest > 300)


def _line_search(point: P, step: Array) -> tuple[P, float] | None:
    """Shorten `step` until it gains. Returns the new point and the share of the step taken."""
    rise = point.gradient @ step
    length = min(1.0, (1 + point.reach / 2) / np.abs(step).max())
    for _ in range(25):
        try:
            reached = point.moved_to(point.params + length * step)
        except np.linalg.LinAlgError:
            length /= 10
            continue
        gain = reached.loglik - point.loglik
        if gain >= 1e-4 * length * rise - point.rounding:
            return reached, length
        # The vertex of the parabola through what is known, within safe limits.
        length *= np.fmin(np.fmax(length * rise / (2 * (length * rise - gain)), 0.1), 0.5)
    return None
