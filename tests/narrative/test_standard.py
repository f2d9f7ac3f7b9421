"""Inputs on which prose can draw the wrong conclusion.

The values for Fair's (1978) data are published ones for these models, and agree with statsmodels.
"""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

import glmreport as gr
from glmreport.results.estimates import Estimates, Method
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA

FAIR = sm.datasets.fair.load_pandas().data.assign(
    affair=lambda d: (d.affairs > 0).astype(int), parent=lambda d: (d.children > 0).astype(int)
)


def fair(terms, covariates="observed"):
    return gr.fit(
        f"affair ~ {terms}",
        FAIR,
        "logistic",
        labels={"affair": "an affair", "religious": "religiousness", "rate_marriage": "rating"},
        levels={"parent": {0: "women without children", 1: "mothers"}},
        ci="delta",
        covariates=covariates,
    )


def test_two_groups_take_one_sentence():
    assert str(gr.describe(fair("parent + age + religious"), "parent")) == (
        "Adjusted for age and religiousness, the probability of an affair was 38% (95% CI [37%, "
        "40%]) for mothers and 22% [20%, 24%] for women without children, a difference of 16 "
        "percentage points [14, 19], OR = 2.23 [1.95, 2.56], p < .001."
    )


def test_the_same_sentence_in_the_other_styles():
    """The coefficient is log(2.23), and its SE the width of that interval's log over 3.92."""
    model = fair("parent + age + religious")
    with gr.use_style("ama"):
        assert str(gr.describe(model, "parent")).endswith(
            "22% (95% CI, 20%-24%) for women without children, a difference of 16 percentage "
            "points (95% CI, 14-19) (OR, 2.23; 95% CI, 1.95-2.56; P < .001)."
        )
    with gr.use_style("economics"):
        text = str(gr.describe(model, "parent"))
    assert "was 38 percent (95 percent CI [37, 40]) for mothers" in text
    found = re.search(r"\(logit coefficient = (\S+), SE = (\S+), p < 0.001\)", text)
    expected = np.log(2.23), np.log(2.56 / 1.95) / 3.92
    assert tuple(map(float, found.groups())) == pytest.approx(expected, abs=0.003)


def test_an_authors_number_takes_the_styles_punctuation():
    model = fair("parent + age + religious")
    assert 'parent_results["change, with CI"]' in gr.editable_section(model, "parent")
    with gr.use_style("ama"):
        change = gr.results_section(model, "parent")["change, with CI"]
    assert str(change) == "16 percentage points (95% CI, 14-19)"


def test_a_labels_unit_goes_with_the_values():
    model = gr.fit("affair ~ age", FAIR, "logistic", labels={"age": "age (years)"}, ci="delta")
    text = str(gr.describe(model, "age", at={"age": [22, 37]}))
    assert "as age went from 22 years to 37 years" in text and "(years)" not in text


def test_the_extreme_levels_are_named_only_if_the_levels_differ():
    null = str(gr.describe(fair("C(occupation_husb) + age + rate_marriage"), "occupation_husb"))
    assert "ranged from 27% to 34% across the six levels" in null
    model = fair("C(occupation) + age")
    rows = gr.predictions(model, {"occupation": range(1, 7)}).sort_values("estimate").occupation
    ends = re.search(
        r"occupation was (\d) to .*? occupation was (\d)", str(gr.describe(model, "occupation"))
    )
    assert [*map(int, ends.groups())] == [rows.iloc[0], rows.iloc[-1]]


def test_an_interaction_in_the_odds_that_is_none_in_probability():
    text = str(gr.describe(fair("rate_marriage * parent + age"), "rate_marriage", "parent"))
    assert (
        "stronger among women without children than among mothers, χ²(1) = 6.52, p = .011" in text
    )
    assert "0.43, 95% CI [0.39, 0.49]" in text and "0.52 [0.48, 0.56]" in text
    assert "from 43% to 12% as rating went from 3 to 5" in text and "from 53% to 23%" in text
    assert re.search(
        r"however.* significantly, difference = 1 percentage point \[−5, 6\], p = \.774\.$", text
    )


