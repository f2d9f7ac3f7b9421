"""Each variable's unit: given, written in the formula, or chosen."""

import pytest

import glmreport as gr
from glmreport.estimands.variables import variables_of
from glmreport.typeset.text import plain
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
