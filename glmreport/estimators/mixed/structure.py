"""The curvature H = I + A'WA of all the random effects, and its sparse Cholesky factor.

The block of the factor with the most effects is block diagonal, so that factor goes first. What is
left of the others, the Schur complement, has a dense block for each set of groups that share rows:
one small block for each school if classes are nested in schools, and a single one if factors cross.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from glmreport.design import Array
from glmreport.errors import DataError

MOST_CROSSED = 8_000  # effects in one dense block, which then takes half a gigabyte
_DENSE_GAIN = 100  # how much faster BLAS multiplies two numbers than indexing does


def times(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector."""
    return np.einsum("ijg,...jg->...ig", matrices, vectors)


def product(left: Array, right: Array) -> Array:
    """Each left matrix times its right matrix."""
    return np.einsum("ijg,jkg->ikg", left, right)


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(0, 1)


def inverse_root(matrices: Array) -> Array:
    """The upper-triangular C with C'HC = I for each H, by Gram–Schmidt in H's inner product."""
    root = np.zeros_like(matrices)
    for k in range(len(matrices)):
        pivot = matrices[k, k]
        root[k, k] = 1
        for j in range(k):
            overlap = (root[:, j] * matrices[:, k]).sum(axis=0)
            root[:, k] -= overlap * root[:, j]
            pivot = pivot - overlap**2
        root[:, k] /= np.sqrt(pivot)
    return root


def add_up(places: Array, values: Array, size: int) -> Array:
    """Sum the values by their places, which match the last axes."""
    rows = [np.bincount(places.ravel(), row, size) for row in values.reshape(-1, places.size)]
    return np.reshape(rows, (*values.shape[: -places.ndim], size))


def components(codes: Sequence[Array]) -> Array:
    """For each row, the number of its set of rows that are linked by shared groups."""
    if len(codes) == 1:
        return codes[0]
    ends = np.cumsum([own.max() + 1 for own in codes])
    others = np.concatenate([own + end for own, end in zip(codes[1:], ends, strict=False)])
    edges = np.ones(len(others), dtype=bool), (np.tile(codes[0], len(codes) - 1), others)
    return connected_components(csr_array(edges, shape=(ends[-1],) * 2), False)[1][codes[0]]


def _starts(ordered: Array) -> Array:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))


