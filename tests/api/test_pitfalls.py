"""Small inputs on which other tools give a wrong number, through both `fit` and `wrap`."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit
from statsmodels.formula import options
from statsmodels.miscmodels.ordinal_model import OrderedModel

import glmreport as gr
from tests.samples import data_a, study

GLM_FAMILIES = {"logistic": sm.families.Binomial, "poisson": sm.families.Poisson}
BOTH = {"t": [0, 1]}


@pytest.fixture(params=["fit", "patsy", "formulaic"])
def make(request, monkeypatch):
    """Make a model with `fit`, or by wrapping a GLM from either formula engine."""

    def made(formula, data, family="logistic", ci="delta", cluster=None, **columns):
        if request.param == "fit":
            return gr.fit(formula, data, family, ci=ci, cluster=cluster, **columns)
        arrays = {role: data[name] for role, name in columns.items()}
        result = smf.glm(formula, data, family=GLM_FAMILIES[family](), **arrays).fit()
        return gr.wrap(result, ci=ci, cluster=cluster)

    if request.param != "fit":
        monkeypatch.setattr(options, "formula_engine", request.param)
    return made


def estimates(model, at=BOTH, **settings):
    return gr.predictions(model, at, **settings).estimate.to_numpy()


def test_data_a(make):
    model = make("y ~ t", data_a())
    slope = gr.coefficients(model).iloc[1]
    odds = np.exp(slope[["estimate", "conf_low", "conf_high"]].astype(float))
    assert (*odds.round(2), round(slope.p_value, 3)) == (6, 0.81, 44.35, 0.079)
    assert_allclose(gr.contrasts(model, "t").estimate, 0.4)
    assert_allclose(gr.contrasts(model, "t", scale="ratio").estimate, 3)
    limits = gr.predictions(model, {"t": 0})[["conf_low", "conf_high"]]
    assert limits.round(2).to_numpy().tolist() == [[0.05, 0.54]]


@pytest.mark.parametrize("values", [(False, True), ("no", "yes"), ("no", "Yes"), (1, 2)])
def test_fit_models_the_last_value(values):
    data = data_a().assign(y=lambda d: [values[y] for y in d.y])
    model = gr.fit("y ~ t", data, "logistic")
    assert model.response.categories == values
    assert_allclose(estimates(model), [0.2, 0.6])
    assert_allclose(estimates(gr.fit("y ~ t", data, "logistic", event=values[0])), [0.8, 0.4])


@pytest.mark.parametrize("values", [(False, True), ("no", "yes")])
def test_wrap_names_the_event_that_was_modelled(engine, values):
    data = data_a().assign(y=lambda d: [values[y] for y in d.y])
    result = smf.glm("y ~ t", data, family=sm.families.Binomial()).fit()
    model = gr.wrap(result)
    assert_allclose(estimates(model), result.predict(pd.DataFrame(BOTH)))
    assert_allclose(
        estimates(model), (data.y == model.response.categories[1]).groupby(data.t).mean()
    )


def test_wrap_refuses_an_outcome_coded_1_and_2(engine):
    result = smf.glm("y ~ t", data_a().eval("y = y + 1"), family=sm.families.Binomial()).fit()
    with pytest.raises(gr.GlmReportError, match="coded 0 and 1"):
        gr.wrap(result)


@pytest.mark.parametrize("covariates", ["typical", "observed"])
def test_exposure_is_1_unless_named(make, covariates):
    data = pd.DataFrame({"t": [0, 0, 1, 1], "y": [2, 4, 6, 12], "years": [10, 20, 10, 20]})
    model = make("y ~ t", data, "poisson", exposure="years")
    assert_allclose(estimates(model, covariates=covariates), [0.2, 0.6])
    assert_allclose(estimates(model, BOTH | {"years": 15}, covariates=covariates), [3, 9])


def test_an_offset_is_held_or_averaged(make):
    data = data_a().assign(o=np.linspace(0, 2, 20) ** 2)
    b = smf.logit("y ~ t", data, offset=data.o).fit(disp=0).params.to_numpy()
    model, etas = make("y ~ t", data, offset="o"), np.cumsum(b)
    assert_allclose(estimates(model), expit(etas + data.o.mean()), rtol=1e-6)
    averages = [expit(eta + data.o).mean() for eta in etas]
    assert_allclose(estimates(model, covariates="observed"), averages, rtol=1e-6)


@pytest.mark.parametrize(
    "terms",
    [
        "g * t + x",
        "g / x",
        "bs(age, df=4)",
        "cr(age, df=4, constraints='center') + t",
        "standardize(age) * g",
        "center(age) + np.log(age)",
        "I(age - age.mean())",
        "I(x / x.max()) + I((age - np.mean(age)) ** 2)",
        "C(g, Treatment('b')) + C(t, Sum)",
        "I(age > age.median()) + I(g == 'b')",
        "0 + g + x",
    ],
)
def test_a_prediction_on_a_fitted_row_is_its_fitted_value(make, terms):
    data = study()
    model = make(f"event ~ {terms}", data)
    fitted = smf.glm(f"event ~ {terms}", data, family=sm.families.Binomial()).fit().fittedvalues
    for row in (0, 7):
        at = {name: [data[name][row], data[name][row + 1]] for name in model.predictors}
        assert estimates(model, at)[0] == pytest.approx(fitted[row], rel=1e-6)
        alone = {name: values[0] for name, values in at.items()}
        assert estimates(model, alone)[0] == pytest.approx(fitted[row], rel=1e-6)


def test_squares_and_products_made_by_hand_move_with_their_variables(make):
    data = study().eval("age2 = age ** 2").eval("both = age * t")
    model = make("event ~ age + age2 + C(t) + both", data)
    result = smf.logit("event ~ age * t + I(age ** 2)", data).fit(disp=0)
    want = result.predict(pd.DataFrame({"age": [25, 55], "t": 1}))
    assert_allclose(estimates(model, {"age": [25, 55], "t": 1}), want, rtol=1e-6)


def test_numbers_in_c_are_levels(make):
    y = [int(row < events) for events in (2, 5, 8) for row in range(10)]
    model = make("y ~ C(k)", pd.DataFrame({"k": np.repeat([1, 2, 4], 10), "y": y}))
    assert_allclose(estimates(model, {"k": [1, 2, 4]}), [0.2, 0.5, 0.8])
    assert_allclose(estimates(model, {}), 0.2)
    with pytest.raises(gr.GlmReportError, match=r"called 3\. Choose from 1, 2, 4"):
        estimates(model, {"k": 3})


def test_missing_rows_and_a_repeated_index_keep_clusters_in_line(make, request):
    clean = data_a().assign(id=np.arange(20) % 7)
    gaps = pd.DataFrame({"t": np.nan, "y": [1, 0, 1], "id": [0, 1, 9]})
    data = pd.concat([gaps[:2], clean[:9], gaps[2:], clean[9:]]).assign(empty=np.nan)
    if "formulaic" in request.node.name:  # under which statsmodels fails on a repeated index
        data = data.reset_index(drop=True)
    model = make("y ~ t", data, cluster="id")
    want = smf.logit("y ~ t", clean).fit(disp=0, cov_type="cluster", cov_kwds={"groups": clean.id})
    assert (model.n, model.excluded) == (20, 3)
    assert_allclose(estimates(model), [0.2, 0.6])
    assert_allclose(gr.coefficients(model).std_error, want.bse, rtol=1e-6)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_an_undefined_term_is_refused(make):
    data = data_a().assign(x=[-1, -2, *range(1, 19)])
    with pytest.raises(gr.GlmReportError, match=r"np\.log\(x\) .* 2 rows"):
        make("y ~ np.log(x)", data)


def test_an_unseen_level_is_refused(make):
    with pytest.raises(gr.GlmReportError, match="'a', 'b', 'c'"):
        estimates(make("event ~ g", study()), {"g": "d"})


def test_frequency_weights_are_the_expanded_data(make):
    data = study(60).assign(w=np.arange(60) % 4)
    weighted = make("event ~ x + g", data, ci="bootstrap", freq_weights="w")
    expanded = gr.fit("event ~ x + g", data.loc[data.index.repeat(data.w)], "logistic")
    assert weighted.n == expanded.n == 90
    for ci in ("delta", "bootstrap"):
        for covariates in ("typical", "observed"):
            got, want = (
                gr.predictions(gr.wrap(m, ci=ci, draws=100), {"x": 1}, covariates=covariates)
                for m in (weighted, expanded)
            )
            assert_allclose(got, want, rtol=1e-4)


def test_separation_names_the_empty_cell(make):
    with pytest.raises(gr.GlmReportError, match="t = 0, there are no events"):
        make("y ~ t", data_a().eval("y = y * t"))


def test_separated_resamples_are_never_dropped_silently(make):
    automatic = make("y ~ t", data_a(), ci="auto")
    assert_allclose(
        gr.coefficients(automatic).std_error[1], np.sqrt(1 / 2 + 1 / 8 + 1 / 6 + 1 / 4), rtol=1e-5
    )
    with pytest.warns(gr.GlmReportWarning, match="resamples"):
        gr.coefficients(gr.wrap(automatic, ci="bootstrap", draws=200))


def test_collinear_columns_are_named(make):
    with pytest.raises(gr.GlmReportError, match="'x', 'twice' are collinear"):
        make("event ~ x + twice + t", study().eval("twice = 2 * x"))


def test_an_unused_category_is_dropped(make):
    data = data_a().assign(t=lambda d: pd.Categorical(d.t, [0, 2, 1]))
    model = make("y ~ t", data)
    assert_allclose(estimates(model), [0.2, 0.6])
    assert gr.coefficients(model).std_error.round(3).tolist() == [0.791, 1.021]


def test_poisson_on_cpunish(engine):
    data = sm.datasets.cpunish.load_pandas().data
    formula = "EXECUTIONS ~ INCOME + PERPOVERTY + PERBLACK + np.log(VC100k96) + SOUTH + DEGREE"
    assert gr.fit(formula, data, "poisson").loglik == pytest.approx(-31.9, abs=0.05)
    with pytest.raises(gr.GlmReportError, match="did not converge"):
        gr.wrap(smf.poisson(formula, data).fit(disp=0))


def test_log_binomial_without_a_maximum(engine):
    data = sm.datasets.spector.load_pandas().data
    with pytest.raises(gr.GlmReportError, match="modified-poisson"):
        gr.fit("GRADE ~ GPA + PSI", data, "log-binomial")
    family = sm.families.Binomial(sm.families.links.Log())
    with pytest.raises(gr.GlmReportError, match="modified-poisson"):
        gr.wrap(smf.glm("GRADE ~ GPA + PSI", data, family=family).fit())


def test_a_multinomial_outcome_keeps_its_values(engine):
    data = pd.DataFrame({"y": [-1, -1, 0, 5, -1, 0, 5, 5], "t": [0] * 4 + [1] * 4})
    for model in gr.fit("y ~ t", data, "multinomial"), smf.mnlogit("y ~ t", data).fit(disp=0):
        got = gr.predictions(model, {"t": 0})
        assert got.category.tolist() == [-1, 0, 5]
        assert_allclose(got.estimate, [0.5, 0.25, 0.25])


def test_ordinal_text_needs_an_order():
    data = study()
    with pytest.raises(gr.GlmReportError, match="ordered=True"):
        gr.fit("choice ~ x", data, "ordinal")
    result = OrderedModel(data.choice.astype("category"), data[["x"]]).fit(method="bfgs", disp=0)
    with pytest.warns(gr.GlmReportWarning, match="alphabetical order"):
        gr.wrap(result)


def test_negative_binomial_alpha(engine):
    data = pd.DataFrame({"y": [0, 0, 0, 0, 1, 1, 2, 5, 11, 20]})
    got = gr.coefficients(gr.fit("y ~ 1", data, "negative-binomial", ci="delta"), auxiliary=True)
    assert (round(got.estimate[1], 2), round(got.std_error[0], 2)) == (2.86, 0.56)
    fixed = gr.wrap(smf.glm("y ~ 1", data, family=sm.families.NegativeBinomial()).fit(), ci="delta")
    assert (fixed.family.alpha, round(gr.coefficients(fixed).std_error[0], 2)) == (1, 0.35)


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "boolean", "string", "int64[pyarrow]"])
def test_nullable_columns(dtype):
    data = pd.concat([data_a(), pd.DataFrame({"t": [None, 1], "y": [1, None]})])
    data = data.astype("Int64").astype(dtype)
    model = gr.fit("y ~ t", data, "logistic")
    assert (model.n, model.excluded) == (20, 2)
    assert_allclose(estimates(model, {"t": data.t.dropna().unique()}), [0.2, 0.6])


@pytest.mark.parametrize("name", ["my group", "âge µ", "a.b", "class", "x-1 (cm)"])
def test_quoted_names(make, name):
    data = data_a().rename(columns={"t": name, "y": "the outcome"})
    model = make(f"Q('the outcome') ~ C(Q({name!r}))", data)
    assert model.outcome == "the outcome"
    assert_allclose(estimates(model, {name: [0, 1]}), [0.2, 0.6])
