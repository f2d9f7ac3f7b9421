"""The multilevel fitter beside lme4's glmer, in CPU time on one thread, on simulated data."""

import os
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.estimators.fit import Fit, maximum
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.linear_mixed import fit_linear_mixed
from glmreport.estimators.quadrature.fit import fit_mixed
from glmreport.estimators.random_effects import Grouped
from glmreport.families.multilevel import with_random_effects
from glmreport.families.registry import family_named

# glmer runs with its defaults, whose loose tolPwrss leaves its Laplace fits a little short of the
# optimum: that is the gap in the table. Its first call loads code, so that one is not timed.
GLMER = """
suppressMessages(library(lme4))
invisible(glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial))
a <- commandArgs(TRUE)
d <- read.csv(a[1])
formula <- as.formula(sprintf("y ~ x + w + (%s | group)", a[2]))
seconds <- replicate(as.integer(a[5]), sum(system.time(
  m <<- suppressWarnings(glmer(formula, d, a[3], nAGQ = as.integer(a[4]))))[1:2]))
cat(min(seconds), fixef(m))
"""


def fit_arrays(X, Z, y, groups, family, trials=None, offset=None, points=None) -> Fit:
    """The estimator without a formula. The Cholesky factor is in the units of Z, as lme4's is."""
    kind, response = family_named(family), Response("y", np.asarray(y, dtype=float), trials)
    mixed = with_random_effects(kind, np.eye(Z.shape[1]), response)
    codes = np.unique(groups, return_inverse=True)[1]
    data = Grouped(Likelihood(mixed, Rows((X, Z), offset), response), "group", codes)
    if kind.quadratic:
        return fit_linear_mixed(data)
    return fit_mixed(data, points, maximum(Likelihood(kind, Rows((X,), offset), response)).params)


@dataclass(frozen=True)
class Case:
    family: Literal["logistic", "poisson"]
    groups: int
    slope: bool
    points: int | None

    @property
    def rows(self) -> int:
        return 10 * self.groups

    def simulate(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.groups)
        group = rng.integers(self.groups, size=self.rows)
        x, w = rng.normal(size=self.rows), rng.normal(size=self.groups)[group]
        u = rng.normal(size=(2, self.groups))[:, group]
        eta = -0.5 + 0.5 * x + 0.3 * w + u[0] + self.slope * x * (0.2 * u[0] + 0.5 * u[1])
        y = rng.poisson(np.exp(eta)) if self.family == "poisson" else rng.binomial(1, expit(eta))
        return pd.DataFrame({"y": y, "x": x, "w": w, "group": group})

    def fit(self, data: pd.DataFrame) -> Fit:
        X = np.column_stack([np.ones(len(data)), data.x, data.w])
        Z = X[:, : 1 + self.slope]
        return fit_arrays(X, Z, data.y, data.group, family=self.family, points=self.points)

    def cells(self) -> list[str]:
        effects = "Intercept and slope" if self.slope else "Intercept"
        return [self.family.capitalize(), effects, str(self.points or "Default")]


def time_ours(case: Case) -> tuple[float, Fit]:
    data, seconds = case.simulate(), []
    for _ in range(3):
        start = time.process_time()
        fit = case.fit(data)
        seconds.append(time.process_time() - start)
    return min(seconds), fit


def peak_megabytes(case: Case) -> float:
    data = case.simulate()
    tracemalloc.start()
    case.fit(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def time_glmer(case: Case) -> tuple[float, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "fit.R"), Path(folder, "data.csv")
        script.write_text(GLMER)
        case.simulate().to_csv(data, index=False)
        effects = "1 + x" if case.slope else "1"
        family = "poisson" if case.family == "poisson" else "binomial"
        repeats = 3 if case.rows < 1000 else 1
        output = subprocess.run(
            ["Rscript", *map(str, [script, data, effects, family, case.points, repeats])],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=True,
        )
    seconds, *coefficients = map(float, output.stdout.split())
    return seconds, coefficients


def has_lme4() -> bool:
    if shutil.which("Rscript") is None:
        return False
    return subprocess.run(["Rscript", "-e", "library(lme4)"], capture_output=True).returncode == 0


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*cells: str) -> None:
    print_row("Family", "Random effects", "Points", *cells)
    print_row(*["---"] * (3 + len(cells)))


def compare_with_glmer() -> None:
    beside = has_lme4()
    if not beside:
        print("Rscript with lme4 is not on PATH, so only glmreport is timed.\n")
    theirs = ["glmer (s)", "Times faster", "Largest gap (SEs)"] if beside else []
    print_head("Rows", "glmreport (s)", *theirs)
    # glmer has only the Laplace approximation for a random slope.
    models = [(False, 1), (False, 25), (True, 1)]
    cases = [
        Case(family, groups, *model)
        for groups in (30, 1000)
        for family in ("logistic", "poisson")
        for model in models
    ]
    for case in cases + [Case("logistic", 10_000, *model) for model in models]:
        ours, fit = time_ours(case)
        cells = [*case.cells(), f"{case.rows:,}", f"{ours:.3f}"]
        if beside:
            seconds, beta = time_glmer(case)
            gap = np.abs(fit.params[:3] - beta) / np.linalg.norm(fit.root[:3], axis=1)
            cells += [f"{seconds:.2f}", f"{seconds / ours:.1f}", f"{gap.max():.3f}"]
        print_row(*cells)


def measure_growth() -> None:
    print_head("300 rows (s)", "10,000 (s)", "100,000 (s)", "Last two, ratio", "Peak memory (MB)")
    for slope, points in [(False, 1), (False, 25), (False, None), (True, 1), (True, None)]:
        case = Case("logistic", 10_000, slope, points)
        seconds = [time_ours(replace(case, groups=groups))[0] for groups in (30, 1000, 10_000)]
        growth, memory = seconds[2] / seconds[1], peak_megabytes(case)
        print_row(*case.cells(), *(f"{s:.3f}" for s in seconds), f"{growth:.1f}", f"{memory:.0f}")


def run() -> None:
    """Print the comparison with glmer, then how the cost grows. Groups average 10 rows."""
    with threadpool_limits(1):
        compare_with_glmer()
        print()
        measure_growth()


if __name__ == "__main__":
    run()
