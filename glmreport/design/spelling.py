"""Refuse a text column whose levels would be accidents of typing."""

import numpy as np
import pandas as pd

from glmreport.errors import DataError

_MOST_NUMERIC_LEVELS = 10
_MOST_LEVELS_WITH_UNITS = 25  # Five-year age bands stay under this.
_SHOWN = 5
_NOT_ASCII = r"[^\x00-\x7f]"

# These patterns see text in lower case, without its spaces.
_MARKER = r"|\.+|-+|\?|na|n/a|n\.a\.|nan|<na>|#n/a|#(null|div/0|value|ref|num)!|#name\?"
_NUMBER = r"\(?[-+−]?[$€£]?[.,]?\d[\d.,'’]*(e[-+]?\d+)?[%€]?[-)]?"
_DATE = r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?-?[a-z]{3,9}-?\d{4})(t?\d\d?:.*)?"
_BAND = (
    r"\d+(\+|plus|(or|and|&)\D+|(-|–|to|or)\d+)\D*"
    r"|([<>≤≥]=?|(more|less|fewer|greater)than|over|under|above|below|atleast|upto)\d+\D*"
    r"|none|never|other"
)


def check_text_column(name: str, values: pd.Series) -> None:
    """Raise a DataError if the column's text should not be taken as levels.

    That is so when it holds missing-value markers, numbers, or one level spelt in several
    ways. A Categorical has been declared to hold levels, so they may look like numbers.
    """
    column = _Column(name, values)
    _check_markers(column)
    if not isinstance(values.dtype, pd.CategoricalDtype):
        _check_dates(column)
        _check_numbers(column)
    if not pd.api.types.is_numeric_dtype(column.distinct):
        _check_spellings(column)


class _Column:
    """A column's distinct values, so that the checks cost little however long it is."""

    def __init__(self, name: str, values: pd.Series) -> None:
        self.name = name
        self.code = f"data[{name!r}]"
        self.positions, distinct = pd.factorize(values)
        if isinstance(distinct, pd.CategoricalIndex):
            distinct = distinct.astype(distinct.categories.dtype)
        self.distinct = distinct
        self.as_levels = (
            f"If they are categories, say so: {self.code} = {self.code}.astype('category')."
        )
        self.counts = np.bincount(self.positions[self.positions >= 0], minlength=len(distinct))
        text = pd.Series(distinct.astype("str"))
        if text.str.contains(_NOT_ASCII).any():
            text = text.str.normalize("NFKC").str.casefold()
        self.keys = text.str.lower().str.replace("[\\s\u200b\ufeff\x00]+", "", regex=True)

    def matches(self, pattern: str) -> np.ndarray:
        return self.keys.str.fullmatch(f"(?:{pattern})").to_numpy(dtype=bool)

    def hardly_repeats(self) -> bool:
        """What tells measurements from levels in a column too short to have many of either."""
        return bool(len(self.counts) > max(3, self.counts.sum() / 2))

    def values(self, chosen: np.ndarray) -> list[object]:
        return list(self.distinct[np.flatnonzero(chosen)[:_SHOWN]].tolist())

    def show(self, chosen: np.ndarray) -> str:
        """The chosen values, each with its first rows, counted from 1."""
        shown = []
        for index, value in zip(np.flatnonzero(chosen), self.values(chosen), strict=False):
            rows = np.flatnonzero(self.positions == index) + 1
            more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
            noun = "rows" if len(rows) > 1 else "row"
            shown.append(f"{value!r} (data {noun} {', '.join(map(str, rows[:3]))}{more})")
        rest = int(chosen.sum()) - len(shown)
        return ", ".join(shown) + (f", and {rest:,} more" if rest else "")


