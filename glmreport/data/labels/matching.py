"""Find which row of a file each row of a frame was, after any filter, sort or merge."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

_MOST_COMPARED = 24
_MOST_KEYS = 3
_HEAD = 500


def values_of(column: pd.Series) -> Any:
    """A column's values, the same whether it holds them as numbers or as categories."""
    kind = column.dtype
    held = kind.categories.dtype if isinstance(kind, pd.CategoricalDtype) else kind
    if held.kind in "iufb":
        return column.astype(float).to_numpy()
    return column.astype(object).where(column.notna(), np.nan).to_numpy()


def within(now: Any, then: Any) -> bool:
    """Whether every value is one that the column had in the file."""
    return bool(pd.Index(pd.unique(now)).dropna().isin(pd.unique(then)).all())


def matching_rows(data: pd.DataFrame, original: pd.DataFrame) -> Any | None:
    """Each row's position in `original` or −1; None if the two cannot be lined up.

    The index or an identifier lines them up if it leaves half of the columns unchanged.
    """
    shared = [name for name in data.columns if name in original.columns]
    # Identifiers come first in most files, and any spread of other columns can vouch for them.
    shared = list(dict.fromkeys([*shared[:4], *shared[:: len(shared) // _MOST_COMPARED + 1]]))
    pairs = [(values_of(data[name]), values_of(original[name])) for name in shared]
    pairs = [(now, then) for now, then in pairs if _varies(then) and within(now, then)]
    best, most = None, (len(pairs) / 2, 0)
    for rows, certain in _by_one_key(data.index, len(original), pairs):
        found = rows >= 0
        same = sum(_same(now[found], then[rows[found]]) for now, then in pairs)
        if found.any() and same > certain and (same, found.sum()) > most:
            best, most = rows, (same, found.sum())
        if most == (len(pairs), len(data)):
            break
    return _by_all_columns(pairs) if best is None else best


def stacks(data: pd.DataFrame, first: pd.DataFrame, second: pd.DataFrame) -> bool:
    """Whether rows that `first` cannot account for are in `second`, a file of the same kind."""
    own = data.columns.intersection(first.columns)
    shared = own.intersection(second.columns)
    columns = [[values_of(f[n]) for f in (data, first, second)] for n in shared[:_MOST_COMPARED]]
    columns = [each for each in columns if within(each[0], np.concatenate(each[1:]))]
    if not columns or 2 * len(shared) <= len(own):
        return False
    now, one, two = (Counter(_hashes(side).sum(axis=0)) for side in zip(*columns, strict=True))
    return bool((now - one) & two)


def _hashes(columns: Any) -> Any:
    return np.array([pd.util.hash_array(c) * np.uint64(2 * k + 1) for k, c in enumerate(columns)])


def _varies(values: Any) -> bool:
    return len(pd.unique(values[:_HEAD])) > 1 or len(pd.unique(values)) > 1


def _same(now: Any, then: Any) -> bool:
    return bool(((now == then) | pd.isna(now) | pd.isna(then)).all())


def _by_one_key(index: pd.Index, count: int, pairs: list[Any]) -> Iterator[tuple[Any, int]]:
    """Ways to line the rows up, each with the number of columns that it is certain to match."""
    if index.dtype.kind in "iu":
        yield pd.RangeIndex(count).get_indexer(index), 0
    by_variety = sorted(pairs, key=lambda pair: -len(pd.unique(pair[1][:_HEAD])))
    for now, then in by_variety[:_MOST_KEYS]:
        yield _positions(now, then), 1


def _by_all_columns(pairs: list[Any]) -> Any | None:
    """Rows that occur whole in the file, or whole but for one column that was recoded."""
    if len(pairs) < 2:
        return None
    now, then = map(_hashes, zip(*pairs, strict=True))
    whole = now.sum(axis=0), then.sum(axis=0)
    for own, theirs in [(0, 0), *zip(now, then, strict=True)]:
        keys = whole[0] - own, whole[1] - theirs
        if pd.Index(keys[0]).isin(keys[1]).mean() > 0.9 and (rows := _positions(*keys)).max() >= 0:
            return rows
    return None


def _positions(now: Any, then: Any) -> Any:
    """Where each key stands in the file, if there alone. Keys that mostly do not are no keys."""
    keys = pd.Index(then)
    alone = np.flatnonzero(~keys.duplicated(keep=False) & keys.notna())
    rows = np.append(alone, -1)[keys[alone].get_indexer(now)]
    return rows if 4 * np.sum(rows >= 0) >= len(rows) else np.full(len(now), -1)
