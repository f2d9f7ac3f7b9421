"""Limits for the SDs of crossed random effects."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import glmreport as gr
from glmreport.estimands.coefficients import coefficients_of


@pytest.mark.parametrize("terms", ["(1 | many) + (1 | few)", "(1 | few) + (1 | many)"])
def test_each_has_the_degrees_of_freedom_of_its_own_groups(terms):
    rng, (many, few) = np.random.default_rng(0), np.divmod(np.arange(240), 6)
    y = rng.normal(size=40)[many] + rng.normal(size=6)[few] + rng.normal(size=240)
    model = gr.fit(f"y ~ {terms}", pd.DataFrame({"y": y, "many": many, "few": few}), "linear")
    rows = coefficients_of(model).auxiliary
    for name, df in ("many", 39), ("few", 5):
        own = next(r.estimates for r in rows if re.match(f"sd.*{name}", r.parameter.name))
        reach = (np.sqrt(own.conf_high) - np.sqrt(own.estimate)) * 2 * np.sqrt(own.estimate)
        assert reach / own.std_error == pytest.approx(stats.t.ppf(0.975, df), rel=1e-4)
