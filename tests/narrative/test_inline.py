"""An error from `inline` shows a call that works."""

import re

import pytest

import glmreport as gr
from tests.samples import model, study


def interacting(outcome, family):
    return gr.fit(f"{outcome} ~ x * gender", study(), family, ci="delta")


@pytest.mark.parametrize(
    ("make", "variable", "options"),
    [
        (lambda: interacting("count", "poisson"), "x", {}),
        (lambda: interacting("zeros", "hurdle-poisson"), "gender", {}),
        (lambda: interacting("zeros", "hurdle-poisson"), "x", {"part": "zero"}),
        (lambda: interacting("zeros", "hurdle-poisson"), None, {"term": "x"}),
        (lambda: interacting("grade", "multinomial"), "x", {}),
        (lambda: model("logistic", "delta"), "g", {}),
        (lambda: model("logistic", "delta"), "x", {"scale": "ratio"}),
        (lambda: model("ordinal", "delta"), "g", {}),
        (lambda: model("ordinal", "delta"), "x", {"covariates": "observed"}),
        (lambda: model("hurdle-poisson", "delta"), "x", {}),
    ],
)
def test_every_suggested_call_works(make, variable, options):
    fitted = make()
    with pytest.raises(gr.GlmReportError) as caught:
        gr.inline(fitted, variable, **options)
    calls = re.findall(r"inline\(model.*?\)(?=[.;])", str(caught.value))
    assert calls
    for call in calls:
        assert "95% CI" in str(eval(call, {"inline": gr.inline, "model": fitted}))


def test_term_reaches_a_coefficient_that_is_in_an_interaction():
    fitted = interacting("amount", "linear")
    men = study().query("gender == 'men'")
    slope = men.x.cov(men.amount) / men.x.var()
    assert str(gr.inline(fitted, term="x", interval=False)) == f"{slope:.2f}"


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("ordinal", {}, "such as outcome=4"),
        ("logistic", {"at": {"x": [0, 1]}}, "one value of 'x'"),
        ("logistic", {"values": [0, 1]}, "need a variable"),
        ("logistic", {"variable": "x", "part": "zero"}, "leave out part"),
        ("multinomial", {"variable": "x", "outcome": "bus"}, "one of 'car'"),
    ],
)
def test_an_error_names_only_what_is_missing(name, arguments, words):
    with pytest.raises(gr.GlmReportError, match=words):
        gr.inline(model(name, "delta"), **arguments)
