"""Refuse a closing row of totals or means, which would be fitted as one more participant."""

import math
import re

import numpy as np
import pyarrow.compute as pc

from glmreport.data.reading.layout import Table, show
from glmreport.errors import DataError

_TOTAL = re.compile(r" *(grand |sub)?(totals?|sum):? *", re.IGNORECASE)
_SUMMARY = re.compile(r" *(mean|average|median|sd|min|max|count):? *", re.IGNORECASE)


def check_last_rows(table: Table, numbers: dict[str, np.ndarray]) -> None:
    """Such a row is known by its label or, failing that, by most of its numbers."""
    rows, columns = table.rows, list(table.columns.values())
    start = max(len(rows) - 10, 1)
    chances = np.array([_chances(it) for it in numbers.values()]).reshape(-1, 4).T
    for at, row in enumerate(zip(*(it[start:].to_pylist() for it in columns), strict=True), start):
        label, cells = next((it for it in zip(row, columns, strict=True) if it[0]), ("", None))
        # "Average" is also an ordinary level, so it counts only in a row unlike the others.
        odd = not all(row) or rows[at] > rows[at - 1] + 1 or columns[0][0].as_py().isdigit()
        named = _TOTAL.fullmatch(label) or (odd and _SUMMARY.fullmatch(label))
        found = named and pc.sum(pc.equal(cells, label)).as_py() == 1
        if not found and at >= max(len(rows) - 4, 5):
            its = chances[at - len(rows)]
            lacks_id = not row[0] and not pc.any(pc.equal(columns[0][:at], "")).as_py()
            unlikely = its[its > 0].prod() < (0.5 if lacks_id else 1e-3)
            found = unlikely and (its > 0).sum() > (its == 0).sum()
        if found:
            raise DataError(
                f"Row {rows[at]} ({show(row)}) looks like a total or summary of the rows above it. "
                f"Delete it, or leave it out with skip=[{rows[at]}]."
            )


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
