"""The marginal log likelihood under a rule, and the exact gradient of that approximation."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimators.quadrature.modes import Mode, find_mode, product, times, transposed
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rules import Rule

# Rows × nodes worked on at once: this bounds the memory, and suits the cache.
CELLS = 16_000


@dataclass(frozen=True)
class Point:
    """The likelihood at one parameter vector, under one rule."""

    rule: Rule
    params: Array
    loglik: float
    gradient: Array
    by_group: Array  # each group's log likelihood, less constants
    modes: Array  # (q, G), of u

    def moved_to(self, problem: Problem, params: Array) -> "Point":
        return evaluate(problem, self.rule, params, self.modes)


def evaluate(problem: Problem, rule: Rule, params: Array, modes: Array) -> Point:
    """Σ over groups of log[det(C) ∫ exp h(û + Cv) dv / (2π)^(q/2)], seeking û from `modes`."""
    pieces = []
    for groups, part in problem.parts:
        frame = rule.frame if rule.frame.shape[-1] == 1 else rule.frame[..., groups]
        pieces.append(_evaluate_part(part, rule, frame, params, modes[:, groups]))
    gradients, logliks, found = zip(*pieces, strict=True)
    gradient, by_group = np.sum(gradients, axis=0), np.concatenate(logliks)
    loglik = by_group.sum() + problem.constant
    return Point(rule, params, loglik, gradient, by_group, np.concatenate(found, axis=1))


def _evaluate_part(
    problem: Problem, rule: Rule, frame: Array, params: Array, modes: Array
) -> tuple[Array, Array, Array]:
    """The gradient, and each group's log likelihood and mode."""
    fixed, loadings = problem.predictor(params)
    mode = find_mode(problem, fixed, loadings, modes)
    to_u = product(mode.root, frame)
    volume = np.einsum("iig->ig", to_u[:, 1:]).prod(axis=0)
    to_eta = np.einsum("in,ikn->kn", loadings, problem.spread(to_u))
    to_eta[0] += mode.eta
    to_u[:, 0] += mode.u
    mass, moments, residuals = _integrate(problem, rule, mode, to_u, to_eta)
    by_group = mode.value + np.log(mass * volume)
    gradient = _gradient(problem, frame, mode, loadings, to_u, moments, residuals)
    return gradient, by_group, mode.u


def _integrate(
    problem: Problem, rule: Rule, mode: Mode, to_u: Array, to_eta: Array
) -> tuple[Array, Array, Array]:
    """Sum over the nodes s = (1, t), at which u = to_u·s and η = to_eta's.

    Returns each group's Σ w·exp(h − h(û)), and two means under those weights: of ss' in each
    group, and of (y − nμ)s in each row. No term exceeds its w, so none can overflow.
    """
    width, count = rule.nodes.shape
    # Apart from Σ n·b(η), h is a quadratic form in s.
    form = product(transposed(to_u), to_u) / -2
    form[0] += problem.total(problem.y * to_eta)
    form[0, 0] -= mode.value
    form = form.reshape(width**2, -1)
    moments = np.zeros((len(problem.sizes), width**2))
    means = np.zeros((len(problem.y), width))
    for block in problem.blocks:
        stride = max(CELLS // block.adder.shape[1], 1)
        for first in range(0, count, stride):
            some = slice(first, first + stride)
            nodes, squares = rule.nodes[:, some], rule.squares[:, some]
            cumulant, mean = problem.cumulant(to_eta[:, block.rows].T @ nodes)
            exponent = form[:, block.groups].T @ squares - block.adder @ cumulant
            # The floor keeps clear of subnormal numbers, which are very slow.
            weights = np.exp(np.maximum(exponent + rule.log_weights[some], -600))
            moments[block.groups] += weights @ squares.T
            mean *= weights.repeat(block.sizes, axis=0)
            means[block.rows] += mean @ nodes.T
    mass = moments[:, 0]
    moments = np.ascontiguousarray(moments.T).reshape(width, width, -1) / mass
    residuals = problem.y * problem.spread(moments[0])
    residuals -= means.T * (problem.trials / problem.spread(mass))
    return mass, moments, residuals


def _gradient(
    problem: Problem,
    frame: Array,
    mode: Mode,
    loadings: Array,
    to_u: Array,
    moments: Array,
    residuals: Array,
) -> Array:
    """The mean score over the nodes, plus the effect of the nodes' moving with û and C.

    The second part vanishes for an exact integral, but it is large for few points. With E the
    mean over the nodes, r = y − nμ, w = n·b″ and Φ the upper triangle with its diagonal halved,

        dℓ = E[Σ r (x'dβ + z'dL u)] + E[∇h]'dû − ⟨S, dH⟩,   S = sym(C Φ(I + C'E[∇h v']) C'),
        dH = Σ [w′ (x'dβ + z'dL û + a'dû) aa' + w (da a' + a da')],   da = dL'z,
        dû = H⁻¹ Σ [r da − w a (x'dβ + z'dL û)].

    Collecting the multipliers of dû first means that one solve serves all the parameters.
    """
    root, q = mode.root, problem.q
    slopes = problem.total(loadings[:, None] * residuals) - product(to_u, moments)  # E[∇h s']
    inner = product(transposed(root), product(slopes, transposed(frame)))
    identity = np.eye(q)[:, :, None]
    inner = (inner + identity) * (np.tri(q).T[:, :, None] - identity / 2)
    half = product(root, product(inner, transposed(root)))
    bent = times(problem.spread(half + transposed(half)), loadings)  # 2Sa

    slope, bend = problem.family.link.slopes(mode.eta, mode.mean)
    variance = problem.trials * slope
    by_eta = variance * bend * (loadings * bent).sum(axis=0) / -2
    by_mode = slopes[:, 0] + problem.total(loadings * by_eta)
    solved = problem.spread(times(root, times(transposed(root), by_mode)))
    by_eta -= variance * (loadings * solved).sum(axis=0)
    by_loading = (
        times(problem.spread(to_u), residuals)
        + by_eta * problem.spread(mode.u)
        + (problem.y - problem.trials * mode.mean) * solved
        - variance * bent
    )
    by_factor = problem.Z @ by_loading.T
    return np.concatenate([problem.X @ (residuals[0] + by_eta), by_factor[problem.triangle]])
