"""A prediction's weighted mean over some rows, and fewer rows that stand for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, combinations_with_replacement, pairwise
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.estimands.targets import Function
from glmreport.estimators.fit import Fit
from glmreport.families.family import Index
from glmreport.families.links import IDENTITY, INVERSE
from glmreport.uncertainty.inference import Points

_TILE = 16_384  # numbers in an array that stays in the processor's cache
_LEAST_WEIGHT = 0.05  # of a row's own, after calibration


@dataclass(frozen=True, eq=False)
class Mean:
    """The weights add up to 1. Every result has a first axis over the function's outputs."""

    fitted: Fit
    function: Function
    indices: list[Index]
    weights: Array

    @cached_property
    def etas(self) -> list[Array]:
        return [index.at(self.fitted.params) for index in self.indices]

    @cached_property
    def value(self) -> Array:
        """At the estimates, as a column."""
        each = (np.array(self.function(own.etas)) @ own.weights for own in self._tiles(1))
        return np.asarray(sum(each))[:, None]

    def at(self, points: Array) -> Array:
        step = max(1, _TILE // len(self.weights))
        batches = (points[start : start + step] for start in range(0, len(points), step))
        # NumPy is quickest when the longer axis is the contiguous one.
        order = "F" if len(self.weights) < min(step, len(points)) else "C"
        each = (self.function([index.at(own, order) for index in self.indices]) for own in batches)
        return np.hstack([[output @ self.weights for output in outputs] for outputs in each])

    def gradient(self, central: bool = False) -> Array:
        """In the parameters. Differences that are not `central` give only five digits."""
        return np.asarray(sum(own._gradient(central) for own in self._tiles(4)))

    def _gradient(self, central: bool) -> Array:
        steps, each = self._steps(1e-5), np.eye(len(self.indices))
        moved = self._moved([*each, *(-each if central else 0 * each[:1])], steps)
        gaps = moved[: len(each)] - moved[len(each) :]
        total = np.zeros((gaps.shape[1], len(self.fitted.params)))
        for index, gap, step in zip(self.indices, gaps, steps, strict=True):
            total[:, index.positions] += _summed(gap, self.weights / step, index.matrix)
        return total / (1 + central)

    def curvature(self, turns: list[Array]) -> Array:
        """The matrix of the quadratic term, in coordinates that `turns` make each index's own."""
        return np.asarray(sum(own._curvature(turns) for own in self._tiles(12)))

    def _curvature(self, turns: list[Array]) -> Array:
        ends = list(accumulate((turn.shape[1] for turn in turns), initial=0))
        places, each = [slice(*own) for own in pairwise(ends)], np.eye(len(turns))
        designs = [index.matrix @ turn for index, turn in zip(self.indices, turns, strict=True)]
        # Any calibrated subset has the right terms in two constant indices, so they are left out.
        every = combinations_with_replacement(range(len(turns)), 2)
        pairs = [(k, m) for k, m in every if len(designs[k]) + len(designs[m]) > 2]
        steps = self._steps(1e-3)
        level, *moved = self._moved([0 * each[0], *each, *each[pairs, :].sum(axis=1)], steps)
        total = np.zeros((len(level), ends[-1], ends[-1]))
        for (k, m), both in zip(pairs, moved[len(each) :], strict=True):
            bend, weights = both - moved[k] - moved[m] + level, self.weights / steps[k] / steps[m]
            k, m = sorted((k, m), key=lambda own: len(designs[own]))
            own = _summed(bend[:, None] * designs[k].T, weights / (1 + (k == m)), designs[m])
            total[:, places[k], places[m]] = own
        return total

    def _steps(self, length: float) -> list[Any]:
        link = self.fitted.family.link
        if link not in (IDENTITY, INVERSE):  # which leave an index in the outcome's units
            return [length] * len(self.indices)
        return [length * (abs(eta) + (link is IDENTITY)) for eta in self.etas]

    def _moved(self, moves: list[Array], steps: list[Any]) -> Array:
        """The function, (moves, outputs, rows), where a move is so many steps in each index."""
        each = zip(self.etas, np.transpose(moves), steps, strict=True)
        return np.stack(self.function([eta + own[:, None] * step for eta, own, step in each]), 1)

    def _tiles(self, moves: int) -> Iterator["Mean"]:
        for start in range(0, len(self.weights), length := _TILE // moves):
            tile = slice(start, start + length)
            yield self if len(self.weights) <= length else self.take(tile, self.weights[tile])

    def take(self, rows: Any, weights: Array) -> "Mean":
        return replace(self, indices=[index.take(rows) for index in self.indices], weights=weights)

    def copy(self) -> "Mean":
        return self.take(np.arange(len(self.weights)), self.weights)

    def calibrated(self, rows: Array, stands_for: Array) -> "Mean":
        """Over some rows, weighted so that the indices have the moments that they have in all."""
        weights, moments = self.weights[rows] * stands_for, self.powers @ self.weights
        return self.take(rows, calibrate(weights, self.powers[:, rows], moments))

    @cached_property
    def outline(self) -> "Mean":
        """Over made-up rows, one to each side of the mean along each principal component."""
        scores = self._scores[:4]
        shares = self.weights * (1 + np.sqrt(len(scores)) * np.vstack([scores, -scores]))
        indices = [index.mixed(shares) for index in self.indices]
        return replace(self, indices=indices, weights=np.full(len(shares), 1 / len(shares)))

    def outlined(self, points: Points) -> tuple[Array, Array]:
        """Roughly, at all the points, and the variance in the indices that the `outline` lacks.

        At each point, the outline's rows are moved apart until they have that variance too.
        """
        outline, total = self.outline, np.zeros(len(points.values))
        etas = [index.at(points.values, "F").T for index in outline.indices]
        for eta, own in zip((e for e in etas if len(e) > 1), self.deviations(), strict=True):
            varies = np.ptp(own.matrix, axis=0) > 0
            root = np.linalg.qr(own.matrix[:, varies] * np.sqrt(self.weights)[:, None], mode="r")
            eta -= (mean := outline.weights @ eta)
            lacking = _squares(root @ points.shifts[own.positions][varies])
            lacking -= _squares(eta - eta[:, :1]) / len(eta)
            eta *= np.sqrt(1 + np.abs(lacking) / (_squares(eta) / len(eta) + 1e-20))
            eta += mean
            total += lacking
        return np.array([outline.weights @ own for own in self.function(etas)]), total

    def deviations(self) -> Iterator[Index]:
        """Each index that differs between the rows, less its mean."""
        for own in self.indices:
            if len(own.matrix) > 1:
                yield Index(own.matrix - self.weights @ own.matrix, own.positions)

    @cached_property
    def _scores(self) -> Array:
        """The principal components of the indices over the rows, the largest first."""
        etas = np.array([eta for eta in self.etas if len(eta) == len(self.weights)])
        etas -= (etas @ self.weights)[:, None]
        variances, axes = np.linalg.eigh((etas * self.weights) @ etas.T)
        return np.asarray(np.transpose(axes / np.sqrt(np.abs(variances) + 1e-12))[::-1] @ etas)

    @cached_property
    def powers(self) -> Array:
        scores = self._scores[:4].clip(-3, 3)  # or else outliers would decide the weights
        squares = [a * b for a, b in combinations_with_replacement(scores, 2)]
        higher = *(scores * scores * scores), squares[0] * squares[0]
        return np.array([np.ones(len(self.weights)), *scores, *squares, *higher])


def calibrate(weights: Array, terms: Array, means: Array) -> Array:
    """The nearest weights with which the terms, the first of which is 1, have these means."""
    gram = (terms * weights) @ terms.T + 1e-6 * np.eye(len(terms))
    factors = 1 + np.linalg.solve(gram, means - terms @ weights) @ terms
    weights = weights * np.maximum(factors, _LEAST_WEIGHT)
    return np.asarray(weights / weights.sum())


def _summed(values: Array, weights: Array, matrix: Array) -> Array:
    """Over the rows, of which a constant index's matrix has one."""
    if len(matrix) == 1:
        return np.asarray((values @ weights)[..., None] * matrix[0])
    return np.asarray(values * weights @ matrix)


def _squares(values: Array) -> Array:
    return np.asarray(np.einsum("ib,ib->b", values, values))
