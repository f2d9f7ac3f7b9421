"""Hurdle counts: whether there is any event, and then a count that is at least 1."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.binomial import Binomial, binary_margins
from glmreport.families.family import Derivatives, Margin
from glmreport.families.outcomes import BINARY
from glmreport.families.population import RandomEffect, tabulated
from glmreport.families.two_part import ZERO, TwoPart
from glmreport.results.family import FamilyFacts


@dataclass(frozen=True)
class Hurdle(TwoPart):
    """P(0) = 1 − π and P(y) = π f(y) / (1 − f(0)), where the zero part models π = P(y > 0)."""

    advice = (
        "Overall or in some group, the counts are all 0, none is 0, or those above 0 are all 1 "
        "or too dispersed. Simplify the formula, or use a family without a hurdle."
    )

    lowest = -30  # a count part below this gives 1 with certainty
    # It reproduces the share of zeros by construction.
    checks = ("overdispersion", "mean", "exposure", "influential rows")

    @property
    def facts(self) -> FamilyFacts:
        return self.facts_with(
            "any {thing}",
            "among those with any",
            "The zero part predicts whether there were any {thing}, and the (zero-truncated) count "
            "part predicts how many there were if so. The count part’s ratios compare the means "
            "of the underlying distribution, before its truncation at zero.",
        )

    def _gate(self, response: Response) -> tuple[Binomial, Response]:
        crossed = (response.y > 0).astype(response.y.dtype)
        return Binomial("", BINARY, self.zero_link), replace(response, y=crossed)

    def _above_zero(self, inner: list[Array]) -> Array:
        return -np.expm1(self.counts.loglik(ZERO, inner))

    def _informative(self, response: Response, etas: list[Array]) -> tuple[Array, list[Array]]:
        """The rows that bear on the count part, and its indices with the others out of harm."""
        rows = response.y > (etas[0] < self.lowest)
        return rows.astype(etas[0].dtype), [etas[0] * rows, *etas[2:]]

    def count_mean(self, etas: list[Array]) -> Array:
        inner = self.count_indices(etas)
        return np.exp(inner[0]) / self._above_zero(inner)

    def weight(self, etas: list[Array]) -> Array:
        return self.zero_link.inverse(etas[1]) / self._above_zero(self.count_indices(etas))

    def population_count_mean(self, etas: list[Array], effect: RandomEffect) -> Array:
        first, *rest = self.count_indices(etas)

        def gain(eta: Array) -> Array:  # from the truncation, which has no heavy tail
            return np.exp(eta) / np.expm1(np.minimum(-self.counts.loglik(ZERO, [eta, *rest]), 700))

        gained = tabulated(partial(effect.average, gain, strip=np.pi / 2), first, effect.sd, *rest)
        return super().population_count_mean(etas, effect) + gained

    def population_means(self, etas: list[Array], effect: RandomEffect) -> list[Array]:
        return [self.zero_link.inverse(etas[1]) * self.population_count_mean(etas, effect)]

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        inner, rows = self.count_indices(etas), len(response.y)
        above = generator.random(rows) * self._above_zero(inner)
        counts = np.maximum(self.counts.exceeded(above, inner), 1)
        return counts * (generator.random(rows) < self.zero_link.inverse(etas[1]))

    def margins(self, response: Response) -> list[Margin]:
        gate = binary_margins(self._gate(response)[1], 1)
        return [(response.y > 0, {0: -1}), (response.y > 1, {0: 1}), *gate]

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        (gate, crossed), (counted, inner) = self._gate(response), self._informative(response, etas)
        count = self.counts.loglik(response, inner) - np.log(self._above_zero(inner))
        return gate.loglik(crossed, etas[1:2]) + counted * count

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        (gate, crossed), (counted, inner) = self._gate(response), self._informative(response, etas)
        scores, pairs = self.counts.derivatives(response, inner)
        at_zero, zero_pairs = self.counts.derivatives(ZERO, inner)
        odds = 1 / self._above_zero(inner) - 1
        truncated = [
            counted * (own + odds * zero) for own, zero in zip(scores, at_zero, strict=True)
        ]
        for (first, second), zero in zero_pairs.items():
            lost = odds * (zero - (1 + odds) * at_zero[first] * at_zero[second])
            pairs[first, second] = counted * (pairs[first, second] + lost)
        (score,), information = gate.derivatives(crossed, etas[1:2])
        return self.with_zero_part((truncated, pairs), score, information[0, 0])
