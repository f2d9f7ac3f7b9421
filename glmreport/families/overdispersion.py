"""What the negative binomial and beta-binomial models share.

Their dispersion is α = τ² + a tiny floor. The likelihood is even in τ, so data with no
overdispersion have an ordinary maximum at τ = 0, and Newton's method needs no bounds.
"""

from typing import Any

import numpy as np
from scipy.special import gammaln

from glmreport.design import Array
from glmreport.families.family import Derivatives

FLOOR = 1e-7


def dispersion(root: Any) -> Any:
    return root * root + FLOOR


def off_zero(params: Array) -> Array:
    """τ = 0 is stationary in every resample, so a refit has to start away from it."""
    return params if abs(params[-1]) > 1e-3 else np.append(params[:-1], 0.1)


def moved_root(root: float, shifts: Array) -> Array:
    """τ after shifts that are applied to α, since τ's standard error has no bound as τ nears 0."""
    return np.sqrt(np.maximum(root * root + 2 * root * shifts, 0))


def in_root(root: Array, scores: list[Array], pairs: dict[tuple[int, int], Array]) -> Derivatives:
    """Carry derivatives in the mean's index and the size 1/α over to that index and τ."""
    size = 1 / dispersion(root)
    if size.dtype == np.float32:  # rounding swamps these terms near τ = 0; NaN asks for a redo
        size = np.where(size < 1_000, size, np.nan)
    slope = -2 * root * size**2
    bend = 8 * root**2 * size**3 - 2 * size**2
    moved = {(0, 1): pairs[0, 1] * slope, (1, 1): pairs[1, 1] * slope**2 - scores[1] * bend}
    return [scores[0], scores[1] * slope], pairs | moved


def rising_slopes(x: Array, count: Any) -> tuple[Array, Array]:
    """The first derivative, and minus the second, of log Γ(x + count) − log Γ(x), to 1e-10.

    Digamma and trigamma are stepped up by their recurrences to where their asymptotic series are
    accurate. The leading terms are subtracted exactly, since they cancel where x is huge.
    """
    ends = []
    for z in (x, x + count):
        first, second = np.zeros_like(z), np.zeros_like(z)
        for step in range(6):
            inverse = 1 / (z + step)
            first += inverse
            inverse *= inverse
            second += inverse
        inverse = 1 / (z + 6)
        square = inverse * inverse
        series = 1 / 12 - square * (1 / 120 - square * (1 / 252 - square / 240))
        first += inverse / 2 + square * series
        series = 1 / 6 - square * (1 / 30 - square * (1 / 42 - square / 30))
        second += square * (0.5 + inverse * series)
        ends.append((first, second, inverse))
    (first, second, inverse), (first_up, second_up, inverse_up) = ends
    ratio = count * inverse
    return np.log1p(ratio) + (first - first_up), ratio * inverse_up + (second - second_up)


def shared_rising_slopes(size: Array, counts: Any) -> tuple[Array, Array]:
    """The same for a size that all rows share, worked out once for each distinct count."""
    if (table := _steps(size, counts)) is not None:
        inverse, places = 1 / table[0], table[1]
        return _sums(inverse).take(places), _sums(inverse * inverse).take(places)
    distinct, places = np.unique(counts, return_inverse=True)
    first, second = rising_slopes(size, distinct.astype(size.dtype))
    return first.take(places, axis=-1), second.take(places, axis=-1)


def _steps(x: Array, counts: Any) -> tuple[Array, Array] | None:
    """x, x + 1, … up to the largest count, and the counts as places, if a table is quicker."""
    if np.shape(x) != (1,) or (top := np.max(counts)) > 2_000:
        return None
    return x + np.arange(top), np.asarray(counts).astype(np.intp)


def _sums(terms: Array) -> Array:
    return np.append(0, np.cumsum(terms))


def log_rising(x: Array, count: Array) -> Array:
    """log[x (x + 1) … (x + count − 1) / count!], accurate even where x is huge."""
    if (table := _steps(x, count)) is not None:
        return _sums(np.log(table[0] / np.arange(1, len(table[0]) + 1))).take(table[1])
    top = x + count
    stirling = (top - 0.5) * np.log1p(count / x) + count * (np.log(x) - 1 - 1 / (12 * x * top))
    return np.where(x > 1_000, stirling, gammaln(top) - gammaln(x)) - gammaln(count + 1)
