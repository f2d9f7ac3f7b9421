"""A wrapped MixedLM. tests/reference/mixed_models.R prints the numbers from lmer."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr
from tests.estimators.mixed.test_one_factor import FIRMS, VOTERS


@pytest.mark.parametrize(("reml", "sd"), [(True, 1.5197319), (False, 1.44855155)])
def test_a_wrapped_model_with_a_slope(engine, reml, sd):
    data = FIRMS.assign(t=FIRMS.t / 10)
    result = smf.mixedlm(
        "np.log(invest) ~ t", data, groups="firm", re_formula="~t", missing="drop"
    ).fit(reml=reml)
    model = gr.wrap(result, ci="delta")
    got = gr.coefficients(model, auxiliary=True).set_index("term")
    assert_allclose(got.std_error[:2], result.bse_fe)
    assert got.estimate["sd(Intercept)"] == pytest.approx(sd, rel=1e-3)
    assert got.estimate["sd(t)"] == pytest.approx(np.sqrt(result.cov_re.iloc[1, 1]))
    assert (model.fitted.grouping.restricted, model.clustered_by) == (reml, "firm")
    modes = gr.group_effects(model).pivot(index="term", columns="group", values="estimate")
    assert_allclose(modes, pd.DataFrame(result.random_effects))
    assert_allclose(gr.predictions(model, {"t": 1}).estimate, np.exp(result.fe_params.sum()))


def test_a_wrapped_model_is_judged_by_its_likelihood():
    at_zero = smf.mixedlm("TVnews ~ age", VOTERS, groups="income").fit()
    assert_allclose(
        gr.coefficients(gr.wrap(at_zero, ci="delta")).std_error, [0.2415, 0.004847], rtol=1e-2
    )
    # Here statsmodels reports convergence, with an intercept of 0 in place of 0.59.
    with pytest.raises(gr.GlmReportError, match="did not converge"):
        gr.wrap(smf.mixedlm("TVnews ~ age", VOTERS, groups="educ").fit())
    stopped = smf.mixedlm("np.log(invest) ~ t", FIRMS, groups="firm").fit(method="bfgs", gtol=1e3)
    assert stopped.converged
    with pytest.raises(gr.GlmReportError, match="below the maximum"):
        gr.wrap(stopped)
