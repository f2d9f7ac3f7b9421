"""The imputations give back what the data said before values were removed.

Removing values adds an error of about one of the full data's standard errors, so an estimate has
to lie within three. Complete cases, and imputations that ignore the model, lie much further off.
"""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import glmreport as gr
from glmreport.families.registry import FAMILIES
from tests.imputation.data import covariates, with_gaps

N = 3_000


def errors(full, gaps, formula, family, imputing=None, **options):
    """In standard errors: those of the imputations' mean estimates, and of the complete cases'."""

    def estimates(data):
        return gr.coefficients(gr.fit(formula, data, family, ci="delta", **options))

    sample = gr.impute(gaps, formula, family, m=4, **(imputing or {}), **options)
    truth, ours = estimates(full), [estimates(frame).estimate for frame in sample.frames]
    found = np.mean(ours, axis=0), estimates(gaps).estimate
    return [np.abs((own - truth.estimate) / truth.std_error).max() for own in found]


def _predictors(generator, data):
    x, z = data.x, data.z
    choice = np.argmax(np.c_[0 * z, z, -z] + generator.gumbel(size=(N, 3)), axis=1)
    return {
        "normal": x,
        "skewed": np.exp(0.6 * x),
        "semicontinuous": np.exp(0.4 * x) * (generator.random(N) < expit(z)),
        "count": generator.poisson(2 * np.exp(0.3 * z)),
        "rating": np.digitize(x, [-0.5, 0.3, 0.8, 1.5]),
        "binary": 1.0 * (x > 0.5),
        "nominal": choice,
    }


@pytest.mark.parametrize(
    "kind", ["normal", "skewed", "semicontinuous", "count", "rating", "binary", "nominal"]
)
@pytest.mark.slow
def test_an_interaction_is_kept_for_each_kind_of_predictor(kind):
    generator, data = covariates(N)
    data["x"] = _predictors(generator, data)[kind]
    effect = data.x == 1 if kind == "nominal" else data.x
    data["y"] = 0.5 * (effect + data.z + effect * data.z) + data.noise
    formula = "y ~ C(x) * z" if kind == "nominal" else "y ~ x * z"
    ours, complete_cases = errors(data, with_gaps(data, "x", data.y), formula, "linear")
    assert ours < 3 < complete_cases


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "lost"),
    [
        ("y ~ x + I(x**2) + z", ["x"]),
        ("y ~ x + x_sq + z", ["x", "x_sq"]),
        ("y ~ cr(x, knots=[-1, 0, 1], lower_bound=-3, upper_bound=3) + z", ["x"]),
        ("y ~ x + I(x * x + z)", ["x"]),
    ],
)
def test_a_curve_is_kept_however_it_is_written(formula, lost):
    data = covariates(N)[1].assign(x_sq=lambda d: d.x**2)
    data["y"] = 0.3 * data.x + 0.5 * (data.x_sq + data.z) + data.noise
    assert errors(data, with_gaps(data, lost, data.y), formula, "linear")[0] < 3


def _outcome(family, generator, data):
    eta = 0.3 * data.x + 0.2 * data.z + 0.3 * data.x * data.z
    mean, chance, tries = np.exp(0.5 + 0.5 * eta), generator.random(N), data.t.astype(int)
    counts = generator.poisson(2 * mean * (generator.gamma(4, 0.25, N) if "neg" in family else 1))
    if family in ("log-binomial", "modified-poisson"):
        return chance < 0.15 * np.exp(0.3 * eta)
    if family == "linear-probability":
        return chance < 0.45 + 0.08 * eta
    if family == "beta-binomial":
        return generator.binomial(tries, generator.beta(5 * expit(eta), 5 * expit(-eta)))
    if family.startswith(("zero", "hurdle")):
        return (counts + family.startswith("hurdle")) * (chance < expit(0.5 + 0.5 * data.x))
    return {
        "linear": eta + data.noise,
        "poisson": generator.poisson(mean * data.t),
        "quasi-poisson": 2 * generator.poisson(mean),
        "negative-binomial": counts,
        "gamma": mean * generator.gamma(3, 1 / 3, N),
        "ordinal": np.digitize(eta + generator.logistic(size=N), [-1, 0, 1]),
        "multinomial": np.argmax(np.c_[0 * eta, eta, -data.x] + generator.gumbel(size=(N, 3)), 1),
    }.get(family, chance < expit(eta))


_QUICK = ("logistic", "gamma")


@pytest.mark.parametrize(
    "family",
    [pytest.param(own, marks=[pytest.mark.slow] * (own not in _QUICK)) for own in FAMILIES],
)
def test_every_family_imputes_its_predictor_its_outcome_and_its_amounts(family):
    generator, data = covariates(N)
    data["t"] = generator.integers(2, 9, N) * 1.0
    data["y"] = 1.0 * _outcome(family, generator, data)
    options = {"poisson": {"exposure": "t"}, "beta-binomial": {"trials": "t"}}.get(family, {})
    gaps = with_gaps(data, "x", data.y + data.y.std() * data.z)
    gaps.loc[::11, "y"] = gaps.loc[::13, "t"] = np.nan
    ours, complete_cases = errors(data, gaps, "y ~ x * z", family, **options)
    assert ours < 3 < complete_cases


def test_a_link_whose_means_must_stay_positive():
    generator, data = covariates(N)
    data["y"] = generator.poisson(8 + data.x + 0.3 * data.x * data.z)
    found = errors(data, with_gaps(data, "x", data.y), "y ~ x * z", "poisson", link="identity")
    assert found[0] < 3 < found[1]


