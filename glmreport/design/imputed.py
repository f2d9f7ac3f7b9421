"""A variable in all of its imputations at once, and the rows from which a formula learns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array

_MOST_STACKED = 100_000  # rows


@dataclass(frozen=True, eq=False)
class Imputed:
    """`values` are the observed ones in order, and then those of each of the `m` imputations."""

    values: pd.Series
    missing: Array
    m: int

    @cached_property
    def _first(self) -> Array:
        return np.argsort(np.argsort(self.missing, kind="stable"))

    def completed(self, number: int) -> Any:
        places = self._first + self.missing * (number * self.missing.sum())
        plain = self.values.dtype != "category"
        return (self.values.to_numpy() if plain else self.values.array).take(places)

    def weights(self, of_rows: Array | None) -> Array:
        """For the `values`: a row's imputations share its weight."""
        own = np.ones(len(self.missing)) if of_rows is None else of_rows
        return np.append(own[~self.missing], np.tile(own[self.missing] / self.m, self.m))


def completed(frame: pd.DataFrame, imputed: Mapping[str, Imputed], number: int) -> pd.DataFrame:
    columns = {n: imputed[n].completed(number) if n in imputed else frame[n].values for n in frame}
    return pd.DataFrame(columns, frame.index, copy=False)


def stacked(frame: pd.DataFrame, imputed: Mapping[str, Imputed]) -> pd.DataFrame:
    """The rows of every imputation, so that a mean or a spline's knots are the same in all.

    A large sample gives a share of each, and its extremes, beyond which a spline has no value.
    """
    m = next(iter(imputed.values())).m
    step, layers = min(m, math.ceil(len(frame) * m / _MOST_STACKED)), []
    for number in range(m):
        own, kept = completed(frame, imputed, number), np.arange(len(frame)) % step == number % step
        for name in imputed if step > 1 else ():
            numbers = own[name].cat.codes if own[name].dtype == "category" else own[name]
            kept[[numbers.argmin(), numbers.argmax()]] = True
        layers.append(own[kept] if step > 1 else own)
    return pd.concat(layers, ignore_index=True)
