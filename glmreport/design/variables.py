"""A variable on its raw scale, as the model saw it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array, native
from glmreport.design.levels import comparable, is_date
from glmreport.errors import SpecificationError, unknown


@dataclass(frozen=True, eq=False)
class Variable:
    """`steps` has a value on each step, for a number that enters the model through steps alone."""

    name: str
    values: pd.Series
    is_factor: bool = False
    steps: tuple[Any, ...] = ()

    @cached_property
    def numbers(self) -> Array:
        return self.values.to_numpy(dtype=float)

    @cached_property
    def categorical(self) -> bool:
        """Whether it is held at a level and not at its mean: a factor, a Boolean or 0/1."""
        if self.is_factor or self.values.dtype.kind not in "iuf":
            return True
        return self.span == (0, 1) and self.two_valued

    @cached_property
    def two_valued(self) -> bool:
        return bool(((self.numbers == self.span[0]) | (self.numbers == self.span[1])).all())

    @property
    def discrete(self) -> bool:
        """Whether it is shown as groups and not along an axis."""
        return self.categorical or self.two_valued

    @cached_property
    def counts(self) -> pd.Series:
        counts = self.values.value_counts(sort=False).sort_index()
        return counts[counts > 0]

    @cached_property
    def levels(self) -> tuple[Any, ...]:
        return tuple(native(level) for level in self.counts.index)

    @cached_property
    def span(self) -> tuple[float, float]:
        return float(self.numbers.min()), float(self.numbers.max())

    @cached_property
    def mean(self) -> float:
        return float(self.numbers.mean())

    @cached_property
    def sd(self) -> float:
        return float(self.numbers.std(ddof=1))

    @cached_property
    def whole(self) -> bool:
        return bool((self.numbers == self.numbers.round()).all())

    @cached_property
    def typical(self) -> Any:
        if not self.categorical:
            return self.mean
        # A tie goes by the levels' names, so that the choice of a reference cannot settle it.
        return native(min(self.counts.index[self.counts == self.counts.max()], key=str))

    def checked(self, value: Any) -> Any:
        """`value` as the data hold it, or an error if the variable cannot take it."""
        value = native(value)
        number = isinstance(value, int | float) and bool(np.isfinite(value))
        if not self.is_factor and self.values.dtype.kind in "iuf":
            if number:
                return value
            raise SpecificationError(f"{self.name!r} is numeric, so it cannot be {value!r}.")
        for level in self.levels:
            if comparable(level) == comparable(value) or (is_date(level) and str(level) == value):
                return level
        shown = [str(level) if is_date(level) else level for level in self.levels]
        raise unknown(f"level of {self.name!r} called", value, shown)

    def outside(self, value: Any) -> bool:
        """Whether a value lies outside the observed range."""
        numeric = not self.is_factor and self.values.dtype.kind in "iuf"
        return numeric and not self.span[0] <= value <= self.span[1]
