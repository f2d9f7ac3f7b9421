"""A prediction averaged over many rows, at every parameter point of a model.

Doing that in full costs rows × draws evaluations. Here the estimate and the part of each draw
that is linear or quadratic in the parameters come from all rows, and only the small remainder
comes from a weighted subset. The error in a limit is below the Monte Carlo error of 10,000 draws.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.estimands.targets import Function
from glmreport.families.family import CONSTANT, Family, Index
from glmreport.families.links import IDENTITY, INVERSE
from glmreport.model import Model
from glmreport.uncertainty.inference import Points

_TILE = 32_768


@dataclass(frozen=True)
class Averager:
    model: Model
    function: Function
    subset: int
    points: Points

    def __call__(self, rows: Rows, weights: Array) -> Array:
        """Σ weights × the function, as (outputs, points)."""
        if self.points.near:
            return self._linear(rows, weights)
        if len(weights) <= self._count:
            return self._full(rows, weights)
        chosen, stands_for = self._subset
        few = weights[chosen] * stands_for
        rest = weights - np.bincount(chosen, few, len(weights))
        expansion = self._linear(rows, rest) + self._quadratic(rows, rest)
        return self._full(rows.take(chosen), few) + expansion

    def _full(self, rows: Rows, weights: Array) -> Array:
        points, indices = self.points.values, self.model.family.indices(rows)
        step = max(1, _TILE // len(weights))
        batches = (points[start : start + step] for start in range(0, len(points), step))
        values = (self.function([index.at(batch) for index in indices]) for batch in batches)
        return np.hstack([[output @ weights for output in outputs] for outputs in values])

    def _tiles(
        self, rows: Rows, weights: Array
    ) -> Iterator[tuple[list[Index], list[Array], Array]]:
        for start in range(0, len(weights), _TILE):
            tile = slice(start, start + _TILE)
            indices = self._indices(rows.take(tile))
            yield indices, [index.at(self.model.fitted.params) for index in indices], weights[tile]

    def _linear(self, rows: Rows, weights: Array) -> Array:
        value: Any = 0
        slopes: Any = 0
        for indices, etas, weight in self._tiles(rows, weights):
            own = self._moved(etas) @ weight
            gradient = np.zeros((len(own), self._shifts.shape[1]))
            for place, index in enumerate(indices):
                slope = self._slope(etas, place) * weight
                gradient[:, index.positions] += slope @ _for_each_row(index.matrix, len(weight))
            value, slopes = value + own, slopes + gradient
        return value[:, None] + slopes @ self._shifts.T

    def _quadratic(self, rows: Rows, weights: Array) -> Array:
        """Its steps are a standard error long, so that it fits the function where the draws are."""
        steps = [np.sqrt(variance.mean()) + 1e-100 for variance in self._variances]
        bends: dict[tuple[int, int], Array] = {}
        for indices, etas, weight in self._tiles(rows, weights):
            centre, designs = self._moved(etas), self._loadings(indices)
            ups = [self._moved(etas, move) - centre for move in enumerate(steps)]
            for k, m in combinations_with_replacement(range(len(indices)), 2):
                if k == m:
                    bend = (ups[k] + self._moved(etas, (k, -steps[k])) - centre) / 2
                else:
                    both = self._moved(etas, (k, steps[k]), (m, steps[m]))
                    bend = both - centre - ups[k] - ups[m]
                bend = np.nan_to_num(bend, posinf=0, neginf=0) * (weight / (steps[k] * steps[m]))
                left, right = (_for_each_row(designs[place], len(weight)) for place in (k, m))
                bends[k, m] = bends.get((k, m), 0) + np.array([(left.T * b) @ right for b in bend])
        scores = [score for score, _ in self._components]
        terms = (np.einsum("obi,bi->ob", scores[k] @ b, scores[m]) for (k, m), b in bends.items())
        return np.asarray(sum(terms))

    def _moved(self, etas: list[Array], *moves: tuple[int, Any]) -> Array:
        """The function, (outputs, rows), after moving the indices in some places."""
        by = dict(moves)
        return np.array(self.function([e + by[k] if k in by else e for k, e in enumerate(etas)]))

    def _slope(self, etas: list[Array], place: int) -> Array:
        link, size = self.model.family.link, np.abs(etas[place])
        # Only these two links leave an index in the outcome's units.
        step = 1e-5 * (size if link is INVERSE else size + 1 if link is IDENTITY else 1)
        return (self._moved(etas, (place, step)) - self._moved(etas, (place, -step))) / (2 * step)

    def _indices(self, rows: Rows) -> list[Index]:
        return self._family.indices(rows)

    def _loadings(self, indices: list[Index]) -> list[Array]:
        """How each row's indices move with their `_components`."""
        return [
            CONSTANT if turn is None else index.matrix @ turn
            for index, (_, turn) in zip(indices, self._components, strict=True)
        ]

    @cached_property
    def _family(self) -> Family:
        return self.model.family.centred(self.model.fitted.likelihood.rows)

    @cached_property
    def _shifts(self) -> Array:
        return self.points.values - self.model.fitted.params

    @cached_property
    def _components(self) -> list[tuple[Array, Array | None]]:
        """For each index, the draws as uncorrelated scores, and what turns its design to them.

        Squares of the design's own columns would lose all accuracy on, say, calendar years. An
        index that is the same in every row is its own score.
        """
        found: list[tuple[Array, Array | None]] = []
        for index in self._indices(self.model.fitted.likelihood.rows):
            shifts = self._shifts[:, index.positions]
            if len(index.matrix) == 1:
                found.append((shifts @ index.matrix.T, None))
            else:
                scores, upper = np.linalg.qr(shifts)
                found.append((scores, upper.T))
        return found

    @cached_property
    def _variances(self) -> list[Array]:
        """How much each index of each fitted row varies over the draws."""
        loadings = self._loadings(self._indices(self.model.fitted.likelihood.rows))
        pairs = zip(loadings, self._components, strict=True)
        return [loading**2 @ np.mean(scores**2, axis=0) for loading, (scores, _) in pairs]

    @cached_property
    def _sizes(self) -> Array:
        """The order of each row's remainder, against that of a row of average variance."""
        variance = sum(self._variances, np.zeros(self.model.n))
        return (variance / variance.mean()) ** 1.5

    @cached_property
    def _count(self) -> int:
        """The subset grows where rare levels or outliers make a few rows' remainders large."""
        return round(self.subset * min(self._sizes.mean() ** 2, 16))

    @cached_property
    def _subset(self) -> tuple[Array, Array]:
        """Rows drawn systematically in proportion to their remainder, and their weights.

        Every setting has the same ones, so that the errors cancel in a slope.
        """
        etas, count = self.model.fitted.etas, self._count
        slope = np.abs(self._slope(etas, 0)).sum(axis=0)
        # The chance of crossing a hurdle has no slope in the first index.
        size = (self._sizes + self._sizes.mean() / 2) * (slope + (slope.mean() or 1))
        # The largest rows are certain to be chosen, and the others share the remaining places.
        tails = np.cumsum(np.sort(size))[::-1][:count]
        chance = np.minimum(size * np.max((count - np.arange(count)) / tails), 1)
        order = np.argsort(etas[0], kind="stable")
        chosen = order[np.searchsorted(np.cumsum(chance[order]), np.arange(count) + 0.5)]
        return chosen, 1 / chance[chosen]


def _for_each_row(matrix: Array, rows: int) -> Array:
    return np.broadcast_to(matrix, (rows, matrix.shape[1]))
