"""What the negative binomial and beta-binomial models share.

Their dispersion is α = τ² + a tiny floor. The likelihood is even in τ, so data with no
overdispersion have an ordinary maximum at τ = 0, and Newton's method needs no bounds.
"""

from typing import Any

import numpy as np
from scipy.special import betaln

from glmreport.design import Array

FLOOR = 1e-7


def dispersion(root: Any) -> Any:
    return root * root + FLOOR


def off_zero(params: Array) -> Array:
    """τ = 0 is stationary in every resample, so a refit has to start away from it."""
    return params if abs(params[-1]) > 1e-3 else np.append(params[:-1], 0.1)


def in_root(root: Array, score: Array, information: Array) -> tuple[Array, Array, Array]:
    """Carry the score and information for the size 1/α over to τ; also give d size / dτ."""
    size = 1 / dispersion(root)
    slope = -2 * root * size**2
    bend = 8 * root**2 * size**3 - 2 * size**2
    return score * slope, information * slope**2 - score * bend, slope


def polygammas(x: Array) -> tuple[Array, Array]:
    """Digamma and trigamma together, to about 1e-11; SciPy's trigamma is ten times slower.

    Both are stepped up to x + 8 by their recurrences, where the asymptotic series is accurate.
    """
    first, second = np.zeros_like(x), np.zeros_like(x)
    for step in range(8):
        inverse = 1 / (x + step)
        first -= inverse
        second += inverse * inverse
    inverse = 1 / (x + 8)
    square = inverse * inverse
    series = 1 / 12 - square * (1 / 120 - square * (1 / 252 - square / 240))
    first += -np.log(inverse) - inverse / 2 - square * series
    series = 1 / 6 - square * (1 / 30 - square * (1 / 42 - square / 30))
    second += inverse + square * (0.5 + inverse * series)
    return first, second


def log_rising(x: Array, count: Array) -> Array:
    """log[x (x + 1) … (x + count − 1) / count!], accurate even where x is huge."""
    return np.where(count > 0, -betaln(x, np.maximum(count, 1)) - np.log(np.maximum(count, 1)), 0)
