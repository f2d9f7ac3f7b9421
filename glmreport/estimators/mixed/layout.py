"""The random effects as the estimators want them: by factor, and in standardized columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.design.groups import nested_in
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.scaling import restore_factor, robust_orthonormal
from glmreport.families.multilevel import Multilevel


@dataclass(frozen=True)
class Block:
    """Correlated effects of one `term`: their place in L, and that of their entries among its own.

    `transform` takes the family's columns to these, on whose scale far-out rows have no say.
    """

    term: int
    factor: int
    effects: slice
    entries: slice
    transform: Array

    @property
    def width(self) -> int:
        return len(self.transform)


class Layout:
    """L is block diagonal, and its free `entries` end every parameter vector.

    The rows of `Z`, (Q, n), are ordered by factor, and the factor with the most effects is first.
    Terms whose `codes` divide the rows alike, and so are equal, share a factor.
    """

    def __init__(self, likelihood: Likelihood, codes: Sequence[Array]) -> None:
        family = likelihood.family
        assert isinstance(family, Multilevel)
        self.term_codes = tuple(codes)
        same = [[np.array_equal(own, other) for other in codes].index(True) for own in codes]
        columns = family.effect_columns(likelihood.rows)
        widths = np.bincount([same[term] for term, _ in columns], [z.shape[1] for _, z in columns])
        order = sorted(set(same), key=lambda term: -widths[term] * (codes[term].max() + 1))
        if len(order) == 2 and nested_in(codes[order[1]], codes[order[0]]):
            order.reverse()
        self.codes, self.widths = [codes[k] for k in order], [int(widths[k]) for k in order]
        self.effect_codes = [codes[k] for k in order for _ in range(int(widths[k]))]
        self.counts = [int(own.max()) + 1 for own in self.codes]
        #: Whether the integral falls into ones of few dimensions, as quadrature needs.
        self.separable = len(order) == 1 or (len(order) == 2 and nested_in(*self.codes))

        self.Z, self.parts = (
            np.empty((sum(self.widths), likelihood.n)),
            np.zeros(sum(self.widths), int),
        )
        self.blocks: list[Block] = []
        free, self.size, entries = np.cumsum(self.widths) - self.widths, 0, []
        for term, matrix in columns:
            factor, width = order.index(same[term]), matrix.shape[1]
            effects, transform = (
                slice(free[factor], free[factor] + width),
                robust_orthonormal(matrix),
            )
            entries.append(np.add(np.tril_indices(width), effects.start))
            own = slice(self.size, self.size + entries[-1].shape[1])
            self.blocks.append(Block(term, factor, effects, own, transform))
            self.Z[effects], self.parts[effects] = transform.T @ matrix.T, family.terms[term].part
            free[factor], self.size = effects.stop, own.stop
        self.entries = tuple(np.hstack(entries))

    def factor(self, params: Array) -> Array:
        """The matrix L."""
        factor = np.zeros((len(self.Z),) * 2)
        factor[self.entries] = params[-self.size :]
        return factor

    def effects(self, blocks: Iterable[Block]) -> Array:
        return np.r_[tuple(block.effects for block in blocks)]

    def places(self, block: Block) -> Array:
        """Where a block's entries are, counted from the end of a parameter vector."""
        return np.arange(-self.size, 0)[block.entries]

    def restored(self, params: Array, ranks: Sequence[int]) -> tuple[Array, Array]:
        """The entries for the family's columns, and their Jacobian."""
        factor = self.factor(params)
        found = [
            restore_factor(factor[block.effects, block.effects], block.transform, rank)
            for block, rank in zip(self.blocks, ranks, strict=True)
        ]
        return np.concatenate([own for own, _ in found]), block_diag(*(own for _, own in found))

    def standardized(self, entries: Array) -> Array:
        """The inverse of `restored`."""
        factor = self.factor(entries)
        for block in self.blocks:
            own = np.linalg.solve(block.transform, factor[block.effects, block.effects])
            factor[block.effects, block.effects] = np.transpose(np.linalg.qr(own.T, mode="r"))
        return factor[self.entries]

    def information(self, sds: Array, weights: Array) -> Array:
        """Roughly that of each entry where L is diagonal, given each effect's row weights, (Q, n).

        A group informs an SD by the square of the share of its variance that its rows explain.
        """
        sums = map(np.bincount, self.effect_codes, weights * self.Z**2)
        each = [
            2 * np.sum((sd * w / (1 + sd * sd * w)) ** 2) for sd, w in zip(sds, sums, strict=True)
        ]
        return (1 / (1 + sds**2) + each)[self.entries[0]]
