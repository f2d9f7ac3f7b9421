"""Data with few groups, on which a search from one start ends at a lower maximum."""

import numpy as np
import pytest
from scipy.special import gammaln, log_expit, logsumexp

from benchmarks import maxima
from benchmarks.multilevel import fit_arrays
from glmreport.estimators.quadrature import starts


def brute_force(family, design, y, groups, params):
    """The log likelihood, summed over a fine fixed grid."""
    u = np.array(np.meshgrid(*[np.arange(-6, 6, 0.06)] * 2)).reshape(2, -1)
    prior = 2 * np.log(0.06 / np.sqrt(2 * np.pi)) - (u**2).sum(axis=0) / 2
    effects, total = params[:2, None] + [[params[2], 0], params[3:]] @ u, 0.0
    for group in np.unique(groups):
        eta, own = design[groups == group] @ effects, y[groups == group, None]
        if family == "poisson":
            rows = own * eta - np.exp(eta) - gammaln(own + 1)
        else:
            rows = log_expit((2 * own - 1) * eta)
        total += logsumexp(rows.sum(axis=0) + prior)
    return total


@pytest.mark.parametrize(("family", "seed"), [("poisson", 69), ("poisson", 186), ("logistic", 35)])
def test_the_higher_maximum_is_found(family, seed, monkeypatch):
    design, y, groups = maxima.simulate(family, seed)
    default = fit_arrays(design, design, y, groups, family=family)
    monkeypatch.setattr(starts, "_weakly_identified", lambda *_: False)
    single = fit_arrays(design, design, y, groups, family=family)
    high, low = (brute_force(family, design, y, groups, f.params) for f in (default, single))
    assert high > low + maxima.LOWER
    assert default.loglik == pytest.approx(high, abs=maxima.LOWER)


def test_a_well_identified_model_is_searched_once(monkeypatch):
    rng, groups = np.random.default_rng(1), np.arange(600) // 20
    design = np.column_stack([np.ones(600), rng.normal(size=600)])
    y = rng.poisson(np.exp(1 + (design * rng.normal(0, 0.5, (30, 2))[groups]).sum(axis=1)))
    monkeypatch.setattr(starts, "_candidates", lambda *_: pytest.fail("searched again"))
    assert not fit_arrays(design, design, y, groups, family="poisson").grouping.singular


@pytest.mark.slow
@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
def test_no_random_start_does_better(family):
    assert np.nanmax([maxima.shortfall(family, seed) for seed in range(15)]) < maxima.LOWER
