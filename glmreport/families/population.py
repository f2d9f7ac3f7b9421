"""Means and probabilities, averaged over a normal random effect."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from glmreport.design import Array
from glmreport.families.links import LOG, LOGIT, PROBIT, Link


def average(function: Callable[[Array], Array], eta: Array, sd: Array, width: float = 0.5) -> Array:
    """E f(η + σz) by the trapezoid rule, for an f that is smooth over `width` in η."""
    nodes = np.linspace(-7, 7, 22 + int(14 * min(float(np.max(sd)), 10) / width))
    weights = np.exp(-(nodes**2) / 2) / np.exp(-(nodes**2) / 2).sum()
    return np.asarray(sum(w * function(eta + z * sd) for w, z in zip(weights, nodes, strict=True)))


def averaged_inverse(link: Link, eta: Array, sd: Array) -> Array:
    """E g⁻¹(η + σz)."""
    if link is LOG:
        return np.exp(eta + sd**2 / 2)
    if link is PROBIT:
        return np.asarray(link.inverse(eta / np.sqrt(1 + sd**2)))
    return population_probability(eta, sd) if link is LOGIT else average(link.inverse, eta, sd)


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


def population_probability(eta: ArrayLike, sd: ArrayLike) -> Array:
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
        return _narrow(eta, sd)
    smaller = _lower_half(-np.abs(eta), sd**2)
    return np.where(eta > 0, 1 - smaller, smaller)


def _narrow(eta: Array, sd: Array) -> Array:
    """The trapezoid rule, with the longest step that expit's poles allow for an error of 1e-11."""
    widest = np.ceil(8 * np.max(sd, initial=0.4)) / 8
    step = 2 * np.pi / (26 * widest / np.pi + np.pi / widest / 2)
    nodes = np.arange(-6.6, 6.6 + widest + step, step)
    weights = np.exp(-(nodes**2) / 2)
    odds, total = np.exp(np.minimum(-eta, 600)), np.zeros_like(eta + sd)
    if sd.ndim and sd.shape[-1] > 1 and (sd == sd[..., :1]).all():  # as with random intercepts
        sd = sd[..., :1]
    term, factor, ratio = np.empty_like(total), np.exp(sd * nodes[0]), np.exp(sd * step)
    for weight in weights / weights.sum():
        total += np.divide(weight * factor, np.add(odds, factor, out=term), out=term)
        factor = factor * ratio
    return total


def _lower_half(eta: Array, variance: Array) -> Array:
    reflected = np.maximum(eta, -eta - variance)
    pairs = zip(VARIANCES, WEIGHTS, strict=True)
    total = sum(weight * ndtr(reflected / np.sqrt(spread + variance)) for spread, weight in pairs)
    return total * np.exp(np.minimum(eta + variance / 2, 0))
