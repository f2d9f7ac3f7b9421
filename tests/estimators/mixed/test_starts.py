"""Data with few groups, on which a search from one start ends at a lower maximum."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln, logsumexp

import glmreport as gr
from benchmarks import maxima
from glmreport.estimators.mixed import generalized


def brute_force(design, y, groups, params):
    """The log likelihood, summed over a fine fixed grid."""
    u = np.array(np.meshgrid(*[np.arange(-6, 6, 0.06)] * 2)).reshape(2, -1)
    prior = 2 * np.log(0.06 / np.sqrt(2 * np.pi)) - (u**2).sum(axis=0) / 2
    effects, total = params[:2, None] + [[params[2], 0], params[3:]] @ u, 0.0
    for group in np.unique(groups):
        eta, own = design[groups == group] @ effects, y[groups == group, None]
        rows = own * eta - np.exp(eta) - gammaln(own + 1)
        total += logsumexp(rows.sum(axis=0) + prior)
    return total


def test_the_higher_maximum_is_found(monkeypatch):
    data = maxima.simulate("poisson", 186).eval("x = x / x.std(ddof=0)")
    design, y, groups = np.column_stack([np.ones(len(data)), data.x]), data.y.to_numpy(), data.a
    default = gr.fit(maxima.SLOPE, data, "poisson").fitted
    monkeypatch.setattr(generalized, "weak_blocks", lambda _: [])
    single = gr.fit(maxima.SLOPE, data, "poisson").fitted
    high, low = (brute_force(design, y, groups, f.params) for f in (default, single))
    assert high > low + maxima.LOWER
    assert default.loglik == pytest.approx(high, abs=maxima.LOWER)


def test_a_well_identified_model_is_searched_once(monkeypatch):
    rng, groups = np.random.default_rng(1), np.arange(600) // 20
    design = np.column_stack([np.ones(600), rng.normal(size=600)])
    y = rng.poisson(np.exp(1 + (design * rng.normal(0, 0.5, (30, 2))[groups]).sum(axis=1)))
    monkeypatch.setattr(generalized, "candidates", lambda *_: pytest.fail("searched again"))
    data = pd.DataFrame({"y": y, "x": design[:, 1], "a": groups})
    assert not gr.fit(maxima.SLOPE, data, "poisson").fitted.grouping.singular


@pytest.mark.slow
@pytest.mark.parametrize(("family", "formula"), maxima.MODELS)
def test_no_random_start_does_better(family, formula):
    assert np.nanmax([maxima.shortfall(family, formula, seed) for seed in range(5)]) < maxima.LOWER
