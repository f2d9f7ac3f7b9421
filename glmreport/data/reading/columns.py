"""Give each column its type. One that is not wholly numbers, Booleans or dates stays text."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any
from unicodedata import normalize
from warnings import warn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype, is_list_like

from glmreport.data.reading.layout import Table
from glmreport.data.reading.numbers import (
    all_match,
    cast,
    choose_readings,
    longer_than,
    read_numbers,
)
from glmreport.data.reading.summaries import check_summaries
from glmreport.errors import DataError, GlmReportWarning, unknown

_MARKERS = ["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "."]  # "None" is often a real answer.
_ERRORS = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"]


class Missing:
    """The user's codes: a whole file's replace the usual markers, and a column's add to them."""

    def __init__(self, given: Any, markers: bool) -> None:
        def texts(codes: Any) -> list[str]:
            return [str(code).strip() for code in (codes if is_list_like(codes) else [codes])]

        self.own = {k: texts(v) for k, v in given.items()} if isinstance(given, Mapping) else {}
        usual = given is None or isinstance(given, Mapping)
        self.shared = _MARKERS * markers if usual else texts(given)
        self.anywhere = self.shared + [code for codes in self.own.values() for code in codes]

    def by_column(self, names: Collection[str]) -> dict[str, list[str]]:
        for name in self.own.keys() - set(names):
            raise DataError(str(unknown("column for missing= named", name, names)))
        return {name: self.shared + self.own.get(name, []) for name in names}


def to_frame(table: Table, codes: dict[str, list[str]], decimal: str | None) -> pd.DataFrame:
    """Turn a table of cells into a frame of typed columns."""
    # Arrow releases the interpreter's lock, so columns can be read side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        read = list(pool.map(_read, table.columns.values(), codes.values()))
    cells, found, errors = (dict(zip(codes, part, strict=True)) for part in zip(*read, strict=True))
    if where := ", ".join(f"{count:,} in {name!r}" for name, count in errors.items() if count):
        warn(f"Errors such as #DIV/0! were read as missing values: {where}.", GlmReportWarning, 3)
    numbers = choose_readings(table, cells, found, decimal)
    check_summaries(table, numbers)
    columns = {
        name: _numeric(it, numbers[name], codes[name]) if name in numbers else _other(it)
        for name, it in cells.items()
    }
    return pd.DataFrame(columns, copy=False)


def tidy(column: pd.Series, missing: list[str]) -> pd.Series:
    """Trim a column that came with its own type, and blank the user's missing-value codes."""
    if infer_dtype(column) == "string":
        return _text(_blank(pc.utf8_trim_whitespace(pa.array(column)), missing))
    if missing and column.dtype.kind not in "bmM":
        return column.mask(column.isin([*missing, *_as_numbers(*missing)]))
    return column


def _read(cells: pa.ChunkedArray, missing: list[str]) -> tuple[pa.ChunkedArray, dict, int]:
    """The cells without the missing ones, their readings, and the count of spreadsheet errors."""
    errors, plain = 0, cast(cells, pa.float64())
    if plain is None:
        trimmed = pc.utf8_trim_whitespace(cells)
        cells = _blank(trimmed, [*missing, *_ERRORS, "#NULL!"])  # The last is SPSS's blank.
        gone = trimmed.filter(cells.is_null()).value_counts().tolist()
        errors = sum(it["counts"] for it in gone if it["values"] in {*_ERRORS} - {*missing})
        plain = cast(cells, pa.float64())
    return cells, read_numbers(cells, plain), errors


def _blank(cells: pa.ChunkedArray, missing: list[str]) -> pa.ChunkedArray:
    absent = pc.is_in(cells, pa.array(["", *missing], cells.type))
    return pc.if_else(absent, None, cells) if pc.any(absent).as_py() else cells


@cache
def _as_numbers(*missing: str) -> list[float]:
    """The numeric codes, so that -99 also matches -99.00."""
    return [code for code in pd.to_numeric(missing, errors="coerce") if not np.isnan(code)]


def _numeric(cells: pa.ChunkedArray, numbers: np.ndarray, missing: list[str]) -> pd.Series:
    if (codes := _as_numbers(*missing)) and (coded := np.isin(numbers, codes)).any():
        cells, numbers = pc.if_else(coded, None, cells), np.where(coded, np.nan, numbers)
    if (numbers[:100] > np.floor(numbers[:100])).any():
        if _numbered_within(cells):
            return _text(cells)
        return pd.Series(numbers, copy=not numbers.flags.writeable)
    # As numbers, the IDs 01 and 1 would become one person, and so would long ones that round.
    long = (np.abs(numbers) >= 2**53).any()
    wide = longer_than(cells, 1)
    zeros = wide.filter(pc.starts_with(wide, "0"))
    # Two digits are as often a month or an hour, which is a number unless that would merge some.
    padded = len(zeros) and (
        len(longer_than(zeros, 2)) or len(cells.unique()) > len(pd.unique(numbers))
    )
    if (long or padded) and all_match(cells, r"^-?\d+$"):
        return _text(cells)
    # Nor are the wells or hexadecimal IDs 1E2 and 100 one. A program would write 1E+02.
    lettered = not pc.all(pc.ascii_is_decimal(wide), min_count=0).as_py()
    if lettered and all_match(cells, r"^\d+([eE]\d+)?$"):
        merged = len(cells.unique()) > len(pd.unique(numbers))
        if merged or np.isinf(numbers).any():
            return _text(cells)
    whole = not long and (numbers == np.rint(numbers)).all()
    return pd.Series(numbers.astype(np.int64) if whole else numbers, copy=not whole)


def _numbered_within(cells: pa.ChunkedArray) -> bool:
    """Whether these are IDs such as class.pupil, of which 1.1 and 1.10 would merge as numbers."""
    if not all_match(cells, r"^\d+\.[1-9]\d*$"):
        return False
    written = cells.unique().drop_null().tolist()
    members = {int(cell.partition(".")[2]) for cell in written}
    return len(members) == max(members) and len(set(map(float, written))) < len(written)


def _other(cells: pa.ChunkedArray) -> pd.Series:
    if all_match(cells, "(?i)^(true|false)$"):
        return cells.cast(pa.bool_()).to_pandas().astype("boolean" if cells.null_count else bool)
    # Only ISO dates have one meaning; 01/02/2024 stays as it was typed.
    dates = cast(cells, pa.timestamp("us"))
    return _text(cells) if dates is None else dates.to_pandas()


def _text(cells: pa.ChunkedArray) -> pd.Series:
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        # A no-break space, or "é" stored as two characters, would not equal what a user types.
        distinct = cells.unique().drop_null()
        plain = [normalize("NFC", it).replace("\u00a0", " ") for it in distinct.tolist()]
        cells = pa.array(plain).take(pc.index_in(cells, distinct))
    return cells.to_pandas()
