"""Fit a table to the page: its type size, its column widths, and where its cells wrap."""

import math
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from glmreport.apa.align import align_numbers
from glmreport.apa.grid import HANGING, PADDING, ROW_GAP, Cell, Grid, Layout
from glmreport.apa.measure import FONT_SIZE, TEXT_WIDTH, longest_word, width
from glmreport.apa.text import plain
from glmreport.errors import GlmReportWarning

# Type sizes in order of preference, and whether intervals go under their estimates.
_CHOICES = (
    *((size, False) for size in (12, 11, 10)),
    *((size, True) for size in (11, 10, 9, 8)),
)
_SMALLEST_LEGIBLE = 6
_INTERVAL = re.compile(r"\[\S+, \S+\]\S*")
# In ems. Smaller type is better than a short label wrapped, but not than a long one.
_SHORT_LABEL, _LONG_LABEL = 7.0, 12.0
# Programs round widths differently, and a cell that is a hair too narrow breaks its text.
_SLACK = 1.03
# Of the 648 points of text on a Letter page, what a float may fill and still be kept whole.
PAGE_HEIGHT = 600.0


def lay_out(grid: Grid) -> Layout:
    """Choose the largest type at which no word or number breaks, and share out the width."""
    room = min(grid.width or TEXT_WIDTH, TEXT_WIDTH)
    forms = {
        stacked: replace(grid, body=align_numbers(grid.body, stacked)) for stacked in (False, True)
    }
    easy = {stacked: _needs(form, _easy).sum() for stacked, form in forms.items()}
    fitting = (choice for choice in _CHOICES if choice[0] * easy[choice[1]] <= room)
    size: float
    size, stacked = next(fitting, _CHOICES[-1])
    grid = forms[stacked]
    least = _needs(grid, _least)
    if size * least.sum() > room:
        room = TEXT_WIDTH
        # Word sets type in half points.
        size = min(size, max(math.floor(2 * room / least.sum()) / 2, 1))
    if size < _SMALLEST_LEGIBLE:
        warnings.warn(
            f"The table {plain(grid.title)!r} fits the page only in {size:g}-point type. "
            "Split it, or hide some columns with cols_hide().",
            GlmReportWarning,
            stacklevel=2,
        )
    ems = _share_out(grid, least, room / size, size)
    shares = tuple(float(share) for share in ems * size / TEXT_WIDTH)
    rows = size * _height(grid, ems)
    long = rows + text_height(grid.title, grid.notes, size * ems.sum()) > PAGE_HEIGHT
    splits = long and rows > PAGE_HEIGHT / 2
    return Layout(grid.head, grid.body, grid.notes, shares, size, long, splits)


def _margins(cell: Cell) -> float:
    return 2 * PADDING + cell.indent + (HANGING if cell.align == "left" else 0.0)


def _natural(cell: Cell) -> float:
    return max(line.before + width(line.marked) + line.after for line in cell.lines)


def _least(cell: Cell) -> float:
    if cell.align == "number" or all(_INTERVAL.fullmatch(line.marked) for line in cell.lines):
        return _natural(cell)
    return max(longest_word(line.marked) for line in cell.lines)


def _easy(cell: Cell) -> float:
    """Short labels stay whole, longer ones take two lines, and headings about three."""
    natural = _natural(cell)
    label = max(min(natural, _SHORT_LABEL), natural / 1.7)
    return max(_least(cell), min(label if cell.align == "left" else natural / 3, _LONG_LABEL))


def _needs(grid: Grid, need: Callable[[Cell], float]) -> np.ndarray:
    """The ems of each column that give every cell what it needs."""
    ems = np.full(len(grid.widths), 2 * PADDING + 1)
    cells = [cell for row in grid.head + grid.body for cell in row if cell.lines]
    for cell in sorted(cells, key=lambda cell: cell.span):
        columns = list(cell.columns)
        short = _SLACK * need(cell) + _margins(cell) - ems[columns].sum()
        ems[columns] += max(short, 0.0) / cell.span
    return ems


def _share_out(grid: Grid, least: np.ndarray, room: float, size: float) -> np.ndarray:
    """Widen the columns towards one aim after another, while there is room."""
    asked = np.array([(points or 0.0) / size for points in grid.widths])
    free = asked == 0
    aims = (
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


def _lines(marked: str, ems: float) -> int:
    """About how many lines the text takes, allowing for their ragged ends."""
    return math.ceil(width(marked) / (0.9 * ems)) if width(marked) > ems else 1


def _height(grid: Grid, ems: np.ndarray) -> float:
    """About how many ems the rows fill."""

    def lines(cell: Cell) -> int:
        room = max(ems[list(cell.columns)].sum() - _margins(cell), 1.0)
        return sum(_lines(line.marked, room) for line in cell.lines)

    return sum(1.2 * max(1, *map(lines, row)) + 2 * ROW_GAP for row in grid.head + grid.body)


def text_height(title: str, notes: Sequence[str], points: float = TEXT_WIDTH) -> float:
    """About how many points a float's double-spaced number, title and notes fill."""
    lines = 1 + _lines(title, TEXT_WIDTH / FONT_SIZE)
    return 2.3 * FONT_SIZE * (lines + sum(_lines(note, points / FONT_SIZE) for note in notes))
