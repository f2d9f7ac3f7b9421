"""Which method ci="auto" chooses, and that its intervals cover."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from benchmarks.coverage import measure
from benchmarks.scenarios import SCENARIOS
from tests.helpers import sweep
from tests.samples import FAMILIES, MODELS, study


def choice(formula, data, family, **keywords):
    inference = gr.fit(formula, data, family, draws=400, **keywords).inference
    return inference.method, inference.reason, inference.covariance and inference.covariance.kind


BOOTSTRAP = ("bootstrap", None, None)


@pytest.mark.parametrize("family", FAMILIES)
def test_ordinary_data_are_bootstrapped(family):
    case = MODELS[family]
    assert choice(case.formula("t + x + age"), study(600), family, **case.options) == BOOTSTRAP


def test_the_papers_logistic_example_is_bootstrapped():
    data = pd.read_csv(Path(__file__).parents[1] / "reference" / "simulated_logistic.csv")
    assert choice("y ~ x1 + x2", data, "logistic") == BOOTSTRAP


def test_the_papers_count_example_is_bootstrapped(private_data):
    data = pd.read_csv(private_data / "alcohol_consequences.txt", sep=" ")
    assert choice("negpysum ~ C(gen) + purg + pre + ss", data, "poisson") == BOOTSTRAP


@pytest.mark.parametrize(
    ("family", "rows", "columns", "expected"),
    [
        ("poisson", 199, 3, ("delta", "few rows", "jackknife")),
        ("logistic", 199, 3, ("delta", "few rows", "model")),
        ("poisson", 200, 3, BOOTSTRAP),
        ("poisson", 249, 25, ("delta", "few rows", "jackknife")),
        ("poisson", 10_000, 3, BOOTSTRAP),
        ("logistic", 10_001, 3, ("delta", "many rows", "jackknife")),
        ("poisson", 2_000, 51, ("delta", "many parameters", "jackknife")),
    ],
)
def test_the_size_of_the_data(family, rows, columns, expected):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns - 2))).add_prefix("z")
    formula = MODELS[family].formula(" + ".join(["x", *noise]))
    assert choice(formula, study(rows).join(noise), family) == expected


@pytest.mark.parametrize(
    ("count", "reasons"), [(39, ("small level", "rare outcome")), (40, (None, None))]
)
def test_a_rare_level_or_outcome(count, reasons):
    data = study(400)
    data["rare"] = data.index < count
    assert choice("count ~ x + rare", data, "poisson")[1] == reasons[0]
    assert choice("rare ~ x", data, "logistic")[1] == reasons[1]


@pytest.mark.parametrize(
    ("count", "expected"), [(49, ("delta", "few clusters", "cluster jackknife")), (50, BOOTSTRAP)]
)
def test_the_number_of_clusters(count, expected):
    formula, data = "count ~ t + x", study(600)
    data["site"] = data.index % count
    assert choice(formula, data, "poisson", cluster="site") == expected


def test_failed_resamples_end_the_bootstrap():
    """Three rows keep x from separating the outcome, and many resamples lack them."""
    x = np.linspace(-1, 1, 300)
    data = pd.DataFrame({"x": x, "y": (x > 0) ^ np.isin(range(300), [100, 140, 200])})
    assert choice("y ~ x", data, "logistic") == ("delta", "failed", "model")


@pytest.mark.parametrize(
    ("hits", "kind"), [([20, 31, 39, 50], "model"), ([5, 60, 10, 70], "scaled")]
)
def test_cells_too_few_for_a_jackknife(hits, kind):
    data = pd.DataFrame({"y": hits, "x": range(4), "n": 100})
    assert choice("y ~ x", data, "logistic", trials="n") == ("delta", "few rows", kind)


@pytest.mark.parametrize(
    "name",
    sweep(
        [
            "Logistic, n = 400",
            "Overdispersed counts, n = 200",
            "Overdispersed, a level with 8 of 300 rows",
            "Aggregated and overdispersed, 8 cells",
            "Poisson, 12 clusters",
            "Multilevel logistic, 10 groups",
        ],
        "Aggregated and overdispersed, 8 cells",
    ),
)
@pytest.mark.slow
def test_default_intervals_cover(name):
    """A small run of `python -m benchmarks.coverage`, with its allowance for simulation error."""
    (scenario,) = (scenario for scenario in SCENARIOS if scenario.name == name)
    found = measure(scenario, 200)
    assert found.acceptable, found
    assert found.refused == 0
