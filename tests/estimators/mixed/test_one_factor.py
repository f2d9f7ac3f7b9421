"""Multilevel models. tests/reference/mixed_models.R prints the numbers from lme4's lmer."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.special import expit

import glmreport as gr
from glmreport.estimators.mixed.problem import single_level
from tests.samples import study

FIRMS = sm.datasets.grunfeld.load_pandas().data.eval("t = year - 1935")
VOTERS = sm.datasets.anes96.load_pandas().data
# Coefficients, their standard errors, the SDs and correlation, the log likelihood.
LMER = {
    "invest ~ value + capital + (1 | firm)": (
        [-54.0318204, 0.109351979, 0.308199722],
        [26.6235492, 0.00998668019, 0.0163676887],
        [82.1029673, 50.2747611],
        -1197.30805,
    ),
    "log(invest) ~ t + (1 + t | firm)": (
        [3.38115852, 0.0557670337],
        [0.459654911, 0.00659481911],
        [1.5197319, 0.0189948737, 0.0389276099, 0.279653114],
        -77.6506485,
    ),
    "DoleLR ~ age + (0 + age | educ)": (
        [5.42809488, -0.000649627461],
        [0.12667013, 0.00289977859],
        [0.00373881981, 1.25699638],
        -1565.48862,
    ),
    "TVnews ~ age + (1 | educ)": (
        [0.592854516, 0.0666384142],
        [0.241516319, 0.00484730421],
        [0, 2.44462397],
        -2188.33401,
    ),
    "ClinLR ~ PID + (1 + PID | educ)": (
        [3.69514698, -0.247664184],
        [0.184759895, 0.0293336756],
        [0.441506041, 0.0596158676, -1, 1.24693363],
        -1558.13613,
    ),
}


@pytest.mark.parametrize("formula", LMER)
def test_linear_models_match_lmer(formula):
    beta, errors, variances, loglik = LMER[formula]
    model = gr.fit(formula, FIRMS if "firm" in formula else VOTERS, "linear", ci="delta")
    got = gr.coefficients(model, auxiliary=True)
    assert_allclose(got.estimate[:-1], beta + variances, rtol=1e-4)
    assert_allclose(got.std_error[: len(beta)], errors, rtol=1e-4)
    assert model.loglik == pytest.approx(loglik, abs=1e-4)
    assert model.fitted.grouping.singular == (0 in variances or -1 in variances)


def test_units_do_not_matter_to_a_linear_model():
    data = FIRMS.assign(y=np.log(FIRMS.invest) * 1e6, day=FIRMS.year * 365.0)
    got = gr.coefficients(gr.fit("y ~ day + (day | firm)", data, "linear", ci="delta"))
    assert_allclose(
        got.loc[1, ["estimate", "std_error"]].astype(float) * 365e-6,
        [0.0557670337, 0.00659481911],
        rtol=1e-4,
    )


@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
def test_identical_groups_have_a_variance_of_zero(family):
    one = pd.DataFrame({"t": [0] * 4 + [1] * 4, "y": [0, 0, 0, 1, 0, 1, 1, 1]})
    one["y"] *= 1 if family == "logistic" else 3
    data = pd.concat(one.assign(id=group) for group in range(6))
    model = gr.fit("y ~ t + (1 | id)", data, family, draws=200)
    assert model.fitted.grouping.singular
    assert gr.coefficients(model, auxiliary=True).set_index("term").estimate["sd(Intercept)"] == 0
    for group in ("population", "median", 1):
        got = gr.predictions(model, {"t": [0, 1]}, group=group)
        assert_allclose(got.estimate, one.groupby("t").y.mean(), rtol=1e-5)
        assert ((got.conf_low < got.estimate) & (got.estimate < got.conf_high)).all()


@pytest.mark.parametrize("extra", [0, 1])
def test_a_slope_needs_more_than_two_waves_somewhere(extra):
    """With the same two waves in every group, three moments cannot fix four variances."""
    data = study().assign(wave=lambda d: d.index // 30)[: 60 + 10 * extra]
    if extra:
        assert gr.fit("score ~ wave + (wave | site)", data, "linear").n == 70
    else:
        with pytest.raises(gr.GlmReportError, match="no more rows in a group"):
            gr.fit("score ~ wave + (wave | site)", data, "linear")


def test_the_population_is_not_the_median_group():
    effects = -2 + 2 * stats.zscore(stats.norm.ppf((np.arange(400) + 0.5) / 400))
    data = pd.DataFrame({"id": range(400), "n": 10**5, "y": (10**5 * expit(effects)).round()})
    model = gr.fit("y ~ (1 | id)", data, "logistic", trials="n", ci="delta")
    got = [gr.predictions(model, group=group).estimate[0] for group in (None, "median", 1)]
    assert_allclose(got, [0.225, 0.119, 0.5], atol=0.003)


@pytest.mark.parametrize(
    ("outcome", "family", "inverse"),
    [("event", "logistic", expit), ("count", "poisson", np.exp), ("score", "linear", np.positive)],
)
def test_groups_by_arithmetic(outcome, family, inverse):
    model = gr.fit(f"{outcome} ~ x + (1 + x | site)", study(), family, ci="delta")
    b0, b1, s0, s1, r = gr.coefficients(model, auxiliary=True).estimate[:5]
    eta, sd = b0 + 2 * b1, np.sqrt(s0**2 + 4 * r * s0 * s1 + 4 * s1**2)
    mean = integrate.quad(lambda z: inverse(eta + sd * z) * stats.norm.pdf(z), -12, 12)[0]
    for group, want in {None: mean, "median": inverse(eta), -1.5: inverse(eta - 1.5 * sd)}.items():
        assert_allclose(gr.predictions(model, {"x": 2}, group=group).estimate, want, rtol=1e-6)


def test_a_count_s_probability_in_the_population():
    model = gr.fit(
        "spread ~ 1 + (1 | site)", study().eval("spread = spread * site"), "poisson", ci="delta"
    )
    b, sd = gr.coefficients(model, auxiliary=True).estimate[:2]
    for outcome, chance in {0: stats.poisson.pmf, 150: stats.poisson.pmf}.items():
        z = np.linspace(-8, 8, 20_001)
        want = np.trapezoid(chance(outcome, np.exp(b + sd * z)) * stats.norm.pdf(z), z)
        assert_allclose(gr.predictions(model, outcome=outcome).estimate, want, rtol=1e-4)


@pytest.mark.parametrize(
    ("formula", "family", "settings", "message"),
    [
        ("score ~ x + (1 | site) + (x | site)", "linear", {}, r"needs 0 \+"),
        ("score ~ x + (1 | site) + (1 | t)", "linear", {}, r"nested: write \(1 \| site/t\)"),
        ("event ~ x + (1 | site) + (1 | g)", "logistic", {"quadrature": 5}, "Laplace"),
        ("count ~ x + (1 | site)", "poisson", {"link": "identity"}, "link='log'"),
        ("count ~ x + (1 | site)", "quasi-poisson", {}, "family='negative-binomial'"),
        ("score ~ within(g) + (1 | site)", "linear", {}, r"variable in within\(g\)"),
        ("score ~ within(x) + (1 | site) + (1 | g)", "linear", {}, r"within\(x, site\)"),
        ("score ~ within(x + 1) + (1 | site)", "linear", {}, "should name a column"),
        ("score ~ within(site) + (1 | site)", "linear", {}, "does not vary within"),
        ("score ~ between(score) + (1 | site)", "linear", {}, "is the outcome"),
        ("score ~ x + (1 | sight)", "linear", {}, "Did you mean 'site'"),
        ("score ~ x + 1 | site", "linear", {}, "go in brackets"),
        ("score ~ x + (1 | t)", "linear", {}, "three groups"),
        ("score ~ x + (1 | age)", "linear", {}, "several rows"),
        ("score ~ C(site) + (1 | site)", "linear", {}, "both a categorical predictor"),
        ("score ~ x + (I(site % 2) | site)", "linear", {}, "never changes within a group"),
        ("event ~ x + (I(site % 2) | site)", "logistic", {}, "never changes within a group"),
        ("score ~ x + (I(site // 99 + 1) | site)", "linear", {}, "is constant"),
        ("event ~ x + (I(site // 99 + 1) | site)", "logistic", {}, "is constant"),
        ("event ~ x + (1 | t)", "logistic", {}, "three groups"),
        ("I(site * 1.0) ~ x + (1 | site)", "linear", {}, "varies within groups"),
        ("event ~ x + (1 | site)", "linear", {}, "family='logistic'"),
        ("g ~ x + (1 | site)", "multinomial", {}, "cluster="),
        ("event ~ x + (1 | site)", "logistic", {"cluster": "g"}, "leave out cluster"),
        ("score ~ x + (1 | site)", "linear", {"quadrature": 5}, "quadrature is for"),
    ],
)
def test_refusals(formula, family, settings, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.fit(formula, study(), family, **settings)


def test_a_spline_whose_last_column_is_zero_in_half_of_the_rows_has_ordinary_coordinates():
    model = gr.fit("event ~ bs(x, df=4) + (1 | site)", study(2_000), "logistic", ci="delta")
    assert single_level(model.fitted.likelihood).row_weights.min() > 0.01
