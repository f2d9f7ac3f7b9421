"""Averages over a subset of the rows, against every row at every draw."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import glmreport as gr
from glmreport.estimands.scenario import Scenario, Side
from glmreport.spec import Spec
from tests.samples import FAMILIES, MODELS, study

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
