"""Binary outcomes and successes out of trials: logit, probit, cloglog and log links."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import erfcx, gammaln, log_ndtr, ndtr

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family, Kernel, Margin
from glmreport.families.links import LOG, LOGIT, PROBIT, Link, positive
from glmreport.results.family import HAZARD, ODDS, RISK, FamilyFacts, Ratio

RATIOS = {"logit": ODDS, "log": RISK, "cloglog": HAZARD}


def log_choose(response: Response) -> Any:
    y, size = response.y, response.trials
    return 0 if size is None else gammaln(size + 1) - gammaln(y + 1) - gammaln(size - y + 1)


def binary_margins(response: Response, place: int = 0) -> list[Margin]:
    return [(response.y > 0, {place: 1}), (response.y < response.size, {place: -1})]


def _log_tails(link: Link, eta: Array) -> tuple[Array, Array]:
    """log F and log S, which stay finite and exact for a row that is far out."""
    if link is LOGIT:
        shared = np.log1p(np.exp(-np.abs(eta)))
        return np.minimum(eta, 0) - shared, -np.maximum(eta, 0) - shared
    if link is PROBIT:
        return log_ndtr(eta), log_ndtr(-eta)
    if link is LOG:
        return eta, np.log(positive(-np.expm1(eta)))
    rate = _rate(eta)
    return np.where(eta < -40, eta, np.log(-np.expm1(-rate))), -rate


def _tail_slopes(link: Link, eta: Array) -> tuple[Any, Any, Any]:
    """F′/F, F′/S and F″/F′, for a link other than the logit."""
    if link is PROBIT:
        density = np.exp(-0.5 * eta * eta) * (2 * np.pi) ** -0.5
        with np.errstate(invalid="ignore", divide="ignore"):
            up, down = density / ndtr(eta), density / ndtr(-eta)
        if (far := np.abs(eta) > 12).any():  # where a tail underflows; erfcx is slow
            scaled, peak = eta[far] * 0.5**0.5, (2 / np.pi) ** 0.5
            up[far], down[far] = peak / erfcx(-scaled), peak / erfcx(scaled)
        return up, down, -eta
    if link is LOG:
        return 1, 1 / positive(np.expm1(-eta)), 1
    rate = _rate(eta)
    return rate / np.expm1(rate), rate, 1 - rate


def _rate(eta: Array) -> Array:
    return np.exp(np.clip(eta, -80, 80))  # which single precision can hold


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
        return "Look for extreme values in the predictors, or try a simpler formula."

    @property
    def ratio(self) -> Ratio | None:
        return RATIOS.get(self.link.name)

    @property
    def facts(self) -> FamilyFacts:
        quasi = self.dispersed and self.link is LOGIT
        return replace(super().facts, title="quasi-binomial logistic") if quasi else super().facts

    @property
    def checks(self) -> tuple[str, ...]:
        odds = ["odds and probabilities"] if self.ratio is ODDS else []
        return ("overdispersion", *odds, "influential rows")

    @property
    def side(self) -> int:
        return -int(self.link is LOG)

    def variance(self, response: Response, etas: list[Array]) -> Array:
        return response.size * np.exp(np.add(*_log_tails(self.link, etas[0])))

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        success, failure = _log_tails(self.link, etas[0])
        return response.y * success + (response.size - response.y) * failure + log_choose(response)

    def kernel(self, response: Response, etas: list[Array]) -> Kernel:
        if self.link is not LOGIT:
            return super().kernel(response, etas)
        # Beyond 40, log(1 + e^η) is η to rounding. Working in place takes a third of the time.
        odds = np.minimum(etas[0], 40.0)
        total = np.exp(odds, out=odds) + 1
        odds /= total
        np.maximum(np.log(total, out=total), etas[0], out=total)
        if response.trials is not None:
            total *= response.trials
            odds *= response.trials
        loglik = np.subtract(response.y * etas[0], total, out=total)
        return loglik, [np.subtract(response.y, odds, out=odds)]

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        return generator.binomial(np.int64(response.size), self.means(etas)[0])

    def margins(self, response: Response) -> list[Margin]:
        return super().margins(response) if self.link is LOG else binary_margins(response)

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        hits = response.y
        if self.link is LOGIT:
            success = self.link.inverse(etas[0])
            expected = success if response.trials is None else response.trials * success
            return [hits - expected], {(0, 0): expected * (1 - success)}
        with np.errstate(over="ignore"):
            up, down, bend = _tail_slopes(self.link, etas[0])
        gain, loss = hits * up, (response.size - hits) * down
        return [gain - loss], {(0, 0): gain * (up - bend) + loss * (down + bend)}
