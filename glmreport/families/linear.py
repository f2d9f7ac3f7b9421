"""Least squares: of an amount, of its log, or of a binary outcome."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family


@dataclass(frozen=True)
class Linear(Family):
    """ℓ = −(y − η)² / 2. With a `log_base`, y is a log and the means are geometric."""

    quadratic = True

    @property
    def ratio(self) -> str | None:
        return "geometric" if self.log_base else None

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
