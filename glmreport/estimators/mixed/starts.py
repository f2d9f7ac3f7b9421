"""Other starts, for where the data say little about a variance.

With few groups the likelihood can have several maxima: one with a variance of zero and one
without, or one for each sign of a perfect correlation. `python -m benchmarks.maxima` checks these
starts against many more.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from glmreport.design import Array
from glmreport.estimators.mixed.layout import Block
from glmreport.estimators.mixed.optimize import Optimum, P, bfgs

FEW_GROUPS = 50  # with more, a second maximum is too rare to look for
_CLEAR = 2.0  # standard errors
# In log likelihood: a rough search that ends within the first of a known maximum has found it
# again, and one that ends more than the second below it cannot be higher.
_SAME, LOWER = 0.002, 0.1


def weak_blocks(optimum: Optimum[P]) -> list[Block]:
    """Those whose groups are few, and in which some variance is not clearly above zero."""
    layout, params = optimum.point.layout, optimum.point.params
    unclear = np.abs(params) < _CLEAR * np.linalg.norm(optimum.axes, axis=1)
    unclear = unclear[-layout.size :] & np.equal(*layout.entries)
    return [
        b
        for b in layout.blocks
        if layout.counts[b.factor] <= FEW_GROUPS and unclear[b.entries].any()
    ]


def candidates(point: P, blocks: list[Block], axes: Array) -> Iterator[P]:
    """The ends of rough searches from other starts, if they differ and might be higher."""
    logliks = [point.loglik]
    for block in blocks:
        for factor in _factors(block.width):
            start = point.params.copy()
            start[point.layout.places(block)] = factor[np.tril_indices(block.width)]
            with suppress(np.linalg.LinAlgError):
                end = bfgs(point.moved_to(start), axes, 0.02, 40).point
                new = min(abs(end.loglik - loglik) for loglik in logliks) > _SAME
                if new and end.loglik > max(logliks) - LOWER:
                    logliks.append(end.loglik)
                    yield end


def _factors(effects: int) -> Iterator[Array]:
    """Roots of small and large covariances, and of ones in which two effects nearly coincide."""
    yield from (size * np.eye(effects) for size in (0.1, 3))
    for other in range(1, effects):
        for column in ((1, 0.4), (1, -0.4), (0.4, 1), (0.4, -1)):
            factor = 0.1 * np.eye(effects)
            factor[[0, other], 0] = column
            yield factor
