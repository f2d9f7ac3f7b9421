"""Multinomial logistic regression, for unordered categories."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations_with_replacement, permutations
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.families.family import Block, Derivatives, Family, Index, Margin, in_sequence
from glmreport.results.family import RELATIVE_RISK, Equation, FamilyFacts


@dataclass(frozen=True)
class Multinomial(Family):
    """log[P(k) / P(base)] = xbₖ, with one index for each category other than `base`."""

    categories: int = 0
    base: int = 0

    ratio = RELATIVE_RISK
    advice = "Merge categories or drop a term."

    @property
    def others(self) -> list[int]:
        return [place for place in range(self.categories) if place != self.base]

    @property
    def facts(self) -> FamilyFacts:
        measure = "ratio of the probability of {0} to that of {1}"
        equations = (Equation(measure, self.ratio, versus=(k, self.base)) for k in self.others)
        return replace(super().facts, equations=tuple(equations))

    def indices(self, rows: Rows) -> list[Index]:
        return in_sequence(*[rows.matrices[0]] * len(self.others))

    def blocks(self, rows: Rows) -> list[Block]:
        return [Block(0, index.positions) for index in self.indices(rows)]

    def means(self, etas: list[Array]) -> list[Array]:
        top = np.zeros(1, etas[0].dtype)
        if not all(eta.max(initial=0) < 50 for eta in etas):  # which could overflow
            top = reduce(np.maximum, etas, top)
            etas = [eta - top for eta in etas]
        weights = list(map(np.exp, etas))
        weights.insert(self.base, np.exp(-top))
        scale = 1 / reduce(np.add, weights)
        return [weight * scale for weight in weights]

    def start(self, response: Response) -> list[Any]:
        counts = np.bincount(response.y.astype(int))
        return list(np.log(counts[self.others] / counts[self.base]))

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        chosen = (mean * (response.y == place) for place, mean in enumerate(self.means(etas)))
        return np.log(reduce(np.add, chosen))

    def margins(self, response: Response) -> list[Margin]:
        places = {category: place for place, category in enumerate(self.others)}
        return [
            (response.y == own, {places[k]: s for k, s in ((own, 1), (other, -1)) if k in places})
            for own, other in permutations(range(self.categories), 2)
        ]

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        means = self.means(etas)
        del means[self.base]
        scores = [(response.y == k) - mean for k, mean in zip(self.others, means, strict=True)]
        negatives = [-mean for mean in means]
        return scores, {
            (one, other): means[one] * (1 - means[one] if one == other else negatives[other])
            for one, other in combinations_with_replacement(range(len(means)), 2)
        }
