"""Weakly identified random slopes: the default fit against the best of many random starts."""

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.multilevel import fit_arrays
from glmreport.errors import GlmReportError
from glmreport.estimators.quadrature.likelihood import evaluate
from glmreport.estimators.quadrature.modes import ModeNotFound
from glmreport.estimators.quadrature.optimize import bfgs
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.rules import gauss_hermite, trapezoid
from glmreport.estimators.quadrature.starts import starting_values
from glmreport.estimators.scaling import orthonormal
from glmreport.families.registry import family_named

FITS, STARTS = 200, 12
LOWER = 0.005  # in log likelihood, which is a tenth of a standard error


def simulate(family: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An orthonormal design, an outcome and groups: 4 to 19 of them, of unequal size."""
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 20)
    groups = np.arange(count).repeat(rng.integers(2, rng.choice([6, 12, 25]), count))
    x = rng.exponential(size=len(groups)) if seed % 2 else rng.normal(size=len(groups))
    x += rng.choice([0, 1]) * rng.normal(size=count)[groups]
    intercepts = rng.choice([-1, 0, 1]) + rng.choice([0, 0.5, 1.5]) * rng.normal(size=count)
    slopes = 0.3 + rng.choice([0, 0.2, 0.5]) * rng.normal(size=count)
    eta = intercepts[groups] + slopes[groups] * x
    draw = {
        "linear": rng.normal,
        "logistic": lambda eta: rng.binomial(1, expit(eta)),
        "poisson": lambda eta: rng.poisson(np.exp(eta)),
    }
    design = np.column_stack([np.ones(len(x)), x])
    return design @ orthonormal(design), draw[family](eta).astype(float), groups


def random_factors(count: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.normal(size=(count, 3)) * rng.choice([0.2, 0.7, 2], (count, 3))


def best_linear(design: np.ndarray, y: np.ndarray, groups: np.ndarray, starts: int) -> float:
    """The restricted likelihood from its textbook formula, with the whole covariance of y."""
    blocks, df = block_diag(*(design[groups == g] for g in np.unique(groups))), len(y) - 2
    both, identity = np.column_stack([design, y]), np.eye(blocks.shape[1])
    gram, cross = blocks.T @ blocks, blocks.T @ both

    def cost(entries: np.ndarray) -> float:
        factor = np.kron(np.eye(len(gram) // 2), [[entries[0], 0], entries[1:]])
        inner, side = identity + factor.T @ gram @ factor, factor.T @ cross
        squares = both.T @ both - side.T @ np.linalg.solve(inner, side)  # by Woodbury's identity
        fixed, whole = np.linalg.slogdet(squares[:2, :2])[1], np.linalg.slogdet(squares)[1]
        residual = df * (1 + np.log(2 * np.pi / df) + whole - fixed)
        return (np.linalg.slogdet(inner)[1] + fixed + residual) / 2

    return -min(minimize(cost, at, tol=1e-3).fun for at in random_factors(starts))


def best_generalized(family: str, design: np.ndarray, y, groups, beta, starts: int) -> float:
    """Each start is searched with 7 × 7 points, and its end measured on a fine grid."""
    kind, ones = family_named(family), np.ones(len(y))
    problem = Problem(kind, design.T, design.T, y, ones, 0 * ones, np.bincount(groups))
    params, modes, axes = starting_values(problem, beta)
    rule, ends = gauss_hermite(problem, 7, params, modes), {}
    for factor in random_factors(starts):
        try:
            point = evaluate(problem, rule, np.append(params[:2], factor), modes)
            point = bfgs(problem, point, axes, 0.01, 60).point
            if (key := round(point.loglik, 3)) not in ends:
                fine = trapezoid(problem, 60, point.params, point.modes)
                ends[key] = evaluate(problem, fine, point.params, point.modes).loglik
        except ModeNotFound:
            continue
    return max(ends.values())


def shortfall(family: str, seed: int, starts: int = STARTS) -> float:
    """How far the default lies below the best of the starts; NaN if the fit is refused."""
    design, y, groups = simulate(family, seed)
    with np.errstate(all="ignore"):
        try:
            ours = fit_arrays(design, design, y, groups, family)
        except GlmReportError:
            return np.nan
        if family == "linear":
            return best_linear(design, y, groups, starts) - ours.loglik
        return best_generalized(family, design, y, groups, ours.params[:2], starts) - ours.loglik


def run() -> None:
    print(
        "| Family | Fits | Refused | Below the best start | Largest shortfall |\n"
        + "|---" * 5
        + "|"
    )
    for family in ("linear", "logistic", "poisson"):
        gaps = np.array([shortfall(family, seed) for seed in range(FITS)])
        cells = FITS, np.isnan(gaps).sum(), np.sum(gaps > LOWER), f"{np.nanmax(gaps):.4f}"
        print(f"| {family.capitalize()} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    run()
