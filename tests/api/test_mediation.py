"""Mediation, against reference/mediation.R and against its definition."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

import glmreport as gr
from glmreport.errors import FitError, SpecificationError
from glmreport.families.overdispersion import dispersion
from glmreport.uncertainty.bootstrap import resample
from tests.samples import study

REFERENCE = Path(__file__).parents[1] / "reference"
DATA, STUDY = pd.read_csv(REFERENCE / "mediation.csv"), study()
R = json.loads((REFERENCE / "mediation.json").read_text())


def fit(formula, family="linear", data=DATA, **options):
    return gr.fit(formula, data, family, **{"ci": "delta"} | options)


def b(model):
    return gr.coefficients(model).set_index("term")["estimate"]


def effects(*models, **options):
    return gr.mediation(*models, "t", **options).set_index("effect")


@pytest.mark.parametrize("case", R["cases"], ids=lambda case: " ".join(case["outcome"]))
def test_estimates_are_rs(case):
    found = effects(fit(*case["mediator"]), fit(*case["outcome"]), at=case.get("at"))
    assert list(found.index) == ["indirect", "direct", "total"]
    assert (abs(found["estimate"] - case["effects"]) < 0.08 * found["std_error"]).all()


def test_the_bootstrap_is_rs():
    found = effects(*(fit(own, ci="auto") for own in ("m ~ t + x", "y ~ t + m + x")))
    expected = np.array(R["bootstrap"])
    assert found["estimate"].tolist() == approx(expected[:, 0])
    # The limits from R's 1,000 resamples have a standard error of 0.085 standard errors.
    gaps = found[["conf_low", "conf_high"]].to_numpy() - expected[:, 1:]
    assert (np.abs(gaps) < 0.27 * found[["std_error"]].to_numpy()).all()


def test_the_bootstrap_is_that_of_refitting_both_models():
    formulas, draws = ("m ~ t + x", "event ~ t + m + x"), 199
    models = (
        fit(formulas[0], ci="bootstrap", draws=draws),
        fit(formulas[1], "logistic", ci="bootstrap", draws=draws),
    )
    nodes, weights = np.polynomial.hermite_e.hermegauss(20)
    first, second = (np.c_[np.ones(300), DATA[own]] for own in (["t", "x"], ["t", "m", "x"]))
    values = []
    for w in resample(np.random.default_rng([2022, 0]), draws, 300).astype(float):
        a, c = np.linalg.solve((first.T * w) @ first, (first.T * w) @ DATA["m"]), np.zeros(4)
        for _ in range(8):
            p = expit(second @ c)
            c += np.linalg.solve(
                (second.T * w * p * (1 - p)) @ second, second.T @ (w * (DATA["event"] - p))
            )
        sd, x = np.sqrt(w @ (DATA["m"] - first @ a) ** 2 / 297), first[:, 2:]
        y = [
            w @ expit(c[0] + c[1] + c[3] * x + c[2] * (a[0] + a[1] * t + a[2] * x + sd * nodes))
            for t in (0, 1)
        ]
        values.append((y[1] - y[0]) @ weights / weights.sum() / 300)
    found = effects(*models).loc["indirect"]
    expected = [np.std(values, ddof=1), *np.sort(values)[[3, -4]]]
    assert found[["std_error", "conf_low", "conf_high"]].tolist() == approx(
        expected, abs=0.05 * expected[0]
    )


def test_linear_models_give_sobels_test():
    models = fit("m ~ t + x"), fit("y ~ t + m + x")
    one, other = (
        gr.coefficients(m).set_index("term").loc[n] for m, n in zip(models, "tm", strict=True)
    )
    sobel = np.hypot(one["estimate"] * other["std_error"], other["estimate"] * one["std_error"])
    found = effects(*models, proportion=True)
    assert found.loc["indirect", "std_error"] == approx(sobel)
    assert found.loc["total", "estimate"] == approx(b(fit("y ~ t + x"))["t"])
    assert found.loc["proportion", "estimate"] == approx(
        found["estimate"].iloc[0] / found["estimate"].iloc[2]
    )


def alpha(model):
    return dispersion(model.fitted.params[-1])


# A mediator's model, and its distribution given its linear predictor.
MEDIATORS = {
    "gamma": (
        "amount",
        {},
        lambda eta, m: stats.gamma(
            1 / m.fitted.dispersion, scale=np.exp(eta) * m.fitted.dispersion
        ),
    ),
    "negative-binomial": (
        "spread",
        {},
        lambda eta, m: stats.nbinom(1 / alpha(m), 1 / (1 + alpha(m) * np.exp(eta))),
    ),
    "logistic": (
        "hits",
        {"trials": "tries"},
        lambda eta, m: stats.binom(STUDY["tries"], expit(eta)),
    ),
    "beta-binomial": (
        "hits",
        {"trials": "tries"},
        lambda eta, m: stats.betabinom(
            STUDY["tries"], *np.multiply([expit(eta), expit(-eta)], 1 / alpha(m))
        ),
    ),
    "linear": (
        "np.log(amount)",
        {},
        lambda eta, m: stats.lognorm(m.fitted.dispersion**0.5, scale=np.exp(eta)),
    ),
}


@pytest.mark.parametrize("family", MEDIATORS)
def test_the_expectation_runs_over_the_whole_distribution(family):
    left, options, distribution = MEDIATORS[family]
    mediator = fit(f"{left} ~ t + x", family, STUDY, **options)
    name = mediator.outcome
    outcome = fit(f"score ~ t + x + I({name} ** 2)", data=STUDY)
    c, squares = b(mediator), []
    for t in (0, 1):
        mean, variance = distribution(
            c["Intercept"] + c["t"] * t + c["x"] * STUDY["x"].to_numpy(), mediator
        ).stats()
        squares.append(np.mean(variance + mean**2))
    expected = b(outcome).iloc[-1] * (squares[1] - squares[0])
    assert effects(mediator, outcome).loc["indirect", "estimate"] == approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("left", "family"),
    [
        ("grade", "ordinal"),
        ("choice", "multinomial"),
        ("zeros", "hurdle-poisson"),
        ("zeros", "zero-inflated-negative-binomial"),
    ],
)
@pytest.mark.slow
def test_other_mediators_by_their_predictions(left, family):
    mediator, counts = fit(f"{left} ~ t + x", family, STUDY), left == "zeros"
    outcome = fit(f"event ~ t + {'I(zeros > 0)' if counts else left}", "logistic", STUDY)
    chances = gr.contrasts(mediator, "t", covariates="observed", outcome="any" if counts else None)
    risks = gr.predictions(outcome, {"t": 1, left: [0, 1] if counts else list(chances["category"])})
    expected = chances["estimate"] @ (np.diff(risks["estimate"]) if counts else risks["estimate"])
    assert effects(mediator, outcome).loc["indirect", "estimate"] == approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("left", "family"), [("grade", "ordinal"), ("zeros", "hurdle-negative-binomial")]
)
def test_other_outcomes_by_their_predictions(left, family):
    mediator, outcome = (
        fit("event ~ t", "logistic", STUDY, draws=200, ci="simulation"),
        fit(f"{left} ~ t + event + x", family, STUDY, draws=200, ci="simulation"),
    )
    change = gr.contrasts(outcome, "event", at={"t": 1}, covariates="observed")["estimate"]
    expected = change * gr.contrasts(mediator, "t")["estimate"][0]
    assert np.ravel(effects(mediator, outcome).loc["indirect", "estimate"]) == approx(
        expected.to_numpy()
    )
    assert "total effect of" in str(gr.mediation_section(mediator, outcome, "t"))


@pytest.mark.parametrize("ci", ["delta", "simulation"])
def test_a_logged_outcome_is_averaged_on_the_log_scale(ci):
    mediator, outcome, whole = (
        fit(formula, "linear", STUDY, draws=2_000, ci=ci)
        for formula in (
            "score ~ t + x",
            "np.log10(amount) ~ t + score + x",
            "np.log10(amount) ~ t + x",
        )
    )
    found, total = (
        effects(mediator, outcome),
        gr.contrasts(whole, "t", covariates="observed").iloc[0],
    )
    assert found.loc["total", "estimate"] == approx(total.estimate)
    limits = found.loc["total", ["conf_low", "conf_high"]].tolist()
    assert limits == approx([total.conf_low, total.conf_high], abs=0.25 * total.std_error)
    a, b = mediator.fitted.params[1], outcome.fitted.params[2]
    treated = gr.predictions(whole, {"t": 1}, covariates="observed").estimate[0]
    assert found.loc["indirect", "estimate"] == approx(treated * (1 - 10 ** (-a * b)))


def test_parallel_mediators_keep_their_correlation():
    data = DATA.assign(n=DATA["m"] + DATA["k"])
    mediators = [fit(f"{name} ~ t + x", data=data) for name in "mn"]
    outcome = fit("count ~ t + m + n + x", "poisson", data)
    c, a = b(outcome), np.array([b(own) for own in mediators])
    residuals = data[["m", "n"]] - np.c_[np.ones(300), data[["t", "x"]]] @ a.T
    slopes = c[["m", "n"]].to_numpy()
    variance = slopes @ (residuals.T @ residuals / 297) @ slopes
    eta = c["Intercept"] + c["t"] + slopes @ a[:, 0] + (c["x"] + slopes @ a[:, 2]) * data["x"]
    moves = slopes * a[:, 1]
    expected = np.exp(eta + variance / 2).mean() * np.expm1([moves.sum(), *moves])
    found = effects(mediators, outcome)
    assert list(found.index[:3]) == ["indirect", "indirect: m", "indirect: n"]
    assert found["estimate"][:3].tolist() == approx(expected, rel=2e-3)


def test_a_moderator():
    mediator, outcome = fit("m ~ t * g + x"), fit("y ~ t + m + g + x")
    a, slope = b(mediator), b(outcome)["m"]
    found = effects(mediator, outcome, by="g").loc["indirect"]
    assert found["g"].tolist() == [0, 1]
    assert found["estimate"].tolist() == approx([a["t"] * slope, (a["t"] + a["t:g"]) * slope])
    assert effects(mediator, outcome, across="g")["estimate"].iloc[0] == approx(a["t:g"] * slope)
    models = fit("x ~ t * g", data=STUDY), fit("score ~ t + x + g", data=STUDY)
    assert "did not vary significantly with g, F(2, 294)" in str(
        gr.describe_mediation(*models, "t", by="g")
    )


def test_a_curve_is_held_beyond_the_data_and_a_mean_that_diverges_is_refused():
    text = str(gr.describe_mediation(fit("m ~ t"), fit("y ~ t + bs(m, df=4)"), "t"))
    assert "Beyond a mediator’s observed range" in text
    data = DATA.assign(m=np.exp(DATA["m"]))
    with pytest.raises(FitError, match="far beyond the data"):
        effects(fit("np.log(m) ~ t", data=data), fit("count ~ t + m", "poisson", data))


@pytest.mark.parametrize("kind", ["survey", "cluster"])
def test_the_total_of_linear_models_has_the_reduced_models_error(kind):
    """That holds only if the two models' errors are correlated as the design says."""
    data = DATA.assign(psu=np.arange(300) % 30, w=1 + DATA["k"])
    sample = gr.survey(data, weights="w", psu="psu") if kind == "survey" else data
    options = {"data": sample, "cluster": "psu" if kind == "cluster" else None}
    found = effects(fit("m ~ t + x", **options), fit("y ~ t + m + x", **options)).loc["total"]
    reduced = gr.coefficients(fit("y ~ t + x", **options)).iloc[1]
    assert found["estimate"] == approx(reduced["estimate"])
    assert found["std_error"] == approx(
        reduced["std_error"], rel=1e-6 if kind == "survey" else 5e-3
    )


