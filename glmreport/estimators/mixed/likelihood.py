"""The marginal log likelihood under a rule, and the exact gradient of that approximation."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimators.mixed.modes import Mode, find_mode
from glmreport.estimators.mixed.optimize import Point
from glmreport.estimators.mixed.problem import Piece, Problem
from glmreport.estimators.mixed.quadrature import Means, at_mode, integrate
from glmreport.estimators.mixed.rules import Rule
from glmreport.estimators.mixed.structure import product, times, transposed

_STEP = 5e-5  # in η, of the central differences that give a family's third derivatives


@dataclass(frozen=True)
class Marginal(Point):
    problem: Problem
    rule: Rule
    modes: list[Array]
    #: What the rule adds to the Laplace approximation of each group's log likelihood.
    corrections: Array

    def moved_to(self, params: Array) -> "Marginal":
        return evaluate(self.problem, self.rule, params, self.modes)


def evaluate(problem: Problem, rule: Rule, params: Array, modes: list[Array]) -> Marginal:
    """log[det(C) ∫ exp h(û + Cv) dv / (2π)^(q/2)], where CC' = H⁻¹, seeking û from `modes`."""
    layout, gradient, terms = problem.layout, np.zeros(len(params)), []
    factor, found, corrections = layout.factor(params), [], []
    for number, (piece, start) in enumerate(zip(problem.pieces, modes, strict=True)):
        fixed, loadings = piece.predictors(params, factor)
        mode = find_mode(piece, fixed, loadings, start)
        kernel = piece.tile.family.kernel(piece.tile.response, mode.etas)
        if rule.points == 1:
            correction, means = np.zeros(1), at_mode(piece, mode)
        else:
            correction, means = integrate(piece, rule, number, mode, loadings, kernel)
        by_index, by_loading = _gradient(piece, mode, loadings, means)
        for index, own in zip(piece.tile.indices, by_index, strict=True):
            shared = len(index.matrix) < len(own)
            gradient[index.positions] += (own.sum(keepdims=True) if shared else own) @ index.matrix
        gradient[-layout.size :] += (piece.Z @ by_loading.T)[layout.entries]
        terms += [kernel[0].sum(), piece.constant(mode.etas, kernel[0]), correction.sum()]
        terms += [-mode.u @ mode.u / 2, -mode.curvature.half_log_det]
        found.append(mode.u)
        corrections.append(correction)
    if not np.isfinite(sum(terms) + gradient.sum()):
        raise np.linalg.LinAlgError("The likelihood is not finite.")
    rounding = 1e-13 * sum(map(abs, terms))
    own = np.concatenate(corrections)
    return Marginal(layout, params, sum(terms), gradient, rounding, problem, rule, found, own)


def _gradient(piece: Piece, mode: Mode, loadings: Array, means: Means) -> tuple[Array, Array]:
    """In each row's indices and loadings: the mean score, plus the effect of the nodes' moving.

    The second part vanishes for an exact integral, but it is large for few points. With E the
    mean over the nodes, r and w a row's score and information, and Φ the upper triangle with its
    diagonal halved,

        dℓ = E[Σ r (dη + u'da)] + E[∇h]'dû − ⟨S, dH⟩,   S = sym(C Φ(I + C'E[∇h v']) C'),
        dH = Σ [w′ (dη + û'da + a'dû) aa' + w (da a' + a da')],
        dû = H⁻¹ Σ [r da − w a (dη + û'da)].

    Collecting the multipliers of dû first means that one solve serves all the parameters.
    """
    structure, tile, every = piece.structure, piece.tile, range(len(mode.etas))
    scores, pairs = mode.derivatives
    leverages = product(loadings, transposed(product(loadings, means.twice_s)))
    by_index = np.zeros((len(every), loadings.shape[-1]))
    # The derivative of w in any index is that of the index's cross term in the linear predictor.
    for step, leverage in zip(_STEP * np.eye(len(loadings)), leverages, strict=True):
        up, down = (
            tile.family.derivatives(tile.response, piece.shifted(mode.etas, way))[1]
            for way in (step, -step)
        )
        change = piece.cross({pair: down[pair] - up[pair] for pair in up}, every)
        by_index += times(change, leverage) / (4 * _STEP)
    pull = np.einsum("rjn,rn->jn", loadings, piece.by_part(by_index))
    pull[:, structure.starts] += means.slope
    solved = structure.gather(mode.curvature.solve(structure.scatter(pull)))
    by_index -= times(piece.cross(pairs, every), times(loadings, solved))
    by_loading = (
        means.by_loading
        + piece.by_part(by_index)[piece.parts] * mode.by_row
        + piece.by_part(scores)[piece.parts] * solved
        - np.einsum("jkn,jkn->jn", means.twice_s, mode.weighted[piece.parts])
    )
    return by_index + means.scores, by_loading
