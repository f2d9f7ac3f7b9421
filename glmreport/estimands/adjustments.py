"""p values adjusted for multiple comparisons."""

import numpy as np
from scipy.special import chdtri, ndtr

from glmreport.design import Array

_NODES = np.linspace(-8, 8, 81)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


def tukey(t: Array, levels: int, df: float) -> Array:
    """Tukey's p values for t statistics that compare two of so many levels.

    SciPy's `studentized_range` takes milliseconds for each value, and this integrates all at once.
    """
    finite = np.isfinite(df)
    scales, weights = (np.sqrt(chdtri(df, ndtr(_NODES)) / df), _WEIGHTS) if finite else ([1], [1])
    ranges = np.sqrt(2) * np.abs(t)[:, None, None] * np.array(scales)[:, None]
    beyond = ndtr(_NODES) ** (levels - 1) - (ndtr(_NODES) - ndtr(_NODES - ranges)) ** (levels - 1)
    return np.clip(levels * beyond @ _WEIGHTS @ weights, 0, 1)
