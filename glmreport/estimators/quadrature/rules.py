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
from glmreport.estimators.quadrature.modes import find_mode, times
from glmreport.estimators.quadrature.problem import Problem

TRAPEZOID = "adaptive trapezoidal quadrature"
# The trapezoid rule leaves out only where the integrand is below e^−16 of its maximum.
DEPTH = 16.0


@dataclass(frozen=True)
class Rule:
    name: str
    points: int  # per dimension
    nodes: Array  # (1 + q, K): a row of ones, then t
    log_weights: Array  # (K,)
    frame: Array  # (q, 1 + q, G or 1): [shift, scale], which takes a column of `nodes` to v

    @cached_property
    def squares(self) -> Array:
        """The products of each pair of rows of `nodes`."""
        return (self.nodes[:, None] * self.nodes).reshape(-1, self.nodes.shape[1])


# Makes a rule from a problem, the number of points, and the current parameters and modes.
RuleMaker = Callable[[Problem, int, Array, Array], Rule]


def gauss_hermite(problem: Problem, points: int, params: Array, modes: Array) -> Rule:
    """The rule that is exact for a normal density times a polynomial. It suits most data."""
    return _gauss_hermite(points, problem.q)


def trapezoid(problem: Problem, points: int, params: Array, modes: Array) -> Rule:
    """An even grid over the box that holds each group's integrand.

    With large variances, a group whose outcomes are all alike has a normal density that is cut
    off sharply. The curvature at the mode says little about such a shape, and Gauss–Hermite values
    oscillate as points are added. The error of an even grid still falls geometrically.
    """
    q = problem.q
    low, high = _box(problem, params, modes)
    scale = np.eye(q)[:, :, None] * (high - low)
    nodes = (np.arange(points) + 0.5) / points
    log_weights = np.full(points, -np.log(points * np.sqrt(2 * np.pi)))
    frame = np.concatenate([low[:, None], scale], axis=1)
    return Rule(TRAPEZOID, points, *_grid(nodes, log_weights, q), frame)


@lru_cache(maxsize=32)
def _gauss_hermite(points: int, q: int) -> Rule:
    nodes, weights = roots_hermitenorm(points)
    log_weights = np.log(weights / weights.sum()) + nodes**2 / 2
    name = "adaptive Gauss–Hermite quadrature" if points > 1 else "the Laplace approximation"
    return Rule(name, points, *_grid(nodes, log_weights, q), np.eye(q, 1 + q, 1)[:, :, None])


def _grid(nodes: Array, log_weights: Array, q: int) -> tuple[Array, Array]:
    index = np.indices((len(nodes),) * q).reshape(q, -1)
    return np.vstack([np.ones(index.shape[1]), nodes[index]]), log_weights[index].sum(axis=0)


def _box(problem: Problem, params: Array, modes: Array) -> tuple[Array, Array]:
    """Limits on each coordinate of v, beyond which h is more than DEPTH below its maximum.

    If the maximum of h + λv_i is m above h(û), then h ≤ h(û) + m − λv_i everywhere. So any λ > 0
    gives the limit (DEPTH + m)/λ, which is tightest when h has fallen by DEPTH at the tilted mode.
    """
    fixed, loadings = problem.predictor(params)
    mode = find_mode(problem, fixed, loadings, modes)
    to_v = np.linalg.inv(mode.root.T).T.astype(float)
    limits = np.full((2, *mode.u.shape), np.inf)
    for side, axis in np.ndindex(2, problem.q):
        direction = to_v[axis] if side else -to_v[axis]
        strength, tilted = np.ones_like(mode.value), mode
        for _ in range(4):
            tilt = strength * direction
            tilted = find_mode(problem, fixed, loadings, tilted.u, tilt)
            rise = tilted.value - (tilt * mode.u).sum(axis=0) - mode.value
            limits[side, axis] = np.minimum(limits[side, axis], (DEPTH + rise) / strength)
            fall = strength * np.abs(times(to_v, tilted.u - mode.u)[axis]) - rise
            strength = strength * np.sqrt(DEPTH / fall)
    return -limits[0], limits[1]
