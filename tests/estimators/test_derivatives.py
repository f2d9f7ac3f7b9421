"""Each family's derivatives against differences of its likelihood."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import glmreport as gr
from glmreport.estimators.likelihood import Objective
from glmreport.families.overdispersion import log_rising, rising_slopes
from tests.samples import EVERY_LINK, study, with_link


def differences(function, point, step=1e-5):
    moves = step * np.eye(len(point))
    return (function(point + moves) - function(point - moves)) / (2 * step)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("family", "link"), EVERY_LINK)
def test_derivatives_match_differences(family, link, batched):
    data, rng = study(700), np.random.default_rng(0)
    data["shift"] = rng.uniform(0, 0.02, len(data))
    offset = None if family == "multinomial" else "shift"
    fitted = with_link(family, link, data, offset=offset).fitted
    # Away from the maximum, where the terms that multiply the score do not vanish.
    params = fitted.params + fitted.root @ rng.uniform(-0.5, 0.5, len(fitted.params))
    point = np.linalg.solve(fitted.likelihood.basis, params)
    objective = Objective(fitted.likelihood, anchor=point if batched else None)
    weights = np.tile(rng.poisson(1.0, len(data)).astype(float), (len(point), 1))

    (score,), (information,) = objective.derivatives(point[None], weights[:1])
    slope = differences(lambda points: objective.loglik(points, weights), point)
    bend = differences(lambda points: objective.derivatives(points, weights)[0], point)
    assert_allclose(score, slope, atol=1e-6 * np.abs(score).max())
    assert_allclose(information, -bend, atol=1e-6 * np.abs(information).max())


@pytest.mark.parametrize("x", [1e-3, 0.7, 12.0, 999.0, 1_001.0, 1e7])
@pytest.mark.parametrize("count", [0, 1, 5, 300])
def test_the_rising_factorial_matches_its_sums(x, count):
    terms, at = x + np.arange(count), np.array([x])
    assert_allclose(rising_slopes(at, count), [[sum(1 / terms)], [sum(terms**-2)]], rtol=1e-8)
    expected = math.fsum(np.log(terms)) - math.lgamma(count + 1)
    assert_allclose(log_rising(at, count), expected, rtol=1e-11, atol=1e-11)


@pytest.mark.parametrize("seed", range(8))
def test_a_beta_binomial_fits_plain_binomial_data(seed):
    formula, data = "y ~ t + x", study(seed=seed)
    data["y"] = np.random.default_rng(seed).binomial(data.tries, 0.4)
    model = gr.fit(formula, data, "beta-binomial", trials="tries")
    plain = gr.fit(formula, data, "logistic", trials="tries")
    (chance,) = plain.family.means(plain.fitted.etas)
    assert model.loglik >= stats.binom.logpmf(data.y, data.tries, chance).sum() - 1e-3
