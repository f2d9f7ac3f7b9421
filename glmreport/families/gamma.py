"""Gamma regression, for positive and skewed amounts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family
from glmreport.families.links import LOG, positive
from glmreport.families.poisson import power_derivatives
from glmreport.results.family import MEANS, Ratio


@dataclass(frozen=True)
class Gamma(Family):
    """ℓ = −y/μ − log μ, apart from the shape, which does not move the coefficients."""

    advice = "An expected value reaches 0 or infinity with this link. Use link='log'."

    @property
    def ratio(self) -> Ratio | None:
        return MEANS if self.link is LOG else None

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
