"""Levels that are amounts or dates, and bases that hold a constant."""

import datetime

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr
from tests.samples import study


def with_levels(levels):
    g = list(levels) * 4
    return pd.DataFrame({"g": g, "y": np.random.default_rng(1).normal(size=len(g))})


def order_of(data):
    found = gr.contrasts(gr.fit("y ~ g", data, "linear", ci="delta"), "g")
    return [found["from"][0], *found["to"]]


@pytest.mark.parametrize(
    "levels",
    [
        ["<5", "5-9", "10-14", "65+"],
        ["Under 18", "18 to 24", "25 to 64", "65 years or older"],
        ["Less than $5,000", "$5,000 to $24,999", "$25,000 to $99,999", "$100,000+", "Refused"],
        ["Wave 1", "Wave 2", "Wave 10"],
        ["Control", "Dose 5", "Dose 10"],
        ["None", "1-2", "3-10", "More than 10"],
        ["5 or less", "5-10", ">10"],
        ["≤2.5", "2.5-10", "≥10"],
        ["-10 to -6", "-5 to -1", "0 to 4"],
        ["2 weeks", "1-6 months", "1 year", "10 years"],
        ["$500-$900", "$1k-$5k", "$10-50k", "$1 million+"],
        ["(0, 5]", "(5, 10]", "(10, 100]"],
        ["Age <5", "Age 5-9", "Age 10+"],
        ["50 µg", "500 mg", "1 g", "2 g"],
        ["Maybe", "No", "Yes"],
    ],
)
def test_text_levels_are_in_numeric_order(levels):
    data = with_levels(levels[::-1])
    assert order_of(data) == order_of(data.astype({"g": "category"})) == levels


@pytest.mark.parametrize(
    ("own", "ordered"), [(["5-9", "<5", "10+"], False), (["10+", "5-9"], True)]
)
def test_the_users_order_is_kept(own, ordered):
    assert order_of(with_levels(own).astype({"g": pd.CategoricalDtype(own, ordered)})) == own


DAYS = pd.to_datetime(["2024-01-05", "2024-02-01", "2024-11-30"])


@pytest.mark.parametrize(
    "days",
    [DAYS, DAYS.date, DAYS + pd.Timedelta(hours=9)],
    ids=["midnight", "date", "morning"],
)
def test_dates_as_levels(make, days):
    data = with_levels(days)
    model, means = make("y ~ C(g)", data, "linear"), data.y.groupby(data.g).mean()
    assert_allclose(gr.predictions(model, {"g": days}).estimate, means)
    assert_allclose(gr.contrasts(model, "g").estimate, means[1:] - means.iloc[0])
    for shown in (
        repr(gr.coef_table(model)),
        repr(gr.qoi_table(model, "g")),
        gr.describe(model, "g"),
    ):
        assert "2024-02-01" in str(shown) and "00:00:00" not in str(shown)


def test_dates_in_a_time_zone():
    model = gr.fit("y ~ C(g)", with_levels(DAYS.tz_localize("Europe/Paris")), "linear")
    assert gr.contrasts(model, "g")["to"].tolist() == list(DAYS.date[1:])


def test_a_date_can_be_named_in_any_way():
    data = with_levels(DAYS)
    model = gr.fit("y ~ C(g)", data, "linear", reference={"g": "2024-02-01"})
    ways = ["2024-01-05", datetime.date(2024, 1, 5), DAYS[0], DAYS.to_numpy()[0]]
    assert_allclose(gr.predictions(model, {"g": ways}).estimate, data.y[::3].mean())
    assert set(gr.contrasts(model, "g")["from"]) == {datetime.date(2024, 2, 1)}


@pytest.mark.parametrize(
    "terms",
    [
        "cr(age, df=3)",
        "cc(age, df=4) + t",
        "cr(age, df=3) * g",
        "0 + cr(age, df=3) + cr(x, df=4)",
        "0 + g + cr(age, knots=[30, 45])",
        "bs(age, df=5, include_intercept=True)",
        "bs(age, knots=[30, 45], degree=1)",
    ],
)
@pytest.mark.filterwarnings("ignore:.*rank")
def test_a_basis_that_holds_the_constant(terms):
    data = study()
    model, want = (
        gr.fit(f"score ~ {terms}", data, "linear"),
        smf.ols(f"score ~ {terms}", data).fit(),
    )
    at = {name: data[name][3] for name in model.predictors}
    wrapped = gr.predictions(gr.wrap(want, ci="delta"), at)
    assert_allclose(wrapped.std_error, want.get_prediction().se_mean[3], rtol=1e-6)
    assert wrapped.estimate[0] == pytest.approx(want.fittedvalues[3])
    assert model.loglik == pytest.approx(want.llf)
    assert gr.predictions(model, at).estimate[0] == pytest.approx(want.fittedvalues[3])


def test_a_spline_keeps_its_columns_when_the_first_rows_lie_beyond_its_knot():
    data = study(400).sort_values("age", ascending=False)
    want = smf.ols("score ~ bs(age, df=4)", data).fit()
    for model in (gr.fit("score ~ bs(age, df=4)", data, "linear", ci="delta"), gr.wrap(want)):
        assert_allclose(model.fitted.params, want.params, rtol=1e-6)
