"""Find the table in a grid: below any title, above any notes, without its blank rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmreport.errors import DataError, listing
from glmreport.reading.grid import Grid

_EDGE = 100  # Titles and notes are looked for in this many rows at each end.
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_NOTE = re.compile(r"(notes?|sources?)\b[.: ]|[*#] ?\w+ |```", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
_SUMMARY = re.compile(r"(mean|average|median|sd|min|max|count):?", re.IGNORECASE)

Rows = dict[int, list[str]]


@dataclass(frozen=True)
class Table:
    """Named columns of untyped cells, and the file's row number for each of their rows."""

    columns: dict[str, pa.ChunkedArray]
    rows: np.ndarray
    separator: str | None
    exact: frozenset[str]


def find_table(
    grid: Grid, header: int | None, skip: Iterable[int] | None, missing: list[str]
) -> Table:
    """Separate the names and the data from everything else, or say which row is in the way."""
    keep = _kept_rows(grid, skip)
    if not keep.any():
        raise DataError("It is empty.")
    if header is None:
        top = _find_header(_head(grid, keep))
    elif isinstance(header, int) and 0 < header <= len(keep) and keep[header - 1]:
        top = header - 1
    else:
        raise DataError(f"header={header!r} is not a row with names. The first row is header=1.")
    keep[: top + 1] = False
    numeric = _numeric_columns(_head(grid, keep), missing)
    _drop_notes(grid, keep, numeric)
    if not keep.any():
        raise DataError(f"It has names in row {top + 1}, but no rows of data below them.")

    _check_widths(grid, keep, top)
    _check_second_header(_head(grid, keep), top, numeric, missing)
    positions = np.flatnonzero(keep)
    body = grid.cells.slice(positions[0], positions[-1] + 1 - positions[0])
    if len(body) > len(positions):
        body = grid.cells.filter(keep)
    _check_summaries(body, _tail(grid, keep), numeric)

    names = _name_columns(grid.rows(top, top + 1)[top], body, top)
    columns = {name: body[key] for key, name in names.items()}
    exact = frozenset(name for key, name in names.items() if key in grid.exact)
    return Table(columns, positions + 1, grid.separator, exact)


def _kept_rows(grid: Grid, skip: Iterable[int] | None) -> np.ndarray:
    keep = np.zeros(len(grid.cells), dtype=bool)
    for column in grid.cells.columns:
        if keep.all():
            break
        keep[~keep] = ~_is_blank(column.filter(~keep) if keep.any() else column).to_numpy()
    if skip is not None and not isinstance(skip, Iterable):
        raise DataError(f"skip= lists row numbers, as in skip=[2, 3], but is {skip!r}.")
    for row in [] if skip is None else skip:
        if row not in range(1, len(keep) + 1):
            raise DataError(f"skip= names row {row!r}, which is not there. The first row is 1.")
        keep[int(row) - 1] = False
    return keep


def _is_blank(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells))


def _head(grid: Grid, keep: np.ndarray) -> Rows:
    start = int(keep.argmax())
    return {at: row for at, row in grid.rows(start, start + _EDGE).items() if keep[at]}


def _tail(grid: Grid, keep: np.ndarray) -> Rows:
    stop = len(keep) - int(keep[::-1].argmax())
    return {at: row for at, row in grid.rows(max(stop - _EDGE, 0), stop).items() if keep[at]}


def _filled(row: list[str]) -> set[int]:
    return {index for index, cell in enumerate(row) if cell}


def _has_number(row: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def _show(row: list[str]) -> str:
    return listing([cell[:40] for cell in row if cell], most=5)


def _find_header(head: Rows) -> int:
    """The first row that is more than half as full as the fullest."""
    fullest = max(len(_filled(row)) for row in head.values())
    top = next(at for at, row in head.items() if 2 * len(_filled(row)) > fullest)
    below = {at: row for at, row in head.items() if at > top}
    used = set().union(*map(_filled, below.values())) - {0}
    if not used <= _filled(head[top]):
        for at, row in below.items():
            if used <= _filled(row) and not _has_number(row):
                raise DataError(
                    f"The column names could be in row {top + 1} ({_show(head[top])}) or in row "
                    f"{at + 1} ({_show(row)}). Say which, as in header={at + 1}."
                )
    if _has_number(head[top]):
        raise DataError(
            f"Row {top + 1} should hold the column names, but has numbers ({_show(head[top])}). "
            "Add a row of names, or give the number of the row that has them with header=."
        )
    return top


def _numeric_columns(head: Rows, missing: list[str]) -> set[int]:
    """The columns whose first cells are mostly numbers."""
    numeric = set()
    for index, column in enumerate(zip(*head.values(), strict=True)):
        cells = [cell for cell in column if cell and cell not in missing]
        if cells and 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells):
            numeric.add(index)
    return numeric


