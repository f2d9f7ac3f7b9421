"""A prediction averaged over many rows, at every parameter point of a model.

Doing that in full costs rows × draws evaluations. Here the estimate and the part of each draw
that is linear or quadratic in the parameters come from all rows, and only the small remainder
comes from a weighted subset. The error in a limit is below the Monte Carlo error of 10,000 draws.

Even the remainder is computed for only some draws. A regression on those predicts it for the
others, closely enough to tell which draws could decide a limit, and `Distribution` asks for these.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.estimands.expansions import TILE, Expansion
from glmreport.families.links import IDENTITY, LOGIT, Scale
from glmreport.uncertainty.inference import Approximation

_TRAINING, _STRATA = 120, 3  # draws, and groups of rows
_FEWEST_DRAWS = 10 * _TRAINING
#: The remainder is computed for every draw if the regression's median error is this share of the
#: draws' interquartile range, or if most draws move a probability's log odds so far.
_MOST_ERROR, _WIDEST = 0.01, 0.8
#: With more rows than the first number, the quadratic term is so small that the second gives it.
_MANY_ROWS, _CURVED_ROWS = 10_000, 2_500
_FLAT = 1e-8  # a slope below which a numerical derivative can be rounding error

#: Some rows, and their weights.
Weighted = tuple[Rows, Array]


@dataclass(frozen=True)
class Averager:
    """Of the rows, a `subset` gives the remainder and `most_rows` the derivatives.

    Both stand for the rows in `like`. An average that is `drawn` has few rows and no exact draws,
    so it is corrected and predicted on the link's scale, where errors fade toward a bound.
    """

    expansion: Expansion
    scale: Scale
    subset: int
    most_rows: int
    like: Rows
    drawn: bool

    def __call__(self, rows: Rows, weights: Array) -> Approximation:
        """Σ weights × the function, as (outputs, points)."""
        own, count = self.expansion, len(self.expansion.points.values)
        if not own.points.near and count < _FEWEST_DRAWS and len(weights) <= self._count:
            return Approximation(self._full(rows, weights, slice(None)))
        value = own.value(rows, weights)[:, None]
        if count == 1:
            return Approximation(value)
        gradient = own.gradient(*self._sample(rows, weights, self.most_rows))
        if own.points.near:
            return Approximation(value + own.linear(gradient))
        curved = min(self.most_rows, _CURVED_ROWS if len(weights) > _MANY_ROWS else _MANY_ROWS)
        curvature = own.curvature(*self._sample(rows, weights, curved))
        few = deepcopy(self._sample(rows, weights, self._count))  # the next setting rewrites `rows`
        if self.drawn:
            few = few[0], few[1] * (weights.sum() / few[1].sum())
            return Approximation(self._drawn(value, gradient, curvature, few))
        level = value - own.value(*few)[:, None]
        slopes, bends = gradient - own.gradient(*few), curvature - own.curvature(*few)

        found = np.full((len(value), count), np.nan)

        def exact(draws: Array) -> Array:
            if len(new := draws[np.isnan(found[0, draws])]):
                rest = level + own.linear(slopes, new) + own.quadratic(bends, new)
                found[:, new] = self._full(*few, new) + rest
            return found[:, draws]

        if count >= _FEWEST_DRAWS:
            values = self._predicted(value, gradient, curvature, few, exact(self._training))
            if values is not None:
                return Approximation(values, lambda place, draws: exact(draws)[place])
        return Approximation(exact(np.arange(count)))

    def _drawn(self, value: Array, gradient: Array, curvature: Array, few: Weighted) -> Array:
        own, scale = self.expansion, self.scale
        pair = scale.linked(np.array([value, own.value(*few)[:, None]]))
        rates = scale.link.slopes(pair, scale.link.inverse(pair))[0] + _FLAT
        slopes = gradient / rates[0] - own.gradient(*few) / rates[1]

        def exact(draws: Any) -> Array:
            rest = pair[0] - pair[1] + own.linear(slopes, draws)
            return np.asarray(scale.linked(self._full(*few, draws)) + rest)

        values = None
        if len(own.points.values) >= _FEWEST_DRAWS:
            values = self._predicted(pair[0], gradient, curvature, few, exact(self._training))
        return scale.link.inverse(exact(slice(None)) if values is None else values)

    def _predicted(
        self, value: Array, gradient: Array, curvature: Array, few: Weighted, known: Array
    ) -> Array | None:
        """Every draw, from a regression on the `known` ones, if that fits them well.

        The means of a few strata of the rows carry most of the remainder. The regression is on how
        far a draw moves those (a), on the linear and quadratic terms that they miss (b and c), and
        on how unevenly it moves the rows (v). Its effects fade with the link's slope.
        """
        own, draws, strata = self.expansion, self._training, self._strata(*few)
        values, total = self._full(*strata, slice(None)), strata[1].sum()
        values = self.scale.linked(values) if self.drawn else values
        link = IDENTITY if self.drawn else self.scale.link
        linked = link.forward(values / total)
        slopes = np.abs(link.slopes(linked, values / total)[0]) * np.ones_like(values)
        moves = linked - linked[:, :1]
        if link is LOGIT and np.mean(np.abs(moves) > _WIDEST, axis=1).max() > 0.5:
            return None
        linear = own.linear(gradient - own.gradient(*strata))
        square = own.quadratic(curvature - own.curvature(*strata))
        values += (value - values[:, :1]) * slopes / slopes[:, :1]
        scatter = own.scatter(few[0])
        for output, slope in enumerate(slopes):
            each = moves[output], linear[output], square[output], scatter
            a, b, c, v = (term / (term[draws].std() + 1e-300) for term in each)
            a = np.where(slope > 0, a / (3 + np.abs(a)), 0)
            first = np.array([a, b, c, v])
            terms = np.vstack([first, first * a, first * (a * a), b * v, c * v])
            weights = 1 / (slope[draws] + slope[0]) / (1 + np.abs(c[draws]))
            design = terms[:, draws] * (slope[draws] * weights)
            gaps = (known[output] - values[output, draws]) * weights
            if not np.isfinite(gaps.sum() + terms.sum()):
                return None
            values[output] += slope * (np.linalg.lstsq(design.T, gaps)[0] @ terms)
        low, high = np.sort(known)[:, [_TRAINING // 4, -_TRAINING // 4]].T
        errors = np.median(np.abs(values[:, draws] - known), axis=1)
        values[:, draws], values[:, :1] = known, value
        return values if (errors <= _MOST_ERROR * (high - low)).all() else None

    def _strata(self, rows: Rows, weights: Array) -> Weighted:
        """The mean rows, and total weights, of some runs in the order of the first index."""
        model, shares = self.expansion.model, np.zeros((_STRATA, len(weights)))
        order = model.family.indices(rows)[0].at(model.fitted.params).argsort()
        shares[np.arange(len(order)) * _STRATA // len(order), order] = weights[order]
        totals = shares.sum(axis=1)
        shares /= totals[:, None]
        offset = None if rows.offset is None else shares @ rows.offset
        return Rows(tuple(shares @ matrix for matrix in rows.matrices), offset), totals

    def _full(self, rows: Rows, weights: Array, draws: Any) -> Array:
        own, step = self.expansion, max(1, TILE // len(weights))
        points, indices = own.points.values[draws], own.model.family.indices(rows)
        batches = (points[start : start + step] for start in range(0, len(points), step))
        # NumPy is quickest when the longer axis is the contiguous one.
        laid = np.asfortranarray if len(weights) < step else np.asarray
        values = (own.function([laid(index.at(batch)) for index in indices]) for batch in batches)
        return np.hstack([[output @ weights for output in outputs] for outputs in values])

    @cached_property
    def _training(self) -> Array:
        """Draws at every distance from the estimate, and most densely the farthest."""
        scores = self.expansion.scores.T
        order = np.argsort(-np.sum((scores / (scores.std(axis=0) + 1e-300)) ** 2, axis=1))
        return order[(np.linspace(0, 1, _TRAINING, endpoint=False) ** 2 * len(order)).astype(int)]

    @cached_property
    def _sizes(self) -> Array:
        """The order of each row's remainder, against that of a row of average variance."""
        variance = sum(self.expansion.variances(self.like), np.zeros(self.expansion.model.n))
        return (variance / variance.mean()) ** 1.5

    @cached_property
    def _count(self) -> int:
        """The subset grows where rare levels or outliers make a few rows' remainders large."""
        return round(self.subset * min(self._sizes.mean() ** 2, 16))

    def _sample(self, rows: Rows, weights: Array, count: int) -> Weighted:
        if len(weights) <= count:
            return rows, weights
        chosen, stands_for = self._chosen(count)
        return rows.take(chosen), weights[chosen] * stands_for

    @cached_property
    def _chosen(self) -> Callable[[int], tuple[Array, Array]]:
        """So many rows, drawn systematically in proportion to their remainder, and their weights.

        Every setting has the same ones, so that the errors cancel in a slope.
        """
        model = self.expansion.model
        etas = [index.at(model.fitted.params) for index in model.family.indices(self.like)]
        slope = np.abs(self.expansion.slopes(etas, 1)[0]).sum(axis=0)
        # The chance of crossing a hurdle has no slope in the first index.
        size = (self._sizes + self._sizes.mean() / 2) * (slope + (slope.mean() or 1))
        order, tails = np.argsort(etas[0], kind="stable"), np.cumsum(np.sort(size))[::-1]

        @cache
        def chosen(count: int) -> tuple[Array, Array]:
            # The largest rows are certain to be chosen, and the others share the remaining places.
            chance = np.minimum(size * np.max((count - np.arange(count)) / tails[:count]), 1)
            rows = order[np.searchsorted(np.cumsum(chance[order]), np.arange(count) + 0.5)]
            return rows, 1 / chance[rows]

        return chosen
