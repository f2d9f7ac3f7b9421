"""What the coefficient of a categorical factor's column compares, read from the codes themselves.

With an intercept and codes C, the coefficients are [1 C]⁻¹ times the levels' own values. So each
row of that inverse holds the weights of one comparison, whichever engine made the codes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from glmreport.design import Array
from glmreport.design.matrix import Column, Columns, Factor, Piece

Scheme = Literal[
    "reference", "separate", "deviation", "successive", "helmert", "polynomial", "custom"
]


@dataclass(frozen=True)
class Contrast:
    """The mean of the levels `plus`, less that of `minus`, over `divisor`.

    With no `minus`, it is the value at `plus` itself. With neither, it is some other contrast.
    """

    plus: tuple[Any, ...] = ()
    minus: tuple[Any, ...] = ()
    divisor: float = 1


@dataclass(frozen=True, eq=False)
class Coding:
    """One factor in one term. `codes` and `contrasts` are keyed by `Piece.column`."""

    factor: Factor
    scheme: Scheme
    codes: dict[int, Array]
    contrasts: dict[int, Contrast]

    @property
    def levels(self) -> tuple[Any, ...]:
        return self.factor.levels or ()

    @cached_property
    def base(self) -> tuple[Any, ...]:
        """The levels whose mean is where every code is 0: one, all, or none if neither is so."""
        codes = np.column_stack(list(self.codes.values()))
        if len(zero := np.flatnonzero(~codes.any(axis=1))) == 1:
            return (self.levels[zero[0]],)
        return self.levels if np.allclose(codes.sum(axis=0), 0) else ()


def codings_of(columns: Columns) -> dict[Column, dict[Factor, Coding]]:
    """For each column, the coding of each of its categorical factors."""
    terms: dict[tuple[Factor, ...], list[Column]] = {}
    for column in columns:
        terms.setdefault(column.factors, []).append(column)
    found: dict[Column, dict[Factor, Coding]] = {}
    for factors, own in terms.items():
        codings = {
            factor: _coding(factor, [column.pieces[place] for column in own])
            for place, factor in enumerate(factors)
            if factor.levels is not None
        }
        found |= dict.fromkeys(own, codings)
    return found


def _coding(factor: Factor, pieces: list[Piece]) -> Coding:
    levels = factor.levels or ()
    codes = {piece.column: piece.coding for piece in pieces if piece.coding is not None}
    stacked = np.array(list(codes.values()))
    if ((np.count_nonzero(stacked, axis=1) == 1) & (stacked.sum(axis=1) == 1)).all():
        marked = {k: levels[place] for k, place in zip(codes, stacked.argmax(axis=1), strict=True)}
        left = tuple(set(levels) - set(marked.values()))
        if len(left) <= 1:
            contrasts = {column: Contrast((level,), left) for column, level in marked.items()}
            return Coding(factor, "reference" if left else "separate", codes, contrasts)
    # Where a model has no intercept, patsy adds a column of ones to the usual codes.
    contrasts = {column: Contrast(levels) for column, own in codes.items() if (own == 1).all()}
    varying = [column for column in codes if column not in contrasts]
    matrix = np.column_stack([np.ones(len(levels)), *(codes[column] for column in varying)])
    if not len(levels) == matrix.shape[1] == np.linalg.matrix_rank(matrix):
        return Coding(factor, "custom", codes, dict.fromkeys(codes, Contrast()))
    if _is_polynomial(matrix[:, 1:]):
        return Coding(factor, "polynomial", codes, dict.fromkeys(varying, Contrast()) | contrasts)
    first, *weights = np.linalg.inv(matrix).round(10)
    own = [_contrast(levels, row) for row in weights]
    if np.ptp(first) > 0:  # the intercept is then not the mean of the levels
        contrasts = dict.fromkeys(contrasts, Contrast())
    return Coding(
        factor, _scheme(levels, own), codes, dict(zip(varying, own, strict=True)) | contrasts
    )


def _is_polynomial(codes: Array) -> bool:
    """Whether the codes are orthonormal polynomials in the first, of rising degree."""
    if not np.allclose(codes.T @ codes, np.eye(codes.shape[1])) or not np.allclose(codes.sum(0), 0):
        return False
    # Multiplying such a polynomial by its variable raises its degree by just one.
    moments = codes.T @ (codes[:, :1] * codes)
    return bool(np.allclose(np.triu(moments, 2), 0, atol=1e-6) and (np.diff(codes[:, 0]) > 0).all())


def _contrast(levels: tuple[Any, ...], weights: Array) -> Contrast:
    plus, minus = (
        tuple(levels[k] for k in np.flatnonzero(side > 0)) for side in (weights, -weights)
    )
    if np.ptp(weights[weights > 0]) > 1e-8 or np.ptp(weights[weights < 0]) > 1e-8:
        return Contrast()
    size = weights[weights > 0].sum()
    if len(plus) == 1 and len(minus) == len(levels) - 1 and np.isclose(size, 1 - 1 / len(levels)):
        return Contrast(plus, levels)
    return Contrast(plus, minus, round(1 / size, 6))


def _scheme(levels: tuple[Any, ...], contrasts: list[Contrast]) -> Scheme:
    if all(contrast.minus == levels for contrast in contrasts):
        return "deviation"
    if not all(len(contrast.plus) == 1 for contrast in contrasts):
        return "custom"
    places = [levels.index(contrast.plus[0]) for contrast in contrasts]
    pairs = list(zip(places, contrasts, strict=True))
    if all(
        c.divisor == 1 and c.minus in (levels[k - 1 : k], levels[k + 1 : k + 2]) for k, c in pairs
    ):
        return "successive"
    if all(c.minus in (levels[:k], levels[k + 1 :]) for k, c in pairs):
        return "helmert"
    return "custom"
