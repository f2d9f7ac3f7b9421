"""Read text as numbers, with a point or a comma as each column's decimal mark."""

from warnings import warn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmreport.data.reading.layout import Table
from glmreport.errors import DataError, GlmReportWarning, listing

Readings = dict[str, np.ndarray]  # A column's numbers under each mark that explains all its cells.

_GROUPING = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}
_NUMBER = r"^[-+−]?((\d+|[1-9]\d{0,2}(GROUP\d{3})+)([MARK]\d*)?|[MARK]\d+)([eE][-+]?\d+)?$"
_PROBE = 200  # Most readings fail within a few cells, and Arrow would go on to the last one.


def cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    """The cells as another type, or None if any is not of that type."""
    try:
        cells[:_PROBE].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    found = (pc.match_substring_regex(part, pattern) for part in (cells[:_PROBE], cells))
    return all(pc.all(matches, min_count=0).as_py() for matches in found)


def longer_than(cells: pa.ChunkedArray, length: int) -> pa.ChunkedArray:
    return cells.filter(pc.greater(pc.binary_length(cells), length))


def read_numbers(cells: pa.ChunkedArray, plain: pa.ChunkedArray | None) -> Readings:
    """Try both marks on trimmed cells, given their cast to floats where it worked."""
    if plain is None and not all_match(cells[:_PROBE], r"^\PL*([eE]\PL+)?$"):  # It has letters.
        return {}
    parts = (longer_than(part, 2) for part in (cells[:_PROBE], cells))
    pointed = any(pc.any(pc.match_substring(part, ".")).as_py() for part in parts)
    found = {".": plain, ",": None if pointed else plain}
    if plain is None and not pointed:
        found[","] = cast(pc.replace_substring(cells, ",", "."), pa.float64())
    for mark, group in _GROUPING.items():
        pattern = _NUMBER.replace("GROUP", group).replace("MARK", mark)
        if found[mark] is None and all_match(cells, pattern):
            bare = pc.replace_substring(pc.replace_substring_regex(cells, group, ""), mark, ".")
            found[mark] = pc.replace_substring(bare, "−", "-").cast(pa.float64())
    return {mark: numbers.to_numpy() for mark, numbers in found.items() if numbers is not None}


def _could_be_lists(cells: pa.ChunkedArray, separator: str | None) -> bool:
    """Whether decimal commas could as well be a survey's "1,3" for two ticked boxes."""
    if not all_match(cells, r"^\d\d?(,(1?[1-9]|10))?$"):
        return False
    ticks = [[int(box) for box in cell.split(",")] for cell in cells.unique().drop_null().tolist()]
    rising = all(boxes[1:] == [] or 0 < boxes[0] < boxes[1] for boxes in ticks)
    if separator == ";":  # Such a file is expected to have decimal commas, halves above all.
        return rising and min(map(len, ticks)) == 1 and any(b[1:] not in ([], [5]) for b in ticks)
    return rising or separator == ","


def choose_readings(
    table: Table, cells: dict[str, pa.ChunkedArray], found: dict[str, Readings], decimal: str | None
) -> dict[str, np.ndarray]:
    """The numbers of each column that has them."""
    lists = []
    for name, it in found.items():
        if mark := "." if name in table.exact else decimal:
            found[name] = {mark: it[mark]} if mark in it else {}
        elif list(it) == [","] and _could_be_lists(cells[name], table.separator):
            lists.append(name)
    if lists and not table.questions:
        said = f"{listing(lists)} stayed text, since a value such as 1,3 could be two ticked boxes."
        warn(f"{said} Give decimal=',' for numbers, or decimal='.' for lists.", GlmReportWarning, 4)
    found = {name: it for name, it in found.items() if it and name not in lists}
    shown = {m for name in found.keys() - table.exact for m in found[name] if len(found[name]) == 1}
    return {name: _settle(table, name, it, shown) for name, it in found.items()}


def _settle(table: Table, name: str, found: Readings, shown: set[str]) -> np.ndarray:
    """1.254 or 1,254 has one reading in each kind of file, which other columns can only confirm."""
    first, *other = found.values()
    for at in np.flatnonzero((first != other[0]) & ~np.isnan(first))[:1] if other else []:
        cell = table.columns[name][at].as_py()
        mark = "," if "," in cell and table.separator != "," else "."
        if shown == {mark} or ("." in cell and (table.separator == "," or table.questions)):
            return found[mark]
        raise DataError(
            f"In row {table.rows[at]}, {cell!r} in column {name!r} could be {first[at]:.15g} or "
            f"{other[0][at]:.15g}. Give the file's decimal mark: decimal='.' or decimal=','."
        )
    return first
