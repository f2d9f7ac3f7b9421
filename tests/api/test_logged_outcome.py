"""An outcome logged to any base has geometric means, and coefficients in that base."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import glmreport as gr

# The geometric means are 10 and 1,000, so their ratio is 100.
DATA = pd.DataFrame({"t": [0] * 4 + [1] * 4, "y": [1, 10, 10, 100, 100, 1e3, 1e3, 1e4]})


@pytest.mark.parametrize(
    ("log", "slope"), [("log10", 2), ("log2", np.log2(100)), ("log", np.log(100))]
)
@pytest.mark.parametrize("route", ["fit", "wrap"])
def test_ratio_and_means_do_not_depend_on_the_base(log, slope, route):
    formula = f"np.{log}(y) ~ t"
    model = (
        gr.fit(formula, DATA, "linear") if route == "fit" else gr.wrap(smf.ols(formula, DATA).fit())
    )
    assert gr.coefficients(model).estimate[1] == pytest.approx(slope)
    assert gr.predictions(model, {"t": [0, 1]}).estimate.tolist() == pytest.approx([10, 1000])
    assert "GMR = 100.00" in str(gr.describe(model, "t"))
    assert str(gr.inline(model, "t")).startswith("GMR = 100.00")
    assert f"{slope:.2f}" in repr(gr.coef_table(model)) and "100.00" in repr(gr.coef_table(model))
    assert "1,527.6" in repr(gr.descriptives_table(model))
    assert ("base-10 logarithm of y" in str(gr.describe_method(model))) == (log == "log10")


def test_multilevel_model():
    data = pd.concat([DATA.assign(id=k, y=DATA.y * 10.0**k) for k in (-1, 0, 1)])
    model = gr.fit("np.log10(y) ~ t + (1 | id)", data, "linear")
    assert gr.predictions(model, {"t": [0, 1]}).estimate.tolist() == pytest.approx([10, 1000])
    assert str(gr.inline(model, "t")).startswith("GMR = 100.00")
