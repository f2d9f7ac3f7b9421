"""A far-out row that agrees with the model is fitted, and separation is claimed only if shown."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import log_ndtr

import glmreport as gr
from glmreport.errors import FitError
from glmreport.estimands.checks import checks_of
from tests.helpers import sweep
from tests.samples import FAMILIES, study

DATA = study().assign(pick=lambda d: d.rating.clip(2, 4))
# Where x is low this is mostly 0, though its count part is high.
DATA["falling"] = DATA.spread[::-1].to_numpy() * np.ceil(np.exp(-DATA.x / 2)) * DATA.event
# The family, the formula, the side on which the row lies, and the outcome that is certain there.
CERTAIN = [
    *[
        (family, "event ~ x + t", side, int(side > 0))
        for family in ("logistic", "probit", "cloglog")
        for side in (-1, 1)
    ],
    ("log-binomial", "event ~ I(x.clip(upper=0)) + t", -1, 0),
    ("modified-poisson", "event ~ x + t", -1, 0),
    ("beta-binomial", "hits ~ x + t", -1, 0),
    ("beta-binomial", "hits ~ x + t", 1, DATA.tries[0]),
    *[
        (family, "spread ~ x + t", -1, 0)
        for family in ("poisson", "quasi-poisson", "negative-binomial")
    ],
    *[
        (f"{kind}-{counts}", formula, -1, 0)
        for kind in ("zero-inflated", "hurdle")
        for counts in ("poisson", "negative-binomial")
        for formula in ("zeros ~ x + t | x", "falling ~ x + t | x")
    ],
    ("ordinal", "rating ~ x + t", -1, 1),
    ("ordinal", "rating ~ x + t", 1, 4),
    ("multinomial", "pick ~ x + t", 1, 4),
    ("logistic", "event ~ x + t + (1 | site)", 1, 1),
    ("poisson", "spread ~ x + t + (1 | site)", -1, 0),
]


def with_row(outcome, value, x):
    row = DATA.iloc[:1].assign(x=float(x), **{outcome: value})
    return pd.concat([DATA, row], ignore_index=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distance", sweep([1e3, 1e6, 1e9], 1e3, 1e9))
@pytest.mark.parametrize(("family", "formula", "side", "value"), CERTAIN)
def test_a_row_that_is_foretold_with_certainty_changes_nothing(
    family, formula, side, value, distance
):
    outcome = formula.split()[0]
    settings = {"trials": "tries"} if outcome == "hits" else {}
    frames = DATA, with_row(outcome, value, side * distance)
    plain, far = (gr.fit(formula, data, family, ci="delta", **settings) for data in frames)
    want, got = gr.coefficients(plain), gr.coefficients(far)
    assert_allclose((got.estimate - want.estimate) / want.std_error, 0, atol=1e-3)
    assert_allclose(got.std_error, want.std_error, rtol=2e-3)  # a dispersion has one more df
    assert all(np.isfinite(check.value) for check in checks_of(far))
    average = gr.predictions(far, {"t": [0, 1]}, covariates="observed")
    assert np.isfinite(average.std_error).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distance", sweep([1e3, 1e9]))
@pytest.mark.parametrize(
    ("family", "formula", "side", "value"), [case for case in CERTAIN if "|" not in case[1]]
)
def test_every_resample_with_that_row_is_fitted(family, formula, side, value, distance):
    outcome = formula.split()[0]
    settings = {"trials": "tries"} if outcome == "hits" else {}
    data = with_row(outcome, value, side * distance)
    model = gr.fit(formula, data, family, ci="bootstrap", draws=100, **settings)
    assert model.inference.failed == 0
    delta = gr.wrap(model, ci="delta")
    ratio = gr.coefficients(model).std_error / gr.coefficients(delta).std_error
    assert ratio.between(0.6, 2).all()


@pytest.mark.parametrize("distance", [1e3, 1e6])
@pytest.mark.parametrize("effects", ["", " + (1 | site)", " + (x | site)"])
def test_a_far_out_row_on_the_line_of_a_linear_model(effects, distance):
    slope = gr.coefficients(gr.fit(f"score ~ x{effects}", DATA, "linear", ci="delta")).estimate[1]
    data = with_row("score", 10 + slope * distance, distance)
    got = gr.coefficients(gr.fit(f"score ~ x{effects}", data, "linear", draws=100))
    assert got.estimate[1] == pytest.approx(slope, abs=0.03)


@pytest.mark.parametrize("distance", sweep([1e3, 1e6]))
@pytest.mark.parametrize(
    ("outcome", "family", "side", "value"),
    [("event", "logistic", 1, 1), ("spread", "poisson", -1, 0)],
)
@pytest.mark.slow
def test_a_far_out_row_under_a_random_slope(outcome, family, side, value, distance):
    frames = DATA, with_row(outcome, value, side * distance)
    want, got = (
        gr.coefficients(gr.fit(f"{outcome} ~ x + (x | site)", data, family, ci="delta"))
        for data in frames
    )
    # The row shows that one group's slope is above 0, which is a little information.
    assert_allclose((got.estimate - want.estimate) / want.std_error, 0, atol=0.5)


@pytest.mark.filterwarnings("ignore:::statsmodels", "ignore::RuntimeWarning")
@pytest.mark.parametrize("distance", [1e3, 1e6])
@pytest.mark.parametrize(
    ("value", "side", "fit"),
    [
        (1, 1, lambda d: smf.logit("event ~ x", d).fit(disp=0)),
        (0, -1, lambda d: smf.poisson("event ~ x", d).fit(disp=0)),
        (
            1,
            1,
            lambda d: smf.glm("event ~ x", d, family=sm.families.Binomial()).fit(tol=1e-12),
        ),
    ],
)
def test_a_wrapped_result_with_that_row(value, side, fit, distance):
    got = gr.coefficients(gr.wrap(fit(with_row("event", value, side * distance)), ci="delta"))
    want = fit(DATA)
    assert_allclose(got.estimate, want.params, rtol=1e-3)
    assert_allclose(got.std_error, want.bse, rtol=1e-3)


def test_a_far_out_row_that_disagrees_is_not_ignored():
    rng = np.random.default_rng(1)
    x = np.append(rng.normal(size=20_000), 60)
    y = np.append(2 * x[:-1] > rng.normal(size=20_000), False)
    model = gr.fit("y ~ x", pd.DataFrame({"x": x, "y": y}), "probit")
    (a, b), sign = model.fitted.params, 2 * y - 1
    heights = [log_ndtr(sign * (a + (b + step) * x)).sum() for step in (-1e-4, 0, 1e-4)]
    assert np.argmax(heights) == 1
    assert model.loglik == pytest.approx(heights[1])


@pytest.mark.parametrize("far", [False, True])
@pytest.mark.parametrize("family", [name for name in FAMILIES if name not in ("linear", "gamma")])
def test_true_separation_is_refused_with_its_predictor(family, far):
    outcome, settings = FAMILIES[family]
    outcome = "spread" if outcome == "count" else outcome  # which has more zeros
    least = {"rating": 1, "choice": "bus"}.get(outcome, 0)
    data = DATA.assign(dose=(DATA.age - 30).clip(0) * (DATA[outcome] == least))
    data.loc[data.dose.idxmax(), "dose"] *= 1e7 if far else 1
    with pytest.raises(FitError, match=r"foretold perfectly by 'dose', so .*\(separation\)"):
        gr.fit(f"{outcome} ~ x + dose + t", data, family, **settings)


@pytest.mark.parametrize("effects", ["", " + (1 | site)"])
def test_separation_by_two_predictors_names_both(effects):
    data = DATA.assign(y=DATA.x + DATA.age / 10 > 4)
    with pytest.raises(FitError, match="perfectly by 'x', 'age', so"):
        gr.fit(f"y ~ x + t + age + years{effects}", data, "logistic")


def test_one_overlapping_pair_is_not_separation():
    data = pd.DataFrame({"x": np.arange(100.0), "y": np.arange(100) > 49})
    data.loc[49, "x"] = 50.01
    want = smf.logit("y ~ x", data.astype(float)).fit(disp=0, maxiter=100).params
    assert_allclose(gr.fit("y ~ x", data, "logistic").fitted.params, want, rtol=1e-5)


def test_another_failure_is_not_called_separation():
    # No event occurs where t = 0, but with one slope for x that needs no infinite coefficient.
    data = DATA.assign(y=(DATA.x + DATA.age / 100 > 0.4) * DATA.t, z=DATA.x * DATA.t)
    data.loc[data.index[data.t == 1][:20], "y"] = [0, 1] * 10
    with pytest.raises(FitError, match="fitted probability reaches 1") as caught:
        gr.fit("y ~ I(x * t)", data, "log-binomial")
    assert "separation" not in str(caught.value)
