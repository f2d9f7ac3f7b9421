"""Find the items behind a score: a column that was centred, rescaled, reversed or summed."""

from typing import Any

import numpy as np
import pandas as pd

_MOST_SCREENED = 1_000
_MOST_ITEMS = 60


def items_of(score: Any, frame: pd.DataFrame, rows: Any) -> list[str]:
    """The columns of which, in these `rows`, `score` is exactly a weighted sum and a constant."""
    # A wide file has too many columns to try on every row, so a rough fit picks some out.
    some = slice(None, None, len(rows) // _MOST_SCREENED + 1)
    items = frame.iloc[rows[some]].astype(float)
    x, y = _standardized(items), _standardized(score[some])
    nearest = np.argsort(-np.abs(y @ x))[: min(_MOST_ITEMS, len(y) // 4)]
    weights = np.linalg.lstsq(x[:, nearest], y)[0]
    items = frame.iloc[rows, np.sort(nearest[np.abs(weights) > 0.01])].astype(float)
    complete = items.notna().all(axis=1).to_numpy()
    if complete.sum() <= 2 * items.shape[1]:
        return []
    x, y = _standardized(items[complete]), _standardized(score[complete])
    weights = np.linalg.lstsq(x, y)[0]
    exact = np.allclose(x @ weights, y, atol=1e-5)
    return list(items.columns[np.abs(weights) > 1e-4]) if exact else []


def _standardized(values: Any) -> Any:
    """With 0 for a missing value, and for a constant."""
    masked = np.ma.masked_invalid(np.asarray(values))
    return ((masked - masked.mean(axis=0)) / masked.std(axis=0)).filled(0)
