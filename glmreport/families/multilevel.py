"""A family with normal random effects for one grouping factor."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.errors import SpecificationError
from glmreport.families.family import Family, Index
from glmreport.families.links import Scale
from glmreport.families.outcomes import BINARY, COUNT
from glmreport.families.poisson import POISSON
from glmreport.families.population import population_probability
from glmreport.results.family import RANDOM_EFFECTS, FamilyFacts, Parameter, Ratio
from glmreport.typeset.text import italic

_SUPPORTED = {("logistic", "logit"), ("poisson", "log"), ("linear", "identity")}
_SD = Parameter("sd({0})", italic("SD") + " of {0}", RANDOM_EFFECTS, between_groups=True)
_CORRELATION = replace(
    _SD, name="correlation({0}, {1})", label="Correlation of {0} and {1}", range="correlation"
)
_ICC = replace(_SD, name="icc", label="ICC", range="share", abbreviation="intraclass correlation")
_RESIDUAL = Parameter("residual sd", f"Residual {italic('SD')}", RANDOM_EFFECTS)


@dataclass(frozen=True)
class Multilevel(Family):
    """η = xb + zTLu with u ~ N(0, I). The parameters are b, L by rows, and a linear model's σ.

    T is `to_effects`, which makes the columns zT orthonormal. A normal approximation to L is
    then the same whether a slope is on years since 0 or since the study began.

    The indices are xb and the columns of zTL, whose length is the SD of η over groups.
    `level_one` is the variance within groups, for the ICC.
    """

    conditional: Family = POISSON
    to_effects: tuple[tuple[float, ...], ...] = ((1.0,),)
    level_one: float | None = None

    @property
    def ratio(self) -> Ratio | None:
        return self.conditional.ratio

    @property
    def facts(self) -> FamilyFacts:
        facts = self.conditional.facts
        return replace(facts, title=f"multilevel {facts.title}")

    @property
    def checks(self) -> tuple[str, ...]:
        shared = (name for name in self.conditional.checks if name != "influential rows")
        return (*shared, "random effects")

    @property
    def mean_scale(self) -> Scale:
        return self.conditional.mean_scale

    @property
    def in_one_group(self) -> Family:
        return self.conditional

    @property
    def auxiliary(self) -> int:  # type: ignore[override]
        return len(self.to_effects) * (len(self.to_effects) + 1) // 2 + (self.level_one is None)

    def indices(self, rows: Rows) -> list[Index]:
        fixed, random = rows.matrices[0], rows.matrices[1] @ self.to_effects
        (effect, source), count = np.tril_indices(len(self.to_effects)), fixed.shape[1]
        factor = slice(count, count + len(effect))
        spreads = [Index(random[:, effect] * (source == j), factor) for j in range(random.shape[1])]
        return [Index(fixed, slice(0, count), rows.offset), *spreads]

    def in_group(self, etas: list[Array], sds: float) -> list[Array]:
        return [etas[0] + sds * _sd(etas)]

    def means(self, etas: list[Array]) -> list[Array]:
        if self.outcome == BINARY:
            return [population_probability(etas[0], _sd(etas))]
        if self.outcome == COUNT:
            return [np.exp(etas[0] + _sd(etas) ** 2 / 2)]
        return self.conditional.means(etas[:1])

    def probability(self, count: Any, etas: list[Array]) -> Array:
        sd = _sd(etas)
        # The trapezoid rule, with steps below the width of a count's peak, 1 / √count in log μ.
        widths = min(float(sd.max()), 10) * np.sqrt(np.max(count) + 4)
        nodes = np.linspace(-7, 7, 30 + 20 * int(np.ceil(widths)))
        weights = np.exp(-(nodes**2) / 2) / np.exp(-(nodes**2) / 2).sum()
        inner = (self.conditional.probability(count, [etas[0] + node * sd]) for node in nodes)
        return np.asarray(sum(w * value for w, value in zip(weights, inner, strict=True)))

    def extras(self, params: Array) -> dict[Parameter, Array]:
        effects, own = len(self.to_effects), params[..., -self.auxiliary :]
        factor = np.zeros((*params.shape[:-1], effects, effects))
        factor[..., *np.tril_indices(effects)] = own[..., : effects * (effects + 1) // 2]
        between, factor = np.sum(factor**2, axis=(-1, -2)), np.array(self.to_effects) @ factor
        covariance = factor @ factor.swapaxes(-1, -2)
        sds = np.linalg.norm(factor, axis=-1)
        found = {replace(_SD, effects=(j,)): sds[..., j] for j in range(effects)}
        for i, j in combinations(range(effects), 2):
            with np.errstate(invalid="ignore"):
                correlation = covariance[..., i, j] / sds[..., i] / sds[..., j]
            found[replace(_CORRELATION, effects=(i, j))] = correlation
        if self.level_one is None:
            found[_RESIDUAL] = np.abs(own[..., -1])
        return found | {_ICC: between / (between + (self.level_one or own[..., -1] ** 2))}


def _sd(etas: list[Array]) -> Array:
    return np.sqrt(sum(eta * eta for eta in etas[1:]))


def with_random_effects(family: Family, to_effects: Array, response: Response) -> Multilevel:
    if family.name == "linear-probability":
        raise SpecificationError(
            f"{response.name!r} is binary, so its multilevel model is family='logistic'. For a "
            "linear probability model, use cluster= for the groups."
        )
    if (family.name, family.link.name) not in _SUPPORTED:
        raise SpecificationError(
            "Random effects are available for the families 'logistic', 'poisson' (log link) and "
            f"'linear', not for {family.name!r}. With that family, use cluster= for the groups."
        )
    # On the latent scale; for counts, by a lognormal approximation.
    latent = np.log1p(1 / response.y.mean()) if family.outcome == COUNT else np.pi**2 / 3
    return Multilevel(
        family.name,
        family.outcome,
        family.link,
        conditional=family,
        to_effects=tuple(map(tuple, to_effects.tolist())),
        level_one=None if family.quadratic else latent,
    )
