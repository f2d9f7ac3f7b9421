"""What a reader takes from a coefficient table is what the model says."""

import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr
from tests.helpers import rows
from tests.samples import study

DATA = study()


def test_a_predictor_in_small_units_takes_its_extra_decimals_alone():
    data = DATA.assign(pesos=DATA.age * 1e4)
    model = gr.fit("event ~ x + pesos", data, "logistic", ci="delta", per={"pesos": 1})
    want = smf.logit("event ~ x + pesos", data).fit(disp=0)
    printed = {row[0]: row[1:] for row in rows(gr.coef_table(model))}
    assert printed["x"][:2] == [f"{want.params.x:.2f}", f"{want.bse.x:.2f}"]
    assert float(printed["Pesos"][1]) == pytest.approx(want.bse.pesos, rel=0.5)
    assert f"OR per unit = {printed['x'][2]}, 95% CI {printed['x'][3]}" in str(
        gr.describe(model, "x")
    )


def test_a_multilevel_standard_error_is_the_models_however_few_the_groups():
    data = DATA.assign(site=DATA.site % 4, score=DATA.score + DATA.site % 4)
    found = gr.coefficients(gr.fit("score ~ x + (1 | site)", data, "linear"))
    want = smf.mixedlm("score ~ x", data, groups="site").fit()
    assert_allclose(found.std_error[:2], want.bse_fe, rtol=0.01)


def test_steps_too_long_to_name_are_numbered():
    labels = {"age": "age at the first interview", "t": "assignment to the treatment"}
    formulas = "event ~ x", "event ~ x + age + t", "event ~ x + age + t + g"
    models = [gr.fit(own, DATA, "logistic", ci="delta", labels=labels) for own in formulas]
    table = gr.coef_table(*models)
    assert rows(table)[0] == ["Model 1", "Model 2", "Model 3"]


def test_typical_values_of_a_model_with_trials_are_said_to_count_rows():
    model = gr.fit("hits ~ x + g", DATA, "logistic", trials="tries", ci="delta")
    assert "its most frequent level among the rows" in repr(gr.qoi_table(model, "x"))
