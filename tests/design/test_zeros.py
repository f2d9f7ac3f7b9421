"""No prediction is made for a row that another predictor rules out."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit

import glmreport as gr

RNG = np.random.default_rng(4)
DATA = pd.DataFrame({"age": RNG.integers(18, 80, 500), "x": RNG.normal(size=500)}).assign(
    smoker=RNG.binomial(1, 0.3, 500),
    status=lambda d: np.where(d.smoker, "current", RNG.choice(["former", "never"], 500)),
    cigs=lambda d: d.smoker * RNG.integers(0, 12, 500),
    screened=lambda d: (d.age >= 55) * RNG.binomial(1, 0.6, 500),
    allowance=lambda d: (d.age < 40) * RNG.integers(0, 20, 500),
    y=RNG.binomial(1, 0.4, 500),
)
PAIRS = [("cigs", "smoker"), ("cigs", "status"), ("screened", "age"), ("allowance", "age")]


@pytest.mark.parametrize(("name", "source"), PAIRS)
def test_a_typical_row_is_one_that_exists(make, name, source):
    formula = f"y ~ x + {source} + {name}"
    model, result = make(formula, DATA), smf.logit(formula, DATA).fit(disp=0)
    usual = DATA.age.mean() if source == "age" else DATA[source].mode()[0]
    want = result.predict(pd.DataFrame({"x": [1], source: usual, name: 0}))
    assert_allclose(gr.predictions(model, {"x": 1}).estimate, want, rtol=1e-5)
    assert name == "screened" or re.search(f"{name} (set )?to 0", str(gr.describe(model, "x")))
    assert np.isfinite(gr.slopes(model, "x").estimate[0])


@pytest.mark.parametrize(("name", "source"), PAIRS)
@pytest.mark.parametrize("covariates", ["typical", "observed"])
def test_a_row_that_cannot_exist_is_refused_with_advice_that_works(name, source, covariates):
    model = gr.fit(f"y ~ {source} + {name}", DATA, "logistic", ci="delta")
    with pytest.raises(gr.GlmReportError, match=f"'{name}' is always 0 where '{source}'") as error:
        gr.contrasts(model, name, covariates=covariates)
    at, term = re.search(r"or at=(.*), or write (.*) in the formula", str(error.value)).groups()
    want = gr.contrasts(model, name, at=eval(at), covariates=covariates)
    ends = [want["from"][0], want["to"][0]] if covariates == "typical" else None
    written = gr.fit(f"y ~ {source} + {term}", DATA, "logistic", ci="delta")
    assert written.loglik == pytest.approx(model.loglik)
    assert not written.design.zeros
    got = gr.contrasts(written, name, ends, at=eval(at), covariates=covariates)
    assert_allclose(got.estimate, want.estimate, rtol=1e-5)


def test_a_slope_may_touch_the_threshold():
    result = smf.ols("x ~ age + screened", DATA).fit()
    assert_allclose(gr.slopes(result, "age").estimate, result.params["age"], rtol=1e-6)


def test_what_is_only_rare_is_not_ruled_out():
    data = DATA.assign(
        retired=RNG.binomial(1, expit((DATA.age - 64) / 3)),
        children=RNG.poisson(((DATA.age - 17) / 20).clip(upper=2)),
        falls=RNG.poisson(0.01 + 0.5 * DATA.smoker),
        site=DATA.index % 10,
        funding=(DATA.index % 10 > 4) * RNG.gamma(2, size=500),
    )
    model = gr.fit(
        "x ~ age + retired + children + smoker + falls + C(site) + funding", data, "linear"
    )
    assert not model.design.zeros


@pytest.mark.parametrize("years", [RNG.uniform(1, 9, 500), RNG.integers(1, 7, 500)])
def test_an_exposure_is_not_set_without_a_predictor_that_follows_it(years):
    data = DATA.assign(years=years, log_years=np.log(years))
    model = gr.fit("cigs ~ x + log_years", data, "poisson", exposure="years", ci="delta")
    result = smf.poisson("cigs ~ x + log_years", data, exposure=data.years).fit(disp=0)
    with pytest.raises(gr.GlmReportError, match="'log_years' changes with the exposure 'years'"):
        gr.predictions(model, {"years": 5})
    row = {"x": 0, "log_years": np.log(5)}
    rate = result.predict(pd.DataFrame([row]), exposure=[1])
    assert_allclose(gr.predictions(model, row).estimate, rate, rtol=1e-5)
    assert_allclose(gr.predictions(model, row | {"years": 5}).estimate, 5 * rate, rtol=1e-5)
