"""A step has a height and no slope."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr

RNG = np.random.default_rng(1)
DATA = pd.DataFrame({"x": RNG.integers(20, 80, 400), "z": RNG.integers(20, 80, 400)})
DATA["y"] = (DATA.x >= 50) + DATA.x / 50 + RNG.normal(size=400)


@pytest.mark.parametrize(
    ("term", "edges"),
    [
        ("I(x >= 50)", [49]),
        ("I(1.0 * (x > 75))", [75]),
        ("C(x > 30)", [30]),
        ("np.where(x < 50, 0, 2)", [49]),
        ("C(np.floor(x / 20))", [39, 59]),
        ("pd.cut(x, [0, 35, 60, 99])", [35, 60]),
    ],
)
def test_a_pure_step_is_a_contrast(make, term, edges):
    model = make(f"y ~ {term}", DATA, "linear")
    means = DATA.y.groupby(np.searchsorted(edges, DATA.x)).mean().to_numpy()
    for found in gr.slopes(model, "x"), gr.contrasts(model, "x"):
        assert_allclose(found.estimate, means[1:] - means[0])
        assert np.searchsorted(edges, found["to"]).tolist() == list(range(1, len(means)))
    assert f"{means[-1]:.2f}" in str(gr.describe(model, "x"))


def test_many_steps_give_one():
    result = smf.ols("y ~ np.floor(x / 3)", DATA).fit()
    assert_allclose(gr.slopes(result, "x").estimate, result.params.iloc[1])


@pytest.mark.parametrize(
    "step",
    [
        "I(x >= 50)",
        "I(x > 50)",
        "I(x > 20)",
        "I(x == 50)",
        "I(x >= 79)",
        "np.floor(x / 10)",
        "I(x > z)",
        "old",
    ],
)
def test_beside_a_line_the_slope_is_the_lines(step):
    result = smf.ols(f"y ~ x + {step}", DATA.assign(old=1 * (DATA.x >= 50))).fit()
    for at in (None, {"x": [20, 50, 79]}):
        assert_allclose(gr.slopes(result, "x", at=at).estimate, result.params["x"], rtol=1e-6)


def test_a_line_that_starts_with_a_jump():
    result = smf.ols("y ~ I(x * (x >= 50))", DATA).fit()
    want = result.params.iloc[1] * (DATA.x >= 50).mean()
    assert_allclose(gr.slopes(result, "x").estimate, want, rtol=1e-6)


@pytest.mark.parametrize("step", ["I(x >= 50)", "old", "I(x * (x >= 50))", "I(x >= 50):z"])
def test_the_default_contrast_does_not_take_a_jump_for_a_unit(step):
    model = gr.fit(f"y ~ x + {step}", DATA.assign(old=1 * (DATA.x >= 50)), "linear", ci="delta")
    found = gr.contrasts(model, "x")
    assert_allclose(found[["from", "to"]].iloc[0], DATA.x.mean() + DATA.x.std() * np.array([-1, 1]))
    assert_allclose(model.design.jumps("x"), 50, rtol=1e-6)


@pytest.mark.parametrize("term", ["np.sqrt(x - 20)", "np.maximum(x, 50)", "I((x - 50) ** 2)"])
def test_a_steep_or_bent_curve_has_no_jump(term):
    found = gr.contrasts(gr.fit(f"y ~ {term}", DATA, "linear", ci="delta"), "x")
    assert_allclose(found["to"] - found["from"], 1)


def test_the_prose_calls_a_step_a_step():
    pure, mixed = (gr.fit(f"y ~ {x}I(x >= 50)", DATA, "linear") for x in ("", "x + "))
    assert "All of the change came when x reached 50" in str(gr.describe(pure, "x"))
    assert "When x reached 50" in str(gr.describe(mixed, "x"))
    assert "steep" not in str(gr.describe(mixed, "x"))


def test_two_years_whose_prices_do_not_overlap_are_no_threshold_of_price():
    generator = np.random.default_rng(0)
    price = np.sort(generator.uniform(80, 240, 96))
    data = pd.DataFrame({"price": price, "y": generator.normal(size=96)})
    data = data.assign(year=np.where(price > 140, 1995, 1985), dear=1 * (price > 140))
    yearly, cut = (gr.fit(f"y ~ price + {name}", data, "linear") for name in ("year", "dear"))
    slope = np.linalg.lstsq(np.c_[price, data.dear, np.ones(96)], data.y)[0][0]
    assert gr.contrasts(yearly, "price", [100, 200]).estimate[0] == pytest.approx(100 * slope)
    assert "determined" not in str(gr.describe_method(yearly))
    assert "Dear was determined by price" in str(gr.describe_method(cut))
