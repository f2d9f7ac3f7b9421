"""What zero-inflated and hurdle models share: a count part, and a binary part for zeros."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.families.binomial import RATIOS
from glmreport.families.family import Block, Derivatives, Family
from glmreport.families.links import LOGIT, Link
from glmreport.families.outcomes import Needs
from glmreport.families.poisson import POISSON
from glmreport.families.population import RandomEffect
from glmreport.results.family import RATE, Equation, FamilyFacts, Parameter

ZERO = Response("", np.zeros(1, np.float32))  # narrow, so that it widens nothing
# A row that is surely 0 may have a count part that would overflow.
_HIGHEST = 200


@dataclass(frozen=True)
class TwoPart(Family):
    """The indices are the count part's mean, the zero part, then the count part's dispersion."""

    counts: Family = POISSON
    zero_link: Link = LOGIT

    parts = 2
    ratio = RATE
    #: The count part is taken to be no lower than this.
    lowest: ClassVar[float] = -np.inf

    @property
    def auxiliary(self) -> int:  # type: ignore[override]
        return self.counts.auxiliary

    @property
    def overdispersed(self) -> bool:
        return self.counts.overdispersed

    def blocks(self, rows: Rows) -> list[Block]:
        count, zero = self.indices(rows)[:2]
        return [Block(0, count.positions), Block(1, zero.positions)]

    def facts_with(self, event: str, count_part: str, explanation: str) -> FamilyFacts:
        """The facts, given the event that the zero part predicts."""
        ratio = RATIOS.get(self.zero_link.name)
        measure = f"{ratio.of if ratio else 'probability'} of {event}"
        return replace(
            super().facts,
            equations=(
                Equation("rate of {thing}", RATE, "Count part", "count"),
                Equation(measure, ratio, f"Zero part: {event}", "zero"),
            ),
            links=f"with {self.link.phrase} for the count part and {self.zero_link.phrase} for the "
            "zero part",
            count_part="expected number of {thing}{per} " + count_part,
            explanation=explanation,
        )

    def needs(self, response: Response) -> Needs:
        yield from super().needs(response)
        yield response.y == 0, f"{response.name!r} is never 0"

    def count_indices(self, etas: list[Array]) -> list[Array]:
        return [etas[0].clip(self.lowest, _HIGHEST), *etas[2:]]

    def weight(self, etas: list[Array]) -> Array:
        """The factor by which P(y) for y > 0 differs from the plain count distribution's."""
        raise NotImplementedError

    def means(self, etas: list[Array]) -> list[Array]:
        return [self.weight(etas) * np.exp(self.count_indices(etas)[0])]

    def variance(self, response: Response, etas: list[Array]) -> Array:
        inner = self.count_indices(etas)
        square = self.counts.variance(response, inner) + np.exp(2 * inner[0])
        return self.weight(etas) * square - self.means(etas)[0] ** 2

    def latent_variance(self, mean: float, auxiliary: list[Array]) -> Any:
        return self.counts.latent_variance(mean, auxiliary)

    def population_count_mean(self, etas: list[Array], effect: RandomEffect) -> Array:
        """`count_mean`, averaged over a normal effect on the first index."""
        return effect.inverse(self.link, etas[0])

    def start(self, response: Response) -> list[Any]:
        mean, *rest = self.counts.start(response.take(response.y > 0))
        return [mean, 0.0, *rest]

    def extras(self, params: Array) -> dict[Parameter, Array]:
        return self.counts.extras(params)

    def with_zero_part(self, counts: Derivatives, score: Array, information: Array) -> Derivatives:
        """Put the zero part's derivatives between the count part's."""
        pairs = {(2 * first, 2 * second): value for (first, second), value in counts[1].items()}
        return [counts[0][0], score, *counts[0][1:]], pairs | {(1, 1): information}
