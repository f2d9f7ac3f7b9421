"""Means and probabilities, averaged over a normal random effect."""

import math
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.special import ndtr

from glmreport.design import Array
from glmreport.families.links import LOG, LOGIT, PROBIT, Link

_DIGITS, _ROUGH_DIGITS = 10, 3
_FEWEST_TABULATED, _PER_UNIT = 1_200, 64  # rows, and values of η that leave nine digits
_CUBIC = np.linalg.inv(np.vander([-1, 0, 1, 2])).T


class RandomEffect(NamedTuple):
    """A normal effect σz on an index.

    Averages over it have ten digits. With `rough_up_to`, they have about three for SDs up to that,
    and one rule serves for any SD, so that its errors are smooth.
    """

    sd: Array
    rough_up_to: float | None = None

    def average(self, function: Callable[[Array], Array], eta: Array, strip: float) -> Array:
        """E f(η + σz), for an f that is analytic and moderate within `strip` of the real line."""
        nodes, weights = self.rule(strip)
        sums = (function(eta - z * self.sd) + function(eta + z * self.sd) for z in nodes)
        return np.asarray(sum(weight / 2 * own for weight, own in zip(weights, sums, strict=True)))

    def inverse(self, link: Link, eta: Array) -> Array:
        """E g⁻¹(η + σz)."""
        if link is LOG:
            return np.exp(eta + self.sd**2 / 2)
        if link is PROBIT:
            return np.asarray(link.inverse(eta / np.sqrt(1 + self.sd**2)))
        if link is LOGIT:
            return population_probability(eta, *self)
        return tabulated(partial(self.average, link.inverse, strip=np.pi / 2), eta, self.sd)

    def rule(self, strip: float) -> tuple[Array, Array]:
        widest = self.sd.max(initial=0) if self.rough_up_to is None else self.rough_up_to
        digits = _DIGITS if self.rough_up_to is None else _ROUGH_DIGITS
        return _trapezoid(math.ceil(8 * min(10, widest)) / 8, strip, digits)


def tabulated(function: Callable[[Array], Array], eta: Array, *others: Array) -> Array:
    """A costly f(η), by cubic interpolation if many rows share the `others` that it depends on."""
    if np.shape(eta)[-1:] < (_FEWEST_TABULATED,) or any(
        np.shape(own)[-1:] > (1,) for own in others
    ):
        return function(eta)
    first, last = np.floor(eta.min() * _PER_UNIT), eta.max() * _PER_UNIT
    if not last - first < eta.shape[-1] / 2:
        return function(eta)
    table = function(np.arange(first - 1, last + 3) / _PER_UNIT)
    terms = np.moveaxis(sliding_window_view(table, 4, axis=-1) @ _CUBIC, -1, 0).copy()
    part = eta * _PER_UNIT - first
    part -= (place := part.astype(int))
    place = place + np.arange(0, terms[0].size, terms.shape[-1]).reshape(*table.shape[:-1], 1)
    return np.asarray(
        reduce(lambda total, own: total * part + own, (own.take(place) for own in terms))
    )


@lru_cache
def _trapezoid(sd: float, strip: float, digits: int) -> tuple[Array, Array]:
    """The positive half of the nodes, and weights that add up to 1.

    With a strip of d in z, a step of h errs by about exp(d²/2 − 2πd/h).
    """
    reach = np.sqrt(2 * digits * np.log(10))
    d = strip / max(sd, strip / reach)
    step = 4 * np.pi / (reach**2 / d + d)
    nodes = np.arange(step / 2, reach - 0.3 + sd, step)  # an exponential tail moves them by σ
    weights = np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()


def _logistic_mixture() -> tuple[Array, Array]:
    """Variances and weights of normal distributions that mix to the logistic one.

    A logistic variable is 2KZ, where Z is standard normal and K has Kolmogorov's density,
    8k Σ_j (−1)^(j−1) j² exp(−2j²k²). The trapezoid rule in log k converges geometrically.
    """
    k = 0.27 * np.exp(0.2 * np.arange(14))
    j = np.arange(1, 41)[:, None]
    weights = k**2 * ((-1.0) ** (j - 1) * j**2 * np.exp(-2 * (j * k) ** 2)).sum(axis=0)
    return 4 * k**2, weights / weights.sum()


VARIANCES, WEIGHTS = _logistic_mixture()
_MOST_SD = 8  # beyond which the mixture is the quicker


def population_probability(
    eta: ArrayLike, sd: ArrayLike, rough_up_to: float | None = None
) -> Array:
    """P(η, σ) = E[expit(η + σz)] for standard normal z, for arrays that broadcast together.

    Quadrature needs more nodes as σ grows. Writing expit as a mixture of normal distribution
    functions gives Σ_i w_i Φ(η / √(v_i + σ²)) for any σ. The mixture's tails are too thin, so
    P(η, σ) = exp(η + σ²/2) P(−η − σ², σ) is used below η = −σ²/2, and P(η) = 1 − P(−η) above 0.

    Examples
    --------
    >>> population_probability([0.0, -2.0], 4.0).round(3).tolist()
    [0.5, 0.324]
    """
    eta, sd = np.asarray(eta, dtype=float), np.asarray(sd, dtype=float)
    if sd.max(initial=0) <= _MOST_SD:
        return _narrow(eta, sd, *RandomEffect(sd, rough_up_to).rule(np.pi))
    smaller = _lower_half(-np.abs(eta), sd**2)
    return np.where(eta > 0, 1 - smaller, smaller)


def _narrow(eta: Array, sd: Array, nodes: Array, weights: Array) -> Array:
    """Taking ±z together, P = T/2 + (1 − T) expit(2η) with T = E[cosh σz / (cosh σz + cosh η)]."""
    odds = np.exp(np.clip(eta, -600, 600))
    own, cosh = odds + 1 / odds, np.exp(sd * nodes[0])
    before = cosh = cosh + 1 / cosh
    ratio, total = cosh * cosh - 2, np.zeros_like(own + cosh)
    term = np.empty_like(total)
    for weight in weights:
        total += np.divide(weight * cosh, np.add(own, cosh, out=term), out=term)
        before, cosh = cosh, ratio * cosh - before
    odds /= own
    return np.asarray(total * (0.5 - odds) + odds)


def _lower_half(eta: Array, variance: Array) -> Array:
    reflected = np.maximum(eta, -eta - variance)
    pairs = zip(VARIANCES, WEIGHTS, strict=True)
    total = sum(weight * ndtr(reflected / np.sqrt(spread + variance)) for spread, weight in pairs)
    return total * np.exp(np.minimum(eta + variance / 2, 0))
