"""Cells as text: the form that text files and workbooks share until their columns get types."""

from dataclasses import dataclass, field

import pyarrow as pa


@dataclass(frozen=True)
class Grid:
    """Rows of untyped cells, with what their source says about how to read them."""

    cells: pa.Table
    separator: str | None = None
    # Row position → its number of fields, where that is not the usual number.
    ragged: dict[int, int] = field(default_factory=dict)
    # Columns whose fractions a workbook stored as numbers, so their decimal mark is no guess.
    exact: frozenset[str] = frozenset()

    def rows(self, start: int, stop: int) -> dict[int, list[str]]:
        """The trimmed cells of the rows in a range that are not blank, by position."""
        columns = [column.to_pylist() for column in self.cells.slice(start, stop - start).columns]
        rows = ([cell.strip() for cell in row] for row in zip(*columns, strict=True))
        return {position: row for position, row in enumerate(rows, start) if any(row)}
