"""A random intercept or slope in one of the imputation's regressions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from glmreport.design import Array

_MOST_VARIANCE = 25
_UNTESTED = 3  # updates that are taken as they come, since a test would reject the first long step


class RandomEffect:
    """A normal effect of `column` on the linear predictor `index`, for each cluster of a grouping.

    `shared` are the columns whose coefficients the effects can stand in for: the column itself and,
    for an intercept, those that are constant within clusters.
    """

    def __init__(
        self, grouping: str, clusters: Array, weights: Array, column: int, index: int, shared: Any
    ) -> None:
        self.grouping, self.clusters = grouping, clusters
        self.column, self.index, self.shared = column, index, shared
        # Within a cluster, weights are scaled to its effective size.
        totals, squares = np.bincount(clusters, weights), np.bincount(clusters, weights**2)
        scaled = weights * (totals / np.maximum(squares, 1e-300))[clusters]
        self._sums = csr_array((scaled, (np.arange(len(clusters)), clusters)))
        self._first = np.unique(clusters, return_index=True)[1]
        self.values, self.variance, self._updates = np.zeros((1, len(totals))), np.ones((1, 1)), 0

    def at(self, rows: Any) -> Array:
        return self.values.take(self.clusters[rows], axis=1)

    def update(
        self, terms: Callable[[Any], list[Array]], normal: bool, generator: np.random.Generator
    ) -> None:
        """A Metropolis–Hastings draw around a Newton step, which is exact for a `normal` outcome.

        `terms` gives each row's log likelihood, score and information after a shift of its effect.
        """
        rows = terms(0)
        if not self._updates:
            self._unit = 1 / np.abs(rows[2]).mean()  # a row's variance, on the predictor's scale
            self.variance = np.full((len(rows[2]), 1), self._unit / 4)

        def around(values: Array, rows: list[Array]) -> tuple[Array, Array, Array]:
            loglik, score, information = (own @ self._sums for own in rows)
            precision = np.abs(information) + 1 / self.variance
            step = (score - values / self.variance) / precision
            step = step if normal else step.clip(-1, 1)
            return loglik - values**2 / (2 * self.variance), values + step, precision

        now, centre, precision = around(self.values, rows)
        noise = generator.standard_normal(centre.shape)
        proposed = centre + noise / np.sqrt(precision)
        if not normal and self._updates >= _UNTESTED:
            shift = (proposed - self.values).take(self.clusters, axis=1)
            then, back, its = around(proposed, terms(shift))
            odds = np.log(its / precision) - its * (self.values - back) ** 2 + noise**2
            taken = then - now + odds / 2 > -generator.standard_exponential(centre.shape)
            proposed = np.where(taken, proposed, self.values)
        self.values, self._updates = proposed, self._updates + 1
        squares = np.sum(proposed**2, axis=1, keepdims=True) + self._unit / 50
        self.variance = squares / generator.chisquare(max(proposed.shape[1] - 1, 2), squares.shape)
        if not normal:  # clusters that are all 0 or all 1 would carry it off to infinity
            self.variance = np.minimum(self.variance, max(_MOST_VARIANCE, self._unit))

    def centre(self, matrix: Array, columns: Array, generator: np.random.Generator) -> Array:
        """Hand to the coefficients of `columns` what they explain of the effects, and give that.

        No row's predictor changes, but without this the two would trade off only slowly.
        """
        own = matrix.take(self._first, axis=2)[:, columns]
        design = np.ones_like(own) if self.column else own
        gram = design @ design.mT + 1e-2 * np.eye(len(columns))
        noise = np.linalg.cholesky(gram) @ generator.standard_normal((len(gram), len(columns), 1))
        score = design @ self.values[..., None] + np.sqrt(self.variance)[..., None] * noise
        moved = np.linalg.solve(gram, score)
        self.values = self.values - (moved.mT @ design)[:, 0]
        return moved[..., 0]
