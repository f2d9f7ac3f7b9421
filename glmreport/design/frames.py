"""A private, plainly typed copy of the columns that a model uses."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design.expression import Expression, Syntax
from glmreport.design.levels import as_dates, in_numeric_order
from glmreport.design.spelling import check_text_column
from glmreport.errors import DataError, SpecificationError, listing, n_rows, unknown

MOST_LEVELS = 500
MOST_EXPANDED_ROWS = 20_000_000


def column_names(data: Any) -> list[Any]:
    if not hasattr(data, "columns"):
        is_list = isinstance(data, list | tuple)
        raise SpecificationError(
            f"The data must be a pandas or polars DataFrame, not a {type(data).__name__}. "
            + (
                "Join imputed ones with imputed(frames)."
                if is_list
                else "Read a file with read_data(path)."
            )
        )
    return data.columns.tolist() if isinstance(data, pd.DataFrame) else list(data.columns)


def select(data: Any, names: Iterable[str]) -> pd.DataFrame:
    """The named columns of a pandas or polars frame, in its own order, indexed by position."""
    wanted, known = list(dict.fromkeys(names)), column_names(data)
    for name in wanted:
        if name not in known:
            raise unknown("variable", name, known)
        if known.count(name) > 1:
            raise DataError(
                f"The data have {known.count(name)} columns named {name!r}; rename them."
            )
    places = sorted(map(known.index, wanted))  # a column derived by hand follows its sources
    is_pandas = isinstance(data, pd.DataFrame)
    chosen = (
        data.take(places, axis=1) if is_pandas else data[[known[k] for k in places]].to_pandas()
    )
    chosen = chosen.reset_index(drop=True)
    chosen.attrs = {}
    return chosen


def with_rows(frame: pd.DataFrame) -> pd.DataFrame:
    if not len(frame):
        raise DataError("The data have no rows. Check any filter that made them.")
    return frame


def complete_rows(frame: pd.DataFrame) -> pd.DataFrame:
    missing = with_rows(frame).isna()
    keep = ~missing.to_numpy().any(axis=1)
    if not keep.any():
        worst = missing.sum().idxmax()
        cause = f": {worst!r} is missing in {missing[worst].sum():,} of them"
        raise DataError(f"None of the {len(frame):,} rows is complete{cause}.")
    return frame if keep.all() else frame[keep]


def plain_column(name: str, values: pd.Series) -> pd.Series:
    """A copy of complete values as NumPy numbers, or as a categorical of the levels in use."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        kind = pd.api.types.infer_dtype(values)
        if kind == "integer":
            return pd.Series(values.to_numpy(np.int64), values.index, name=values.name, copy=True)
        if kind in ("floating", "mixed-integer-float", "decimal"):
            numbers = values.to_numpy(dtype=float, copy=True)
            if infinite := int(np.isinf(numbers).sum()):
                raise DataError(f"{name!r} is infinite in {n_rows(infinite)}. Correct or drop it.")
            return pd.Series(numbers, values.index, name=values.name, copy=False)
        if _holds_dates(values):
            raise DataError(
                f"{name!r} holds dates or times. Turn it into a number, such as days, or write "
                f"C({name}) to make each a level."
            )
        values = values.astype(bool if kind == "boolean" else str)
    levels = values.astype("category").cat.remove_unused_categories()
    if levels.cat.categories.inferred_type == "string":
        check_text_column(name, values)
    if (count := len(levels.cat.categories)) > MOST_LEVELS:
        raise too_many_levels(name, count)
    if levels.cat.categories.inferred_type == "string":
        return in_numeric_order(levels)
    if isinstance(levels.cat.categories, pd.DatetimeIndex):
        return levels.cat.rename_categories(as_dates(levels.cat.categories))
    return levels


def _holds_dates(values: pd.Series) -> bool:
    return pd.api.types.infer_dtype(values).startswith(("date", "time", "period"))


def plain_frame(
    frame: pd.DataFrame, used: Iterable[str], terms: Iterable[Syntax | Expression]
) -> pd.DataFrame:
    """Plain copies of the `used` columns; codes that a term computes with become numbers."""
    terms = list(terms)
    marked = {term.bare for term in terms if term.marked_categorical}
    computed = {name for term in terms if term.bare is None for name in term.variables}
    wanted, columns = set(used), {}
    for name, values in frame.items():
        if name in marked and _holds_dates(values):
            values = values.astype("category")
        values = plain_column(name, values) if name in wanted else identifiers(name, values)
        columns[name] = (as_numbers(values) if name in computed else values).values
    return from_columns(columns, frame.index)


def from_columns(columns: Mapping[Any, Any], index: pd.Index) -> pd.DataFrame:
    """With its names as plain objects, which pandas sets up and searches quicker than its text."""
    frame = pd.DataFrame(dict(enumerate(columns.values())), index, copy=False)
    frame.columns = pd.Index(list(columns), dtype=object)
    return frame


def identifiers(name: str, values: pd.Series) -> pd.Series:
    """Clusters or groups, which may be many and may look like numbers."""
    levels = values.astype("category").cat.remove_unused_categories()
    if levels.cat.categories.inferred_type == "string":
        folded = levels.cat.categories.str.strip().str.casefold()
        if folded.has_duplicates:
            twins = levels.cat.categories[folded == folded[folded.duplicated()][0]]
            raise DataError(
                f"{name!r} spells one group in several ways: {listing(twins)}. Make them the same."
            )
    return levels


def too_many_levels(name: str, count: int) -> DataError:
    return DataError(
        f"{name!r} has {count:,} levels, and the limit is {MOST_LEVELS}. If it identifies people "
        f"or sites, use cluster={name!r} or a term (1 | {name}); if it is a number, convert it."
    )


def as_numbers(values: pd.Series) -> pd.Series:
    """Turn a categorical of numeric codes, or of Booleans, back into them."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.categories.dtype.kind in "iufb":
        return values.astype(float if values.hasnans else values.cat.categories.dtype)
    return values


def numeric(name: str, values: pd.Series, role: str) -> pd.Series:
    numbers = as_numbers(values)
    if numbers.dtype.kind not in "iufb":
        raise DataError(f"{role} must be numeric, but {name!r} holds text ({values.iloc[0]!r}).")
    return numbers


def repeats(name: str, weights: Any) -> Any:
    """The row positions that expand frequency weights into the rows that they stand for."""
    counts = np.asarray(weights, dtype=float)
    if (counts < 0).any() or (counts != counts.round()).any():
        raise DataError(
            f"Frequency weights count rows, so {name} must hold whole numbers of 0 or more. "
            "For sampling weights, use survey(). Precision weights are not supported."
        )
    if not counts.any():
        raise DataError(f"The weights in {name} are all 0, which leaves no rows.")
    if counts.sum() > MOST_EXPANDED_ROWS:
        raise DataError(
            f"The weights in {name} add up to more than the limit of {MOST_EXPANDED_ROWS:,} rows. "
            "Give aggregated outcomes with trials= or exposure= instead."
        )
    return np.repeat(np.arange(len(counts)), counts.astype(int))
