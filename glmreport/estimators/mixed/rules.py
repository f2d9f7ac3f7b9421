"""Rules for the integral over a group's random effects.

A rule works in the coordinates v of u = û + Cv, in which the integrand has its mode at 0
with unit curvature: ∫ f(v) dv / (2π)^(q/2) ≈ det(scale) · Σ_k w_k f(shift + scale·t_k).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import roots_hermitenorm

from glmreport.design import Array
from glmreport.estimators.mixed.modes import find_mode, height
from glmreport.estimators.mixed.problem import Piece, Problem
from glmreport.estimators.mixed.structure import times

TRAPEZOID = "adaptive trapezoidal quadrature"
# The trapezoid rule leaves out only where the integrand is below e^−16 of its maximum.
DEPTH = 16.0


@dataclass(frozen=True)
class Rule:
    name: str
    points: int  # per dimension
    nodes: Array  # (1 + q, K): a row of ones, then t
    #: The nodes run over those of the first factor, for each one of a factor that it is nested in.
    log_weights: Array
    outer_log_weights: Array
    #: For each piece, [shift, scale], (q, 1 + q, G), which takes a node to v; else v is t.
    frames: tuple[Array, ...] = ()

    @cached_property
    def squares(self) -> Array:
        """The products of each pair of rows of `nodes`."""
        return (self.nodes[:, None] * self.nodes).reshape(-1, self.nodes.shape[1])


# Makes a rule from a problem, the number of points, and the current parameters and modes.
RuleMaker = Callable[[Problem, int, Array, list[Array]], Rule]


def gauss_hermite(problem: Problem, points: int, params: Array, modes: list[Array]) -> Rule:
    """The rule that is exact for a normal density times a polynomial. It suits most data."""
    return _gauss_hermite(points, *problem.layout.widths[: 2 if points > 1 else 1])


def trapezoid(problem: Problem, points: int, params: Array, modes: list[Array]) -> Rule:
    """An even grid over the box that holds each group's integrand.

    With large variances, a group whose outcomes are all alike has a normal density that is cut
    off sharply. The curvature at the mode says little about such a shape, and Gauss–Hermite values
    oscillate as points are added. The error of an even grid still falls geometrically.
    """
    q, factor, frames = problem.layout.widths[0], problem.layout.factor(params), []
    for piece, start in zip(problem.pieces, modes, strict=True):
        low, high = _box(piece, *piece.predictors(params, factor), start)
        frames.append(np.concatenate([low[:, None], np.eye(q)[:, :, None] * (high - low)], axis=1))
    nodes = (np.arange(points) + 0.5) / points
    log_weights = np.full(points, -np.log(points * np.sqrt(2 * np.pi)))
    return Rule(TRAPEZOID, points, *_grid(nodes, log_weights, q), tuple(frames))


@lru_cache(maxsize=32)
def _gauss_hermite(points: int, q: int, outer: int = 0) -> Rule:
    nodes, weights = roots_hermitenorm(points)
    log_weights = np.log(weights / weights.sum()) + nodes**2 / 2
    name = "adaptive Gauss–Hermite quadrature" if points > 1 else "the Laplace approximation"
    return Rule(name, points, *_grid(nodes, log_weights, q, outer))


def _grid(nodes: Array, log_weights: Array, q: int, outer: int = 0) -> tuple[Array, Array, Array]:
    index = np.indices((len(nodes),) * (q + outer)).reshape(q + outer, -1)[::-1]
    count, weights = len(nodes) ** q, log_weights[index]
    inner_weights, outer_weights = weights[:q, :count].sum(axis=0), weights[q:, ::count].sum(axis=0)
    return np.vstack([np.ones(index.shape[1]), nodes[index]]), inner_weights, outer_weights


def _box(piece: Piece, fixed: list[Array], loadings: Array, start: Array) -> tuple[Array, Array]:
    """Limits on each coordinate of v, beyond which h is more than DEPTH below its maximum.

    If the maximum of h + λv_i is m above h(û), then h ≤ h(û) + m − λv_i everywhere. So any λ > 0
    gives the limit (DEPTH + m)/λ, which is tightest when h has fallen by DEPTH at the tilted mode.
    """
    mode, first = find_mode(piece, fixed, loadings, start), piece.structure.first
    top, to_v = (
        height(piece, mode.etas, mode.u),
        np.linalg.inv(mode.curvature.root.T).T.astype(float),
    )
    limits = np.full((2, *first(mode.u).shape), np.inf)
    for side, axis in np.ndindex(limits.shape[:2]):
        direction = to_v[axis] if side else -to_v[axis]
        strength, tilted = np.ones_like(top), mode
        for _ in range(4):
            tilt = strength * direction
            tilted = find_mode(piece, fixed, loadings, tilted.u, tilt.ravel())
            fall = top - height(piece, tilted.etas, tilted.u)
            rise = strength * np.abs(times(to_v, first(tilted.u - mode.u))[axis]) - fall
            limits[side, axis] = np.minimum(limits[side, axis], (DEPTH + rise) / strength)
            strength = strength * np.sqrt(DEPTH / fall)
    return -limits[0], limits[1]
