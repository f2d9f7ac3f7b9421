"""Fit a table to the page: its type size, its column widths, and where its cells wrap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from glmreport.typeset.grid import PADDING, PORTRAIT, ROW_GAP, Cell, Grid, Layout, Page, Row
from glmreport.typeset.measure import FONT_SIZE, TEXT_WIDTH, line_count, longest_word, width
from glmreport.typeset.tables.align import align_numbers, stack_headings
from glmreport.typeset.tables.breaks import rows_kept

_SMALLEST = 9
# Type sizes in order of preference, and whether intervals go under their estimates.
_CHOICES = (
    *((size, False) for size in (12, 11, 10)),
    *((size, True) for size in (11, 10, _SMALLEST)),
)
# In ems. Smaller type is better than a short label wrapped, but not than a long one.
_SHORT_LABEL, _LONG_LABEL = 7.0, 12.0
# In ems. A longer word, such as a web address, is divided.
_LONGEST_WORD = 20.0
# Programs round widths differently, and a cell that is a hair too narrow breaks its text.
_SLACK = 1.03
# From one baseline to the next, in ems.
_SINGLE, _DOUBLE = 1.15, 2.3
PAGE_HEIGHT = PORTRAIT.height


def narrowest(grid: Grid) -> np.ndarray:
    """The points of each column at which the table is still readable in the smallest type."""
    stacked = replace(grid, body=align_numbers(grid.body, stacked=True))
    return _SMALLEST * _needs(stacked, _tight)


def lay_out(grid: Grid, page: Page = PORTRAIT, size: float | None = None) -> Layout:
    """Choose the largest type at which the table reads easily, on one page if that can be."""
    room = min(grid.width or page.width, page.width)

    @cache
    def form(stacked: bool) -> Grid:
        head = stack_headings(grid.head) if stacked else grid.head
        return replace(grid, head=head, body=align_numbers(grid.body, stacked))

    easy = cache(lambda stacked: _needs(form(stacked), _easy).sum())
    choices = _CHOICES if size is None else ((size, False), (size, True))
    fitting = (choice for choice in choices if choice[0] * easy(choice[1]) <= room)
    largest, stacked = next(fitting, choices[-1])
    first = _at_size(form(stacked), page, room, largest)
    if size is not None or not first.long or first.height > 2 * page.height:
        return first
    # A table that had to stack its intervals may yet take them on one line in the smallest type.
    smaller = [choice for choice in choices if choice[0] < largest and choice[1] == stacked]
    smaller += [(_SMALLEST, False)] if stacked else []
    others = (
        _at_size(form(stacked), page, room, size)
        for size, stacked in smaller
        if size * _needs(form(stacked), _tight).sum() <= room
    )
    return next((other for other in others if not other.long), first)


def _at_size(grid: Grid, page: Page, room: float, size: float) -> Layout:
    least = _needs(grid, _least)
    if size * least.sum() > room:
        room = page.width
    ems = _share_out(grid, least, room / size, size)
    shares = tuple(float(share) for share in ems * size / page.width)
    heights = tuple(size * _height(row, ems) for row in grid.body)
    head = sum(size * _height(row, ems) for row in grid.head)
    height = head + sum(heights)
    long = height + text_height(grid.title, grid.notes, size * ems.sum()) > page.height
    kept = (True,) * len(heights)
    if long and heights and height > page.height / 2:
        kept = rows_kept(grid.body, heights, page.height / 2)
    return Layout(grid.head, grid.body, grid.notes, page, shares, size, head, heights, long, kept)


def _margins(cell: Cell) -> float:
    return 2 * PADDING + cell.indent + cell.hanging


def _natural(cell: Cell) -> float:
    return max(line.before + width(line.marked) + line.after for line in cell.lines)


def _least(cell: Cell) -> float:
    if cell.align == "number":
        return _natural(cell)
    return min(max(longest_word(line.marked) for line in cell.lines), _LONGEST_WORD)


def _tight(cell: Cell) -> float:
    """Labels have more than a word to a line."""
    return max(_least(cell), min(_easy(cell), _SHORT_LABEL) if cell.align == "left" else 0.0)


def _easy(cell: Cell) -> float:
    """Short labels stay whole, longer ones take two lines, and headings about three."""
    natural = _natural(cell)
    label = max(min(natural, _SHORT_LABEL), natural / 1.7)
    return max(_least(cell), min(label if cell.align == "left" else natural / 3, _LONG_LABEL))


def _needs(grid: Grid, need: Callable[[Cell], float]) -> np.ndarray:
    """The ems of each column that give every cell what it needs."""
    ems = [2 * PADDING + 1] * len(grid.widths)
    cells = [cell for row in grid.head + grid.body for cell in row if cell.lines]
    for cell in sorted(cells, key=lambda cell: cell.span):
        short = _SLACK * need(cell) + _margins(cell) - sum(ems[k] for k in cell.columns)
        for column in cell.columns if short > 0 else ():
            ems[column] += short / cell.span
    return np.array(ems)


def _share_out(grid: Grid, least: np.ndarray, room: float, size: float) -> np.ndarray:
    """Widen the columns towards one aim after another, while there is room."""
    asked = np.array([(points or 0.0) / size for points in grid.widths])
    free = asked == 0
    aims = (
        _needs(grid, _tight) * free,
        asked,
        free * _needs(grid, _easy),
        free * _needs(replace(grid, head=()), _natural),
        free * _needs(grid, _natural),
    )
    ems = least * min(1.0, room / least.sum())
    for aim in aims:
        wanted = np.maximum(aim - ems, 0.0)
        if wanted.any():
            ems = ems + wanted * min(1.0, (room - ems.sum()) / wanted.sum())
    if free.any():
        ems = ems + free * (room - ems.sum()) / free.sum()
    return ems


def _height(row: Row, ems: np.ndarray) -> float:
    """About how many ems the row fills."""

    def lines(cell: Cell) -> int:
        if cell.align == "number":
            return len(cell.lines)
        room = max(float(ems[list(cell.columns)].sum()) - _margins(cell), 1.0)
        return sum(line_count(line.marked, room) for line in cell.lines)

    return _SINGLE * max(1, *map(lines, row)) + 2 * ROW_GAP


def text_height(title: str, notes: Sequence[str], points: float = TEXT_WIDTH) -> float:
    """About how many points a float's double-spaced number, title and notes fill."""
    lines = 1 + line_count(title, max(points, TEXT_WIDTH) / FONT_SIZE)
    lines += sum(line_count(note, points / FONT_SIZE) for note in notes)
    return _DOUBLE * FONT_SIZE * lines
