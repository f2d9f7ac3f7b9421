"""The data as the fitter wants them: sorted by group, with orthonormal columns.

Under a canonical link a row's log density is ``yη − n·b(η) + constant``, where n is the number of
trials (1 for a count) and b is the cumulant function.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Family
from glmreport.families.links import LOG


@dataclass(frozen=True)
class Block:
    """A run of whole groups, small enough for its rows × nodes to stay in the cache."""

    rows: slice
    groups: slice
    sizes: Array
    adder: csr_array  # sums the rows of each group, weighted by their trials


@dataclass(frozen=True)
class Problem:
    """One model's data. A parameter vector holds β, then the lower triangle of L by rows."""

    family: Family  # of a row, given its group's random effects
    X: Array  # (p, n)
    Z: Array  # (q, n)
    y: Array
    trials: Array
    offset: Array
    sizes: Array  # the number of rows in each group

    @property
    def p(self) -> int:
        return len(self.X)

    @property
    def q(self) -> int:
        return len(self.Z)

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def triangle(self) -> tuple[Array, ...]:
        return np.tril_indices(self.q)

    @cached_property
    def constant(self) -> float:
        """The part of the log likelihood that no parameter changes."""
        zero = np.zeros(1)
        rows = self.family.loglik(Response("", self.y, self.trials), [zero])
        return float(np.sum(rows + self.trials * self.cumulant(zero)[0]))

    @cached_property
    def parts(self) -> list[tuple[slice, "Problem"]]:
        """Runs of groups as problems of their own, so that big data cost no more per row."""
        by_row = (self.X, self.Z, self.y, self.trials, self.offset)
        parts = []
        for rows, groups in self._runs(12_000):
            X, Z, y, trials, offset = (values[..., rows] for values in by_row)
            part = Problem(self.family, X, Z, y, trials, offset, self.sizes[groups])
            parts.append((groups, part))
        return parts

    @cached_property
    def blocks(self) -> list[Block]:
        blocks = []
        for rows, groups in self._runs(1024):
            edges = np.append(0, np.cumsum(self.sizes[groups]))
            adder = csr_array((self.trials[rows], np.arange(edges[-1]), edges))
            blocks.append(Block(rows, groups, self.sizes[groups], adder))
        return blocks

    def _runs(self, length: int) -> list[tuple[slice, slice]]:
        """The rows and groups of runs of whole groups, each about `length` rows long."""
        firsts = np.unique(self.starts // length, return_index=True)[1]
        edges = np.append(self.starts, len(self.y))
        return [
            (slice(edges[first], edges[last]), slice(first, last))
            for first, last in pairwise([*firsts, len(self.sizes)])
        ]

    def cumulant(self, eta: Array) -> tuple[Array, Array]:
        """b(η) and the mean, b′(η). The link's slopes give b″ and b‴/b″."""
        if self.family.link is LOG:
            # A node this far out has no weight; the cap keeps its 0 × mean from being 0 × ∞.
            mean = np.exp(np.minimum(eta, 200.0))
            return mean, mean
        # Beyond 40, log(1 + e^η) is η to rounding. This is the fitter's innermost loop, and
        # working in place takes a third of the time of logaddexp and expit.
        odds = np.minimum(eta, 40.0)
        np.exp(odds, out=odds)
        total = odds + 1
        odds /= total
        np.log(total, out=total)
        return np.maximum(total, eta, out=total), odds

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
