"""Least squares: of an amount, of its log, or of a binary outcome."""

from dataclasses import dataclass, replace

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family
from glmreport.families.links import Scale
from glmreport.families.outcomes import BINARY
from glmreport.families.population import RandomEffect
from glmreport.results.family import GEOMETRIC, Equation, FamilyFacts, Ratio


@dataclass(frozen=True)
class Linear(Family):
    """ℓ = −(y − η)² / 2. With a `log_base`, y is a log and the means are geometric."""

    quadratic = True

    @property
    def ratio(self) -> Ratio | None:
        return GEOMETRIC if self.log_base else None

    @property
    def facts(self) -> FamilyFacts:
        facts = replace(super().facts, links="")
        if self.outcome == BINARY:
            note = "Coefficients are risk differences (differences in probability)."
            return replace(facts, kind_of_model="model", reported="risk differences", notes=(note,))
        if self.log_base is None:
            return facts
        base = "" if self.log_base == np.e else f"base-{self.log_base:g} "
        return replace(
            facts,
            modeled=f"the {base}logarithm of {{label}}",
            mean="geometric mean of {label}{per}",
            noun="geometric mean",
            equations=(Equation("geometric mean of {label}", GEOMETRIC),),
            scale=f"{base}log",
            log_base=self.log_base,
        )

    @property
    def checks(self) -> tuple[str, ...]:
        binary = ("outcome rate", "predictions in range", "leverage", "influential rows")
        return binary if self.outcome == BINARY else super().checks

    @property
    def mean_scale(self) -> Scale:
        return super().mean_scale if self.outcome == BINARY or self.log_base else Scale()

    def means(self, etas: list[Array]) -> list[Array]:
        return [np.exp(np.log(self.log_base) * etas[0]) if self.log_base else etas[0]]

    def variance(self, response: Response, etas: list[Array]) -> Array:
        return np.ones_like(etas[0])

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        return -0.5 * (response.y - etas[0]) ** 2

    def total_loglik(self, response: Response, etas: list[Array], dispersion: float) -> float:
        variance = np.mean((response.y - etas[0]) ** 2)
        return float(-0.5 * len(response.y) * (np.log(2 * np.pi * variance) + 1))

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        return [response.y - etas[0]], {(0, 0): np.ones_like(etas[0])}

    def population_means(self, etas: list[Array], effect: RandomEffect) -> list[Array]:
        return self.means(etas)
