"""Read text as numbers, and settle whether a file's decimal mark is a point or a comma."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmreport.errors import DataError
from glmreport.reading.layout import Table

_GROUPING = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}
_PATTERNS = {
    mark: rf"^[-+−]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+]?\d+)?$"
    for mark, group in _GROUPING.items()
}
_PROBE = 200  # Most readings fail within a few cells, and Arrow would go on to the last one.


@dataclass(frozen=True)
class Readings:
    """A column's numbers under each decimal mark that explains all of its cells."""

    by_mark: dict[str, np.ndarray]

    def first_difference(self) -> int | None:
        """The position of a cell such as 1,234 that the two marks read differently."""
        point, comma = self.by_mark.get("."), self.by_mark.get(",")
        if point is None or comma is None or point is comma:
            return None
        differs = (point != comma) & ~np.isnan(point)
        return int(differs.argmax()) if differs.any() else None


def cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    """The cells as another type, or None if any is not of that type."""
    try:
        cells.slice(0, _PROBE).cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def read_numbers(cells: pa.ChunkedArray, plain: pa.ChunkedArray | None) -> Readings:
    """Try both decimal marks on trimmed cells, given their cast to floats where it worked."""
    if plain is None:
        readings = {mark: _read(cells, mark) for mark in _PATTERNS}
    elif not _has_point(cells):
        readings = dict.fromkeys(_PATTERNS, plain.to_numpy())
    else:
        readings = {".": plain.to_numpy(), ",": _read(cells, ",")}
    return Readings({mark: values for mark, values in readings.items() if values is not None})


def _has_point(cells: pa.ChunkedArray) -> bool:
    return any(pc.any(pc.match_substring(part, ".")).as_py() for part in (cells[:_PROBE], cells))


def _read(cells: pa.ChunkedArray, mark: str) -> np.ndarray | None:
    if not _fits(cells[:_PROBE], mark):
        return None
    if mark == "," and not _has_point(cells):
        ungrouped = cast(pc.replace_substring(cells, ",", "."), pa.float64())
        if ungrouped is not None:
            return ungrouped.to_numpy()
    if not _fits(cells, mark):
        return None
    bare = pc.replace_substring_regex(cells, _GROUPING[mark], "")
    numbers = pc.replace_substring(pc.replace_substring(bare, mark, "."), "−", "-")
    return numbers.cast(pa.float64()).to_numpy()


def _fits(cells: pa.ChunkedArray, mark: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, _PATTERNS[mark]), min_count=0).as_py())


def decimal_mark(table: Table, readings: dict[str, Readings]) -> str:
    """The mark that the file's own numbers prove, or an error where the choice changes a value."""
    typed = {name: found for name, found in readings.items() if name not in table.exact}
    points = [name for name, found in typed.items() if list(found.by_mark) == ["."]]
    commas = [name for name, found in typed.items() if list(found.by_mark) == [","]]
    if commas and not points and table.separator == ",":
        # Survey tools write "1,3" for two ticked boxes.
        name = commas[0]
        at = pc.index(pc.match_substring(table.columns[name], ","), True).as_py()
        raise _ambiguous(table, name, at, "a decimal number or a list")
    if bool(points) == bool(commas):
        for name, found in typed.items():
            at = found.first_difference()
            if at is None:
                continue
            standard = table.separator == "," and "." in table.columns[name][at].as_py()
            if not standard:
                point, comma = (found.by_mark[mark][at] for mark in ".,")
                raise _ambiguous(table, name, at, f"{point:.15g} or {comma:.15g}")
    return "," if len(commas) > len(points) and table.separator != "," else "."


def _ambiguous(table: Table, name: str, at: int, meanings: str) -> DataError:
    return DataError(
        f"In row {table.rows[at]}, {table.columns[name][at].as_py()!r} in column {name!r} could "
        f"be {meanings}. Give the file's decimal mark: decimal='.' or decimal=','."
    )
