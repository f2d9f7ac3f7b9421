"""Weibull regression: a family that the package does not have, with a parameter of its own."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gamma

from glmreport.families.family import Family
from glmreport.families.links import LOG
from glmreport.families.outcomes import POSITIVE_AMOUNT
from glmreport.results.family import Parameter, Ratio

SHAPE = Parameter("shape", "κ", "Shape", note="A shape κ above 1 means a rising hazard.")


@dataclass(frozen=True)
class Weibull(Family):
    """The indices are the logs of the scale λ and the shape κ. With z = κ log(y / λ),

    ℓ = log κ − log y + z − exp(z).
    """

    auxiliary = 1
    ratio = Ratio("TR", "time ratio", "time ratios")

    def means(self, etas):
        return [np.exp(etas[0]) * gamma(1 + np.exp(-etas[1]))]

    def start(self, response):
        return [*super().start(response), 0.0]

    def loglik(self, response, etas):
        z = np.exp(etas[1]) * (np.log(response.y) - etas[0])
        return etas[1] - np.log(response.y) + z - np.exp(z)

    def derivatives(self, response, etas):
        shape = np.exp(etas[1])
        z = shape * (np.log(response.y) - etas[0])
        risk = np.exp(z)
        return [shape * (risk - 1), 1 + z * (1 - risk)], {
            (0, 0): shape**2 * risk,
            (0, 1): shape * (1 - risk - z * risk),
            (1, 1): z * (risk - 1 + z * risk),
        }

    def extras(self, params):
        return {SHAPE: np.exp(params[..., -1])}


WEIBULL = Weibull("weibull", POSITIVE_AMOUNT, LOG, title="Weibull")
