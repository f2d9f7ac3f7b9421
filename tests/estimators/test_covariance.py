"""Sandwiches and jackknives against their textbook formulas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import glmreport as gr
from tests.samples import FAMILIES, study

FORMULA = "y ~ t + x + age"


def data_for(family, rows):
    return study(rows).rename(columns={FAMILIES[family][0]: "y"})


def least_squares(data):
    return smf.ols(FORMULA, data).fit()


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
@pytest.mark.parametrize("rows", [40, 20_000])
def test_linear_sandwiches_match_statsmodels(rows, kind):
    data = data_for("linear", rows)
    got = gr.coefficients(gr.fit(FORMULA, data, "linear", robust=kind))
    assert_allclose(got.std_error, getattr(least_squares(data), f"{kind}_se"), rtol=1e-7)


@pytest.mark.parametrize(("kind", "power"), [("HC0", 0), ("HC1", 0), ("HC2", 1), ("HC3", 2)])
@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_glm_sandwiches_match_the_formula(family, kind, power):
    data = data_for(family, 60)
    result = (smf.logit if family == "logistic" else smf.poisson)(FORMULA, data).fit(disp=0)
    x, mean, bread = result.model.exog, result.predict(), result.cov_params().to_numpy()
    leverage = np.diag(x @ bread @ x.T) * (mean * (1 - mean) if family == "logistic" else mean)
    squares = (data.y.to_numpy() - mean) ** 2 / (1 - leverage) ** power
    expected = np.diag(bread @ (x.T * squares) @ x @ bread) * (60 / 56 if kind == "HC1" else 1)
    got = gr.coefficients(gr.fit(FORMULA, data, family, robust=kind))
    assert_allclose(got.std_error**2, expected, rtol=1e-6)


@pytest.mark.parametrize("cluster", [None, "site"])
def test_the_jackknife_leaves_out_each_row_or_cluster(cluster):
    """One Newton step is exact for least squares."""
    data = data_for("linear", 45)
    data["site"] = np.random.default_rng(0).integers(9, size=45) if cluster else range(45)
    refits = np.array([least_squares(data[data.site != s]).params for s in data.site.unique()])
    squares = np.sum((refits - least_squares(data).params.to_numpy()) ** 2, axis=0)
    got = gr.coefficients(gr.fit(FORMULA, data, "linear", cluster=cluster))
    assert_allclose(got.std_error**2, squares * (8 / 9 if cluster else 1), rtol=1e-7)


@pytest.mark.parametrize("cluster", [None, "site"])
def test_a_small_group_has_its_own_degrees_of_freedom(cluster):
    data = pd.DataFrame({"y": np.random.default_rng(0).normal(size=66), "t": [1] * 12 + [0] * 54})
    model = gr.fit("y ~ t", data.assign(site=data.index // 2), "linear", cluster=cluster)
    got = gr.predictions(model, {"t": [0, 1]})
    expected = stats.t.ppf(0.975, [26, 5] if cluster else [53, 11])
    assert_allclose((got.conf_high - got.estimate) / got.std_error, expected, rtol=1e-6)


def test_the_cluster_sandwich_matches_statsmodels():
    data = data_for("poisson", 20_000)
    data["site"] = np.random.default_rng(0).integers(30, size=len(data))
    result = smf.poisson(FORMULA, data).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": data.site}
    )
    got = gr.coefficients(gr.fit(FORMULA, data, "poisson", cluster="site", ci="delta"))
    assert_allclose(got.std_error, result.bse, rtol=1e-6)


@pytest.mark.parametrize("family", ["negative-binomial", "hurdle-negative-binomial"])
def test_a_row_that_fixes_the_dispersion_does_not_inflate_the_slopes_errors(family):
    data = data_for("negative-binomial", 60)
    data.loc[0, "y"] = 40 * data.y.mean().round()
    refits = [
        gr.fit("y ~ x", data.drop(index=row), family, ci="delta").fitted.params[1]
        for row in data.index
    ]
    model = gr.fit("y ~ x", data, family)
    assert model.inference.covariance.kind == "jackknife"
    left_out = np.linalg.norm(refits - model.fitted.params[1])
    assert gr.coefficients(model).std_error[1] == pytest.approx(left_out, rel=0.15)
