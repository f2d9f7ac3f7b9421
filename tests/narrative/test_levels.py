"""How a factor's levels are named, ordered and compared."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multicomp import pairwise_tukeyhsd

import glmreport as gr

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def groups(levels, means, name="g"):
    """The groups' means are just those given, with an SE of 0.2."""
    noise = np.tile(np.linspace(-1.7, 1.7, 25), len(levels))
    return pd.DataFrame({name: np.repeat(levels, 25), "y": np.repeat(means, 25) + noise})


def section(data, name="g", **options):
    return gr.results_section(gr.fit(f"y ~ C({name})", data, "linear", ci="delta", **options), name)


def test_levels_share_a_subscript_just_if_they_do_not_differ():
    data = groups(DAYS, [0, 0.5, 1, 1.5, 2, 2.5, 5])
    found = section(data)
    assert (
        "16 of the 21 pairs of levels differed significantly (see the subscripts in Table 2)"
        in str(found)
    )
    rows = re.findall(r"^(\w{3}) ([a-z,]+) ", repr(found.displays.blocks[-1].item), re.MULTILINE)
    letters = {day: set(own.split(",")) for day, own in rows}
    assert list(letters) == DAYS
    differ = pairwise_tukeyhsd(data.y, data.g).reject
    assert [not letters[a] & letters[b] for a, b in combinations(sorted(DAYS), 2)] == list(differ)


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0, 2, 4, 6], "every pair of levels differed significantly (each p < .001)."),
        ([0, 2, 4, 4], "(each p < .001), except 2003 versus 2004 (p > .999)."),
        ([0, 0, 0, 3], "higher in 2004 than in 2001 (p < .001), 2002 (p < .001), or 2003"),
    ],
)
def test_pairs_are_stated_in_the_fewest_words(means, words):
    assert words in str(section(groups([2001, 2002, 2003, 2004], means, "year"), "year"))


def test_a_bootstraps_pairs_are_adjusted_as_its_contrasts_are():
    model = gr.fit("y ~ g", groups(list("abc") * 4, [0, 0.1, 0.42] * 4), "linear", draws=2_000)
    pairs = gr.contrasts(model, "g", "pairwise", adjust="tukey")
    assert 0.001 < pairs.p_value[1] < pairs.p_tukey[1] < 0.05
    assert f"“a” group (p = {pairs.p_tukey[1]:.3f})".replace("0.", ".") in str(
        gr.describe(model, "g")
    )


def test_levels_that_are_amounts_have_their_unit():
    text = str(section(groups([1, 2, 6], [0, 2, 4]), labels={"g": "time since dose (hours)"}))
    assert re.search("when time since dose was 1 hour, .* when it was 6 hours", text)


@pytest.mark.parametrize(
    ("label", "unit"), [("residents", "resident"), ("cities", "unit of cities")]
)
def test_an_exposure_that_counts_things_is_per_one_of_them(label, unit):
    data = pd.DataFrame({"y": [3, 9, 4, 12], "n": [10, 20, 15, 22], "t": [0, 1, 0, 1]})
    model = gr.fit("y ~ t", data, "poisson", exposure="n", labels={"y": "deaths", "n": label})
    assert f"deaths per {unit} was" in str(gr.describe(model, "t"))


def test_places_take_their_preposition():
    text = str(section(groups(["Kenya", "UK", "Peru"], [0, 2, 4], "country"), "country"))
    assert re.search("in Kenya, .* in Peru, and .* in the UK", text)


def test_a_plural_outcome_in_percent_is_a_percentage():
    text = str(section(groups(["a", "b"], [0, 2]), labels={"y": "words recognized (%)"}))
    assert text.startswith("The mean percentage of words recognized was 2.00%")


def test_a_scale_is_shown_in_its_order_and_keeps_its_reference():
    found = section(groups(["low", "medium", "high"], [0, 2, 4]), labels={"g": "risk"})
    assert re.search("“low” group.*“medium” group.*“high” group", str(found))
    table = repr(found.displays.blocks[0].item)
    assert re.search(r"High \(reference\).*Low .*Medium ", table, re.DOTALL)
    days = repr(section(groups(DAYS, range(7))).displays.blocks[0].item)
    assert re.findall(r"^  (\w{3}) ", days, re.MULTILINE) == ["Fri", *DAYS[:4], *DAYS[5:]]


def test_levels_that_are_also_the_outcomes_are_named_by_their_variable():
    rng, words = np.random.default_rng(0), ["disagree", "neutral", "agree"]
    answers = pd.Categorical(rng.choice(words, 300), words, ordered=True)
    data = pd.DataFrame({"trust": answers, "faith": rng.choice(words, 300)})
    text = str(gr.describe(gr.fit("trust ~ faith", data, "ordinal", ci="delta"), "faith"))
    assert re.search("when faith was “disagree,” .* when it was “neutral,”", text)


def test_a_table_says_no_and_yes_where_the_text_says_without_and_with():
    data = groups([0, 1], [0, 2], "t").assign(wed=lambda d: (d.index % 3 > 0).astype(int))
    model = gr.fit("y ~ t + wed", data, "linear", labels={"t": "job training", "wed": "married"})
    found = gr.results_section(model, "t")
    assert "marital status set to “married,”" in str(found) and "with job training" in str(found)
    table = repr(found.displays.blocks[-1].item)
    assert re.search(r"^No .*\nYes ", table, re.MULTILINE) and "level (married)" in table


def test_periods_and_letters_are_not_called_groups():
    periods = groups(["before the ban", "during the ban", "after the ban"], [0, 2, 4])
    assert re.search(
        r"0\.00 .*?\] ?\)? before the ban", str(section(periods, labels={"g": "time"}))
    )
    text = str(section(groups([*"ABC"], [0, 2, 4]), labels={"g": "treatment"}))
    assert "] for treatment B, and 4.00" in text and "group" not in text


def test_named_extremes_have_their_intervals():
    text = str(section(groups(DAYS, range(7))))
    assert re.search(r"from 0\.00 \(95% CI \[−0\.4\d, 0\.4\d\]\) on Mondays to 6\.00 \[5\.", text)


def test_a_group_is_not_placed_in_a_group():
    data = groups([0, 1], [0, 2], "t").assign(m=lambda d: d.index % 2)
    model = gr.fit("y ~ t * m", data, "linear", labels={"t": "a pool", "m": "a garden"})
    text = str(gr.describe(model, "t", "m"))
    assert "n the presence of a garden" in text and "n the group with" not in text


def test_y_is_yes_and_three_words_can_be_a_plural():
    data = groups(["East Coast teams", "West Coast teams"], [0, 1])
    data["won"] = np.where(data.y > 0.5, "Y", "N")
    text = str(gr.describe(gr.fit("won ~ g", data, "logistic", labels={"won": "winning"}), "g"))
    assert re.match(r"The probability of winning was .* for West Coast teams and", text)


def test_a_null_odds_ratio_does_not_hide_a_difference_in_spread():
    data = pd.DataFrame({"g": [*"aaabbb"], "y": [1, 2, 3] * 2, "n": [100, 300, 100, 200, 100, 200]})
    text = str(gr.describe(gr.fit("y ~ g", data, "ordinal", freq_weights="n", ci="delta"), "g"))
    assert "OR = 1.00" in text and "should not be read as showing that there was no" in text
