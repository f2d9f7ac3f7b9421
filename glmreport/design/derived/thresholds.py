"""Find the predictors that are a threshold, or bins, of another, in all rows or in some."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln

from glmreport.design import Array
from glmreport.design.derived.excerpt import Excerpt, named_after, unit_of
from glmreport.design.rules import Bins, Condition, Values

_MOST_BINS, _LARGEST_CODE = 25, 100
MOST_LEVELS = 5  # More are sites or periods, which have values of their own by design.


def bins(excerpt: Excerpt) -> Iterator[Bins]:
    names = [name for name, count in excerpt.distinct.items() if 1 < count <= _MOST_BINS]
    if not names:
        return
    codes = np.array([pd.factorize(excerpt.rows[name])[0] for name in names], dtype=np.int8).T
    counts, shares, partial = codes.max(axis=0) + 1, (codes > 0).mean(axis=0), []
    limit = np.log(0.02 / max(len(names) * len(excerpt.amounts), 20))
    for source in (name for name in excerpt.amounts if excerpt.distinct[name] > 3):
        ordered = codes[excerpt.rows[source].argsort()]
        changes = np.count_nonzero(np.diff(ordered, axis=0), axis=0)
        # One level may come twice, as the 0 of a dummy for a middle bin does.
        for place in np.flatnonzero((changes <= counts) & (counts < excerpt.distinct[source])):
            name = names[place]
            if _is_no_accident(excerpt.rows, name, source) and (
                found := _cut(excerpt.full, name, source)
            ):
                yield found
        runs = (counts == 2) & (log_chance_of_end_run(ordered, shares) < limit)
        partial += [(names[place], source) for place in np.flatnonzero(runs)]
    for name, source in partial:
        for level in pd.unique(excerpt.rows[name]):
            if found := _with_condition(excerpt, name, source, level):
                yield found


def log_chance_of_end_run(ordered: Array, shares: Array) -> Array:
    """That each column of 0 and 1, with its share of 1s, begins or ends with so long a run."""
    ends = ordered, ordered[::-1]
    chances = [np.where(rows[0], shares, 1 - shares).clip(min=1e-9) for rows in ends]
    return (np.log(chances) * [(rows != rows[0]).argmax(axis=0) for rows in ends]).min(axis=0)


def _with_condition(excerpt: Excerpt, name: str, source: str, otherwise: Any) -> Bins | None:
    """The rule for the likes of `female & (age > 50)`, or for "or" if `otherwise` is 1."""
    marked = excerpt.rows[name] != otherwise
    inside = _spanned(excerpt.rows[source], marked)
    # The other condition must rule out more rows than an unrelated variable would.
    if marked[inside].all() or _log_chance(np.sort(1 * marked[inside])) > np.log(1e-6):
        return None
    for other, values in excerpt.rows.items():
        amount = other in excerpt.amounts and excerpt.distinct[other] > 3
        if other in (name, source) or not (amount or excerpt.distinct[other] <= MOST_LEVELS):
            continue
        levels = () if amount else tuple(pd.unique(values[marked]).tolist())
        met = _spanned(values, marked) if amount else Condition(other, levels)(excerpt.rows)
        if (met & inside & ~marked).any() or marked[met].all():
            continue
        if not _is_no_accident(_among(excerpt.rows, met), name, source):
            continue
        rows = {key: np.asarray(excerpt.full[key]) for key in (name, source, other)}
        condition = Condition(other, levels)
        if amount:
            second = _cut(
                _among(rows, _spanned(rows[source], rows[name] != otherwise)), name, other
            )
            if second is None:
                continue
            ends, place = [-np.inf, *second.cuts, np.inf], (second.levels != otherwise).argmax()
            condition = Condition(other, (), *ends[place : place + 2])
        if found := _cut(_among(rows, condition(rows)), name, source):
            found = replace(found, where=(condition,), otherwise=otherwise)
            if (found(rows) == rows[name]).all():
                return found
    return None


def _spanned(values: Array, marked: Array) -> Array:
    """Which rows lie within the range of the marked ones."""
    return (values[marked].min() <= values) & (values <= values[marked].max())


def _among(rows: Values, chosen: Array) -> Values:
    return {name: values[chosen] for name, values in rows.items()}


def _log_chance(codes: Array) -> float:
    """That codes in a random order fall into no more runs than these."""
    cuts, sizes = np.count_nonzero(np.diff(codes)), np.bincount(codes)
    orders = gammaln(len(codes) + 1) - gammaln(sizes + 1).sum()
    return float(gammaln(len(sizes) + 1) + (cuts + 1 - len(sizes)) * np.log(len(codes)) - orders)


def _is_no_accident(rows: Values, name: str, source: str) -> bool:
    order = rows[source].argsort()
    x, codes = rows[source][order].astype(float), pd.factorize(rows[name][order])[0]
    if named_after(name, source):
        return _log_chance(codes) < np.log(0.05)
    # No one codes a threshold as 1985 and 1995, unless those are values of its source.
    levels = pd.unique(rows[name])
    is_pair = len(levels) == 2 and levels.dtype.kind in "iuf"
    if is_pair and any(abs(code) > _LARGEST_CODE and not x[0] <= code <= x[-1] for code in levels):
        return False
    distinct, first = np.unique(x, return_index=True)
    cuts, gaps, unit = np.flatnonzero(np.diff(codes[first])), np.diff(distinct), unit_of(distinct)
    if len(cuts) == 1 and distinct[cuts[0]] == 0:  # any against none
        return _log_chance(codes) < np.log(1e-3)
    if _log_chance(codes) > np.log(1e-5):
        return False
    # Groups that merely do not overlap, as two species in size, have a gap between them.
    for cut in cuts:
        beside = np.delete(gaps, cut)[max(cut - 10, 0) : cut + 10]
        if not len(beside) or gaps[cut] > 12 * beside.mean():
            return False
    # A few sites, each with its own value, are only so many cases; a scale or a count is not.
    return np.ptp(distinct) <= 2 * unit * len(distinct) or _log_chance(codes[first]) < np.log(1e-4)


def _cut(rows: Values, name: str, source: str) -> Bins | None:
    """The rule, if it holds on every row."""
    x, (codes, levels) = np.asarray(rows[source], dtype=float), pd.factorize(rows[name])
    if len(levels) > _MOST_BINS:
        return None
    runs = codes
    ends = pd.Series(x).groupby(codes).agg(["min", "max"])
    # A level that comes twice lies on both sides of the others.
    outer = int((ends["max"] - ends["min"]).idxmax())
    others = ends.drop(outer)
    if ends["min"][outer] < others["min"].min() and ends["max"][outer] > others["max"].max():
        runs = np.where((codes == outer) & (x > others["max"].max()), len(levels), codes)
        ends = pd.Series(x).groupby(runs).agg(["min", "max"])
    ends = ends.sort_values("min")
    lows, highs = ends["max"].to_numpy()[:-1], ends["min"].to_numpy()[1:]
    if (lows >= highs).any():
        return None
    values = np.append(np.asarray(levels), np.asarray(levels)[[outer]])[ends.index]
    return Bins(name, source, np.array(list(map(_roundest, lows, highs))), values)


def _roundest(low: float, high: float) -> float:
    """Where a person would have cut between two values: 50 for both 49 | 50 and 50 | 51."""
    top = int(np.ceil(np.log10(max(abs(low), abs(high)))))
    for places in range(-top - 1, 16 - top):
        for halves in (1, 2):
            cut = round(
                np.floor(high * 10.0**places * halves + 1e-9) / halves / 10.0**places, places + 1
            )
            if low <= cut <= high:
                return cut if cut > low else float(np.nextafter(low, high))
    return high