def test_a_null_factor_has_no_pairs():
    model = fair("C(occupation_husb) + age + rate_marriage")
    first, second = str(gr.describe(model, "occupation_husb")).split(". ")
    assert first.endswith(
        "not significantly associated with occupation_husb, χ²(5) = 3.89, p = .565"
    )
    assert second == "It ranged from 27% to 34% across the six levels."


def test_a_curve_that_levels_off():
    text = str(gr.describe(fair("bs(yrs_married, df=4) + religious"), "yrs_married"))
    assert "χ²(4) = 375.45" in text
    assert re.search(
        r"5% \(95% CI \[3%, 7%\]\) when .* 0.50 .* to 35% \[32%, 37%\] when yrs_married was 6 ",
        text,
    )
    assert "more slowly" in text and "peak" not in text


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(12)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=1500),
            "t": rng.integers(2, size=1500),
            "year": rng.integers(2001, 2007, 1500),
            "site": rng.choice(list("abc"), 1500, p=[0.4, 0.3, 0.3]),
        }
    )
    etas = {
        "u": 0.6 * frame.x**2 - 1,
        "middle": frame.t * frame.year.isin([2003, 2004]) * 1.5,
        "unlike": 0.9 * frame.t + 2.5 * (frame.site != "a") - 2.5,
    }
    return frame.assign(**{name: rng.binomial(1, expit(eta)) for name, eta in etas.items()})


def test_a_u_is_an_association_and_a_turn(data):
    text = str(gr.describe(gr.fit("u ~ bs(x, df=4)", data, "logistic", ci="delta"), "x"))
    assert re.search(r"varied with x, χ²\(4\).* fell .* a low of .* about −?0.* then rose", text)


def test_an_interaction_that_the_first_and_last_years_do_not_show(data):
    model = gr.fit("middle ~ t * C(year)", data, "logistic", ci="delta")
    assert "varied with year, χ²(5)" in str(gr.describe(model, "t", "year")).split(". ")[0]


def test_a_typical_case_unlike_the_sample_is_followed_by_averages(data):
    model = gr.fit("unlike ~ t + site", data, "logistic", ci="delta")
    text = str(gr.describe(model, "t"))
    averages = gr.predictions(model, {"t": [1, 0]}, covariates="observed").estimate
    assert text.startswith("With site set to “a,”")
    assert re.search("over the sample.* {:.0%} .* and {:.0%} ".format(*averages), text)
    assert "over the sample" not in str(gr.describe(fair("parent + age", "typical"), "parent"))


def test_a_pooled_association_has_the_test_of_its_term(data):
    model = gr.fit("unlike ~ t * x", data, "logistic", robust=True)
    z = np.sqrt(gr.term_tests(model).set_index("term").statistic["t"])
    found = re.search(
        r"Pooled over x, .* OR = (\S+), 95% CI \[(\S+), (\S+)\]", str(gr.describe(model, "t"))
    )
    ratio, low, high = np.log(list(map(float, found.groups())))
    assert ratio / ((high - low) / 3.92) == pytest.approx(z, rel=0.01)


@pytest.mark.parametrize("options", [{}, {"ci": "delta", "robust": True}])
def test_a_pooled_slope_is_that_of_the_model_without_the_interaction(options):
    """Weights from a robust covariance would all but drop the noisy group."""
    rng = np.random.default_rng(3)
    d = pd.DataFrame({"x": rng.normal(size=240), "g": np.arange(240) % 2})
    d["y"] = np.where(d.g, 0.3, -0.3) * d.x + rng.normal(0, np.where(d.g, 0.3, 12))
    slope = sm.OLS.from_formula("y ~ x + g", d).fit().params["x"]
    text = str(gr.describe(gr.fit("y ~ x * g", d, "linear", draws=500, **options), "x"))
    found = re.search(r"Pooled over g, .* not significantly .* b per unit = (\S+),", text)
    assert float(found[1].replace("−", "-")) == pytest.approx(slope, abs=0.005)


