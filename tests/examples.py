"""One small simulated data set, and a model of it in every family."""

from functools import cache

import numpy as np
import pandas as pd

import glmreport as gr

LABELS = {"x": "stress", "z": "sleep", "g": "gender", "k": "region", "id": "clinic"}


@cache
def sample(seed=1, n=300):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "x": rng.normal(5, 1.5, n),
            "z": rng.normal(7, 1, n),
            "g": rng.choice(["men", "women"], n),
            "k": rng.choice(["East", "North", "South"], n),
            "id": np.arange(n) // 10,
            "years": rng.uniform(1, 3, n),
            "tries": rng.integers(5, 15, n),
        }
    )
    eta = 0.3 * (data.x - 5) - 0.2 * (data.z - 7) + 0.5 * (data.g == "women")
    shared = rng.normal(0, 0.8, n // 10)[data.id]
    rate = np.exp(1 + eta) * rng.gamma(3, 1 / 3, n)
    grades = np.digitize(2 * eta + rng.logistic(size=n), [-1, 0.5, 2])
    chance = 1 / (1 + np.exp(-eta))
    return data.assign(
        event=rng.binomial(1, 0.2 * np.exp(0.5 * eta)),
        nested=rng.binomial(1, 1 / (1 + np.exp(-eta - shared))),
        hits=rng.binomial(data.tries, rng.beta(6 * chance, 6 * (1 - chance))),
        count=rng.poisson(rate),
        excess=rng.poisson(rate) * rng.binomial(1, 0.7, n),
        amount=np.exp(eta + shared + rng.normal(0, 0.5, n)),
        grade=pd.Categorical.from_codes(grades, ["poor", "fair", "good", "great"], ordered=True),
    )


TERMS = "x + z + g + k"
# Name: formula, family, other arguments, the ratio's name, the quantity's name.
MODELS = {
    "logistic": (f"event ~ {TERMS}", "logistic", {}, "odds ratio", "probability"),
    "probit": (f"event ~ {TERMS}", "probit", {}, None, "probability"),
    "cloglog": (f"event ~ {TERMS}", "cloglog", {}, "hazard ratio", "probability"),
    "log-binomial": (f"event ~ {TERMS}", "log-binomial", {}, "risk ratio", "probability"),
    "modified": (f"event ~ {TERMS}", "modified-poisson", {}, "risk ratio", "probability"),
    "linear probability": (f"event ~ {TERMS}", "linear", {}, None, "probability"),
    "trials": (f"hits ~ {TERMS}", "logistic", {"trials": "tries"}, "odds ratio", "probability"),
    "beta": (f"hits ~ {TERMS}", "beta-binomial", {"trials": "tries"}, "odds ratio", "probability"),
    "poisson": (f"count ~ {TERMS}", "poisson", {"exposure": "years"}, "rate ratio", "per year"),
    "sqrt": (f"count ~ {TERMS}", "poisson", {"link": "sqrt"}, None, "expected number"),
    "quasi": (f"count ~ {TERMS}", "quasi-poisson", {}, "rate ratio", "expected number"),
    "negbin": (f"count ~ {TERMS}", "negative-binomial", {}, "rate ratio", "expected number"),
    **{
        name: (f"excess ~ {TERMS} | x", name, {}, "rate ratio", "expected number")
        for name in (
            "zero-inflated-poisson",
            "zero-inflated-negative-binomial",
            "hurdle-poisson",
            "hurdle-negative-binomial",
        )
    },
    "ordinal": (f"grade ~ {TERMS}", "ordinal", {}, "cumulative odds ratio", "probability"),
    "ordinal probit": (f"grade ~ {TERMS}", "ordinal", {"link": "probit"}, None, "probability"),
    "multinomial": (f"grade ~ {TERMS}", "multinomial", {}, "relative risk ratio", "probability"),
    "linear": (f"amount ~ {TERMS}", "linear", {"cluster": "id"}, None, "mean amount"),
    "logged": (f"np.log(amount) ~ {TERMS}", "linear", {}, "geometric means", "geometric mean"),
    "gamma": (f"amount ~ {TERMS}", "gamma", {}, "of means", "mean amount"),
    "mixed": (f"nested ~ {TERMS} + (1 | id)", "logistic", {}, "odds ratio", "population-averaged"),
    "slopes": (f"count ~ {TERMS} + (1 + x | id)", "poisson", {}, "rate ratio", "population-"),
    "mixed linear": (f"amount ~ {TERMS} + (1 | id)", "linear", {}, None, "population-averaged"),
}


@cache
def model(name, ci="auto"):
    formula, family, options, *_ = MODELS[name]
    return gr.fit(formula, sample(), family, labels=LABELS, ci=ci, draws=400, **options)


def data_a():
    """Probabilities of .20 and .60, in groups of 10."""
    return pd.DataFrame({"t": [0] * 10 + [1] * 10, "y": [1] * 2 + [0] * 8 + [1] * 6 + [0] * 4})


def rows(table):
    """A table's printed cells, without its title and notes."""
    lines = repr(table).splitlines()[1:]
    body = lines[: next((k for k, line in enumerate(lines) if line.startswith("Note.")), None)]
    return [[cell.strip() for cell in line.split("  ") if cell.strip()] for line in body]
