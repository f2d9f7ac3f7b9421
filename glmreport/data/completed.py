"""Take data sets that another program completed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.labels.matching import values_of
from glmreport.data.sample import Imputations, Sample
from glmreport.design import Array, frames, native
from glmreport.errors import DataError, SpecificationError, listing

_MOST_IMPUTED = 0.9


def imputed(frames: Any, *, original: Any = None, by: str | None = None) -> Sample:
    """Data sets that were multiply imputed elsewhere. Their models are pooled by Rubin's rules.

    Parameters
    ----------
    frames
        Two or more pandas or polars DataFrames with the same rows in the same order, or one that
        stacks them. If the first still has the missing values, it is taken as the `original`.
    original
        The incomplete data. With them, observed values are checked and missing ones are counted.
        Without, a value is taken as imputed where the data sets disagree.
    by
        The column that numbers the data sets in a stack, such as ``".imp"`` or ``"Imputation_"``.

    Examples
    --------
    >>> import pandas as pd
    >>> imputed([pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, x, 3]}) for x in (1, 2, 3)])
    <glmreport sample: N = 4; 3 imputations>
    """
    sets = _data_sets(frames, by)
    if original is None and sets[2:] and sets[0].count().sum() < sets[1].count().sum():
        original = sets.pop(0)
    if len(sets) < 2:
        raise DataError("Pooling needs at least two completed data sets, and usually 20 or more.")
    original = None if original is None else _plain(original)
    named = {f"data set {number}": own for number, own in enumerate(sets, 1)}
    for words, own in (named | ({} if original is None else {"the original": original})).items():
        _check_shape(sets[0], own, words)
    sample, values = Sample.of(sets[0]), {}
    for name in sample.columns:
        each = [own[name] for own in sets]
        missing = _imputed_rows(each, None if original is None else original.get(name))
        if missing is None:
            del sample.data[name]
        elif missing.any():
            cells = {k: np.asarray(own[missing]) for k, own in enumerate(each)}
            values[name] = pd.DataFrame(cells, np.flatnonzero(missing))
            sample.data[name] = _masked(each[0], missing, values[name]).array
    if not values:
        raise DataError(
            "The data sets are all the same, so nothing in them was multiply imputed. Check that "
            "each is a different completion of the data."
        )
    # A column that was made after imputing has missing values that the original cannot show.
    known = original is not None and all(name in original for name in values)
    return replace(sample, imputations=Imputations(values, len(sets), known=known))


def _plain(data: Any) -> pd.DataFrame:
    if isinstance(data, Sample):
        raise SpecificationError("imputed takes frames. Call survey and exclude on its result.")
    frames.select(data, frames.column_names(data))  # which refuses a repeated name
    return data if isinstance(data, pd.DataFrame) else data.to_pandas()


def _data_sets(given: Any, by: str | None) -> list[pd.DataFrame]:
    if by is not None:
        numbers = frames.select(whole := _plain(given), [by])[by].to_numpy()
        return [own for _, own in whole.drop(columns=by).groupby(numbers)]
    if hasattr(given, "columns") or isinstance(given, str) or not isinstance(given, Iterable):
        raise SpecificationError(
            "imputed takes a list of completed frames, or a stack of them with by= naming the "
            "column that numbers them."
        )
    return list(map(_plain, given.values() if isinstance(given, Mapping) else given))


def _check_shape(first: pd.DataFrame, other: pd.DataFrame, words: str) -> None:
    # The original may lack columns that were computed after imputing.
    odd = first.columns.symmetric_difference(other.columns, sort=False)
    if len(odd) and words != "the original":
        raise DataError(
            f"Only one of data set 1 and {words} has {listing(odd)}. Give all the same columns."
        )
    if len(other) != len(first):
        raise DataError(
            f"There are {len(first):,} rows in data set 1 and {len(other):,} in {words}. All must "
            "have the same rows, so exclude any afterwards, with exclude."
        )
    if not other.index.equals(first.index) and other.index.isin(first.index).all():
        raise DataError(f"The rows of {words} are not in the order of data set 1. Sort them alike.")


def _differs(one: Array, other: Array) -> Array:
    """Beyond the rounding of a file that held them as text."""
    if one.dtype == other.dtype == float:
        return ~np.isclose(one, other, rtol=1e-12, atol=0, equal_nan=True)
    return np.asarray((one != other) & ~(pd.isna(one) & pd.isna(other)))


def _imputed_rows(each: list[pd.Series], original: pd.Series | None) -> Array | None:
    """None for a column that only numbers the data sets."""
    name, columns = each[0].name, [values_of(own) for own in each]
    if all(own.nunique() == 1 for own in each) and len({own[0] for own in columns}) == len(each):
        return None
    gaps = pd.isna(np.array(columns))
    if (uneven := gaps.any(axis=0) & ~gaps.all(axis=0)).any():
        row = int(uneven.argmax())
        raise DataError(
            f"{name!r} is missing in row {row + 1:,} of data set {gaps[:, row].argmax() + 1}, but "
            "not of every one. Give only completed data sets, and the incomplete one as original."
        )
    base = columns[0] if original is None else values_of(original)
    differs = np.array([_differs(own, base) for own in columns])
    missing = np.asarray(differs.any(axis=0))
    changed = _altered(columns, missing) if original is None else differs & ~pd.isna(base)
    if changed.any():
        number, row = np.argwhere(changed)[0]
        was = columns[number - 1][row] if original is None else base[row]
        raise DataError(
            f"The observed value of {name!r} in row {row + 1:,} is {native(was)!r}, but data set "
            f"{number + 1} has {native(columns[number][row])!r}. Imputation changes only missing "
            "values, so check how the data sets were made and sorted."
            + (" If it was missing, give the incomplete data as original." * (original is None))
        )
    if missing.mean() > _MOST_IMPUTED:
        raise DataError(
            f"{name!r} is imputed, or differs between the data sets, in {missing.sum():,} of "
            f"{len(missing):,} rows, which leaves almost nothing observed. Check that the rows are "
            "in one order, or drop the column. Center or scale a variable in the formula."
        )
    return missing


def _altered(columns: list[Array], differs: Array) -> Array:
    """Cells of a continuous variable that one data set alone changed, as (data sets, rows).

    Random draws never agree, and draws from donors agree on a value that another row has.
    """
    found = np.zeros((len(columns), len(differs)), dtype=bool)
    if len(columns) < 3 or columns[0].dtype != float or not differs.any():
        return found
    cells = np.array(columns)[:, differs]
    shared = np.median(cells, axis=0)
    alone = ((cells != shared).sum(axis=0) == 1) & ~np.isin(shared, columns[0][~differs])
    is_rounded = np.isclose(shared, shared.round(4), rtol=1e-12, atol=0)
    found[:, differs] = (cells != shared) & alone & (alone.all() | ~is_rounded)
    return found


def _masked(column: pd.Series, missing: Array, values: pd.DataFrame) -> pd.Series:
    if column.dtype == "category" and not values.isin(list(column.cat.categories)).all(axis=None):
        raise DataError(
            f"{column.name!r} has other categories in some data sets than in the first."
        )
    whole = column.dtype.kind in "iub"  # which would turn into floats, and change its levels' names
    return (column.convert_dtypes() if whole else column).mask(missing)