def test_a_joint_test_of_imputed_data_does_not_depend_on_the_coding(data):
    rng = np.random.default_rng(5)
    frames = [
        data[:90].assign(x=lambda d: d.x + rng.normal(size=90) * (d.index < 30)) for _ in "abc"
    ]
    one, other = (
        gr.term_tests(gr.fit("x ~ C(year)", gr.imputed(frames), "linear", reference={"year": base}))
        for base in (2001, 2004)
    )
    pd.testing.assert_frame_equal(one, other)


def test_a_middle_category_that_peaks_is_not_said_only_to_rise(data):
    noise = np.random.default_rng(3).logistic(size=len(data))
    choice = pd.cut(3 * data.x + noise, [-np.inf, -1, 1, np.inf], labels=["no", "unsure", "yes"])
    model = gr.fit("y ~ x", data.assign(y=choice.astype(str)), "multinomial", ci="delta")
    assert re.search("“unsure” rose from \\S+ when [^,]* to a peak", str(gr.describe(model, "x")))


def test_the_text_and_the_tables_share_their_numbers():
    sample = FAIR[::80]  # so small that the degrees of freedom are estimated
    model = gr.fit("affairs ~ bs(age, df=3) + C(religious)", sample, "linear")
    test = gr.term_tests(model).iloc[1]
    assert f"= {test.statistic:.2f}, p = {test.p_value:.3f}".replace("p = 0", "p = ") in str(
        gr.describe(model, "religious")
    )
    table = gr.results_section(fair("bs(yrs_married, df=4)"), "yrs_married").blocks[-1].item
    assert "23 (95th percentile)" in repr(table)


def test_decimals_are_dropped_only_where_they_are_noise():
    wide = Estimates(51_234.56, 900, 49_470.12, 52_999.34, 0.01)
    wild = Estimates(0.57, 1e4, 0.39, 0.82, 0.01)  # as from one far-out resample
    printer = Printer(APA, Method())
    assert printer.suited(wide).cell(wide) == "51,235 [49,470, 52,999]"
    assert printer.suited(wild).cell(wild) == "0.57 [0.39, 0.82]"


@pytest.mark.parametrize("formula", ["u ~ C(year)", "u ~ t * C(year)"])
def test_a_test_that_few_clusters_cannot_give_is_not_reported(data, formula):
    model = gr.fit(formula, data, "logistic", cluster="site")
    text = str(gr.describe(model, "year"))
    assert "too few clusters" in text and not re.search("significant|varied|Tukey", text)


def test_a_null_test_with_hardly_any_degrees_of_freedom_is_inconclusive():
    data = pd.DataFrame({"y": [1.0, 4, 2, 6, 3, 5], "g": list("aabbcc")})
    assert "little power" in str(gr.describe(gr.fit("y ~ g", data, "linear", ci="delta"), "g"))
    many = gr.fit("y ~ g", pd.concat([data, data.assign(g=list("ccbbaa"))]), "linear", ci="delta")
    assert "not significantly" in (text := str(gr.describe(many, "g"))) and "power" not in text


def test_two_variables_with_the_same_words_are_told_apart(data):
    words = {0: "men", 1: "women"}
    pairs = data.assign(partner=data.year % 2)
    model = gr.fit("u ~ t * partner", pairs, "logistic", levels={"t": words, "partner": words})
    text = str(gr.describe(model, "t", "partner"))
    assert "for whom t was “women”" in text and "hen partner was “men" in text


def test_a_curve_that_doubles_back_is_not_said_to_rise_to_its_end(data):
    sample = data[:60].assign(y=lambda d: 2 * np.minimum(d.x, 0.3) - 1.2 * np.maximum(d.x - 0.3, 0))
    sample = sample.assign(y=sample.y + np.random.default_rng(1).normal(0, 1.3, 60))
    model = gr.fit("y ~ bs(x, df=4)", sample, "linear", ci="delta")
    low, high = sample.x.quantile([0.05, 0.95])
    curve = gr.predictions(model, {"x": np.linspace(low, high, 50)}).estimate
    assert curve.max() - curve.iloc[-1] > 0.1 * np.ptp(curve)
    assert gr.results_section(model, "x").prose.conclusions["course"] == "no direction"


