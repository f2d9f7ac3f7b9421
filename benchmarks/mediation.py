"""Mediation with its bootstrap on 600 rows, beside R's mediation, in CPU time.

glmreport fits both models and draws 10,000 resamples. R's time for 100 is scaled up to as many.
"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import times

ROWS, DRAWS, R_DRAWS = 600, 10_000, 100
FAMILIES = {"m": "linear", "b": "logistic", "y": "linear", "event": "logistic"}
PAIRS = [("m", "y"), ("m", "event"), ("b", "event")]
MEDIATE = """
suppressMessages(library(mediation))
a <- commandArgs(TRUE)
d <- read.csv(a[1])
fit <- function(formula, family) {
  if (family == "linear") do.call(lm, list(as.formula(formula), d))
  else do.call(glm, list(as.formula(formula), binomial(), d))
}
for (pair in strsplit(a[-(1:2)], ",")) {
  first <- fit(paste(pair[1], "~ t + x + z"), pair[2])
  second <- fit(paste(pair[3], "~ t + x + z +", pair[1]), pair[4])
  run <- function(sims) sum(system.time(suppressMessages(
    mediate(first, second, sims = sims, boot = TRUE, treat = "t", mediator = pair[1])
  ))[1:2])
  run(5)
  cat(run(as.integer(a[2]) + 5) - run(5), "")
}
"""


def simulated() -> pd.DataFrame:
    rng = np.random.default_rng(1)
    t, (x, z) = rng.binomial(1, 0.5, ROWS), rng.normal(size=(2, ROWS))
    m, b = 0.5 * t + 0.3 * x + rng.normal(size=ROWS), rng.binomial(1, expit(0.8 * t + 0.3 * x))
    eta = 0.3 * t + 0.6 * m + 0.6 * b + 0.3 * z - 1
    y, event = eta + rng.normal(size=ROWS), rng.binomial(1, expit(eta))
    return pd.DataFrame({"t": t, "x": x, "z": z, "m": m, "b": b, "y": y, "event": event})


def ours(data: pd.DataFrame, mediator: str, outcome: str) -> float:
    start = time.process_time()
    first = gr.fit(f"{mediator} ~ t + x + z", data, FAMILIES[mediator], draws=DRAWS)
    second = gr.fit(f"{outcome} ~ t + x + z + {mediator}", data, FAMILIES[outcome], draws=DRAWS)
    gr.mediation(first, second, "t")
    return time.process_time() - start


def theirs(data: pd.DataFrame) -> list[float | None]:
    if not (rscript := shutil.which("Rscript")):
        return [None] * len(PAIRS)
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(file := Path(folder, "data.csv"), index=False)
        (script := Path(folder, "mediate.R")).write_text(MEDIATE)
        pairs = [f"{m},{FAMILIES[m]},{y},{FAMILIES[y]}" for m, y in PAIRS]
        command = [rscript, str(script), str(file), str(R_DRAWS), *pairs]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return [None] * len(PAIRS)
    return [float(seconds) * DRAWS / R_DRAWS for seconds in done.stdout.split()]


def run() -> None:
    data = simulated()
    print_head("Mediator", "Outcome", "glmreport", "R's mediation", "Speed-up")
    for pair, other in zip(PAIRS, theirs(data), strict=True):
        own = min(ours(data, *pair) for _ in range(2))
        peer = [f"{other:.0f} s", times(other / own)] if other else ["not installed", ""]
        print_row(*(FAMILIES[name] for name in pair), f"{own:.2f} s", *peer)
