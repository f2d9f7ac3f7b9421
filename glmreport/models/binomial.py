"""Binary outcomes and successes out of trials: logit, probit, cloglog and log links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.models.family import Derivatives, Family
from glmreport.models.links import LOG, LOGIT, Link, positive

RATIOS = {"logit": "odds", "log": "risk", "cloglog": "hazard"}


def log_choose(response: Response) -> Any:
    y, size = response.y, response.trials
    return 0 if size is None else gammaln(size + 1) - gammaln(y + 1) - gammaln(size - y + 1)


def _tails(link: Link, eta: Array) -> tuple[Array, Array]:
    assert link.complement is not None
    failure = link.complement(eta)
    return link.inverse(eta), positive(failure) if link is LOG else failure


@dataclass(frozen=True)
class Binomial(Family):
    """ℓ = y log F + (m − y) log S, with F = g⁻¹(η) and S = 1 − F."""

    @property
    def advice(self) -> str:  # type: ignore[override]
        if self.link is LOG:
            return (
                "A log-binomial model fails when a fitted probability reaches 1. Use "
                "family='modified-poisson', which estimates the same risk ratios."
            )
        return "The predictors foretell some outcomes perfectly (separation). Drop one."

    @property
    def ratio(self) -> str | None:
        return RATIOS.get(self.link.name)

    @property
    def side(self) -> int:
        return -int(self.link is LOG)

    def variance(self, response: Response, etas: list[Array]) -> Array:
        success, failure = _tails(self.link, etas[0])
        return response.size * success * failure

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        success, failure = _tails(self.link, etas[0])
        hits, misses = response.y, response.size - response.y
        return hits * np.log(success) + misses * np.log(failure) + log_choose(response)

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        hits = response.y
        if self.link is LOGIT:
            success = self.link.inverse(etas[0])
            expected = success if response.trials is None else response.trials * success
            return [hits - expected], {(0, 0): expected * (1 - success)}
        success, failure = _tails(self.link, etas[0])
        density, bend = self.link.slopes(etas[0], success)
        up, down = density / success, density / failure
        gain, loss = hits * up, (response.size - hits) * down
        return [gain - loss], {(0, 0): gain * (up - bend) + loss * (down + bend)}
