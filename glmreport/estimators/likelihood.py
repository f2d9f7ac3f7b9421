"""A family's likelihood on one data set, for a batch of row weights at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.estimators.scaling import orthonormal, outlier_weights
from glmreport.families.family import Derivatives, Family, Index

_TILE = 65_536  # numbers in one working array, which then stays in the processor's cache
_MOST_PRODUCTS = 30_000_000


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The likelihood in coordinates u, θ = `basis` u, in which the designs are orthonormal.

    That makes the solver indifferent to the predictors' units and to their correlations. If
    it is `downweighted`, far-out rows have no more say in those coordinates than the others.
    With sampling `weights`, whose mean is 1, it is a pseudo-likelihood.
    """

    family: Family
    rows: Rows
    response: Response
    downweighted: bool = False
    weights: Array | None = None

    @cached_property
    def indices(self) -> list[Index]:
        return self.family.likelihood_indices(self.rows, self.response)

    @cached_property
    def row_weights(self) -> Array:
        if not self.downweighted:
            return np.ones(self.n)
        return np.min([outlier_weights(matrix) for matrix in self.rows.matrices], axis=0)

    @cached_property
    def basis(self) -> Array:
        count = max(index.positions.stop for index in self.indices)
        basis = np.eye(count)
        for start, stop in {(i.positions.start, i.positions.stop) for i in self.indices}:
            sharing = [i.matrix for i in self.indices if i.positions == slice(start, stop)]
            if self.downweighted and len(sharing[0]) > 1:
                sharing = [matrix * self.row_weights[:, None] for matrix in sharing]
            # Thresholds end the parameters, but like any intercept they must be taken first.
            order = np.roll(np.arange(stop - start), self.family.auxiliary * (stop == count))
            basis[start:stop, start:stop] = orthonormal(*sharing, order=order)
        return basis

    def start(self) -> Array:
        """The least-squares fit of the family's starting indices, in u."""
        start = np.zeros(len(self.basis))
        for index, eta in zip(self.indices, self.family.start(self.response), strict=True):
            wanted = np.broadcast_to(eta - (0 if index.offset is None else index.offset), self.n)
            matrix = index.matrix
            start[index.positions] += wanted[: len(matrix)] @ matrix / len(matrix)
        return start @ self.basis

    @property
    def n(self) -> int:
        return len(self.response.y)

    def tile(self, rows: Any, dtype: Any = float) -> "Tile":
        made: dict[int, Array] = {}  # indices that share a design go on sharing it
        indices = []
        for index in self.indices:
            if id(index.matrix) not in made:
                matrix = index.matrix[rows] if len(index.matrix) > 1 else index.matrix
                # Stored by columns, which makes weighting its rows several times as fast.
                turned = (self.basis[index.positions, index.positions].T @ matrix.T).T
                made[id(index.matrix)] = turned.astype(dtype, copy=False)
            offset = None if index.offset is None else index.offset[rows].astype(dtype)
            indices.append(replace(index, matrix=made[id(index.matrix)], offset=offset))
        return Tile(self.family, rows, indices, self.response.take(rows, dtype))

    def tiles(self, length: int = 8_192, dtype: Any = float) -> Iterator["Tile"]:
        length = -(-self.n // -(-self.n // length))  # of even length
        return (self.tile(slice(at, at + length), dtype) for at in range(0, self.n, length))


@dataclass(frozen=True)
class Tile:
    """Some consecutive rows of a likelihood."""

    family: Family
    rows: slice
    indices: list[Index]
    response: Response

    def etas(self, points: Array) -> list[Array]:
        points = points.astype(self.response.y.dtype, copy=False)
        return [index.at(points) for index in self.indices]

    def derivatives(self, points: Array) -> Derivatives:
        return self.family.derivatives(self.response, self.etas(points))

    def design(self, index: int) -> Array:
        matrix = self.indices[index].matrix
        return matrix if len(matrix) > 1 else matrix.repeat(len(self.response.y), axis=0)


class Objective:
    """Sums of the log likelihood and its derivatives under a batch of row weights, (B, n).

    The information of a whole batch is one matrix product, with the pairwise products of the
    design's columns. At `anchor`, which every refit starts from, the rows' terms are kept.
    """

    def __init__(
        self, likelihood: Likelihood, dtype: Any = float, anchor: Array | None = None
    ) -> None:
        self.count = len(likelihood.basis)
        widest = max(index.matrix.shape[1] for index in likelihood.indices)
        self._batched = anchor is not None and likelihood.n * widest**2 < 2 * _MOST_PRODUCTS
        length = 512 if self._batched else 8_192
        self._tiles = list(likelihood.tiles(length, dtype))
        self._step = _TILE // len(self._tiles[0].response.y)
        self._products: dict[tuple[int, int, int], Array] = {}
        self._anchored = []
        for tile in likelihood.tiles(length) if anchor is not None else ():
            scores, pairs = tile.derivatives(np.atleast_2d(anchor))  # type: ignore[arg-type]
            narrow = {pair: value.astype(dtype) for pair, value in pairs.items()}
            self._anchored.append(([score.astype(dtype) for score in scores], narrow))

    def _pieces(self, weights: Array) -> Iterator[tuple[int, Tile, slice, Array]]:
        for number, tile in enumerate(self._tiles):
            for start in range(0, len(weights), self._step):
                batch = slice(start, start + self._step)
                yield number, tile, batch, weights[batch, tile.rows]

    def loglik(self, points: Array, weights: Array) -> Array:
        total = np.zeros(len(weights))
        for _, tile, batch, weight in self._pieces(weights):
            total[batch] += _weighted(
                tile.family.loglik(tile.response, tile.etas(points[batch])), weight
            ).sum(axis=1)
        return total

    def derivatives(self, points: Array | None, weights: Array) -> tuple[Array, Array]:
        """The score, (B, p), and information, (B, p, p), at `points` or else at the anchor."""
        score = np.zeros((len(weights), self.count))
        sums: dict[tuple[int, int], Array] = {}
        for number, tile, batch, weight in self._pieces(weights):
            at_anchor = points is None
            scores, pairs = self._anchored[number] if at_anchor else tile.derivatives(points[batch])  # type: ignore[index]
            for place, value in enumerate(scores):
                positions = tile.indices[place].positions
                score[batch, positions] += _weighted(value, weight) @ tile.design(place)
            for pair, value in pairs.items():
                piece = self._cross(tile, pair, _weighted(value, weight))
                if pair not in sums:
                    sums[pair] = np.zeros((len(weights), piece.shape[1]), piece.dtype)
                sums[pair][batch] += piece
        return score, self._assemble(sums, len(weights))

    def _cross(self, tile: Tile, pair: tuple[int, int], weighted: Array) -> Array:
        """Σᵢ wᵢ xᵢ zᵢ′ for each row of `weighted`, at the cells that `_cells` lists."""
        left, right = (tile.indices[place].matrix for place in pair)
        key = (tile.rows.start, id(left), id(right))
        if key not in self._products:
            first, second = _cells(left, right)
            left, right = tile.design(pair[0]), tile.design(pair[1])
            if not self._batched:
                return np.array([((left.T * row) @ right)[first, second] for row in weighted])
            self._products[key] = left[:, first] * right[:, second]
        return weighted @ self._products[key]

    def _assemble(self, sums: dict[tuple[int, int], Array], batch: int) -> Array:
        # Stored with the batch last, which is how the solver reads it.
        information = np.zeros((self.count, self.count, batch))
        for pair, values in sums.items():
            one, other = (self._tiles[0].indices[place] for place in pair)
            first, second = _cells(one.matrix, other.matrix)
            lookup = np.empty((one.matrix.shape[1], other.matrix.shape[1]), dtype=int)
            if one.matrix is other.matrix:
                lookup[second, first] = np.arange(len(first))
            lookup[first, second] = np.arange(len(first))
            block = np.ascontiguousarray(values.T)[lookup]
            information[one.positions, other.positions] += block
            if pair[0] != pair[1]:
                information[other.positions, one.positions] += block.transpose(1, 0, 2)
        return information.transpose(2, 0, 1)


def _weighted(values: Array, weights: Array) -> Array:
    """In double precision, a row that a resample leaves out may lie outside the model."""
    product = values * weights
    if product.dtype == np.float64 and not np.isfinite(product.sum()):
        product[weights == 0] = 0
    return product


def _cells(left: Array, right: Array) -> tuple[Array, Array]:
    """The cells of left′ W right that have to be computed: half of them if it is symmetric."""
    shape = left.shape[1], right.shape[1]
    rows, columns = (np.tri(*shape, dtype=bool).T if left is right else np.ones(shape)).nonzero()
    return rows, columns
