"""Imputing, fitting and pooling beside R's mice, and at larger sizes. Times are CPU seconds."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import times

IMPUTATIONS = 40
MICE = """
arguments <- commandArgs(TRUE)
suppressMessages(library(mice))
data <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
spent <- system.time({
  sets <- mice(data, m = as.integer(arguments[3]), maxit = 10, printFlag = FALSE, seed = 1)
  pooled <- summary(pool(with(sets, lm(as.formula(arguments[2])))))
})
cat(spent[["user.self"]] + spent[["sys.self"]], pooled$estimate[pooled$term == "x1:x2"])
"""
# Run in a process of its own, so that the peak is of this work alone.
LARGE = """
import resource, sys
from benchmarks.imputation import analyze, simulate
seconds, iterations, _ = analyze(*simulate({rows}, {columns}))
unit = 1 if sys.platform == "darwin" else 1024
print(seconds, iterations, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


def simulate(rows: int, columns: int) -> tuple[pd.DataFrame, str]:
    """Two predictors are binary, and the interaction is 0.5. Every column lacks 10% at random."""
    generator = np.random.default_rng(7)
    values = 0.8 * generator.normal(size=(rows, columns - 1)) + generator.normal(0, 0.6, (rows, 1))
    values[:, -2:] = values[:, -2:] > [0, 0.5]
    data = pd.DataFrame(values, columns=[f"x{k}" for k in range(1, columns)])
    formula = "y ~ x1 * " + " + ".join(data.columns[1:])
    data["y"] = 0.3 * values.sum(axis=1) + 0.5 * data.x1 * data.x2 + generator.normal(size=rows)
    for name in data.columns[-3:-1]:
        data[name] = np.where(data[name], "yes", "no")
    return data.mask(generator.random(data.shape) < 0.1), formula


def analyze(data: pd.DataFrame, formula: str) -> tuple[float, int, float]:
    """The time, the iterations, and the pooled interaction."""
    impute, fit, coefficients = gr.impute, gr.fit, gr.coefficients  # which imports them
    start = time.process_time()
    sample = impute(data, formula, "linear", m=IMPUTATIONS)
    pooled = coefficients(fit(formula, sample, "linear")).set_index("term")
    return time.process_time() - start, sample.imputations.iterations, pooled.estimate["x1:x2"]


def _mice(data: pd.DataFrame, formula: str) -> list[float]:
    if shutil.which("Rscript") is None:
        return []
    with tempfile.TemporaryDirectory() as folder:
        script, file = Path(folder, "mice.R"), Path(folder, "data.csv")
        script.write_text(MICE)
        data.to_csv(file, index=False)
        command = ["Rscript", str(script), str(file), formula, str(IMPUTATIONS)]
        done = subprocess.run(command, capture_output=True, text=True)
    return [] if done.returncode else [float(own) for own in done.stdout.split()]


def run() -> None:
    data, formula = simulate(2_000, 10)
    ours, iterations, estimate = min(analyze(data, formula) for _ in range(3))
    print(f"2,000 × 10 with {IMPUTATIONS} imputations. The true interaction is 0.50.\n")
    print_head("Program", "Iterations", "Time (s)", "To glmreport", "Interaction")
    print_row("glmreport", iterations, f"{ours:.2f}", "", f"{estimate:.2f}")
    if theirs := _mice(data, formula):
        print_row("mice", 10, f"{theirs[0]:.2f}", times(theirs[0] / ours), f"{theirs[1]:.2f}")
    else:
        print("\nRscript with mice is not on PATH, so only glmreport is timed.")
    print()
    print_head("Size", "Iterations", "Time (s)", "To 2,000 × 10", "Peak of the process (MB)")
    for rows, columns in ((20_000, 10), (100_000, 20)):
        code = LARGE.format(rows=rows, columns=columns)
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
        seconds, iterations, peak = map(float, done.stdout.split())
        cells = f"{iterations:.0f}", f"{seconds:.1f}", times(seconds / ours), f"{peak / 1e6:,.0f}"
        print_row(f"{rows:,} × {columns}", *cells)
