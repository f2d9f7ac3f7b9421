"""The mode of the integrand, h(u) = Σ ℓ(η) − |u|²/2."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimators.mixed.problem import Piece
from glmreport.estimators.mixed.structure import Cholesky, product
from glmreport.families.family import Derivatives

_SAFE = 0.5  # a Newton step that moves no η by this much raises h, whatever rounding suggests


@dataclass(frozen=True)
class Mode:
    u: Array
    by_row: Array  # (Q, n): each row's part of u
    etas: list[Array]
    derivatives: Derivatives
    weighted: Array  # (parts, Q, n): WA
    curvature: Cholesky  # of H = −∇²h


def height(piece: Piece, etas: list[Array], u: Array, tilt: Array | float = 0.0) -> Array:
    """h(u) + tilt'u in each component, less constants."""
    structure, rows = piece.structure, piece.tile.family.kernel(piece.tile.response, etas)[0]
    prior = np.bincount(structure.component, u * (tilt - u / 2))
    return np.add.reduceat(rows, structure.component_starts) + prior


def find_mode(
    piece: Piece, fixed: list[Array], loadings: Array, start: Array, tilt: Array | float = 0.0
) -> Mode:
    """Maximize h(u) + tilt'u. An earlier mode is a good `start`, unless a mean overflows there."""
    try:
        return _newton(piece, fixed, loadings, start, tilt)
    except np.linalg.LinAlgError:
        if not start.any():
            raise
        return _newton(piece, fixed, loadings, 0 * start, tilt)


def _newton(
    piece: Piece, fixed: list[Array], loadings: Array, start: Array, tilt: Array | float
) -> Mode:
    """Each component's steps are halved apart from the others'."""
    structure, family, response = piece.structure, piece.tile.family, piece.tile.response
    u, by_row, previous = start, structure.gather(start), np.inf
    etas = piece.shifted(fixed, np.einsum("rjn,jn->rn", loadings, by_row))
    for count in range(1, 101):
        scores, pairs = derivatives = family.derivatives(response, etas)
        weights = piece.by_part(piece.cross(pairs, piece.moved))
        try:
            weighted, concave = product(weights, loadings), True
            curvature = Cholesky(structure, weighted, loadings)
        except np.linalg.LinAlgError:  # a mixture is not concave everywhere
            weighted, concave = np.abs(weights).sum(axis=1)[:, None] * loadings, False
            curvature = Cholesky(structure, weighted, loadings)
        # Convergence is quadratic, so after a small step whatever is left is rounding.
        if concave and previous < 1e-5:
            return Mode(u, by_row, etas, derivatives, weighted, curvature)
        slope = (
            structure.scatter(np.einsum("rjn,rn->jn", loadings, piece.by_part(scores))) + tilt - u
        )
        step = curvature.solve(slope)
        if not np.isfinite(previous := np.sqrt(np.abs(step * slope).max())):
            break
        moves = structure.gather(step)
        shifts = np.einsum("rjn,jn->rn", loadings, moves)
        # A far-out row can still move a long way when the effects hardly do.
        previous = max(previous, reach := np.abs(shifts).max())
        if reach > _SAFE:
            length = _lengths(piece, etas, u, step, shifts, tilt, count)
            step, length = step * length[structure.component], length[structure.row_component]
            moves, shifts = moves * length, shifts * length
        u, by_row, etas = u + step, by_row + moves, piece.shifted(etas, shifts)
    raise np.linalg.LinAlgError("The random effects have no mode.")


def _lengths(
    piece: Piece,
    etas: list[Array],
    u: Array,
    step: Array,
    shifts: Array,
    tilt: Array | float,
    count: int,
) -> Array:
    """The share of its step that each component can take without losing."""
    structure, value = piece.structure, height(piece, etas, u, tilt)
    reach = np.maximum.reduceat(np.abs(shifts).max(axis=0), structure.component_starts)
    # Early steps are kept short, since they tend to overshoot; a far mode needs long ones.
    farthest = 2.0 ** (count + 1)
    length = farthest / np.maximum(reach, farthest)
    while True:
        moved = piece.shifted(etas, shifts * length[structure.row_component])
        reached = height(piece, moved, u + step * length[structure.component], tilt)
        if not (worse := ~(reached >= value) & (length * reach > _SAFE)).any():
            return length
        length[worse] /= 2
