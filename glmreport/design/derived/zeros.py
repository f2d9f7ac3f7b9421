"""Find structural zeros: a predictor that is 0 wherever another rules it out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmreport.design import Array, native
from glmreport.design.derived.dummies import log_chance_apart
from glmreport.design.derived.excerpt import Excerpt
from glmreport.design.derived.thresholds import MOST_LEVELS, log_chance_of_end_run
from glmreport.design.quoting import as_code
from glmreport.design.rules import Condition
from glmreport.errors import SpecificationError

_CHANCE = np.log(1e-6)
_NEAR = 25  # rows that show how common the variable is just past a threshold


@dataclass(frozen=True)
class StructuralZero:
    """`name` is 0 in every row that meets the condition, as cigarettes are for nonsmokers."""

    name: str
    where: Condition

    def error(self, frame: pd.DataFrame) -> SpecificationError:
        """`frame` holds the fitted rows."""
        source, met = self.where.name, self.where(frame)
        code, rest = as_code(source), frame[source][~met].sort_values()
        if self.where.levels:
            rule = f"is {' or '.join(map(repr, self.where.levels))}"
            test = " * ".join(f"({code} != {level!r})" for level in self.where.levels)
        elif self.where.low == -np.inf:
            rule, test = f"is below {rest.min():g}", f"({code} >= {rest.min():g})"
        else:
            rule, test = f"is above {rest.max():g}", f"({code} <= {rest.max():g})"
        return SpecificationError(
            f"{self.name!r} is always 0 where {source!r} {rule}, so this prediction is for a row "
            f"that is unlike any in the data, and that perhaps cannot exist. "
            f"Add at={{{self.name!r}: 0}} or at={{{source!r}: "
            f"{native(rest.iloc[len(rest) // 2])!r}}}, or write I({as_code(self.name)} * {test}) "
            f"in the formula in place of {self.name!r}. The coefficients are not affected."
        )


def structural_zeros(excerpt: Excerpt) -> Iterator[StructuralZero]:
    names = [name for name in excerpt.numbers if np.mean(excerpt.rows[name] == 0) > 0.05]
    if not names:
        return
    marks = excerpt.matrix(names) != 0
    shares = marks.mean(axis=0)
    # Dummies that rule each other out are the codes of one factor, and are set together.
    amounts = np.flatnonzero(np.isin(names, excerpt.amounts))
    for source, values in excerpt.rows.items():
        if excerpt.distinct[source] <= MOST_LEVELS and len(amounts):
            rates = pd.DataFrame(marks[:, amounts]).groupby(values).mean()
            places, find = amounts[(rates == 0).any()], _at_levels
        elif source in excerpt.amounts and excerpt.distinct[source] > MOST_LEVELS:
            chances = log_chance_of_end_run(marks[values.argsort()], shares)
            places, find = np.flatnonzero(chances < _CHANCE), _past_threshold
        else:
            continue
        for name in (names[place] for place in places if names[place] != source):
            for condition in find(source, excerpt.full[source], excerpt.full[name].to_numpy()):
                yield StructuralZero(name, condition)


def _at_levels(source: str, values: pd.Series, own: Array) -> Iterator[Condition]:
    """Something that only grows rarer from level to level is not ruled out."""
    marks = own != 0
    rates = pd.Series(marks).groupby(values.to_numpy()).mean()
    condition = Condition(source, tuple(rates.index[rates == 0].tolist()))
    if condition.levels and rates[rates > 0].min() > 0.25:
        met = condition({source: values}).sum()
        if log_chance_apart(met, marks.sum(), len(marks)) < _CHANCE:
            yield condition


def _past_threshold(source: str, values: pd.Series, own: Array) -> Iterator[Condition]:
    """The variable must be as common just past the threshold as it is far from it."""
    marks, is_dummy = own != 0, np.isin(own, (0, 1)).all()
    for sign in (1, -1):
        x = sign * values.to_numpy(float)
        start = x[marks].min()
        rest = marks[x >= start][x[x >= start].argsort(kind="stable")]
        near, far = rest[:_NEAR].mean(), rest[len(rest) // 2 :].mean()
        # Rows that share a value may be one site or one year, so they count once.
        chance = len(np.unique(x[x < start])) * np.log1p(-min(near, 0.99))
        # A dummy that ends up at 1 in every row may only be rising steeply.
        saturates = far > 0.9 and is_dummy
        # One that goes with only a few of the values has no threshold, just a highest value.
        spread = pd.Series(marks[x >= start]).groupby(x[x >= start]).mean().mean()
        is_even = len(rest) > 2 * _NEAR and min(near, spread) >= 0.7 * far
        if is_even and not saturates and chance < _CHANCE:
            edge = start - 0.01 * x.std()  # which leaves room for the small step of a slope
            yield Condition(source, high=edge) if sign > 0 else Condition(source, low=-edge)
