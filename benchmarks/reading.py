"""read_data, which also checks the file, beside the plain reader of each format."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import megabytes, seconds, times
from benchmarks.simulate import simulate

# Suffix: how to write it, the plain reader, and the most rows to try.
FORMATS = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv, 300_000),
    "sav": (pyreadstat.write_sav, pyreadstat.read_sav, 300_000),
    "xlsx": (
        partial(pd.DataFrame.to_excel, index=False),
        partial(pd.read_excel, engine="calamine"),
        30_000,
    ),
}


def run() -> None:
    print_head("Format", "Rows × 12", "Time (s)", "Peak (MB)", "Plain reader (s)", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, (write, read, most) in FORMATS.items():
            for rows in (300, most // 10, most):
                data = simulate("poisson", rows, 11, seed=7)[1].round(3)
                data["site"] = np.resize(["north", "south", "east"], rows)
                write(data, path := str(Path(folder, f"data.{suffix}")))
                work = partial(gr.read_data, path)
                ours, plain = seconds(work), seconds(partial(read, path))
                cells = [f"{ours:.3f}", f"{megabytes(work):.0f}", f"{plain:.3f}"]
                print_row(suffix, f"{rows:,}", *cells, times(ours / plain))