def test_adjustment_is_claimed_only_for_the_part_that_has_it(data):
    counts = data.assign(y=data.u * (1 + data.year % 3))
    model = gr.fit("y ~ x + t | x", counts, "hurdle-poisson", ci="delta", covariates="observed")
    assert str(gr.describe(model, "x")).startswith("With the count part adjusted for")
    assert re.match("Adjusted for x, .* through this part alone", str(gr.describe(model, "t")))


def test_an_ordinal_outcome_is_not_followed_in_ends_that_hold_no_one():
    """Of the five ratings, 1 and 2 hold 2% and 5% of the rows."""
    model = gr.fit("rate_marriage ~ age", FAIR, "ordinal", ci="delta")
    assert re.findall(r"equaled (\d)", str(gr.describe(model, "age"))) == ["5", "3"]


def test_the_outcomes_unit_goes_with_its_numbers():
    """The two groups' means are 3,000 and 1,500."""
    data = pd.DataFrame({"y": [1_000, 2_000, 2_000, 4_000] * 3, "g": list("aabb") * 3})
    for label, mean, gap in (
        ("pay ($)", "$3,000 (95% CI [$", "$1,500 [$"),
        ("mass (g)", "3,000 g (95% CI [", "1,500 g ["),
    ):
        text = str(gr.describe(gr.fit("y ~ g", data, "linear", labels={"y": label}), "g"))
        assert f"was {mean}" in text and f"difference of {gap}" in text and label not in text


def test_an_icc_keeps_its_decimals_beside_large_amounts():
    generator = np.random.default_rng(0)
    y = 3_000 + 800 * generator.normal(size=(20, 1)) + 300 * generator.normal(size=(20, 3))
    between, within = 3 * y.mean(axis=1).var(ddof=1), y.var(axis=1, ddof=1).mean()
    data = pd.DataFrame({"y": y.ravel(), "id": np.repeat(range(20), 3)})
    row = re.search(r"ICC +(\S+)", repr(gr.coef_table(gr.fit("y ~ 1 + (1 | id)", data, "linear"))))
    assert row[1] == f"{(between - within) / (between + 2 * within):.2f}"[1:]


def test_a_factor_is_tested_in_each_part_of_a_two_part_model():
    data = FAIR.assign(y=FAIR.affairs.round().clip(0, 8))
    model = gr.fit("y ~ C(religious)", data, "hurdle-poisson", ci="delta")
    gate = sm.Logit.from_formula("I(1 * (y > 0)) ~ C(religious)", data).fit(disp=0)
    wald = gate.wald_test(np.eye(4)[1:], scalar=True).statistic
    assert f"in the zero part, χ²(3) = {wald:.2f}" in str(gr.describe(model, "religious"))


def test_a_covariate_that_is_set_is_still_adjusted_for():
    text = str(
        gr.describe(fair("rate_marriage + age + religious"), "rate_marriage", at={"age": 30})
    )
    assert text.startswith("Adjusted for religiousness and age, the odds")


def test_a_variable_that_only_splits_the_predictions_is_adjusted_for():
    text = str(gr.describe(fair("rate_marriage + age + parent"), "rate_marriage", "parent"))
    assert text.startswith("Adjusted for age and parent, the odds")


def test_each_of_tukeys_pairs_has_its_own_degrees_of_freedom():
    generator = np.random.default_rng(0)
    data = pd.DataFrame({"g": np.repeat(list("abc"), [60, 60, 8])})
    data["y"] = generator.normal(size=128) + 1.6 * (data.g == "c")
    model = gr.fit("y ~ g", data, "linear")
    pair = gr.coefficients(model, tests=True).iloc[2]
    p = stats.studentized_range.sf(np.sqrt(2) * abs(pair.statistic), 3, pair.df)
    assert f"“a” group (p = {p:.3f})".replace("0.", ".") in str(gr.describe(model, "g"))
