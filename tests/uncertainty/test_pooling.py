"""Imputed data sets, against R's mice and against arithmetic."""

import json
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmreport as gr
from glmreport.design import imputed
from tests.designs import completions, incomplete
from tests.helpers import sweep
from tests.samples import MODELS

R = json.loads((Path(__file__).parents[1] / "reference" / "samples.json").read_text())
LIMITS = ["estimate", "conf_low", "conf_high"]


@cache
def sample():
    return gr.imputed(completions(), original=incomplete())


@pytest.mark.parametrize("case", R["pooled"], ids=lambda case: case["family"])
def test_fits_equal_those_of_mice(case):
    own, family = sample(), case["family"]
    if family == "survey":
        own, family = gr.survey(own, "w", strata="stratum", psu="psu"), "logistic"
    model = gr.fit(case["formula"], own, family, ci="delta")
    found = gr.coefficients(model, tests=True)
    tolerance = 1e-4 if family == "ordinal" else 1e-6  # polr differentiates numerically
    for name in ("estimate", "std_error", "df"):
        assert_allclose(found[name], case[name][: len(found)], tolerance)
    assert_allclose(found.p_value, case["p_value"][: len(found)], 100 * tolerance)
    assert f"was {max(case['fmi'][: len(found)]):.2f}.".replace("0.", ".", 1) in str(
        gr.describe_method(model)
    )
    if "test" in case:
        smaller = gr.fit(case["formula"].removesuffix(" + g"), own, family, ci="delta")
        for test in (gr.term_tests(model).iloc[2], gr.compare(smaller, model).iloc[1]):
            assert_allclose(
                test[["statistic", "df_residual", "p_value"]].astype(float), case["test"], 1e-6
            )


def test_each_quantity_is_pooled_on_its_own_scale_over_its_own_rows():
    model = gr.fit("event ~ x * t + g", sample(), "logistic", ci="delta")
    found = {
        "typical": gr.predictions(model, {"t": 1}),
        "averaged": gr.predictions(model, {"t": 1}, covariates="observed"),
        "difference": gr.contrasts(model, "t", covariates="observed"),
        "ratio": gr.contrasts(model, "t", covariates="observed", scale="ratio"),
        "slope": gr.slopes(model, "x"),
        "simple_slope": gr.simple_slopes(model, "x", "t"),
    }
    for name, frame in found.items():
        assert_allclose(frame[LIMITS].iloc[-1], R["pooled_quantities"][name], 1e-5, err_msg=name)


def test_a_multilevel_model_equals_that_of_mitml():
    model = gr.fit("score ~ x + t + (1 | site)", sample(), "linear", ci="delta")
    found = gr.coefficients(model, tests=True)[["estimate", "std_error", "df"]]
    assert_allclose(found, R["pooled_quantities"]["mixed"], 1e-4)


def test_by_default_terms_between_groups_have_the_groups_degrees_of_freedom():
    model = gr.fit("score ~ x + region + (1 | site)", sample(), "linear")
    found = gr.coefficients(model, tests=True).set_index("term").df
    assert found["region"] < 28 < found["x"]


def test_fit_and_checks_take_in_every_data_set():
    formula = "score ~ x * t + g"
    model = gr.fit(formula, sample(), "linear")
    each = [gr.fit(formula, own, "linear", ci="delta") for own in completions()]
    assert gr.compare(model).r2[0] == pytest.approx(R["pooled_quantities"]["r2"])
    assert "aic" not in gr.compare(model) and np.isnan(model.loglik)
    assert_allclose(gr.vif(model).vif, np.mean([gr.vif(own).vif for own in each], axis=0))
    betas = [gr.coefficients(own, standardized=True).standardized for own in (model, *each)]
    assert_allclose(betas[0], np.mean(betas[1:], axis=0))
    distances = [gr.diagnostics(own).value[0] for own in (model, *each)]
    assert distances[0] == pytest.approx(sorted(distances[1:])[3])


@pytest.mark.parametrize("most", [100_000, 400])
def test_transforms_mean_the_same_in_every_data_set(most, monkeypatch):
    monkeypatch.setattr(imputed, "_MOST_STACKED", most)
    # Each data set has a larger highest value, beyond which the knots of the first would end.
    row = incomplete().x.isna().argmax()
    frames = [
        own.assign(x=own.x.mask(own.index == row, 4 + k)) for k, own in enumerate(completions())
    ]
    mean, at = pd.concat(frames).x.mean(), {"x": [-1, 0.5, 2]}

    def predicted(formula):
        return gr.predictions(gr.fit(formula, gr.imputed(frames), "linear"), at)

    assert_allclose(predicted("score ~ center(x) * t"), predicted("score ~ x * t"), 1e-6)
    cubic = predicted("score ~ x + I(x**2) + I(x**3)")
    assert_allclose(predicted("score ~ bs(x, df=3)"), cubic, 1e-6)
    if most > 400:
        model = gr.fit("score ~ center(x)", gr.imputed(frames), "linear")
        assert_allclose(
            gr.coefficients(model)[LIMITS][:1], gr.predictions(model, {"x": mean})[LIMITS]
        )


def test_the_order_of_the_data_sets_does_not_matter():
    one, other = (
        gr.fit("event ~ x * g + t", gr.imputed(frames), "logistic")
        for frames in (completions(), completions()[::-1])
    )
    assert_allclose(*(gr.predictions(own, by="x")[["x", *LIMITS]] for own in (one, other)))
    assert repr(gr.descriptives_table(one)) == repr(gr.descriptives_table(other))


def test_the_table_of_descriptives_has_only_observed_values():
    table = repr(gr.descriptives_table(gr.fit("np.log(score) ~ x", sample(), "linear")))
    for values in (incomplete().x, incomplete().score):
        assert f"{values.mean():.2f} ({values.std():.2f})".replace("-", "−") in table
        assert f"Missing  {values.isna().sum()}\n" in table


@pytest.mark.parametrize("name", sweep(MODELS, "hurdle-poisson", "multilevel-logistic"))
def test_every_family_pools_the_mean_of_its_estimates(name):
    frames = completions()[:3]
    model = pickle.loads(pickle.dumps(MODELS[name].fit("x + g", gr.imputed(frames))))
    each = [MODELS[name].fit("x + g", own, ci="delta") for own in frames]
    for numbers in (gr.coefficients, lambda own: gr.slopes(own, "x")):
        wanted = np.mean([numbers(own).estimate for own in each], axis=0)
        assert_allclose(numbers(model).estimate, wanted, 1e-3, 1e-6)


def test_a_model_of_complete_variables_is_an_ordinary_one():
    one, other = (
        gr.fit("count ~ age", own, "poisson", ci="delta") for own in (sample(), incomplete())
    )
    assert gr.coefficients(one).equals(gr.coefficients(other)) and one.loglik == other.loglik


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ci": "bootstrap"}, "Rubin's rules"),
        ({"cluster": "g"}, "groups in 'g' were imputed"),
        ({"missing": {"t": [1]}}, "took the codes 1 of 't' for real values"),
    ],
)
def test_what_imputations_cannot_do_is_refused(options, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.fit("event ~ x + t", sample(), "logistic", **options)


def test_models_of_other_imputations_are_not_compared():
    other = gr.fit("event ~ x + t", gr.imputed(completions()[1:]), "logistic")
    with pytest.raises(gr.GlmReportError, match="different survey designs or imputations"):
        gr.compare(gr.fit("event ~ x", sample(), "logistic"), other)
