"""The author's own numbers and tables, printed as the generated text prints its own."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from glmreport.api.style import current_style, show
from glmreport.data.scales import as_amounts
from glmreport.errors import DataError, SpecificationError, unknown
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.measures import mean_and_sd
from glmreport.typeset import numbers
from glmreport.typeset import table as tables
from glmreport.typeset.text import Text, italic

_RANGES = {"number": (-math.inf, math.inf), "bounded": (-1, 1), "percent": (-math.inf, math.inf)}
_RANGES |= {"p": (0, 1), "count": (0, math.inf)}


def apa_table(table: Any, title: Any = None, note: Any = None) -> tables.ApaTable:
    """Set any data frame or `GT` as a table in the journal's style.

    Numbers get a true minus sign and the same decimals down a column, a column named like a *p*
    value is printed as one, and missing values are blank. A `GT` keeps its own formats.

    Parameters
    ----------
    table
        A pandas or polars frame or series, or a `great_tables.GT`. A pandas index is kept unless
        it only counts the rows from 0, and two levels of column names become spanners.
    title, note
        Text that prints as typed, or `great_tables.md()` for italics.

    Returns
    -------
    ApaTable
        A `GT`, which its methods can change further.

    Examples
    --------
    >>> frame = pd.DataFrame({"Group": ["A", "B"], "M": [1.5, -2], "p": [0.2, 0.0001]})
    >>> apa_table(frame, title="Means", note="Made up.")
    Means
    Group  M      p
    A      1.50   .200
    B      −2.00  < .001
    Note. Made up.
    """
    with current_style().in_force():
        return tables.apa_table(table, title, note)


def format_number(
    value: Any, kind: str = "number", *, decimals: int | None = None, symbol: str | None = None
) -> Text:
    """A number of your own in the manuscript's style, for an inline expression in Quarto.

    Parameters
    ----------
    value, kind
        A ``"number"``; a ``"bounded"`` one, which cannot exceed 1; a ``"percent"``, given as a
        proportion; a ``"p"`` value; or a ``"count"``, in words where the style spells it out.
        With ``"mean"``, the value is a column, and its mean and SD are printed, with no weights.
    decimals
        By default, two or as many as show the value, and none for an integer or a percentage.
    symbol
        What the number equals. Latin letters are set in italics.

    Examples
    --------
    >>> format_number(0.382, "percent"), format_number(0.0004, "p"), format_number(1200)
    (38%, p < .001, 1,200)
    >>> format_number(-0.456, "bounded", symbol="r"), format_number([1, 2, 6], "mean")
    (r = −.46, M = 3.00, SD = 2.65)
    """
    if kind not in (kinds := [*_RANGES, "mean"]):
        raise unknown("kind of number", kind, kinds)
    if decimals is not None and (not isinstance(decimals, Integral) or decimals < 0):
        raise SpecificationError(f"decimals is a whole number of 0 or more, not {decimals!r}.")
    return show(_text, value, kind, decimals, symbol)


def _text(
    value: Any, kind: str, decimals: int | None, symbol: str | None, style: Style = APA
) -> Text:
    if kind == "mean":
        column = value if isinstance(value, pd.Series) else pd.Series(np.ravel(value))
        values = as_amounts(column.name or "value", column.reset_index(drop=True)).dropna()
        if len(values) < 2:
            raise DataError("A mean and SD need a column of values. For one, use kind='number'.")
        return Text(mean_and_sd(values.mean(), values.std(), style, decimals))
    text = _printed(_checked(value, kind), kind, decimals, style)
    if symbol is None:
        return Text(numbers.equation(style.p, text) if kind == "p" else text)
    name = italic(symbol) if symbol.isascii() and symbol.isalpha() else symbol
    shown = numbers.whole(_checked(value, kind)) if kind == "count" else text
    return Text(numbers.equation(name, shown) if symbol else shown)


def _checked(value: Any, kind: str) -> Any:
    value = np.asarray(value).item() if np.size(value) == 1 else value
    if not isinstance(value, Real) or math.isnan(value):
        shown = f"{np.size(value):,} values" if np.size(value) != 1 else repr(value)
        raise DataError(f"format_number needs one number, and was given {shown}.")
    low, high = _RANGES[kind]
    if not low <= float(value) <= high or (kind == "count" and not float(value).is_integer()):
        whole = "a whole number " if kind == "count" else ""
        raise DataError(
            f"With kind={kind!r}, the value is {whole}from {low} to {high}, not {value!r}."
        )
    return value


def _printed(value: Any, kind: str, decimals: int | None, style: Style) -> str:
    if kind == "p":
        return style.p_value(value)
    if kind == "count":
        return numbers.numeral(int(value))
    if kind == "percent":
        return numbers.percent(value, decimals or 0)
    usual = 0 if isinstance(value, Integral) and kind == "number" else numbers.decimals_for([value])
    return style.number(value, usual if decimals is None else decimals, kind == "bounded")
