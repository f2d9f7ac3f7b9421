"""Small data sets that several test files share."""

import numpy as np
import pandas as pd
from scipy.special import expit


def data_a():
    """2 events in 10 at t = 0, and 6 in 10 at t = 1."""
    return pd.DataFrame({"t": [0] * 10 + [1] * 10, "y": [1] * 2 + [0] * 8 + [1] * 6 + [0] * 4})


def study(n=300, seed=1):
    """Predictors of each kind, and an outcome for each family."""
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
        }
    )


#: For each family, its outcome in `study` and what else `fit` needs.
FAMILIES = {
    "linear": ("score", {}),
    "logistic": ("event", {}),
    "probit": ("event", {}),
    "cloglog": ("event", {}),
    "log-binomial": ("rare", {}),
    "modified-poisson": ("rare", {}),
    "beta-binomial": ("hits", {"trials": "tries"}),
    "poisson": ("count", {"exposure": "years"}),
    "quasi-poisson": ("spread", {}),
    "negative-binomial": ("spread", {}),
    "zero-inflated-poisson": ("zeros", {}),
    "zero-inflated-negative-binomial": ("zeros", {}),
    "hurdle-poisson": ("zeros", {}),
    "hurdle-negative-binomial": ("zeros", {"exposure": "years"}),
    "ordinal": ("rating", {}),
    "multinomial": ("choice", {}),
    "gamma": ("amount", {}),
}
