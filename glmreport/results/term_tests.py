"""What is known of each term as a whole, however many coefficients it has."""

from dataclasses import dataclass

from glmreport.results.estimates import Method
from glmreport.results.family import Equation
from glmreport.results.model import Result
from glmreport.results.tests import Test


@dataclass(frozen=True)
class WholeTerm:
    """`name` is the formula's, such as "x:g", and `label` the user's words.

    `positions` are those of its parameters, which are also its places in `Coefficients.rows`.
    A multinomial term spans all the equations, and has the first as its `equation`.
    """

    name: str
    label: str
    positions: tuple[int, ...]
    equation: Equation
    factors: frozenset[str]

    def within(self, other: "WholeTerm") -> bool:
        """Whether the other is an interaction that contains it."""
        return self.equation == other.equation and self.factors < other.factors


@dataclass(frozen=True)
class TermTest:
    """The test's statistic and p value are NaN if there are too few clusters to make it."""

    term: WholeTerm
    test: Test


@dataclass(frozen=True, eq=False)
class TermTests(Result):
    method: Method
    rows: tuple[TermTest, ...]


@dataclass(frozen=True)
class Inflation:
    """Fox and Monette's (1992) generalized variance inflation factor, for `df` columns."""

    term: WholeTerm
    vif: float
    df: int

    @property
    def se_factor(self) -> float:
        """How many times as wide the intervals are, which compares terms of any size."""
        return float(self.vif ** (0.5 / self.df))


@dataclass(frozen=True, eq=False)
class Inflations(Result):
    rows: tuple[Inflation, ...]
