"""What researchers type and pass: each gives the right model or one clear message."""

import copy
import pickle
import time

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import glmreport as gr
from tests.samples import FAMILIES, study

DATA = study()


def fit(formula, data=DATA, family="poisson", **settings):
    return gr.fit(formula, data, family, **{"ci": "delta"} | settings)


def numbers(model, at=None, **settings):
    return gr.predictions(model, at, **settings)[["estimate", "std_error"]].to_numpy()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("poly(x, 2)", "x + I(x ** 2)"),
        ("log(age)", "np.log(age)"),
        ("scale(age)", "age"),
        ("x + {x ** 2}", "x + I(x ** 2)"),
        ("(x + t + age)^2", "x * t + x * age + t * age"),
        ("x * t - x:t", "x + t"),
        ("-1 + g", "g"),
        ("g + x - 1", "g + x"),
        ("x +\n    t", "x + t"),
        ("C(g, contr.sum)", "g"),
        ("I(tries == 5)", "I(1 * (tries == 5))"),
        ("t * I(x**2) - t:I(x ** 2)", "t + I(x ** 2)"),
        ("np.where(x > 0, 'high', 'low')", "I(x > 0)"),
    ],
)
def test_other_spellings_of_a_model(typed, meant):
    want = smf.glm(f"count ~ {meant}", DATA, family=sm.families.Poisson()).fit()
    model = fit(f"count ~ {typed}")
    at = {name: DATA[name][3] for name in model.predictors}
    assert model.loglik == pytest.approx(want.llf)
    assert numbers(model, at)[0, 0] == pytest.approx(want.mu[3])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("count ~ x + x^2", r"I\(x \*\* 2\)"),
        ("count ~ t * (x + x**2)", r"I\(x \*\* 2\)"),
        ("count ~ np.log(age)**2", r"I\(np.log\(age\) \*\* 2\)"),
        ("count ~ I(tries^2)", "exclusive or"),
        ("count ~ age - x", "removes that term"),
        ("count ~ -x + age", "removes that term"),
        ("count ~ `age-x`", "no variable 'age-x'"),
        ("count ~ factor(t, levels=c(0:1))", r"C\(x\)"),
        ("count ~ x[0]", "depends on the other rows"),
        ("count ~ 2:x", r"inside I\(\)"),
        ("count ~ 2 * x", "cannot be used"),
        ("count ~ factor(t)", r"C\(x\)"),
        ("count ~ as.factor(t)", r"C\(x\)"),
        ("count ~ x + offset(log(years))", "exposure="),
        ("cbind(hits, misses) ~ x", "trials="),
        ("hits + misses ~ x", "trials="),
        ("count ~ sqrt(age)", "np.sqrt"),
        ("count ~ .", "Name each predictor"),
        ("count ~ agee", "Did you mean 'age'"),
        ("count ~ np.log(agee)", "Did you mean 'age'"),
        ("count ~ np.lg(age)", "cannot be computed"),
        ("Count ~ x", "Did you mean 'count'"),
        ("count ~ x, t", "cannot be used|no variable"),
        ("count ~ x +", "cannot be used"),
        ("count ~ (x", "cannot be used"),
        ("count ~ x |", "one side"),
        ("count = x", "outcome ~ predictor"),
        ("count ~ x + count", "is the outcome"),
        ("count ~ 0", "at least one predictor"),
        ("count ~ x.rank()", "depends on the other rows"),
        ("count ~ pd.qcut(x, 3)", "depends on the other rows"),
        ("count ~ x.fillna(0)", "as a column"),
        ("count ~ g.astype(float)", "cannot be computed"),
        ("count ~ C(g, levels=['a', 'b'])", "'c'"),
        ("count ~ C(g, Treatment('z'))", "cannot be used"),
        ("score ~ x", "whole number"),
        ("g ~ x", "holds text"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*categories")
def test_formulas_that_are_refused(formula, message):
    with pytest.raises(gr.GlmReportError, match=message):
        fit(formula)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"family": "poison"}, "Did you mean 'poisson'"),
        ({"family": "binomial"}, "use 'logistic'"),
        ({"family": sm.families.Poisson()}, "Choose from"),
        ({"family": "logistic"}, "two values"),
        ({"family": "logistic", "link": "probit"}, "family 'probit'"),
        ({"family": "beta-binomial"}, "needs trials"),
        ({"family": "linear", "exposure": "years"}, "log link"),
        ({"exposure": DATA.years}, "name of a column"),
        ({"exposure": "t"}, "above 0"),
        ({"offset": "g"}, "holds text"),
        ({"freq_weights": "g"}, "holds text"),
        ({"freq_weights": "years"}, "whole numbers"),
        ({"trials": "tries"}, "takes no trials"),
        ({"cluster": "sight"}, "Did you mean 'site'"),
        ({"cluster": ["site", "g"]}, "name of a column"),
        ({"cluster": DATA.site}, "name of a column"),
        ({"robust": "HC9"}, "HC3"),
        ({"event": 1}, "binary outcome"),
        ({"reference": "a"}, "For a predictor"),
        ({"reference": {"g": "z"}}, "'a', 'b', 'c'"),
        ({"reference": {"x": 0}}, "categorical predictor"),
        ({"ci": 0.95}, "bootstrap"),
        ({"level": 95}, "proportion"),
        ({"labels": ["age"]}, "maps variables"),
        ({"data": "study.csv"}, "read_data"),
        ({"data": DATA[:0]}, "no rows"),
        ({"data": DATA.assign(x=np.nan)}, "'x' is missing"),
        ({"data": DATA.assign(x=np.inf)}, "infinite"),
        ({"data": DATA.assign(x=1.0)}, "collinear"),
        ({"data": DATA.assign(g="a")}, "one level"),
        ({"data": DATA.assign(x=pd.Timestamp(0))}, "dates"),
        ({"data": pd.concat([DATA, DATA.x], axis=1)}, "2 columns named"),
    ],
)
def test_arguments_that_are_refused(settings, message):
    with pytest.raises(gr.GlmReportError, match=message):
        fit("count ~ x + g", **settings)


