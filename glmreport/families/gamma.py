"""Gamma regression, for positive and skewed amounts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln, polygamma

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family
from glmreport.families.links import LOG, positive
from glmreport.families.poisson import power_derivatives
from glmreport.results.family import MEANS, Parameter, Ratio

SHAPE = Parameter("shape", "Shape", note="The gamma variance is μ² divided by the shape.")


@dataclass(frozen=True)
class Gamma(Family):
    """ℓ = −y/μ − log μ, apart from the shape, which does not move the coefficients."""

    advice = "An expected value reaches 0 or infinity with this link. Use link='log'."

    @property
    def ratio(self) -> Ratio | None:
        return MEANS if self.link is LOG else None

    @property
    def with_likelihood(self) -> Family:
        return GammaWithShape(self.name, self.outcome, self.link)

    def variance(self, response: Response, etas: list[Array]) -> Array:
        return self.link.inverse(etas[0]) ** 2

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        mean = positive(self.link.inverse(etas[0]))
        return -response.y / mean - np.log(mean)

    def total_loglik(self, response: Response, etas: list[Array], dispersion: float) -> float:
        shape, y = 1 / dispersion, response.y
        kernel = shape * (self.loglik(response, etas) + np.log(shape * y))
        return float(np.sum(kernel - np.log(y) - gammaln(shape)))

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        return power_derivatives(self, 2, response.y, etas[0])


@dataclass(frozen=True)
class GammaWithShape(Gamma):
    """The whole likelihood, as random effects need it. The last parameter is the log shape."""

    auxiliary = 1

    def variance(self, response: Response, etas: list[Array]) -> Array:
        return super().variance(response, etas) / np.exp(etas[1])

    def start(self, response: Response) -> list[Any]:
        return [*super().start(response), np.log(response.y.mean() ** 2 / response.y.var())]

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        shape, log = np.exp(etas[1]), np.log(response.y)
        return shape * (super().loglik(response, etas) + etas[1] + log) - log - gammaln(shape)

    def total_loglik(self, response: Response, etas: list[Array], dispersion: float) -> float:
        return float(self.loglik(response, etas).sum())

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        shape, ((score,), pairs) = np.exp(etas[1]), super().derivatives(response, etas)
        own = super().loglik(response, etas) + np.log(response.y) + (etas[1] + 1 - digamma(shape))
        own, bend = shape * own, shape * (shape * polygamma(1, shape) - 1)
        pairs = {(0, 0): shape * pairs[0, 0], (0, 1): -shape * score, (1, 1): bend - own}
        return [shape * score, own], pairs

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        return generator.gamma(np.exp(etas[1]), self.means(etas)[0] / np.exp(etas[1]))

    def extras(self, params: Array) -> dict[Parameter, Array]:
        return {SHAPE: np.exp(params[..., -1])}
