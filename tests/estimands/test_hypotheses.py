"""Joint tests, against statsmodels' and whatever the coding."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import glmreport as gr
from glmreport.estimands.hypotheses import given, no_effect
from tests.samples import MODELS, model, study

DATA = study().assign(year=lambda d: 1980 + d.age.round())


@pytest.mark.parametrize("terms", ["g * x", "g + x:g", "C(g, Sum) * I(x / 1000)"])
def test_type_two_tests_do_not_depend_on_the_coding(terms):
    want = anova_lm(smf.ols("score ~ g * x + age", DATA).fit(), typ=2)
    fitted = gr.fit(f"score ~ {terms} + age", DATA, "linear", ci="delta")
    product = no_effect(fitted, ["x", "g"])
    hypotheses = {name: given(fitted, no_effect(fitted, [name]), product) for name in "xg"}
    for term, hypothesis in (hypotheses | {"g:x": product}).items():
        test = fitted.inference.test(hypothesis)
        assert (test.df, test.df_residual) == (want.df[term], want.df.Residual)
        assert test.statistic == pytest.approx(want.F[term], rel=1e-6)
        assert test.p_value == pytest.approx(want["PR(>F)"][term], rel=1e-5)


@pytest.mark.parametrize(
    ("terms", "df"), [("bs(year, df=9)", 9), ("year + I(year**2) + I(year**3)", 3)]
)
def test_a_curve_is_tested_whole(terms, df):
    fitted = gr.fit(f"score ~ {terms}", DATA, "linear", ci="delta")
    want = smf.ols(f"score ~ bs(year, df={df})", DATA).fit()
    test = fitted.inference.test(no_effect(fitted, ["year"]))
    assert (test.df, test.statistic) == (df, pytest.approx(want.fvalue, rel=1e-5))


@pytest.mark.parametrize("ci", ["auto", "delta", "simulation"])
@pytest.mark.parametrize("name", MODELS)
def test_one_parameter_has_its_coefficients_p_value(name, ci):
    fitted = gr.wrap(model(name), ci=ci, draws=400)
    test = fitted.inference.test(np.eye(len(fitted.fitted.params))[[1]])
    assert test.p_value == pytest.approx(gr.coefficients(fitted).p_value[1], rel=1e-5, abs=1e-300)
