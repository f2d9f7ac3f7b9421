import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmreport as gr
from tests.samples import data_a, model, study


def test_the_papers_count_example(private_data):
    fitted = gr.fit(
        "negpysum ~ C(gen) + purg + pre + ss",
        gr.read_data(private_data / "alcohol_consequences.txt"),
        "poisson",
        labels={"negpysum": "alcohol consequences", "purg": "positive urgency", "pre": "planning"},
        levels={"gen": {1: "men", 2: "women"}},
    )
    text = str(gr.results_section(fitted, "purg", "gen", at={"purg": [1, 2, 3, 4]}))
    for phrase in (
        "increased with positive urgency, IRR per unit = 1.38, 95% CI [1.2",
        "rose from 5.46 to 14.25 as positive urgency went from 1 to 4",
        "among women, it rose from 4.46",
        "their means (3.45 and",
    ):
        assert phrase in text


def test_a_nonsignificant_odds_ratio_keeps_its_estimate():
    text = str(gr.describe(gr.fit("y ~ t", data_a(), "logistic"), "t"))
    assert "a nonsignificant difference of 40 percentage points" in text
    assert "OR = 6.00 [0.81, 44.35], p = .079" in text


def test_italics_reach_quarto_and_not_plain_text():
    text = gr.inline(gr.fit("y ~ t", data_a(), "logistic"), "t")
    assert text._repr_markdown_().startswith("*OR*")
    assert str(text) == "OR = 6.00, 95% CI [0.81, 44.35], p = .079"


def test_a_wrapped_model_of_no_says_so():
    data = data_a().assign(y=lambda d: d.y.map({0: "no", 1: "yes"}))
    result = smf.glm("y ~ t", data, family=sm.families.Binomial()).fit()
    assert "probability that y was “no” was 40%" in str(gr.describe(result, "t"))
    assert "that y was “yes” was 60%" in str(gr.describe(gr.fit("y ~ t", data, "logistic"), "t"))


def test_a_fixed_alpha_is_stated():
    family = sm.families.NegativeBinomial(alpha=1)
    result = smf.glm("count ~ x", study(), family=family).fit()
    assert "α was fixed at 1.00" in repr(gr.coef_table(result))
    assert "α was fixed at 1.00" in str(gr.describe_method(result))


def test_a_lower_order_term_is_not_called_the_overall_association():
    fitted = gr.fit("event ~ gender * g", study(), "logistic", ci="delta", labels={"g": "region"})
    text = str(gr.describe(fitted, "gender"))
    assert f"With region set to “{study().g.mode()[0]},”" in text
    assert "vary significantly with region" in text and "Pooled over region" in text
    assert "Gender (women vs. men) × region (b vs. a)" in repr(gr.coef_table(fitted))
    with pytest.raises(gr.GlmReportError, match="no single one describes it"):
        gr.inline(fitted, "gender")


def test_a_relative_risk_ratio_names_both_categories():
    counts = {"North": [50, 30, 20], "South": [20, 15, 65]}
    places = ["pharmacy", "doctor", "clinic"]
    data = pd.DataFrame(
        [(r, p) for r, own in counts.items() for p in np.repeat(places, own)], columns=["r", "p"]
    )
    text = str(gr.describe(gr.fit("p ~ r", data, "multinomial", reference="pharmacy"), "r"))
    assert "probability of “doctor” to that of “pharmacy”" in text
    assert "RRR = 1.25" in text and "RRR = 8.12" in text.replace("8.13", "8.12")


@pytest.mark.parametrize(
    ("group", "words"),
    [(None, "population-averaged"), ("median", "median clinic"), (-1, "1 SD below the median")],
)
def test_multilevel_output_says_which_group(group, words):
    fitted = model("multilevel-logistic")
    text = str(gr.describe(fitted, "x", group=group))
    assert words in text and "conditional on the clinic" in str(gr.describe_method(fitted))
    assert words in repr(gr.qoi_table(fitted, "x", group=group)).splitlines()[0].lower().replace(
        "sd", "SD"
    )


def test_failed_checks_reach_the_prose():
    assert "overdispersed" not in str(gr.describe(model("poisson"), "x"))  # it is allowed for
    assert "too narrow" in str(gr.describe(model("poisson", "delta"), "x"))
    assert "overdispersed" not in str(gr.describe(model("negative-binomial"), "x"))


def test_the_method_states_what_reproduces_the_analysis():
    data = study().assign(x=lambda d: d.x.mask(d.index < 12))
    fitted = gr.fit("count ~ x * gender", data, "poisson", exposure="years", seed=7, draws=500)
    text = gr.describe_method(fitted)
    for phrase in (
        "Poisson regression with a log link",
        "the interaction of x and gender",
        "the log of the exposure (years) as an offset",
        "excluded 12 observations (4%)",
        "N = 288",
        "500 resamples (Efron & Tibshirani, 1993)",
        "seed was 7",
        f"NumPy {np.__version__}",
    ):
        assert phrase in str(text)
    assert "[@efron1993]" in text._repr_markdown_()
    points = model("multilevel-logistic").fitted.grouping.points
    assert f"quadrature with {points} points" in str(
        gr.describe_method(model("multilevel-logistic"))
    )


def test_few_draws_only_bound_a_p_value():
    assert str(gr.inline(model("negative-binomial"), "x")).endswith(
        "p < .005"
    )  # 2 / 401, rounded up


def test_a_computed_outcome_is_not_shown_as_code():
    text = str(gr.describe(gr.fit("I(count > 3) ~ x", study(), "logistic", ci="delta"), "x"))
    assert "probability that count > 3" in text and "I(" not in text


def test_a_yes_no_outcome_takes_its_label():
    data = data_a().assign(y=lambda d: d.y.map({0: "No", 1: "Yes"}))
    for label, phrase in [
        ("relapse", "of relapse was"),
        ("Had a relapse", "of “Had a relapse” was"),
    ]:
        assert phrase in str(
            gr.describe(gr.fit("y ~ t", data, "logistic", labels={"y": label}), "t")
        )


def test_a_widening_gap_is_not_passed_off_as_an_interaction():
    text = str(gr.describe(model("negative-binomial"), "x", "gender"))
    assert "among women" in text and not re.search("differed|stronger|varied", text)


def test_estimates_keep_to_each_groups_data_or_say_so():
    data = study().query("gender == 'women' or x < 0.4")
    fitted = gr.fit("count ~ x + gender", data, "poisson", ci="delta")
    highest = data.query("gender == 'men'").x.max()
    text = str(gr.describe(fitted, "x", "gender"))
    assert f"to {highest:.2f} (a range in which" in text and "extrapolate" not in text
    assert gr.qoi_plot(fitted, "x", "gender").data.query("series == 'Men'").x.max() == highest
    asked = {"at": {"x": [-1, 2]}}
    assert "Some estimates among men extrapolate beyond the values of x" in str(
        gr.describe(fitted, "x", "gender", **asked)
    )
    assert "range of the data for that group" in repr(gr.qoi_table(fitted, "x", "gender", **asked))


@pytest.mark.parametrize(("other", "contextual"), [("x", True), ("within(x)", False)])
def test_a_contextual_effect_is_called_one(other, contextual):
    fitted = gr.fit(f"score ~ {other} + between(x) + (1 | site)", study(), "linear")
    assert ("contextual effect" in str(gr.describe(fitted, "between(x)"))) == contextual
