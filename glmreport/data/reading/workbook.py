"""Read one sheet of a workbook into a grid of cells."""

from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from glmreport.data.reading.layout import Grid
from glmreport.errors import DataError, listing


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
    wide = {name: (r for r in rows if len(r) - r.count("") > 1) for name, rows in sheets.items()}
    tables = [name for name, rows in wide.items() if next(rows, None) and next(rows, None)]
    tables = tables or [name for name, rows in sheets.items() if rows]
    if len(tables) > 1:
        raise DataError(
            f"It has several sheets with data: {listing(tables)}. "
            f"Choose one, as in sheet={tables[0]!r}."
        )
    columns = list(zip(*(sheets[tables[0]] if tables else []), strict=True))
    exact = (i for i, it in enumerate(columns) if any(type(c) is float and c % 1 for c in it))
    text = {str(i): pa.array(map(_text, cells), pa.string()) for i, cells in enumerate(columns)}
    return Grid(pa.table(text), exact=frozenset(exact))


def _rows(book: CalamineWorkbook, name: str, merges: bool) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged down several rows shows its value in all of them, but stores it in the first.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else []:
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _text(cell: object) -> str:
    # A float's shortest text reads back as the same float, so nothing is lost on the way.
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
