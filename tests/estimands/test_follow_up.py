"""Simple slopes, regions, adjustments, trends and equivalence, against emmeans and arithmetic."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import glmreport as gr
from tests.helpers import rows, sweep
from tests.samples import MODELS, study

REFERENCE = Path(__file__).parents[1] / "reference"
DATA = pd.read_csv(REFERENCE / "follow_up.csv")
R = json.loads((REFERENCE / "follow_up.json").read_text(encoding="utf-8"))
OUTCOMES = {"linear": "score", "logistic": "event", "probit": "event", "poisson": "count"}
OUTCOMES |= {"negative-binomial": "count", "gamma": "amount", "multilevel": "score"}
Z = {"z": [2, 4, 6]}


@cache
def fitted(name):
    outcome, is_mixed = OUTCOMES.get(name, "rating"), name == "multilevel"
    formula = f"{outcome} ~ x * z + x * sex + z * sex + C(dose) * sex" + " + (1 | site)" * is_mixed
    return gr.fit(formula, DATA, "linear" if is_mixed else name, ci="delta")


def linear(terms, data=DATA, **options):
    return gr.fit(f"score ~ {terms}", data, "linear", **{"ci": "delta"} | options)


@pytest.mark.parametrize("name", [*OUTCOMES, "ordinal"])
def test_slopes_and_trends_are_those_of_emmeans(name):
    model = fitted(name)
    # With each, the multiple of glmreport's estimate that R's contrast is.
    found = {
        "slopes": (gr.simple_slopes(model, "x", ["z", "sex"], at=Z), 1),
        "averaged": (gr.simple_slopes(model, "x", "z", at=Z), 1),
        "two_levels": (gr.simple_slopes(model, "sex", "z", at=Z), 1),
        "trend": (gr.trend(model, "dose", "sex"), 10),
        "scores": (gr.trend(model, "dose", scores=[0, 1, 2, 5]), 14),
    }
    for key, (got, multiple) in found.items():
        want = R[name][key]
        assert_allclose(multiple * got.estimate / got.get("per", 1), want["estimate"], atol=2e-5)
        assert_allclose(got.statistic, want["statistic"], rtol=1e-4, atol=1e-4)
        assert_allclose(got.p_value, want["p_value"], atol=2e-5)
        assert_allclose(
            got.df, np.array(want["df"], dtype=float), rtol=1e-5
        )  # lmerTest's are numerical


@pytest.mark.parametrize("name", OUTCOMES)
def test_adjustments_and_equivalence_are_those_of_emmeans(name):
    model, want, pairs = fitted(name), R[name], {"by": "sex", "values": "pairwise"}
    for adjust in ("tukey", "bonferroni", "fdr", "holm"):
        got = gr.contrasts(model, "dose", adjust=adjust, **pairs)
        assert_allclose(got[f"p_{adjust}"], want[adjust], atol=1e-4)
    got = gr.equivalence(model, "dose", 0.4, **pairs)
    for column in ("estimate", "std_error", "conf_low", "p_value"):
        assert_allclose(got[column], want["equivalence"][column], atol=2e-5)
    nearer = np.maximum(-got.statistic_low, got.statistic_high)
    assert_allclose(nearer, want["equivalence"]["statistic"], atol=2e-4)
    if "ratio_tukey" in want:
        got = gr.contrasts(model, "dose", adjust="tukey", scale="ratio", **pairs)
        assert_allclose(got.p_tukey, want["ratio_tukey"], atol=1e-4)
        got = gr.equivalence(model, "dose", 1.5, scale="ratio", **pairs)
        assert_allclose(got.p_value, want["ratio_equivalence"], atol=2e-5)


def test_tukeys_test_is_not_capped_by_the_number_of_draws():
    model = linear(
        "C(site)", DATA.assign(score=DATA.score + 9 * (DATA.site == 1)), ci="simulation", draws=400
    )
    got = gr.contrasts(model, "site", "pairwise", adjust="tukey")
    assert (got.p_tukey[got["from"] == 1] < 0.01).all()
    assert (got.p_tukey >= got.p_value).all()


@pytest.mark.parametrize("terms", ["x * z", "center(x) * scale(z)"])
@pytest.mark.parametrize("part", ["z > 0", "z > 4"])
def test_bounds_are_the_closed_form_inside_the_data_and_outside(terms, part):
    data = DATA.query(part)
    ols = smf.ols("score ~ x * z", data).fit()
    b, cov = ols.params[["x", "x:z"]], ols.cov_params().loc[["x", "x:z"], ["x", "x:z"]]
    form = np.outer(b, b) - stats.t.ppf(0.975, ols.df_resid) ** 2 * cov.to_numpy()
    want = np.sort(np.roots([form[1, 1], 2 * form[0, 1], form[0, 0]]))
    got = gr.johnson_neyman(linear(terms, data), "x", "z")
    assert_allclose(got.low[1:], want, rtol=1e-6)
    assert_allclose(got.share, np.histogram(data.z, [-np.inf, *want, np.inf])[0] / len(data))


def test_a_curved_moderator_has_a_region_at_each_end():
    model = linear(
        "x * bs(z, df=4)", DATA.assign(score=DATA.score + DATA.x * ((DATA.z - 4) ** 2 - 3))
    )
    got = gr.johnson_neyman(model, "x", "z")
    assert list(got.direction[::2]) == ["positive", "negative", "positive"]
    assert (got.low.min(), got.high.max()) == (DATA.z.min(), DATA.z.max())
    at_bounds = gr.simple_slopes(model, "x", "z", at={"z": got.low[1:]})
    assert_allclose(at_bounds.p_value, 0.05, rtol=1e-4)


@pytest.mark.parametrize("test", [">", ">="])
def test_rows_at_a_jump_count_on_their_own_side(test):
    cut = DATA.z[5]
    above = DATA.eval(f"z {test} {cut}")
    data = DATA.assign(score=DATA.score + DATA.x * np.where(above, 9, -9))
    got = gr.johnson_neyman(linear(f"x * I(z {test} {cut})", data), "x", "z")
    assert list(got.direction) == ["negative", "positive"]
    assert got.share[1] == pytest.approx(above.mean())


def test_the_figure_states_its_range_and_bounds():
    model = linear("x * z")
    bound = gr.johnson_neyman(model, "x", "z").low.iloc[-1]
    note = gr.johnson_neyman_plot(model, "x", "z").apa_note
    assert f"ranged from {DATA.z.min():g} to {DATA.z.max():g}" in note
    assert f"significantly positive above {bound:.2f} ({(DATA.z > bound).mean():.0%})" in note
    assert "outside the data" in note
    null = linear("x * z", pd.concat([DATA, DATA.assign(x=-DATA.x)], ignore_index=True))
    assert gr.johnson_neyman(null, "x", "z").to_numpy().tolist() == [
        [-np.inf, np.inf, "not significant", 1]
    ]
    assert "not significant anywhere" in gr.johnson_neyman_plot(null, "x", "z").apa_note


def test_a_curves_slope_is_its_derivative():
    model = linear("x * sex + I(x**2)")
    b = gr.coefficients(model).set_index("term").estimate
    got = gr.simple_slopes(model, "x", "sex", at={"x": [-1, 2]}).query("sex == 'f'")
    assert_allclose(got.estimate / got.per, b["x"] + 2 * b.filter(like="**").item() * got.x, 1e-6)
    assert "hold only at" in repr(gr.simple_slopes_table(model, "x", "sex"))


@pytest.mark.parametrize("ci", ["auto", "simulation", "delta"])
@pytest.mark.parametrize("name", sweep(MODELS, "logistic", "multinomial", "multilevel-linear"))
@pytest.mark.slow
def test_every_model_uses_its_own_inference(name, ci):
    model = MODELS[name].fit(
        "x * age + gender + C(k)", study().assign(k=lambda d: d.tries % 3), ci=ci, draws=400
    )
    got, own = gr.simple_slopes(model, "x", "age", at={"age": 0}), gr.coefficients(model)
    own = own[own.term == "x"].head(len(got))
    assert_allclose(got.conf_low / got.per, own.conf_low, rtol=1e-5)
    assert_allclose(got.p_value, own.p_value, rtol=1e-5)
    regions = gr.johnson_neyman(model, "x", "age")
    assert regions.share.sum() == pytest.approx(len(got))
    middle = regions.query("low < 40 <= high").direction != "not significant"
    assert list(middle) == list(gr.simple_slopes(model, "x", "age", at={"age": 40}).p_value < 0.05)
    tost, wide = gr.equivalence(model, "gender", 0.2), gr.wrap(model, level=0.9)
    assert_allclose(tost.conf_high, gr.contrasts(wide, "gender").conf_high, rtol=1e-6)
    assert list(tost.equivalent) == list((tost.conf_low > -0.2) & (tost.conf_high < 0.2))
    tables = [
        gr.simple_slopes_table(model, "x", "age"),
        gr.trend_table(model, "k"),
        gr.equivalence_table(model, "k", 1.5, scale="ratio"),
        gr.contrast_table(model, "k", values="pairwise", adjust="tukey"),
    ]
    assert not any(
        "nan" in cell or "—" in cell for own in tables for row in rows(own) for cell in row
    )


def test_equivalence_agrees_with_the_skewed_limits_of_a_small_sample():
    data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    model = gr.fit("y ~ t", data, "logistic", trials="n")
    limit = gr.contrasts(gr.wrap(model, level=0.9), "t").conf_high[0]
    assert gr.equivalence(model, "t", limit).p_high[0] == pytest.approx(0.05, abs=1e-4)


def test_a_wrapped_results_covariance_is_kept():
    ols = smf.ols("score ~ x * sex", DATA).fit(cov_type="HC1")
    want = ols.t_test("x + x:sex[T.m] = 0")
    got = gr.simple_slopes(ols, "x", "sex").iloc[1]
    assert got.statistic == pytest.approx(want.tvalue.item(), rel=1e-6)


def test_slopes_are_in_the_predictors_unit():
    plain, tens = linear("x * sex"), linear("I(x / 10) * sex")
    one, ten = (gr.simple_slopes(own, "x", "sex") for own in (plain, tens))
    assert_allclose(ten[["per", "estimate"]], 10 * one[["per", "estimate"]])
    assert "per 10 units" in repr(gr.simple_slopes_table(tens, "x", "sex"))


def test_a_slope_that_the_formula_forces_to_zero_has_no_test():
    model = linear("m + x:m", DATA.assign(m=(DATA.sex == "m") * 1))
    assert list(gr.simple_slopes(model, "x", "m").p_value.isna()) == [True, False]
    assert rows(gr.simple_slopes_table(model, "x", "m"))[1] == ["0", "0.00", "0.00", "[0.00, 0.00]"]


def test_the_table_names_its_adjustment():
    table = repr(
        gr.contrast_table(fitted("linear"), "dose", "sex", values="pairwise", adjust="tukey")
    )
    assert "Tukey p" in table
    assert "separately for each value of sex; the intervals are not adjusted" in table


WORDS = DATA.assign(dose=DATA.dose.map({1: "none", 2: "low", 3: "medium", 4: "high"}))


def test_scores_give_words_an_order():
    got = gr.trend(
        linear("dose", WORDS), "dose", scores={"none": 1, "low": 2, "medium": 3, "high": 4}
    )
    assert_allclose(got.estimate, np.polyfit([1, 2, 3, 4], DATA.groupby("dose").score.mean(), 1)[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: gr.contrasts(m, "dose", adjust="tukey"), "pairwise"),
        (lambda m: gr.contrasts(m, "x", adjust="tukey"), "pairwise"),
        (lambda m: gr.slopes(m, "x", by="sex", adjust="tukey"), "pairwise"),
        (lambda m: gr.simple_slopes(m, "x", "dose"), "no interaction"),
        (lambda m: gr.simple_slopes(m, "x", "z", values=[0, 1]), "picks levels"),
        (lambda m: gr.johnson_neyman(m, "x", "sex"), "continuous moderator"),
        (lambda m: gr.johnson_neyman(m, "x", "z", at=Z), "leave it out"),
        (lambda m: gr.trend(m, "z"), r"C\(z\)"),
        (lambda m: gr.trend(m, "dose", scores=[1, 2]), "each of"),
        (lambda m: gr.trend(m, "dose", scores=[1, 1, 1, 1]), "not all the same"),
        (lambda m: gr.trend(linear("dose", WORDS), "dose"), "alphabet"),
        (lambda m: gr.equivalence(m, "sex", (0.8, 1.25)), "scale='ratio'"),
        (lambda m: gr.equivalence(m, "sex", 0.1, scale="ratio"), "around 1"),
        (lambda m: gr.equivalence(m, "sex", "small"), "around 0"),
        (lambda m: gr.equivalence(m, "sex", 5), "proportions"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(gr.GlmReportError, match=message):
        call(fitted("logistic"))
