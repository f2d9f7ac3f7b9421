"""A probability that rounds to 1 still has its uncertainty."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import glmreport as gr


def test_its_lower_limit_is_that_of_the_linear_predictor():
    generator = np.random.default_rng(2)
    data = pd.DataFrame({"x": generator.uniform(-2, 3, 40)})
    data["y"] = generator.binomial(1, 1 - np.exp(-np.exp(1.2 * data.x)))
    family = sm.families.Binomial(sm.families.links.CLogLog())
    theirs = sm.GLM.from_formula("y ~ x", data, family=family).fit(method="newton")
    row = np.array([1, 4.0])
    low = row @ theirs.params - 1.96 * np.sqrt(row @ theirs.cov_params() @ row)
    found = gr.predictions(gr.fit("y ~ x", data, "cloglog", ci="delta"), {"x": 4}).iloc[0]
    assert found.estimate == 1 > found.conf_low
    # The 2.5th percentile of 4,000 normal draws has a standard error of 0.04 SD.
    error = np.sqrt(row @ theirs.cov_params() @ row)
    assert np.log(-np.log1p(-found.conf_low)) == pytest.approx(low, abs=0.12 * error)
