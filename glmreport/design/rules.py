"""How a column that was made by hand follows from other variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from glmreport.design import Array

Values: TypeAlias = pd.DataFrame | Mapping[str, Any]


@dataclass(frozen=True)
class Part:
    """A function of one variable less `origin`, or the indicator of its `level`."""

    name: str
    form: Literal["power", "log", "exp", "hinge", "level"] = "power"
    power: float = 1
    origin: float = 0
    level: Any = None

    def __call__(self, rows: Values) -> Array:
        if self.form == "level":
            return np.asarray(rows[self.name] == self.level, dtype=float)
        values = np.asarray(rows[self.name], dtype=float) - self.origin
        with np.errstate(all="ignore"):
            if self.form == "power":
                return values**self.power
            if self.form == "hinge":
                return np.maximum(values, 0)
            return np.log(values) if self.form == "log" else np.exp(values)


#: Each term is a product of parts, and the empty one is a constant.
Basis = tuple[tuple[Part, ...], ...]


def evaluate(basis: Basis, rows: Values) -> Array:
    ones = np.ones(len(rows[basis[-1][0].name]))
    with np.errstate(all="ignore"):
        return np.array([reduce(np.multiply, (p(rows) for p in term), ones) for term in basis]).T


def sources_of(basis: Basis) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.name for term in basis for part in term))


@dataclass(frozen=True, eq=False)
class Curve:
    """A weighted sum of terms. `levels` has the column's two values, if it has no others."""

    name: str
    basis: Basis
    weights: Array
    levels: Array | None = None

    @property
    def sources(self) -> tuple[str, ...]:
        return sources_of(self.basis)

    def __call__(self, rows: Values) -> Array:
        values = evaluate(self.basis, rows) @ self.weights
        if self.levels is not None:
            second = np.isclose(values, self.levels[1])
            if (second | np.isclose(values, self.levels[0])).all():
                return self.levels[second.astype(int)]
        return values


@dataclass(frozen=True, eq=False)
class Bins:
    """`levels[k]` holds from `cuts[k - 1]` up to, but not at, `cuts[k]`.

    That is so in the rows that meet every condition in `where`. The others have `otherwise`.
    """

    name: str
    source: str
    cuts: Array
    levels: Array
    where: tuple["Condition", ...] = ()
    otherwise: Any = None

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source, *(condition.name for condition in self.where))

    def __call__(self, rows: Values) -> Array:
        values = np.asarray(rows[self.source], dtype=float)
        found = self.levels[np.searchsorted(self.cuts, values, side="right")]
        for condition in self.where:
            found = np.where(condition(rows), found, self.otherwise)
        return found


@dataclass(frozen=True)
class Condition:
    """That a variable has one of `levels`, or else lies from `low` up to, but not at, `high`."""

    name: str
    levels: tuple[Any, ...] = ()
    low: float = -np.inf
    high: float = np.inf

    def __call__(self, rows: Values) -> Array:
        if self.levels:
            return pd.Series(rows[self.name]).isin(self.levels).to_numpy()
        values = np.asarray(rows[self.name], dtype=float)
        return (self.low <= values) & (values < self.high)


Rule = Curve | Bins