def test_limits_are_refused_quickly():
    rows = np.arange(100_000)
    many = pd.DataFrame({"y": rows % 3, "a": rows % 400, "b": rows // 250, "x": rows / 7})
    model = fit("count ~ x + age")
    for attempt in (
        lambda: fit("y ~ C(a) * C(b)", many),
        lambda: fit("y ~ C(x)", many),
        lambda: fit("y ~ C(np.round(x))", many),
        lambda: fit("a ~ x", many, "multinomial"),
        lambda: fit("y ~ x", many, freq_weights="b", draws=10**9),
        lambda: fit("y ~ x", many.assign(w=10**6), freq_weights="w"),
        lambda: gr.predictions(model, {"x": range(10**9)}),
        lambda: gr.predictions(model, {"x": range(1000), "age": range(1000)}),
        lambda: gr.predictions(model, outcome="1000000+"),
    ):
        start = time.process_time()
        with pytest.raises(gr.GlmReportError, match=r"limit|up to"):
            attempt()
        assert time.process_time() - start < 2


@pytest.mark.parametrize("route", ["fit", "formula", "frame", "arrays"])
def test_the_model_and_the_users_data_are_independent(route):
    def model_of(data, arrays):
        settings = {"ci": "bootstrap", "draws": 100}
        if route == "fit":
            return fit("amount ~ x", data, "gamma", offset="years", **settings)
        own = {"family": sm.families.Gamma(sm.families.links.Log()), "offset": arrays[:, 3]}
        if route == "formula":
            return gr.wrap(smf.glm("amount ~ x", data, **own).fit(), **settings)
        pair = (
            (data.amount, data[["one", "x"]])
            if route == "frame"
            else (arrays[:, 0], arrays[:, 1:3])
        )
        return gr.wrap(sm.GLM(*pair, **own).fit(), **settings)

    original = DATA.assign(one=1.0)[["amount", "one", "x", "years"]]
    want = numbers(model_of(original.copy(), original.to_numpy(copy=True)), covariates="observed")
    arrays = original.to_numpy(copy=True)
    data = pd.DataFrame(arrays, columns=original.columns, copy=False)
    model = model_of(data, arrays)
    assert_frame_equal(data, original)
    arrays[:100] = 1
    data.iloc[100:, :] = 2
    assert_allclose(numbers(model, covariates="observed"), want)


def test_a_constant_in_a_formula_is_kept_as_it_was():
    chosen = ["a"]
    model = gr.fit("count ~ g.isin(chosen)", DATA, "poisson")
    chosen.append("b")
    assert_allclose(numbers(model, {"g": "b"})[0, 0], DATA["count"][DATA.g != "a"].mean())


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda d: pl.from_pandas(d).cast({"g": pl.Enum(["a", "b", "c"]), "t": pl.Boolean}),
        lambda d: d.convert_dtypes(),
        lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
        lambda d: d.astype(object),
        lambda d: d.astype({"tries": "int8", "t": bool, "site": str}),
        lambda d: d.set_index(["rating", "choice"]),
    ],
)
def test_kinds_of_frame(convert):
    data = DATA.assign(x=DATA.x.mask(DATA.index < 3), g=DATA.g.mask(DATA.index > 297))
    formula, at = "count ~ x + g * t + I(tries ** 3)", {"g": ["a", "c"], "t": 1}
    got, want = (fit(formula, d, exposure="years", cluster="site") for d in (convert(data), data))
    assert got.excluded == 5
    assert_allclose(numbers(got, at), numbers(want, at), rtol=1e-6)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("family", ["logistic", "ordinal", "multinomial", "poisson", "linear"])
