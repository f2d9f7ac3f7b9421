"""Refuse a row of totals or means, which would be fitted as one more participant."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmreport.data.reading.layout import Table, show
from glmreport.errors import DataError

_TOTAL = re.compile(r" *(grand |sub)?(totals?|sum):? *", re.IGNORECASE)
_SUMMARY = re.compile(r" *(mean|average|median|sd|min|max|count):? *", re.IGNORECASE)
_TOTALS = pa.array(
    spelt(word) + end
    for word in ("total", "totals", "subtotal", "grand total", "sum", "all")
    for spelt in (str.lower, str.upper, str.title, str.capitalize)
    for end in ("", ":")
)
_STATISTICS: dict[str, Callable[..., float]] = {
    "mean": np.nanmean,
    "median": np.nanmedian,
    "sd": np.nanstd,
}


def check_summaries(table: Table, numbers: dict[str, np.ndarray]) -> None:
    for at in (*_closing(table, numbers), *_totals(table, numbers)):
        row, cells = table.rows[at], [column[at].as_py() for column in table.columns.values()]
        raise DataError(
            f"Row {row} ({show(cells)}) looks like a total or summary of other rows. "
            f"Delete it, or leave it out with skip=[{row}]."
        )


def _totals(table: Table, numbers: dict[str, np.ndarray]) -> list[int]:
    """Labelled rows that add up all the others, or a run of those above them."""
    name, labels = next(iter(table.columns.items()))
    places = [] if name in numbers else np.flatnonzero(pc.is_in(labels, _TOTALS)).tolist()
    # In long data, each person may have a scale that is called "Total".
    if len(places) > 1:
        places = [at for at in places if labels[at].as_py().lower().startswith("sub")]

    def adds_up(column: np.ndarray, at: int) -> bool:
        sums = np.append(np.nancumsum(column[:at][::-1])[1:], np.nansum(column) - column[at])
        return bool(column[at] and np.isclose(sums, column[at], rtol=1e-9).any())

    counts = {at: sum(adds_up(column, at) for column in numbers.values()) for at in places[:1]}
    return [at for at, count in counts.items() if count and 2 * count >= len(numbers)]


def _is_statistic(label: str, at: int, numbers: dict[str, np.ndarray]) -> bool:
    """Whether a row's numbers bear out its label, since SD is also a state."""
    if (statistic := _STATISTICS.get(label.strip(" :").lower())) is None or at < 3:
        return False
    given = [column for column in numbers.values() if np.isfinite(column[at] + column[0])]
    return bool(given) and all(np.isclose(c[at], statistic(c[:at]), rtol=0.15) for c in given)


def _closing(table: Table, numbers: dict[str, np.ndarray]) -> Iterator[int]:
    """Such a row is known by its label or, failing that, by most of its numbers."""
    rows, columns = table.rows, list(table.columns.values())
    start = max(len(rows) - 10, 1)
    chances = np.array([_chances(it) for it in numbers.values()]).reshape(-1, 4).T
    for at, row in enumerate(zip(*(it[start:].to_pylist() for it in columns), strict=True), start):
        label, cells = next((it for it in zip(row, columns, strict=True) if it[0]), ("", None))
        # "Average" is also an ordinary level, so it counts only in a row unlike the others.
        odd = not all(row) or rows[at] > rows[at - 1] + 1 or columns[0][0].as_py().isdigit()
        named = (
            _TOTAL.fullmatch(label)
            or (odd and _SUMMARY.fullmatch(label))
            or _is_statistic(label, at, numbers)
        )
        found = named and pc.sum(pc.equal(cells, label)).as_py() == 1
        if not found and at >= max(len(rows) - 4, 5):
            its = chances[at - len(rows)]
            lacks_id = not row[0] and not pc.any(pc.equal(columns[0][:at], "")).as_py()
            unlikely = its[its > 0].prod() < (0.5 if lacks_id else 1e-3)
            found = unlikely and (its > 0).sum() > (its == 0).sum()
        if found:
            yield at


def _chances(column: np.ndarray) -> list[float]:
    """For each of the last four values that is the total or the rounded mean of those above it,
    how likely that is by chance. Another value has 0, and a blank NaN."""
    present = column if (known := np.isfinite(column)).all() else column[known]
    chances, count, total = [np.nan] * 4, len(present), float(present.sum())
    for at, value in enumerate(column[:-5:-1].tolist()):
        if math.isfinite(value) and count > 2:
            count, total, chance = count - 1, total - value, 0.0
            above, digits = present[:count], len(f"{value:.9f}".rstrip("0").partition(".")[2])
            if math.isclose(value, total) and value > above.max():
                chance = 1e-4 if value > 2 * above.max() else 1e-2
            elif abs(value - total / count) < 0.501 * 10.0**-digits:
                finer = digits > 0 and (above.round(digits - 1) == above).all()
                chance = 1e-4 if finer else 1 / max(1, above[:100].std() * 10**digits / 2)
            chances[3 - at] = chance
    return chances
