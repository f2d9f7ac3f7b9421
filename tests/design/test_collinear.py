"""Copies of a measure are refused however they were rounded; badly scaled designs are not."""

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm

import glmreport as gr
from glmreport.design.design import check_rank

RNG = np.random.default_rng(1)
KG, OTHER, Y = RNG.normal(70, 10, 300), RNG.normal(30, 8, 300), RNG.normal(size=300)
LB = KG * 2.20462


@pytest.mark.parametrize(
    ("kg", "lb"),
    [
        *((KG, LB.round(places)) for places in (6, 3, 1, 0)),
        (KG.round(1), LB.round(1)),
        (KG.round(), LB.round()),
        (KG, np.floor(LB)),
        (KG, (LB / 5).round() * 5),
        (KG, LB.astype("float32")),
        (KG, [float(f"{value:.3g}") for value in LB]),
        (KG.round(1), (KG * 1.8 + 32).round()),
    ],
)
def test_a_rounded_copy_is_refused(make, kg, lb):
    data = pd.DataFrame({"kg": kg, "x": OTHER, "lb": lb, "y": Y})
    with pytest.raises(gr.GlmReportError, match="columns 'kg', 'lb' are collinear"):
        make("y ~ kg + x + lb", data, "linear")


def test_inside_a_function_and_as_a_total():
    data = pd.DataFrame({"kg": KG, "lb": LB, "x": OTHER, "total": KG + OTHER, "y": Y}).round(1)
    with pytest.raises(gr.GlmReportError, match="'kg', 'lb' are collinear"):
        gr.fit("y ~ np.log(kg) + np.log(lb)", data, "linear")
    with pytest.raises(gr.GlmReportError, match="'kg', 'x', 'total' are collinear"):
        gr.fit("y ~ kg + x + total", data, "linear")


@pytest.mark.parametrize("span", [3, 6, 30])
def test_calendar_years_and_their_square(span):
    data = pd.DataFrame({"year": 1990 + RNG.integers(0, span, 300), "y": Y, "t": 1 * (KG > 70)})
    data = data.assign(sq=data.year**2, both=data.year * data.t)
    for terms in ("year + I(year ** 2)", "year + sq", "year + t + both"):
        assert set(gr.fit(f"y ~ {terms}", data, "linear").predictors) <= {"year", "t"}
    powers = np.vander(data.year.astype(float), 4)
    if span > 3:
        check_rank(powers, list("abcd"))
    else:
        with pytest.raises(gr.GlmReportError, match="collinear"):
            check_rank(powers, list("abcd"))


def test_longleys_data():
    data = sm.datasets.longley.load_pandas().data
    model = gr.fit("TOTEMP ~ GNPDEFL + GNP + UNEMP + ARMED + POP + YEAR", data, "linear")
    # NIST's certified value.
    assert gr.slopes(model, "YEAR").estimate[0] == pytest.approx(1829.15146461355, rel=1e-5)


def test_a_spline_of_whole_numbers_is_no_copy_of_them():
    age = RNG.integers(18, 80, 300)
    basis = patsy.dmatrix("0 + cr(age, df=4, constraints='center')", {"age": age})
    data = pd.DataFrame(basis[:, 1:], columns=list("uvw")).assign(age=age, y=Y)
    assert len(gr.coefficients(gr.fit("y ~ age + u + v + w", data, "linear", ci="delta"))) == 5


def test_high_powers_of_a_year_are_to_be_centered():
    data = pd.DataFrame({"year": 1990 + np.arange(300) % 6, "y": Y})
    with pytest.raises(gr.GlmReportError, match="center it first"):
        gr.fit("y ~ year + I(year**2) + I(year**3) + I(year**4)", data, "linear")
