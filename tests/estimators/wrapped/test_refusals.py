"""Results that cannot be reported are refused with the reason."""

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmreport as gr
from tests.samples import study

F, L = sm.families, sm.families.links
DATA = study()


def unsupported_results():
    y, x = DATA["count"], sm.add_constant(DATA[["x", "t"]])
    poisson = sm.GLM(y, x, family=F.Poisson())
    return {
        "WLS": lambda: sm.WLS(y, x, weights=DATA.years).fit(),
        "RLM": lambda: sm.RLM(y, x).fit(),
        "GeneralizedPoisson": lambda: sm.GeneralizedPoisson(y, x).fit(disp=0),
        "Tweedie": lambda: sm.GLM(y, x, family=F.Tweedie()).fit(),
        "cauchy": lambda: sm.GLM(DATA.event, x, family=F.Binomial(L.Cauchy())).fit(),
        "nb1": lambda: sm.NegativeBinomial(y, x, loglike_method="nb1").fit(disp=0),
        "regularized": lambda: sm.Poisson(y, x).fit_regularized(alpha=1, disp=0),
        "constraints": lambda: poisson.fit_constrained("t = 0"),
        "survey weights": lambda: sm.GLM(y, x, var_weights=DATA.years).fit(),
        "variance components": lambda: smf.mixedlm(
            "score ~ x", DATA, groups="site", vc_formula={"g": "0 + g"}
        ).fit(),
        "several outcomes": lambda: sm.OLS(DATA[["score", "age"]], x).fit(),
        "DataFrame": lambda: DATA,
    }


@pytest.mark.parametrize("name", unsupported_results())
def test_unsupported_models_are_refused_by_name(name):
    result = unsupported_results()[name]()
    with pytest.raises(gr.GlmReportError, match=f"{name}.* not supported.* Logit"):
        gr.predictions(result)


def test_unusable_results_say_why(engine):
    with pytest.raises(gr.GlmReportError, match=r"call \.fit"):
        gr.wrap(smf.ols("score ~ x", DATA))
    emptied = smf.logit("event ~ x", DATA).fit(disp=0)
    emptied.remove_data()
    with pytest.raises(gr.GlmReportError, match="data were removed"):
        gr.wrap(emptied)
    for name in ("x", "event"):
        data = DATA.copy()
        result = smf.logit("event ~ x", data).fit(disp=0)
        data[name] = data[name].to_numpy()[::-1]
        with pytest.raises(gr.GlmReportError, match="changed since"):
            gr.wrap(result)
