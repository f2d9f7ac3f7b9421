"""10,000 resamples, beside a loop of warm-started refits on arrays."""

import shutil
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

import glmreport as gr
from benchmarks.baselines import counterpart, in_statsmodels_terms
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import megabytes, seconds, times
from benchmarks.simulate import FAMILIES, simulate
from glmreport.design import Array
from glmreport.estimators.fit import estimate
from glmreport.estimators.likelihood import Likelihood
from glmreport.model import Model

DRAWS = 10_000
BOOT = """
a <- commandArgs(TRUE)
d <- as.matrix(read.csv(a[1], header = FALSE)); y <- d[, 1]; x <- d[, -1]; f <- get(a[2])()
start <- glm.fit(x, y, family = f)$coefficients
refit <- function(d, i) glm.fit(x[i, ], y[i], start = start, family = f)$coefficients
invisible(boot::boot(y, refit, 5))
cat(system.time(boot::boot(y, refit, 300))[["elapsed"]] / 300)
"""


def _refit(model: Model, rows: Array) -> None:
    other, own = counterpart(model, rows), model.fitted.likelihood
    start = in_statsmodels_terms(model, model.fitted.params)
    if other is None:
        estimate(Likelihood(own.family, own.rows.take(rows), own.response.take(rows)), model.design)
    elif isinstance(other, sm.OLS):
        other.fit()
    elif isinstance(other, sm.GLM):
        other.fit(start)
    else:
        # OrderedModel's default, Nelder-Mead, would be an easier baseline.
        method = {"method": "bfgs"} if model.family.name == "ordinal" else {}
        other.fit(start, disp=0, **method)


def _loop(model: Model) -> float:
    """Seconds for all the draws, scaled from 300 refits or from as many as 2 seconds allow."""
    rng, count = np.random.default_rng(0), 0
    # On matrices this small, more BLAS threads only slow the loop.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        _refit(model, np.arange(model.n))
        start = time.perf_counter()
        while count < 300 and time.perf_counter() < start + 2:
            _refit(model, rng.integers(model.n, size=model.n))
            count += 1
        return (time.perf_counter() - start) / count * DRAWS


def _boot(model: Model) -> float | None:
    family = {"logistic": "binomial", "poisson": "poisson"}.get(model.family.name)
    if family is None or shutil.which("Rscript") is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "boot.R"), Path(folder, "data.csv")
        script.write_text(BOOT)
        columns = [model.response.y, model.design.fitted_rows.matrices[0]]
        np.savetxt(data, np.column_stack(columns), delimiter=",")
        done = subprocess.run(["Rscript", script, data, family], capture_output=True)
    return None if done.returncode else float(done.stdout) * DRAWS


def _compare(family: str, rows: int, columns: int, target: int) -> None:
    formula, data, keywords = simulate(family, rows, columns, seed=7)
    model = gr.fit(formula, data, family, ci="bootstrap", draws=DRAWS, **keywords)
    with warnings.catch_warnings(action="ignore"):
        ours, peak = seconds(model.analysis.infer), megabytes(model.analysis.infer)
    loop, boot = _loop(model), _boot(model)
    print_row(
        family + " †" * (counterpart(model) is None),
        f"{rows:,} × {columns}",
        f"{ours:.2f}",
        f"{peak:.0f}",
        f"{loop:.0f}",
        times(loop / ours),
        times(target),
        times(boot / ours) if boot else "",
    )


def run() -> None:
    print(
        "The loops are timed on at most 300 refits (or 2 s) and scaled. They use statsmodels, or "
        "our own single fit where it lacks the model (†). The last column is R's boot with "
        "glm.fit, where Rscript is on PATH.\n"
    )
    print_head("Family", "Data", "Time (s)", "Peak (MB)", "Loop (s)", "Faster", "Target", "Than R")
    for rows, columns, target in [(400, 5, 100), (5_000, 12, 50)]:
        for family in ("logistic", "poisson"):
            _compare(family, rows, columns, target)
    for family in FAMILIES:
        if family not in ("logistic", "poisson"):
            _compare(family, 1_000, 8, 25)
