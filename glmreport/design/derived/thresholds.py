"""Find the predictors that are a threshold, or bins, of another."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import gammaln

from glmreport.design import Array
from glmreport.design.derived.excerpt import Excerpt, named_after, unit_of
from glmreport.design.rules import Bins

_MOST_BINS = 25


def bins(excerpt: Excerpt) -> Iterator[Bins]:
    names = [name for name, count in excerpt.distinct.items() if 1 < count <= _MOST_BINS]
    if not names:
        return
    codes = np.array([pd.factorize(excerpt.rows[name])[0] for name in names], dtype=np.int8).T
    counts = codes.max(axis=0) + 1
    for source in (name for name in excerpt.amounts if excerpt.distinct[name] > 3):
        changes = np.count_nonzero(np.diff(codes[excerpt.rows[source].argsort()], axis=0), axis=0)
        # One level may come twice, as the 0 of a dummy for a middle bin does.
        for place in np.flatnonzero((changes <= counts) & (counts < excerpt.distinct[source])):
            name = names[place]
            if _is_no_accident(excerpt, name, source) and (found := _cut(excerpt, name, source)):
                yield found


def _log_chance(codes: Array) -> float:
    """That codes in a random order fall into no more runs than these."""
    cuts, sizes = np.count_nonzero(np.diff(codes)), np.bincount(codes)
    orders = gammaln(len(codes) + 1) - gammaln(sizes + 1).sum()
    return float(gammaln(len(sizes) + 1) + (cuts + 1 - len(sizes)) * np.log(len(codes)) - orders)


def _is_no_accident(excerpt: Excerpt, name: str, source: str) -> bool:
    order = excerpt.rows[source].argsort()
    x, codes = excerpt.rows[source][order].astype(float), pd.factorize(excerpt.rows[name][order])[0]
    if named_after(name, source):
        return _log_chance(codes) < np.log(0.05)
    distinct, first = np.unique(x, return_index=True)
    cuts, gaps, unit = np.flatnonzero(np.diff(codes[first])), np.diff(distinct), unit_of(distinct)
    if len(cuts) == 1 and distinct[cuts[0]] == 0:  # any against none
        return _log_chance(codes) < np.log(1e-3)
    if _log_chance(codes) > np.log(1e-5):
        return False
    # Groups that merely do not overlap, as two species in size, have a gap between them.
    for cut in cuts:
        beside = np.delete(gaps, cut)[max(cut - 10, 0) : cut + 10]
        if gaps[cut] > 12 * beside.mean():
            return False
    # A few sites, each with its own value, are only so many cases; a scale or a count is not.
    return np.ptp(distinct) <= 2 * unit * len(distinct) or _log_chance(codes[first]) < np.log(1e-4)


def _cut(excerpt: Excerpt, name: str, source: str) -> Bins | None:
    """The rule, if it holds on every row."""
    x, (codes, levels) = excerpt.full[source].to_numpy(float), pd.factorize(excerpt.full[name])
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
