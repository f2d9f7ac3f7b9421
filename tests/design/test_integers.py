"""Arithmetic on integers and Booleans gives the result for floats."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.formula import options

import glmreport as gr

RNG = np.random.default_rng(1)
DATA = pd.DataFrame(
    {
        "big": RNG.integers(10**9, 10**11, 120),
        "k": RNG.integers(1, 100, 120),
        "a": RNG.random(120) < 0.5,
        "b": RNG.random(120) < 0.5,
        "x": RNG.normal(1, 1, 120),
        "z": RNG.normal(1, 1, 120),
        "y": RNG.normal(size=120),
    }
)
F = DATA.astype(float)


def squared(values):
    return values * values


def fit(formula, data=DATA):
    return gr.fit(formula, data, "linear", ci="delta")


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("I(big ** 2)", F.big**2),
        ("I(big * big / 1e20)", F.big**2),
        ("np.square(big)", F.big**2),
        ("np.power(big, 3)", F.big**3),
        ("big.pow(2)", F.big**2),
        ("center(big ** 2)", F.big**2),
        ("I(k ** -1)", 1 / F.k),
        ("np.log(2 ** k)", F.k),
        ("I(a + b)", F.a + F.b),
        ("I(a - b)", F.a - F.b),
        ("np.add(a, b)", F.a + F.b),
        ("I(-a + 2 * b)", 2 * F.b - F.a),
        ("I((x > 1) + (z > 1))", 1.0 * (F.x > 1) + (F.z > 1)),
        ("I(a & ~b)", F.a * (1 - F.b)),
        ("I(~(a * b))", 1 - F.a * F.b),
        ("I((a | b) + a)", np.maximum(F.a, F.b) + F.a),
        ("I(k & 1)", F.k % 2),
    ],
)
def test_a_term_has_its_value_in_floats(term, values):
    line = np.polynomial.Polynomial.fit(values, DATA.y, 1)
    model = fit(f"y ~ {term}")
    for row in (0, 1, 2):
        at = {name: DATA[name][row] for name in model.predictors}
        assert_allclose(gr.predictions(model, at).estimate, line(values[row]), rtol=1e-6)


def test_the_users_own_function():
    got = gr.fit("y ~ squared(big)", DATA, "linear")
    assert got.loglik == pytest.approx(fit("y ~ I(big ** 2)", F).loglik)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "Int8", "UInt16", "int8[pyarrow]"])
def test_narrow_integers_and_a_grid_that_would_overflow(dtype):
    got, want = (fit("y ~ I(k ** 3 - 5)", d) for d in (DATA.astype({"k": dtype}), F))
    assert_allclose(
        gr.predictions(got, {"k": [1, 10**7]}).estimate,
        gr.predictions(want, {"k": [1.0, 1e7]}).estimate,
    )


@pytest.mark.parametrize("outcome", ["I(big ** 2)", "I(a + b)"])
def test_the_outcome(outcome):
    assert fit(f"{outcome} ~ x").loglik == pytest.approx(fit(f"{outcome} ~ x", F).loglik)


def test_levels_keep_their_names():
    names = gr.coefficients(fit("y ~ C(k // 50) + C(a + b)")).term.tolist()
    assert names[1:] == ["C(k // 50)[T.1]", "C(a + b)[T.1]", "C(a + b)[T.2]"]


@pytest.mark.parametrize("engine", ["patsy", "formulaic"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*rank")
def test_a_wrapped_result_that_overflowed_is_refused(engine, monkeypatch):
    monkeypatch.setattr(options, "formula_engine", engine)
    data = DATA.astype({"k": "int8"})
    for formula in ("y ~ I(big ** 2)", "y ~ I(k * k)", "y ~ I(a + b)", "I(k * k) ~ x"):
        with pytest.raises(gr.GlmReportError, match=r"overflow.*astype\(float\)"):
            gr.wrap(smf.ols(formula, data).fit())
    result = smf.ols("y ~ I(k // 2) + I(a * b) + np.log(big)", data).fit()
    assert gr.wrap(result).loglik == pytest.approx(result.llf)
