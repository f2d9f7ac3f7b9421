"""Every model against R. The scripts in reference/ wrote the cases, and each names its call."""

import json
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import glmreport as gr


def read_cases(name):
    return json.loads((Path(__file__).parent / "reference" / name).read_text(encoding="utf-8"))


CASES = read_cases("cases.json")


@cache
def dataset(name):
    return import_module(f"statsmodels.datasets.{name}").load_pandas().data


def data_of(case):
    data = dataset(case["data"]["statsmodels"]).copy()
    for name, code in case["data"]["prepare"].items():
        data[name] = data.eval(code)
    return data


def compare(got, rows, case):
    assert len(got) == len(rows)
    want = pd.DataFrame(rows)
    keys = [name for name in want if not name.startswith(("estimate", "std_error"))]
    if "term" in keys:  # the engines order terms differently
        got = want[keys].merge(got, on=keys, how="left")
    assert got[keys].to_numpy().tolist() == want[keys].to_numpy().tolist()
    allowed = case["rtol"] * np.maximum(want.estimate.abs(), want.std_error)
    assert ((got.estimate - want.estimate).abs() <= allowed).all()
    np.testing.assert_allclose(got.std_error, want.std_error, rtol=case["se_rtol"])
    if "std_error_alt" in want:
        np.testing.assert_allclose(got.std_error, want.std_error_alt, rtol=0.001)


def check(case, data):
    settings = {k: v for k, v in case["fit"].items() if v != "converged"}
    model = gr.fit(data=data, ci="delta", **settings)
    assert (model.n, model.excluded) == (case["n"], case["n_dropped"])
    compare(gr.coefficients(model), case["coefficients"], case)
    for block in case["predictions"]:
        compare(gr.predictions(model, **block["args"]), block["rows"], case)
    for block in case["contrasts"]:
        compare(gr.contrasts(model, **block["args"]), block["rows"], case)
    return model


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_matches_r(case):
    model = check(case, data_of(case))
    if case["loglik"] is not None and case["fit"]["family"] != "modified-poisson":
        assert model.loglik == pytest.approx(case.get("loglik_alt", case["loglik"]), abs=1e-3)
    extra = case.get("extra") or {}
    found = gr.coefficients(model, auxiliary=True).set_index("term")
    for name in {"alpha", "rho"} & set(extra):
        assert found.estimate[name] == pytest.approx(extra[name], rel=1e-5)
    for name, sd in extra.get("random_sd", {}).items():
        assert found.estimate[f"sd({name})"] == pytest.approx(sd, rel=case["rtol"])
    if "thresholds" in extra:
        cuts = found.tail(len(extra["thresholds"]))
        np.testing.assert_allclose(cuts.estimate, extra["thresholds"], rtol=1e-5)
        np.testing.assert_allclose(cuts.std_error, extra["threshold_std_errors"], rtol=1e-3)


@pytest.mark.parametrize("case", [c for c in CASES if "bootstrap" in c], ids=lambda c: c["id"])
def test_bootstrap_matches_r(case):
    model = gr.fit(data=data_of(case), ci="bootstrap", **case["fit"])
    got = gr.predictions(model, **case["bootstrap"]["args"])
    want = pd.DataFrame(case["bootstrap"]["rows"])
    # R's limit has a Monte Carlo error of .042 SD and ours .027, or more in a long tail.
    for limit in ("conf_low", "conf_high"):
        assert ((got[limit] - want[limit]).abs() < 0.25 * want.boot_sd).all()
    np.testing.assert_allclose(got.std_error, want.boot_sd, rtol=0.05)


@pytest.mark.parametrize("case", read_cases("toenail_cases.json"), ids=lambda case: case["id"])
def test_toenail_matches_r(case, private_data):
    check(case, pd.read_csv(private_data / "toenail.csv"))
