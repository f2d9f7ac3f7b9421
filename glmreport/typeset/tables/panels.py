"""Set a table that is too wide for its page as panels, one under another."""

from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from glmreport.typeset.grid import Grid, Layout, Page, Row
from glmreport.typeset.tables.layout import lay_out, narrowest, text_height


def lay_out_panels(grid: Grid, page: Page) -> tuple[Layout, ...]:
    """The fewest panels that fit the page. Each repeats the labels, and the last has the notes."""
    needs = narrowest(grid)
    if needs.sum() <= page.width:
        return (lay_out(grid, page),)
    *parts, last = _parts(grid, needs, page.width)
    parts = [*(replace(part, notes=()) for part in parts), last]
    panels = [lay_out(part, page) for part in parts]
    size = min(panel.size for panel in panels)
    panels = [
        panel if panel.size == size else lay_out(part, page, size)
        for part, panel in zip(parts, panels, strict=True)
    ]
    long = sum(panel.height for panel in panels) + text_height(grid.title, grid.notes, page.width)
    return tuple(replace(panel, long=long > page.height) for panel in panels)


def _parts(grid: Grid, needs: np.ndarray, room: float) -> list[Grid]:
    stub = _stub(grid, needs, room)

    def fit(columns: list[int]) -> bool:
        return bool(needs[stub + columns].sum() <= room)

    def whole(start: int, stop: int, depth: int = 0) -> list[list[int]]:
        """The columns under each spanner, or under the next row of headings if too many."""
        columns = list(range(start, stop))
        if len(columns) == 1 or fit(columns):
            return [columns]
        row = grid.head[depth] if depth < len(grid.head) else ()
        edges = [c.column for c in row if start < c.column < stop] if row else columns[1:]
        return [unit for a, b in pairwise([start, *edges, stop]) for unit in whole(a, b, depth + 1)]

    def packed(most: int) -> list[list[int]]:
        panels = [units[0]]
        for unit in units[1:]:
            joined = panels[-1] + unit
            panels[-1:] = [joined] if len(joined) <= most and fit(joined) else [panels[-1], unit]
        return panels

    units = whole(len(stub), len(grid.widths))
    count = len(grid.widths) - len(stub)
    fewest = len(packed(count))
    tries = map(packed, range(count // fewest, count + 1))
    evenest = next(panels for panels in tries if len(panels) == fewest)
    return [_with_columns(grid, stub + columns) for columns in evenest]


def _stub(grid: Grid, needs: np.ndarray, room: float) -> list[int]:
    """The first column, and those of text that follow it if they leave half the page free."""
    other = {cell.column for row in grid.body for cell in row if cell.align != "left"}
    labels = list(takewhile(lambda column: column not in other, range(len(grid.widths) - 1)))
    return labels if labels and needs[labels].sum() <= room / 2 else [0]


def _with_columns(grid: Grid, columns: list[int]) -> Grid:
    places = {column: place for place, column in enumerate(columns)}

    def narrowed(row: Row) -> Row:
        shown = ((cell, [places[k] for k in cell.columns if k in places]) for cell in row)
        return tuple(replace(cell, column=own[0], span=len(own)) for cell, own in shown if own)

    return replace(
        grid,
        head=tuple(map(narrowed, grid.head)),
        body=tuple(map(narrowed, grid.body)),
        widths=tuple(grid.widths[column] for column in columns),
    )
