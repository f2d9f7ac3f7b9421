import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from glmreport.typeset.english import capitalized, title_case


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("reaction time (ms)", "Reaction Time (ms)"),
        ("dose in mg/kg", "Dose in mg/kg"),
        ("weight in kg by time in min", "Weight in kg by Time in min"),
        ("pH and mRNA", "pH and mRNA"),
        ("pressure (mm Hg) and glucose [mmol]", "Pressure (mm Hg) and Glucose [mmol]"),
        ("noise (sones), per 10 ug", "Noise (sones), per 10 ug"),
        ("mother's age: do you smoke?", "Mother's Age: Do You Smoke?"),
        ("sleep: a study", "Sleep: A Study"),
    ],
)
def test_title_case_leaves_units_alone(typed, title):
    assert title_case(typed) == title


def test_a_unit_that_opens_a_label_keeps_its_case():
    assert [capitalized(text) for text in ("mg per day", "gym")] == ["mg per day", "Gym"]


def test_a_variance_near_zero_is_not_said_to_be_at_it():
    # With groups of two at ±1, REML's between-group variance is var(means) − 1.
    means = np.tile([-1, 1], 20) * np.sqrt((1 + 1e-5) * 39 / 40)
    data = pd.DataFrame({"id": np.arange(80) // 2, "y": means.repeat(2) + np.tile([-1, 1], 40)})
    fitted = gr.fit("y ~ 1 + (1 | id)", data, "linear", ci="delta")
    text = repr(gr.coef_table(fitted)) + repr(gr.diagnostics_table(fitted))
    assert "at or near zero" in text and "is at zero" not in text and "correlation at" not in text


def test_a_tied_level_is_not_called_the_most_frequent():
    data = pd.DataFrame({"x": range(8), "g": list("abababab"), "y": [1, 0, 2, 3, 2, 5, 4, 7]})
    tied, clear = (gr.fit("y ~ x + g", d, "poisson", ci="delta") for d in (data, data[1:]))
    assert "g at a level tied for the most frequent (a)" in repr(gr.qoi_table(tied, "x"))
    assert "frequent" not in str(gr.describe(tied, "x"))
    assert "g at its most frequent level (b)" in repr(gr.qoi_table(clear, "x"))


def test_the_method_names_what_n_counts():
    data = pd.DataFrame({"t": [0, 1], "y": [2, 6], "n": [10, 10], "w": [2, 3]})
    fitted = gr.fit("y ~ t", data, "logistic", trials="n", freq_weights="w", ci="delta")
    assert "N = 50 trials from 5 observations" in str(gr.describe_method(fitted))
    assert "frequency weight" in str(gr.describe_method(fitted))
