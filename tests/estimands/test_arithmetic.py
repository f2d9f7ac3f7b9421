"""Contrasts, slopes and chosen outcomes, against the arithmetic on a model's coefficients."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, softmax
from statsmodels.stats.multitest import multipletests

import glmreport as gr
from tests.samples import FAMILIES, study

DATA = study()
RESULT = smf.logit("event ~ x * t + I(x ** 2) + g + np.log(age)", DATA).fit(disp=0)
MODEL = gr.fit(RESULT.model.formula, DATA, "logistic", ci="delta")
TYPICAL = DATA[:1].assign(x=DATA.x.mean(), age=DATA.age.mean(), t=0, g="b")
ROWS = {"typical": TYPICAL, "observed": DATA}


def p(rows, **values):
    return RESULT.predict(rows.assign(**values)).mean()


@pytest.mark.parametrize("covariates", ROWS)
def test_first_and_second_differences(covariates):
    rows = ROWS[covariates]

    def check(want, *arguments, function=gr.contrasts, **settings):
        got = function(MODEL, *arguments, covariates=covariates, **settings)
        assert_allclose(got.estimate, want, rtol=1e-6)

    a, b, c = (p(rows, g=level) for level in "abc")
    check([b - a, c - a], "g")
    check([b - a, c - a], "g", function=gr.slopes)
    check([b - a, c - a, c - b], "g", "pairwise")
    check([a / c, b / c], "g", ["c", "a", "b"], scale="ratio")
    check(p(rows, x=rows.x + 1) - p(rows), "x", "unit")
    check(p(rows, x=rows.x + DATA.x.std()) - p(rows), "x", "sd")
    (low0, high0), (low1, high1) = ([p(rows, x=x, t=t) for x in (-1, 2)] for t in (0, 1))
    check([high0 - low0, high1 - low1], "x", [-1, 2], at={"t": [0, 1]})
    check(high1 - low1 - high0 + low0, "x", [-1, 2], across="t")
    check(high1 / low1 / (high0 / low0), "t", across={"x": [-1, 2]}, scale="ratio")
    b, fitted = RESULT.params, RESULT.predict(rows)
    density = fitted * (1 - fitted)
    check((density * b["np.log(age)"] / rows.age).mean(), "age", function=gr.slopes)
    slope = b["x"] + b["x:t"] * rows.t + 2 * b["I(x ** 2)"] * rows.x
    got = gr.slopes(MODEL, "x", covariates=covariates).estimate
    assert_allclose(got, (density * slope).mean(), rtol=1e-5)


def test_pairwise_tests_are_t_tests_with_holms_adjustment():
    result = smf.ols("score ~ g + x", DATA).fit()
    want = result.t_test("g[T.b] = 0, g[T.c] = 0, g[T.c] = g[T.b]")
    model = gr.fit("score ~ g + x", DATA, "linear", ci="delta")
    got = gr.contrasts(model, "g", "pairwise", adjust="holm")
    assert list(zip(got["from"], got["to"], strict=True)) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert_allclose(got[["conf_low", "conf_high"]], want.conf_int(), rtol=1e-6)
    assert_allclose(got.p_holm, multipletests(want.pvalue, method="holm")[1], rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "reference"), [("score ~ g", {"g": "c"}), ("score ~ C(g, Treatment('c'))", None)]
)
def test_levels_are_compared_with_the_reference(formula, reference):
    got = gr.contrasts(gr.fit(formula, DATA, "linear", reference=reference, ci="delta"), "g")
    means = DATA.groupby("g").score.mean()
    assert_allclose(got.estimate, [means.a - means.c, means.b - means.c])


def fitted(family):
    outcome, settings = FAMILIES[family]
    return gr.fit(f"{outcome} ~ x + t", DATA, family, ci="delta", **settings)


def count_probabilities(model, x, t):
    """P(0) to P(399) in each row, from SciPy's distributions."""
    b, name = gr.coefficients(model, auxiliary=True).estimate.to_numpy(), model.family.name
    mean, k = np.exp(b[0] + b[1] * x + b[2] * t), np.arange(400)[:, None]
    nb = "negative" in name
    plain = (
        stats.nbinom.pmf(k, 1 / b[-1], 1 / (1 + b[-1] * mean)) if nb else stats.poisson.pmf(k, mean)
    )
    if not name.startswith(("zero", "hurdle")):
        return plain, plain
    gate = expit(b[3] + b[4] * x + b[5] * t)
    if name.startswith("zero"):
        return gate * (k == 0) + (1 - gate) * plain, plain
    truncated = plain * (k > 0) / (1 - plain[0])
    return (1 - gate) * (k == 0) + gate * truncated, truncated


def means(model, x, t):
    """Each row's mean or, one category to a row, its probabilities."""
    b, name = gr.coefficients(model, auxiliary=True).estimate.to_numpy(), model.family.name
    if name == "ordinal":
        return np.diff(expit(b[2:, None] - b[0] * x - b[1] * t), axis=0, prepend=0, append=1)
    eta = b[0] + b[1] * x + b[2] * t
    if name == "multinomial":
        return softmax([0 * eta, eta, b[3] + b[4] * x + b[5] * t], axis=0)
    if name.startswith(("zero", "hurdle")):
        return np.arange(400) @ count_probabilities(model, x, t)[0]
    inverses = {
        "linear": np.positive,
        "logistic": expit,
        "beta-binomial": expit,
        "probit": stats.norm.cdf,
        "cloglog": lambda eta: 1 - np.exp(-np.exp(eta)),
    }
    return inverses.get(name, np.exp)(eta)


