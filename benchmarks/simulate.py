"""Data from a known model of each family."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from glmreport.design import Array
from glmreport.families.registry import FAMILIES as _REGISTRY

FAMILIES = tuple(_REGISTRY)
TRIALS = 12
CUTS = np.array([-1.0, 0.0, 1.2])


def outcome(family: str, eta: Array, rng: np.random.Generator) -> Array:
    """One outcome for each value of a linear predictor that is centred near 0."""
    n, rate = len(eta), np.exp(0.7 + eta)
    if "negative-binomial" in family or family == "quasi-poisson":
        rate = rate * rng.gamma(2, 1 / 2, n)
    if family.startswith(("zero-inflated", "hurdle")):
        return rng.poisson(2 * rate) * (rng.random(n) > expit(-0.7 - eta / 2))
    match family:
        case "linear":
            return eta + rng.normal(size=n)
        case "logistic" | "linear-probability":
            return rng.binomial(1, expit(eta))
        case "probit":
            return rng.binomial(1, ndtr(eta))
        case "cloglog":
            return rng.binomial(1, -np.expm1(-np.exp(eta - 0.5)))
        case "log-binomial" | "modified-poisson":
            return rng.binomial(1, np.exp(eta / 3 - 1.4).clip(max=1))
        case "beta-binomial":
            return rng.binomial(TRIALS, rng.beta(6 * expit(eta), 6 * expit(-eta)))
        case "gamma":
            return rng.gamma(3, rate / 3)
        case "ordinal":
            return np.searchsorted(CUTS, eta + rng.logistic(size=n))
        case "multinomial":
            return np.argmax(np.outer(eta, [0, 1, -0.5]) + rng.gumbel(size=(n, 3)), axis=1)
    return rng.poisson(rate)


def simulate(
    family: str, rows: int, columns: int, seed: int = 0, group_size: int = 0
) -> tuple[str, pd.DataFrame, dict]:
    """The formula, data and keywords of a model with so many columns, its intercept included.

    The predictors are a 0/1 `g`, a skewed `x1`, and correlated normal `x2`, `x3` and so on.
    """
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=rows) / 2
    data = {"g": rng.binomial(1, 0.4, rows), "x1": rng.beta(2, 5, rows) * 6 - 1.7}
    data |= {f"x{j}": rng.normal(size=rows) + shared for j in range(2, columns - 1)}
    eta = sum(values * 0.5 * (-1) ** j / np.sqrt(columns) for j, values in enumerate(data.values()))
    formula = "y ~ " + " + ".join(data)
    if group_size:
        data["id"] = np.arange(rows) // group_size
        eta, formula = eta + rng.normal(0, 0.7, rows)[data["id"]], f"{formula} + (1 | id)"
    frame = pd.DataFrame(data | {"y": outcome(family, eta, rng)})
    if family == "beta-binomial":
        return formula, frame.assign(tries=TRIALS), {"trials": "tries"}
    return formula + " | g + x1" * family.startswith(("zero-inflated", "hurdle")), frame, {}
