"""The Taylor expansion, in the parameters, of a prediction that is summed over rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations_with_replacement, pairwise
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.estimands.targets import Function
from glmreport.families.family import CONSTANT, Family, Index
from glmreport.families.links import IDENTITY, INVERSE
from glmreport.model import Model
from glmreport.uncertainty.inference import Points

TILE = 16_384  # numbers in an array that stays in the processor's cache


@dataclass(frozen=True)
class Expansion:
    """Its terms are for Σ weights × the function, with a first axis over the function's outputs."""

    model: Model
    function: Function
    points: Points

    def value(self, rows: Rows, weights: Array) -> Array:
        tiles = self._tiles(rows, weights, 1)
        return np.asarray(sum(np.array(self.function(etas)) @ weight for _, etas, weight in tiles))

    def gradient(self, rows: Rows, weights: Array) -> Array:
        total: Any = 0
        for indices, etas, weight in self._tiles(rows, weights, 2):
            slopes = self.slopes(etas)
            gradient = np.zeros((len(slopes[0]), len(self.model.fitted.params)))
            for index, slope in zip(indices, slopes, strict=True):
                gradient[:, index.positions] += _summed(slope * weight, index.matrix)
            total = total + gradient
        return total

    def curvature(self, rows: Rows, weights: Array) -> Array:
        """The matrix of the quadratic term, in the draws' `scores`.

        Its steps are a standard error long, so that it fits the function where the draws are.
        """
        steps, total = self._steps, np.zeros(())
        ends = accumulate((scores.shape[1] for scores, _ in self._components), initial=0)
        places, each = [slice(*own) for own in pairwise(ends)], np.eye(len(steps))
        pairs = list(combinations_with_replacement(range(len(steps)), 2))
        far = [-each[k] if k == m else each[k] + each[m] for k, m in pairs]
        for indices, etas, weight in self._tiles(rows, weights, len(pairs) + 1):
            moved, designs = (
                self._moved(etas, [0 * far[0], *each, *far], steps),
                self._loadings(indices),
            )
            ups, fars = np.split(moved[1:] - moved[0], [len(steps)])
            matrix = np.zeros((moved.shape[1], len(self.scores), len(self.scores)))
            for (k, m), own in zip(pairs, fars, strict=True):
                bend = (own + ups[k]) / 2 if k == m else own - ups[k] - ups[m]
                bend = np.where(np.isfinite(bend), bend, 0) * (weight / (steps[k] * steps[m]))
                matrix[:, places[k], places[m]] = _summed(bend[:, None] * designs[k].T, designs[m])
            total = total + matrix
        return total

    def scatter(self, rows: Rows) -> Array:
        """For each draw, how much the shifts of the indices differ between the rows."""
        loadings = self._loadings(self._family.indices(rows))
        blocks = (
            np.cov(own.T, ddof=0) / step**2 for own, step in zip(loadings, self._steps, strict=True)
        )
        return self.quadratic(block_diag(*blocks)[None])[0]

    def linear(self, gradient: Array, draws: Any = slice(None)) -> Array:
        return gradient @ self._shifts[draws].T

    def quadratic(self, curvature: Array, draws: Any = slice(None)) -> Array:
        scores = self.scores[:, draws]
        return np.array([np.einsum("ib,ib->b", own @ scores, scores) for own in curvature])

    def slopes(self, etas: list[Array], count: int | None = None) -> list[Array]:
        """In each index, or the first so many, as (outputs, rows)."""
        link, each = self.model.family.link, np.eye(len(etas))[:count]
        # Only these two links leave an index in the outcome's units.
        sizes = (abs(e) if link is INVERSE else abs(e) + 1 if link is IDENTITY else 1 for e in etas)
        steps = [1e-5 * size for size in sizes]
        ups, downs = np.split(self._moved(etas, [*each, *-each], steps), 2)
        return [(up - down) / (2 * step) for up, down, step in zip(ups, downs, steps, strict=False)]

    def _tiles(
        self, rows: Rows, weights: Array, parts: int
    ) -> Iterator[tuple[list[Index], list[Array], Array]]:
        for start in range(0, len(weights), length := TILE // min(parts**2, 16)):
            tile = slice(start, start + length)
            indices = self._family.indices(rows.take(tile))
            yield indices, [index.at(self.model.fitted.params) for index in indices], weights[tile]

    def _moved(self, etas: list[Array], moves: list[Array], steps: list[Any]) -> Array:
        """The function, (moves, outputs, rows), where a move is so many steps in each index."""
        each = zip(etas, np.transpose(moves), steps, strict=True)
        return np.stack(self.function([eta + own[:, None] * step for eta, own, step in each]), 1)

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
        for index in self._family.indices(self.model.fitted.likelihood.rows):
            shifts = self._shifts[:, index.positions]
            if len(index.matrix) == 1:
                found.append((shifts @ index.matrix.T, None))
            else:
                scores, upper = np.linalg.qr(shifts)
                found.append((scores, upper.T))
        return found

    @cached_property
    def scores(self) -> Array:
        return np.ascontiguousarray(np.hstack([scores for scores, _ in self._components]).T)

    def variances(self, rows: Rows) -> list[Array]:
        """How much each index of each row varies over the draws."""
        loadings = self._loadings(self._family.indices(rows))
        pairs = zip(loadings, self._components, strict=True)
        return [loading**2 @ np.mean(scores**2, axis=0) for loading, (scores, _) in pairs]

    @cached_property
    def _steps(self) -> list[float]:
        variances = self.variances(self.model.fitted.likelihood.rows)
        return [np.sqrt(variance.mean()) + 1e-100 for variance in variances]


def _summed(values: Array, matrix: Array) -> Array:
    """Over the rows, of which a constant index's matrix has one."""
    return (values.sum(axis=-1, keepdims=True) if len(matrix) == 1 else values) @ matrix
