"""Find the table in a grid: below any title, above any notes, without its blank rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmreport.data.reading.headings import Rows, column_names, qualtrics_rows
from glmreport.errors import DataError, listing

_EDGE = 100  # Titles and notes are looked for in this many rows at each end.
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_NOTE = re.compile(r"(notes?|sources?)\b[.: ]|[*#] ?\w+ |```", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """Untyped cells: the form that text files and workbooks share."""

    cells: pa.Table
    separator: str | None = None
    ragged: dict[int, int] = field(default_factory=dict)  # row → its unusual number of fields
    exact: frozenset[int] = frozenset()  # columns whose fractions a workbook stored as numbers

    def rows(self, positions: np.ndarray) -> Rows:
        start, last = (positions[0], positions[-1]) if len(positions) else (0, 0)
        columns = self.cells[start : last + 1].take(positions - start).to_pydict().values()
        rows = ([cell.strip() for cell in row] for row in zip(*columns, strict=True))
        return dict(zip(positions.tolist(), rows, strict=True))


@dataclass(frozen=True)
class Table:
    """Named columns of untyped cells, and the file's row number for each of their rows."""

    columns: dict[str, pa.ChunkedArray]
    rows: np.ndarray
    separator: str | None
    exact: set[str]
    questions: dict[str, str]


def find_table(grid: Grid, header: int | None, skip: Iterable[int], missing: list[str]) -> Table:
    """Separate the names and the data from everything else, or say which row is in the way."""
    keep = _is_filled(grid.cells[0]) if grid.cells else np.zeros(0, dtype=bool)
    for cells in grid.cells.columns[1:]:
        if not keep.all():
            keep[~keep] = _is_filled(cells.filter(~keep))
    for row in skip:
        if row not in range(1, len(keep) + 1):
            raise DataError(f"skip= names row {row!r}, which is not there. The first row is 1.")
        keep[int(row) - 1] = False
    if not keep.any():
        raise DataError("It is empty.")
    if header is not None and not (header in range(1, len(keep) + 1) and keep[int(header) - 1]):
        raise DataError(f"header={header!r} is not a row with names. The first row is header=1.")
    keep[: int(header or 1) - 1] = False
    head = grid.rows(np.flatnonzero(keep)[:_EDGE])
    top = min(head) if header else _find_header(head)
    last, questions = qualtrics_rows(head, top)
    keep[: last + 1] = False
    first = {at: row for at, row in head.items() if keep[at]}
    numeric = _numeric_columns(first, missing)
    if grid.cells.num_columns > 1 and not questions:
        keep[_start_of_notes(grid, keep, numeric) :] = False
    positions = np.flatnonzero(keep)
    if not len(positions):
        raise DataError(f"It has names in row {top + 1}, but no rows of data below them.")

    body = grid.cells[positions[0] : positions[-1] + 1]
    body = body if len(body) == len(positions) else grid.cells.filter(keep)
    _check_widths(grid, body, keep, top)
    unnamed = {index for index, name in enumerate(head[top]) if not (name or header)}
    _check_second_header(first, top, unnamed, numeric, missing)
    used = {i: name for i, name in enumerate(head[top]) if name or _holds_values(body[i], i)}
    names = column_names(used, top, is_qualtrics=bool(questions))
    columns = {name: body[index] for index, name in names.items()}
    exact = {name for index, name in names.items() if index in grid.exact}
    labels = {names[i]: text for i, text in enumerate(questions) if text and i in names}
    return Table(columns, positions + 1, grid.separator, exact, labels)


def _is_filled(cells: pa.ChunkedArray) -> np.ndarray:
    return ~pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy()


def _holds_values(cells: pa.ChunkedArray, index: int) -> bool:
    """Whether an unnamed column is more than a margin, or the row numbers of R or pandas."""
    numbers = pa.array(np.arange(len(cells)) + (cells[0].as_py() == "1")).cast(pa.string())
    return bool(_is_filled(cells).any() and (index or not pc.all(pc.equal(cells, numbers)).as_py()))


def _filled(row: list[str]) -> set[int]:
    return {index for index, cell in enumerate(row) if cell}


def _has_number(row: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def show(row: Iterable[str]) -> str:
    return listing([cell[:40] for cell in row if cell], most=5)


def _find_header(head: Rows) -> int:
    """The first row that is over half as full as the fullest, or that names R's only column."""
    most = max(len(_filled(row)) for row in head.values())
    top = next(at for at, row in head.items() if 2 * len(_filled(row)) > most)
    if _has_number(head[top]) and head.get(top - 1, [""])[-1] and most == 2:
        top -= 1
    if _has_number(head[top]):
        raise DataError(
            f"Row {top + 1} should hold the column names, but has numbers ({show(head[top])}). "
            "Add a row of names, or give the number of the row that has them with header=."
        )
    return top


def _numeric_columns(rows: Rows, missing: list[str]) -> set[int]:
    """The columns whose first cells are mostly numbers."""
    columns = ([c for c in it if c and c not in missing] for it in zip(*rows.values(), strict=True))
    are_numbers = ([bool(_NUMBER.fullmatch(cell)) for cell in cells] for cells in columns)
    return {index for index, are in enumerate(are_numbers) if 2 * sum(are) >= len(are) > 0}


def _start_of_notes(grid: Grid, keep: np.ndarray, numeric: set[int]) -> int:
    """Where closing rows of prose begin. A last participant with nothing but an ID must stay."""
    start = len(keep)
    for at, row in reversed(grid.rows(np.flatnonzero(keep)[-_EDGE:]).items()):
        first, alone, apart = min(_filled(row)), len(_filled(row)) == 1, not keep[at - 1]
        if _has_number(row) or not (alone or at in grid.ragged):
            break
        prose = " " in row[first] and (apart or (alone and first in numeric))
        if prose or _NOTE.match(row[first]) or (alone and apart):
            start = at
    return start


def _check_widths(grid: Grid, body: pa.Table, keep: np.ndarray, top: int) -> None:
    width = body.num_columns
    named = grid.ragged.get(top, width)
    wrong = [at for at, fields in grid.ragged.items() if keep[at] and fields != width]
    # Rows may differ from the names by separators at their end, but by nothing that holds a value.
    if named > width or any(_is_filled(cells).any() for cells in body.columns[named:]):
        wrong = wrong or [int(keep.argmax())]
    for at, row in grid.rows(np.array(wrong[:1], dtype=int)).items():
        raise DataError(
            f"Row {at + 1} ({show(row)}) has {grid.ragged.get(at, width)} fields, but there are "
            f"{named} names. Add what is missing, put quotation marks around any value with "
            f"{grid.separator!r}, give separator=, or leave the row out with skip=[{at + 1}]."
        )


def _check_second_header(
    rows: Rows, top: int, unnamed: set[int], numeric: set[int], missing: list[str]
) -> None:
    used = set().union(*map(_filled, rows.values())) - {0}
    wordy = [at + 1 for at in takewhile(lambda at: not _has_number(rows[at]), rows)]
    for at, row in list(rows.items())[: len(wordy)]:
        words = [index for index in numeric if row[index] not in ["", *missing]]
        # One word can be a stray answer, unless a gap sets its row apart from the supposed names.
        if len(words) > (wordy[0] == top + 2) or (used & unnamed and used <= _filled(row)):
            raise DataError(
                f"Row {at + 1} ({show(row)}) looks like a second row of headings. Leave out such "
                f"rows with skip={wordy}, or give header={at + 1} if it holds the column names."
            )
