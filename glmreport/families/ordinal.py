"""Cumulative-link models for ordered categories."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family, Index, Margin
from glmreport.families.links import LOGIT, positive
from glmreport.families.population import RandomEffect
from glmreport.results.family import CUMULATIVE_ODDS, FamilyFacts, Parameter, Ratio

_THRESHOLD = Parameter("{0}/{1}", "{0} | {1}", "Thresholds", "any")


@dataclass(frozen=True)
class Ordinal(Family):
    """P(y ≤ k) = F(tₖ − xb), for a symmetric F. The parameters are b and then the thresholds t."""

    categories: int = 0
    #: A row of the design that is taken from the predictor and from each threshold.
    centre: tuple[float, ...] | None = None

    has_thresholds = True
    advice = "Merge categories or drop a term."

    @property
    def auxiliary(self) -> int:  # type: ignore[override]
        return self.categories - 1

    @property
    def ratio(self) -> Ratio | None:
        return CUMULATIVE_ODDS if self.link is LOGIT else None

    @property
    def facts(self) -> FamilyFacts:
        return replace(
            super().facts,
            title="ordinal logistic" if self.link is LOGIT else f"ordinal {self.link.title}",
            notes=("A positive coefficient means a shift toward higher categories.",),
        )

    def centred(self, rows: Rows) -> Family:
        return replace(self, centre=tuple(rows.matrices[0].mean(axis=0)))

    def indices(self, rows: Rows) -> list[Index]:
        predictor, *cuts = super().indices(rows)
        if self.centre is None:
            return [predictor, *cuts]
        centre, whole = np.array(self.centre), slice(0, cuts[-1].positions.stop)
        moved = (Index(np.append(-centre, cut)[None], whole) for cut in np.eye(len(cuts)))
        return [replace(predictor, matrix=predictor.matrix - centre), *moved]

    def means(self, etas: list[Array]) -> list[Array]:
        return _chances(self.link.inverse(cut - etas[0]) for cut in _ordered(etas[1:]))

    def for_category(self, etas: list[Array], place: int) -> tuple[list[Array], int]:
        cuts = list(_ordered(etas[1 : 1 + self.auxiliary]))[max(place - 1, 0) : place + 1]
        return [etas[0], *cuts, *etas[1 + self.auxiliary :]], min(place, 1)

    def population_means(self, etas: list[Array], effect: RandomEffect) -> list[Array]:
        cuts = np.array(np.broadcast_arrays(*_ordered(etas[1:])))
        cuts = np.expand_dims(cuts, tuple(range(1, 2 + np.ndim(etas[0]) - cuts.ndim)))
        return _chances(effect.inverse(self.link, cuts - etas[0]))

    def likelihood_indices(self, rows: Rows, response: Response) -> list[Index]:
        """A row's likelihood needs only the cut above its category and the cut below."""
        predictor, indices = self.indices(rows)[0], []
        for cut in (response.y, response.y - 1):
            chosen = cut[:, None] == np.arange(self.auxiliary)
            exists = chosen.any(axis=1)
            matrix = np.hstack([-predictor.matrix * exists[:, None], chosen])
            offset = None if rows.offset is None else -rows.offset * exists
            indices.append(Index(matrix, slice(0, matrix.shape[1]), offset))
        return indices

    def start(self, response: Response) -> list[Any]:
        places = response.y.astype(int)
        cuts = self.link.forward(np.cumsum(np.bincount(places))[:-1] / len(places))
        return [np.append(cuts, 0)[places], np.append(0, cuts)[places]]

    def _cuts(self, response: Response, etas: list[Array]) -> tuple[Array, Array, Array]:
        """The row's two cuts, mirrored into the lower tail where F is accurate, and the sign."""
        upper = np.where(response.y == self.auxiliary, 200, etas[0])
        lower = np.where(response.y == 0, -200, etas[1])
        sign = np.copysign(1, -(upper + lower))
        return sign * upper, sign * lower, sign

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        upper, lower, sign = self._cuts(response, etas)
        return np.log(sign * (self.link.inverse(upper) - self.link.inverse(lower)))

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        upper, lower, sign = self._cuts(response, etas)
        high, low = self.link.inverse(upper), self.link.inverse(lower)
        inverse = 1 / positive(sign * (high - low))
        up, up_bend = self.link.slopes(upper, high)
        down, down_bend = self.link.slopes(lower, low)
        up, down = up * inverse, -down * inverse
        return [up, down], {
            (0, 0): up * (up - sign * up_bend),
            (0, 1): up * down,
            (1, 1): down * (down - sign * down_bend),
        }

    def moved_by(self, part: int) -> dict[int, int]:
        return {0: -1, 1: -1}

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        latent = etas[0] + self.link.forward(generator.random(len(response.y)))
        return np.searchsorted(np.ravel(etas[1:]), latent)

    def margins(self, response: Response) -> list[Margin]:
        return [(response.y < self.auxiliary, {0: 1}), (response.y > 0, {1: -1})]

    def extras(self, params: Array) -> dict[Parameter, Array]:
        cuts = np.moveaxis(params[..., -self.auxiliary :], -1, 0)
        return {replace(_THRESHOLD, categories=(k, k + 1)): cut for k, cut in enumerate(cuts)}


def _ordered(cuts: list[Array]) -> Iterable[Array]:
    """Simulated thresholds can cross, which would make a probability negative."""
    return accumulate(cuts, np.maximum)


def _chances(cumulative: Iterable[Array]) -> list[Array]:
    below = list(cumulative)
    return [below[0], *(upper - lower for lower, upper in pairwise(below)), 1 - below[-1]]
