"""Each variable's unit: given, written in the formula, or chosen."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import glmreport as gr
from glmreport.estimands.variables import variables_of
from glmreport.typeset.text import plain
from tests.helpers import rows
from tests.samples import study

DATA = study().assign(
    income=lambda d: d.age * 2_000, share=lambda d: (d.years - 1) / 2, sex=lambda d: d.t + 1
)


def fit(formula, family="logistic", data=DATA, **options):
    return gr.fit(formula, data, family, **{"ci": "delta"} | options)


@pytest.mark.parametrize(
    ("terms", "name", "label", "size", "words"),
    [
        ("age", "age", "age", 1, "unit"),
        ("age", "age", "trust in government", 1, "unit"),
        ("age", "age", "visits in 12 months", 1, "unit"),
        ("center(age)", "age", "Age (Years)", 1, "year"),
        ("scale(age)", "age", "age in years", DATA.age.std(), "SD"),
        ("I((age - age.mean()) / age.std())", "age", "age", DATA.age.std(), "SD"),
        ("I(age / 10) * g", "age", "age in years", 10, "10 years"),
        ("I((age - 40) / 5)", "age", "weight (kg)", 5, "5 kg"),
        ("I(age**2 / 100) + age", "age", "age", 1, "unit"),
        ("np.log(age)", "age", "age", 1, "unit"),
        ("income", "income", "income", 10_000, "10,000 units"),
        ("center(income)", "income", "income in dollars", 10_000, "$10,000"),
        ("I(income / 1000)", "income", "income", 1_000, "1,000 units"),
        ("share", "share", "share", 0.1, "0.1 units"),
        ("sex", "sex", "sex", 1, "unit"),
    ],
)
def test_a_unit_and_its_words(terms, name, label, size, words):
    unit = variables_of(fit(f"event ~ {terms}", labels={name: label}))[name].unit
    assert (unit.size, plain(unit.words)) == (pytest.approx(size), words)


def test_an_outcome_on_the_same_scale_leaves_a_unit_readable():
    model = fit("spent ~ income", "linear", DATA.assign(spent=DATA.score * 5_000))
    assert variables_of(model)["income"].unit.size == 1


def numbers(table):
    return [row[1:] for row in rows(table)]


@pytest.mark.parametrize(
    ("terms", "by_hand"),
    [
        ("age * g + x", "decades * g + x"),
        ("age + I(age**2 / 100)", "decades + I(decades**2)"),
        ("scale(age) * x", "center(decades) * x"),
        ("age + x + I(age * x)", "decades + x + I(decades * x)"),
        ("I(100 - age)", "I(10 - decades)"),
    ],
)
def test_a_table_in_a_unit_is_that_of_the_divided_column(terms, by_hand):
    model = fit(f"event ~ {terms}", per={"age": 10})
    want = fit(f"event ~ {by_hand}", data=DATA.assign(decades=DATA.age / 10))
    assert numbers(gr.coef_table(model)) == numbers(gr.coef_table(want))
    pd.testing.assert_frame_equal(gr.coefficients(model), gr.coefficients(fit(f"event ~ {terms}")))


def test_rows_name_their_unit():
    result = smf.logit("event ~ center(x) * income", DATA).fit(disp=0)
    model = gr.wrap(result, per={"x": 5}, labels={"x": "weight (kg)"}, ci="delta")
    assert [row[0] for row in rows(gr.coef_table(model))[2:]] == [
        "Weight (centered; per 5 kg)",
        "Income (per 10,000 units)",
        "Weight (centered; per 5 kg) × income (per 10,000 units)",
    ]


def test_a_random_slope_is_in_the_unit_of_its_fixed_one():
    model = fit("score ~ x + (x | site)", "linear", per={"x": 10})
    raw = gr.coefficients(model, auxiliary=True).set_index("term").estimate["sd(x)"]
    assert raw < 1
    assert ["SD of x (per 10 units) slope", f"{10 * raw:.2f}"] in [
        row[:2] for row in rows(gr.coef_table(model))
    ]


def test_inline_follows_a_given_unit_and_no_chosen_one():
    model = fit("event ~ income")
    b = smf.logit("event ~ income", DATA).fit(disp=0).params.income
    for picked in {"term": "income"}, {"variable": "income"}:
        assert float(str(gr.inline(model, interval=False, **picked))) == pytest.approx(1, abs=1e-4)
        given = gr.inline(gr.wrap(model, per={"income": 50_000}), interval=False, **picked)
        assert str(given) == f"{np.exp(50_000 * b):.2f}"


@pytest.mark.parametrize(
    ("per", "message"),
    [
        (10, "per maps variables"),
        ({"aeg": 10}, "predictor for per.*aeg"),
        ({"event": 10}, "predictor for per.*event"),
        ({"g": 2}, "categorical"),
        ({"years": 2}, "no coefficient per unit"),
        *(({"age": size}, "above 0") for size in (0, -1, np.nan, np.inf, True, "10", None)),
    ],
)
def test_a_unit_that_means_nothing_is_refused(per, message):
    with pytest.raises(gr.GlmReportError, match=message):
        fit("event ~ age + g + np.log(years)", per=per)


def test_models_can_share_their_units():
    models = [fit(f"event ~ {terms}", per={"age": 10}) for terms in ("x", "x + age")]
    assert "Age (per 10 units)" in repr(gr.coef_table(*models))
