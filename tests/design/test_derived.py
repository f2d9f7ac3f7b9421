"""A column that was computed by hand moves with its sources, or stops the predictions."""

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit, ndtri

import glmreport as gr


def people(n=400, seed=1):
    rng = np.random.default_rng(seed)
    age, height = rng.uniform(18, 70, n), rng.normal(170, 9, n).round()
    return pd.DataFrame(
        {
            "age": age,
            "years": age.round().astype(int),
            "x": rng.normal(size=n),
            "t": rng.binomial(1, 0.4, n),
            "g": rng.choice(list("abc"), n, p=[0.5, 0.3, 0.2]),
            "height": height,
            "weight": (rng.normal(25, 4, n) * (height / 100) ** 2).round(1),
            "y": rng.binomial(1, expit(1 - (age - 45) ** 2 / 300)),
        }
    )


DATA = people()
MADE = [
    ("age", "age ** 2 / 100", None),
    ("age", "age ** 2 / 100", 1),
    ("years", "years ** 2 / 100", 0),
    ("age", "(age - 44.3) ** 2", 2),
    ("age + I(age ** 2)", "((age - 40) / 10) ** 3", 3),
    ("age", "np.log(age)", None),
    ("years", "np.log10(years + 1)", 3),
    ("age", "np.sqrt(age)", 3),
    ("years", "np.log(years - 17.5)", None),
    ("age", "1 / age", None),
    ("age", "age ** 1.7", None),
    ("age", "np.maximum(age - 40, 0)", None),
    ("age + x", "(age - 44) * (x - 0.1) / 10", 3),
    ("age + t", "(age - 44) * t", None),
    ("age + g", "age * (g == 'b')", 2),
    ("t + g", "t * (g == 'b')", None),
    ("age + x + t", "age * x", 1),
    ("weight + height", "weight / (height / 100) ** 2", None),
    ("weight + height", "weight / (height / 100) ** 2", 1),
    ("weight + height", "weight / height", None),
    ("years", "1 * (years >= 50)", None),
    ("years", "years > 50", None),
    ("age", "1 * ((age >= 30) & (age < 50))", None),
    ("age", "np.floor(age / 20)", None),
    ("age + x + weight", "age * x * weight", None),
    ("age + t", "t * np.log(age)", None),
    ("age + t", "1 * ((age > 50) & (t == 1))", None),
    ("years + t", "(years < 40) | (t == 0)", None),
    ("years + g", "1 * ((years >= 40) & (g != 'a'))", None),
    ("years + x", "1 * ((years > 50) & (x > -0.5))", None),
    ("x + years", "1 * ((years > 50) | (x > 0.5))", None),
    ("years + t", "1 * ((years > 30) & (years <= 50) & (t == 0))", None),
]


@pytest.mark.parametrize(("terms", "code", "places"), MADE)
def test_a_column_moves_with_its_sources(terms, code, places):
    def made(rows):
        return eval(code, {"np": np}, dict(rows.items()))

    data = DATA.assign(z=made(DATA) if places is None else made(DATA).round(places))
    result = smf.logit(f"y ~ z + {terms}", data).fit(disp=0)
    model = gr.fit(result.model.formula, data, "logistic", ci="delta")
    assert "z" not in model.predictors
    assert model.loglik == pytest.approx(result.llf)
    focal = terms.split()[0]
    values, tolerance = (
        DATA[focal].quantile([0.1, 0.9], "nearest"),
        1e-6 if places is None else 5e-3,
    )
    typical = DATA.mean(numeric_only=True).to_frame().T.assign(t=0, g="a")
    for covariates, rows in ("typical", typical), ("observed", DATA):
        want = [result.predict(rows.assign(**{focal: v}).assign(z=made)).mean() for v in values]
        got = gr.predictions(model, {focal: values}, covariates=covariates)
        assert_allclose(got.estimate, want, atol=tolerance)


