"""What is said of a curve's shape."""

import re

import numpy as np
import pandas as pd
import pytest

import glmreport as gr


def section(x, mean, df=4, **options):
    data = pd.DataFrame({"x": x, "y": mean + np.random.default_rng(0).normal(0, 1, len(x))})
    model = gr.fit(f"y ~ bs(x, df={df})", data, "linear", ci="delta", **options)
    return gr.results_section(model, "x")


X = np.linspace(0, 10, 401)


@pytest.mark.parametrize(
    ("mean", "verdict", "words"),
    [
        (5 * np.tanh(X / 2), "rose, not significant", "a nonsignificant further change of"),
        (5 * np.tanh(5 - X / 2), "not significant, fell", "and then fell to"),
        (np.sqrt(X) * 4, "rose, more slowly", "and then more slowly, to"),
        (X * (X - 4.6) * (18 - X) / 10, "rose overall", "rose overall from"),
        (X * (5.2 - X), "fell overall", "fell overall from"),
        (X, "rose, further", "and then further to"),
    ],
)
def test_each_leg_is_claimed_by_its_own_test(mean, verdict, words):
    found = section(X, mean)
    assert found.prose.conclusions["course"] == verdict and words in str(found)


def test_no_turn_is_found_where_nothing_was_measured():
    """A cubic through a curve that levels off dips between the last two doses."""
    x = np.repeat([95, 175, 250, 350, 500, 675, 1_000], 60)
    assert not re.search("peak|low of", str(section(x, 35 * (1 - np.exp(-x / 150)), df=3)))


def test_a_turn_has_a_row_in_the_table():
    found = section(X, -10 * (X - 3.5) ** 2)
    peak, place = re.search(r"a peak of (\S+) .* when x was about (\S+),", str(found)).groups()
    assert float(place) == pytest.approx(3.5, abs=0.1)
    assert re.search(rf"^{place}0? +{peak} ", repr(found.displays.blocks[-1].item), re.MULTILINE)


def test_no_rise_is_claimed_from_a_probability_that_could_be_anything():
    """With no event at low values, a spline's estimate there is near 0 and all but unbounded."""
    generator = np.random.default_rng(1)
    x = generator.uniform(0, 10, 1_500)
    y = generator.binomial(1, np.where(x < 3.5, 0, 0.03 + 0.5 * np.clip(x / 5 - 1, 0, 1) ** 2))
    model = gr.fit("y ~ bs(x, df=4)", pd.DataFrame({"x": x, "y": y}), "logistic", ci="delta")
    low, middle = gr.predictions(model, {"x": np.percentile(x, [5, 50])}).itertuples()
    assert low.conf_high > middle.conf_high and middle.estimate > 2 * middle.std_error
    text = str(gr.describe(model, "x"))
    assert "more steeply" not in text and "very wide limits there are unreliable" in text


def test_calendar_years_are_whole():
    data = pd.DataFrame(
        {"year": np.arange(1901, 2002), "y": np.arange(101) + np.sin(np.arange(101))}
    )
    assert "between 1917 and 1985" in str(gr.describe(gr.fit("y ~ year", data, "linear"), "year"))


def test_a_variable_that_is_mostly_zero_is_not_followed_to_its_maximum():
    x = np.r_[np.zeros(900), np.arange(1, 102)]
    data = pd.DataFrame({"x": x, "y": x / 50 + np.random.default_rng(0).normal(size=len(x))})
    text = str(gr.describe(gr.fit("y ~ x", data, "linear", ci="delta"), "x"))
    assert "from 0 to 85 (the minimum, and the 84th percentile of the values above it" in text
