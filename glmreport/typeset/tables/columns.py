"""A table's columns, and those that a bare data frame suggests."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import pandas as pd

from glmreport.errors import DataError
from glmreport.typeset.notation import notation
from glmreport.typeset.numbers import decimals_for, number, p_value
from glmreport.typeset.text import italic, plain

_P_VALUE = re.compile(r"p|p[ ._-]?val(ue)?s?|pr?\(?>\|?[a-z]+\|?\)?", re.IGNORECASE)
_NAME_LIKE = re.compile(r"(.*[ _])?(year|id)", re.IGNORECASE)
_SYMBOLS = {"b", "B", "d", "df", "F", "M", "Mdn", "n", "N", "OR", "p", "r", "SD", "SE", "t", "z"}
# Rounding error, such as 1e-9 for a true zero, should not stretch a whole column.
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Column:
    """One column of a table. `label`, `spanner` and text values are marked strings.

    `values` are numbers, text, or None or NaN for a blank. `format` prints a number (by default to
    two decimals, or more where two would hide a value); text is printed as it is. Neighbours with
    the same `spanner` share it; a trailing space keeps two like-named spanners apart.
    """

    id: str
    label: str
    values: Sequence[Any]
    spanner: str = ""
    format: Callable[[Any], str] | None = None
    align: Literal["number", "left", "center"] = "number"

    def data(self) -> pd.Series:
        """The values without their marks, with numbers left as numbers."""
        values = [plain(value) if isinstance(value, str) else value for value in self.values]
        return pd.Series(values, dtype=object).infer_objects()

    def printer(self) -> Callable[[Any], str]:
        decimals = decimals_for(filter(_is_number, self.values), most=_MOST_DECIMALS)

        @notation().in_force()  # since a `GT` formats its cells only when it is shown
        def printed(value: Any) -> str:
            if isinstance(value, str):
                return value
            if _is_missing(value):
                return ""
            if self.format is not None:
                return self.format(value)
            return number(value, decimals) if _is_number(value) else str(value)

        return printed


def unique(names: Iterable[str]) -> list[str]:
    """The names, with a number after each one that repeats.

    >>> unique(["a", "b", "a"])
    ['a', 'b', 'a 2']
    """
    taken: dict[str, None] = {}
    for name in names:
        choice, count = name, 1
        while choice in taken:
            count += 1
            choice = f"{name} {count}"
        taken[choice] = None
    return list(taken)


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """The frame's index, where it says anything, and then its columns."""
    if frame.columns.empty:
        raise DataError("The table has no columns. Pass a data frame with at least one.")
    index = frame.index
    counts_rows = index.names == [None] and index.equals(pd.RangeIndex(len(index)))
    levels = [] if counts_rows else [index.get_level_values(k) for k in range(index.nlevels)]
    names = [("" if level.name is None else level.name,) for level in levels]
    names += [name if isinstance(name, tuple) else (name,) for name in frame.columns]
    # A cross-tabulation names its columns as a whole.
    over_all = "" if frame.columns.name is None else str(frame.columns.name)
    parts = [[str(part) for part in name if part != ""] or [""] for name in names]
    ids = unique("_".join(words) or "index" for words in parts)

    columns = []
    for depth, level in enumerate(levels):
        labels = [_label(value) for value in level]
        if depth < len(levels) - 1:
            keys = [key[: depth + 1] for key in index]
            labels = [x if k == 0 or keys[k] != keys[k - 1] else "" for k, x in enumerate(labels)]
        columns.append(Column(ids[depth], parts[depth][-1], labels, align="left"))
    for place, (_, values) in enumerate(frame.items(), start=len(levels)):
        *above, label = parts[place]
        columns.append(column_of(ids[place], label, values, ", ".join(above) or over_all))
    return columns


def column_of(id: str, label: str, series: pd.Series, spanner: str = "") -> Column:
    """A column whose format suits its values and its name."""
    values = [None if _is_missing(value) else value for value in series.tolist()]
    numbers: list[Any] = [value for value in values if _is_number(value)]
    heading = italic(label) if label in _SYMBOLS else label
    if not numbers:
        texts = [None if value is None else _label(value) for value in values]
        figures = all(re.fullmatch(r"[\W\d]*", text or "") for text in texts)
        return Column(id, heading, values, spanner, _label, "number" if figures else "left")

    whole = all(float(value).is_integer() for value in numbers)
    decimals = 0 if whole else decimals_for(numbers, most=_MOST_DECIMALS)
    is_p = bool(_P_VALUE.fullmatch(label)) and all(0 <= value <= 1 for value in numbers)
    is_name = whole and bool(_NAME_LIKE.fullmatch(label))

    def printed(value: Any) -> str:
        if is_name or not _is_number(value):
            return _label(value)
        return p_value(value) if is_p else number(value, decimals)

    return Column(
        id, notation().p_heading if is_p and label == "p" else heading, values, spanner, printed
    )


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not pd.isna(value)


def _label(value: Any) -> str:
    """A value that names something, and so is neither rounded nor given commas."""
    if _is_missing(value):
        return ""
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    if _is_number(value):
        return (f"{value:.15g}" if isinstance(value, float) else str(value)).replace("-", "−")
    return str(value)
