"""Each batched refit against a separate fit of the same resample."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit

import glmreport as gr
from benchmarks.baselines import counterpart, in_statsmodels_terms
from glmreport.uncertainty import bootstrap
from tests.helpers import sweep
from tests.samples import EVERY_LINK, MODELS, data_a, study, with_link

CLOSE = 1e-3  # standard errors; the Monte Carlo error of a limit from 10,000 draws is 0.027

pytestmark = pytest.mark.filterwarnings("ignore:::statsmodels", "ignore::RuntimeWarning")


@pytest.fixture
def resamples(monkeypatch):
    """Gives each of a model's resamples, as its rows and the estimates found for them."""
    drawn, draw = [], bootstrap.resample
    monkeypatch.setattr(bootstrap, "resample", lambda *a: drawn.append(draw(*a)) or drawn[-1])

    def of(model, units=slice(None)):
        points, (counts,) = model.inference.points[1:], drawn
        assert (counts.sum(axis=1) == counts.shape[1]).all()
        rows = [np.arange(model.n).repeat(own[units].astype(int)) for own in counts]
        return list(zip(rows, points, strict=True))

    return of


def loglik(model, rows, params):
    """The likelihoods that statsmodels lacks, from SciPy's distributions; the last is log α."""
    family, y = model.family, model.response.y[rows]
    x, *z = (matrix[rows] for matrix in model.fitted.likelihood.rows.matrices)
    eta, size = x @ params[: x.shape[1]], np.exp(-params[-1])
    if family.name == "beta-binomial":
        shapes = size * expit(eta), size * expit(-eta)
        return stats.betabinom.logpmf(y, model.response.trials[rows], *shapes).sum()
    mean = {"log": np.exp, "sqrt": np.square, "identity": np.abs}[family.link.name](eta)
    law, shape = (stats.nbinom, (size, size / (size + mean)))
    if family.name == "hurdle-poisson":
        law, shape = stats.poisson, (mean,)
    if not z:
        return law.logpmf(y, *shape).sum()
    crosses = expit(z[0] @ params[x.shape[1] :][: z[0].shape[1]])
    above = np.log(crosses) + law.logpmf(y, *shape) - np.log1p(-law.pmf(0, *shape))
    return np.where(y > 0, above, np.log1p(-crosses)).sum()


def in_reference_terms(model, params):
    if counterpart(model) is not None:
        return in_statsmodels_terms(model, params)
    return np.append(params[:-1], np.log(params[-1] ** 2)) if model.family.auxiliary else params


def separate_fit(model, rows):
    other, start = counterpart(model, rows), in_reference_terms(model, model.fitted.params)
    if other is None:
        return minimize(lambda p: -loglik(model, rows, p), start, jac="3-point", tol=1e-6).x
    if isinstance(other, sm.OLS):
        return other.fit().params
    if isinstance(other, sm.GLM):
        return other.fit(start, tol=1e-13, maxiter=1_000).params
    return other.fit(start, method="bfgs", gtol=1e-8, maxiter=500, disp=0).params.ravel("F")


@pytest.mark.parametrize("cluster", sweep([None, "site"], "site"))
@pytest.mark.parametrize(("family", "link"), EVERY_LINK)
def test_a_refit_is_the_fit_of_its_resample(family, link, cluster, resamples):
    data = study(600)
    data["site"] = np.random.default_rng(0).integers(60, size=len(data))
    model = with_link(family, link, data, cluster=cluster, ci="bootstrap", draws=40)
    found = resamples(model, data.site if cluster else slice(None))
    ours = np.array([in_reference_terms(model, point) for _, point in found])
    theirs = [separate_fit(model, rows) for rows, _ in found[:3]]
    assert_allclose((ours[:3] - theirs) / ours.std(axis=0), 0, atol=CLOSE)


@pytest.mark.parametrize("mean", [3, 1e4, 1e9])
def test_large_counts_offsets_and_badly_scaled_predictors(mean, resamples):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"year": rng.uniform(2000, 2020, 300), "time": rng.uniform(1, 9, 300)})
    data["y"] = rng.poisson(mean * data.time * np.exp((data.year - 2010) / 20))
    model = gr.fit("y ~ year", data, "poisson", exposure="time", ci="bootstrap", draws=40)
    found = resamples(model)
    ours, theirs = np.array([point for _, point in found]), []
    for rows, _ in found:
        own = data.iloc[rows]
        x = sm.add_constant(own.year - 2010)
        a, b = sm.GLM(own.y, x, sm.families.Poisson(), exposure=own.time).fit().params
        theirs.append([a - 2010 * b, b])
    assert_allclose((ours - theirs) / ours.std(axis=0), 0, atol=CLOSE)


@pytest.mark.parametrize("seed", sweep(range(3)))
@pytest.mark.parametrize(
    "family", ["negative-binomial", "hurdle-negative-binomial", "beta-binomial"]
)
def test_resamples_at_the_dispersion_boundary(family, seed, resamples):
    """The data have no overdispersion, so many resamples have their maximum at α = 0."""
    data, rng = study(seed=seed), np.random.default_rng(seed)
    data["hits"] = rng.binomial(data.tries, expit(data.x / 3))
    data["spread"] = rng.poisson(np.exp(1 + data.x / 3))
    data["zeros"] = data.spread * data.event
    model = MODELS[family].fit("t + x", data, exposure=None, ci="bootstrap", draws=40)
    assert model.inference.failed == 0
    assert (model.inference.points[:, -1] ** 2 < 1e-6).any()
    start = np.append(model.fitted.params[:-1], -4)
    bounds = [(None, None)] * (len(start) - 1) + [(-12, 0)]
    for rows, point in resamples(model)[:4]:
        best = minimize(lambda p, rows=rows: -loglik(model, rows, p), start, bounds=bounds)
        ours = np.append(point[:-1], np.log(max(point[-1] ** 2, np.exp(-12))))
        assert loglik(model, rows, ours) > -best.fun - 1e-4


def test_a_resample_is_lost_only_if_it_is_separated_and_never_silently(monkeypatch):
    data = data_a()
    drawn, draw = [], bootstrap.resample
    monkeypatch.setattr(bootstrap, "resample", lambda *a: drawn.append(draw(*a)) or drawn[-1])
    model = gr.fit("y ~ t", data, "logistic", ci="bootstrap", draws=1_000)
    with pytest.warns(gr.GlmReportWarning, match="of the 1,000 bootstrap resamples") as caught:
        inference = model.inference
    cells = drawn[0] @ np.eye(4)[2 * data.t + data.y]
    whole = cells[cells.all(axis=1)]
    assert inference.failed == 1_000 - len(whole)
    assert str(caught[0].message).startswith(f"{inference.failed} of")
    log_odds_ratio = np.log(whole) @ [1, -1, -1, 1]
    assert_allclose(inference.points[1:, 1], log_odds_ratio, atol=CLOSE)


def test_a_bootstrap_that_mostly_fails_is_refused():
    data = pd.DataFrame({"t": [0, 0, 1, 1, 2, 2], "y": [0, 1] * 3})
    with pytest.raises(gr.GlmReportError, match="Use ci='auto'"):
        gr.coefficients(gr.fit("y ~ C(t)", data, "logistic", ci="bootstrap", draws=200))
