import re
from pathlib import Path

import numpy as np
import pytest

import glmreport as gr
from tests.samples import LABELS, model, study

DATA = study().assign(age=lambda d: d.age.mask(d.index < 12))
WORDS = LABELS | {"event": "relapse", "rare": "readmission"}


def method(*formulas, family="logistic"):
    models = [gr.fit(formula, DATA, family, labels=WORDS, ci="delta") for formula in formulas]
    return str(gr.describe_method(*models))


def test_one_model_has_no_number():
    text = method("event ~ x + age")
    assert "Model" not in text
    for words in ("probability of relapse", "odds ratios (ORs)", "12 observations (4%)", "N = 288"):
        assert text.count(words) == 1


def test_nested_models_are_steps():
    text = method("event ~ gender", "event ~ x + gender + age", "event ~ gender * x + age")
    assert (
        "Model 2 added stress and age. Model 3 added the interaction of gender and stress." in text
    )
    assert "N = 300 in Model 1, and N = 288 in Models 2 and 3, after excluding 12" in text
    assert text.count("logistic regression") == text.count("delta method") == 1


def test_a_step_names_its_base_when_another_model_came_between():
    text = method("event ~ x", "event ~ g", "event ~ x + t")
    assert "only predictor in Model 2 was setting" in text
    assert "Model 3 added t to the predictors of Model 1." in text


def test_outcomes_on_the_same_predictors_share_a_sentence():
    text = method("event ~ x + t", "rare ~ t + x")
    assert "the probability of relapse and the probability of readmission using" in text
    assert "The predictors in each model were stress and t." in text and "Model" not in text


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ("x + gender + np.log(age)", ""),
        ("x * gender", "Wald"),
        ("x + I(x * age)", "Wald"),
        ("g", "Wald"),
        ("bs(x, df=4)", "Wald Scheffé"),
        ("x + I(x**2) + g", "Wald Scheffé"),
    ],
)
def test_only_the_tests_that_some_model_needs_are_described(terms, said):
    text = method("event ~ t", f"event ~ {terms}")
    assert re.findall("Wald(?= test)|Tukey|Scheffé", text) == said.split()


def test_pairs_are_described_only_where_a_joint_test_allows_them():
    data = DATA.assign(y=DATA.x + 2 * (DATA.g == DATA.g[0]))
    assert "Tukey" in str(gr.describe_method(gr.fit("y ~ g", data, "linear", ci="delta")))


def test_the_checks_have_their_outcome():
    plain, odd = DATA.assign(y=DATA.x + DATA.index % 3), DATA.index == 20
    spoiled = plain.assign(x=plain.x.mask(odd, 20), y=plain.y.mask(odd, -60))
    clean, flagged = (gr.fit("y ~ x", own, "linear", ci="delta") for own in (plain, spoiled))
    assert "exceeded 1. No problem was flagged." in str(gr.describe_method(clean))
    assert "are reported in the Results" in str(gr.describe_method(clean, flagged))


def test_unlike_models_say_each_thing_once_and_cite_known_works():
    names = ["logistic", "poisson", "hurdle-poisson", "ordinal", "multilevel-logistic", "gamma"]
    text = gr.describe_method(*(model(name, "delta") for name in names))
    said = str(text).replace("\n\n", " ").split(". ")
    assert len(said) == len(set(said))
    for words in (
        "(ORs)",
        "(IRRs)",
        "In Model 3, the zero part predicts",
        "conditional on the clinic",
    ):
        assert str(text).count(words) == 1
    bibliography = Path(__file__).parents[2] / "templates/_extensions/glmreport/glmreport.bib"
    curve = gr.describe_method(gr.fit("event ~ bs(x, df=4)", DATA, "logistic", ci="delta"))
    cited = set(re.findall(r"@(\w+)", text._repr_markdown_() + curve._repr_markdown_()))
    assert "scheffe1953" in cited
    assert cited <= set(re.findall(r"@\w+\{(\w+)", bibliography.read_text(encoding="utf-8")))


def test_an_estimated_dispersion_is_not_called_a_check():
    assert "overdispersion" not in method("spread ~ x", family="quasi-poisson").split("checked")[1]


def test_a_large_sample_is_given_as_the_reason_for_the_delta_method():
    data = study().sample(60_000, replace=True, random_state=1)
    text = str(gr.describe_method(gr.fit("event ~ x", data, "logistic")))
    assert (
        "not use bootstrap intervals because the sample was large enough for Wald intervals" in text
    )


def test_a_dispersion_at_zero_is_given_no_interval():
    data = DATA.assign(y=2 + DATA.index % 2)[:100]
    text = str(gr.describe_method(gr.fit("y ~ x", data, "negative-binomial")))
    assert "estimated at or near zero" in text and "square-root" not in text
    assert "because there were fewer than 200 observations" in text


def test_a_square_is_not_to_be_read_alone():
    curved, straight = (
        gr.fit(f"event ~ {x}", DATA, ci="delta", family="logistic")
        for x in ("x + I(x**2)", "x + g")
    )
    assert "terms for x are parts of a curve" in repr(gr.coef_table(curved)).replace("\n", " ")
    assert "curve" not in repr(gr.coef_table(straight))


def test_a_hurdle_model_can_lack_zeros_in_a_level():
    data = study(600).assign(y=lambda d: (1 + d.index % 4) * (d.index % (4 + 66 * d.t) > 0))
    assert 0 < ((data.y == 0) & (data.t == 1)).sum() < 10
    text = str(gr.describe_method(gr.fit("y ~ t", data, "hurdle-poisson")))
    assert "in at least one level of t, fewer than 10 observations had a count of 0." in text


def test_an_orthogonal_polynomial_is_called_one():
    fitted = gr.fit("event ~ poly(x, 2)", DATA, "logistic", ci="delta")
    assert "x as an orthogonal polynomial of degree 2" in str(gr.describe_method(fitted))
    assert "are orthogonal polynomials" in " ".join(repr(gr.coef_table(fitted)).split())
    assert "as a raw polynomial" in method("event ~ poly(x, 2, raw=True)")


def test_the_stated_degrees_of_freedom_can_be_reproduced():
    data = DATA[:40].assign(y=DATA.x + DATA.index % 5)
    fitted, centred = gr.fit("y ~ x", data, "linear"), data.x - data.x.mean()
    shares = centred**2 / (centred**2).sum()
    assert "1/Σw²" in str(gr.describe_method(fitted))
    assert f"t({1 / (shares**2).sum() - 1:.1f})" in str(gr.describe(fitted, "x"))


@pytest.mark.parametrize(("rare", "is_stated"), [(12, True), (5_000, False)])
def test_a_large_sample_has_its_t_where_few_rows_decide(rare, is_stated):
    data = study(11_000).assign(y=lambda d: d.x, t=lambda d: 1 * (d.index < rare))
    assert ("t(" in str(gr.describe(gr.fit("y ~ t", data, "linear"), "t"))) == is_stated


def test_overdispersion_bears_on_a_split_into_parts_whatever_the_intervals():
    rng = np.random.default_rng(0)
    data = DATA.assign(y=rng.negative_binomial(1, 0.2, 300) * rng.binomial(1, 0.7, 300))
    split, plain = (gr.fit("y ~ x", data, own, draws=200) for own in ("hurdle-poisson", "poisson"))
    assert "separate parts rest on the assumed distribution" in str(gr.describe(split, "x"))
    assert "overdispersed" not in str(gr.describe(plain, "x"))
    assert "overdispersed relative to the model" in str(gr.describe_method(plain))