class Structure:
    """Where H is not zero, for rows that are sorted by `component` and then by the first factor.

    The factors have these `codes`, and `widths` effects in each group. A vector of all effects
    holds the first factor's, (q, G), and then the `m` others.
    """

    def __init__(self, codes: Sequence[Array], widths: Sequence[int], component: Array) -> None:
        self.starts, self.component_starts = _starts(codes[0]), _starts(component)
        self.sizes = np.diff(self.starts, append=len(component))
        self.q, self.groups, self.m = widths[0], len(self.starts), 0
        self.row_component = np.cumsum(np.append(0, component[1:] != component[:-1]))
        #: The component of each effect.
        self.component = np.tile(self.row_component[self.starts], self.q)
        self.first_groups = _starts(self.component[: self.groups])
        columns = []
        for own, width in zip(codes[1:], widths[1:], strict=True):
            levels, own = np.unique(own, return_inverse=True)
            columns += [self.m + own * width + effect for effect in range(width)]
            self.m += len(levels) * width
        self.count = self.q * self.groups + self.m
        if columns:
            self._arrange(np.array(columns))

    def _arrange(self, columns: Array) -> None:
        """Number the other effects by their block, and find the cells that link them to groups."""
        group, m = self.spread(np.arange(self.groups)), self.m
        component = np.empty(m, dtype=int)
        component[columns] = self.row_component
        size = np.bincount(component)[component]
        if size.max() > MOST_CROSSED:
            raise DataError(
                f"Apart from the largest grouping factor, {size.max():,} random effects are "
                f"crossed, and the limit is {MOST_CROSSED:,}. Drop a random slope or a factor, or "
                "enter a factor that has few levels as a predictor."
            )
        order = np.lexsort((component, size))
        self.columns, size = np.argsort(order)[columns], size[order]
        self.component = np.append(self.component, component[order])
        cells, where = np.unique((group * m + self.columns).ravel(), return_inverse=True)
        self.links = np.bincount(cells // m)
        self.dense = _DENSE_GAIN * float(self.links @ self.links) > self.groups * m * m
        if self.dense:  # then every cell is kept, and the others are one block
            where, cells = cells[where], np.arange(self.groups * m)
            self.links, size = np.full(self.groups, m), np.full(m, m)
        self.cells, self.cell_columns = where.reshape(columns.shape), cells % m
        self.first_cells = np.cumsum(self.links) - self.links

        #: Runs of blocks of one size: their first effect, their number and that size.
        sizes, firsts, counts = np.unique(size, return_index=True, return_counts=True)
        self.runs = list(zip(firsts, counts // sizes, sizes, strict=True))
        # The blocks are stored one after another, and only their lower triangles are used.
        within = (np.arange(m) - firsts.repeat(counts)) % size
        origin, self.stored = np.cumsum(size) - size - (np.arange(m) - within), int(size.sum())
        self.diagonal, ends = origin + np.arange(m), (self.columns[:, None], self.columns)
        self.places = origin[np.maximum(*ends)] + np.minimum(*ends)
        if not self.dense:  # each cell is paired with those of its group, up to itself
            first = self.first_cells.repeat(self.links)
            self.partners = np.arange(len(cells)) - first + 1
            self.edges = np.append(0, np.cumsum(self.partners))
            self.partner = np.arange(self.edges[-1]) - (self.edges[:-1] - first).repeat(
                self.partners
            )
            self.pair_places = origin[self.cell_columns].repeat(self.partners)
            self.pair_places += self.cell_columns[self.partner]

    def total(self, by_row: Array) -> Array:
        """Sum the rows of each of the first factor's groups."""
        return np.add.reduceat(by_row, self.starts, axis=-1)

    def spread(self, by_group: Array) -> Array:
        """Give each row the value of its group in the first factor."""
        return by_group.repeat(self.sizes, axis=-1)

    def first(self, effects: Array) -> Array:
        return effects[..., : self.count - self.m].reshape(*effects.shape[:-1], self.q, -1)

    def gather(self, effects: Array) -> Array:
        """Each row's effects, (Q, n)."""
        first = self.spread(self.first(effects))
        if not self.m:
            return first
        return np.concatenate([first, effects[..., -self.m :].take(self.columns, -1)], axis=-2)

    def scatter(self, by_row: Array) -> Array:
        """The transpose of `gather`."""
        first = self.total(by_row[..., : self.q, :]).reshape(*by_row.shape[:-2], -1)
        if not self.m:
            return first
        return np.concatenate([first, add_up(self.columns, by_row[..., self.q :, :], self.m)], -1)

    def blocks(self, stored: Array) -> Iterator[tuple[slice, Array]]:
        """Each run's effects, and a view of its blocks."""
        at = 0
        for first, count, size in self.runs:
            blocks = stored[at : (at := at + count * size * size)].reshape(count, size, size)
            yield slice(first, first + count * size), blocks


class Cholesky:
    """The factor of I + Σ left'right, where both are (parts, Q, n).

    With C the `root` of the first block's inverse, the links are E = C'H₁₂, and the Schur
    complement is H₂₂ − E'E. A matrix that is not positive definite raises LinAlgError.
    """

    def __init__(self, structure: Structure, left: Array, right: Array) -> None:
        self.structure, q = structure, structure.q
        terms = np.einsum("rin,rjn->ijn", left, right)
        self.root = inverse_root(structure.total(terms[:q, :q]) + np.eye(q)[:, :, None])
        self.half_log_det = -np.log(np.einsum("iig->ig", self.root)).sum()
        if not np.isfinite(self.half_log_det):
            raise np.linalg.LinAlgError
        if structure.m:
            self._eliminate(terms)

    def _eliminate(self, terms: Array) -> None:
        own, q = self.structure, self.structure.q
        cross = add_up(own.cells, terms[:q, q:], len(own.cell_columns))
        self._links = links = times(transposed(self.root).repeat(own.links, -1), cross)
        lower = np.tri(len(own.columns), dtype=bool)
        places, values = own.places[lower].ravel(), terms[q:, q:][lower].ravel()
        self._matrix: Any
        if own.dense:
            self._matrix = links.reshape(-1, own.m)
            schur = -(self._matrix.T @ self._matrix).ravel()
        else:
            edges = np.append(0, np.cumsum(np.tile(own.links, q)))
            self._matrix = csr_array((links.ravel(), np.tile(own.cell_columns, q), edges))
            pairs = sum((-row).repeat(own.partners) * row.take(own.partner) for row in links)
            schur = np.bincount(own.pair_places, pairs, own.stored)
        np.add.at(schur, places, values)
        schur[own.diagonal] += 1
        # A lone block is overwritten by its factor, and a run of them by their inverses.
        for _, blocks in own.blocks(schur):
            if len(blocks) > 1:
                roots = np.linalg.cholesky(blocks)
                inverses = np.linalg.inv(roots)
                blocks[:] = inverses.swapaxes(1, 2) @ inverses
            elif dpotrf((roots := blocks)[0].T, overwrite_a=True, clean=False)[1]:
                raise np.linalg.LinAlgError
            self.half_log_det += np.log(np.einsum("bii->bi", roots)).sum()
        self._schur = schur

    def solve(self, vectors: Array) -> Array:
        """H⁻¹ times each vector."""
        own, shape = self.structure, vectors.shape
        vectors = vectors.reshape(-1, own.count)
        first = times(transposed(self.root), own.first(vectors)).reshape(len(vectors), -1)
        rest = vectors[:, own.count - own.m :]
        if own.m:
            rest = rest - (self._matrix.T @ first.T).T
            for effects, blocks in own.blocks(self._schur):
                if len(blocks) > 1:
                    sides = rest[:, effects].T.reshape(*blocks.shape[:2], -1)
                    rest[:, effects] = (blocks @ sides).reshape(-1, len(rest)).T
                else:
                    rest[:, effects] = dpotrs(blocks[0].T, rest[:, effects].T)[0].T
            first -= (self._matrix @ rest.T).T
        first = times(self.root, first.reshape(len(first), own.q, -1)).reshape(len(first), -1)
        return np.concatenate([first, rest], axis=1).reshape(shape)

    @cached_property
    def by_row(self) -> Array:
        """The part of H⁻¹ that belongs to each row's effects, (Q, Q, n)."""
        own, root, q = self.structure, self.root, self.structure.q
        if not own.m:
            return own.spread(product(root, transposed(root)))
        inverse, links = self._schur.copy(), self._links
        for _, blocks in own.blocks(inverse):
            if len(blocks) == 1:
                dpotri(blocks[0].T, overwrite_c=True)
        # E times the complement's inverse, in E's own cells.
        if own.dense:
            lower = np.tril(inverse.reshape(own.m, own.m))
            solved = (self._matrix @ (lower + np.tril(lower, -1).T)).reshape(q, -1)
        else:
            pairs = csr_array((inverse.take(own.pair_places), own.partner, own.edges))
            twice = inverse[own.diagonal][own.cell_columns] * links
            solved = (pairs @ links.T + pairs.T @ links.T).T - twice
        inner = np.add.reduceat(links[:, None] * solved, own.first_cells, axis=-1)
        first = product(root, product(inner + np.eye(q)[:, :, None], transposed(root)))
        found = np.empty((q + len(own.columns),) * 2 + own.columns.shape[1:])
        found[:q, :q], found[q:, q:] = own.spread(first), inverse[own.places]
        found[:q, q:] = -times(root.repeat(own.links, -1), solved).take(own.cells, -1)
        found[q:, :q] = transposed(found[:q, q:])
        return found
