"""A variable as a reader meets it: its words, its values and their spread."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from glmreport.typeset.english import aside
from glmreport.typeset.numbers import number

#: A variable within these bounds is taken for a calendar year.
YEARS = (1_500, 2_200)


def decimals_for_spread(sd: float) -> int:
    """Two, or as many as show two digits of an SD."""
    return min(max(2, 1 - math.floor(math.log10(sd))), 12) if sd > 0 else 2


@dataclass(frozen=True)
class Spread:
    low: float
    high: float
    mean: float
    sd: float


@dataclass(frozen=True)
class Unit:
    """The increase to which a coefficient refers, and the words that follow "per"."""

    size: float = 1
    words: str = "unit"
    #: "given" is by `per=`, and "chosen" is in place of a 1 that could not be read.
    source: Literal["default", "formula", "given", "chosen"] = field(
        default="default", compare=False
    )


@dataclass(frozen=True)
class Measure:
    """A label such as "age (years)" in its parts: "age", "{} year" and "{} years"."""

    quantity: str
    one: str
    several: str

    def of(self, amount: str, is_difference: bool = False) -> str:
        if is_difference and self.several == "{}%":
            return f"{amount} percentage points"
        text = (self.one if amount == "1" else self.several).format(amount)
        return text.replace("$−", "−$")


@dataclass(frozen=True)
class Variable:
    """`levels` are given for one that is shown as groups, and `spread` for one that is a number."""

    name: str
    label: str
    #: Whether the label came from the user or the file, and not from the name.
    labelled: bool = False
    words: Mapping[Any, str] = field(default_factory=dict)
    levels: tuple[Any, ...] = ()
    spread: Spread | None = None
    unit: Unit = Unit()
    categorical: bool = False
    #: Where it is held by default: 0 if another variable's typical value rules out the rest.
    held_at: Literal["mean", "mode", "tied mode", "zero"] = "mean"
    measure: Measure | None = None
    #: Whether one cluster can have several of its levels.
    within: bool = False
    #: The labels of the columns that follow from it, and so move with it.
    derived: tuple[str, ...] = ()

    @property
    def continuous(self) -> bool:
        return self.spread is not None and not self.levels

    def outside(self, value: Any) -> bool:
        return self.spread is not None and not self.spread.low <= value <= self.spread.high

    def worded(self, value: Any) -> str | None:
        """The words for a value, if there are any."""
        return self.words.get(value) or (value if isinstance(value, str) else None)

    def amount(self, value: float) -> str:
        """A number, with the decimals that the variable's spread needs."""
        assert self.spread is not None
        is_whole = float(value).is_integer() or (self.spread.sd >= 500 and abs(value) >= 100)
        text = number(value, 0 if is_whole else decimals_for_spread(self.spread.sd))
        is_year = YEARS[0] <= self.spread.low <= self.spread.high <= YEARS[1]
        return text.replace(",", "") if is_year and not self.measure else text

    def level(self, value: Any) -> str:
        """A value as a heading or a legend shows it."""
        words = self.worded(value)
        if words is not None and not self.continuous:
            return words
        if isinstance(value, bool) or not isinstance(value, int | float):
            return str(value)
        if self.spread is None:
            return f"{value:.10g}".replace("-", "−", value < 0)
        return self.amount(value) + aside(words or "")

    def measured(self, amount: str) -> str:
        """A printed value, with the unit that the label ends in."""
        return self.measure.of(amount) if self.measure else amount

    def quoted(self, value: Any) -> str:
        """A value in running text, in quotation marks if it is words."""
        text = self.level(value)
        return f"“{text}”" if self.worded(value) and not self.continuous else text
