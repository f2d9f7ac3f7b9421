"""A model's own way of holding covariates."""

import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import glmreport as gr
from glmreport.manuscript.draft import Analysis, draft
from tests.samples import study

DATA = study()
RESULT = smf.logit("event ~ x + t", DATA).fit(disp=0)
STARTER = "from statsmodels\n)\n"


def test_displays_follow_the_model_unless_told_otherwise():
    typical = gr.fit("event ~ x + t", DATA, "logistic", ci="delta")
    model = gr.wrap(gr.wrap(typical, covariates="observed"), level=0.95)
    want = RESULT.predict(DATA.assign(t=1)).mean()
    assert_allclose(gr.predictions(model, {"t": 1}).estimate, want)
    for show in gr.qoi_table, gr.contrast_table, gr.describe:
        assert repr(show(model, "t")) == repr(show(typical, "t", covariates="observed"))
        assert repr(show(model, "t", covariates="typical")) == repr(show(typical, "t"))
    assert str(gr.inline(model, "t")) == str(gr.inline(typical, "t"))
    assert gr.slopes(typical, "x").equals(gr.slopes(model, "x"))
    each = [str(gr.describe_method(*own)) for own in ([model], [typical], [model, typical])]
    assert each[0] == str(gr.describe_method(typical, covariates="observed")) != each[1]
    assert "typical values or are averaged" in each[2]


def test_the_supplement_follows_the_model(tmp_path):
    gr.supplement(gr.wrap(RESULT, covariates="observed", ci="delta", draws=100), folder=tmp_path)
    assert ",observed," in (tmp_path / "model-1-predictions.csv").read_text("utf-8-sig")


def test_an_unknown_way_is_refused():
    with pytest.raises(gr.GlmReportError, match="observed"):
        gr.wrap(RESULT, covariates="average")


@pytest.mark.parametrize(("focal", "way"), [("x", "observed"), ("t", "typical")])
def test_a_draft_averages_where_the_rows_can_exist(tmp_path, focal, way):
    data = DATA.assign(cigarettes=DATA.t * (DATA.tries - 4))
    data.to_csv(file := tmp_path / "d.csv", index=False)
    formula = "score ~ x + t + cigarettes"
    assert f'covariates="{way}"' in draft(STARTER, Analysis(file, formula, "linear", focal))
    gr.results_section(gr.fit(formula, data, "linear", covariates=way, ci="delta"), focal)
