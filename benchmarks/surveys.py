"""A logistic model of 10,000 rows and 11 coefficients beside R's svyglm, in CPU time.

Both sides fit the model and find its standard errors. Setting up the design is timed apart.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import times

ROWS, REPLICATES, RUNS = 10_000, 80, 7
PREDICTORS = [f"x{k}" for k in range(10)]
FORMULA = "y ~ " + " + ".join(PREDICTORS)
DESIGNS = {
    "Linearization, 40 strata of two PSUs": {"strata": "stratum", "psu": "psu"},
    f"{REPLICATES} replicate weights": {"replicates": "rep", "method": "bootstrap"},
}
SVYGLM = """
suppressMessages(library(survey))
a <- commandArgs(TRUE)
d <- read.csv(a[1])
best <- function(work) min(replicate(as.integer(a[3]), sum(system.time(work())[1:2])))
for (make in list(
  function() svydesign(~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = d),
  function() svrepdesign(data = d, weights = ~w, repweights = "rep", type = "bootstrap")
)) {
  design <- make()
  errors <- function() SE(svyglm(as.formula(a[2]), design, family = quasibinomial()))
  cat(best(make), best(errors), errors(), "\\n")
}
"""


def simulate(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    x, unit, w = rng.normal(size=(rows, 10)), np.arange(rows) % 80, rng.lognormal(5, 0.5, rows)
    y = rng.binomial(1, expit(x @ np.linspace(-0.4, 0.4, 10) + rng.normal(0, 0.3, 80)[unit]))
    kept = rng.integers(2, size=(REPLICATES, 40))[:, unit // 2] == unit % 2
    columns = {"y": y, "w": w, "stratum": unit // 2, "psu": unit % 2}
    columns |= {f"rep{k}": 2 * w * own for k, own in enumerate(kept)}
    return pd.DataFrame(columns | dict(zip(PREDICTORS, x.T, strict=True)))


def _best(work: Callable[[], object]) -> float:
    found = []
    for _ in range(RUNS):
        start = time.process_time()
        work()
        found.append(time.process_time() - start)
    return min(found)


def _errors(sample: gr.Sample, ci: str = "delta") -> np.ndarray:
    return np.linalg.norm(gr.fit(FORMULA, sample, "logistic", ci=ci).inference.root, axis=1)


def _in_r(data: pd.DataFrame) -> list[list[float]]:
    if not shutil.which("Rscript"):
        return []
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(file := Path(folder, "data.csv"), index=False)
        (script := Path(folder, "time.R")).write_text(SVYGLM)
        done = subprocess.run(
            ["Rscript", script, file, FORMULA, str(RUNS)],
            capture_output=True,
            text=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    return [list(map(float, line.split())) for line in done.stdout.splitlines()]


def run() -> None:
    data, large = simulate(ROWS), simulate(10 * ROWS)
    theirs = _in_r(data)
    heads = "glmreport", "svyglm", "Speed-up", "With the design", "Largest gap in SE"
    print_head("Design", *heads, 'ci="auto"', "Ten times the rows")
    with threadpool_limits(1):
        for place, (name, design) in enumerate(DESIGNS.items()):
            make = partial(gr.survey, weights="w", **design)
            sample, larger = make(data), make(large)
            setting_up, own = _best(partial(make, data)), _best(partial(_errors, sample))
            beside: list[object] = ["needs R's survey", "", "", ""]
            if theirs:
                their_design, their_fit, *errors = theirs[place]
                beside = [
                    f"{1e3 * their_fit:.0f} ms",
                    times(their_fit / own),
                    times((their_design + their_fit) / (setting_up + own)),
                    f"{np.abs(_errors(sample) / errors - 1).max():.0e}",
                ]
            auto = _best(partial(_errors, sample, "auto"))
            growth = times(_best(partial(_errors, larger)) / own)
            print_row(name, f"{1e3 * own:.0f} ms", *beside, f"{1e3 * auto:.0f} ms", growth)
