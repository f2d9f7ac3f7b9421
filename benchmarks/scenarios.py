"""Populations whose true predictions are known, for the coverage study.

Each has a normal `x`, a 0/1 `g` and a normal `z`, with η = intercept + 0.4 x + 0.5 g + 0.2 z.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import hadamard
from scipy.special import expit

import glmreport as gr
from glmreport.design import Array

CUTS = np.array([-1.0, 0.2, 1.4])
TRIALS = 40
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


@dataclass(frozen=True)
class Law:
    """How the outcome follows from η: its mean (or each category's probability), and a draw."""

    mean: Callable[[Array], Array]
    draw: Callable[[np.random.Generator, Array], Array]


def _categories(eta: Array) -> Array:
    return np.diff(expit(CUTS - eta[..., None]), prepend=0, append=1)


def _inflated(rng: np.random.Generator, eta: Array) -> Array:
    return rng.poisson(np.exp(eta)) * (rng.random(len(eta)) > expit(-eta))


def _overdispersed_cells(rng: np.random.Generator, eta: Array) -> Array:
    return rng.binomial(TRIALS, rng.beta(15 * expit(eta), 15 * expit(-eta)))


BINARY = Law(expit, lambda rng, eta: rng.binomial(1, expit(eta)))
COUNTS = Law(np.exp, lambda rng, eta: rng.poisson(np.exp(eta)))
OVERDISPERSED = Law(np.exp, lambda rng, eta: rng.poisson(rng.exponential(np.exp(eta))))
CELLS = Law(expit, lambda rng, eta: rng.binomial(TRIALS, expit(eta)))
OVERDISPERSED_CELLS = Law(expit, _overdispersed_cells)
ORDERED = Law(_categories, lambda rng, e: np.searchsorted(CUTS, e + rng.logistic(size=len(e))))
INFLATED = Law(lambda eta: np.exp(eta) * expit(eta), _inflated)
UNEQUAL = Law(lambda eta: eta, lambda rng, eta: rng.normal(eta, np.exp(eta / 2)))
SKEWED = Law(np.exp, lambda rng, eta: rng.exponential(np.exp(eta)))


@dataclass(frozen=True)
class Scenario:
    """`marked` is how many rows, or groups, have g = 1, unless g varies `within` the groups.

    Groups are of unequal size and have normal intercepts. They are the model's clusters, or its
    random effects if it is `multilevel`. A `regular` scenario is one in which any method works.
    """

    name: str
    family: str
    law: Law
    rows: int
    intercept: float = 0.0
    marked: int | None = None
    groups: int | None = None
    multilevel: bool = False
    within: bool = False
    regular: bool = False

    @property
    def group_sd(self) -> float:
        return 0.0 if self.groups is None else 0.8 if self.law is BINARY else 0.5

    def eta(self, x: Any, g: Any, z: Any) -> Array:
        return np.asarray(self.intercept + 0.4 * x + 0.5 * g + 0.2 * z)

    def truth(self, x: float, g: int) -> Array:
        """The prediction at z = 0, averaged over the groups."""
        means = self.law.mean(self.eta(x, g, 0) + self.group_sd * _NODES)
        return np.atleast_1d(_WEIGHTS @ means / _WEIGHTS.sum())

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        units = self.groups or self.rows
        extra = rng.choice(units, self.rows - units, p=rng.dirichlet(np.full(units, 5)))
        unit = np.append(np.arange(units), extra)
        x, z = rng.normal(size=(2, self.rows))
        between = (unit < (self.marked or units // 2)).astype(int)
        g = rng.integers(2, size=self.rows) if self.within else between
        y = self.law.draw(rng, self.eta(x, g, z) + rng.normal(0, self.group_sd, units)[unit])
        return pd.DataFrame({"y": y, "x": x, "g": g, "z": z, "unit": unit, "tries": TRIALS})

    def keywords(self) -> dict[str, Any]:
        return {
            "formula": "y ~ x + g + z" + " + (1 | unit)" * self.multilevel,
            "family": self.family,
            "cluster": "unit" if self.groups and not self.multilevel else None,
            "trials": "tries" if self.law in (CELLS, OVERDISPERSED_CELLS) else None,
        }


@dataclass(frozen=True)
class Survey(Scenario):
    """Rows are kept with a chance that grows with their outcome and with x, up to 20 times.

    Any groups are PSUs, two to a stratum. With `replicates`, only their BRR weights are given.
    """

    replicates: bool = False

    def simulate(self, rng: np.random.Generator) -> Any:
        data = Scenario.simulate(replace(self, rows=3 * self.rows), rng)
        chance = 0.05 + 0.95 * expit(2 * (data.y - self.truth(0, 0)[0]) + data.x / 2 - 1.5)
        data = data.assign(w=1 / chance, stratum=data.unit // 2)[rng.random(len(data)) < chance]
        if self.groups is None:
            return gr.survey(data, "w")
        if not self.replicates:
            return gr.survey(data, "w", strata="stratum", psu="unit")
        signs = hadamard(16)[:, data.stratum + 1] * (2 * (data.unit.to_numpy() % 2) - 1)
        data = data.assign(**{f"r{k}": data.w * (1 + own / 2) for k, own in enumerate(signs)})
        return gr.survey(data, "w", replicates=r"r\d", method="Fay")

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {"cluster": None}


def _surveys(family: str, law: Law) -> Iterator[Survey]:
    name = f"Survey, {family.replace('poi', 'Poi')}, informative weights"
    yield Survey(name, family, law, 400, marked=600)
    yield Survey(f"{name}, 15 strata of two PSUs", family, law, 600, groups=30, within=True)


def _overdispersed(rows: int, family: str = "poisson") -> Scenario:
    name = "Overdispersed counts" if family == "poisson" else "Negative binomial"
    return Scenario(f"{name}, n = {rows}", family, OVERDISPERSED, rows, 0.7)


def _rare_level(rows: int, name: str, family: str, law: Law, intercept: float) -> Scenario:
    return Scenario(f"{name}, a level with {rows} of 300 rows", family, law, 300, intercept, rows)


def _clustered(groups: int, family: str) -> Scenario:
    law = BINARY if family == "logistic" else COUNTS
    within = groups == 50  # too few for the bootstrap if g divided them
    name = f"{family.capitalize()}, {groups} clusters" + ", g within them" * within
    return Scenario(name, family, law, max(300, 6 * groups), groups=groups, within=within)


def _multilevel(groups: int, family: str) -> Scenario:
    law = BINARY if family == "logistic" else COUNTS
    name = f"Multilevel {family.replace('poi', 'Poi')}, {groups} groups"
    return Scenario(name, family, law, max(200, 8 * groups), groups=groups, multilevel=True)


SCENARIOS = (
    Scenario("Logistic, n = 400", "logistic", BINARY, 400, -0.5, regular=True),
    Scenario("Logistic, n = 200", "logistic", BINARY, 200, -0.5, regular=True),
    Scenario("Logistic, n = 40", "logistic", BINARY, 40, -0.5),
    Scenario("Poisson, n = 400", "poisson", COUNTS, 400, 0.7, regular=True),
    Scenario("Poisson, n = 40", "poisson", COUNTS, 40, 0.7),
    *map(_overdispersed, (400, 200, 80, 40)),
    _overdispersed(200, "negative-binomial"),
    _rare_level(40, "Logistic", "logistic", BINARY, -1),
    _rare_level(8, "Logistic", "logistic", BINARY, -0.5),
    _rare_level(8, "Poisson", "poisson", COUNTS, 0.7),
    *(_rare_level(rows, "Overdispersed", "poisson", OVERDISPERSED, 0.7) for rows in (40, 30, 8)),
    Scenario("Rare outcome, about 16 events in 400", "logistic", BINARY, 400, -3.55),
    Scenario("Rare outcome, about 50 events in 800", "logistic", BINARY, 800, -3.08),
    Scenario("Aggregated, 8 cells", "logistic", CELLS, 8, -0.5),
    Scenario("Aggregated and overdispersed, 8 cells", "logistic", OVERDISPERSED_CELLS, 8, -0.5),
    Scenario("Aggregated and overdispersed, 24 cells", "logistic", OVERDISPERSED_CELLS, 24, -0.5),
    *(_clustered(groups, family) for family in ("logistic", "poisson") for groups in (100, 50, 12)),
    Scenario("Ordinal, n = 250", "ordinal", ORDERED, 250, regular=True),
    Scenario("Ordinal, n = 80", "ordinal", ORDERED, 80),
    Scenario("Zero-inflated, n = 400", "zero-inflated-poisson", INFLATED, 400, 0.9, regular=True),
    Scenario("Zero-inflated, n = 120", "zero-inflated-poisson", INFLATED, 120, 0.9),
    Scenario("Linear with unequal variances, n = 40", "linear", UNEQUAL, 40),
    Scenario("Gamma, n = 200", "gamma", SKEWED, 200),
    *(_multilevel(groups, family) for family in ("logistic", "poisson") for groups in (40, 10)),
    *_surveys("logistic", BINARY),
    *_surveys("poisson", COUNTS),
    *_surveys("linear", UNEQUAL),
    Survey("Survey, logistic, g between the 30 PSUs", "logistic", BINARY, 600, groups=30),
    Survey(
        "Survey, logistic, 16 Fay replicates", "logistic", BINARY, 600, groups=30, replicates=True
    ),
)
