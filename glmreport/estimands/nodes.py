"""The few rows of a grid from whose averaged predictions those of all its rows follow."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr, solve_triangular

from glmreport.design import Array
from glmreport.estimands.cache import per_model
from glmreport.families.links import Scale
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.uncertainty.inference import Approximation, Distribution

_EXAMPLES = 80
_CHUNK = 500_000  # values held at once


@per_model
def examples_of(model: Model) -> Array:
    """Some rows of the data: those with the extremes of each column, and others at random."""
    columns = (column for matrix in model.design.fitted_rows.matrices for column in matrix.T)
    extremes = np.unique([(column.argmin(), column.argmax()) for column in columns])
    return np.append(extremes, np.random.default_rng(0).integers(model.n, size=_EXAMPLES))


def interpolation(examples: Array, scale: Scale, tolerance: float) -> tuple[Array, Array]:
    """The nodes, the most central first, and for each row of the grid their values' weights.

    `examples` has predictions for a row or a few of the data, as (outputs, grid rows, examples).
    An average of such predictions obeys every linear relation that they all do, whether the grid
    follows a line, a spline or a step. This is their interpolative decomposition. The `tolerance`
    is a share of their spread over the grid, or of their distance from a bound where that is less.
    """
    count = examples.shape[1]
    if not np.isfinite(examples).all():
        return np.arange(count), np.eye(count)
    # Medians, since a wild example would otherwise hide all the others.
    spread = np.median(examples.std(axis=1), axis=1, keepdims=True)
    means = np.median(examples, axis=2)
    room = np.abs([means - scale.low, scale.high - means]).min(axis=0)
    sizes = np.minimum(spread, room).clip(min=1e-3 * spread + 1e-9 * np.abs(means).max() + 1e-100)
    # A row of the grid has one size, which is that of the output that it needs most closely.
    own = (sizes / sizes.max(axis=1, keepdims=True)).min(axis=0)
    columns = np.hstack(list(examples / sizes.max(axis=1)[:, None, None])).T / own
    upper, order = qr(columns, mode="r", pivoting=True)
    rank = max(np.sum(np.abs(np.diag(upper)) > tolerance * np.sqrt(len(columns))), 1)
    nodes, weights = order[:rank], np.empty((count, rank))
    weights[order] = solve_triangular(upper[:rank, :rank], upper[:rank]).T
    weights *= own[:, None] / own[nodes]
    central = np.argsort(-weights.sum(axis=0))
    return nodes[central], weights[:, central]


def interpolated(nodes: Distribution, weights: Array, straight: Scale, scale: Scale) -> Estimates:
    """The summary on a `scale` for each row of the grid, from values that are mixed on another."""
    link, centres = straight.link, straight.linked(nodes.values[..., :1]).swapaxes(0, 1)
    moves = np.empty(nodes.values.swapaxes(0, 1).shape, np.float32)  # which need few digits
    for node, values in enumerate(nodes.values):
        moves[:, node] = straight.linked(values) - centres[:, node]

    def summary(own: Array) -> Estimates:
        centre, values = own @ centres, own.astype(np.float32) @ moves
        if straight != scale:
            return replace(nodes, found=Approximation(link.inverse(centre + values))).summary(scale)
        # Limits are the same on the link's scale, which spares an inverse of each draw.
        found = replace(nodes, found=Approximation(values)).summary(Scale())
        ends = found.map(lambda move: link.inverse(centre[..., 0] + move))
        rate = link.slopes(centre[..., 0], ends.estimate)[0]
        return replace(ends, std_error=found.std_error * rate)

    step = max(1, _CHUNK // nodes.values[0].size)
    chunks = (weights[start : start + step] for start in range(0, len(weights), step))
    return Estimates.join([summary(own).map(np.transpose) for own in chunks])
