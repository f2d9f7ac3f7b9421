"""The mode of each group's integrand, h(u) = Σ_j [y_j η_j − n_j b(η_j)] − |u|²/2."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimators.quadrature.problem import Problem


class ModeNotFound(ArithmeticError):
    """The parameters are so extreme that some group's mode cannot be found."""


@dataclass(frozen=True)
class Mode:
    u: Array  # (q, G)
    value: Array  # (G,): h at the mode
    root: Array  # (q, q, G): the upper-triangular C with CC' = H⁻¹, where H = −∇²h
    eta: Array  # (n,)
    mean: Array  # (n,), per trial


def times(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector."""
    return np.einsum("ijg,jg->ig", matrices, vectors)


def product(left: Array, right: Array) -> Array:
    """Each left matrix times its right matrix."""
    return np.einsum("ijg,jkg->ikg", left, right)


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(0, 1)


def inverse_root(matrices: Array) -> Array:
    """The upper-triangular C with C'HC = I for each H, by Gram–Schmidt in H's inner product."""
    root = np.zeros_like(matrices)
    for k in range(len(matrices)):
        pivot = matrices[k, k]
        root[k, k] = 1
        for j in range(k):
            overlap = (root[:, j] * matrices[:, k]).sum(axis=0)
            root[:, k] -= overlap * root[:, j]
            pivot = pivot - overlap**2
        root[:, k] /= np.sqrt(pivot)
    return root


def find_mode(
    problem: Problem, fixed: Array, loadings: Array, start: Array, tilt: Array | float = 0.0
) -> Mode:
    """Maximize h(u) + tilt'u in every group at once, by Newton's method with step halving."""
    y, trials = problem.y, problem.trials
    identity = np.eye(problem.q)[:, :, None]
    squares = loadings[:, None] * (loadings * trials)

    def at(u: Array) -> tuple[Array, Array, Array]:
        eta = fixed + np.einsum("in,in->n", loadings, problem.spread(u))
        cumulant, mean = problem.cumulant(eta)
        prior = (u * (tilt - u / 2)).sum(axis=0)
        return problem.total(y * eta - trials * cumulant) + prior, eta, mean

    mode, previous = start, np.inf
    value, eta, mean = at(mode)
    for count in range(1, 101):
        variance = problem.family.link.slopes(eta, mean)[0]
        root = inverse_root(problem.total(squares * variance) + identity)
        slope = problem.total(loadings * (y - trials * mean)) + tilt - mode
        whitened = times(transposed(root), slope)
        distance = np.abs(whitened).max()
        # Convergence is quadratic, so after a small step whatever is left is rounding.
        if distance < 1e-10 or previous < 1e-5:
            return Mode(mode, value, root, eta, mean)
        if not np.isfinite(distance):
            break
        step, previous = times(root, whitened), distance
        # A step that moves no η by as much as 1 is sure to raise h, whatever rounding suggests.
        reach = np.maximum.reduceat(
            np.abs(np.einsum("in,in->n", loadings, problem.spread(step))), problem.starts
        )
        # Early steps are kept short, since they tend to overshoot; a far mode needs long ones.
        farthest = 8.0 * count**2
        length = farthest / np.maximum(reach, farthest)
        while True:
            reached, eta, mean = at(mode + length * step)
            worse = (reached < value) & (length * reach > 1)
            if not worse.any():
                break
            length[worse] /= 2
        mode, value = mode + length * step, reached
    raise ModeNotFound