def test_imputations_are_pooled():
    rng = np.random.default_rng(1)
    frames = [DATA.assign(y=DATA["y"] + rng.normal(size=300) * (DATA.index < 90)) for _ in range(6)]
    each = np.array(
        [
            effects(fit("m ~ t", data=f), fit("y ~ t + m", data=f))[["estimate", "std_error"]]
            for f in frames
        ]
    )
    error = np.sqrt(np.mean(each[..., 1] ** 2, axis=0) + 7 / 6 * each[..., 0].var(axis=0, ddof=1))
    sample = gr.imputed(frames)
    for ci, tolerance in (("delta", 1e-6), ("auto", 0.15)):
        found = effects(*(fit(own, data=sample, ci=ci) for own in ("m ~ t", "y ~ t + m")))
        assert found["estimate"].tolist() == approx(each[..., 0].mean(axis=0))
        assert found["std_error"].tolist() == approx(error, rel=tolerance)


@pytest.mark.parametrize(
    ("first", "second", "options", "message"),
    [
        ({"data": DATA[1:]}, {}, {}, r"different rows \(299 and 300\).*dropna\(subset="),
        ({"data": DATA[1:]}, {"data": DATA[:-1]}, {}, "different rows"),
        ({"formula": "y ~ t + m"}, {"formula": "m ~ t"}, {}, "comes first"),
        ({}, {"formula": "y ~ t"}, {}, "'m' is no predictor"),
        ({}, {"formula": "y ~ m"}, {}, "lacks the treatment"),
        ({}, {"formula": "y ~ t + m + (1 | k)"}, {}, "multilevel"),
        ({"cluster": "k"}, {}, {}, "one cluster="),
        ({"data": gr.survey(DATA, psu="k")}, {}, {}, "survey designs"),
        ({}, {"formula": "y ~ t + m + g"}, {"by": "g"}, "change a path"),
        ({}, {}, {"at": {"m": 1}}, "leave it out"),
        (
            {"formula": "k ~ t", "family": "quasi-poisson"},
            {"formula": "count ~ t + k", "family": "poisson"},
            {},
            "negative-binomial",
        ),
    ],
)
def test_refusals(first, second, options, message):
    models = fit(**{"formula": "m ~ t"} | first), fit(**{"formula": "y ~ t + m"} | second)
    with pytest.raises(SpecificationError, match=message):
        effects(*models, **options)


