"""Models with normal random effects for one grouping factor."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design, Rows
from glmreport.design.response import Response
from glmreport.errors import DataError, SpecificationError
from glmreport.estimators.fit import Fit, Grouping, estimate
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.scaling import orthonormal, triangular
from glmreport.families.family import Family, Index
from glmreport.families.poisson import POISSON
from glmreport.families.population import population_probability

_SUPPORTED = {("logistic", "logit"), ("poisson", "log"), ("linear", "identity")}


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
    def ratio(self) -> str | None:
        return self.conditional.ratio

    @property
    def auxiliary(self) -> int:  # type: ignore[override]
        return len(self.to_effects) * (len(self.to_effects) + 1) // 2 + (self.level_one is None)

    def indices(self, rows: Rows) -> list[Index]:
        fixed, random = rows.matrices[0], rows.matrices[1] @ self.to_effects
        (effect, source), count = np.tril_indices(len(self.to_effects)), fixed.shape[1]
        factor = slice(count, count + len(effect))
        spreads = [Index(random[:, effect] * (source == j), factor) for j in range(random.shape[1])]
        return [Index(fixed, slice(0, count), rows.offset), *spreads]

    def in_group(self, etas: list[Array], sds: Any) -> list[Array]:
        """The conditional family's index in a group so many SDs above the median."""
        return [etas[0] + sds * _sd(etas)]

    def means(self, etas: list[Array]) -> list[Array]:
        if self.kind == "binary":
            return [population_probability(etas[0], _sd(etas))]
        if self.kind == "count":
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

    def extras(self, params: Array) -> dict[str, Array]:
        effects, own = len(self.to_effects), params[..., -self.auxiliary :]
        factor = np.zeros((*params.shape[:-1], effects, effects))
        factor[..., *np.tril_indices(effects)] = own[..., : effects * (effects + 1) // 2]
        between, factor = np.sum(factor**2, axis=(-1, -2)), np.array(self.to_effects) @ factor
        covariance = factor @ factor.swapaxes(-1, -2)
        sds = np.linalg.norm(factor, axis=-1)
        found = {f"sd {j}": sds[..., j] for j in range(effects)}
        for i, j in combinations(range(effects), 2):
            with np.errstate(invalid="ignore"):
                found[f"correlation {i} {j}"] = covariance[..., i, j] / sds[..., i] / sds[..., j]
        if self.level_one is None:
            found["residual sd"] = np.abs(own[..., -1])
        return found | {"icc": between / (between + (self.level_one or own[..., -1] ** 2))}


def _sd(etas: list[Array]) -> Array:
    return np.sqrt(sum(eta * eta for eta in etas[1:]))


def multilevel_likelihood(family: Family, rows: Rows, response: Response) -> Likelihood:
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
    to_effects = tuple(map(tuple, orthonormal(rows.matrices[1]).tolist()))
    level_one = None
    if family.kind != "continuous":  # on the latent scale; for counts, by a lognormal approximation
        level_one = np.pi**2 / 3 if family.kind == "binary" else np.log1p(1 / response.y.mean())
    mixed = Multilevel(
        family.name,
        family.kind,
        family.link,
        False,
        None,
        family.log_base,
        family,
        to_effects,
        level_one,
    )
    return Likelihood(mixed, rows, response)


def group_codes(likelihood: Likelihood, design: Design, group: str) -> Array:
    codes, kind = design.frame[group].factorize(sort=True)[0], likelihood.family.kind
    count = int(codes.max()) + 1
    one_each = count == len(codes) and kind != "count" and likelihood.response.trials is None
    if count < 3 or one_each:
        raise DataError(
            f"Random effects need at least three groups, and groups with several rows, but "
            f"{group!r} has {count:,} groups in {len(codes):,} rows."
        )
    if group in design.variables and design.variables[group].categorical:
        raise SpecificationError(
            f"{group!r} is both a categorical predictor and the grouping factor, which leaves its "
            "random effects nothing to explain. Keep it as one of the two."
        )
    return codes


def estimate_multilevel(
    likelihood: Likelihood, design: Design, group: str, points: int | None
) -> Fit:
    family, rows, response = likelihood.family, likelihood.rows, likelihood.response
    assert isinstance(family, Multilevel)
    codes = group_codes(likelihood, design, group)
    # Separation is the same with random effects as without, and is named there.
    single = Likelihood(family.conditional, Rows(rows.matrices[:1], rows.offset), response)
    start = estimate(single, design).params
    if family.kind == "continuous":
        from glmreport.estimators.linear_mixed import fit_linear_mixed

        return fit_linear_mixed(likelihood, group, codes)
    from glmreport.estimators.quadrature import fit_mixed

    (fixed, random), to_effects = rows.matrices, np.array(family.to_effects)
    fit = fit_mixed(
        fixed,
        random @ to_effects,
        response.y,
        codes,
        family="logistic" if family.kind == "binary" else "poisson",
        trials=response.trials,
        offset=rows.offset,
        points=points,
        start=start,
    )
    grouping = Grouping(group, codes, fit.modes @ to_effects.T, fit.rule, fit.points, fit.singular)
    return Fit(likelihood, fit.params, triangular(fit.root), 1.0, grouping, fit.loglik)
