"""What the screens show of each column of the data."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from glmreport.app.choices import Value, Variable
from glmreport.data.names import Names
from glmreport.design import frames, native

MOST_LEVELS = 30
_BARS = 20


@dataclass(frozen=True)
class Level:
    value: Value
    words: str
    count: int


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

    @property
    def values(self) -> list[Value]:
        return [level.value for level in self.levels]

    @property
    def grouped(self) -> bool:
        """Whether results show it as groups, and not along an axis."""
        return self.kind != "number" or self.distinct <= 2

    def chosen(self, variable: Variable) -> "Column":
        """With the user's words, type and order in place of the file's."""
        levels = [
            replace(own, words=variable.words.get(str(own.value), "").strip() or own.words)
            for own in self.levels
        ]
        kind = variable.kind if variable.kind and self.numbers and levels else self.kind
        if kind == "categories":
            places = {value: place for place, value in enumerate(variable.order)}
            levels.sort(key=lambda own: places.get(own.value, len(places)))
        label = variable.label.strip() or self.label
        return replace(self, label=label, kind=kind, levels=tuple(levels))


Columns = Mapping[str, Column]


def columns_of(data: pd.DataFrame) -> dict[str, Column]:
    labels, levels, names = data.attrs["labels"], data.attrs["levels"], Names.of(data)
    uses, bare, found = Counter(labels.values()), pd.DataFrame(data), {}
    bare.attrs = {}  # which pandas would copy for each column
    for name in (name for name in bare if isinstance(name, str)):
        label = labels.get(name, "")
        label = f"{label} ({name})" if label and uses[label] > 1 else label
        found[name] = _column(name, label, bare[name], levels.get(name, {}), names)
    return found


def _column(name: str, label: str, every: pd.Series, words: Mapping, names: Names) -> Column:
    values = every.dropna()
    try:
        counts = values.value_counts(sort=False)
        counts = counts[counts > 0].sort_index()
    except TypeError:  # cells that hold lists, or values of several types
        values = values.astype(str)
        counts = values.value_counts()
    column = Column(name, label, "text", len(values), len(every) - len(values), len(counts))
    if pd.api.types.infer_dtype(counts.index.to_numpy()).startswith(("date", "time", "period")):
        return replace(column, kind="date")
    categorical, numbers = values.dtype == "category", frames.as_numbers(values)
    if len(counts) <= MOST_LEVELS:
        ordered = categorical and values.cat.ordered and _is_ranked(name, values, names)
        levels, bars = tuple(_levels(counts, words)), tuple(counts.tolist())
        column = replace(column, kind="categories", levels=levels, bars=bars, ordered=ordered)
    elif numbers.dtype.kind not in "iuf":
        strays = counts[pd.to_numeric(counts.index.astype(str), errors="coerce").isna()]
        return replace(column, levels=tuple(_levels(strays, {})) if len(strays) < 10 else ())
    if numbers.dtype.kind not in "iuf" or not np.isfinite(x := numbers.to_numpy(float)).any():
        return column
    x = x[np.isfinite(x)]
    sd, skew = np.nan_to_num([pd.Series(x).std(), pd.Series(x).skew()]).tolist()
    low, high, mean = float(x.min()), float(x.max()), float(x.mean())
    summary = Numbers(low, high, mean, sd, skew, bool((x % 1 == 0).all()), int((x == 0).sum()))
    bars = column.bars or tuple(np.histogram(x, _BARS)[0].tolist())
    return replace(
        column, kind=column.kind if categorical else "number", numbers=summary, bars=bars
    )


def _levels(counts: pd.Series, words: Mapping[Any, str]) -> Iterator[Level]:
    for value, count in counts.items():
        value = native(value)
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        if isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value)):
            yield Level(value, words.get(value, ""), int(count))


def _is_ranked(name: str, values: pd.Series, names: Names) -> bool:
    """`fit` warns of an order that it only assumes."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        names.check_order(name, values)
    return not caught