def test_categoricals_of_codes(family, ordered):
    outcome = "event" if family == "logistic" else "rating"
    plain = DATA.assign(k=DATA.g.map({"a": 1, "b": 2, "c": 9}), event=DATA.event + 1)
    coded = plain.astype(
        dict.fromkeys([outcome, "k", "site"], pd.CategoricalDtype(ordered=ordered))
    )
    if family in ("ordinal", "linear"):  # which refuse an outcome that has no order
        coded[outcome] = coded[outcome].cat.as_ordered()
    got = fit(f"{outcome} ~ k + x", coded, family, cluster="site")
    want = fit(f"{outcome} ~ C(k) + x", plain, family, cluster="site")
    assert_frame_equal(gr.contrasts(got, "k"), gr.contrasts(want, "k"))


def test_codes_that_are_only_tested_are_held_at_a_code():
    data = DATA.assign(sex=2 - DATA.t)
    assert_allclose(
        numbers(fit("count ~ I(sex == 2)", data))[0, 0], data["count"][data.sex == 2].mean()
    )


def test_ordered_text_is_compared_in_its_order():
    data = DATA.assign(g=pd.Categorical(DATA.g, ["c", "a", "b"], ordered=True))
    got = numbers(fit("count ~ I(g > 'c')", data), {"g": ["c", "a"]})[:, 0]
    assert_allclose(got, data["count"].groupby(data.g != "c").mean())


NAMES = ["my score", "âge", "µ", "a.b", "class", "lambda", "self", "estimate", "category", "from"]


@pytest.mark.parametrize(
    "name", [*NAMES, "C", "I", "Q", "np", "log", "center", "2nd", "a|b", "x~y"]
)
def test_names(name):
    data = DATA.rename(columns={"age": name})
    for terms in ("{} + C(t) + I(x ** 2)", "np.log({}) + C(t)", "center({}) + log(years)"):
        want = gr.contrasts(
            fit(f"rating ~ {terms.format('age')}", DATA, "ordinal"), "age", [30, 40]
        )
        model = fit(f"rating ~ {terms.format(f'`{name}`')}", data, "ordinal")
        assert_frame_equal(gr.contrasts(model, name, [30, 40]), want)
    got = gr.predictions(model, {name: 30})
    assert (got.iloc[:, 0] == 30).all() and got.category.tolist() == [1, 2, 3, 4]
    assert got.estimate.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["âge", "a.b", "class"])
def test_names_that_need_no_backticks(name):
    data = DATA.rename(columns={"age": name, "count": f"{name}.y"})
    assert_allclose(numbers(fit(f"{name}.y ~ {name}", data)), numbers(fit("count ~ age")))


@pytest.mark.parametrize("name", ["a.b", "item.1", "yield", "in", "µ"])
def test_a_bare_name_in_a_function(name):
    data = DATA.rename(columns={"age": name})
    assert_allclose(numbers(fit(f"count ~ log({name})", data)), numbers(fit("count ~ log(age)")))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_pickles_and_copies(family):
    outcome, settings = FAMILIES[family]
    model = fit(f"{outcome} ~ center(x) + np.log(years) + cr(age, df=3)", DATA, family, **settings)
    want = numbers(model)
    for twin in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert_allclose(numbers(twin), want)
