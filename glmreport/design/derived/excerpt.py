"""A few hundred rows of the predictors: enough to look for relations at a cost that is fixed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.frames import as_numbers

_SPARE_ROWS = 400
_FEWEST_UNUSUAL = 12
FEWEST_ROUNDED = 8  # Fewer distinct values are codes or counts, and not rounded measurements.


@dataclass(frozen=True)
class Rounding:
    """How coarsely a column was stored: to a multiple of `unit`, or to so many `digits`."""

    unit: float = 0
    digits: int | None = None

    @staticmethod
    def of(values: Array) -> "Rounding":
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) < FEWEST_ROUNDED:
            return Rounding()
        unit = unit_of(distinct)
        years = unit == 1 and distinct[0] >= 1_500 and distinct[-1] <= 2_200
        if years or (counts.min() == counts.max() and np.allclose(np.diff(distinct), unit)):
            return Rounding()  # an index, such as of time, is exact
        sizes = np.abs(distinct[distinct != 0])
        leading = sizes / 10 ** np.floor(np.log10(sizes))
        whole = _whole(leading * 10.0 ** np.arange(2, 7)[:, None], 1e-6)
        single = not unit and (distinct.astype(np.float32) == distinct).all()
        return Rounding(unit, 3 + int(whole.argmax()) if whole.any() else 7 if single else None)

    def error(self, values: Array) -> Array:
        """The most by which each value can differ from the number that was rounded."""
        if self.digits is None:
            return np.full(len(values), self.unit / 2)
        sizes = np.abs(values)
        sizes = np.where(sizes > 0, sizes, sizes[sizes > 0].min(initial=1))
        return np.maximum(self.unit, 10 ** (np.floor(np.log10(sizes)) + 1 - self.digits)) / 2


def _whole(rows: Array, slack: Array | float) -> Array:
    return (np.abs(rows - rows.round()) <= slack).all(axis=1)


def unit_of(distinct: Array) -> float:
    """The largest decimal number of which all the values are multiples, or 0."""
    scaled = distinct * 10.0 ** np.arange(9)[:, None]
    # Single precision, as in Stata's files, leaves a decimal slightly off.
    whole = _whole(scaled, np.minimum(1.2e-7 * np.abs(scaled), 0.01))
    whole &= np.abs(scaled).max(axis=1) < 1e13
    if not whole.any():
        return 0
    places = int(whole.argmax())
    return float(np.gcd.reduce(scaled[places].round().astype(np.int64)) / 10**places)


def evenly_spaced(distinct: Array) -> bool:
    """Whether most values are one step apart, as ages in years are, however they were scaled."""
    gaps = np.diff(distinct)
    return bool(np.isclose(gaps, gaps.min()).mean() > 0.5)


def named_after(name: str, source: str) -> bool:
    """As "age2", "log_age" and "highDose" are; but "x12" is not named after "x1"."""
    tail = r"(?!\d)" if source[-1:].isdigit() else ""
    edge = r"(?<![^\W_])" if len(source) < 3 else ""
    return re.search(f"{edge}{re.escape(source)}{tail}", name, re.IGNORECASE) is not None


def _count_distinct(values: Array) -> int:
    if values.dtype.kind not in "iuf":
        return len(pd.unique(values))
    ordered = np.sort(values)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


@lru_cache(8)
def _at_random(count: int, size: int) -> Array:
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


class Excerpt:
    """`full` has every row and `rows` the chosen ones. `factors` are used by their levels."""

    def __init__(self, frame: pd.DataFrame, names: Sequence[str], factors: Collection[str]) -> None:
        self.full = {name: as_numbers(frame[name]) for name in names}
        self.factors = set(factors)
        self.places = self._choose(len(frame))
        self.rows = {name: np.asarray(own.values[self.places]) for name, own in self.full.items()}
        self.distinct = {name: _count_distinct(values) for name, values in self.rows.items()}
        #: The numeric variables that vary, apart from codes for three or more levels.
        self.numbers = [
            name
            for name, values in self.rows.items()
            if values.dtype.kind in "iufb" and self.distinct[name] > 1
            if name not in self.factors or self.distinct[name] == 2
        ]
        self._roundings: dict[str, Rounding] = {}

    def _choose(self, count: int) -> Array:
        size = _SPARE_ROWS + len(self.full)
        if count <= 2 * size:
            return np.arange(count)
        chosen = [_at_random(count, size)]
        # A rare dummy, and any product with it, would otherwise look constant.
        for values in (v.to_numpy() for v in self.full.values() if v.dtype.kind in "iufb"):
            own = values[chosen[0]]
            usual = np.sort(own)[size // 2]
            if (own != usual).sum() < _FEWEST_UNUSUAL:
                unusual = np.flatnonzero(values != usual)
                chosen.append(unusual[:: len(unusual) // _FEWEST_UNUSUAL or 1])
        return np.unique(np.concatenate(chosen)) if len(chosen) > 1 else chosen[0]

    def __len__(self) -> int:
        return len(self.places)

    def matrix(self, names: Sequence[str]) -> Array:
        return np.array([self.rows[name] for name in names], dtype=float).reshape(-1, len(self)).T

    def rounding(self, name: str) -> Rounding:
        if name not in self._roundings:
            self._roundings[name] = Rounding.of(self.rows[name].astype(float))
        return self._roundings[name]

    @cached_property
    def amounts(self) -> list[str]:
        """The numeric variables with more than two values."""
        return [name for name in self.numbers if self.distinct[name] > 2]


def ranked(values: Array) -> Array:
    """Each column's ranks. SciPy's would cost a third of a second, to import scipy.stats."""
    columns = values.reshape(len(values), -1).T
    ranks = np.empty(columns.shape)
    for own, column, order in zip(ranks, columns, columns.argsort(axis=1), strict=True):
        ordered = column[order]
        own[order] = ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right") + 1
    return ranks.T.reshape(values.shape) / 2


def standardized(matrix: Array) -> Array:
    """Columns with a mean of 0 and a length of 1, unless they are constant."""
    centred = matrix - matrix.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, 1)