def test_the_words():
    words = {
        "labels": {"m": "stress", "event": "relapse"},
        "levels": {"t": {0: "controls", 1: "patients"}},
    }
    models = fit("m ~ t + x", **words), fit("event ~ t + m + x", "logistic", **words)
    text = str(gr.describe_mediation(*models, "t"))
    assert "The probability of relapse was higher for patients than for controls" in text
    assert "] of the total" in text
    assert "no unmeasured variable confounds" in text and text.count("95% CI") == 1
    opposed = fit("z ~ t + m", data=DATA.assign(z=DATA["y"] - 4 * DATA["t"]))
    assert "opposite signs" in str(gr.describe_mediation(fit("m ~ t"), opposed, "t"))
    drawn = gr.mediation_plot(*models, "t").layers[-1].geom.data["text"].tolist()
    assert any(f"= {np.exp(b(models[1])['m']):.2f} [" in own for own in drawn)
    assert "differences in the probability of relapse" in repr(gr.mediation_table(*models, "t"))


def test_a_treatment_of_several_levels_is_first_tested_as_a_whole():
    mediator, outcome = fit("score ~ g", data=STUDY), fit("count ~ g + score", data=STUDY)
    a, slope = b(mediator).to_numpy()[1:], gr.coefficients(outcome).iloc[-1]
    sizes = STUDY["g"].value_counts().sort_index().to_numpy()
    spread = mediator.fitted.dispersion * (np.diag(1 / sizes[1:]) + 1 / sizes[0])
    covariance = slope["estimate"] ** 2 * spread + slope["std_error"] ** 2 * np.outer(a, a)
    wald = slope["estimate"] ** 2 * a @ np.linalg.solve(covariance, a)
    text = str(gr.describe_mediation(mediator, outcome, "g"))
    assert f"were not significant, F(2, 296) = {wald / 2:.2f}" in text
