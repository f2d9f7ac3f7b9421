"""Predictions and their intervals do not depend on the origin or unit of any variable."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr
from glmreport.estimands.checks import checks_of
from glmreport.estimands.link_curves import link_curves
from glmreport.estimands.scenario import Scenario
from glmreport.spec import Spec
from tests.helpers import sweep
from tests.samples import FAMILIES, study
from tests.samples import MODELS as CASES

PLAIN = study(400).assign(wave=lambda d: d.index // 30 % 6.0, income=lambda d: d.age / 40)
AWKWARD = PLAIN.assign(wave=PLAIN.wave + 2015, income=PLAIN.income * 1e9, x=PLAIN.x * 1e-8)
TERMS = "wave + I(wave**2) + income + x"
MODELS = {
    family: (CASES[family].formula(TERMS), family, CASES[family].options) for family in FAMILIES
} | {
    "robust": (f"event ~ {TERMS}", "probit", {"robust": "HC3"}),
    "clustered": (f"spread ~ {TERMS}", "poisson", {"cluster": "site"}),
    "inverse link": (f"amount ~ {TERMS}", "gamma", {"link": "inverse"}),
}
MULTILEVEL = {
    f"{family} ({effects})": (f"{outcome} ~ {TERMS} + ({effects} | site)", family, {})
    for family, outcome in {"linear": "score", "logistic": "event", "poisson": "spread"}.items()
    for effects in ("1", "wave", "x")
}
COLUMNS = ["estimate", "std_error", "conf_low", "conf_high"]


@cache
def fits(name):
    formula, family, settings = (MODELS | MULTILEVEL)[name]
    return [gr.fit(formula, data, family, draws=80, **settings) for data in (PLAIN, AWKWARD)]


def assert_same_predictions(plain, awkward, within=2e-3, factor=1.0, shift=0.0, origin=2015):
    """`within` is in standard errors."""
    for covariates in ("typical", "observed"):
        want = gr.predictions(plain, {"wave": [0, 2]}, covariates=covariates)[COLUMNS]
        got = gr.predictions(awkward, {"wave": [origin, origin + 2]}, covariates=covariates)
        got = (got[COLUMNS] - [shift, 0, shift, shift]) / factor
        assert_allclose((got - want).div(want.std_error, axis=0), 0, atol=within)


@pytest.mark.parametrize("ci", sweep(["auto", "delta", "simulation", "bootstrap"], "auto", "delta"))
@pytest.mark.parametrize("name", MODELS)
def test_a_single_level_model(name, ci):
    assert_same_predictions(*(gr.wrap(model, ci=ci) for model in fits(name)))


@pytest.mark.parametrize("ci", ["auto", "delta", "simulation"])
@pytest.mark.parametrize("name", MULTILEVEL)
def test_a_multilevel_model(name, ci):
    assert_same_predictions(*(gr.wrap(model, ci=ci) for model in fits(name)))


@pytest.mark.parametrize("name", MODELS | MULTILEVEL)
def test_the_checks(name):
    want, got = (checks_of(gr.wrap(model, ci="delta")) for model in fits(name))
    assert [(c.name, c.passed) for c in got] == [(c.name, c.passed) for c in want]
    # The SD of the intercepts is that at an origin, which has moved.
    for one, other in zip(got, want, strict=True):
        if one.name != "random effects":
            assert_allclose([one.value, one.p_value], [other.value, other.p_value], rtol=1e-4)


@pytest.mark.parametrize("ci", ["delta", "simulation", "bootstrap"])
@pytest.mark.parametrize("family", ["linear", "logistic", "ordinal"])
def test_a_cubic_in_calendar_years(family, ci):
    data = PLAIN.assign(wave=PLAIN.index % 30.0)
    formula = f"{FAMILIES[family][0]} ~ wave + I(wave**2) + I(wave**3)"
    frames = data, data.assign(wave=data.wave + 2015)
    assert_same_predictions(*(gr.fit(formula, d, family, ci=ci, draws=80) for d in frames))


@pytest.mark.parametrize("ci", ["auto", "delta", "simulation"])
@pytest.mark.parametrize(
    ("formula", "family", "link", "factor", "shift"),
    [
        *[
            (f"score ~ wave + x{effects}", "linear", None, factor, shift)
            for effects in ("", " + (x | site)")
            for factor, shift in ((1e12, 0), (1e-12, 0), (1, 1e9))
        ],
        *[
            ("amount ~ wave + x", "gamma", link, factor, 0)
            for link in ("log", "inverse", "identity")
            for factor in (1e12, 1e-12)
        ],
        *[("spread ~ wave + x", "quasi-poisson", None, factor, 0) for factor in (1e12, 1e-12)],
    ],
)
def test_the_outcome_s_unit(formula, family, link, factor, shift, ci):
    outcome = formula.split()[0]
    frames = PLAIN, PLAIN.assign(**{outcome: PLAIN[outcome] * factor + shift})
    models = [gr.fit(formula, data, family, link=link, ci=ci, draws=80) for data in frames]
    assert_same_predictions(*models, factor=factor, shift=shift, origin=0)


SQUARE, F = "wave + I(wave**2)", sm.families
CLUSTER = {"cov_type": "cluster", "cov_kwds": {"groups": PLAIN.site}}


def gee(data, **options):
    structure = sm.cov_struct.Exchangeable()
    model = smf.gee(f"score ~ {SQUARE}", "site", data, cov_struct=structure)
    return model.fit(**options)


RESULTS = {
    "OLS": lambda d: smf.ols(f"score ~ {SQUARE}", d).fit(),
    "HC2": lambda d: smf.ols(f"score ~ {SQUARE}", d).fit(cov_type="HC2"),
    "cluster": lambda d: smf.ols(f"score ~ {SQUARE}", d).fit(**CLUSTER),
    "two-way": lambda d: smf.ols(f"score ~ {SQUARE}", d).fit(
        cov_type="cluster", cov_kwds={"groups": np.c_[d.site, d.index // 2]}
    ),
    "HAC": lambda d: smf.ols(f"score ~ {SQUARE}", d).fit(cov_type="HAC", cov_kwds={"maxlags": 3}),
    "gamma": lambda d: smf.glm(f"amount ~ {SQUARE}", d, family=F.Gamma(F.links.Log())).fit(),
    "fixed scale": lambda d: smf.glm(f"spread ~ {SQUARE}", d, family=F.Poisson()).fit(scale=2.5),
    "clustered GLM": lambda d: smf.glm(f"spread ~ {SQUARE}", d, family=F.Poisson()).fit(**CLUSTER),
    "GEE": gee,
    "naive GEE": lambda d: gee(d, cov_type="naive"),
    "bias-reduced GEE": lambda d: gee(d, cov_type="bias_reduced"),
    "MixedLM": lambda d: smf.mixedlm(f"score ~ {SQUARE}", d[d.t == 0], groups="site").fit(),
}


@pytest.mark.filterwarnings("ignore:::statsmodels", "ignore:Iteration limit")
@pytest.mark.parametrize("name", RESULTS)
def test_a_wrapped_result(name):
    results = [RESULTS[name](data) for data in (PLAIN, AWKWARD)]
    for ci in ("auto", "delta", "simulation"):
        assert_same_predictions(*(gr.wrap(result, ci=ci, draws=80) for result in results))


def test_an_ordinal_link_curve_is_drawn_where_its_thresholds_are():
    spans = []
    for data in (PLAIN, PLAIN.assign(x=PLAIN.x + 2015)):
        model = gr.fit("rating ~ x", data, "ordinal", ci="delta")
        spans.append(link_curves(Scenario.of(model, Spec())).curves[0].values)
    assert_allclose(*spans, atol=1e-8)
