"""lmerTest, glmmTMB, glmer and clmm, as tests/reference/multilevel.R ran them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmreport as gr

FOLDER = Path(__file__).parents[2] / "reference"
DATA = pd.read_csv(FOLDER / "multilevel.csv")
CASES = json.loads((FOLDER / "multilevel.json").read_text())
# glmmTMB's sigma, from the parameter that glmreport reports.
SIGMAS = {
    "alpha": lambda alpha: 1 / alpha,
    "rho": lambda rho: 1 / rho - 1,
    "shape": lambda shape: shape**-0.5,
    "residual sd": float,
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['family']}: {case['formula']}")
def test_a_fit_matches_r(case):
    model = gr.fit(case["formula"], DATA, case["family"], ci="delta", **(case["settings"] or {}))
    every, count = gr.coefficients(model, auxiliary=True, tests=True), len(case["estimate"])
    fixed, others = every[:count], every[count:].set_index("term").estimate
    assert_allclose(fixed.estimate, case["estimate"], atol=3e-5)
    assert_allclose(fixed.std_error, case["std_error"], rtol=1e-4)
    assert model.loglik == pytest.approx(case["loglik"], abs=2e-5)
    assert_allclose(sorted(others.filter(regex=r"^sd\(")), case["sds"], atol=3e-5)
    assert_allclose(sorted(others.filter(like="correlation(")), case["correlations"], atol=2e-4)
    assert_allclose(others.filter(regex=r"^\d/\d"), case.get("thresholds", []), atol=3e-5)
    for name in SIGMAS.keys() & others.index:
        assert SIGMAS[name](others[name]) == pytest.approx(case["sigma"], rel=1e-4)
    if case["family"] != "linear":
        return
    assert_allclose(fixed.df, case["df"], rtol=3e-4)
    assert_allclose(np.log(fixed.p_value), np.log(case["p_value"]), rtol=1e-3)
    null = gr.fit("score ~ 1", DATA, "linear")
    assert gr.compare(null, model).loglik[1] == pytest.approx(case["ml"], abs=2e-5)
    if joint := case["joint"]:
        own = gr.term_tests(model).set_index("term").loc["g"]
        assert_allclose(
            [own.statistic, own.df_residual, own.p_value],
            [joint["F value"], joint["DenDF"], joint["Pr(>F)"]],
            rtol=1e-4,
        )
