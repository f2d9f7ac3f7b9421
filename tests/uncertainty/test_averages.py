"""Averages over a subset of the rows, against every row at every draw."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit, ndtri

import glmreport as gr
from glmreport.estimands import averages
from glmreport.estimands.curves import curves_of
from glmreport.estimands.scenario import Scenario, Side
from glmreport.estimands.slopes import slopes_at
from glmreport.estimands.view import View
from glmreport.spec import Spec
from tests.samples import FAMILIES, MODELS, study

SCALES = "difference", "ratio"
CLOSE = 0.01  # standard errors; the Monte Carlo error of a limit from 10,000 draws is 0.027


def check(model, low, high):
    approximate = Scenario.of(model, Spec(covariates="observed"))
    for quantity in (lambda s: s.predict(high), lambda s: s.compare([Side(low), Side(high)])):
        got, full = quantity(approximate), quantity(replace(approximate, subset=model.n))
        assert_allclose(got.estimate, full.estimate, rtol=1e-9)
        assert_allclose((got.conf_low - full.conf_low) / full.std_error, 0, atol=CLOSE)
        assert_allclose((got.conf_high - full.conf_high) / full.std_error, 0, atol=CLOSE)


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
def test_the_draws_that_decide_a_limit_are_those_of_the_full_computation(
    family, terms, rows, monkeypatch
):
    model = MODELS[family].fit(terms, study(rows), ci="simulation", draws=2_000)
    low, high = pd.DataFrame({"x": [-1.0, 0.0]}), pd.DataFrame({"x": [-0.9, 2.0]})

    def estimates():
        scenario = Scenario.of(model, Spec(covariates="observed"))
        sides = [Side(low), Side(high)]
        slopes = slopes_at(scenario, Spec("x"), high)
        return slopes, scenario.predict(high), *(scenario.compare(sides, s) for s in SCALES)

    quick = estimates()
    monkeypatch.setattr(averages, "_FEWEST_DRAWS", np.inf)
    for got, full in zip(quick, estimates(), strict=True):
        for column in ("estimate", "conf_low", "conf_high", "p_value"):
            assert_allclose(getattr(got, column), getattr(full, column), rtol=1e-9)
        assert_allclose(got.std_error, full.std_error, rtol=0.005)


@pytest.mark.parametrize("ci", [pytest.param("simulation", marks=pytest.mark.slow), "delta"])
@pytest.mark.parametrize(
    "terms",
    ["x + t + age", "t * bs(x, df=4) + age", "I(x > 0.3) + x * age + t", "np.abs(x) * g + t + age"],
)
def test_a_figure_against_every_row_at_every_point_and_draw(terms, ci):
    data = study(5_000 if ci == "delta" else 600)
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
