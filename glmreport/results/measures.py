"""Scales' reliabilities, and the correlations between measures."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glmreport.results.estimates import Estimates, Method
from glmreport.results.model import Result
from glmreport.results.predictions import Adjusted
from glmreport.results.variables import Variable


@dataclass(frozen=True)
class Item:
    """`rest` is its correlation with the sum of the other items, and `without` their α."""

    variable: Variable
    reversed: bool
    opposed: bool
    rest: float
    without: float


@dataclass(frozen=True)
class Reliability:
    """`n` rows have any answer, and `scored` the `least` that a score needs.

    ω is NaN for two items, and the moments are for reversed items without `limits`.
    """

    variable: Variable
    items: tuple[Item, ...]
    alpha: Estimates
    omega: Estimates
    n: int
    moments: tuple[float, float]
    limits: tuple[float, float] | None
    total: bool
    least: int
    scored: int
    #: Whether any row has some answers but not all.
    incomplete: bool
    #: Whether α has Feldt's interval, and not one like ω's.
    feldt: bool


@dataclass(frozen=True, eq=False)
class Reliabilities(Result):
    method: Method
    scales: tuple[Reliability, ...]


@dataclass(frozen=True)
class Measure:
    """`codes` has the numbers given to a variable's two values, if it has just two."""

    variable: Variable
    n: int
    moments: tuple[float, float]
    codes: Mapping[Any, float]
    reliability: float | None = None


@dataclass(frozen=True)
class Correlation:
    """Between the measures in two places, the earlier first."""

    places: tuple[int, int]
    n: int
    estimates: Estimates


@dataclass(frozen=True, eq=False)
class Correlations(Result):
    method: Method
    measures: tuple[Measure, ...]
    pairs: tuple[Correlation, ...]
    ranks: bool = False
    #: The coefficient that the measures' reliabilities are: "alpha" or "omega".
    coefficient: str = "alpha"
    adjusted: Adjusted | None = None

    @property
    def p_values(self) -> list[float]:
        """Those by which the pairs are judged."""
        plain = [pair.estimates.p_value for pair in self.pairs]
        return list(self.adjusted.p_value) if self.adjusted else plain
