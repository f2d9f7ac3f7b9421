"""Coordinates in which arithmetic is accurate, whatever the predictors' units and origins.

A cross product or a covariance in the user's units squares the condition number, which for
calendar years and their square leaves no correct digit. So estimators work on orthonormal
columns, and hand back a root of the covariance and never the covariance itself.
"""

import numpy as np
from scipy.linalg import rq

from glmreport.design import Array

_FAR = 30  # median absolute deviations


def orthonormal(*matrices: Array, order: Array | None = None) -> Array:
    """T such that the columns of each matrix times T are, pooled, uncorrelated with mean square 1.

    Each new column is the part of an old one that those before it in `order` do not explain, so
    shifting a predictor or changing its unit leaves the new columns as they were.
    """
    order = np.arange(matrices[0].shape[1]) if order is None else order
    gram = np.asarray(sum(matrix.T @ matrix / len(matrix) for matrix in matrices))[order][:, order]
    lengths = np.sqrt(np.diag(gram))
    if np.linalg.eigvalsh(gram / np.outer(lengths, lengths))[0] > 1e-7:
        upper = np.linalg.cholesky(gram).T
    else:  # slower, but it does not square the condition number
        parts = [
            np.linalg.qr(matrix[start : start + 8_192, order], mode="r") / np.sqrt(len(matrix))
            for matrix in matrices
            for start in range(0, len(matrix), 8_192)
        ]
        upper = np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))
    inverse = np.linalg.inv(upper) * np.sign(np.diag(upper))
    return inverse[np.argsort(order)][:, np.argsort(order)]


def robust_orthonormal(matrix: Array) -> Array:
    """The same T, except that a far-out row does not set the columns' scale."""
    return orthonormal(matrix * outlier_weights(matrix)[:, None])


def outlier_weights(matrix: Array) -> Array:
    """Each row's weight: 1, or less for a far-out row, to shrink it to the range of the rest.

    A row that is far out and foretold with certainty holds no information. Left as it is, it
    would set the scale, on which all the other rows then look alike.
    """
    reach = np.ones(len(matrix))
    for column in matrix.T:
        distance = np.abs(column - _median(np.sort(column)))
        if distance.any():
            # Half of a spline's column can be all but 0, which leaves only the quartile a scale.
            own = np.sort(distance[distance > 0])
            middle, upper = _median(own), own[3 * (len(own) - 1) // 4]
            reach = np.maximum(reach, distance / (_FAR * max(middle, upper / 4)))
    return 1 / reach


def _median(ordered: Array) -> float:
    """With the sort, this is several times as fast as NumPy's."""
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def restore_factor(factor: Array, transform: Array, rank: int) -> tuple[Array, Array]:
    """The Cholesky factor in the user's units, as a lower triangle by rows, and its Jacobian.

    F = TL has the right product FF' but is not triangular, so it is rotated: K = FO. Then
    dK = T·dL·O + KΩ, where the skew-symmetric Ω is the rotation that keeps K triangular. Columns
    beyond `rank` are zero and stay exactly so.
    """
    rows, columns = np.tril_indices(len(factor))
    restored = np.zeros_like(factor)
    jacobian = np.zeros((len(rows), len(rows)))
    rotation, upper = np.linalg.qr((transform @ factor[:, :rank]).T)
    signs = np.where(np.diag(upper) < 0, -1.0, 1.0)
    rotation, lower = rotation * signs, upper.T * signs
    restored[:, :rank] = lower
    for entry in np.flatnonzero(columns < rank):
        change = np.zeros_like(factor)
        change[:, :rank] = np.outer(transform[:, rows[entry]], rotation[columns[entry]])
        turn = np.zeros((rank, rank))
        turn[:-1] = np.triu(np.linalg.solve(lower[: rank - 1, :-1], change[: rank - 1, :rank]), 1)
        change[:, :rank] += lower @ (turn.T - turn)
        jacobian[:, entry] = change[rows, columns]
    return restored[rows, columns], jacobian


def square_root(covariance: Array) -> Array:
    """R with R R′ = `covariance`, which may be singular and badly scaled."""
    scale = np.sqrt(np.abs(np.diag(covariance))) + 1e-150
    sizes, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
    return scale[:, None] * (axes * np.sqrt(sizes.clip(0))) @ axes.T


def survives_rounding(root: Array) -> bool:
    """Whether the covariance with this root keeps six digits if it is computed as it stands."""
    rows = root / np.linalg.norm(root, axis=1, keepdims=True)
    return bool(np.linalg.cond(rows) < 1e4 and np.linalg.cond(root) < 1e10)


def triangular(root: Array) -> Array:
    """The upper-triangular root of the same covariance, so that draws do not depend on units."""
    free = np.flatnonzero(root.any(axis=1))
    upper, found = rq(root[free], mode="economic")[0], np.zeros_like(root)
    found[np.ix_(free, free)] = upper * np.copysign(1, np.diag(upper))
    return found
