"""Poisson regression, also as quasi-Poisson and as modified Poisson for a binary outcome."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, pdtrik

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family, Kernel
from glmreport.families.links import LOG, positive
from glmreport.families.outcomes import BINARY, COUNT
from glmreport.results.family import RATE, RISK, FamilyFacts, Ratio


def power_derivatives(family: Family, power: int, y: Array, eta: Array) -> Derivatives:
    """For a GLM with variance μᵖ, whose score is (y − μ) μ′ / μᵖ."""
    mean = family.link.inverse(eta)
    mean = mean if family.link is LOG or not power else positive(mean)
    slope, bend = family.link.slopes(eta, mean)
    weight = slope / mean**power
    score = (y - mean) * weight
    bend = bend - power * slope / mean if power else bend
    return [score], {(0, 0): weight * slope - score * bend}


def capped_mean(eta: Array) -> Array:
    """For a kernel, whose link is always the log. No node beyond the cap has any weight."""
    mean = np.minimum(eta, 200.0)
    return np.exp(mean, out=mean)


@dataclass(frozen=True)
class Poisson(Family):
    """ℓ = y log μ − μ − log y!"""

    @property
    def advice(self) -> str:  # type: ignore[override]
        if self.link is LOG:
            return "Look for extreme values in the predictors, or try a simpler formula."
        return f"With the {self.link.name} link an expected count reaches 0. Use link='log'."

    @property
    def ratio(self) -> Ratio | None:
        return None if self.link is not LOG else RISK if self.outcome == BINARY else RATE

    @property
    def facts(self) -> FamilyFacts:
        return replace(super().facts, citation="zou2004" if self.outcome == BINARY else "")

    @property
    def checks(self) -> tuple[str, ...]:
        binary = ("predictions in range", "influential rows")
        return binary if self.outcome == BINARY else super().checks

    def variance(self, response: Response, etas: list[Array]) -> Array:
        return self.link.inverse(etas[0])

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        mean = self.link.inverse(etas[0])
        if self.link is LOG and np.size(response.y) == 1 and response.y == 0:  # for two-part models
            return -mean
        log_mean = etas[0] if self.link is LOG else np.log(positive(mean))
        return response.y * log_mean - mean - gammaln(response.y + 1)

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        if self.link is not LOG:
            return power_derivatives(self, 1, response.y, etas[0])
        mean = np.exp(etas[0])
        return [response.y - mean], {(0, 0): mean}

    def kernel(self, response: Response, etas: list[Array]) -> Kernel:
        mean = capped_mean(etas[0])
        loglik = response.y * etas[0]
        loglik -= mean
        return loglik, [np.subtract(response.y, mean, out=mean)]

    def exceeded(self, chance: Array, etas: list[Array]) -> Array:
        return np.ceil(pdtrik(1 - chance, self.means(etas)[0]))

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        return generator.poisson(self.means(etas)[0])


POISSON = Poisson("poisson", COUNT, LOG)
