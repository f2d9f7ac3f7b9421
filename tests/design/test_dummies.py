"""Columns that code a factor by hand give that factor's results."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr


def sample(n=400, shares=(0.25, 0.4, 0.2, 0.15)):
    rng = np.random.default_rng(2)
    g = rng.choice(list("abcd")[: len(shares)], n, p=shares)
    y = rng.binomial(1, np.where(g == "a", 0.3, 0.55))
    return pd.DataFrame({"g": g, "x": rng.normal(size=n), "t": rng.binomial(1, 0.4, n), "y": y})


DATA = sample()


def numbers(frame):
    return frame[["estimate", "std_error"]].to_numpy()


def factor(terms="g + x", data=DATA):
    return gr.fit(f"y ~ {terms}", data, "logistic", ci="delta")


@pytest.mark.parametrize("dtype", [int, float, bool])
def test_dummies(make, dtype):
    data = DATA.join(pd.get_dummies(DATA.g, dtype=dtype)).drop(columns=["g", "a"])
    got, want = make("y ~ (b + c + d) * x + t", data), factor("g * x + t")
    for held in ({"covariates": "typical"}, {"covariates": "observed"}):
        pairs = [
            (gr.predictions(got, **held), gr.predictions(want, **held)),
            (gr.predictions(got, {"c": 1}, **held), gr.predictions(want, {"g": "c"}, **held)),
            (gr.contrasts(got, "c", **held), gr.contrasts(want, "g", ["a", "c"], **held)),
            (gr.slopes(got, "x", at={"d": 1}, **held), gr.slopes(want, "x", at={"g": "d"}, **held)),
        ]
        for ours, theirs in pairs:
            assert_allclose(numbers(ours), numbers(theirs), rtol=1e-4)
    with pytest.raises(gr.GlmReportError, match="'b' and 'c' are never both 1"):
        gr.predictions(got, {"b": 1, "c": 1})


def test_dummies_and_their_products_without_a_formula():
    columns = pd.get_dummies(DATA.g, drop_first=True, dtype=float)
    columns = columns.join(columns.mul(DATA.t, axis=0).add_suffix("t")).join(DATA.t)
    result = sm.Logit(DATA.y, sm.add_constant(columns)).fit(disp=0)
    cells = DATA.groupby(["g", "t"]).y.mean()
    got = gr.contrasts(result, "c", at={"t": [0, 1]}).estimate
    assert_allclose(got, cells["c"] - cells["a"])


@pytest.mark.parametrize(
    ("codes", "at", "levels"),
    [
        ([[-1, -1, -1], [1, 0, 0], [0, 1, 0], [0, 0, 1]], {"v": [-1, 1]}, "ac"),
        ([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]], {"v": [0, 1]}, "bc"),
        ([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]], {"w": [0, 1]}, "cd"),
        ([[-1, -1, -1], [1, -1, -1], [0, 2, -1], [0, 0, 3]], {"u": [-1, 1]}, "ab"),
        ([[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]], {"v": [1, 2]}, "ac"),
    ],
    ids=["effect", "thermometer", "last-step", "helmert", "1-and-2"],
)
@pytest.mark.parametrize("covariates", ["typical", "observed"])
def test_other_codes(codes, at, levels, covariates):
    data = DATA.join(pd.DataFrame(codes, list("abcd"), list("uvw")), on="g").drop(columns="g")
    got, want = factor("u + v + w + x", data), factor()
    for ours, theirs in (at, {"g": list(levels)}), ({"x": 1}, {"x": 1}):
        pair = (
            gr.predictions(got, ours, covariates=covariates),
            gr.predictions(want, theirs, covariates=covariates),
        )
        assert_allclose(*map(numbers, pair), rtol=1e-5)


@pytest.mark.parametrize("named", [True, False])
def test_a_small_sample_is_known_by_its_names_or_its_source(named):
    small = sample(60, (0.7, 0.15, 0.15))
    dummies = pd.get_dummies(small[["g"]] if named else small.g, drop_first=True, dtype=int)
    data = small.join(dummies).drop(columns=["g"] if named else [])
    result = smf.logit(f"y ~ x + {' + '.join(dummies)}", data).fit(disp=0)
    want = gr.contrasts(factor(data=small), "g", ["a", "c"], covariates="observed")
    assert_allclose(gr.slopes(result, dummies.columns[1]).estimate, want.estimate)


@pytest.mark.parametrize("names", [("u", "v"), ("has_asthma", "has_gout")])
def test_rare_conditions_that_never_meet_are_separate(names):
    data = sample(80).assign(**{n: 1 * (np.arange(80) % 16 == k) for k, n in enumerate(names)})
    result = smf.glm(f"y ~ x + {' + '.join(names)}", data, family=sm.families.Binomial()).fit()
    for at in (dict.fromkeys(names, 1), {names[0]: 1}):
        got = gr.predictions(result, at, covariates="observed").estimate
        assert_allclose(got, result.predict(data.assign(**at)).mean())


def test_dummies_with_no_level_left_out():
    model = factor("0 + a + b + c + d", DATA.join(pd.get_dummies(DATA.g, dtype=int)))
    assert_allclose(gr.predictions(model, {"c": 1}).estimate, DATA.y[DATA.g == "c"].mean())
    with pytest.raises(gr.GlmReportError, match="no reference level"):
        gr.contrasts(model, "c")


def test_fit_knows_a_small_samples_dummies_by_their_source():
    small = sample(60, (0.7, 0.15, 0.15))
    got = factor("b + c + x", small.join(pd.get_dummies(small.g, dtype=int)))
    want = gr.contrasts(factor(data=small), "g", ["a", "c"], covariates="observed")
    assert_allclose(gr.slopes(got, "c").estimate, want.estimate)


def test_displays_say_that_the_other_dummies_are_0():
    model = factor("b + c + d + x", DATA.join(pd.get_dummies(DATA.g, dtype=int)))
    for shown in str(gr.describe(model, "c")), repr(gr.qoi_table(model, "c")):
        assert re.search("b (at|set to) 0, d (at|to) 0, and x (at|to) its mean", shown)


@pytest.mark.parametrize(("no", "yes"), [("No", "Yes"), ("Unchecked", "Checked")])
@pytest.mark.parametrize("covariates", ["typical", "observed"])
def test_dummies_that_are_text(make, no, yes, covariates):
    data = DATA.assign(**{level: np.where(DATA.g == level, yes, no) for level in "bcd"})
    model = make("y ~ b + c + d + x", data.drop(columns="g"))
    got = gr.predictions(model, {"c": [no, yes]}, covariates=covariates)
    want = gr.predictions(factor(), {"g": ["a", "c"]}, covariates=covariates)
    assert_allclose(numbers(got), numbers(want), rtol=1e-4)
    with pytest.raises(gr.GlmReportError, match=f"'b' and 'c' are never both {yes}"):
        gr.predictions(model, {"b": yes, "c": yes})
