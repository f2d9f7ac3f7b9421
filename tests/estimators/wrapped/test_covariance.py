"""A result's own covariance is kept under its true name, unless it is known to be wrong."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_hess

import glmreport as gr
from tests.samples import study

DATA = study()
POISSON = sm.families.Poisson()
MODELS = {
    "OLS": lambda **k: smf.ols("score ~ x + t", DATA).fit(**k),
    "GLM": lambda **k: smf.glm("spread ~ x + t", DATA, family=POISSON).fit(**k),
    "Logit": lambda **k: smf.logit("event ~ x + t", DATA).fit(disp=0, **k),
    "NegativeBinomial": lambda **k: smf.negativebinomial("spread ~ x + t", DATA).fit(disp=0, **k),
    "MNLogit": lambda **k: smf.mnlogit("rating ~ x + t", DATA).fit(disp=0, **k),
    "OrderedModel": lambda **k: OrderedModel(DATA.rating, DATA[["x", "t"]]).fit(
        method="bfgs", disp=0, **k
    ),
}
CLUSTER = {"cov_type": "cluster", "cov_kwds": {"groups": DATA.site}}
HAC = {"cov_type": "HAC", "cov_kwds": {"maxlags": 3}}
TWO_WAY = {"cov_type": "cluster", "cov_kwds": {"groups": np.c_[DATA.site, DATA.index // 2]}}


def errors(model):
    return gr.coefficients(model).std_error.to_numpy()


def kind(model):
    return model.inference.covariance.kind


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    ("options", "called"),
    [
        ({"cov_type": "HC0"}, "HC0"),
        (CLUSTER, "cluster"),
        (HAC, "HAC"),
        (TWO_WAY, "two-way cluster"),
    ],
)
def test_a_robust_covariance_is_kept(name, options, called):
    result = MODELS[name](**options)
    for ci in ("delta", "auto"):
        model = gr.wrap(result, ci=ci)
        got = errors(model)
        assert_allclose(got, np.asarray(result.bse).ravel(order="F")[: len(got)], rtol=1e-5)
        assert kind(model) == called
    assert kind(gr.wrap(result, ci="simulation", draws=100)) == called


def test_clusters_are_found_and_used_by_default(engine):
    model = gr.wrap(MODELS["Logit"](**CLUSTER))
    assert model.settings.cluster == "site"
    assert kind(model) == "cluster"
    assert "cluster-robust standard errors for 30 sites" in str(gr.describe_method(model))


MANY_CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": DATA.index // 3}}
F, L = sm.families, sm.families.links
GLMS = {
    "linear": ("score", F.Gaussian()),
    "linear probability": ("event", F.Gaussian()),
    "logistic": ("event", F.Binomial()),
    "trials": ("hits + misses", F.Binomial()),
    "probit": ("event", F.Binomial(L.Probit())),
    "poisson": ("spread", F.Poisson()),
    "binary poisson": ("event", F.Poisson()),
    "negative binomial": ("spread", F.NegativeBinomial(alpha=0.3)),
    "gamma": ("amount", F.Gamma(L.Log())),
}


@pytest.mark.parametrize("name", GLMS)
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (MANY_CLUSTERS, "cluster-robust standard errors for 100 clusters"),
        ({"scale": 2.5}, "a scale fixed at 2.5"),
    ],
)
def test_clusters_and_a_fixed_scale_are_kept_and_named_in_every_family(name, options, words):
    outcome, family = GLMS[name]
    result = smf.glm(f"{outcome} ~ x + t", DATA, family=family).fit(**options)
    assert_allclose(errors(result), result.bse, rtol=1e-5)
    assert words in str(gr.describe_method(result))


def test_other_scales_are_kept_and_named():
    gamma = smf.glm("amount ~ x", DATA, family=GLMS["gamma"][1])
    results = {
        "a scale fixed at 4": MODELS["OLS"](cov_type="fixed scale", cov_kwds={"scale": 4}),
        "a scale fixed at 1": gamma.fit(scale=1.0),
        "scaled by the deviance": gamma.fit(scale="dev"),
        "a scale fixed at 3": smf.gee("count ~ x", "site", DATA, family=POISSON).fit(
            cov_type="naive", scale=3.0
        ),
    }
    assert gr.wrap(gamma.fit(), draws=100).inference.method == "bootstrap"
    for words, result in results.items():
        assert_allclose(errors(result), result.bse, rtol=1e-5)
        assert words in str(gr.describe_method(result))


def test_a_covariance_that_stands_in_for_a_wrong_one_is_named():
    model = sm.ZeroInflatedPoisson(DATA.zeros, sm.add_constant(DATA.x))
    text = str(gr.describe_method(model.fit(disp=0, maxiter=200, **MANY_CLUSTERS)))
    assert "cluster-robust standard errors for 100 clusters" in text
    assert "We recomputed this covariance" in text
    assert "recomputed" not in str(gr.describe_method(MODELS["GLM"](**CLUSTER)))


@pytest.mark.parametrize("name", ["Independence", "Exchangeable"])
def test_a_working_correlation_is_named(name):
    structure = getattr(sm.cov_struct, name)()
    result = smf.gee("count ~ x", "site", DATA, family=POISSON, cov_struct=structure).fit()
    assert f"with an {name.lower()} working correlation." in str(gr.describe_method(result))


def test_a_gee_that_stopped_early_is_refused():
    model = smf.gee(
        "count ~ x", "site", DATA, family=POISSON, cov_struct=sm.cov_struct.Exchangeable()
    )
    with pytest.raises(gr.GlmReportError, match="GEE did not converge"):
        gr.wrap(model.fit(maxiter=1, start_params=np.array([1.0, 0.0])))


@pytest.mark.parametrize("options", [HAC, TWO_WAY])
def test_rows_are_not_resampled_when_they_are_dependent(options):
    with pytest.raises(gr.GlmReportError, match="ignore the dependence"):
        gr.wrap(MODELS["OLS"](**options), ci="bootstrap")


def test_p_values_follow_the_results_own_distribution():
    plain = MODELS["OLS"]()
    for result in plain, plain.get_robustcov_results("hc2"), MODELS["OLS"](use_t=True, **CLUSTER):
        got = gr.coefficients(gr.wrap(result, ci="delta"))
        assert_allclose(got.p_value, result.pvalues, rtol=1e-5)


@pytest.mark.parametrize("stated", ["HC1", "HC3"])
def test_glm_calls_hc0_by_other_names(stated):
    assert kind(gr.wrap(MODELS["OLS"](cov_type=stated))) == stated
    wrapped, hc0 = gr.wrap(MODELS["GLM"](cov_type=stated)), MODELS["GLM"](cov_type="HC0")
    assert kind(wrapped) == "HC0"
    assert_allclose(errors(wrapped), hc0.bse)
    x, leverage = hc0.model.exog, MODELS["GLM"]().get_hat_matrix_diag()
    inflation = 300 / 297 if stated == "HC1" else 1 / (1 - leverage) ** 2
    bread = np.linalg.inv((x.T * hc0.mu) @ x)
    meat = (x.T * (hc0.model.endog - hc0.mu) ** 2 * inflation) @ x
    ours = gr.fit("spread ~ x + t", DATA, "poisson", robust=stated)
    assert_allclose(errors(ours), np.sqrt(np.diag(bread @ meat @ bread)), rtol=1e-5)


@pytest.mark.parametrize(
    ("stated", "called"),
    [("robust", "GEE"), ("naive", "model"), ("bias_reduced", "bias-reduced GEE")],
)
def test_gee_covariances(stated, called):
    structure = sm.cov_struct.Exchangeable()
    result = smf.gee("count ~ x", "site", DATA, family=POISSON, cov_struct=structure).fit(
        cov_type=stated
    )
    model = gr.wrap(result)
    assert kind(model) == called
    assert_allclose(errors(model), result.standard_errors(stated), rtol=1e-6)
    with pytest.raises(gr.GlmReportError, match="its own groups"):
        gr.wrap(result, cluster="g")


def test_zero_inflated_errors_come_from_the_whole_hessian():
    exog = sm.add_constant(DATA.x)
    model = sm.ZeroInflatedPoisson(DATA.zeros, exog, exog_infl=exog)
    result = model.fit(disp=0, maxiter=200)
    bread = np.linalg.inv(-approx_hess(result.params.to_numpy(), model.loglike))
    scores = model.score_obs(result.params.to_numpy())
    for options, want in ({}, bread), ({"cov_type": "HC0"}, bread @ scores.T @ scores @ bread):
        got = errors(gr.wrap(model.fit(disp=0, maxiter=200, **options), ci="delta"))
        assert_allclose(got, np.roll(np.sqrt(np.diag(want)), 2), rtol=1e-4)
    with pytest.raises(gr.GlmReportError, match="HAC covariance is not right"):
        gr.wrap(model.fit(disp=0, maxiter=200, **HAC))


@pytest.mark.parametrize("weighted", [False, True])
def test_binomial_trials_get_pearsons_dispersion(engine, weighted):
    formula = "I(hits / tries) ~ x" if weighted else "hits + misses ~ x"
    weights = {"var_weights": DATA.tries} if weighted else {}
    model = smf.glm(formula, DATA, family=sm.families.Binomial(), **weights)
    plain = model.fit()
    variance = DATA.tries * plain.mu * (1 - plain.mu)
    dispersion = ((DATA.hits - DATA.tries * plain.mu) ** 2 / variance).sum() / 298
    want = plain.bse * np.sqrt(dispersion)
    assert_allclose(errors(gr.wrap(model.fit(scale="X2"), ci="delta")), want, rtol=1e-5)


@pytest.mark.parametrize("clustered", [False, True])
def test_a_sandwich_with_frequency_weights_is_that_of_the_expanded_data(clustered):
    def result(data, **weights):
        options = (
            {"cov_type": "cluster", "cov_kwds": {"groups": data.site}}
            if clustered
            else {"cov_type": "HC0"}
        )
        return smf.glm("spread ~ x", data, family=POISSON, **weights).fit(**options)

    weights = DATA.index % 3 + 1
    got = errors(gr.wrap(result(DATA, freq_weights=weights), ci="delta"))
    assert_allclose(got, result(DATA.loc[DATA.index.repeat(weights)]).bse, rtol=1e-5)


def test_cluster_takes_a_column_or_values(engine):
    data = DATA.assign(x=DATA.x.mask(DATA.index < 5))
    result, used = smf.logit("event ~ x", data).fit(disp=0), data.dropna()
    want = smf.logit("event ~ x", used).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": used.site}
    )
    for cluster in "site", data.site, used.site.to_numpy() + 100:
        assert_allclose(errors(gr.wrap(result, cluster=cluster, ci="delta")), want.bse, rtol=1e-6)
    with pytest.raises(gr.GlmReportError, match="7 values"):
        gr.wrap(result, cluster=range(7))
