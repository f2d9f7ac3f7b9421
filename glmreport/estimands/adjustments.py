"""p values adjusted for multiple comparisons."""

import numpy as np
from scipy.special import chdtri, ndtr

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.uncertainty.inference import NORMAL

_NODES = np.linspace(-8, 8, 81)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


def tukey(t: Array, levels: int, df: float) -> Array:
    """Tukey's p values for t statistics that compare two of so many levels.

    SciPy's `studentized_range` takes milliseconds for each value, and this integrates all at once.
    """
    finite = df < NORMAL
    scales, weights = (np.sqrt(chdtri(df, ndtr(_NODES)) / df), _WEIGHTS) if finite else ([1], [1])
    ranges = np.sqrt(2) * np.abs(t)[:, None, None] * np.array(scales)[:, None]
    beyond = ndtr(_NODES) ** (levels - 1) - (ndtr(_NODES) - ndtr(_NODES - ranges)) ** (levels - 1)
    return np.clip(levels * beyond @ _WEIGHTS @ weights, 0, 1)


def over_all(name: str, p_values: Array) -> Array:
    """One of the adjustments that need nothing but a family's p values."""
    if name == "tukey":
        raise SpecificationError(
            "Tukey's adjustment is for all the pairs of a variable's levels, and these are not "
            "those. Ask for contrasts with values='pairwise', or use adjust='holm'."
        )
    flat = p_values.ravel()
    order, adjusted = np.argsort(flat)[: np.sum(~np.isnan(flat))], np.full(len(flat), np.nan)
    count, ranks = len(order), np.arange(1, len(order) + 1)
    if name == "holm":
        adjusted[order] = np.maximum.accumulate(flat[order] * ranks[::-1])
    elif name == "fdr":
        adjusted[order] = np.minimum.accumulate((flat[order] * count / ranks)[::-1])[::-1]
    else:
        adjusted[order] = flat[order] * count
    return adjusted.clip(max=1)
