"""A prediction averaged over many rows, at every parameter point of a model.

Doing that in full costs rows × draws evaluations. Here the estimate and the part of each draw
that is linear in the parameters come from all rows, and only the small remainder comes from a
weighted subset. The error in a limit is far below the Monte Carlo error of 10,000 draws.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.fitting.model import Model
from glmreport.models.links import INVERSE
from glmreport.quantities.targets import Function

_TILE = 65_536


@dataclass(frozen=True)
class Averager:
    model: Model
    function: Function
    subset: int

    def __call__(self, rows: Rows, weights: Array) -> Array:
        """Σ weights × the function, as (outputs, points)."""
        if self.model.inference.method == "delta":
            return self._linear(rows, weights)
        if len(weights) <= self.subset:
            return self._full(rows, weights)
        chosen, stands_for = self._witnesses
        few = rows.take(chosen), weights[chosen] * stands_for
        return self._linear(rows, weights) + self._full(*few) - self._linear(*few)

    def _full(self, rows: Rows, weights: Array) -> Array:
        points, indices = self.model.inference.points, self.model.family.indices(rows)
        step = max(1, _TILE // len(weights))
        batches = (points[start : start + step] for start in range(0, len(points), step))
        values = (self.function([index.at(batch) for index in indices]) for batch in batches)
        return np.hstack([[output @ weights for output in outputs] for outputs in values])

    def _linear(self, rows: Rows, weights: Array) -> Array:
        family, params = self.model.family, self.model.fitted.params
        value: Any = 0
        slopes: Any = 0
        for start in range(0, len(weights), _TILE // 2):
            tile = slice(start, start + _TILE // 2)
            indices, weight = family.indices(rows.take(tile)), weights[tile]
            etas = [index.at(params) for index in indices]
            own = np.array(self.function(etas)) @ weight
            gradient = np.zeros((len(own), len(params)))
            for place, index in enumerate(indices):
                slope = self._slope(etas, place) * weight
                constant = len(index.matrix) == 1
                summed = slope.sum(axis=1, keepdims=True) if constant else slope
                gradient[:, index.positions] += summed @ index.matrix
            value, slopes = value + own, slopes + gradient
        return value[:, None] + slopes @ (self.model.inference.points - params).T

    def _slope(self, etas: list[Array], place: int) -> Array:
        step = 1e-5 * (np.abs(etas[place]).mean() + (self.model.family.link is not INVERSE))
        up, down = (
            np.array(self.function([*etas[:place], etas[place] + move, *etas[place + 1 :]]))
            for move in (step, -step)
        )
        return (up - down) / (2 * step)

    @cached_property
    def _witnesses(self) -> tuple[Array, Array]:
        """Rows drawn systematically in proportion to their remainder, and their weights."""
        fitted = self.model.fitted
        size = np.zeros(self.model.n)
        for index in fitted.family.indices(fitted.likelihood.rows):
            moves = index.matrix @ np.transpose(
                np.linalg.qr(fitted.root[index.positions].T, mode="r")
            )
            size += np.einsum("ij,ij->i", moves, moves)
        slope = np.abs(self._slope(fitted.etas, 0)).sum(axis=0)
        size = (size + size.mean() / 10) * (slope + slope.mean())
        order = np.argsort(fitted.etas[0], kind="stable")
        marks = (np.arange(self.subset) + 0.5) / self.subset * size.sum()
        chosen = order[np.searchsorted(np.cumsum(size[order]), marks)]
        return chosen, size.sum() / self.subset / size[chosen]
