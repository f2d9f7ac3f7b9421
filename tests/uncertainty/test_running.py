"""Seeds, threads and the progress bar."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from glmreport.environment import usable_cores
from glmreport.uncertainty import bootstrap
from tests.samples import MODELS, study

SCRIPT = """
import glmreport as gr
from tests.samples import study
for rows, ci in [(3_000, "bootstrap"), (3_000, "simulation"), (40_000, "auto")]:
    model = gr.fit("count ~ t * x * g + age", study(rows), "poisson", ci=ci, draws=600)
    for frame in (gr.coefficients(model), gr.contrasts(model, "t", covariates="observed")):
        print(frame.estimate.tolist(), frame.conf_low.tolist())
"""


def points(family="logistic", **settings):
    model = MODELS[family].fit("t + x + age", study(600), **{"draws": 3_000} | settings)
    return model.inference.points


@pytest.mark.parametrize("ci", ["bootstrap", "simulation"])
def test_the_seed_alone_decides_the_draws(ci):
    state = np.random.get_state()[1].copy()
    first = points(ci=ci)
    assert_array_equal(first, points(ci=ci))
    assert not np.isin(points(ci=ci, seed=1)[1:, 0], first[:, 0]).any()
    assert len(np.unique(first, axis=0)) == 3_001
    assert_array_equal(np.random.get_state()[1], state)


@pytest.mark.parametrize("family", ["logistic", "zero-inflated-negative-binomial"])
def test_draws_do_not_depend_on_the_pool(family, monkeypatch):
    monkeypatch.setattr(bootstrap, "usable_cores", lambda: 1)
    alone = points(family)
    monkeypatch.setattr(bootstrap, "usable_cores", lambda: 5)
    assert_array_equal(points(family), alone)


@pytest.mark.slow
def test_results_do_not_depend_on_blas_threads():
    def output(threads):
        names = ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"]
        return subprocess.check_output(
            [sys.executable, "-c", SCRIPT],
            env=os.environ | dict.fromkeys(names, threads),
            cwd=Path(__file__).parents[2],
        )

    assert output("1") == output("4") != b""


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_pool_respects_cpu_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize(
    ("quiet", "quarto", "shown"), [(0, False, True), (0, True, False), (600, False, False)]
)
def test_only_long_work_outside_quarto_shows_progress(quiet, quarto, shown, monkeypatch, capsys):
    monkeypatch.setattr(bootstrap, "_QUIET", quiet)
    if quarto:
        monkeypatch.setenv("QUARTO_DOCUMENT_FILE", "paper.qmd")
    points()
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "Bootstrap" in printed.err if shown else printed.err == ""
