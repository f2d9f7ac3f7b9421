"""Read one sheet of a workbook into a grid of cells."""

from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from glmreport.errors import DataError, listing
from glmreport.reading.grid import Grid


def read_workbook(file: Path, sheet: str | None) -> Grid:
    """Read the named sheet, or else the only one that holds a table."""
    with CalamineWorkbook.from_path(file) as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(f"It has no sheet {sheet!r}. Choose from {listing(book.sheet_names)}.")
        visible = [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        merges = file.suffix.lower() != ".ods"  # calamine cannot list them there.
        names = visible if sheet is None else [sheet]
        sheets = {name: _rows(book, name, merges) for name in names}
    tables = [name for name, rows in sheets.items() if _holds_table(rows)]
    tables = tables or [name for name, rows in sheets.items() if rows]
    if len(tables) > 1:
        raise DataError(
            f"It has several sheets with data: {listing(tables)}. "
            f"Choose one, as in sheet={tables[0]!r}."
        )
    rows = sheets[tables[0]] if tables else []
    columns = {str(position): cells for position, cells in enumerate(zip(*rows, strict=True))}
    exact = frozenset(
        name
        for name, cells in columns.items()
        if any(isinstance(cell, float) and not cell.is_integer() for cell in cells)
    )
    text = {name: pa.array(map(_text, cells), pa.string()) for name, cells in columns.items()}
    return Grid(pa.table(text), exact=exact)


def _rows(book: CalamineWorkbook, name: str, merges: bool) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down several rows shows its value in all of them, but stores it in the first.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else []:
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _holds_table(rows: list[list[Any]]) -> bool:
    wide = (row for row in rows if len(row) - row.count("") > 1)
    return len(list(islice(wide, 2))) == 2


def _text(cell: object) -> str:
    # A float's shortest text reads back as the same float, so nothing is lost on the way.
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