def test_overdispersion_is_not_blamed_on_the_missing_values_of_a_poisson_model():
    generator, data = covariates(N)
    data["y"] = generator.poisson(np.exp(3 + 0.2 * data.x) * generator.gamma(4, 0.25, N))
    sample = gr.impute(with_gaps(data, "x"), "y ~ x", "poisson", m=3)
    slopes = [np.polyfit(frame.x, np.log(frame.y + 1), 1)[0] for frame in sample.frames]
    assert np.mean(slopes) == pytest.approx(np.polyfit(data.x, np.log(data.y + 1), 1)[0], abs=0.02)


def test_an_auxiliary_variable_that_explains_the_gaps_removes_their_bias():
    generator, data = covariates(N)
    data["y"] = data.x + 0.5 * data.x * data.z + data.noise
    data["earlier"] = data.y + generator.normal(size=N)
    gaps = with_gaps(data, "y", data.earlier)
    assert errors(data, gaps, "y ~ x * z", "linear", {"auxiliary": ["earlier"]})[0] < 3
    assert errors(data, gaps, "y ~ x * z", "linear")[0] > 5


def test_an_outcome_with_a_floor_is_not_pushed_up_from_it():
    generator, data = covariates(N)
    data["y"] = generator.exponential(1.0 + 2 * (data.x > 0))
    data["high"] = 1.0 * (data.x > 0)
    sample = gr.impute(with_gaps(data, "y"), "y ~ high", "linear", m=20)
    values = sample.imputations.values["y"]
    assert values.min().min() > 0
    assert values[data.high[values.index] == 0].mean().mean() == pytest.approx(1, abs=0.1)


def test_a_far_out_value_is_imputed_where_the_outcome_shows_it():
    data = covariates(500)[1].assign(x=lambda d: np.exp(0.7 * d.x))
    highest = data.x.max()
    data.loc[0, "x"] = 1.8 * highest
    data["y"] = 2 * data.x + data.noise
    sample = gr.impute(data.assign(x=data.x.mask(data.index % 5 == 0)), "y ~ x", "linear")
    assert sample.imputations.values["x"].loc[0].mean() == pytest.approx(1.8 * highest, rel=0.1)


def test_a_square_is_not_inflated_when_all_the_extremes_are_missing():
    data = covariates(N)[1].assign(y=lambda d: 0.5 * d.x**2 + d.noise)
    gaps = with_gaps(data, "x", data.y)
    gaps["x"] = gaps.x.mask(data.y > 3)
    assert errors(data, gaps, "y ~ x + I(x**2)", "linear")[0] < 3


@pytest.mark.parametrize("kind", ["rating", "percentage", "heaped", "uniform", "spline"])
def test_a_bounded_variable_is_never_continued_whatever_the_outcome(kind):
    generator, data = covariates(600)
    data["x"] = {
        "rating": (3 + 0.7 * data.x).round().clip(1, 5),
        "percentage": 100 * expit(1.5 * data.x),
        "heaped": data.x.clip(-1.5, 1.5),
        "uniform": generator.uniform(18, 65, 600),
    }.get(kind, data.x)
    data["y"] = data.x / data.x.std() + 0.3 * data.noise
    data.loc[:1, "y"] = [data.y.min() - 3, data.y.max() + 3]
    gaps = data.assign(x=data.x.mask(data.index < 100))
    formula = "y ~ bs(x, df=4)" if kind == "spline" else "y ~ x"
    values = gr.impute(gaps, formula, "linear", m=5).imputations.values["x"].to_numpy()
    low, high = (0, 100) if kind == "percentage" else (gaps.x.min(), gaps.x.max())
    assert low <= values.min() and values.max() <= high


def _clustered(groups=80, size=15):
    generator, data = covariates(groups * size)
    data["site"] = np.arange(len(data)) // size
    data["w"], data["u"], data["v"] = generator.normal(size=(3, groups))[:, data.site]
    return generator, data


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize(("formula", "cluster"), [("y ~ x + (1 | site)", None), ("y ~ x", "site")])
def test_imputed_outcomes_are_as_alike_within_clusters_as_observed_ones(formula, cluster, family):
    generator, data = _clustered()
    latent = 0.5 * data.x + 1.5 * data.u
    chance = generator.random(len(data))
    data["y"] = latent + data.noise if family == "linear" else 1.0 * (chance < expit(latent))
    sample = gr.impute(with_gaps(data, "y"), formula, family, m=10, cluster=cluster)
    between = np.mean([frame.groupby("site").y.mean().var() for frame in sample.frames])
    assert between == pytest.approx(data.groupby("site").y.mean().var(), rel=0.1)


def test_a_random_slope_is_kept():
    data = _clustered()[1]
    data["y"] = data.v * data.x + data.u + 0.5 * data.noise
    values = gr.impute(with_gaps(data, "y"), "y ~ x + (x | site)", "linear").imputations.values["y"]
    assert np.std(values.mean(axis=1) - data.y[values.index]) < 0.65  # and 1.1 with no slopes


def test_a_variable_that_describes_clusters_has_one_value_in_each():
    data = _clustered()[1]
    data["y"] = data.x + data.w + 0.4 * data.u + data.noise
    gaps = with_gaps(data.assign(w=data.w.mask(data.site % 4 == 0)), "w")
    sample = gr.impute(gaps, "y ~ x + w + (1 | site)", "linear")
    for frame in sample.frames[:3]:
        assert (frame.groupby("site").w.nunique() == 1).all()
        pd.testing.assert_series_equal(frame.w[data.site % 4 > 0], data.w[data.site % 4 > 0])
    means = sample.imputations.values["w"].mean(axis=1)[lambda own: data.site[own.index] % 4 == 0]
    assert np.corrcoef(means, data.w[means.index])[0, 1] > 0.75
