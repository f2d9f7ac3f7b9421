"""Zero-inflated counts: a structural zero with probability π, and otherwise a count."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Margin
from glmreport.families.links import expit
from glmreport.families.population import RandomEffect
from glmreport.families.two_part import ZERO, TwoPart
from glmreport.results.family import FamilyFacts


@dataclass(frozen=True)
class ZeroInflated(TwoPart):
    """P(0) = π + (1 − π) f(0) and P(y) = (1 − π) f(y), with logit π as the zero part."""

    advice = (
        "The data show no excess zeros, overall or in some group, for the zero part to explain. "
        "Simplify the terms after |, or use a family without zero inflation."
    )

    @property
    def facts(self) -> FamilyFacts:
        return self.facts_with(
            "a structural zero",
            "apart from structural zeros",
            "The zero part predicts structural zeros (cases with no chance of a count above 0), "
            "and the count part predicts the mean count among the other cases (the "
            "underlying mean).",
        )

    def count_mean(self, etas: list[Array]) -> Array:
        return np.exp(etas[0])

    def population_means(self, etas: list[Array], effect: RandomEffect) -> list[Array]:
        return [self.weight(etas) * self.population_count_mean(etas, effect)]

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        counts = self.counts.draw(generator, response, self.count_indices(etas))
        return counts * (generator.random(len(counts)) < self.weight(etas))

    def margins(self, response: Response) -> list[Margin]:
        zero = response.y == 0
        return [*super().margins(response), (zero, {1: 1}), (~zero, {1: -1})]

    def weight(self, etas: list[Array]) -> Array:
        return expit(-etas[1])

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        count = self.counts.loglik(response, self.count_indices(etas))
        either = np.where(response.y == 0, np.logaddexp(count, etas[1]), count)
        return either - np.logaddexp(0, etas[1])

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        inner = self.count_indices(etas)
        scores, pairs = self.counts.derivatives(response, inner)
        zero = self.counts.loglik(ZERO, inner)
        # The chance that a row is a structural zero, given its count.
        structural = expit(etas[1] - zero) * (response.y == 0)
        counted, prior = 1 - structural, expit(etas[1])
        doubt = structural * counted
        mixed = {
            (first, second): counted * value - doubt * scores[first] * scores[second]
            for (first, second), value in pairs.items()
        }
        all_scores, all_pairs = self.with_zero_part(
            ([counted * score for score in scores], mixed),
            structural - prior,
            prior * (1 - prior) - doubt,
        )
        cross = zip([(0, 1), (1, 2)], scores, strict=False)
        return all_scores, all_pairs | {pair: doubt * score for pair, score in cross}
