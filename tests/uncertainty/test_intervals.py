"""Limits and p values, by each method."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, logit

import glmreport as gr
from glmreport.families.links import DIFFERENCE
from glmreport.uncertainty.percentiles import Percentiles
from tests.samples import MODELS, data_a, study


@pytest.mark.parametrize("family", ["logistic", "poisson", "ordinal"])
@pytest.mark.parametrize("ci", ["bootstrap", "simulation", "delta", "auto"])
def test_p_is_below_alpha_exactly_when_the_interval_excludes_the_null(ci, family):
    """Each p value is tried against levels just to either side of it, and at it."""
    data = study(150, seed=3)
    data["g"] = data.index % 2  # unrelated to the outcome, so that its p values are not tiny

    def tests(level):
        model = MODELS[family].fit("g + x + age", data, ci=ci, draws=399, level=level)
        ratio = gr.contrasts(model, "g", scale="ratio")
        ratio[["conf_low", "conf_high"]] -= 1
        return pd.concat([gr.coefficients(model), gr.contrasts(model, "g"), ratio])

    found = tests(0.95).p_value.round(10).drop_duplicates()
    found = found[found.between(0.01, 0.99)]
    assert len(found) > 0
    nudges = [-1e-6, 1e-6, 0] if ci in ("bootstrap", "simulation") else [-1e-6, 1e-6]
    for alpha in np.add.outer(found.to_numpy()[[0, -1]], nudges).ravel().round(10):
        frame = tests(1 - alpha)
        excludes = (frame.conf_low > 0) | (frame.conf_high < 0)
        assert excludes.tolist() == (frame.p_value < alpha).tolist()


@pytest.mark.parametrize("undefined", [0, 3, 30])
@pytest.mark.parametrize("draws", [999, 1_000])
def test_percentile_limits_agree_with_p_at_every_shift(draws, undefined):
    values = np.arange(draws + 1.0) - np.arange(0, draws, 0.5)[:, None]
    values[:, 500 : 500 + undefined] = np.nan
    found = (
        Percentiles("bootstrap", values.T, 0.05, np.eye(1), residual_df=np.inf)
        .evaluate(lambda _: values)
        .summary(DIFFERENCE)
    )
    assert ((found.p_value < 0.05) == ((found.conf_low > 0) | (found.conf_high < 0))).all()
    # 2 (k + 1) / (draws + 1) < .05 holds for up to 23 of 999 draws beyond the null, or 24 of 1,000.
    left = {999: 24, 1_000: 25}[draws] - undefined
    expected = [left, draws + 1 - left] if left > 0 else [-np.inf, np.inf]
    assert [found.conf_low[0], found.conf_high[0]] == expected


@pytest.mark.parametrize(("scale", "versus"), [("difference", np.subtract), ("ratio", np.divide)])
def test_a_small_sample_contrast_spans_the_confidence_ellipse(scale, versus):
    centre, errors = logit([0.2, 0.6]), np.sqrt([1 / 2 + 1 / 8, 1 / 6 + 1 / 4])
    ball = {"type": "ineq", "fun": lambda z: stats.norm.ppf(0.975) ** 2 - z @ z}

    def limit(sign):
        def value(z):
            return sign * versus(*expit(centre + errors * z)[::-1])

        return sign * minimize(value, [0, 0], constraints=ball, tol=1e-10).fun

    got = gr.contrasts(gr.fit("y ~ t", data_a(), "logistic"), "t", scale=scale).iloc[0]
    assert_allclose([got.conf_low, got.conf_high], [limit(1), limit(-1)], rtol=1e-3)
    assert got.p_value == pytest.approx(2 * stats.norm.sf(np.log(6) / np.hypot(*errors)))


def test_a_requested_delta_difference_is_symmetric():
    got = gr.contrasts(gr.fit("y ~ t", data_a(), "logistic", ci="delta"), "t").iloc[0]
    assert_allclose([got.conf_low, got.conf_high], stats.norm.interval(0.95, 0.4, 0.2), atol=1e-6)


def test_simulation_of_a_linear_model_gives_the_t_interval():
    y = np.array([1.0, 2, 4, 5, 9, 9])
    model = gr.fit("y ~ 1", pd.DataFrame({"y": y}), "linear", ci="simulation", draws=400_000)
    got = gr.coefficients(model).iloc[0]
    expected = stats.t.interval(0.95, 5, y.mean(), stats.sem(y))
    assert_allclose([got.conf_low, got.conf_high], expected, atol=0.03 * stats.sem(y))


@pytest.mark.parametrize(
    ("family", "link", "y"),
    [
        ("poisson", "identity", [0, 0, 1, 0, 0, 3, 2, 4, 1, 5]),
        ("poisson", "sqrt", [0, 0, 1, 0, 0, 3, 2, 4, 1, 5]),
        ("negative-binomial", "identity", [0, 0, 1, 0, 0, 0, 9, 1, 0, 12]),
        ("gamma", "inverse", [0.1, 0.2, 0.1, 0.1, 5, 1, 0.5, 2, 40, 1]),
        ("gamma", "identity", [0.1, 0.2, 0.1, 0.1, 5, 1, 0.5, 2, 40, 1]),
        ("log-binomial", "log", [0, 1, 1, 0, 0, 1, 1, 1, 1, 0]),
    ],
)
def test_simulated_draws_stay_inside_the_model(family, link, y):
    data = pd.DataFrame({"y": y, "t": [0] * 5 + [1] * 5})
    model = gr.fit("y ~ t", data, family, link=link, ci="simulation")
    etas = model.inference.points[:, :2] @ [[1, 1], [0, 1]]
    assert etas.shape == (10_001, 2)
    assert (etas < 0).all() if link == "log" else (etas > 0).all()
    for got in (gr.predictions(model, {"t": [0, 1]}), gr.contrasts(model, "t", scale="ratio")):
        assert (got.conf_low > 0).all() and np.isfinite(got.conf_high).all()
        assert got.estimate.between(got.conf_low, got.conf_high).all()


@pytest.mark.parametrize("fives", [0, 1, 2, 3])
def test_simulation_near_zero_dispersion(fives):
    """At α = 0 its information is n μ² / 2, however close to 0 the estimate happens to be."""
    y = np.repeat(np.arange(8), [135, 271, 271, 180, 90, 36 + fives, 12, 5])
    model = gr.fit("y ~ 1", pd.DataFrame({"y": y}), "negative-binomial", ci="simulation")
    alphas = model.inference.points[:, -1] ** 2
    assert alphas.max() < alphas[0] + 5 * np.sqrt(2 / len(y)) / y.mean()
    zeros = gr.predictions(model, outcome=0).iloc[0]
    assert 0.11 < zeros.conf_low < np.exp(-y.mean()) < zeros.conf_high < 0.16
