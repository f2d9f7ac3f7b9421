"""A design matrix as columns that are products of pieces, whichever engine read the formula."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.expression import Expression, Syntax
from glmreport.design.levels import comparable
from glmreport.design.rules import Rule
from glmreport.errors import DataError, n_rows, unknown


@dataclass(frozen=True, eq=False)
class Factor:
    """An expression in a formula, with its levels if it is categorical.

    `rules` give, in order, those of its columns that the user derived from other predictors.
    """

    expression: Expression
    levels: tuple[Any, ...] | None = None
    width: int = 1
    rules: tuple[Rule, ...] = ()

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The variables that a prediction sets in order to move it."""
        names = [*self.expression.variables, *(n for rule in self.rules for n in rule.sources)]
        derived = {rule.name for rule in self.rules}
        return tuple(name for name in dict.fromkeys(names) if name not in derived)

    def evaluate(self, frame: pd.DataFrame) -> Array:
        """Each row's level number, or its numeric columns."""
        values = self.expression(frame)
        if self.levels is not None:
            codes, seen = pd.factorize(values, use_na_sentinel=False)
            places = {comparable(level): place for place, level in enumerate(self.levels)}
            found = list(map(comparable, seen.tolist()))
            for level in (level for level in found if level not in places):
                raise unknown(f"level of {self.expression.code} called", level, self.levels)
            return np.array([places[level] for level in found])[codes]
        numbers = np.asarray(values, dtype=float).reshape(len(frame), -1)
        if not np.isfinite(numbers).all():
            raise undefined(self.expression.code, int((~np.isfinite(numbers)).any(axis=1).sum()))
        return numbers


def undefined(code: str, rows: int) -> DataError:
    return DataError(
        f"The term {code} is undefined or infinite in {n_rows(rows)} (as is the "
        "log of zero or of a negative number). Change the term, or those values."
    )


@dataclass(frozen=True, eq=False)
class Piece:
    """One column of a factor. `coding` gives a categorical one's value at each level."""

    factor: Factor
    column: int = 0
    coding: Array | None = None

    @property
    def marks_level(self) -> bool:
        """Whether this is the 0/1 indicator of a single level."""
        coding = self.coding
        return coding is not None and np.count_nonzero(coding) == 1 and coding.sum() == 1

    @property
    def level(self) -> Any:
        assert self.factor.levels is not None and self.coding is not None
        return self.factor.levels[int(self.coding.argmax())]


def plain_piece(name: str, frame: pd.DataFrame) -> Piece:
    return Piece(Factor(Expression(Syntax(name, [name], {}), frame)))


@dataclass(frozen=True)
class Column:
    """A column under statsmodels' name for it. The intercept has no pieces."""

    name: str
    pieces: tuple[Piece, ...] = ()

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(piece.factor for piece in self.pieces)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(n for f in self.factors for n in f.variables))


Columns = tuple[Column, ...]


def with_derived(
    frame: pd.DataFrame, rules: Iterable[Rule], changed: Collection[str]
) -> pd.DataFrame:
    """The rows, with each column that follows from the `changed` variables computed anew."""
    frame, moved = frame.copy(deep=False), set(changed)
    for rule in rules:
        if moved.intersection(rule.sources):
            frame[rule.name] = rule(frame)
            moved.add(rule.name)
    return frame


def build(columns: Columns, frame: pd.DataFrame) -> Array:
    matrix = np.empty((len(frame), len(columns)), order="F")
    rebuild(matrix, columns, frame, None)
    return matrix


def rebuild(
    matrix: Array,
    columns: Columns,
    frame: pd.DataFrame,
    changed: Collection[str] | None,
    known: Mapping[Factor, Array] | None = None,
) -> None:
    """Write, in place, the columns that involve the `changed` variables (or all, for None).

    Some factors' values may be `known`, as a single row if they are the same in all.
    """
    evaluated = dict(known or {})
    for place, column in enumerate(columns):
        if changed is not None and not any(name in changed for name in column.variables):
            continue
        product: Any = 1.0
        for count, piece in enumerate(column.pieces):
            if piece.factor not in evaluated:
                evaluated[piece.factor] = piece.factor.evaluate(frame)
            values = evaluated[piece.factor]
            values = values[:, piece.column] if piece.coding is None else piece.coding[values]
            product = product * values if count else values
        matrix[:, place] = product


def without_unused_levels(columns: Columns, frame: pd.DataFrame) -> Columns:
    """Take out the levels that no row has, and the columns of zeros that indicate them."""
    kept: dict[Factor, tuple[Factor, Array]] = {}
    for factor in {factor for column in columns for factor in column.factors}:
        if factor.levels is not None:
            used = np.flatnonzero(np.bincount(factor.evaluate(frame)))
            kept[factor] = replace(factor, levels=tuple(factor.levels[k] for k in used)), used

    def narrowed(piece: Piece) -> Piece:
        if piece.coding is None:
            return piece
        factor, used = kept[piece.factor]
        return Piece(factor, piece.column, piece.coding[used])

    found = (Column(column.name, tuple(map(narrowed, column.pieces))) for column in columns)
    return tuple(c for c in found if all(p.coding is None or p.coding.any() for p in c.pieces))


def without_repeated_constants(
    columns: Columns, frame: pd.DataFrame, rows: Array | None = None
) -> Columns:
    """Drop the first column of a basis that adds up to 1, where another term holds that constant.

    `cr` and `cc` make such a basis. The fitted curve is the same without the column.
    """
    wide = {factor for column in columns for factor in column.factors if factor.width > 1}
    bases, rows = wide, np.arange(len(frame)) if rows is None else rows
    for some in (rows[:100], rows):  # any B-spline adds up to 1 beyond its first knot
        bases = {f for f in bases if np.allclose(f.evaluate(frame.iloc[some]).sum(axis=1), 1)}
    if not bases:
        return columns
    shapes = [frozenset((piece.factor, piece.column) for piece in c.pieces) for c in columns]
    spanned = set(shapes)
    for factor in (c.factors[0] for c in columns if len(c.pieces) == 1):
        if sum(c.factors == (factor,) for c in columns) == len(factor.levels or ()):
            spanned.add(frozenset())
    kept = []
    for column, shape in zip(columns, shapes, strict=True):
        sums = {shape - {(factor, 0)} for factor in bases if (factor, 0) in shape}
        if not sums & spanned:
            kept.append(column)
        spanned |= sums
    return tuple(kept)


def straight(columns: Iterable[Column], name: str) -> bool:
    """Whether a variable enters these columns only as itself, once in each."""
    own = [[f for f in c.factors if name in f.variables] for c in columns]
    return all(
        len(factors) == 1 and factors[0].expression.bare == name for factors in own if factors
    )


def reference_level(factor: Factor, columns: Columns) -> Any:
    """The level that the factor's indicator columns leave out, or None if there is no such one."""
    pieces = [piece for column in columns for piece in column.pieces if piece.factor is factor]
    if factor.levels is None or not all(piece.marks_level for piece in pieces):
        return None
    marked = {piece.level for piece in pieces}
    left = [level for level in factor.levels if level not in marked]
    return left[0] if len(left) == 1 else None
