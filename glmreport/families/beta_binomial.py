"""Beta-binomial regression, for successes out of trials that vary more than a binomial allows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import polygamma

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.binomial import binary_margins
from glmreport.families.family import Derivatives, Family, Margin
from glmreport.families.links import expit
from glmreport.families.overdispersion import (
    dispersion,
    in_root,
    log_rising,
    rising_slopes,
    shared_rising_slopes,
)
from glmreport.results.family import ODDS, Parameter

RHO = Parameter(
    "rho",
    "ρ",
    range="share",
    note="The dispersion ρ is the correlation between trials of one observation.",
    can_be_zero=True,
)


def _chances(response: Response, eta: Array) -> tuple[Array, Array]:
    """μ and 1 − μ, kept from underflow in a row that is all or none, as foretold."""
    limit = np.log(np.finfo(eta.dtype).max) / 3
    low = np.where(response.y == 0, -limit, -np.inf)
    eta = np.clip(eta, low, np.where(response.y == response.size, limit, np.inf))
    return expit(eta), expit(-eta)


@dataclass(frozen=True)
class BetaBinomial(Family):
    """Each row's probability is Beta(sμ, s(1 − μ)), with a logit link for μ and precision s."""

    auxiliary = 1
    overdispersed = needs_trials = True
    ratio = ODDS
    checks = ("overdispersion", "odds and probabilities", "influential rows")
    advice = "It needs several trials in a row, and outcomes that are not all or none."

    def variance(self, response: Response, etas: list[Array]) -> Array:
        mean, size, alpha = expit(etas[0]), response.size, dispersion(etas[1])
        return size * mean * (1 - mean) * (1 + (size - 1) * alpha / (1 + alpha))

    def start(self, response: Response) -> list[Any]:
        return [*super().start(response), 0.3]

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        size, y, trials = 1 / dispersion(etas[1]), response.y, response.size
        hits, misses = (size * chance for chance in _chances(response, etas[0]))
        return log_rising(hits, y) + log_rising(misses, trials - y) - log_rising(size, trials)

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        size, (mean, rest) = 1 / dispersion(etas[1]), _chances(response, etas[0])
        hit, hit_bend = rising_slopes(size * mean, response.y)
        miss, miss_bend = rising_slopes(size * rest, response.size - response.y)
        total, total_bend = shared_rising_slopes(size, response.size)
        density = mean * rest
        score = size * density * (hit - miss)
        information = (size * density) ** 2 * (hit_bend + miss_bend) - score * (rest - mean)
        cross = size * density * (mean * hit_bend - rest * miss_bend) - score / size
        size_score = mean * hit + rest * miss - total
        size_information = mean * mean * hit_bend + rest * rest * miss_bend - total_bend
        pairs = {(0, 0): information, (0, 1): cross, (1, 1): size_information}
        return in_root(etas[1], [score, size_score], pairs)

    def latent_variance(self, mean: float, auxiliary: list[Array]) -> Any:
        """The link's own, plus that of the logit of the row's probability."""
        size = 1 / dispersion(auxiliary[0])
        return self.link.variance + polygamma(1, size * mean) + polygamma(1, size * (1 - mean))

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        size = 1 / dispersion(etas[1])
        chance = generator.beta(size * expit(etas[0]), size * expit(-etas[0]))
        return generator.binomial(np.int64(response.size), chance)

    def margins(self, response: Response) -> list[Margin]:
        return binary_margins(response)

    def extras(self, params: Array) -> dict[Parameter, Array]:
        alpha = dispersion(params[..., -1])
        return {RHO: alpha / (1 + alpha)}
