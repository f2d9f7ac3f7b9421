"""To columns on one scale, and back to the user's units."""

import numpy as np

from glmreport.estimators.quadrature.outcomes import Array
from glmreport.estimators.scaling import orthonormal, restraint


def standardize(columns: Array) -> tuple[Array, Array]:
    """Orthogonal columns of mean square 1, transposed, and the T that makes them as columns·T.

    Coefficients of the new columns, multiplied by T, are coefficients of the old ones. A far-out
    row is not allowed to set their scale.
    """
    transform = orthonormal(columns * restraint(columns)[:, None])
    return np.ascontiguousarray((columns @ transform).T), transform


def restore_factor(factor: Array, transform: Array, rank: int) -> tuple[Array, Array]:
    """The Cholesky factor in the user's units, as a lower triangle by rows, and its Jacobian.

    F = TL has the right product FF' but is not triangular, so it is rotated: K = FO. Then
    dK = T·dL·O + KΩ, where the skew-symmetric Ω is the turn that keeps K triangular. Columns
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
