"""What the screens show of each column of the data."""

import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from glmreport.app.choices import Value, Variable
from glmreport.data.names import Names
from glmreport.design import Array, native

MOST_LEVELS = 30
_BARS = 20


class Level(NamedTuple):
    value: Value
    words: str
    rows: int


@dataclass(frozen=True)
class Numbers:
    low: float
    high: float
    mean: float
    sd: float
    skew: float
    whole: bool
    zeros: int


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    #: Text has too many values to be categories.
    kind: Literal["number", "categories", "text", "date"]
    present: int
    missing: int
    distinct: int
    #: Every value, if they are few; or else any words that stray among numbers.
    levels: tuple[Level, ...] = ()
    numbers: Numbers | None = None
    bars: tuple[int, ...] = ()
    #: Whether the file's order of the levels is known to run from low to high.
    ordered: bool = False
    #: The values that the file has words for, however many others there are.
    labelled: tuple[Level, ...] = ()
    #: The user's missing codes as values, how many rows have them, and those that none can have.
    codes: tuple[Value, ...] = ()
    coded: int = 0
    absent: tuple[Value, ...] = ()

    @property
    def values(self) -> list[Value]:
        return [level.value for level in self.levels]

    @property
    def grouped(self) -> bool:
        """Whether results show it as groups, and not along an axis."""
        return self.kind != "number" or self.distinct <= 2

    def with_codes(self, typed: Iterable[Value]) -> "Column":
        """A code may be typed as its label."""
        values = {own.words.casefold(): own.value for own in self.labelled}
        codes = tuple(
            values.get(own.casefold(), own) if isinstance(own, str) else own for own in typed
        )
        return replace(self, codes=codes, absent=tuple(c for c in codes if not self._may_have(c)))

    def _may_have(self, value: Value) -> bool:
        if self.distinct <= MOST_LEVELS:
            return str(value) in map(str, self.values)
        if self.numbers:
            return not isinstance(value, str) and self.numbers.low <= value <= self.numbers.high
        return True

    def chosen(self, variable: Variable) -> "Column":
        """With the user's words, type and order in place of the file's."""
        levels = [
            own._replace(words=variable.words.get(str(own.value), "").strip() or own.words)
            for own in self.levels
        ]
        kind = variable.kind if variable.kind and self.numbers and levels else self.kind
        if kind == "categories":
            places = {value: place for place, value in enumerate(variable.order)}
            levels.sort(key=lambda own: places.get(own.value, len(places)))
        label = variable.label.strip() or self.label
        return replace(self, label=label, kind=kind, levels=tuple(levels))


Columns = Mapping[str, Column]


def columns_of(data: pd.DataFrame, wanted: Container[str] | None = None) -> dict[str, Column]:
    labels, levels, names = data.attrs["labels"], data.attrs["levels"], Names.of(data)
    uses, bare, found = Counter(labels.values()), pd.DataFrame(data), {}
    bare.attrs = {}  # which pandas would copy for each column
    ranked: dict[Any, bool] = {}  # a survey's many items share a few scales
    for name in (n for n in bare if isinstance(n, str) and (wanted is None or n in wanted)):
        label, values = labels.get(name, ""), bare[name]
        label = f"{label} ({name})" if label and uses[label] > 1 else label
        found[name] = column = _column(name, label, values, levels.get(name, {}))
        if values.dtype == "category" and values.dtype.ordered:
            scale = names.codebook.order_is_assumed(name), *(own.words for own in column.levels)
            if scale not in ranked:
                ranked[scale] = _is_ranked(name, values, names)
            found[name] = replace(column, ordered=ranked[scale])
    return found


def _column(name: str, label: str, cells: pd.Series, words: Mapping[Any, str]) -> Column:
    try:
        codes, distinct = cells.factorize(sort=True)
    except TypeError:  # cells that hold lists
        codes, distinct = cells.astype(str).factorize()
    counts, values = np.bincount(codes[codes >= 0]), np.asarray(distinct)
    present, kind = int(counts.sum()), pd.api.types.infer_dtype(values)
    column = Column(name, label, "text", present, len(cells) - present, len(counts))
    if kind.startswith(("date", "time", "period")):
        return replace(column, kind="date")
    worded = pd.Index(values).isin(list(words))
    column = replace(column, labelled=tuple(_levels(values[worded], counts[worded], words)))
    numeric = kind in ("integer", "floating", "mixed-integer-float", "decimal")
    if len(counts) <= MOST_LEVELS:
        levels, bars = tuple(_levels(values, counts, words)), tuple(counts.tolist())
        column = replace(column, kind="categories", levels=levels, bars=bars)
    elif not numeric:
        strays = pd.isna(pd.to_numeric(pd.Series(values).astype(str), errors="coerce")).to_numpy()
        if strays.sum() < 10:
            return replace(column, levels=tuple(_levels(values[strays], counts[strays], {})))
    if not numeric or not (finite := np.isfinite(values.astype(float))).any():
        return column
    x, counts = values.astype(float)[finite], counts[finite]
    column = replace(column, numbers=(numbers := _numbers(x, counts)))
    if cells.dtype == "category" and column.levels:
        return column
    bins = min(int(numbers.high - numbers.low) + 1, _BARS) if numbers.whole else _BARS
    bars = tuple(np.histogram(x, bins, weights=counts)[0].tolist())
    return replace(column, kind="text" if cells.dtype == "category" else "number", bars=bars)


def _numbers(x: Array, counts: Array) -> Numbers:
    n = counts.sum()
    mean = counts @ x / n
    sd = np.sqrt(counts @ (x - mean) ** 2 / max(n - 1, 1))
    skew = counts @ ((x - mean) / (sd or 1)) ** 3 / n
    whole, zeros = bool((x % 1 == 0).all()), int(counts[x == 0].sum())
    return Numbers(
        float(x.min()), float(x.max()), float(mean), float(sd), float(skew), whole, zeros
    )


def _levels(values: Array, counts: Array, words: Mapping[Any, str]) -> Iterator[Level]:
    for value, count in zip(map(native, values), counts.tolist(), strict=True):
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        if isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value)):
            yield Level(value, words.get(value, ""), count)


def _is_ranked(name: str, values: pd.Series, names: Names) -> bool:
    """`fit` warns of an order that it only assumes."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        names.check_order(name, values)
    return not caught
