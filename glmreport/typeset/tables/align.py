"""Line numbers up on the decimal point.

Each number is padded to the shape of its column and then centred. That needs no tab stops or split
cells, so a cell's text stays whole and any column width will do.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache

from glmreport.typeset.grid import Cell, Line, Row
from glmreport.typeset.measure import width
from glmreport.typeset.text import join, runs

_WHOLE_PART = re.compile(r"[<>≤≥=~≈±(\[\s$€£¥+−-]*(?:\d+(?:[,\s]\d{3}(?!\d))*|(?=\.\d)|∞)")
_INTERVAL = re.compile(r" \[(?![A-Z])| \((?=[^()]*[\d∞](?:[-–]| to )[^()]*\))")
_INTERVAL_HEADING = re.compile(r" [\[(][\d.]+%\s[CP]I[\])]$")
_STANDARD_ERROR = re.compile(r"\([\d.,\s]+\)")
_TWO_WORDS = re.compile(r"[^\W\d]{2,}\W+[^\W\d]{2,}|\[[A-Z]")


@lru_cache(maxsize=16384)
def _printed(marked: str) -> str:
    return "".join(run.text for run in runs(marked))


def _point(cell: Cell, line: int = 0) -> int | None:
    """How many characters stand before the decimal point, if the cell holds a number.

    Of the later lines, only a standard error is lined up.
    """
    if cell.align != "number" or not cell.lines:
        return None
    printed = _printed(cell.lines[line].marked)
    if line and not _STANDARD_ERROR.fullmatch(printed):
        return None
    match = _WHOLE_PART.match(printed)
    return match.end() if match and not _TWO_WORDS.search(printed) else None


def _stack(cell: Cell) -> Cell:
    """Move the interval of `estimate [low, high]` or `estimate (low-high)` to a line of its own."""
    if _point(cell) is None or len(cell.lines) > 1:
        return cell
    return _divided(cell, _INTERVAL)


def _divided(cell: Cell, space: re.Pattern[str]) -> Cell:
    pieces = runs(cell.lines[0].marked)
    if not (found := space.search(_printed(cell.lines[0].marked))):
        return cell
    cut = found.start()
    characters = [replace(run, text=character) for run in pieces for character in run.text]
    halves = (characters[:cut], characters[cut + 1 :])
    return replace(cell, lines=tuple(Line(join(half)) for half in halves))


def _interval_columns(numbers: list[Cell]) -> set[int]:
    """Those in which most numbers stand over an interval. A count would push them off centre."""
    excess: Counter[int] = Counter()
    for cell in numbers:
        excess[cell.column] += 1 if cell.lines[1:] and _point(cell, 1) is None else -1
    return set(+excess)


def stack_headings(head: tuple[Row, ...]) -> tuple[Row, ...]:
    """Divide `b [95% CI]` as its cells are divided, whether or not it would fit on a line."""

    def divided(cell: Cell) -> Cell:
        is_plain = len(cell.lines) == 1 and not cell.spanner
        return _divided(cell, _INTERVAL_HEADING) if is_plain else cell

    return tuple(tuple(map(divided, row)) for row in head)


def align_numbers(body: tuple[Row, ...], stacked: bool) -> tuple[Row, ...]:
    """Pad the numbers in each column; other text in a column of numbers is centred."""
    if stacked:
        body = tuple(tuple(_stack(cell) for cell in row) for row in body)
    sides: dict[Cell, dict[int, tuple[float, float]]] = defaultdict(dict)
    widest: dict[int, tuple[float, float]] = defaultdict(lambda: (0.0, 0.0))
    numbers = [cell for row in body for cell in row if _point(cell) is not None]
    centred = _interval_columns(numbers)
    for cell in (cell for cell in numbers if cell.lines[1:] or cell.column not in centred):
        for place, line in enumerate(cell.lines):
            if (point := _point(cell, place)) is not None:
                left = width(line.marked, point)
                right = width(line.marked) - left
                sides[cell][place] = left, right
                most_left, most_right = widest[cell.column]
                widest[cell.column] = max(most_left, left), max(most_right, right)

    def padded(cell: Cell) -> Cell:
        if cell.align != "number":
            return cell
        if cell not in sides:
            return replace(cell, align="center")
        lines, (most_left, most_right) = list(cell.lines), widest[cell.column]
        for place, (left, right) in sides[cell].items():
            lines[place] = Line(lines[place].marked, most_left - left, most_right - right)
        return replace(cell, lines=tuple(lines))

    return tuple(tuple(padded(cell) for cell in row) for row in body)
