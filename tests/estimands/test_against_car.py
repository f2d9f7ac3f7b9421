"""Tests of terms and models, R² and VIFs, against the values of tests/reference/make_tests.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chi2

import glmreport as gr
from tests.samples import study

R = json.loads((Path(__file__).parents[1] / "reference" / "tests.json").read_text(encoding="utf-8"))
DATA = study()


def fitted(case):
    link = "inverse" if case["family"] == "gamma" else None
    return gr.fit(case["formula"], DATA, case["family"], link=link, ci="delta")


def name(case):
    return f"{case['family']}: {case['formula']}"


@pytest.mark.parametrize("case", R["terms"], ids=name)
def test_terms(case):
    model = fitted(case)
    found = gr.term_tests(model)
    # R's fits by numerical search have fewer digits.
    searched = "|" in case["formula"] or case["family"] in ("ordinal", "multinomial")
    rel = 1e-3 if searched else 1e-6
    wald = found.statistic * (found.df if "df_residual" in found else 1)
    assert list(wald) == pytest.approx(case["chisq"], rel=rel)
    if "vif" in case:
        assert list(found.df) == case["df"]
        assert list(gr.vif(model).vif) == pytest.approx(case["vif"], rel=rel)
    if "p" in case and case["family"] in ("linear", "logistic", "poisson") and not searched:
        assert list(found.p_value) == pytest.approx(case["p"], rel=1e-4, abs=0)


@pytest.mark.parametrize("case", R["pairs"], ids=lambda case: name(case["large"]))
def test_pairs(case):
    expected = {key: value for key, value in case.items() if key not in ("small", "large")}
    found = gr.compare(fitted(case["small"]), fitted(case["large"])).iloc[1]
    assert dict(found[list(expected)]) == pytest.approx(expected, rel=1e-4)
    assert found.test.startswith("boundary") == ("p_value" not in case)
    if "p_value" not in case:
        tails = chi2.sf(case["statistic"], [case["df"] - 1, case["df"]])
        assert found.p_value == pytest.approx(np.nansum(tails) / 2, rel=1e-3, abs=0)
