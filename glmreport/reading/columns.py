"""Give each column its type. One that is not wholly numbers, Booleans or dates stays text."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glmreport.reading.layout import Table, summary_error
from glmreport.reading.numbers import Readings, cast, decimal_mark, read_numbers

# Not "None" or "null", which are often real answers. SPSS exports "#NULL!" to Excel.
MISSING = ["NA", "N/A", "n/a", "<NA>", "NaN", "nan", ".", "#N/A", "#NULL!"]
_LARGEST_EXACT = 2**53


def to_frame(table: Table, missing: list[str], decimal: str | None) -> pd.DataFrame:
    """Turn a table of cells into a frame of typed columns."""
    # Arrow releases the interpreter's lock, so columns can be read side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        jobs = {name: pool.submit(_read, cells, missing) for name, cells in table.columns.items()}
    readings = {name: job.result()[1] for name, job in jobs.items()}
    mark = decimal or decimal_mark(table, readings)
    columns = {}
    for name, job in jobs.items():
        column, found = job.result()
        numbers = found.by_mark.get("." if name in table.exact else mark)
        columns[name] = _other(column) if numbers is None else _numeric(column, numbers, missing)
    frame = pd.DataFrame(columns, copy=False)
    _check_last_row(frame, int(table.rows[-1]))
    return frame


def tidy(column: pd.Series, missing: list[str]) -> pd.Series:
    """Trim a column that came with its own type, and blank the user's missing-value codes."""
    if isinstance(column.dtype, pd.StringDtype):
        return _text(_trim(pa.chunked_array(pa.array(column)), missing))
    if missing and not pd.api.types.is_bool_dtype(column):
        return column.mask(column.isin([*missing, *_codes(missing)]))
    return column


def _read(cells: pa.ChunkedArray, missing: list[str]) -> tuple[pa.ChunkedArray, Readings]:
    plain = cast(cells, pa.float64())
    if plain is None:
        cells = _trim(cells, missing)
        plain = cast(cells, pa.float64())
    return cells, read_numbers(cells, plain)


def _trim(cells: pa.ChunkedArray, missing: list[str]) -> pa.ChunkedArray:
    cells = pc.utf8_trim_whitespace(cells)
    absent = pc.is_in(cells, pa.array(["", *missing], cells.type))
    return pc.if_else(absent, None, cells) if pc.any(absent).as_py() else cells


def _codes(missing: list[str]) -> list[float]:
    """The numeric codes, so that -99 also matches -99.00."""
    return list(pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna())


def _numeric(cells: pa.ChunkedArray, numbers: np.ndarray, missing: list[str]) -> pd.Series:
    if codes := _codes(missing):
        numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
    if (np.abs(numbers) >= _LARGEST_EXACT).any():
        # As floats, long IDs would be rounded, and different people would become one.
        digits = pc.all(pc.utf8_is_digit(cells)).as_py()
        return _text(cells) if digits else pd.Series(numbers)
    whole = (numbers == np.rint(numbers)).all()
    return pd.Series(numbers.astype(np.int64) if whole else numbers)


def _other(cells: pa.ChunkedArray) -> pd.Series:
    words = pa.array(["true", "false"])
    for part in (cells[:100], cells):
        lower = pc.ascii_lower(part)
        if not pc.all(pc.is_in(lower.drop_null(), words), min_count=0).as_py():
            break
    else:
        return pc.equal(lower, "true").to_pandas().astype("boolean" if cells.null_count else bool)
    # Only ISO dates have one meaning; 01/02/2024 stays as it was typed.
    dates = cast(cells, pa.timestamp("us"))
    return _text(cells) if dates is None else dates.to_pandas()


def _text(cells: pa.ChunkedArray) -> pd.Series:
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        # A no-break space, or "é" stored as two characters, would not equal what a user types.
        distinct = cells.unique().drop_null()
        composed = [unicodedata.normalize("NFC", value) for value in distinct.to_pylist()]
        plain = pc.replace_substring(pa.array(composed), "\u00a0", " ")
        cells = plain.take(pc.index_in(cells, distinct))
    return pd.Series(cells, dtype="str")


def _check_last_row(frame: pd.DataFrame, row: int) -> None:
    """Refuse a row of totals that has no label, or one in another language."""
    last = frame.tail(1).iloc[0].dropna()
    sums = []
    for name, column in frame.select_dtypes("number").items():
        above = column.iloc[:-1]
        if name not in last or not last[name] > above.iloc[-100:].max():
            continue
        if last[name] > above.max() and np.isclose(last[name], above.sum(), rtol=1e-9):
            sums.append(name)
    # One match in a full row, or in a handful of rows, can be chance.
    if len(frame) > 5 and len(sums) >= min(2, len(last)) > 0:
        raise summary_error(row, f"{last[sums[0]]:g} in column {sums[0]!r}")
