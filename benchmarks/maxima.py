"""Weakly identified random slopes: the default fit against the best of many random starts."""

import sys
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import expit

import glmreport as gr
from benchmarks.simulate import outcome
from glmreport.estimators.fit import Fit
from glmreport.estimators.mixed.convergence import TRUSTED_SD
from glmreport.estimators.mixed.generalized import starting_values
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.likelihood import evaluate
from glmreport.estimators.mixed.optimize import bfgs
from glmreport.estimators.mixed.problem import Problem, single_level
from glmreport.estimators.mixed.rules import gauss_hermite, trapezoid

FITS, STARTS = 150, 12
LOWER = 0.005  # in log likelihood, which is a tenth of a standard error
SLOPE, CROSSED = "y ~ x + (1 + x | a)", "y ~ x + (1 + x | a) + (1 + x | b)"
MODELS = [
    *((own, SLOPE) for own in ("linear", "logistic", "poisson", "negative-binomial", "ordinal")),
    *((own, CROSSED) for own in ("linear", "logistic", "poisson")),
]


def simulate(family: str, seed: int) -> pd.DataFrame:
    """4 to 19 groups `a` of unequal size, crossed with 6 groups `b` that do not differ."""
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 20)
    groups = np.arange(count).repeat(rng.integers(2, rng.choice([6, 12, 25]), count))
    x = rng.exponential(size=len(groups)) if seed % 2 else rng.normal(size=len(groups))
    x += rng.choice([0, 1]) * rng.normal(size=count)[groups]
    intercepts = rng.choice([-1, 0, 1]) + rng.choice([0, 0.5, 1.5]) * rng.normal(size=count)
    slopes = 0.3 + rng.choice([0, 0.2, 0.5]) * rng.normal(size=count)
    eta = intercepts[groups] + slopes[groups] * x
    if family in ("logistic", "poisson"):
        y = rng.poisson(np.exp(eta)) if family == "poisson" else rng.binomial(1, expit(eta))
    else:
        y = outcome(family, eta, rng)
    x = (x - x.mean()) / x.std()
    return pd.DataFrame({"y": y, "x": x, "a": groups, "b": rng.permutation(len(x)) % 6})


def random_factors(count: int, terms: int) -> np.ndarray:
    rng, shape = np.random.default_rng(0), (count, 3 * terms)
    return rng.normal(size=shape) * rng.choice([0.2, 0.7, 2], shape)


def best_linear(fitted: Fit, starts: int) -> float:
    """The restricted likelihood from its textbook formula, with none of the estimator's code."""
    design, y, codes = (
        fitted.likelihood.rows.matrices[0],
        fitted.likelihood.response.y,
        fitted.grouping.codes,
    )
    Z = np.hstack([design * (own == g)[:, None] for own in codes for g in np.unique(own)])
    both, identity, df = np.column_stack([design, y]), np.eye(Z.shape[1]), len(y) - 2
    gram, cross = Z.T @ Z, Z.T @ both

    def cost(entries: np.ndarray) -> float:
        pairs = zip(codes, entries.reshape(-1, 3), strict=True)
        factor = block_diag(*(np.kron(np.eye(g.max() + 1), [[e[0], 0], e[1:]]) for g, e in pairs))
        inner, side = identity + factor.T @ gram @ factor, factor.T @ cross
        squares = both.T @ both - side.T @ np.linalg.solve(inner, side)  # by Woodbury's identity
        fixed, whole = np.linalg.slogdet(squares[:2, :2])[1], np.linalg.slogdet(squares)[1]
        residual = df * (1 + np.log(2 * np.pi / df) + whole - fixed)
        return (np.linalg.slogdet(inner)[1] + fixed + residual) / 2

    return -min(minimize(cost, at, tol=1e-3).fun for at in random_factors(starts, len(codes)))


def best_generalized(fitted: Fit, starts: int) -> float:
    """With one factor, each start is searched with 7 × 7 points and measured on a fine grid.

    With two, ends with SDs at which the Laplace approximation means nothing are left out.
    """
    layout = Layout(fitted.likelihood, fitted.grouping.codes)
    problem, single = Problem(single_level(fitted.likelihood), layout), len(layout.blocks) == 1
    params, modes, axes = starting_values(problem, fitted.params[: -layout.size])
    rule, ends = gauss_hermite(problem, 7 if single else 1, params, modes), {}
    for factor in random_factors(starts, len(layout.blocks)):
        with suppress(np.linalg.LinAlgError):
            point = evaluate(problem, rule, np.append(params[: -layout.size], factor), modes)
            point = bfgs(point, axes, 0.01, 80).point
            trusted = single or point.reach < TRUSTED_SD
            if trusted and (key := round(point.loglik, 3)) not in ends:
                fine = trapezoid(problem, 60, point.params, point.modes) if single else rule
                ends[key] = evaluate(problem, fine, point.params, point.modes).loglik
    return max(ends.values(), default=-np.inf)


def shortfall(family: str, formula: str, seed: int, starts: int = STARTS) -> float:
    """How far the default lies below the best of the starts; NaN if the fit is refused."""
    try:
        ours = gr.fit(formula, simulate(family, seed), family, missing={"y": []}).fitted
    except gr.GlmReportError:
        return np.nan
    with np.errstate(all="ignore"):
        return (best_linear if family == "linear" else best_generalized)(ours, starts) - ours.loglik


def run(fits: int = FITS) -> None:
    print("| Family | Factors | Fits | Refused | Below the best start | Largest shortfall |")
    print("|---" * 6 + "|")
    for family, formula in MODELS:
        gaps = np.array([shortfall(family, formula, seed) for seed in range(fits)])
        cells = fits, np.isnan(gaps).sum(), np.sum(gaps > LOWER), f"{np.nanmax(gaps):.4f}"
        factors = "One" if formula == SLOPE else "Two, crossed"
        print(f"| {family.capitalize()} | {factors} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
