"""Every supported statsmodels model, against its own predictions and standard errors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.miscmodels.ordinal_model import OrderedModel

import glmreport as gr
from tests.helpers import sweep
from tests.samples import study
from tests.test_reference import CASES, compare, data_of

F, L = sm.families, sm.families.links
DATA = study().assign(share=lambda d: d.hits / d.tries)
GAPS = DATA.assign(x=DATA.x.mask(DATA.index % 41 == 3))
QUIET, LONGER = {"disp": 0}, {"disp": 0, "maxiter": 500}
# The model's class, its outcome, its own arguments (text names a column), and those of its fit.
MODELS = {
    "ols": (sm.OLS, "score", {}, {}),
    "ols-binary": (sm.OLS, "event", {}, {"cov_type": "HC1"}),
    "gaussian": (sm.GLM, "score", {}, {}),
    "binomial": (sm.GLM, "event", {"family": F.Binomial()}, {}),
    "binomial-probit": (sm.GLM, "event", {"family": F.Binomial(L.Probit())}, {}),
    "binomial-cloglog": (sm.GLM, "event", {"family": F.Binomial(L.CLogLog())}, {}),
    "binomial-log": (sm.GLM, "rare", {"family": F.Binomial(L.Log())}, {}),
    "binomial-shares": (sm.GLM, "share", {"family": F.Binomial(), "var_weights": "tries"}, {}),
    "poisson": (sm.GLM, "count", {"family": F.Poisson(), "exposure": "years"}, {}),
    "poisson-sqrt": (sm.GLM, "count", {"family": F.Poisson(L.Sqrt())}, {}),
    "poisson-identity": (sm.GLM, "count", {"family": F.Poisson(L.Identity())}, {}),
    "quasi-poisson": (sm.GLM, "spread", {"family": F.Poisson()}, {"scale": "X2"}),
    "modified-poisson": (sm.GLM, "rare", {"family": F.Poisson()}, {"cov_type": "HC0"}),
    "fixed-alpha": (sm.GLM, "spread", {"family": F.NegativeBinomial(alpha=0.4)}, {}),
    "gamma": (sm.GLM, "amount", {"family": F.Gamma()}, {}),
    "gamma-log": (sm.GLM, "amount", {"family": F.Gamma(L.Log())}, {}),
    "gamma-identity": (sm.GLM, "amount", {"family": F.Gamma(L.Identity())}, {}),
    "Logit": (sm.Logit, "event", {}, QUIET),
    "Probit": (sm.Probit, "event", {}, QUIET),
    "Poisson": (sm.Poisson, "count", {"exposure": "years"}, QUIET),
    "NegativeBinomial": (sm.NegativeBinomial, "spread", {"exposure": "years"}, QUIET),
    "NegativeBinomialP": (sm.NegativeBinomialP, "spread", {}, QUIET),
    "MNLogit": (sm.MNLogit, "rating", {}, QUIET),
    "OrderedModel": (OrderedModel, "grade", {}, QUIET | {"method": "bfgs"}),
    "OrderedModel-logit": (OrderedModel, "rating", {"distr": "logit"}, LONGER | {"method": "bfgs"}),
    "ZeroInflatedPoisson": (sm.ZeroInflatedPoisson, "zeros", {}, LONGER),
    "ZeroInflatedNegativeBinomialP": (sm.ZeroInflatedNegativeBinomialP, "zeros", {}, LONGER),
    "HurdleCountModel": (HurdleCountModel, "zeros", {}, LONGER),
    "HurdleCountModel-negbin": (HurdleCountModel, "zeros", {"dist": "negbin"}, LONGER),
    "GEE": (sm.GEE, "event", {"groups": "site", "family": F.Binomial()}, {}),
    "GEE-gaussian": (
        sm.GEE,
        "score",
        {"groups": "site", "cov_struct": sm.cov_struct.Exchangeable},
        {},
    ),
    "GEE-poisson": (
        sm.GEE,
        "count",
        {
            "groups": "site",
            "family": F.Poisson(),
            "exposure": "years",
            "cov_struct": sm.cov_struct.Exchangeable,
        },
        {},
    ),
    "MixedLM": (sm.MixedLM, "score", {"groups": "site"}, {}),
}


def fitted(name, route, data=DATA):
    kind, outcome, given, options = MODELS[name]
    own = {key: value() if isinstance(value, type) else value for key, value in given.items()}
    own |= {k: data[v] for k, v in given.items() if isinstance(v, str) and v in data}
    if route == "formula":
        return kind.from_formula(f"{outcome} ~ x * t + g", data=data, missing="drop", **own).fit(
            **options
        )
    columns = data[["x", "t"]].assign(xt=data.x * data.t, b=data.g == "b", c=data.g == "c")
    exog = columns.astype(float) if kind is OrderedModel else sm.add_constant(columns.astype(float))
    if route == "arrays":
        own = {k: v.to_numpy() if isinstance(v, pd.Series) else v for k, v in own.items()}
        endog = data.rating if outcome == "grade" else data[outcome]
        return kind(endog.to_numpy(), exog.to_numpy(), **own).fit(**options)
    return kind(data[outcome], exog, missing="drop", **own).fit(**options)


def check(name, result, rows):
    """`rows` are the rows that were used."""
    model = gr.wrap(result, ci="delta")
    got, width = gr.coefficients(model), result.model.exog.shape[1]
    params, errors = (np.asarray(v).ravel(order="F") for v in (result.params, result.bse))
    start = len(got) - width if name.startswith(("Zero", "Hurdle")) else 0
    order = np.roll(np.arange(len(got)), -start)  # statsmodels has the zero part first
    assert model.n == len(rows)
    assert got.estimate.tolist() == params[order].tolist()
    if not name.startswith("Zero"):  # whose own standard errors are wrong
        assert_allclose(got.std_error, errors[order], rtol=1e-4)
    means = np.asarray(result.model.predict(np.asarray(result.params))).reshape(len(rows), -1)
    if name == "MixedLM":
        means = (result.model.exog @ np.asarray(result.fe_params))[:, None]
    # A fitted row's value, by setting every variable, and the mean of them all.
    at = {n: model.design.frame[n].iloc[4] for n in model.design.variables}
    assert_allclose(gr.predictions(model, at).estimate, means[4], rtol=1e-6)
    per_unit = means / (rows[["years"]].to_numpy() if "exposure" in MODELS[name][2] else 1)
    average = gr.predictions(model, covariates="observed").estimate
    assert_allclose(average, per_unit.mean(axis=0), rtol=1e-6)
    return model


@pytest.mark.parametrize("name", MODELS)
def test_with_a_formula_and_missing_rows(engine, name):
    model = check(name, fitted(name, "formula", GAPS), GAPS.dropna())
    assert set(model.predictors) == {"x", "t", "g"}
    assert model.excluded == (None if name == "MixedLM" else 8)  # which keeps no trace of them


@pytest.mark.parametrize("name", MODELS)
def test_from_a_frame(name):
    model = check(name, fitted(name, "frame"), DATA)
    assert model.predictors == ("x", "t", "b", "c")


@pytest.mark.parametrize("name", MODELS)
def test_from_arrays(name):
    assert len(check(name, fitted(name, "arrays"), DATA).predictors) == 4


@pytest.mark.parametrize("name", sweep(MODELS, "ols", "Logit", "GEE", "MixedLM"))
def test_every_kind_of_interval(name):
    result = fitted(name, "formula")
    delta = gr.contrasts(gr.wrap(result, ci="delta"), "x")
    for ci in ("auto", "simulation") if name == "MixedLM" else ("auto", "simulation", "bootstrap"):
        got = gr.contrasts(gr.wrap(result, ci=ci, draws=200), "x")
        assert_allclose(got.estimate, delta.estimate)
        assert ((got.conf_low < got.estimate) & (got.estimate < got.conf_high)).all()
        # Resampling does not assume the model's variance, which is wrong for some of these.
        ratio = got.std_error / delta.std_error
        assert ratio.between(*((0.8, 1.25) if ci == "simulation" else (0.5, 2))).all()


@pytest.mark.parametrize("name", ["binomial", "poisson", "gamma", "quasi-poisson"])
def test_standard_errors_of_predictions(name):
    result, at = fitted(name, "formula"), {"x": [1.0], "t": [1], "g": ["c"]}
    want = result.get_prediction(pd.DataFrame(at)).summary_frame()
    got = gr.predictions(gr.wrap(result, ci="delta"), at)
    assert_allclose(got[["estimate", "std_error"]], want[["mean", "mean_se"]], rtol=1e-5)


def test_two_column_binomial(engine):
    result = smf.glm("hits + misses ~ x", GAPS, family=F.Binomial()).fit()
    model = gr.wrap(result, ci="delta")
    assert_allclose(gr.coefficients(model).std_error, result.bse, rtol=1e-6)
    assert_allclose(
        gr.predictions(model, {"x": 1}).estimate, result.predict(pd.DataFrame({"x": [1]}))
    )


def test_a_log_outcome_gives_geometric_means(engine):
    got = gr.predictions(smf.ols("np.log(amount) ~ t", DATA).fit(), {"t": [0, 1]})
    assert_allclose(got.estimate, np.exp(np.log(DATA.amount).groupby(DATA.t).mean()))


def test_categories_keep_the_users_values(engine):
    ordinal = ["poor", "fair", "good", "great"]
    for route in ("formula", "frame"):
        assert gr.predictions(fitted("OrderedModel", route)).category.tolist() == ordinal
    shares = DATA.choice.value_counts(normalize=True).sort_index()
    exog = sm.add_constant(DATA.x)
    for model in sm.MNLogit(DATA.choice, exog), sm.MNLogit(pd.get_dummies(DATA.choice) * 1, exog):
        got = gr.predictions(model.fit(disp=0), covariates="observed")
        assert got.category.tolist() == shares.index.tolist()
        assert_allclose(got.estimate, shares)


@pytest.mark.parametrize("route", ["formula", "frame"])
def test_both_parts_of_a_zero_inflated_model_move(engine, route):
    zero = sm.add_constant(DATA[["x", "years"]])
    if route == "formula":
        model = sm.ZeroInflatedPoisson.from_formula("zeros ~ x", DATA, exog_infl=zero)
    else:
        zero = zero.assign(x2=DATA.x**2)
        model = sm.ZeroInflatedPoisson(DATA.zeros, sm.add_constant(DATA.x), exog_infl=zero)
    result, x = model.fit(**LONGER), np.array([-1.0, 2.0])
    rows = np.column_stack([[1, 1], x, [DATA.years.mean()] * 2, x**2])
    want = model.predict(result.params.to_numpy(), rows[:, :2], rows[:, : zero.shape[1]])
    assert_allclose(gr.predictions(result, {"x": x}).estimate, want)


def test_columns_made_by_hand_move_together():
    sign, other = 2 * DATA.t - 1, np.where(DATA.g == "b", 1, -1)
    columns = {
        "x3": DATA.x**3,
        "x": DATA.x,
        "x2": DATA.x**2,
        "s": sign,
        "o": other,
        "so": sign * other,
    }
    result = sm.Logit(DATA.event, sm.add_constant(pd.DataFrame(columns))).fit(disp=0)
    got = gr.predictions(result, {"x": 2, "s": -1, "o": 1}).estimate
    assert_allclose(got, result.predict([[1, 8, 2, 4, -1, 1, -1]]))


@pytest.mark.parametrize("covariates", ["typical", "observed"])
def test_a_dummy_made_by_hand_is_compared_with_the_reference(covariates):
    data = DATA.assign(g=DATA.g.mask(DATA.index < 100, "b"))
    dummies = sm.add_constant(pd.get_dummies(data.g, drop_first=True, dtype=float))
    result, means = sm.OLS(data.score, dummies).fit(), data.groupby("g").score.mean()
    assert_allclose(gr.contrasts(result, "c", covariates=covariates).estimate, means.c - means.a)
    with pytest.raises(gr.GlmReportError, match="never both 1"):
        gr.predictions(result, {"b": 1, "c": 1}, covariates=covariates)
    with pytest.raises(gr.GlmReportError, match="no reference level"):
        gr.wrap(sm.OLS(data.score, pd.get_dummies(data.g, dtype=float)).fit())


def test_a_bare_result_has_one_set_of_draws():
    result = fitted("Logit", "formula")
    pd.testing.assert_frame_equal(gr.slopes(result, "x"), gr.slopes(gr.wrap(result), "x"))
    margins = smf.logit("event ~ x + t", DATA).fit(disp=0)
    got, want = gr.slopes(gr.wrap(margins, ci="delta"), "x"), margins.get_margeff()
    assert_allclose(
        got.loc[0, ["estimate", "std_error"]], [want.margeff[0], want.margeff_se[0]], rtol=1e-5
    )


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("linear_ccard_hc1", sm.OLS, {"cov_type": "HC1"}),
        ("logistic_anes96", sm.Logit, QUIET),
        ("logistic_fair", sm.Logit, QUIET),
        ("probit_spector", sm.Probit, QUIET),
        ("multinomial_anes96", sm.MNLogit, QUIET),
    ],
)
def test_matches_r(engine, name, kind, options):
    (case,) = (case for case in CASES if case["id"] == name)
    model = gr.wrap(
        kind.from_formula(case["fit"]["formula"], data_of(case)).fit(**options), ci="delta"
    )
    for block in case["predictions"]:
        compare(gr.predictions(model, **block["args"]), block["rows"], case)
    for block in case["contrasts"]:
        compare(gr.contrasts(model, **block["args"]), block["rows"], case)


def test_alpha_at_zero_is_accepted(engine):
    data = DATA.assign(y=np.random.default_rng(0).binomial(6, 0.5, len(DATA)))
    got = gr.predictions(smf.negativebinomial("y ~ t", data).fit(**LONGER), {"t": [0, 1]})
    assert_allclose(got.estimate, data.groupby("t").y.mean(), rtol=1e-3)
    assert got.std_error.between(0.05, 0.2).all()
