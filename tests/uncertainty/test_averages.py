"""Averages over a subset of the rows, against every row at every draw."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit, logit, ndtri

import glmreport as gr
from glmreport.estimands.averages import MOST_ROWS
from glmreport.estimands.curves import curves_of
from glmreport.estimands.scenario import Scenario, Side
from glmreport.estimands.slopes import slopes_at
from glmreport.estimands.view import View
from glmreport.families.links import DIFFERENCE, RATIO
from glmreport.spec import Spec
from tests.samples import FAMILIES, MODELS, study

CLOSE = 0.01  # standard errors; the Monte Carlo error of a limit from 10,000 draws is 0.027


def every_row_at_every_draw(scenario, grid):
    """As (grid rows, outputs, points)."""
    model, found = scenario.model, []
    for setting in grid.to_dict("records"):
        indices = model.family.indices(model.design.rows(model.design.frame.assign(**setting), 1))
        batches = np.array_split(
            model.inference.points, 1 + model.n * model.settings.draws // 50_000
        )
        each = (scenario.target.function([index.at(own) for index in indices]) for own in batches)
        found.append(np.hstack([np.mean(own, axis=-1) for own in each]))
    return np.array(found)


def check(model, low, high, tolerance=1e-9, outcome=None):
    """The tolerance is in standard errors."""
    scenario = Scenario.of(model, Spec(covariates="observed", outcome=outcome))
    first, second = (every_row_at_every_draw(scenario, own) for own in (low, high))
    sides, rank = [Side(low), Side(high)], model.settings.draws // 40
    for got, values in (scenario.predict(high), second), (scenario.compare(sides), second - first):
        draws = np.sort(values[..., 1:])
        error = draws.std(axis=-1, ddof=1)
        assert_allclose(got.estimate, values[..., 0], rtol=1e-9)
        assert_allclose((got.conf_low - draws[..., rank - 1]) / error, 0, atol=tolerance)
        assert_allclose((got.conf_high - draws[..., -rank]) / error, 0, atol=tolerance)
        assert_allclose(got.std_error, error, rtol=0.005)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family(family):
    model = MODELS[family].fit("x + t + g + age + tries", study(1_500), ci="simulation", draws=500)
    check(model, pd.DataFrame({"x": [-1.0, 0]}), pd.DataFrame({"x": [1.0, 3]}))


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_skewed_predictors_rare_levels_and_interactions(family):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=3_000), "w": rng.lognormal(size=3_000)})
    data["k"] = rng.choice(list("abcd"), len(data), p=[0.6, 0.36, 0.02, 0.02])
    eta = -2 + data.x + 0.1 * data.w + (data.k == "c")
    data["y"] = rng.poisson(np.exp(eta)) if family == "poisson" else rng.binomial(1, expit(eta))
    model = gr.fit("y ~ x * (w + k)", data, family, ci="simulation", draws=500)
    check(model, pd.DataFrame({"x": [-2.0, 0]}), pd.DataFrame({"x": [-1.0, 2]}))
    check(model, pd.DataFrame({"k": ["a"]}), pd.DataFrame({"k": ["c"]}))


def test_a_slope():
    formula, data = "spread ~ t + x + age", study(2_000)
    model = gr.fit(formula, data, "poisson", draws=1_000)
    points, x = model.inference.points[1:], data[["t", "x", "age"]].to_numpy()
    draws = points[:, 2] * np.exp(points[:, :1] + points[:, 1:] @ x.T).mean(axis=1)
    got, expected = gr.slopes(model, "x").iloc[0], np.sort(draws)[[24, -25]]
    assert_allclose([got.conf_low, got.conf_high], expected, atol=CLOSE * np.std(draws))


def test_against_plain_arithmetic():
    formula, data = "event ~ t + x + age", study(2_000)
    model = gr.fit(formula, data, "logistic", draws=1_000)
    x = np.column_stack([np.ones(len(data)), np.ones(len(data)), data.x, data.age])
    estimate, *draws = expit(model.inference.points @ x.T).mean(axis=1)
    got = gr.predictions(model, {"t": 1}, covariates="observed").iloc[0]
    assert got.estimate == pytest.approx(estimate, rel=1e-12)
    expected = np.sort(draws)[[24, -25]]
    assert_allclose([got.conf_low, got.conf_high], expected, atol=CLOSE * np.std(draws))


@pytest.mark.parametrize(
    ("family", "terms", "rows"),
    [
        ("logistic", "x * t + age", 200),
        ("ordinal", "x + t + age", 600),
        ("zero-inflated-poisson", "x + t + age", 600),
    ],
)
def test_the_draws_that_decide_a_limit_are_those_of_the_full_computation(family, terms, rows):
    model = MODELS[family].fit(terms, study(rows), ci="simulation", draws=2_000)
    low, high = pd.DataFrame({"x": [-1.0, 0.0]}), pd.DataFrame({"x": [-0.9, 2.0]})
    scenario, sides = Scenario.of(model, Spec(covariates="observed")), [Side(low), Side(high)]
    step = 1e-4 * model.design.variable("x").sd
    first, second, below, above = (
        every_row_at_every_draw(scenario, own) for own in (low, high, high - step, high + step)
    )
    for got, values, scale in (
        (slopes_at(scenario, Spec("x"), high), (above - below) / (2 * step), DIFFERENCE),
        (scenario.predict(high), second, scenario.target.scale),
        (scenario.compare(sides), second - first, DIFFERENCE),
        (scenario.compare(sides, "ratio"), second / first, RATIO),
    ):
        full = model.inference.evaluate(lambda _, values=values: values).summary(scale)
        for column in ("estimate", "conf_low", "conf_high", "p_value"):
            assert_allclose(getattr(got, column), getattr(full, column), rtol=1e-9, atol=1e-11)
        assert_allclose(got.std_error, full.std_error, rtol=0.005)


@pytest.mark.parametrize("ci", [pytest.param("simulation", marks=pytest.mark.slow), "delta"])
@pytest.mark.parametrize(
    "terms",
    ["x + t + age", "t * bs(x, df=4) + age", "I(x > 0.3) + x * age + t", "np.abs(x) * g + t + age"],
)
def test_a_figure_against_every_row_at_every_point_and_draw(terms, ci):
    data = study(8_000 if ci == "delta" else 600)
    model = gr.fit(f"event ~ {terms}", data, "logistic", ci=ci)
    spec = Spec("x", "t", covariates="observed")
    curves = curves_of(View.of(model, spec), spec)
    got = np.array(
        [curves.estimates.estimate, curves.estimates.conf_low, curves.estimates.conf_high]
    )
    errors, params = [], model.inference.points[0]
    for group, place in np.ndindex(2, len(curves.points[::12])):
        frame = model.design.frame.assign(t=group, x=curves.points[12 * place])
        matrix = model.design.rows(frame, 1).matrices[0]
        mean = (each := expit(matrix @ params)).mean()
        if ci == "delta":
            slopes = each * (1 - each) @ matrix / len(each) / (mean * (1 - mean))
            reach = ndtri(0.975) * np.linalg.norm(slopes @ model.inference.root)
            limits = expit(logit(mean) + np.array([-reach, reach]))
        else:
            limits = np.sort(expit(model.inference.points[1:] @ matrix.T).mean(axis=1))[[249, -250]]
        errors.append(got[:, group, 12 * place, 0] - [mean, *limits])
    shares = np.abs(errors).max(axis=0) / np.ptp(got)  # of the figure's height
    assert shares[0] < 0.0005 and shares[1:].max() < 0.003


@pytest.mark.parametrize(
    ("family", "rows", "ci"),
    [
        ("logistic", 1_000, "simulation"),
        pytest.param("poisson", 400, "bootstrap", marks=pytest.mark.slow),
    ],
)
def test_a_band_at_the_sparse_end_of_a_spline(family, rows, ci):
    rng, inverse = np.random.default_rng(5), expit if family == "logistic" else np.exp
    data = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["u", "v", "w"])
    data = data.assign(x=rng.beta(2, 5, rows), t=rng.binomial(1, 0.4, rows))
    mean = inverse(data.x + 0.4 * (data.u - data.v))
    data["y"] = rng.binomial(1, mean) if family == "logistic" else rng.poisson(mean)
    model = gr.fit("y ~ t * bs(x, df=4) + u + v + w", data, family, ci=ci, draws=2_000)
    spec = Spec("x", "t", {"x": [data.x.min(), data.x.max()]}, covariates="observed")
    curves = curves_of(View.of(model, spec), spec)
    got = np.array([curves.estimates.conf_low, curves.estimates.conf_high])[..., 0]
    draws, errors = model.inference.points[1:], []
    assert len(draws) == 2_000
    for group, place in product([0, 1], [0, -9, -7, -5, -3, -2, -1]):
        frame = model.design.frame.assign(t=group, x=curves.points[place])
        means = inverse(draws @ model.design.rows(frame, 1).matrices[0].T).mean(axis=1)
        errors.append(got[:, group, place] - np.sort(means)[[49, -50]])
    assert np.abs(errors).max() < 0.003 * np.ptp(got)  # of the figure's height


@pytest.mark.parametrize("ci", ["delta", "simulation"])
@pytest.mark.parametrize("covariates", ["typical", "observed"])
def test_a_second_difference_that_the_model_rules_out_is_exactly_none(ci, covariates):
    options = {"ci": ci, "covariates": covariates, "draws": 1_500}
    linear = gr.fit("score ~ x + t + np.log(age)", study(400), "linear", **options)
    counts = gr.fit("count ~ x + t + np.log(age)", study(400), "poisson", **options)
    columns = ["estimate", "conf_low", "conf_high", "p_value"]
    for found in gr.contrasts(linear, "age", across="t"), gr.slopes(linear, "age", across="t"):
        assert found[columns].iloc[0].tolist() == [0, 0, 0, 1]
    ratio = gr.contrasts(counts, "x", across="t", scale="ratio")
    assert ratio[columns].iloc[0].tolist() == [1, 1, 1, 1]
    assert gr.contrasts(counts, "x", across="t").std_error[0] > 1e-4


def test_more_rows_than_any_draw_is_computed_for():
    model = gr.fit(
        "event ~ t * x + age", study(MOST_ROWS + 500), "logistic", ci="simulation", draws=1_200
    )
    check(model, pd.DataFrame({"x": [-1.0]}), pd.DataFrame({"x": [2.0]}), CLOSE)


@pytest.mark.parametrize("terms", ["x", "x * t + g", "x * t + g + tries"])
def test_repeated_rows(terms):
    model = gr.fit(f"event ~ {terms}", study(500), "logistic", ci="simulation", draws=1_200)
    check(model, pd.DataFrame({"x": [-1.0]}), pd.DataFrame({"x": [2.0]}))


@pytest.mark.parametrize("ci", ["delta", "simulation"])
def test_a_logged_outcome_is_averaged_on_the_log_scale(ci):
    data = study(300).assign(cost=lambda own: np.exp(own.score / own.score.std()))
    formula = "np.log2(cost) ~ x * t + np.log(age)"
    model = gr.fit(formula, data, "linear", ci=ci, draws=1_200, covariates="observed")
    fitted = smf.ols(formula, data).fit()

    def geometric(**changes):
        return 2 ** fitted.predict(data.assign(**changes)).mean()

    assert gr.predictions(model, {"t": 1}).estimate[0] == pytest.approx(geometric(t=1))
    assert gr.contrasts(model, "t").estimate[0] == pytest.approx(geometric(t=1) - geometric(t=0))
    for name in "x", "age":
        slope = (
            geometric(**{name: data[name] + 1e-4}) - geometric(**{name: data[name] - 1e-4})
        ) / 2e-4
        assert gr.slopes(model, name).estimate[0] == pytest.approx(slope, rel=1e-5)
    ratio, names = (
        gr.contrasts(model, "t", scale="ratio").iloc[0],
        [c.name for c in model.design.columns],
    )
    if ci == "simulation":
        draws = model.inference.points[1:, [names.index("t"), names.index("x:t")]] @ [
            1,
            data.x.mean(),
        ]
        assert_allclose([ratio.conf_low, ratio.conf_high], 2 ** np.sort(draws)[[29, -30]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "family", "outcome"),
    [
        ("grade ~ x + age + (1 | site)", "ordinal", None),
        ("event ~ x + age + (1 + age || site)", "cloglog", None),
        ("zeros ~ x + age + (1 | site) | age", "hurdle-poisson", None),
        ("count ~ x + age + (1 | site)", "poisson", "3+"),
    ],
)
@pytest.mark.filterwarnings("ignore:The fit is singular")
def test_averages_over_random_effects_too(formula, family, outcome):
    model = gr.fit(formula, study(300), family, draws=1_200)
    check(model, pd.DataFrame({"x": [-1.0]}), pd.DataFrame({"x": [2.0]}), 1e-6, outcome)


def test_merged_categories():
    model = gr.fit("grade ~ x + age", study(300), "ordinal", ci="simulation", draws=1_200)
    first, second, *_, last = model.response.categories
    merged = {"ends": [first, last], "second": second}
    check(model, pd.DataFrame({"x": [-1.0]}), pd.DataFrame({"x": [2.0]}), outcome=merged)


@pytest.mark.slow
def test_a_band_whose_draws_pass_the_pole_of_an_inverse_link():
    model = gr.fit(
        "amount ~ bs(x, df=5) + age",
        study(40),
        "gamma",
        link="inverse",
        ci="simulation",
        draws=1_200,
    )
    spec = Spec("x", at={"x": list(model.design.variable("x").span)}, covariates="observed")
    curves = curves_of(view := View.of(model, spec), spec)
    draws = np.sort(
        every_row_at_every_draw(view.scenario, view.frame_along(curves.points))[:, 0, 1:]
    )
    assert draws.min() < 0
    assert_allclose(curves.estimates.conf_high[0, :, 0], draws[:, -30], rtol=1e-3)
