"""Average predictions and contrasts with delta intervals, beside marginaleffects."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import statsmodels.formula.api as smf

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import megabytes, seconds, times
from benchmarks.simulate import simulate

# It needs an older polars than the tests use, so it has an environment of its own.
REQUIREMENTS = ["marginaleffects==0.6.*", "polars<2", "pyarrow", "statsmodels"]
THEIRS = """
import json, sys
import marginaleffects as me, pandas as pd, statsmodels.formula.api as smf
from benchmarks.measure import seconds
result = smf.logit(sys.argv[2], pd.read_parquet(sys.argv[1])).fit(disp=0)
works = [
    lambda: me.avg_predictions(result, variables={"g": [0, 1]}, by="g"),
    lambda: me.avg_comparisons(result, variables={"g": [0, 1]}),
]
found = []
for work in works:
    frame = work()  # the first call imports and compiles, so it is not timed
    found.append([seconds(work), frame["estimate"][-1], frame["std_error"][-1]])
print(json.dumps(found))
"""
OURS = {
    "Predictions": partial(gr.predictions, at={"g": [0, 1]}, covariates="observed"),
    "Contrast": partial(gr.contrasts, variable="g", covariates="observed"),
}


def _their_python() -> Path | None:
    """MARGINALEFFECTS_ENV names the environment, which is made if it is missing."""
    home = Path(os.environ.get("MARGINALEFFECTS_ENV") or Path(sys.prefix, "marginaleffects"))
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    steps = [] if python.exists() else [[sys.executable, "-m", "venv", home]]
    steps.append([python, "-m", "pip", "install", *REQUIREMENTS])
    failed = any(subprocess.run(step, capture_output=True).returncode for step in steps)
    return None if failed else python


def run() -> None:
    if (python := _their_python()) is None:
        print("Skipped: marginaleffects could not be installed in an environment of its own.")
        return
    print("A logistic model with 8 columns. “With wrap” starts us from the bare result.\n")
    heads = ["Time (s)", "Peak (MB)", "marginaleffects (s)", "Faster", "With wrap", "Gap (SEs)"]
    print_head("Average", "Rows", *heads)
    for rows in (1_000, 30_000, 1_000_000):
        formula, data, _ = simulate("logistic", rows, 8, seed=7)
        with tempfile.TemporaryDirectory() as folder:
            data.to_parquet(file := Path(folder, "data.parquet"))
            command = [python, "-c", THEIRS, file, formula]
            found = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
        wrap = partial(gr.wrap, smf.logit(formula, data).fit(disp=0), ci="delta")
        for (name, average), (theirs, estimate, error) in zip(OURS.items(), found, strict=True):
            work = partial(average, wrap())
            ours, whole = seconds(work), seconds(lambda f=average, wrap=wrap: f(wrap()))
            last = work().iloc[-1]
            gap = max(abs(last.estimate - estimate), abs(last.std_error - error)) / error
            cells = [f"{ours:.3f}", f"{megabytes(work):.0f}", f"{theirs:.3f}"]
            print_row(
                name, f"{rows:,}", *cells, times(theirs / ours), times(theirs / whole), f"{gap:.4f}"
            )
