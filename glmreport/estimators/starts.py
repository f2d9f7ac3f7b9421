"""Where to look for the summits of a likelihood in the random effects' covariance.

With few groups there can be several: one with a variance of zero and one without, or one for each
sign of a perfect correlation. `python -m benchmarks.maxima` checks these starts against many more.
"""

import numpy as np

from glmreport.design import Array

#: With more groups than this, a second summit is too rare to look for in every direction.
FEW_GROUPS = 50


def round_starts(effects: int) -> list[Array]:
    """Roots of small, middling and large covariances, for orthonormal columns."""
    return [size * np.eye(effects) for size in (0.1, 1, 3)]


def narrow_starts(effects: int) -> list[Array]:
    """Roots of covariances in which the first effect is nearly the same as another, or opposite."""
    starts = []
    for other in range(1, effects):
        for first, second in ((1, 0.4), (1, -0.4), (0.4, 1), (0.4, -1)):
            starts.append(0.1 * np.eye(effects))
            starts[-1][[0, other], 0] = first, second
    return starts
