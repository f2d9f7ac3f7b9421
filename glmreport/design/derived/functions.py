"""Find predictors that are smooth functions of other variables, in a form that has no rule."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import rankdata

from glmreport.design import Array
from glmreport.design.derived.excerpt import Excerpt, Rounding
from glmreport.design.derived.surfaces import surfaces
from glmreport.design.rules import as_code
from glmreport.errors import SpecificationError, listing

_WINDOW = 5
_FEWEST_VALUES = 12
_MOST_MISSES = 3  # for each source, which bounds the cost among many close measures


@dataclass(frozen=True)
class Dependence:
    """The predictors `names` are functions of `sources`, which may not be in the model."""

    names: tuple[str, ...]
    sources: tuple[str, ...]

    def error(self) -> SpecificationError:
        code, one = as_code(self.sources[0]), len(self.names) == 1
        examples = f"bs({code}, df=4), np.log({code} + 2) or {code}:group"
        if len(self.sources) > 1:
            other = as_code(self.sources[1])
            examples = f"I({code} / ({code} + {other})) or np.abs({code} - {other})"
        return SpecificationError(
            f"{listing(self.names)} {'is a function' if one else 'are functions'} of "
            f"{listing(self.sources)}, in a form that cannot be recovered. A prediction that moves "
            "one column without the other, or holds each at its mean, is for a row that cannot "
            f"exist. Write the transformation in the formula in place of {listing(self.names)}, "
            f"as in {examples}. The coefficients are not affected."
        )


def dependences(excerpt: Excerpt, others: pd.DataFrame) -> Iterator[Dependence]:
    """`others` has, for the excerpt's rows, numeric columns that the model does not use."""
    names = [name for name in excerpt.amounts if excerpt.distinct[name] >= _FEWEST_VALUES]
    if len(names) < 2:
        return
    values = excerpt.matrix(names)
    ranks = rankdata(values, axis=0).astype(np.int16)
    # A basis function, or a product with a dummy, is 0 where it does not apply.
    ranks[values == 0] = 0
    spread = np.array([own[own > 0].std() for own in ranks.T])

    def functions_of(x: Array, source: str) -> Iterator[str]:
        rows = np.flatnonzero(np.isfinite(x) & (x != 0))
        rows = rows[x[rows].argsort(kind="stable")]
        own = ranks[rows]
        counted = (own[1:] > 0) & (own[:-1] > 0)
        paths, counts = (np.abs(np.diff(own, axis=0)) * counted).sum(axis=0), counted.sum(axis=0)
        roughness = paths / (spread * (0.12 * counts + 12))
        roughness[counts < _FEWEST_VALUES - 1] = np.inf
        misses = 0
        for place in roughness.argsort(kind="stable"):
            if roughness[place] >= 1 or misses > _MOST_MISSES:
                break
            name, kept = names[place], rows[values[rows, place] != 0]
            if name != source and _is_smooth(x[kept], values[kept, place], excerpt.rounding(name)):
                yield name
            else:
                misses += 1

    for source in others:
        x = others[source].to_numpy(float, na_value=np.nan)
        # Within each person, much else rises evenly with a row number.
        if (
            _rises_or_falls(x[np.isfinite(x)])
            or len(found := tuple(sorted(functions_of(x, source)))) < 2
        ):
            continue
        # A predictor that is the source on another scale is found below, and is the one to name.
        order = x.argsort()[: np.isfinite(x).sum()]
        own = (values[order, names.index(name)] for name in found)
        if not any(_rises_or_falls(z) and np.mean(z == 0) < 0.1 for z in own):
            yield Dependence(found, (source,))
    for source in names:
        if found := tuple(sorted(functions_of(values[:, names.index(source)], source))):
            yield Dependence(found, (source,))
    for name, sources in surfaces(excerpt, names):
        yield Dependence((name,), sources)


def _rises_or_falls(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_smooth(x: Array, z: Array, rounding: Rounding) -> bool:
    """Whether a cubic through each few neighbours leaves nothing but rounding; `x` is sorted.

    Measures that are merely close, or that trend together, leave far more.
    """
    distinct, first, places = np.unique(x, return_index=True, return_inverse=True)
    if len(distinct) < _FEWEST_VALUES or len(np.unique(z)) < _FEWEST_VALUES:
        return False
    # A yearly figure, such as a population, can be smooth to its last digit by itself.
    is_index = np.allclose(np.diff(distinct), distinct[1] - distinct[0]) and not Rounding.of(x).unit
    rounded = 0 if is_index else float(np.median(rounding.error(z)))
    allowed = max(1e-4 * z.std(), min(rounded, 0.03 * z.std()))
    if np.mean(np.abs(z - z[first][places]) > 2 * allowed) > 0.05:
        return False
    xs, zs = (sliding_window_view(v, _WINDOW) for v in (distinct, z[first]))
    xs = (xs - xs[:, :1]) / (xs[:, -1:] - xs[:, :1])
    weights = 1 / (xs[:, :, None] - xs[:, None, :] + np.eye(_WINDOW)).prod(axis=2)
    left = np.abs((weights * zs).sum(axis=1)) / np.linalg.norm(weights, axis=1)
    left = left[np.ptp(zs, axis=1) > 0]
    return bool(np.median(left) <= allowed and np.quantile(left, 0.8) <= 0.05 * z.std())
