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
_REACH, _POINTS = 14, 100  # of its means, and the values over which they are spread
_FEWEST_VALUES, _FEWEST_COUNTS = 8, 6  # fewer are the points of a rating scale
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
    """Points in the upper tail, and the rows' worth of each. A heap at the end is a bound."""
    start, top = ascending[-TAIL - 1], ascending[-1]
    if top == start or np.sum(ascending == top) > max(2, len(ascending) / 200):
        return np.empty(0), np.empty(0)
    steps = np.linspace(0, _REACH, _POINTS + 1)[1:]
    weights = np.exp(-steps)
    return start + np.mean(ascending[-TAIL:] - start) * steps, weights * TAIL / 2 / weights.sum()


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
