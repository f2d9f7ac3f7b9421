"""The arithmetic of overdispersed families, up to the limit of no overdispersion."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import glmreport as gr
from glmreport.families.overdispersion import log_rising, rising_slopes
from tests.samples import study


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
