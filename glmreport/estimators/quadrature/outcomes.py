"""The distribution of a row given its group's random effects.

Under a canonical link its log density is ``yη − n·b(η) + constant``, where n is the number of
trials (1 for a count) and b is the cumulant function.
"""

from typing import Protocol

import numpy as np
from scipy.special import gammaln

from glmreport.design import Array


class Outcome(Protocol):
    def cumulant(self, eta: Array) -> tuple[Array, Array]:
        """b(η) and the mean, b′(η)."""

    def curvature(self, mean: Array) -> tuple[Array, Array]:
        """The variance, b″(η), and its slope, b‴(η), from the mean."""

    def constant(self, y: Array, trials: Array) -> float:
        """The part of the log likelihood that no parameter changes."""

    def guess(self, y: Array, trials: Array) -> Array:
        """A finite η that nearly reproduces each row."""


class Binomial:
    def cumulant(self, eta: Array) -> tuple[Array, Array]:
        # Beyond 40, log(1 + e^η) is η to rounding. This is the fitter's innermost loop, and
        # working in place takes a third of the time of logaddexp and expit.
        odds = np.minimum(eta, 40.0)
        np.exp(odds, out=odds)
        total = odds + 1
        odds /= total
        np.log(total, out=total)
        return np.maximum(total, eta, out=total), odds

    def curvature(self, mean: Array) -> tuple[Array, Array]:
        variance = mean * (1 - mean)
        return variance, variance * (1 - 2 * mean)

    def constant(self, y: Array, trials: Array) -> float:
        return float(np.sum(gammaln(trials + 1) - gammaln(y + 1) - gammaln(trials - y + 1)))

    def guess(self, y: Array, trials: Array) -> Array:
        return np.log((y + 0.5) / (trials - y + 0.5))


class Poisson:
    def cumulant(self, eta: Array) -> tuple[Array, Array]:
        # A node this far out has no weight; the cap keeps its 0 × mean from being 0 × ∞.
        mean = np.exp(np.minimum(eta, 200.0))
        return mean, mean

    def curvature(self, mean: Array) -> tuple[Array, Array]:
        return mean, mean

    def constant(self, y: Array, trials: Array) -> float:
        return -float(np.sum(gammaln(y + 1)))

    def guess(self, y: Array, trials: Array) -> Array:
        return np.log(y + 0.5)


OUTCOMES: dict[str, Outcome] = {"logistic": Binomial(), "poisson": Poisson()}
