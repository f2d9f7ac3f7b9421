"""Link functions, on arrays of any shape and precision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from glmreport.design import Array


@dataclass(frozen=True)
class Link:
    """A link g, with μ = g⁻¹(η).

    `slopes(η, μ)` gives μ′ and μ″/μ′. If g⁻¹ is a distribution function, that has this `variance`.
    """

    name: str
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    slopes: Callable[[Array, Array], tuple[Any, Any]]
    variance: float = np.nan

    @property
    def title(self) -> str:
        return {"cloglog": "complementary log-log", "sqrt": "square-root"}.get(self.name, self.name)

    @property
    def phrase(self) -> str:
        return f"{'an' if self.title[0] in 'aeiou' else 'a'} {self.title} link"

    def __reduce__(self) -> str:
        """Links are told apart by identity, so a pickle holds only the constant's name."""
        return self.name.upper()


def expit(eta: Array) -> Array:
    """The logistic function; several times as fast as SciPy's, which has no vector form."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-eta))


def logit(probability: Array) -> Array:
    """Likewise."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.log(np.divide(probability, 1 - probability)))[()]


def _hazard(eta: Array) -> Array:
    return np.exp(np.clip(eta, -600, 6.4))  # beyond which a probability underflows


LOGIT = Link("logit", logit, expit, lambda _, mu: (mu * (1 - mu), 1 - 2 * mu), np.pi**2 / 3)
PROBIT = Link(
    "probit",
    ndtri,
    lambda eta: ndtr(np.maximum(eta, -35)),
    lambda eta, _: (np.exp(-0.5 * eta * eta) * (2 * np.pi) ** -0.5, -eta),
    1.0,
)
CLOGLOG = Link(
    "cloglog",
    lambda mu: np.log(-np.log1p(-mu)),
    lambda eta: -np.expm1(-_hazard(eta)),
    lambda eta, _: ((rate := _hazard(eta)) * np.exp(-rate), 1 - rate),
    np.pi**2 / 6,
)
LOG = Link("log", np.log, np.exp, lambda _, mu: (mu, 1))
IDENTITY = Link("identity", lambda mu: mu, lambda eta: eta, lambda *_: (1, 0))
SQRT = Link("sqrt", np.sqrt, lambda eta: eta * np.abs(eta), lambda eta, _: (2 * eta, 1 / eta))
INVERSE = Link("inverse", lambda mu: 1 / mu, lambda e: 1 / e, lambda _, mu: (-mu * mu, -2 * mu))

LINKS = {link.name: link for link in (LOGIT, PROBIT, CLOGLOG, LOG, IDENTITY, SQRT, INVERSE)}


@dataclass(frozen=True)
class Scale:
    """A quantity's range, the scale on which its delta limits are formed, and its null value."""

    low: float = -np.inf
    high: float = np.inf
    link: Link = IDENTITY
    null: float | None = None

    def linked(self, values: Array) -> Array:
        """On the link's scale, and short of a bound by more than a probability's rounding error."""
        margin = 1e-12 if self.high < np.inf else 1e-100
        return self.link.forward(np.clip(values, self.low + margin, self.high - margin))


DIFFERENCE, RATIO = Scale(null=0), Scale(0, np.inf, LOG, 1)
PROBABILITY, POSITIVE = Scale(0, 1, LOGIT), Scale(0, np.inf, LOG)


def positive(values: Array) -> Array:
    """NaN where a value is not above 0, which tells the solver that it has left the model."""
    return np.where(values > 0, values, np.nan)


#: For a share: like the square root near 0, and its mirror image near 1.
ARCSINE = Link(
    "arcsine",
    lambda share: np.arcsin(np.sqrt(share)),
    lambda eta: np.sin(np.clip(eta, 0, np.pi / 2)) ** 2,
    lambda eta, _: (np.sin(2 * eta), 2 / np.tan(2 * eta)),
)
FISHER = Link("Fisher", np.arctanh, np.tanh, lambda _, r: (1 - r * r, -2 * r))
