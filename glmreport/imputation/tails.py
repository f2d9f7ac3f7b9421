"""Values in a variable's tails that no row has, which are held in reserve.

Imputed values are observed ones. But the largest of a skewed predictor are often just those that
are missing, and their rows' outcomes then show it. To impute smaller ones would inflate the slope.
So a tail that shows no sign of a bound is continued, and `Chains` uses that only on such evidence.
"""

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.derived.excerpt import unit_of
from glmreport.design.expression import Expression
from glmreport.errors import SpecificationError
from glmreport.imputation.request import Request
from glmreport.imputation.variables import Variable

TAIL = 10  # observed values, to which an exponential distribution is fitted
_REACH, _POINTS = 60, 150  # of its means, and the values over which they are spread
_FEWEST_VALUES, _FEWEST_COUNTS = 8, 6  # fewer are the points of a rating scale
_ABRUPT = 0.35  # that ratio of scales is 1 for an exponential tail, and 0.25 for a uniform one
_END, _PILED = 3, 3.0  # the last observed rows, and the imputed ones for each that are a pile
_CEILINGS = (1, 10, 100)


def with_tails(variable: Variable, request: Request) -> Variable:
    name, stored = variable.names[0], variable.originals.dtypes.iloc[0]
    open_ended = variable.ordered and not variable.grouping and stored.kind in "iuf"
    if not (open_ended and len(variable.missing)):
        return variable
    observed = np.sort(request.observed[name].to_numpy(float))
    rating = variable.size < (_FEWEST_COUNTS if observed[0] == 0 else _FEWEST_VALUES)
    if rating or len(observed) < 4 * TAIL or request.words.levels.get(name):
        return variable
    (high, upper), (low, lower) = _tail(observed), _tail(-observed[::-1])
    added, weights = np.concatenate([high, -low]), np.concatenate([upper, lower])
    if unit := unit_of(np.unique(observed)):
        added = ((added / unit).round() * unit).round(9)
    usable = _possible(added, observed, stored) & _defined(request, name, added, observed)
    return variable.including(added[usable], weights[usable])


def _tail(ascending: Array) -> tuple[Array, Array]:
    """Points in the upper tail, and the rows' worth of each. A heap or a cliff is a bound."""
    start, top = ascending[-TAIL - 1], ascending[-1]
    if top == start or np.sum(ascending == top) > max(2, len(ascending) / 200):
        return np.empty(0), np.empty(0)
    scale, wider = (np.mean(ascending[-k:] - ascending[-k - 1]) for k in (TAIL, 4 * TAIL - 1))
    if scale < _ABRUPT * wider:
        return np.empty(0), np.empty(0)
    steps = np.geomspace(3, 3 + _REACH, _POINTS + 1)[1:] - 3
    weights = np.exp(-steps) * np.gradient(steps)
    return start + scale * steps, weights * TAIL / 2 / weights.sum()


def ends(variable: Variable, rows: int) -> tuple[Array, Array]:
    """Which values lie among the lowest so many observed rows or below, and the same above."""
    below = np.cumsum(variable.counts)
    return below - variable.counts < rows, below > below[-1] - rows


def piled_up(variable: Variable, drawn: Array) -> bool:
    """Whether most values at one end are imputed, in `drawn`, (chains, missing rows).

    About as many true values lie beyond the last observed one as are imputed for each near it.
    They matter sooner in a long tail, where each has more leverage.
    """
    observed = np.repeat(variable.values.iloc[:, 0].to_numpy(float), variable.counts)
    reaches = np.abs(observed[[0, -1]] - np.median(observed))
    usual = max(1, 2 * drawn.shape[1] / len(observed))
    return any(
        end.take(drawn).sum() / len(drawn) / variable.counts[end].sum()
        > usual * (_PILED / 2 if reach > 2 * reaches.min() else _PILED)
        for end, reach in zip(ends(variable, _END), reaches, strict=True)
    )


def with_smooth_tails(cuts: Array, values: Array, below: Array) -> Array:
    """Thresholds whose tails are no lighter than the middle of the distribution implies.

    `cuts` lie between the `values`, and have the shares `below` them. If the extremes are mostly
    missing, the thresholds there cannot be estimated one by one. So they go on as a straight line
    in the values, or in their root or logarithm where that fits the middle clearly better.
    """
    middle = np.flatnonzero((below > 0.03) & (below < 0.97))
    if len(middle) < 3:
        return cuts
    between = (values[1:] + values[:-1]) / 2
    shifted = between - min(values[0], 0)
    scales = between, np.sqrt(shifted), np.log(shifted)
    fits = [np.polyfit(own[middle] - own[middle[0]], cuts[middle], 1, full=True) for own in scales]
    best = int(np.argmin([fit[1].sum() * odds for fit, odds in zip(fits, (1, 2, 2), strict=True)]))
    line = fits[best][0][0] * scales[best]
    inner = np.flatnonzero((below > 0.1) & (below < 0.9))
    first, last = (inner if len(inner) else middle)[[0, -1]]
    cuts = cuts.copy()
    cuts[last:] = np.minimum(cuts[last:], cuts[last] + line[last:] - line[last])
    cuts[:first] = np.maximum(cuts[:first], cuts[first] + line[:first] - line[first])
    return cuts


def _possible(added: Array, observed: Array, stored: np.dtype) -> Array:
    """A variable keeps its sign, and a ceiling that it comes close to, such as 100 percent."""
    low, high = observed[0], observed[-1]
    ceiling = next((own for own in _CEILINGS if low >= 0 and 0.9 * own <= high <= own), np.inf)
    if stored.kind in "iu":
        ceiling = min(ceiling, np.iinfo(getattr(stored, "numpy_dtype", stored)).max)
    return (added <= ceiling) & ((added > 0) | (low < 0)) & ((added < 0) | (high > 0))


def _defined(request: Request, name: str, added: Array, observed: Array) -> Array:
    """A term such as a spline has no value beyond the data."""
    fitted, beyond = request.observed[name].to_frame(), pd.DataFrame({name: added})
    usable = np.ones(len(added), bool)
    for term in (own for own in request.terms if own.variables == (name,) and not own.bare):
        try:
            values = pd.DataFrame(Expression(term, fitted)(beyond))
            usable &= values.replace([np.inf, -np.inf], np.nan).notna().all(axis=1).to_numpy()
        except SpecificationError:
            usable &= (observed[0] <= added) & (added <= observed[-1])
    return usable