def _check_markers(column: _Column) -> None:
    markers = column.matches(_MARKER)
    # Beside "+", a dash is a test result.
    if (column.keys == "+").any():
        markers = markers & ~column.matches("-+")
    if markers.any():
        raise DataError(
            f"Column {column.name!r} has {column.show(markers)}, which would be fitted as a level "
            f"but usually means a missing value. Make it missing with {column.code} = "
            f"{column.code}.mask({column.code}.isin({column.values(markers)})), or with missing= "
            "in read_data. If it is a real level, give it a fuller name."
        )


def _check_dates(column: _Column) -> None:
    dates = column.matches(_DATE)
    if dates.sum() > _MOST_NUMERIC_LEVELS or (dates.all() and column.hardly_repeats()):
        raise DataError(
            f"Column {column.name!r} holds dates stored as text, such as {column.show(dates)}. "
            "Convert them with pd.to_datetime, giving their format, and use a number such as the "
            f"days since the first. {column.as_levels}"
        )


def _check_numbers(column: _Column) -> None:
    numbers = column.matches(_NUMBER)
    words = ~numbers
    count = int(numbers.sum())
    many = count > _MOST_NUMERIC_LEVELS
    as_levels = column.as_levels

    if count and words.any():
        mostly = count > 1 and column.counts[numbers].sum() > column.counts[words].sum()
        # "0", "1", "2 or more" is a factor; 0.5, 1.25, "<0.1" is a measurement.
        banded = column.matches(_BAND)[words].all() and column.matches(r"\d+")[numbers].all()
        if (many and count > words.sum()) or (mostly and (many or not banded)):
            raise DataError(
                f"Column {column.name!r} holds numbers, but also {column.show(words)}. Correct "
                "those values, or make them missing with missing= in read_data or with "
                f"{column.code} = pd.to_numeric({column.code}, errors='coerce'). {as_levels}"
            )
    elif count:
        # Such a cell is what kept the column from being read as numbers, so it is shown first.
        odd = ~column.matches(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
        odd = odd | np.asarray(column.distinct.astype("str").str.contains(_NOT_ASCII))
        misspelt = (odd & ~column.matches(r"[$€£][\d.]+|[\d.]+[%€]")).any()
        measured = column.hardly_repeats() and column.matches(r".*\.\d*[1-9].*").any()
        if many or misspelt or measured:
            raise DataError(
                f"Column {column.name!r} holds numbers stored as text, such as "
                f"{column.show(odd if odd.any() else numbers)}. Write them as plain numbers and "
                f"convert them with {column.code} = pd.to_numeric({column.code}); for decimal "
                f"commas, give decimal=',' to read_data. Lists of ticked boxes need a column for "
                f"each box, as from {column.code}.str.get_dummies(','). {as_levels}"
            )
    if len(column.keys) > _MOST_LEVELS_WITH_UNITS:
        amounts = column.matches(r"[-+]?\d.*")
        if amounts.sum() > max(_MOST_LEVELS_WITH_UNITS, 0.9 * len(amounts)):
            raise DataError(
                f"Column {column.name!r} holds amounts stored as text, such as "
                f"{column.show(amounts)}. Convert them to plain numbers. {as_levels}"
            )


def _check_spellings(column: _Column) -> None:
    keys = column.keys.str.strip('"').str.rstrip(".")
    repeated = keys.duplicated(keep=False).to_numpy()
    if not repeated.any():
        return
    alike = (keys == keys[repeated].iloc[0]).to_numpy()
    usual = column.distinct[int(np.where(alike, column.counts, 0).argmax())]
    fix = {value: usual for value in column.values(alike) if value != usual}
    others = keys[repeated].nunique() - 1
    raise DataError(
        f"Column {column.name!r} spells one level in several ways, which differ only in case, "
        f"spacing, punctuation or how a letter is encoded: {column.show(alike)}. "
        + (f"The same goes for {others:,} more of its levels. " if others else "")
        + f"Merge them with {column.code} = {column.code}.astype(object).replace({fix!a}), or "
        "give them clearly different names if they are different groups."
    )
