"""Random models: the prose has its tables' numbers, and words that follow from the estimates."""

import re

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from tests.helpers import rows, sweep

NUMBER = r"(?:[<>] )?−?[\d,]*\.\d+"
VALUE = rf"({NUMBER})(?:, 95% CI)? (\[−?[\d,]*\.\d+, −?[\d,]*\.\d+\]),?"
POINTS = [-1.5, -0.5, 0.5, 1.5]


def random_model(seed):
    """Curves that may turn, and groups that may cross."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([120, 400]))
    x, women = rng.uniform(-2, 2, n), rng.integers(2, size=n)
    slope, bend, gap, tilt = rng.normal(0, 0.5, 4) * (rng.random(4) < 0.7)
    eta = slope * x + 0.6 * bend * x**2 + women * (np.clip(3 * gap, -1.5, 1.5) + tilt * x)
    family = ["logistic", "poisson", "linear", "probit"][seed % 4]
    draw = {"poisson": lambda: rng.poisson(np.exp(eta)), "linear": lambda: rng.normal(eta)}
    y = draw.get(family, lambda: rng.binomial(1, 1 / (1 + np.exp(-eta))))()
    data = pd.DataFrame({"y": y, "x": x, "g": np.where(women, "women", "men")})
    terms = ["x + g", "x * g", "x * g + I(x**2)"][seed % 3]
    return gr.fit(f"y ~ {terms}", data, family, draws=400, ci=["auto", "delta"][seed % 5 == 0])


def value(text):
    return float(text.lstrip("<> ").replace("−", "-").replace(",", ""))


def assert_prints(text, number):
    assert abs(value(text) - number) <= 0.5 * 10.0 ** -len(text.split(".")[1]) + 1e-12


def curve(model, group):
    return gr.predictions(model, {"g": group, "x": np.linspace(-1.5, 1.5, 301)}).estimate.to_numpy()


def change(model, group, start, end):
    return gr.contrasts(model, "x", [start, end], at={"g": group}).iloc[0]


@pytest.fixture(params=sweep(range(48), *range(12)), scope="module")
def case(request):
    model = random_model(request.param)
    return model, str(gr.describe(model, "x", "g", at={"x": POINTS}))


def clauses(text):
    sentence = re.search(r"As x increased from −1\.50 to 1\.50, (.*?\]\.)(?: |$|\n)", text)[1]
    return dict(zip(["men", "women"], sentence.split("; for women, it "), strict=True))


def test_ends_of_each_curve_are_the_tables(case):
    model, text = case
    first, *_, last = rows(gr.qoi_table(model, "x", "g", at={"x": POINTS}))[2:]
    for column, clause in enumerate(clauses(text).values(), 1):
        stated = [" ".join(pair) for pair in re.findall(VALUE, clause)]
        assert (stated[0], stated[-1]) == (first[column], last[column])


def test_direction_words(case):
    model, text = case
    for group, clause in clauses(text).items():
        own, verbs = curve(model, group), re.findall(r"\b(rose|fell|went)\b", clause)
        overshoot = max(own.max() - max(own[[0, -1]]), min(own[[0, -1]]) - own.min())
        if "turned" in clause:
            peaked = own.max() > max(own[[0, -1]])
            place = value(re.search(r"at about (−?[\d.]+\d|−?\d)", clause)[1])
            turn = own.argmax() if peaked else own.argmin()
            assert place == pytest.approx(-1.5 + turn / 100, abs=0.07)
            assert ("a peak" in clause) == peaked
            legs = (change(model, group, *ends) for ends in [(-1.5, place), (place, 1.5)])
            for verb, word, leg in zip(
                verbs, ["rose", "fell"][:: 1 if peaked else -1], legs, strict=True
            ):
                # The turn is printed to one decimal, which moves a leg's p a little.
                assert verb == word if leg.p_value < 0.02 else verb in (word, "went")
                assert verb == "went" or leg.p_value < 0.1
        else:
            assert overshoot < 0.006  # which two decimals cannot show
            overall = change(model, group, -1.5, 1.5)
            word = "went" if overall.p_value >= 0.05 else "rose" if own[-1] > own[0] else "fell"
            assert verbs == [word]


def test_ratio_words_and_numbers(case):
    model, text = case
    pattern = rf"(?:(\d+(?:\.\d+)?)% (higher|lower)|(not significantly)|times)[^.]*?, (?:OR|IRR) = {VALUE} p [=<>] (\.\d+)"  # noqa: E501
    found = re.findall(pattern, text.replace("y = 1", "y"))
    assert bool(found) == (model.family.name in ("logistic", "poisson"))
    for size, side, denied, ratio, limits, p in found:
        low, high = map(value, limits[1:-1].split(", "))
        assert bool(denied) == (low <= 1 <= high) == (float(p) >= 0.05)
        if side:
            signed = float(size) / 100 * (1 if side == "higher" else -1)
            assert 1 + signed == pytest.approx(value(ratio), abs=0.0101)
    if found and "*" not in model.formula:
        row = next(row for row in rows(gr.coef_table(model)) if row[0] == "x")
        assert row[3:5] == list(found[0][3:5])


def test_steepness_words(case):
    model, text = case
    steps = re.search(rf"Moving from (\S+) to (\S+) corresponded to a change of {VALUE} and moving from (\S+) to (\S+) to a change of {VALUE}", text)  # noqa: E501  # fmt: skip
    assert bool(steps) == ("steep" in text)
    if steps:
        low, high = (change(model, "men", value(steps[k]), value(steps[k + 1])) for k in (1, 5))
        assert_prints(steps[3], low.estimate)
        assert_prints(steps[7], high.estimate)
        if side := re.search(r"the (increase|decrease) was steeper at (higher|lower)", text):
            assert (side[1] == "increase") == (low.estimate > 0)
            assert (side[2] == "higher") == (abs(high.estimate) > abs(low.estimate))


def test_gap_words(case):
    model, text = case
    one, other, rest = re.search(r"difference between (\w+) and (\w+)(.*)", text).groups()
    gaps = curve(model, one) - curve(model, other)
    stated = re.findall(VALUE, rest)
    assert_prints(stated[0][0], gaps[0])
    if "the same at every value" in rest:
        assert np.ptp(gaps) < 1e-9
        return
    assert_prints(stated[1][0], gaps[-1])
    second = gr.contrasts(model, "g", [other, one], across={"x": [-1.5, 1.5]}).iloc[0]
    assert ("nonsignificant" in rest) == (second.p_value >= 0.05)
    assert ("crossed" in rest) == (gaps.min() < 0 < gaps.max())
    assert "widened" not in rest or gaps[-1] > gaps[0] > 0
    assert "narrowed" not in rest or gaps[0] > gaps[-1] > 0
    assert "reversed" not in rest or gaps[0] > 0 > gaps[-1]


def test_levels_and_their_second_difference(case):
    model, _ = case
    text = str(gr.describe(model, "g", "x", at={"x": [-1.5, 1.5]}))
    cells = {
        cell for row in rows(gr.qoi_table(model, "g", "x", at={"x": [-1.5, 1.5]})) for cell in row
    }
    stated = re.findall(rf"{VALUE} for (?:wo)?men", text.split("\n\n")[0])
    assert len(stated) == 4 and {" ".join(pair) for pair in stated} <= cells
    gaps = gr.contrasts(model, "g", at={"x": [-1.5, 1.5]}).estimate
    second = gr.contrasts(model, "g", across={"x": [-1.5, 1.5]}).iloc[0]
    if larger := re.search(r"was larger among those with x = (\S+) than", text):
        assert (value(larger[1]) > 0) == (abs(gaps[1]) > abs(gaps[0]))
    assert "opposite directions" not in text or gaps[0] * gaps[1] < 0
    if abs(second.estimate) > 1e-9:
        assert bool(larger or "opposite directions" in text) == (second.p_value < 0.05)


@pytest.mark.slow
def test_the_random_models_reach_every_kind_of_sentence():
    texts = [str(gr.describe(random_model(s), "x", "g", at={"x": POINTS})) for s in range(48)]
    for word in ("turned", "crossed", "widened", "narrowed", "reversed", "steeper", "went"):
        assert any(word in text for text in texts), word
