"""A probability averaged over normal random effects, against sums on a fine grid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from glmreport.families.links import CLOGLOG, LOGIT
from glmreport.families.population import RandomEffect, population_probability, tabulated


@pytest.mark.parametrize("sd", [0, 0.3, 1, 4, 12, 40])
def test_population_probability_is_accurate_far_into_the_tails(sd):
    eta = np.array([-200, -60, -15, -3, -0.5, 0, 2, 30, -(sd**2) / 2])
    z = np.linspace(-40, 40, 20_001)
    want = expit(eta[:, None] + sd * z) @ np.exp(-(z**2) / 2) * 0.004 / np.sqrt(2 * np.pi)
    assert_allclose(population_probability(eta, sd), want, rtol=1e-8)


@pytest.mark.parametrize("eta", [-2.0, 0.0, 2.0])
def test_population_probability_is_smooth_where_its_formula_changes(eta):
    z = np.linspace(-12, 12, 2401)
    p = expit(eta + 2 * z)
    want = p * (1 - p) @ np.exp(-(z**2) / 2) * 0.01 / np.sqrt(2 * np.pi)
    low, high = population_probability([eta - 1e-7, eta + 1e-7], 2.0)
    assert (high - low) / 2e-7 == pytest.approx(want, rel=1e-6)


def test_population_probability_broadcasts():
    eta = np.linspace(-5, 5, 20_000)
    got = population_probability(eta, [[0.0], [3.0]])
    assert_allclose(got[0], expit(eta), atol=1e-9)
    assert_allclose(got[1] + got[1, ::-1], 1)


@pytest.mark.parametrize("link", [LOGIT, CLOGLOG])
@pytest.mark.parametrize("sd", [0.1, 0.75, 3])
def test_each_rule_has_its_digits(link, sd):
    eta, z = np.linspace(-12, 6, 37), np.linspace(-15, 15, 3_001)
    want = link.inverse(eta[:, None] + sd * z) @ np.exp(-(z**2) / 2) * 0.01 / np.sqrt(2 * np.pi)
    assert_allclose(RandomEffect(np.array(sd)).inverse(link, eta), want, rtol=1e-8)
    assert_allclose(RandomEffect(np.array(sd), sd).inverse(link, eta), want, rtol=1e-2)


@pytest.mark.parametrize("shape", [(1,), (3, 1), (2_000,)])
def test_many_rows_are_interpolated_only_if_they_share_all_else(shape):
    rng, sizes = np.random.default_rng(0), []
    eta, shift = rng.normal(size=(3, 2_000)), rng.normal(size=shape)

    def function(own):
        sizes.append(own.shape[-1])
        return expit(own + shift)

    assert_allclose(tabulated(function, eta, shift), expit(eta + shift), rtol=1e-8)
    assert (sizes[0] < 2_000) == (shape[-1] == 1)
