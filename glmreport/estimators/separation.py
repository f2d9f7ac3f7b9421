"""Show that an outcome is separated, by finding a direction in which the likelihood only rises.

Each family lists the margins of its rows: combinations of indices whose growth can only help the
row. If some change in the parameters lowers no margin and raises one, there is no maximum.
Looking for that change is a linear program.
"""

import numpy as np
from scipy.optimize import linprog

from glmreport.design import Array
from glmreport.estimators.likelihood import Likelihood

_ADDED = 200  # constraints at a time; few of a large sample's rows ever bind
_ROUNDING, _CLEAR = 1e-9, 1e-6


class Separation:
    def __init__(self, likelihood: Likelihood) -> None:
        self._basis = likelihood.basis
        self._tile = likelihood.tile(slice(None))
        self._weights = likelihood.row_weights
        self._margins = [
            (np.flatnonzero(rows), signs)
            for rows, signs in likelihood.family.margins(likelihood.response)
            if rows.any()
        ]
        self._total = np.zeros(len(self._basis))
        for rows, signs in self._margins:
            self._total += self._constraints(rows, signs).sum(axis=0) / likelihood.n
        self._binding = np.zeros((1, len(self._basis)))

    def shown(self, free: Array) -> bool:
        """Whether the parameters marked `free` can separate the outcome while the others stay."""
        held = self._basis[~free] / np.linalg.norm(self._basis[~free], axis=1, keepdims=True)
        while self._margins:
            found = linprog(
                -self._total,
                -self._binding,
                np.zeros(len(self._binding)),
                held,
                np.zeros(len(held)),
                bounds=(-1, 1),
                options={"primal_feasibility_tolerance": _ROUNDING / 10},
            )
            if not found.success:
                break
            changes = self._changes(found.x)
            if min(change.min() for change in changes) > -_ROUNDING:
                return bool(max(change.max() for change in changes) > _CLEAR)
            if not self._bind(changes):
                break
        return False

    def _changes(self, direction: Array) -> list[Array]:
        moves = [
            self._weights * (index.matrix @ direction[index.positions])
            for index in self._tile.indices
        ]
        return [
            np.asarray(sum(sign * moves[place][rows] for place, sign in signs.items()))
            for rows, signs in self._margins
        ]

    def _bind(self, changes: list[Array]) -> bool:
        """Add the margins that fall most to the constraints, and say whether any was new."""
        limit = min(np.sort(np.concatenate(changes))[:_ADDED][-1], -_ROUNDING)
        added = [
            self._constraints(rows[change <= limit][:_ADDED], signs)
            for change, (rows, signs) in zip(changes, self._margins, strict=True)
        ]
        before = len(self._binding)
        self._binding = np.unique(np.vstack([self._binding, *added]), axis=0)
        return len(self._binding) > before

    def _constraints(self, rows: Array, signs: dict[int, int]) -> Array:
        found = np.zeros((len(rows), len(self._basis)))
        for place, sign in signs.items():
            index = self._tile.indices[place]
            found[:, index.positions] += sign * self._tile.design(place)[rows]
        return found * self._weights[rows, None]
