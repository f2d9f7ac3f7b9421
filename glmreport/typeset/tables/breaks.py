"""Where a page may end inside a table, as its headings and indents show."""

from collections.abc import Sequence
from itertools import groupby

from glmreport.typeset.grid import Row
from glmreport.typeset.text import plain


def rows_kept(body: Sequence[Row], heights: Sequence[float], tallest: float) -> tuple[bool, ...]:
    """Whether each row stays on the page of the next.

    A factor stays whole unless it is taller than `tallest`. Then, like the table itself, it keeps
    two rows together at each end. No page ends in a heading or a reference level.
    """
    depths = [_depth(row) for row in body]
    kept = [_leads(row) for row in body]

    def keep_ends(start: int, stop: int) -> None:
        kept[start] = kept[max(start, stop - 2)] = True

    keep_ends(0, len(body))
    for start, depth in enumerate(depths):
        stop = next((k for k in range(start + 1, len(body)) if depths[k] <= depth), len(body))
        if stop == start + 1:
            continue
        is_factor = len(set(depths[start + 1 : stop])) == 1
        if is_factor and sum(heights[start:stop]) <= tallest:
            kept[start : stop - 1] = [True] * (stop - 1 - start)
        else:
            keep_ends(start, stop)
            kept[start + 1] |= stop > start + 2
    # A run of rows that is taller than the page would be printed over its margin.
    for is_kept, run in groupby(range(len(body)), tuple(kept).__getitem__):
        filled = 0.0
        for index in run if is_kept else ():
            filled += heights[index]
            if filled > 1.25 * tallest:
                kept[index], filled = False, 0.0
    return (*kept[:-1], True)


def _depth(row: Row) -> float:
    """A row with no label continues the one above it."""
    return row[0].indent if row[0].lines else float("inf")


def _leads(row: Row) -> bool:
    values = {plain(line.marked) for cell in row[1:] for line in cell.lines}
    return all(own == "—" or "[Reference]" in own for own in values) and (
        len(row) > 1 or row[0].span > 1
    )
