"""The data that tests share, and a model of them in every family.

Data made to provoke one fault stay beside their test.
"""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import glmreport as gr
from glmreport.families import registry


def data_a():
    """2 events in 10 at t = 0, and 6 in 10 at t = 1."""
    return pd.DataFrame({"t": [0] * 10 + [1] * 10, "y": [1] * 2 + [0] * 8 + [1] * 6 + [0] * 4})


def study(n=300, seed=1):
    """Predictors of each kind, and an outcome for each family.

    The snapshots rest on these values, so a new column must not disturb the random numbers.
    """
    rng = np.random.default_rng(seed)
    x, age = rng.normal(size=n), rng.uniform(20, 60, n)
    g, t = rng.choice(["a", "b", "c"], n, p=[0.25, 0.45, 0.3]), rng.binomial(1, 0.35, n)
    site, years, tries = np.arange(n) % 30, rng.uniform(1, 3, n), rng.integers(4, 12, n)
    eta = 0.5 * x + 0.4 * t + 0.3 * (g == "b") - 0.2 * (g == "c") + 0.01 * (age - 40)
    shared = rng.normal(size=30)[site] + 0.5 * rng.normal(size=30)[site] * x
    spread = rng.poisson(np.exp(1 + eta) * rng.gamma(3, 1 / 3, n))
    hits = rng.binomial(tries, expit(eta + 0.7 * rng.normal(size=n)))
    rating = np.digitize(eta + rng.logistic(size=n), [-0.8, 0.4, 1.5])
    return pd.DataFrame(
        {
            "x": x,
            "age": age,
            "g": g,
            "t": t,
            "site": site,
            "years": years,
            "tries": tries,
            "hits": hits,
            "misses": tries - hits,
            "event": rng.binomial(1, expit(eta + 0.5 * shared)),
            "rare": rng.binomial(1, np.minimum(0.2 * np.exp(0.25 * eta), 1)),
            "count": rng.poisson(5 * np.exp(0.4 * eta + 0.15 * shared)),
            "spread": spread,
            "zeros": spread * rng.binomial(1, expit(0.7 + 0.4 * x)),
            "amount": rng.gamma(8, np.exp(0.3 * eta)),
            "score": 10 + eta + shared + rng.normal(size=n),
            "rating": rating + 1,
            "choice": np.array(["bus", "car", "foot", "car"])[rating],
            "gender": np.where(t, "women", "men"),
            "grade": pd.Categorical.from_codes(rating, ["poor", "fair", "good", "great"], True),
        }
    )


LABELS = {"x": "stress", "g": "setting", "site": "clinic"}


@dataclass(frozen=True)
class Case:
    """A model of `study`, with the words that its ratio and its predictions should get.

    `ending` follows the predictors in the formula: a zero part, or random effects.
    """

    family: str
    outcome: str
    ratio: str | None
    quantity: str
    options: dict = field(default_factory=dict)
    ending: str = ""

    def formula(self, terms):
        return f"{self.outcome} ~ {terms}{self.ending}"

    def fit(self, terms, data, **options):
        return gr.fit(self.formula(terms), data, self.family, **self.options | options)


_ODDS, _RISK = ("odds ratio", "probability"), ("risk ratio", "probability")
_RATE, _PER_YEAR = ("rate ratio", "expected number"), ("rate ratio", "per year")
_TRIALS, _EXPOSURE = {"trials": "tries"}, {"exposure": "years"}
_ONE_OF_EACH = [
    Case("linear", "score", None, "mean score"),
    Case("logistic", "event", *_ODDS),
    Case("probit", "event", None, "probability"),
    Case("cloglog", "event", "hazard ratio", "probability"),
    Case("log-binomial", "rare", *_RISK),
    Case("modified-poisson", "rare", *_RISK),
    Case("beta-binomial", "hits", *_ODDS, _TRIALS),
    Case("poisson", "count", *_PER_YEAR, _EXPOSURE),
    Case("quasi-poisson", "spread", *_RATE),
    Case("negative-binomial", "spread", *_RATE),
    Case("zero-inflated-poisson", "zeros", *_RATE, ending=" | x"),
    Case("zero-inflated-negative-binomial", "zeros", *_RATE, ending=" | x"),
    Case("hurdle-poisson", "zeros", *_RATE, ending=" | x"),
    Case("hurdle-negative-binomial", "zeros", *_PER_YEAR, _EXPOSURE, " | x"),
    Case("ordinal", "rating", "cumulative odds ratio", "probability"),
    Case("multinomial", "choice", "relative risk ratio", "probability"),
    Case("gamma", "amount", "of means", "mean amount"),
]
_AVERAGED, _INTERCEPTS = "population-averaged", " + (1 | site)"

#: Each family under its own name, and then the variants that are reported differently.
MODELS = {case.family: case for case in _ONE_OF_EACH} | {
    "linear-probability": Case("linear", "event", None, "probability"),
    "trials": Case("logistic", "hits", *_ODDS, _TRIALS),
    "root-link": Case("poisson", "spread", None, "expected number", {"link": "sqrt"}),
    "ordinal-probit": Case("ordinal", "grade", None, "probability", {"link": "probit"}),
    "clustered": Case("linear", "score", None, "mean score", {"cluster": "site"}),
    "logged": Case("linear", "np.log(amount)", "geometric means", "geometric mean"),
    "multilevel-logistic": Case("logistic", "event", "odds ratio", _AVERAGED, ending=_INTERCEPTS),
    "multilevel-poisson": Case("poisson", "count", "rate ratio", _AVERAGED, {}, " + (x | site)"),
    "multilevel-linear": Case("linear", "score", None, "mean score", ending=_INTERCEPTS),
}

#: For each family, its outcome in `study` and what else `fit` needs.
FAMILIES = {case.family: (case.outcome, case.options) for case in _ONE_OF_EACH}
EVERY_LINK = [(name, link) for name, links in registry.LINKS_OF.items() for link in links]


@cache
def model(name, ci="auto"):
    """One of `MODELS`, fitted once for all the tests that only read it."""
    return MODELS[name].fit("x + age + gender + g", study(), labels=LABELS, ci=ci, draws=400)


def with_link(family, link, data, **options):
    """A model for one of `EVERY_LINK`. It has no exposure, which only a log link can take."""
    case = MODELS[family]
    if link == "identity" and "linear" not in family:  # to keep every mean well above 0
        more = np.random.default_rng(1).negative_binomial(4, 0.4, len(data))
        data = data.assign(**{case.outcome: data[case.outcome] + more})
    return case.fit("t + x + years", data, link=link, exposure=None, **options)
