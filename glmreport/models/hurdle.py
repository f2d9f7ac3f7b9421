"""Hurdle counts: whether there is any event, and then a count that is at least 1."""

from dataclasses import dataclass, replace

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.models.binomial import Binomial
from glmreport.models.family import Derivatives
from glmreport.models.two_part import ZERO, TwoPart


@dataclass(frozen=True)
class Hurdle(TwoPart):
    """P(0) = 1 − π and P(y) = π f(y) / (1 − f(0)), where the zero part models π = P(y > 0)."""

    advice = (
        "Overall or in some group, the counts are all 0, none is 0, or those above 0 are all 1 "
        "or too dispersed. Simplify the formula, or use a family without a hurdle."
    )

    def _gate(self, response: Response) -> tuple[Binomial, Response]:
        crossed = (response.y > 0).astype(response.y.dtype)
        return Binomial("", "binary", self.zero_link), replace(response, y=crossed)

    def _above_zero(self, etas: list[Array]) -> Array:
        return -np.expm1(self.counts.loglik(ZERO, self.count_indices(etas)))

    def count_mean(self, etas: list[Array]) -> Array:
        return np.exp(etas[0]) / self._above_zero(etas)

    def weight(self, etas: list[Array]) -> Array:
        return self.zero_link.inverse(etas[1]) / self._above_zero(etas)

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        gate, crossed = self._gate(response)
        count = self.counts.loglik(response, self.count_indices(etas))
        return gate.loglik(crossed, etas[1:2]) + crossed.y * (
            count - np.log(self._above_zero(etas))
        )

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        (gate, crossed), inner = self._gate(response), self.count_indices(etas)
        scores, pairs = self.counts.derivatives(response, inner)
        at_zero, zero_pairs = self.counts.derivatives(ZERO, inner)
        odds = 1 / self._above_zero(etas) - 1
        truncated = [
            crossed.y * (own + odds * zero) for own, zero in zip(scores, at_zero, strict=True)
        ]
        for (first, second), zero in zero_pairs.items():
            lost = odds * (zero - (1 + odds) * at_zero[first] * at_zero[second])
            pairs[first, second] = crossed.y * (pairs[first, second] + lost)
        (score,), information = gate.derivatives(crossed, etas[1:2])
        return self.with_zero_part((truncated, pairs), score, information[0, 0])
