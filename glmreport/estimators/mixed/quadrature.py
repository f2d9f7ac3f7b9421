"""Sums over a rule's nodes, for one factor or for one that is nested in a second.

Each group of the first factor has nodes s = (1, t) for all the effects on its rows, at which
u = to_u·s. At each node of an outer group, the integrals of the groups within it multiply.
"""

from typing import NamedTuple

import numpy as np

from glmreport.design import Array
from glmreport.estimators.mixed.modes import Mode
from glmreport.estimators.mixed.problem import Piece
from glmreport.estimators.mixed.rules import Rule
from glmreport.estimators.mixed.structure import product, transposed
from glmreport.families.family import Kernel

_CELLS = 16_000  # rows × nodes worked on at once: this bounds the memory, and suits the cache


class Means(NamedTuple):
    """The means over the nodes that `likelihood._gradient` defines and needs."""

    scores: list[Array]  # for each index
    by_loading: Array  # (Q, n): E[ru], where r is the score in the effect's part
    slope: Array | float  # (Q, G): each group's part of E[∇h]
    twice_s: Array  # (Q, Q, n): each row's part of 2S


def at_mode(piece: Piece, mode: Mode) -> Means:
    """The Laplace approximation has one node."""
    scores = mode.derivatives[0]
    return Means(scores, piece.by_part(scores)[piece.parts] * mode.by_row, 0, mode.curvature.by_row)


def integrate(
    piece: Piece, rule: Rule, number: int, mode: Mode, loadings: Array, kernel: Kernel
) -> tuple[Array, Means]:
    """What the rule adds to the Laplace approximation in each component, and the means."""
    structure, root, effects = piece.structure, mode.curvature.root, len(piece.Z)
    q, identity = structure.q, np.eye(effects)[:, :, None]
    frame = rule.frames[number] if rule.frames else np.eye(effects, 1 + effects, 1)[:, :, None]
    outer, firsts = structure.row_component[structure.starts], structure.first_groups
    share = np.ones((effects, 1, structure.groups))  # of each effect's prior
    if effects > q:
        share[q:] /= np.bincount(outer)[outer]
        flipped = mode.curvature.by_row[::-1, ::-1, structure.starts].T
        root = np.linalg.cholesky(flipped).transpose(1, 2, 0)[::-1, ::-1]
    to_u, u = product(root, frame), mode.by_row[:, structure.starts]
    to_shift = product(loadings, structure.spread(to_u))
    to_u[:, 0] += u
    # Apart from the rows' log likelihoods, h − h(û) is a quadratic form in s.
    form = product(transposed(to_u), share * to_u) / -2
    form[0, 0] -= structure.total(kernel[0]) - (share[:, 0] * u * u).sum(axis=0) / 2
    moments, sums = _sums(piece, rule, mode.etas, to_shift, form.reshape(-1, structure.groups))

    mass = moments[:, 0] + 1e-300
    logs = np.add.reduceat(np.log(mass), firsts, axis=1) + rule.outer_log_weights[:, None]
    total = np.logaddexp.reduce(logs, axis=0)
    weights = np.exp(logs - total)[:, outer] / mass
    moments = np.einsum("ksg,kg->sg", moments, weights).reshape(form.shape)
    sums = np.einsum("kisn,kn->isn", sums, structure.spread(weights))

    by_part = piece.by_part(sums)  # E[r s']
    slopes = structure.total(product(transposed(loadings), by_part))
    slopes -= share * product(to_u, moments)
    inner = product(transposed(root), product(slopes, transposed(frame)))
    inner[q:, q:] = np.add.reduceat(inner[q:, q:], firsts, axis=-1)[..., outer]
    inner = (inner + identity) * (np.tri(effects).T[:, :, None] - identity / 2)
    half = product(root, product(inner, transposed(root)))
    left_out = zip(mode.derivatives[0], kernel[1], strict=True)
    means = Means(
        [own[0] + (whole - part) for own, (whole, part) in zip(sums, left_out, strict=True)],
        np.einsum("jkn,jkn->jn", structure.spread(to_u), by_part[piece.parts]),
        slopes[:, 0],
        structure.spread(half + transposed(half)),
    )
    return total + np.log(np.einsum("iig->ig", frame[:, 1:])).sum(axis=0), means


def _sums(
    piece: Piece, rule: Rule, etas: list[Array], to_shift: Array, form: Array
) -> tuple[Array, Array]:
    """At each outer node, Σ w·exp(h − h(û)) times ss' in each group, and times rs in each row."""
    structure, count, outers = piece.structure, len(rule.log_weights), len(rule.outer_log_weights)
    moments, sums = (
        np.zeros((outers, *form.shape)),
        np.zeros((outers, len(etas), *to_shift.shape[1:])),
    )
    for rows, groups, response in piece.runs:
        fixed = [eta[rows] if len(eta) > 1 else eta for eta in etas]
        starts, sizes = structure.starts[groups] - rows.start, structure.sizes[groups]
        own = np.arange(len(sizes)).repeat(sizes)
        stride = -(-count // -(-count * len(own) // _CELLS))
        for outer, block in np.ndindex(outers, -(-count // stride)):
            log_weights = rule.log_weights[block * stride :][:stride, None]
            some = slice(first := outer * count + block * stride, first + len(log_weights))
            nodes, squares = rule.nodes[:, some], rule.squares[:, some]
            moved = piece.shifted(fixed, nodes.T @ to_shift[:, :, rows])
            values, scores = piece.tile.family.kernel(response, moved)
            exponent = np.add.reduceat(values, starts, axis=1) + squares.T @ form[:, groups]
            exponent += log_weights
            # The floor keeps clear of subnormal numbers, which are very slow.
            weights = np.exp(np.maximum(exponent, -300)) * (exponent > -300)
            moments[outer, :, groups] += squares @ weights
            weights = weights.take(own, axis=1)
            for total, score in zip(sums[outer], scores, strict=True):
                total[:, rows] += nodes @ (score * weights)
    return moments, sums
