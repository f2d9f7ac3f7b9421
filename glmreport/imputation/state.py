"""The completed data of all the chains, as one array."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.imputation.variables import Variable

#: Other values for some columns, by their place, with an axis of candidates in front.
Changes = Mapping[int, Array]
UNCHANGED: Changes = {}


@dataclass(frozen=True, eq=False)
class Block:
    """Some `rows` of the data. `matrix` is (chains, columns, rows), and its first column is 1.

    If the rows are whole clusters of a `grouping`, those begin at `starts`.
    """

    matrix: Array
    all_codes: Mapping[Variable, Array]
    weights: Array
    rows: Any = ...
    grouping: str | None = None
    starts: Array | None = None

    def codes(self, variable: Variable) -> Array:
        return self.all_codes[variable][:, self.rows]

    def column(self, place: int, changes: Changes) -> Array:
        return changes[place] if place in changes else self.matrix[:, place]

    @cached_property
    def gram(self) -> Array:
        weighted = self.matrix if (self.weights == 1).all() else self.matrix * self.weights
        return weighted @ self.matrix.mT

    def weighted(self, values: Array) -> Array:
        """In the matrix's precision, so that a product with it needs no wider copy."""
        return np.multiply(values, self.weights, dtype=self.matrix.dtype)

    def take(self, rows: Array, grouping: str | None = None, clusters: Any = None) -> "Block":
        """Of the whole data. Rows of one cluster have to be next to each other."""
        starts = None if grouping is None else np.flatnonzero(np.diff(clusters[rows], prepend=-1))
        matrix = self.matrix.take(rows, axis=2)
        return Block(matrix, self.all_codes, self.weights[rows], rows, grouping, starts)

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.starts, append=len(self.rows))  # type: ignore[arg-type]

    def totals(self, values: Array) -> Array:
        """From a value for each row to one for each unit, which is a cluster or else the row."""
        return values if self.starts is None else np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Array) -> Array:
        """The reverse."""
        if self.starts is None or values.shape[-1] == 1:
            return values
        return values.repeat(self.sizes, axis=-1)

    @property
    def units(self) -> "Block":
        """With one row of means for each unit."""
        if self.starts is None:
            return self
        matrix, weights = (self.totals(own) / self.sizes for own in (self.matrix, self.weights))
        return Block(matrix, self.all_codes, weights, self.rows[self.starts])
