"""Omnibus tests, t statistics and standardized coefficients, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr
from glmreport.typeset.numbers import p_value
from tests.helpers import rows
from tests.samples import MODELS, model, study

DATA = study()


def test_omnibus_p_values_and_t_are_those_of_least_squares():
    result = smf.ols("score ~ x * g + bs(age, df=3)", DATA).fit()
    table, want = gr.coef_table(gr.wrap(result, ci="delta")), sm.stats.anova_lm(result, typ=2)
    printed = {row[0]: row[1:] for row in rows(table)}
    for label, term in ("g", "g"), ("x × g", "x:g"), ("Age (spline)", "bs(age, df=3)"):
        assert printed[label] == [p_value(want["PR(>F)"][term])]
    assert printed["x"][3] == f"{result.tvalues.x:.2f}"
    assert "t tests have 291 degrees of freedom" in repr(table)
    frame = gr.coefficients(gr.wrap(result, ci="delta"), tests=True)
    assert_allclose(frame.statistic, result.tvalues)
    assert set(frame.df) == {result.df_resid}


def test_intercepts_have_no_omnibus_test():
    assert "omnibus" not in repr(gr.coef_table(gr.fit("score ~ 0 + g", DATA, "linear", ci="delta")))


def test_degrees_of_freedom_that_differ_have_a_column():
    table = gr.coef_table(gr.fit("event ~ x + (1 | site)", DATA, "logistic", draws=200))
    printed = {row[0]: row[-2] for row in rows(table) if len(row) > 2}
    assert (printed["Parameter"], printed["x"]) == ("df", "∞")
    assert printed["Intercept"] == "29"


@pytest.mark.parametrize(
    ("outcome", "family", "scaled"),
    [("score", "linear", ["score"]), ("event", "linear", []), ("rating", "ordinal", [])],
)
def test_standardized_coefficients_are_those_of_a_refit(outcome, family, scaled):
    formula = f"{outcome} ~ age * years + age * g + I(age**2) + t"
    names = ["age", "years", *scaled]
    scores = DATA.assign(**((DATA[names] - DATA[names].mean()) / DATA[names].std()))
    want = gr.coefficients(gr.fit(formula, scores, family, ci="delta"))
    fitted = gr.fit(formula, DATA, family, ci="delta", per={"age": 10})
    got = gr.coefficients(fitted, standardized=True).standardized
    assert_allclose(got, want.estimate.where(want.term != "Intercept"), rtol=1e-5)
    assert ("but not the outcome" in repr(gr.coef_table(fitted, standardized=True))) != bool(scaled)


def test_z_scores_that_would_change_the_model_are_refused():
    with pytest.raises(gr.GlmReportError, match="without its lower-order terms"):
        gr.coef_table(gr.fit("score ~ age:years", DATA, "linear", ci="delta"), standardized=True)


@pytest.mark.parametrize("name", MODELS)
def test_every_family_has_them(name):
    fitted = model(name, "delta")
    frame = gr.coefficients(fitted, tests=True, standardized=True)
    assert_allclose(frame.statistic, frame.estimate / frame.std_error, rtol=1e-5)
    assert frame.standardized[frame.term != "Intercept"].notna().all()
    assert "omnibus" in repr(gr.coef_table(fitted, standardized=True))


def test_the_note_has_the_usual_r_squared():
    result = smf.logit("event ~ x + g", DATA).fit(disp=0)
    want = (1 - np.exp(-result.llr / 300)) / (1 - np.exp(2 * result.llnull / 300))
    table = gr.coef_table(gr.wrap(result, ci="delta"))
    assert f"Nagelkerke R2 = {f'{want:.2f}'[1:]};" in repr(table)