def test_it_is_the_formulas_model_by_every_route(make):
    data = DATA.assign(age2=DATA.age**2 / 100, older=pd.cut(DATA.x, [-9, -0.5, 0.5, 9]).astype(str))
    want = gr.fit(
        "y ~ (age + I(age ** 2)) * t + x + I(x > -0.5) + I(x > 0.5)", data, "logistic", ci="delta"
    )
    got = make("y ~ (age + age2) * t + x + older", data)
    for ask in gr.slopes, gr.contrasts:
        for name in ("age", "t"):
            assert_allclose(*(ask(m, name)[["estimate", "std_error"]] for m in (got, want)), 1e-4)
    assert "each one-unit" not in str(gr.describe(got, "age"))
    with pytest.raises(gr.GlmReportError, match="'age2' follows from 'age'"):
        gr.predictions(got, {"age2": 4})


def test_bare_arrays():
    def columns(age):
        return np.column_stack([age**0, age, age**2 / 100, np.log(age)])

    result = sm.Logit(DATA.y.to_numpy(), columns(DATA.age.to_numpy())).fit(disp=0)
    want = result.predict(columns(np.array([25.0])))
    assert_allclose(gr.predictions(result, {"x1": 25}).estimate, want)


@pytest.mark.parametrize("saved", [lambda d: d.round(2), lambda d: d.astype("float32")])
def test_a_file_that_was_saved_with_few_digits(saved):
    data = saved(DATA[["y", "age"]].assign(sq=DATA.age**2))
    got, want = (gr.fit(f"y ~ age + {z}", data, "logistic") for z in ("sq", "I(age ** 2)"))
    assert_allclose(*(gr.predictions(m, {"age": 25}).estimate for m in (got, want)), atol=1e-3)


def test_a_product_with_a_rare_dummy_in_many_rows():
    data = people(20_000).assign(t=lambda d: 1 * (d.index % 1_000 == 7), z=lambda d: d.t * d.x / 3)
    assert gr.fit("age ~ x + t + z", data, "linear").predictors == ("x", "t")


