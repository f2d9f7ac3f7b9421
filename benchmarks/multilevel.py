"""Multilevel fits beside R's and GPBoost's, in CPU time on one thread, on simulated data.

Each time is that of the whole call, from a data frame to the estimates and their covariance. A
peer that is not installed is left out: R needs lme4 and glmmTMB, and GPBoost is on PyPI.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import glmreport as gr
from benchmarks.measure import megabytes, times
from benchmarks.simulate import outcome

# The first call loads code, so it is made on a few rows and not timed.
R_SCRIPT = """
suppressMessages({library(lme4); library(glmmTMB)})
a <- commandArgs(TRUE)
fit <- function(d) { m <- eval(str2lang(a[2])); vcov(m); m }
d <- read.csv(a[1])
invisible(try(fit(head(d, 300)), silent = TRUE))
seconds <- replicate(3, sum(system.time(m <<- fit(d))[1:2]))
cat(min(seconds), format(as.numeric(logLik(m)), digits = 12))
"""


def simulate(family: str, a: np.ndarray, b: np.ndarray | None, slope: float = 0) -> pd.DataFrame:
    """The rows of groups `a` and `b`, with predictors that vary within `a` and between."""
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=len(a)), rng.normal(size=a.max() + 1)[a]
    u = rng.normal(size=(2, a.max() + 1))[:, a]
    eta = -0.3 + 0.5 * x + 0.3 * w + 0.8 * u[0] + slope * x * (0.4 * u[0] + u[1])
    eta = eta + (0 if b is None else rng.normal(0, 0.6, b.max() + 1)[b])
    data = {"y": outcome(family, eta, rng), "x": x, "w": w, "a": a}
    return pd.DataFrame(data if b is None else data | {"b": b})


def one_factor(family: str, groups: int, size: int, slope: float = 0) -> pd.DataFrame:
    return simulate(family, np.arange(groups).repeat(size), None, slope)


def crossed() -> pd.DataFrame:
    return simulate("logistic", *np.indices((250, 30)).reshape(2, -1))


def evaluations() -> pd.DataFrame:
    """Like lme4's InstEval: students who each rate a few lecturers, some of them very popular."""
    rng, picks = np.random.default_rng(1), []
    for count, shape in ((3_000, 2.5), (1_100, 0.9)):
        shares = rng.gamma(shape, size=count) + 0.15
        picks.append(rng.choice(count, 73_000, p=shares / shares.sum()))
    return simulate("linear", *picks)


def nested(family: str) -> pd.DataFrame:
    classes = np.arange(1_000_000) // 20
    return simulate(family, classes // 10, classes)


@dataclass(frozen=True)
class Case:
    name: str
    data: Callable[[], pd.DataFrame]
    family: str
    random: str
    points: int | None = None
    #: By name, the R call with {} for the formula; None is GPBoost.
    peers: tuple[tuple[str, str | None], ...] = ()

    @property
    def formula(self) -> str:
        return f"y ~ x + w + {self.random}"

    def fit(self, data: pd.DataFrame) -> float:
        return gr.fit(self.formula, data, self.family, quadrature=self.points, ci="delta").loglik


_NB = partial(one_factor, "negative-binomial", 200, 30, 0.3)
_TMB = (("glmmTMB", "glmmTMB({}, d, nbinom2)"),)
CASES = [
    Case(
        "Crossed logistic, 250 × 30",
        crossed,
        "logistic",
        "(1 | a) + (1 | b)",
        peers=(("glmmTMB", "glmmTMB({}, d, binomial)"), ("GPBoost", None)),
    ),
    Case("Negative binomial slope, 200 × 30", _NB, "negative-binomial", "(1 + x | a)", 1, _TMB),
    Case("The same, by quadrature", _NB, "negative-binomial", "(1 + x | a)", None, _TMB),
    Case(
        "Crossed linear, 73,000 rows, 3,000 × 1,100",
        evaluations,
        "linear",
        "(1 | a) + (1 | b)",
        peers=(("lmer", "lmer({}, d)"),),
    ),
    Case(
        "Logistic, 1,000 × 10, 25 points",
        partial(one_factor, "logistic", 1_000, 10),
        "logistic",
        "(1 | a)",
        25,
        (("glmer", "glmer({}, d, binomial, nAGQ = 25)"),),
    ),
]
LARGE = [
    Case(f"{family.capitalize()}, 20 × 10 × 5,000", partial(nested, family), family, "(1 | a/b)")
    for family in ("linear", "logistic")
]


def cpu_time(work: Callable[[], float], runs: int = 5) -> tuple[float, float]:
    """The least time of several runs, and the log likelihood."""
    seconds = []
    for _ in range(runs):
        start, loglik = time.process_time(), work()
        seconds.append(time.process_time() - start)
    return min(seconds), loglik


def in_r(call: str, data: pd.DataFrame) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder:
        script, rows = Path(folder, "fit.R"), Path(folder, "data.csv")
        script.write_text(R_SCRIPT)
        data.to_csv(rows, index=False)
        threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        command = ["Rscript", str(script), str(rows), call]
        output = subprocess.run(command, env=os.environ | threads, capture_output=True, check=True)
    return tuple(map(float, output.stdout.split()))


def in_gpboost(data: pd.DataFrame) -> tuple[float, ...]:
    """By the quicker of its two ways to solve, with the coefficients' standard errors."""
    from gpboost import GPModel

    def fit(method: str) -> float:
        model = GPModel(
            group_data=data[["a", "b"]],
            likelihood="bernoulli_logit",
            matrix_inversion_method=method,
            num_parallel_threads=1,
        )
        model.fit(y=data.y, X=data[["x", "w"]].assign(one=1.0))
        model.get_coef(std_err=True)
        return -model.get_current_neg_log_likelihood()

    return min(cpu_time(partial(fit, method), 3) for method in ("cholesky", "iterative"))


def run() -> None:
    print(
        "| Model | glmreport (s) | Peer | Its time (s) | Times as fast | Gain in log likelihood |"
    )
    print("|---" * 6 + "|")
    with threadpool_limits(1):
        for case in CASES:
            data = case.data()
            ours, loglik = cpu_time(partial(case.fit, data))
            for name, call in case.peers:
                cells = ["not installed", "", ""]
                with suppress(ImportError, OSError, subprocess.CalledProcessError):
                    seconds, theirs = (
                        in_r(call.format(case.formula), data) if call else in_gpboost(data)
                    )
                    cells = [f"{seconds:.2f}", times(seconds / ours), f"{loglik - theirs:.3f}"]
                print(f"| {case.name} | {ours:.3f} | {name} | {' | '.join(cells)} |", flush=True)
        print("\n| A million rows in nested groups | Seconds | Peak memory (MB) |\n|---|---|---|")
        for case in LARGE:
            fit = partial(case.fit, case.data())
            print(f"| {case.name} | {cpu_time(fit, 1)[0]:.1f} | {megabytes(fit):.0f} |", flush=True)


if __name__ == "__main__":
    run()