@pytest.mark.parametrize("family", FAMILIES)
def test_averages_over_the_rows(family):
    model, x, t = fitted(family), DATA.x.to_numpy(), DATA.t.to_numpy()
    without, treated = (means(model, x, value).mean(axis=-1) for value in (0, 1))
    assert_allclose(gr.predictions(model, {"t": 1}, covariates="observed").estimate, treated)
    ratio = gr.contrasts(model, "t", covariates="observed", scale="ratio")
    assert_allclose(ratio.estimate, treated / without)
    slope = (means(model, x + 1e-5, t) - means(model, x - 1e-5, t)).mean(axis=-1) / 2e-5
    assert_allclose(gr.slopes(model, "x").estimate, slope, rtol=1e-4)


@pytest.mark.parametrize(
    "family", [f for f in FAMILIES if f.startswith(("poisson", "negative", "zero", "hurdle"))]
)
@pytest.mark.parametrize("covariates", ROWS)
def test_probabilities_of_counts(family, covariates):
    model, rows = fitted(family), ROWS[covariates]
    whole, part = (v.mean(axis=1) for v in count_probabilities(model, rows.x.to_numpy(), 1))
    wanted = {0: whole[0], 3: whole[3], "any": 1 - whole[0], "5+": whole[5:].sum()}
    wanted |= {"1-3": whole[1:4].sum(), range(2, 4): whole[2:4].sum()}
    if family.startswith(("zero", "hurdle")):
        wanted["count"] = np.arange(400) @ part
    for outcome, want in wanted.items():
        got = gr.predictions(model, {"t": 1}, outcome=outcome, covariates=covariates)
        assert_allclose(got.estimate, want, rtol=1e-7)


def test_merged_categories():
    model = fitted("ordinal")
    each = means(model, np.ones(1), 0)[:, 0]
    got = gr.predictions(model, {"x": 1}, outcome={"low": [1, 2], "top": 4})
    assert got.category.tolist() == ["low", "top"]
    assert_allclose(got.estimate, [each[0] + each[1], each[3]])
    high = gr.predictions(model, {"x": 1}, outcome=[3, 4])
    assert_allclose(
        high.loc[0, ["estimate", "conf_low"]].astype(float),
        1 - got.loc[0, ["estimate", "conf_high"]].astype(float),
    )


@pytest.mark.parametrize("covariates", ROWS)
def test_a_unit_of_exposure_adds_the_rate(covariates):
    model = gr.fit("count ~ 1", DATA, "poisson", exposure="years", ci="delta")
    rate = DATA["count"].sum() / DATA.years.sum()
    assert_allclose(gr.contrasts(model, "years", "unit", covariates=covariates).estimate, rate)
    assert_allclose(gr.slopes(model, "years", covariates=covariates).estimate, rate)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gr.predictions(MODEL, "x"), "maps variables"),
        (lambda: gr.predictions(MODEL, {"ag": 1}), "Did you mean 'age'"),
        (lambda: gr.predictions(MODEL, {"x": []}), "no values"),
        (lambda: gr.predictions(MODEL, {"x": "mean"}), "is numeric"),
        (lambda: gr.predictions(MODEL, {"x": np.nan}), "is numeric"),
        (lambda: gr.predictions(MODEL, {"g": [["a"]]}), "no level"),
        (lambda: gr.predictions(MODEL, {"age": 0}), "undefined"),
        (lambda: gr.predictions(MODEL, covariates="average"), "observed"),
        (lambda: gr.predictions(MODEL, outcome="any"), "does not have"),
        (lambda: gr.predictions(MODEL, group="median"), "multilevel"),
        (lambda: gr.predictions(fitted("poisson"), outcome="count"), "hurdle"),
        (lambda: gr.predictions(fitted("poisson"), outcome=-1), "a range such as"),
        (lambda: gr.predictions(fitted("quasi-poisson"), outcome=0), "quasi-likelihood"),
        (lambda: gr.predictions(fitted("ordinal"), outcome=7), "1, 2, 3, 4"),
        (lambda: gr.contrasts(MODEL, "x", [1]), "two values"),
        (lambda: gr.contrasts(MODEL, "g", "sd"), "pairwise"),
        (lambda: gr.contrasts(MODEL, "x", at={"x": 1}), "being compared"),
        (lambda: gr.contrasts(MODEL, "x", across="g"), "two of its values"),
        (lambda: gr.contrasts(MODEL, "x", scale="odds"), "ratio"),
        (lambda: gr.contrasts(MODEL, "g", adjust="sidak"), "holm"),
        (lambda: gr.slopes(MODEL, ["x", "t"]), "no variable"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(gr.GlmReportError, match=message):
        call()
