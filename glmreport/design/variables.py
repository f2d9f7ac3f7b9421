"""A variable on its raw scale, as the model saw it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array, native
from glmreport.design.imputed import Imputed
from glmreport.design.levels import comparable, is_date
from glmreport.errors import SpecificationError, unknown


@dataclass(frozen=True, eq=False)
class Variable:
    """`steps` has a value on each step, for a number that enters the model through steps alone.

    `values` has one for each row. Its summaries allow for the rows' sampling `weights`, and take
    in every imputation.
    """

    name: str
    values: pd.Series
    is_factor: bool = False
    steps: tuple[Any, ...] = ()
    weights: Array | None = None
    imputed: Imputed | None = None

    @cached_property
    def numbers(self) -> Array:
        return self.values.to_numpy(dtype=float)

    @property
    def _every(self) -> Array:
        return self.imputed.values.to_numpy(dtype=float) if self.imputed else self.numbers

    @property
    def _weights(self) -> Array | None:
        return self.imputed.weights(self.weights) if self.imputed else self.weights

    @cached_property
    def categorical(self) -> bool:
        """Whether it is held at a level and not at its mean: a factor, a Boolean or 0/1."""
        if self.is_factor or self.values.dtype.kind not in "iuf":
            return True
        return self.span == (0, 1) and self.two_valued

    @cached_property
    def two_valued(self) -> bool:
        return bool(((self._every == self.span[0]) | (self._every == self.span[1])).all())

    @property
    def binary(self) -> bool:
        return self.categorical and len(self.levels) == 2

    @property
    def discrete(self) -> bool:
        """Whether it is shown as groups and not along an axis."""
        return self.categorical or self.two_valued

    @cached_property
    def counts(self) -> pd.Series:
        values = self.imputed.values if self.imputed else self.values
        if (weights := self._weights) is None:
            codes, levels = pd.factorize(values, sort=True)
            return pd.Series(np.bincount(codes[codes >= 0]), levels)
        counts = pd.Series(weights).groupby(values.values, observed=True).sum().round(9)
        return counts[counts > 0]

    @cached_property
    def levels(self) -> tuple[Any, ...]:
        return tuple(native(level) for level in self.counts.index)

    @cached_property
    def span(self) -> tuple[float, float]:
        return float(self._every.min()), float(self._every.max())

    @cached_property
    def mean(self) -> float:
        return float(np.average(self._every, weights=self._weights))

    @cached_property
    def sd(self) -> float:
        if (weights := self._weights) is None:
            return float(self.numbers.std(ddof=1))
        count, squares = len(self.values), (self._every - self.mean) ** 2
        return float(np.sqrt(np.average(squares, weights=weights) * count / (count - 1)))

    def percentiles(self, places: list[float], above: float = -np.inf) -> list[float]:
        """Of the values that lie `above` some one."""
        if (weights := self._weights) is None:
            values = self.numbers[self.numbers > above]
            return list(np.percentile(values, places, method="nearest").tolist())
        order = np.argsort(self._every)
        order = order[self._every[order] > above]
        below = np.cumsum(weights[order]) / weights[order].sum()
        return list(self._every[order[np.searchsorted(below, np.divide(places, 100))]].tolist())

    @cached_property
    def whole(self) -> bool:
        return bool((self._every == self._every.round()).all())

    @cached_property
    def typical(self) -> Any:
        if not self.categorical:
            return self.mean
        # A tie goes by the levels' names, so that the choice of a reference cannot settle it.
        counts = self.counts.to_numpy()
        return native(min(self.counts.index[counts == counts.max()], key=str))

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
