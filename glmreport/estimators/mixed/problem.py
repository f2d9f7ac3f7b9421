"""A family's rows, sorted by group, as functions of their random effects."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.estimators.likelihood import Likelihood, Tile
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.structure import Structure, components
from glmreport.families.multilevel import Multilevel

_ROWS = 12_000  # in a piece, which suits the cache
_RUN = 2_000


@dataclass(frozen=True)
class Piece:
    """Rows that share no group with any others, so that big data cost no more per row.

    `moves` has, for each part of the formula that has random effects, the sign with which they
    enter each of the family's indices. `parts` has each effect's place in that list.
    """

    tile: Tile
    structure: Structure
    Z: Array
    parts: Array
    moves: list[dict[int, int]]

    def predictors(self, params: Array, factor: Array) -> tuple[list[Array], Array]:
        """The indices where u is 0, and the loadings a = L'z in each part, (parts, Q, n)."""
        factors = factor.T * (self.parts == np.arange(len(self.moves))[:, None])[:, :, None]
        return self.tile.etas(params), factors @ self.Z

    def shifted(self, etas: list[Array], shifts: Any) -> list[Array]:
        """The indices after each part's linear predictor has moved."""
        etas = list(etas)
        for move, shift in zip(self.moves, shifts, strict=True):
            for place, sign in move.items():
                etas[place] = etas[place] + shift if sign > 0 else etas[place] - shift
        return etas

    def by_part(self, by_index: Any) -> Array:
        """First derivatives in the parts' linear predictors, from those in the indices."""
        return np.array(
            [_signed([(s, by_index[k]) for k, s in move.items()]) for move in self.moves]
        )

    def cross(self, pairs: dict[tuple[int, int], Array], places: Any) -> Array:
        """The information between some indices and each part, (indices, parts, n)."""
        found = np.zeros((len(places), len(self.moves), self.Z.shape[1]))
        for row, k in zip(found, places, strict=True):
            for out, move in zip(row, self.moves, strict=True):
                for m, sign in move.items():
                    if (pair := pairs.get((min(k, m), max(k, m)))) is not None:
                        (np.add if sign > 0 else np.subtract)(out, pair, out=out)
        return found

    @cached_property
    def moved(self) -> range:
        """The indices that random effects can enter."""
        return range(1 + max(place for move in self.moves for place in move))

    @cached_property
    def runs(self) -> list[tuple[slice, slice, Response]]:
        """The rows, groups and outcomes of runs of whole groups, for work on rows × nodes."""
        starts = self.structure.starts
        found = _runs(starts, self.Z.shape[1], _RUN)
        return [(rows, groups, self.tile.response.take(rows)) for rows, groups in found]

    def constant(self, etas: list[Array], kernel: Array) -> float:
        """What the family's kernel leaves out of the log likelihood."""
        family = self.tile.family
        if family.auxiliary or "_constant" not in vars(self):
            vars(self)["_constant"] = np.sum(family.loglik(self.tile.response, etas) - kernel)
        return float(vars(self)["_constant"])


class Problem:
    """A parameter vector holds the coordinates of the `likelihood`, then the entries of L."""

    def __init__(
        self, likelihood: Likelihood, layout: Layout, like: "Problem | None" = None
    ) -> None:
        """Another problem that differs only in its outcomes lends its structure."""
        self.likelihood, self.layout = likelihood, layout
        self._shapes: list[tuple[Array, Structure]] = like._shapes if like else self._divided()
        used, parts = np.unique(layout.parts, return_inverse=True)
        moves = [likelihood.family.moved_by(part) for part in used.tolist()]
        self.pieces = [
            Piece(likelihood.tile(rows), structure, layout.Z.take(rows, axis=1), parts, moves)
            for rows, structure in self._shapes
        ]

    def _divided(self) -> list[tuple[Array, Structure]]:
        codes, found = self.layout.codes, []
        component = components(codes)
        order, sizes = np.lexsort((codes[0], component)), np.bincount(component)
        for run, _ in _runs(np.cumsum(sizes) - sizes, len(order), _ROWS):
            rows = order[run]
            own = [each[rows] for each in codes]
            found.append((rows, Structure(own, self.layout.widths, component[rows])))
        return found

    def zeros(self) -> list[Array]:
        return [np.zeros(piece.structure.count) for piece in self.pieces]


def single_level(likelihood: Likelihood) -> Likelihood:
    """The likelihood of a multilevel model's rows, given their random effects."""
    family = likelihood.family
    assert isinstance(family, Multilevel)
    rows = family.fixed_rows(likelihood.rows)
    return Likelihood(family.conditional, rows, likelihood.response, downweighted=True)


def _signed(terms: list[tuple[int, Array]]) -> Array:
    first, *rest = (value if sign > 0 else -value for sign, value in terms)
    return sum(rest, first)


def _runs(starts: Array, rows: int, length: int) -> list[tuple[slice, slice]]:
    """The rows and the units of runs of whole units, each about `length` rows long."""
    firsts, edges = np.unique(starts // length, return_index=True)[1], np.append(starts, rows)
    return [
        (slice(edges[first], edges[last]), slice(first, last))
        for first, last in pairwise([*firsts, len(starts)])
    ]