@pytest.mark.parametrize(
    ("terms", "made"),
    [
        ("age + z", {"z": np.sin(DATA.age / 5)}),
        ("years + z", {"z": np.abs(DATA.years - 40) ** 1.5}),
        ("age + z", {"z": (np.maximum(DATA.age - 40, 0) ** 3 / 100).round(2)}),
        ("age + z", {"z": np.minimum(DATA.age, 50)}),
        ("age + height + z", {"z": DATA.age / (DATA.age + DATA.height) ** 3}),
        ("age + weight + z", {"z": np.abs(DATA.weight - DATA.age - 25)}),
        ("age + weight + t + z", {"z": DATA.age / (DATA.age + DATA.weight) * DATA.t}),
        ("age + t + z", {"z": DATA.t * np.sqrt(DATA.age - 18)}),
        ("weight + z", {"z": DATA.weight.rank()}),
        ("weight + z", {"z": DATA.weight.rank(method="first", ascending=False)}),
        ("weight + z", {"z": (100 * DATA.weight.rank(pct=True)).round()}),
        ("weight + z", {"z": pd.concat([DATA, people(seed=2)]).weight.rank().iloc[:400]}),
        ("years + z", {"z": ndtri((DATA.years.rank() - 0.5) / 400).round(2)}),
        ("k + z", {"k": (k := (DATA.weight // 12).clip(3, 8)), "z": k.rank(pct=True)}),
        ("k + j + z", {"k": k, "j": (j := DATA.years // 10), "z": np.maximum(k, j)}),
        ("z + z1 + z2 + z3", patsy.dmatrix("0 + bs(age, df=4)", DATA, return_type="dataframe")),
    ],
)
def test_any_other_function_stops_predictions_and_not_coefficients(make, terms, made):
    if isinstance(made, pd.DataFrame):
        made = made.set_axis(["z", "z1", "z2", "z3"], axis=1)
    model = make(f"y ~ x + {terms}", DATA.assign(**made))
    assert "\nz " in repr(gr.coef_table(model)).lower()
    with pytest.raises(gr.GlmReportError, match=r"'z\d?'.* function.* of '\w+'.* in the formula"):
        gr.predictions(model, {"x": 1})
    with pytest.raises(gr.GlmReportError, match="cannot exist"):
        gr.slopes(model, terms.split()[-1])
    assert np.isfinite(gr.slopes(model, "x").estimate[0])


def separate_measures(rng):
    n, sites = 300, np.arange(300) % 6
    x, time = rng.normal(50, 10, n), np.arange(30)
    yield {"a": x, "b": x + rng.normal(0, 0.5, n)}
    yield {"a": x.round(), "b": (x + rng.normal(0, 1.5, n)).round()}
    yield {"a": (k := rng.integers(1, 6, n)), "b": (k + rng.integers(-1, 2, n)).clip(1, 5)}
    yield {"a": np.array([120, 340, 410, 800, 950, 2000])[sites], "b": 1 * (sites > 2)}
    yield {"a": rng.normal(size=6)[sites], "b": rng.normal(size=6)[sites]}
    yield {"a": 2015 + sites, "b": rng.uniform(4, 9, 6).round(1)[sites]}
    yield {"a": 1990 + time, "b": (250 * np.cumprod(rng.normal(1.01, 0.002, 30))).round(1)}
    yield {"a": (k := sites % 2) * 12 + rng.normal(size=n), "b": k}
    yield {"a": np.arange(8), "b": np.arange(8) // 4}
    yield {"a": rng.poisson(0.1, n), "b": rng.poisson(0.1, n) * rng.gamma(2, size=n)}
    yield {name: rng.integers(1, 6, 9) for name in "abc"}
    trends = rng.gamma(1, size=(2, 60)).cumsum(axis=1) ** [[1], [3]]
    yield dict(zip("ab", trends, strict=True))
    yield dict(zip("ab", rng.permutation(np.tile(trends, 5), axis=1), strict=True))
    yield {"a": x[:14], "b": x[:14] + rng.normal(0, 0.2, 14)}
    yield {"a": x, "b": rng.binomial(1, expit((x - 60) / 2)), "c": rng.normal(size=n)}
    yield {"a": x, "b": 1 * (np.arange(n) < 3), "c": rng.normal(size=n), "d": sites % 2}
    for low in (0, -1):  # a crossover trial, and a half fraction of three factors
        a, b = sites % 2, np.arange(n) // 150
        yield {name: np.where(on, 1, low) for name, on in {"c": a, "a": b, "b": a == b}.items()}


def test_separate_measures_stay_apart():
    rng = np.random.default_rng(0)
    for columns in separate_measures(rng):
        data = pd.DataFrame(columns).assign(y=lambda d: rng.normal(size=len(d)))
        result = smf.ols(f"y ~ {' + '.join(columns)}", data).fit()
        model = gr.wrap(result, ci="delta")
        for name in "ab":
            assert_allclose(gr.slopes(model, name).estimate, result.params[name], rtol=1e-6)
        assert np.isfinite(gr.predictions(model).estimate[0])


def test_the_error_names_the_source_that_is_in_the_model():
    data = DATA.assign(z=np.sin(DATA.age / 5), unused=DATA.age**2)
    with pytest.raises(gr.GlmReportError, match=r"'z' is a function of 'age'.*bs\(age, df=4\)"):
        gr.predictions(smf.logit("y ~ age + z", data).fit(disp=0))


def test_a_row_number_does_not_tie_the_columns_of_a_panel():
    data = DATA.assign(row=DATA.index, day=DATA.index % 40)
    data["age"] = DATA.age.to_numpy()[DATA.index // 40] + data.day / 365
    result = smf.ols("x ~ day + age", data).fit()
    assert_allclose(gr.slopes(result, "day").estimate, result.params["day"], rtol=1e-6)


def test_a_covariate_of_groups_beside_the_groups():
    data = DATA.assign(site=DATA.index % 8, urban=1 * (DATA.index % 8 > 3))
    assert "urban" in gr.fit("y ~ C(site) + x + x:urban", data, "logistic").predictors


def test_the_method_names_a_derived_column():
    model = gr.fit("y ~ age + log_age", DATA.assign(log_age=np.log(DATA.age)), "logistic")
    assert "predictors were age and log" in str(gr.describe_method(model))


@pytest.mark.parametrize("name", ["t_by_u", "interaction"])
def test_a_product_of_effect_codes_is_known_by_its_name(name):
    data = DATA.assign(t=2 * DATA.t - 1, u=np.sign(DATA.x)).eval(f"{name} = t * u")
    assert gr.fit(f"y ~ t + u + {name}", data, "logistic").predictors == ("t", "u")


@pytest.mark.parametrize("rows", [60, 400])
@pytest.mark.parametrize("code", ["a * a", "a * b"])
def test_a_source_that_was_rounded_afterwards(rows, code):
    exact = pd.DataFrame(np.random.default_rng(3).normal(7, 1.2, (rows, 2)), columns=["a", "b"])
    data = exact.round().assign(z=exact.eval(code), y=DATA.x)
    result = smf.ols("y ~ a + b + z", data).fit()
    rows = pd.DataFrame({"a": [5, 9], "b": 8}).eval(f"z = {code}")
    assert_allclose(gr.predictions(result, {"a": [5, 9], "b": 8}).estimate, result.predict(rows))


@pytest.mark.parametrize("terms", ["c + sq", "sq + c"])
def test_a_centered_variable_is_the_source_of_the_raw_square(terms):
    made = {"c": (DATA.years - DATA.years.mean()) / 3, "sq": DATA.years**2}
    data = DATA[["y"]].assign(**{name: made[name] for name in terms.split(" + ")})
    assert gr.fit(f"y ~ {terms}", data, "logistic").predictors == ("c",)


@pytest.mark.parametrize(
    ("terms", "code"),
    [
        ("years", "years >= 50"),
        ("years", "years > 50"),
        ("age", "age > 47.3"),
        ("dose", "dose > 0"),
        ("years + g", "(years >= 50) & (g == 'b')"),
        ("years + x", "(years >= 50) & (x > 0)"),
    ],
)
def test_the_error_for_a_threshold_has_a_call_that_gives_its_jump(terms, code):
    data = DATA.assign(dose=DATA.t * DATA.years).assign(post=lambda d: 1 * d.eval(code))
    result = smf.ols(f"weight ~ post + {terms}", data).fit()
    with pytest.raises(gr.GlmReportError, match="'post' follows from") as error:
        gr.contrasts(result, "post")
    call = str(error.value).partition("jump, use ")[2].rstrip(".")
    jump = eval(call, {"contrasts": gr.contrasts, "model": result}).estimate
    assert_allclose(jump, result.params["post"], atol=1e-4)


@pytest.mark.parametrize("made", [np.log(DATA.weight), DATA.weight / 100])
def test_an_offset_that_follows_a_predictor(made):
    data = DATA.assign(o=made)
    fitted = gr.fit("years ~ weight + x", data, "poisson", offset="o", ci="delta")
    result = smf.poisson("years ~ weight + x", data, offset=made.to_numpy()).fit(disp=0)
    for model in fitted, result:
        with pytest.raises(gr.GlmReportError, match=r"offset 'o' changes with 'weight'.*exposure="):
            gr.predictions(model, {"weight": 60})
        want = result.params["x"] * data.years.mean()
        assert_allclose(gr.slopes(model, "x").estimate, want, rtol=1e-4)


def test_an_offset_that_is_a_predictor_moves_with_it():
    data = DATA.assign(o=np.log(DATA.weight))
    model = gr.fit("years ~ np.exp(o)", data, "poisson", offset="o", ci="delta")
    result = smf.poisson("years ~ weight", data, offset=data.o).fit(disp=0)
    assert_allclose(gr.predictions(model, {"o": data.o[0]}).estimate, result.predict()[0], 1e-5)


def test_a_spline_has_no_value_outside_the_data(make):
    with pytest.raises(gr.GlmReportError, match=r"no value at years = 90.*between 18 and 70.$"):
        gr.predictions(make("y ~ bs(years, df=4)", DATA), {"years": [30, 90]})
