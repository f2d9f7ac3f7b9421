"""Random models: the prose has the number functions' values, and words that follow from them."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from tests.helpers import sweep

NUMBER = r"(−?[\d,]*\.?\d+%?)"
ENDS = [-1.5, 1.5]


@cache
def random_case(seed):
    """Curves that may turn, and groups that may cross."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([120, 400]))
    x, women = rng.uniform(-2, 2, n), rng.integers(2, size=n)
    slope, bend, gap, tilt = rng.normal(0, 0.5, 4) * (rng.random(4) < 0.7)
    bend = rng.choice([-0.8, 0.8]) if seed % 3 == 2 else bend
    eta = slope * x + 0.6 * bend * x**2 + women * (np.clip(3 * gap, -1.5, 1.5) + tilt * x)
    family = ["logistic", "poisson", "linear", "probit"][seed % 4]
    draw = {"poisson": lambda: rng.poisson(np.exp(eta)), "linear": lambda: rng.normal(eta)}
    y = draw.get(family, lambda: rng.binomial(1, 1 / (1 + np.exp(-eta))))()
    data = pd.DataFrame({"y": y, "x": x, "g": np.where(women, "women", "men")})
    terms = ["x + g", "x * g", "x + g + I(x**2)"][seed % 3]
    model = gr.fit(f"y ~ {terms}", data, family, draws=400, ci=["auto", "delta"][seed % 5 == 0])
    return model, str(gr.describe(model, "x", "g", at={"x": [-1.5, 0, 1.5]})).split("\n")[0]


@pytest.fixture(params=sweep(range(48), *range(12)))
def case(request):
    return random_case(request.param)


def assert_prints(text, number, hundredths=False):
    digits = text.rstrip("%").replace("−", "-").replace(",", "")
    number *= 100 if hundredths or text.endswith("%") else 1
    assert abs(float(digits) - number) <= 0.5 * 10.0 ** -len(digits.partition(".")[2]) + 1e-9


def clauses(text):
    found = re.search(r"Among (\w+), (.*?); among (\w+), (.*?)\.(?: [A-Z]|$)", text)
    assert {found[1], found[3]} == {"men", "women"}
    return {found[1]: found[2], found[3]: found[4]}


def curve(model, group):
    return gr.predictions(model, {"g": group, "x": np.linspace(*ENDS, 301)}).estimate.to_numpy()


def test_each_curve_starts_at_its_prediction(case):
    model, text = case
    for group, clause in clauses(text).items():
        first = re.search(rf"(?:from|was|near) (less than |more than )?{NUMBER}", clause)
        assert first[1] or assert_prints(first[2], curve(model, group)[0]) is None


def test_direction_words(case):
    model, text = case
    for group, clause in clauses(text).items():
        own, verbs = curve(model, group), re.findall(r"\b(rose|fell)\b", clause)
        change = gr.contrasts(model, "x", ENDS, at={"g": group}).iloc[0]
        if turn := re.search(rf"a (peak|low) of .*?about {NUMBER}", clause):
            place = (own.argmax() if turn[1] == "peak" else own.argmin()) / 100 - 1.5
            assert float(turn[2].replace("−", "-")) == pytest.approx(place, abs=0.07)
            assert verbs == (["rose", "fell"] if turn[1] == "peak" else ["fell", "rose"])
            for leg in ([ENDS[0], place], [place, ENDS[1]]):
                assert gr.contrasts(model, "x", leg, at={"g": group}).p_value[0] < 0.05
        elif level := re.search(
            rf"nonsignificant (further )?change of {NUMBER}( percentage)?", clause if verbs else ""
        ):
            before, after = (
                gr.contrasts(model, "x", leg, at={"g": group}).iloc[0]
                for leg in ([-1.5, 0], [0, 1.5])
            )
            steep, flat = (before, after) if level[1] else (after, before)
            assert steep.p_value < 0.05 <= flat.p_value
            assert verbs == ["rose" if steep.estimate > 0 else "fell"]
            assert_prints(level[2], flat.estimate, bool(level[3]))
            continue
        elif verbs:
            assert verbs == ["rose" if own[-1] > own[0] else "fell"] and change.p_value < 0.05
        if pace := re.search("more (slowly|steeply)", clause):
            assert (pace[1] == "steeply") == (abs(own[-1] - own[150]) > abs(own[150] - own[0]))
        if size := re.search(rf"(increase|decrease|change) of {NUMBER}( percentage)?", clause):
            signed = -change.estimate if size[1] == "decrease" else change.estimate
            assert_prints(size[2], signed, bool(size[3]))


def test_an_interaction_leads_and_has_its_own_test(case):
    model, text = case
    opening = text.split(". ")[0]
    assert ("he association between" in opening) == ("x * g" in model.formula)
    if "x * g" in model.formula:
        test = gr.term_tests(model).set_index("term").loc["x:g"]
        assert_prints(re.search(rf"\) = {NUMBER}", opening)[1], test.statistic)
        assert ("did not vary significantly" in opening) == (test.p_value >= 0.05)
    if stronger := re.search(r"stronger among (\w+)", opening):
        sizes = gr.coefficients(model).estimate.to_numpy()[[1, 3]].cumsum()
        assert stronger[1] == ["men", "women"][np.abs(sizes).argmax()]


def test_the_second_difference(case):
    model, text = case
    found = re.search(
        r"(?:differed by|larger among \w+, by|(not differ significantly), difference =) "
        rf"{NUMBER}( percentage)?",
        text,
    )
    assert bool(found) == ("x * g" in model.formula and model.family.name != "linear")
    if found:
        second = gr.contrasts(model, "x", ENDS, across="g").iloc[0]
        assert_prints(found[2], abs(second.estimate), bool(found[3]))
        assert bool(found[1]) == (second.p_value >= 0.05)
    if larger := re.search(r"larger among (\w+)", text):
        sizes = {g: abs(curve(model, g)[-1] - curve(model, g)[0]) for g in ("men", "women")}
        assert larger[1] == max(sizes, key=sizes.get)


@pytest.mark.slow
def test_the_random_models_reach_every_kind_of_sentence():
    texts = [random_case(seed)[1] for seed in range(48)]
    for word in ("a peak", "a low", "stronger", "did not vary", "more slowly", "a decrease"):
        assert any(word in text for text in texts), word