def _drop_notes(grid: Grid, keep: np.ndarray, numeric: set[int]) -> None:
    """Drop closing rows of prose. A last participant with nothing but an ID must stay."""
    tail = _tail(grid, keep)
    if not tail or grid.cells.num_columns == 1:
        return
    start = None
    for at, row in reversed(tail.items()):
        first = min(_filled(row))
        if _has_number(row) or (len(_filled(row)) > 1 and at not in grid.ragged):
            break
        alone = len(_filled(row)) == 1
        prose = " " in row[first] and (not keep[at - 1] or (alone and first in numeric))
        if prose or _NOTE.match(row[first]) or (alone and not keep[at - 1]):
            start = at
    if start is not None:
        keep[start:] = False


def _check_widths(grid: Grid, keep: np.ndarray, top: int) -> None:
    width = grid.cells.num_columns
    named = grid.ragged.get(top, width)
    for at, fields in grid.ragged.items():
        if keep[at] and fields != width:
            raise _ragged(grid, at, fields, f"most rows have {width}")
    # Rows may differ from the names by separators at their end, but by nothing that holds a value.
    spare = grid.cells.columns[named:]
    if named > width or not all(pc.all(_is_blank(cells.filter(keep))).as_py() for cells in spare):
        raise _ragged(grid, int(keep.argmax()), width, f"the names in row {top + 1} are {named}")


def _ragged(grid: Grid, at: int, fields: int, expected: str) -> DataError:
    return DataError(
        f"Row {at + 1} ({_show(grid.rows(at, at + 1)[at])}) has {fields} fields, but {expected}. "
        f"Add what is missing, put quotation marks around any value that contains "
        f"{grid.separator!r}, or leave the row out with skip=[{at + 1}]."
    )


def _check_second_header(head: Rows, top: int, numeric: set[int], missing: list[str]) -> None:
    at, row = next(iter(head.items()))
    words = [index for index in numeric if row[index] and row[index] not in missing]
    # One word can be a stray answer, unless a gap sets its row apart from the supposed names.
    if not _has_number(row) and len(words) >= (2 if at == top + 1 else 1):
        wordy = [at + 1 for at in takewhile(lambda at: not _has_number(head[at]), head)]
        raise DataError(
            f"Row {at + 1} ({_show(row)}) looks like a second row of headings, since it has words "
            f"above numbers. Leave out such rows with skip={wordy}, or give header={at + 1} if "
            "it holds the column names."
        )


def _check_summaries(body: pa.Table, tail: Rows, numeric: set[int]) -> None:
    """Refuse a row of totals or means, which would be fitted as one more participant."""
    for at, row in list(tail.items())[-10:]:
        first = min(_filled(row))
        # "Average" is also an ordinary level, so it counts only in a row unlike the others.
        unusual = first in numeric or not all(row) or at - 1 not in tail
        if _TOTAL.fullmatch(row[first]) or (unusual and _SUMMARY.fullmatch(row[first])):
            same = pc.equal(pc.utf8_trim_whitespace(body.column(first)), row[first])
            if pc.sum(same).as_py() == 1:
                raise summary_error(at + 1, _show(row))


def summary_error(row: int, evidence: str) -> DataError:
    """The error for a row that summarises the others."""
    return DataError(
        f"Row {row} ({evidence}) looks like a total or summary of the rows above it. "
        f"Delete it, or leave it out with skip=[{row}]."
    )


def _name_columns(header: list[str], body: pa.Table, top: int) -> dict[str, str]:
    """Each column's key → its name, leaving out unnamed columns that hold nothing."""
    names = {}
    for index, (key, name) in enumerate(zip(body.column_names, header, strict=True)):
        if name:
            names[key] = unicodedata.normalize("NFC", name)
        elif not (pc.all(_is_blank(body[key])).as_py() or (index == 0 and _counts(body[key]))):
            names[key] = f"column_{index + 1}"
    repeated = [name for name, count in Counter(names.values()).items() if count > 1]
    if repeated:
        raise DataError(
            f"Row {top + 1} gives more than one column the name {listing(repeated)}. "
            "Give each column a name of its own."
        )
    return names


def _counts(cells: pa.ChunkedArray) -> bool:
    """Whether a column only numbers the rows, as R and pandas do when they save a table."""
    start = int(cells[0].as_py() == "1")
    numbers = pa.array(np.arange(start, start + len(cells))).cast(pa.string())
    return bool(pc.all(pc.equal(cells, numbers)).as_py())
