"""Find predictors that are functions of other variables, in a form that has no rule."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glmreport.design import Array
from glmreport.design.derived.excerpt import Excerpt, Rounding, named_after, ranked, standardized
from glmreport.design.derived.surfaces import MOST_SEARCHED, surfaces
from glmreport.design.quoting import as_code
from glmreport.errors import SpecificationError, listing

_WINDOW = 5
_FEWEST_VALUES = 12
_RANKED = re.compile(r"rank|centile|pctl|ptile|quantile|ridit|ecdf", re.IGNORECASE)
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
            examples = f"I({code} / ({code} + {other})) or np.maximum({code}, {other})"
        return SpecificationError(
            f"{listing(self.names)} {'is a function' if one else 'are functions'} of "
            f"{listing(self.sources)}, in a form that cannot be recovered. A prediction that moves "
            "one column without the other, or holds each at its mean, is for a row that cannot "
            f"exist. Write the transformation in the formula in place of {listing(self.names)}, "
            f"as in {examples}, or drop a column that only restates another. The coefficients are "
            "not affected."
        )


@dataclass(frozen=True)
class OffsetDependence(Dependence):
    """The offset, `names[0]`, is a function of the predictors `sources`, or they are of it."""

    def error(self) -> SpecificationError:
        return SpecificationError(
            f"The offset {self.names[0]!r} changes with {listing(self.sources)}, so a prediction "
            "that holds it at its mean is for a row that cannot exist. If it is the log of a size "
            "or a time, give that column with exposure= for rates. Otherwise make one column "
            f"serve as both, with offset={self.names[0]!r} and {as_code(self.names[0])} in the "
            f"formula in place of {listing(self.sources)}. The coefficients are not affected."
        )


def dependences(excerpt: Excerpt, others: Mapping[str, Array]) -> Iterator[Dependence]:
    """`others` has, for the excerpt's rows, numeric columns that the model does not use."""
    yield from _monotone(excerpt)
    yield from _extremes(excerpt)
    yield from _smooth(excerpt, others)


def _monotone(excerpt: Excerpt) -> Iterator[Dependence]:
    """Ranks, percentiles and anything else that puts the rows in the same order as its source."""
    names = [name for name in excerpt.amounts if excerpt.distinct[name] > 4]
    if len(names) < 2 or len(excerpt) < _FEWEST_VALUES:
        return
    ranks = standardized(ranked(excerpt.matrix(names)))
    agreement = np.triu(ranks.T @ ranks, 1)
    for first, second in zip(*np.nonzero(np.abs(agreement) > 0.9), strict=True):
        source, name = names[first], names[second]
        if named_after(source, name) or _RANKED.search(source):
            source, name = name, source
        sign = np.sign(agreement[first, second])
        if not _same_order(*(excerpt.matrix([source, name]) * [1, sign]).T):
            continue
        x, z = excerpt.full[source].to_numpy(float), sign * excerpt.full[name].to_numpy(float)
        named = _RANKED.search(name) or named_after(name, source)
        if not _same_order(x, z) or (not named and (_is_time(x) or _is_time(z))):
            continue
        # Close measures with few values can agree by chance. With their correlation, so many
        # pairs of rows would be out of order.
        pairs = excerpt.distinct[source] * excerpt.distinct[name] / 2
        expected = pairs * np.arccos(min(np.corrcoef(x, z)[0, 1], 1)) / np.pi
        recoded = named and excerpt.distinct[source] == excerpt.distinct[name] < len(excerpt) / 3
        if (
            expected > 15
            or recoded
            or _RANKED.search(name)
            or np.corrcoef(ranked(x), z)[0, 1] > 1 - 1e-9
        ):
            yield Dependence((name,), (source,))


def _same_order(x: Array, z: Array) -> bool:
    return bool((np.diff(z[np.lexsort((z, x))]) >= 0).all())


def _is_time(values: Array) -> bool:
    """Whether these are years or waves, or rise with the rows, as any two trends do together."""
    distinct, counts = np.unique(values, return_counts=True)
    years = (np.abs(np.abs(distinct) - 1_850) <= 350).all() and not (distinct % 1).any()
    steps = np.diff(values)
    rises = np.mean(steps[steps != 0] > 0)
    return bool(years or counts.min() == counts.max() > 1 or not 0.2 < rises < 0.8)


def _extremes(excerpt: Excerpt) -> Iterator[Dependence]:
    """The higher or the lower of two scores, which has too few values to count as smooth."""
    names = excerpt.amounts[:MOST_SEARCHED]
    values = excerpt.matrix(names)
    for first, second in combinations(range(len(names)), 2):
        a, b = values[:, [first]], values[:, [second]]
        if min((a > b).sum(), (a < b).sum()) >= _FEWEST_VALUES:
            made = (values == np.maximum(a, b)).all(axis=0)
            made |= (values == np.minimum(a, b)).all(axis=0)
            for place in np.flatnonzero(made):
                yield Dependence((names[place],), (names[first], names[second]))


def _smooth(excerpt: Excerpt, others: Mapping[str, Array]) -> Iterator[Dependence]:
    names = [name for name in excerpt.amounts if excerpt.distinct[name] >= _FEWEST_VALUES]
    if len(names) < 2:
        return
    values = excerpt.matrix(names)
    ranks = ranked(values).astype(np.int16)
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

    for source, x in others.items():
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
