"""The rows that a wrapped result dropped are counted, or nothing is claimed of them."""

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel

import glmreport as gr
from tests.samples import study

DATA = study().assign(x=lambda d: d.x.mask(d.index < 8))
X, DROP = sm.add_constant(DATA.x), {"missing": "drop"}
RESULTS = {
    "OLS": lambda: sm.OLS(DATA.score, X, **DROP).fit(),
    "GLM": lambda: sm.GLM(DATA.score, X, **DROP).fit(),
    "Logit": lambda: sm.Logit(DATA.event, X, **DROP).fit(disp=0),
    "GEE": lambda: sm.GEE(DATA.score, X, DATA.site, **DROP).fit(),
    "GEE of arrays": lambda: sm.GEE(
        *(v.to_numpy() for v in (DATA.score, X, DATA.site)), **DROP
    ).fit(),
    "OrderedModel": lambda: OrderedModel(DATA.rating, X[["x"]], **DROP).fit(method="bfgs", disp=0),
    "MixedLM formula": lambda: smf.mixedlm("score ~ x", DATA, groups="site", **DROP).fit(),
    "weights": lambda: smf.glm("score ~ x", DATA, freq_weights=DATA.tries).fit(),
}
UNKNOWN = ("MixedLM formula", "weights")


@pytest.mark.parametrize("name", RESULTS)
def test_dropped_rows_are_counted_or_not_spoken_of(name):
    model = gr.wrap(RESULTS[name](), ci="delta")
    text = str(gr.describe_method(model))
    assert model.excluded == (None if name in UNKNOWN else 8)
    assert "No observation" not in text
    assert ("We excluded" in text) == (name not in UNKNOWN)
