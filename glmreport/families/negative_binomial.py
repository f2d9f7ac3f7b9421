"""Negative binomial regression (NB2), with variance μ + αμ²."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import nbdtrik, xlogy

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family, Kernel
from glmreport.families.links import LOG, positive
from glmreport.families.overdispersion import dispersion, in_root, log_rising, shared_rising_slopes
from glmreport.families.poisson import capped_mean
from glmreport.results.family import RATE, FamilyFacts, Parameter, Ratio
from glmreport.typeset.numbers import number

ALPHA = Parameter("alpha", "α", note="The negative binomial variance is μ + αμ².", can_be_zero=True)


@dataclass(frozen=True)
class NegativeBinomial(Family):
    """With size s = 1/α: ℓ = log C(y + s − 1, y) + y log(μ/s) − (y + s) log(1 + μ/s).

    `alpha` fixes the dispersion, as statsmodels' GLM family does.
    """

    alpha: float | None = None

    advice = "An expected count may reach 0, or be extreme. Use link='log' and a simpler formula."

    @property
    def auxiliary(self) -> int:  # type: ignore[override]
        return int(self.alpha is None)

    @property
    def ratio(self) -> Ratio | None:
        return RATE if self.link is LOG else None

    @property
    def facts(self) -> FamilyFacts:
        if self.alpha is None:
            return super().facts
        fixed = f"The dispersion α was fixed at {number(self.alpha)} and not estimated."
        return replace(super().facts, fixed=fixed)

    @property
    def overdispersed(self) -> bool:
        return self.alpha is None

    def _moments(self, etas: list[Array]) -> tuple[Array, Any]:
        mean = np.exp(etas[0]) if self.link is LOG else positive(self.link.inverse(etas[0]))
        return mean, 1 / (self.alpha or dispersion(etas[1]))

    def variance(self, response: Response, etas: list[Array]) -> Array:
        mean, size = self._moments(etas)
        return mean + mean**2 / size

    def start(self, response: Response) -> list[Any]:
        return super().start(response) + [0.7] * self.auxiliary

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        (mean, size), y = self._moments(etas), response.y
        if np.size(y) == 1 and y == 0:  # which two-part models ask for at every step
            return -size * np.log1p(mean / size)
        return log_rising(size, y) + xlogy(y, mean / size) - (y + size) * np.log1p(mean / size)

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        (mean, size), y = self._moments(etas), response.y
        share = 1 / (size + mean)
        gap = (y - mean) * share
        score, shrunk = size * gap, mean * share
        information, cross = size * shrunk * (1 + gap), -gap * shrunk
        if self.link is not LOG:  # the chain rule, from log μ to η
            slope, bend = self.link.slopes(etas[0], mean)
            rate = slope / mean
            information = information * rate**2 - score * rate * (bend - rate)
            score, cross = score * rate, cross * rate
        if not self.auxiliary:
            return [score], {(0, 0): information}
        first, second = shared_rising_slopes(size, y)
        scores = [score, first - np.log1p(mean / size) - gap]
        pairs = {(0, 0): information, (0, 1): cross, (1, 1): second - shrunk / size - gap * share}
        return in_root(etas[1], scores, pairs)

    def kernel(self, response: Response, etas: list[Array]) -> Kernel:
        if not self.auxiliary:
            return super().kernel(response, etas)
        alpha, y, mean = dispersion(etas[1]), response.y, capped_mean(etas[0])
        score = y - mean
        mean *= alpha
        score /= 1 + mean
        log = np.log1p(mean, out=mean)
        loglik = np.minimum(etas[0], 200.0) * y
        loglik -= (y + 1 / alpha) * log
        log += alpha * score
        log *= 2 * etas[1] / alpha**2
        return loglik, [score, log]

    def exceeded(self, chance: Array, etas: list[Array]) -> Array:
        mean, size = self._moments(etas)
        return np.ceil(nbdtrik(1 - chance, size, size / (size + mean)))

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        mean, size = self._moments(etas)
        return generator.poisson(generator.gamma(size, mean / size))

    def extras(self, params: Array) -> dict[Parameter, Array]:
        return {ALPHA: dispersion(params[..., -1])} if self.auxiliary else {}
