"""Any family with normal random effects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.errors import SpecificationError
from glmreport.families.family import Block, Family, Index
from glmreport.families.links import Scale
from glmreport.families.outcomes import NOMINAL, Needs
from glmreport.families.poisson import POISSON
from glmreport.families.population import RandomEffect
from glmreport.families.two_part import TwoPart
from glmreport.results.family import RANDOM_EFFECTS, FamilyFacts, Parameter, Ratio
from glmreport.typeset.text import italic

_SD = Parameter("sd({0}{2})", italic("SD") + " of {0}", RANDOM_EFFECTS)
_CORRELATION = replace(
    _SD, name="correlation({0}, {1}{2})", label="Correlation of {0} and {1}", range="correlation"
)
_ICC = replace(_SD, name="icc", label="ICC", range="share", abbreviation="intraclass correlation")
_RESIDUAL = Parameter("residual sd", f"Residual {italic('SD')}", RANDOM_EFFECTS)
_INSTEAD = {
    "linear-probability": "logistic",
    "log-binomial": "logistic",
    "modified-poisson": "logistic",
    "quasi-poisson": "negative-binomial",
}


@dataclass(frozen=True)
class Effects:
    """A random term: effects on the formula's `part` that vary between combinations of `factors`.

    `transform` is T, which makes their columns zT orthonormal, or only scales them if they are not
    `correlated`. A normal approximation to L is then the same whether a slope is on years since 0
    or since the study began.
    """

    factors: tuple[str, ...]
    part: int
    correlated: bool
    transform: tuple[tuple[float, ...], ...]

    @property
    def name(self) -> str:
        return ":".join(self.factors)


class Correlated(NamedTuple):
    """Some `columns` of a random `term`, and the `positions` of their L among all of those."""

    term: int
    columns: slice
    positions: slice


@dataclass(frozen=True)
class Multilevel(Family):
    """η = xb + Σ zTLu over the `terms`, with u ~ N(0, I) in each group.

    The parameters are the `conditional` family's, each L by rows, and a linear model's σ. The
    indices are that family's and then the columns of each zTL, whose length in each part is the SD
    of its η over groups. `mean` is where the variance within groups is taken, for the ICC.
    """

    conditional: Family = POISSON
    terms: tuple[Effects, ...] = ()
    mean: float = 1.0
    #: As in `RandomEffect`.
    rough_up_to: float | None = None

    @property
    def ratio(self) -> Ratio | None:
        return self.conditional.ratio

    @property
    def facts(self) -> FamilyFacts:
        facts = self.conditional.facts
        return replace(facts, title=f"multilevel {facts.title}")

    @property
    def checks(self) -> tuple[str, ...]:
        single = (
            "mean",
            "influential rows",
            "proportional odds",
        )  # which take the rows as independent
        return (*(name for name in self.conditional.checks if name not in single), "random effects")

    @property
    def mean_scale(self) -> Scale:
        return self.conditional.mean_scale

    @property
    def in_one_group(self) -> Family:
        return self.conditional

    @property
    def parts(self) -> int:  # type: ignore[override]
        return self.conditional.parts

    @property
    def has_thresholds(self) -> bool:  # type: ignore[override]
        return self.conditional.has_thresholds

    @property
    def overdispersed(self) -> bool:
        return self.conditional.overdispersed

    @property
    def variances(self) -> int:
        return self.sets[-1].positions.stop + self.conditional.quadratic

    @property
    def auxiliary(self) -> int:  # type: ignore[override]
        return self.conditional.auxiliary + self.variances

    @cached_property
    def sets(self) -> list[Correlated]:
        found, at = [], 0
        for number, term in enumerate(self.terms):
            width = len(term.transform) if term.correlated else 1
            for first in range(0, len(term.transform), width):
                positions = slice(at, at := at + width * (width + 1) // 2)
                found.append(Correlated(number, slice(first, first + width), positions))
        return found

    def fixed_rows(self, rows: Rows) -> Rows:
        return replace(rows, matrices=rows.matrices[: self.parts])

    def effect_columns(self, rows: Rows) -> list[tuple[int, Array]]:
        """The term and the columns zT of each set of correlated effects."""
        pairs = zip(rows.matrices[self.parts :], self.terms, strict=True)
        turned = [matrix @ term.transform for matrix, term in pairs]
        return [(own.term, turned[own.term][:, own.columns]) for own in self.sets]

    def indices(self, rows: Rows) -> list[Index]:
        found = self.conditional.indices(self.fixed_rows(rows))
        at = max(index.positions.stop for index in found)
        for own, (_, columns) in zip(self.sets, self.effect_columns(rows), strict=True):
            effect, source = np.tri(columns.shape[1]).nonzero()
            positions = slice(at + own.positions.start, at + own.positions.stop)
            found += [
                Index(columns[:, effect] * (source == j), positions)
                for j in range(columns.shape[1])
            ]
        return found

    def centred(self, rows: Rows) -> Family:
        return replace(self, conditional=self.conditional.centred(self.fixed_rows(rows)))

    def blocks(self, rows: Rows) -> list[Block]:
        return self.conditional.blocks(self.fixed_rows(rows))

    def needs(self, response: Response) -> Needs:
        return self.conditional.needs(response)

    def split(self, etas: list[Array]) -> tuple[list[Array], list[Array]]:
        """The conditional family's indices, and each part's SD over groups."""
        parts = [term.part for term in self.terms for _ in term.transform]
        variances = [np.zeros(())] * self.parts
        for part, spread in zip(parts, etas[-len(parts) :], strict=True):
            variances[part] = variances[part] + spread * spread
        return etas[: -len(parts)], list(map(np.sqrt, variances))

    def in_group(self, etas: list[Array], sds: float) -> list[Array]:
        (first, *rest), spreads = self.split(etas)
        return [first + sds * spreads[0], *rest]

    def rough(self, points: Array) -> Family:
        sds = np.linalg.norm(points[:, -self.variances :], axis=1)  # over the rows, on average
        return replace(self, rough_up_to=np.quantile(sds, 0.99))

    def _marginal(self, etas: list[Array]) -> tuple[list[Array], RandomEffect]:
        """The indices with a zero part's probability averaged, and the first one's effect.

        Every mean and probability is linear in that probability, whose effects are independent.
        """
        own, (sd, *zero) = self.split(etas)
        if isinstance(family := self.conditional, TwoPart) and zero[0].ndim:
            chance = RandomEffect(zero[0], self.rough_up_to).inverse(family.zero_link, own[1])
            own[1] = family.zero_link.forward(chance)
        return own, RandomEffect(sd, self.rough_up_to)

    def means(self, etas: list[Array]) -> list[Array]:
        return self.conditional.population_means(*self._marginal(etas))

    def for_category(self, etas: list[Array], place: int) -> tuple[list[Array], int]:
        return self.conditional.for_category(etas, place)

    def count_mean(self, etas: list[Array]) -> Array:
        assert isinstance(self.conditional, TwoPart)
        return self.conditional.population_count_mean(*self._marginal(etas))

    def probability(self, count: Any, etas: list[Array]) -> Array:
        (first, *rest), effect = self._marginal(etas)
        peak = 3 / np.sqrt(np.max(count) + 4)  # its width is 1 / √count in log μ
        return effect.average(
            lambda eta: self.conditional.probability(count, [eta, *rest]), first, peak
        )

    def factors(self, params: Array) -> list[Array]:
        """Each term's L."""
        own = params[..., -self.variances :]
        found = [np.zeros((*params.shape[:-1], *np.shape(term.transform))) for term in self.terms]
        for term, columns, positions in self.sets:
            places = np.tril_indices(columns.stop - columns.start)
            found[term][..., *np.add(places, columns.start)] = own[..., positions]
        return found

    def level_one(self, params: Array, part: int = 0) -> Any:
        """The variance within groups."""
        family, end = self.conditional, params.shape[-1] - self.variances
        if family.quadratic:
            return params[..., -1] ** 2
        if part and isinstance(family, TwoPart):
            return family.zero_link.variance
        own = np.moveaxis(params[..., end - family.auxiliary : end], -1, 0)
        return family.latent_variance(self.mean, list(own))

    def extras(self, params: Array) -> dict[Parameter, Array]:
        found, factors = (
            self.conditional.extras(params[..., : -self.variances]),
            self.factors(params),
        )
        between: dict[tuple[int, str], Array] = {}  # averaged over the rows
        for number, (term, factor) in enumerate(zip(self.terms, factors, strict=True)):
            key = term.part, term.name
            between[key] = between.get(key, 0) + np.sum(factor**2, axis=(-1, -2))
            found.update(self._spreads(number, np.array(term.transform) @ factor))
        if self.conditional.quadratic:
            found[_RESIDUAL] = np.abs(params[..., -1])
        for (part, name), variance in between.items():
            total = sum(other for (own, _), other in between.items() if own == part)
            number = [(term.part, term.name) for term in self.terms].index((part, name))
            where = f"({self._where(number)})" if self._where(number) else ""
            icc = replace(_ICC, name=f"icc{where}", term=number)
            found[icc] = variance / (total + self.level_one(params, part))
        return found

    def _where(self, number: int) -> str:
        """What tells a term's parameters from the others' in a frame, with braces left literal."""
        term, several = self.terms[number], len({own.name for own in self.terms}) > 1
        name = term.name.replace("{", "{{").replace("}", "}}")
        return f"{name}, zero part" if term.part else name if several else ""

    def _spreads(self, number: int, factor: Array) -> Iterator[tuple[Parameter, Array]]:
        sds, effects = np.linalg.norm(factor, axis=-1), range(factor.shape[-1])
        where = f" | {self._where(number)}" if self._where(number) else ""

        def named(kind: Parameter, *own: int) -> Parameter:
            return replace(kind, name=kind.name.replace("{2}", where), effects=own, term=number)

        yield from ((named(_SD, j), sds[..., j]) for j in effects)
        for i, j in combinations(effects, 2) if self.terms[number].correlated else ():
            with np.errstate(invalid="ignore"):
                product = np.sum(factor[..., i, :] * factor[..., j, :], axis=-1)
                correlation = np.clip(product / sds[..., i] / sds[..., j], -1, 1)
            yield named(_CORRELATION, i, j), correlation


def with_random_effects(
    family: Family, terms: tuple[Effects, ...], response: Response
) -> Multilevel:
    family = family.with_likelihood
    if instead := _INSTEAD.get(family.name):
        raise SpecificationError(
            f"A {family.name} model of {response.name!r} has no likelihood that random effects "
            f"suit. Use family={instead!r}, or keep the family and use cluster= for the groups."
        )
    if family.outcome == NOMINAL or family.robust or (family.dispersed and not family.quadratic):
        raise SpecificationError(
            f"Random effects are not available for the {family.name} family. Use cluster= for the "
            "groups."
        )
    if family.side:
        raise SpecificationError(
            f"With {family.link.phrase}, normal random effects would make some means negative. "
            "Use link='log'."
        )
    mean = float(np.sum(response.y) / np.sum(response.size * np.ones(len(response.y))))
    return Multilevel(
        family.name, family.outcome, family.link, conditional=family, terms=terms, mean=mean
    )
