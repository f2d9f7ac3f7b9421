"""The data as the fitter wants them: sorted by group, with orthonormal columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from glmreport.models.quadrature.outcomes import Array, Outcome

Integers = NDArray[np.intp]


@dataclass(frozen=True)
class Block:
    """A run of whole groups, small enough for its rows × nodes to stay in the cache."""

    rows: slice
    groups: slice
    sizes: Integers
    adder: csr_array  # sums the rows of each group, weighted by their trials


@dataclass(frozen=True)
class Problem:
    """One model's data. A parameter vector holds β, then the lower triangle of L by rows."""

    outcome: Outcome
    X: Array  # (p, n)
    Z: Array  # (q, n)
    y: Array
    trials: Array
    offset: Array
    sizes: Integers  # the number of rows in each group

    @property
    def p(self) -> int:
        return len(self.X)

    @property
    def q(self) -> int:
        return len(self.Z)

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def triangle(self) -> tuple[Integers, ...]:
        return np.tril_indices(self.q)

    @cached_property
    def constant(self) -> float:
        return self.outcome.constant(self.y, self.trials)

    @cached_property
    def blocks(self) -> list[Block]:
        """The groups, in runs of about 1,000 rows."""
        firsts = np.unique(self.starts // 1024, return_index=True)[1].tolist()
        blocks = []
        for first, last in zip(firsts, [*firsts[1:], len(self.sizes)], strict=True):
            sizes = self.sizes[first:last]
            edges = np.append(0, np.cumsum(sizes))
            rows = slice(self.starts[first], self.starts[first] + edges[-1])
            adder = csr_array((self.trials[rows], np.arange(edges[-1]), edges))
            blocks.append(Block(rows, slice(first, last), sizes, adder))
        return blocks

    def total(self, by_row: Array) -> Array:
        """Sum the rows of each group."""
        return np.add.reduceat(by_row, self.starts, axis=-1)

    def spread(self, by_group: Array) -> Array:
        """Give each row its group's value."""
        return by_group.repeat(self.sizes, axis=-1)

    def factor(self, params: Array) -> Array:
        """The matrix L."""
        factor = np.zeros((self.q, self.q))
        factor[self.triangle] = params[self.p :]
        return factor

    def predictor(self, params: Array) -> tuple[Array, Array]:
        """Each row's fixed part and its loadings a = L'z, so that η = fixed + a'u."""
        return self.offset + params[: self.p] @ self.X, self.factor(params).T @ self.Z
