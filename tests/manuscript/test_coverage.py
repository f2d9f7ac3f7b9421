"""The supplement is about what the paper shows."""

import re

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from glmreport.api import shown
from tests.manuscript.documents import cell, write
from tests.samples import study

START = cell(
    "import glmreport as gr",
    "from tests.samples import study",
    "def fit(formula): return gr.fit(formula, study(), 'poisson', ci='delta')",
)


@pytest.fixture(autouse=True)
def no_earlier_paper(monkeypatch):
    monkeypatch.setattr(shown, "finished", {})


def run(folder, body):
    return gr.rerun(write(folder, START + body) / "manuscript.qmd")


def formulas(*models):
    return re.findall(r"formula was (.*?),", str(gr.supplement(*models, folder=None)))


def fitted():
    return gr.fit("count ~ x + g", study(), "poisson", ci="delta")


def repeated(model):
    blocks = gr.supplement(model, folder=None).blocks
    return [text for b in blocks if "Main analysis" in (text := repr(getattr(b, "item", "")))]


def test_every_model_that_is_shown_and_no_other(tmp_path):
    body = cell("model = fit('count ~ x')", "gr.coef_table(model)", "fit('count ~ x * g')")
    body += "`{python} gr.inline(fit('count ~ I(x ** 2)'), at={'x': 1})`\n\n" * 2
    body += cell("model = fit('count ~ x + g')", "gr.describe(model, 'g')")
    paper = run(tmp_path, body)
    assert (
        formulas(paper.model) == formulas() == ["count ~ x", "count ~ I(x ** 2)", "count ~ x + g"]
    )
    assert "Model 3: Poisson" in str(gr.supplement(folder=None))
    assert formulas(fitted()) == ["count ~ x + g"]


def test_models_of_one_outcome_have_titles_of_their_own():
    blocks = gr.supplement(
        fitted(), gr.fit("count ~ x", study(), "poisson", ci="delta"), folder=None
    ).blocks
    titles = [repr(block.item).splitlines()[0] for block in blocks if hasattr(block, "item")]
    assert len(set(titles)) == len(titles) == 9
    assert titles[4].startswith("Model 2: Poisson Regression")


def test_the_fits_of_a_simulation_are_not_results(tmp_path):
    loop = "for k in range(12): gr.coefficients(fit(f'count ~ I(x + {k})'))"
    run(tmp_path, cell("gr.coef_table(fit('count ~ g'))", loop, "gr.slopes(fit('count ~ x'), 'x')"))
    assert formulas() == ["count ~ g", "count ~ x"]


def test_a_null_model_and_one_that_only_the_text_reports(tmp_path):
    run(
        tmp_path, cell("gr.coef_table(fit('count ~ 1'))", "m = fit('count ~ x')") + "`{python} m.n`"
    )
    assert formulas() == ["count ~ 1", "count ~ x"]


def test_a_call_for_each_study_covers_each_model_once(tmp_path, monkeypatch):
    fits = "a, b, c = map(fit, ['count ~ x', 'count ~ g', 'count ~ x + g'])"
    paper = run(tmp_path, cell(fits, "gr.coef_table(a, b, c)"))
    calls = cell("gr.supplement(paper.a)") + cell("gr.supplement(paper.c)")
    (tmp_path / "supplement.qmd").write_text(calls)
    monkeypatch.setenv("QUARTO_DOCUMENT_PATH", str(tmp_path))
    monkeypatch.setenv("QUARTO_DOCUMENT_FILE", "supplement.qmd")
    assert formulas(paper.a) == ["count ~ x"]
    assert formulas(paper.c) == ["count ~ g", "count ~ x + g"]


def test_a_paper_that_shows_no_model(tmp_path):
    run(tmp_path, "Text.")
    with pytest.raises(gr.GlmReportError, match="needs at least one model"):
        gr.supplement()


@pytest.mark.parametrize(
    "display", ["qoi_table", "qoi_plot", "contrast_table", "contrast_plot", "describe", "inline"]
)
def test_each_reported_variable_is_repeated_once(display):
    model = fitted()
    extra = [["a", "b"]] if display == "inline" else []
    getattr(gr, display)(model, "g", *extra)
    gr.qoi_table(model, "x")
    gr.describe(model, "x")
    stubs = [table.splitlines()[1].split()[0].lower() for table in repeated(model)]
    assert stubs == ["g", "x"]


def test_estimates_that_another_table_holds_get_none_of_their_own():
    model = fitted()
    gr.inline(model, "x", [0, 1])
    gr.qoi_table(model, "x", by="g", at={"x": [0, 0.5, 1]})
    assert len(repeated(model)) == 1
    gr.inline(model, "x", [0, 1], covariates="observed")
    assert len(repeated(model)) == 2


def test_a_later_change_to_an_argument_does_not_reach_the_supplement(tmp_path):
    model, at = fitted(), {"x": [0.25, 0.5]}
    gr.qoi_table(model, "x", at=at)
    at["x"][:] = [0.5, 0.75]
    gr.qoi_table(model, "x", at=at)
    gr.supplement(model, folder=tmp_path)
    assert pd.read_csv(tmp_path / "model-1-predictions.csv").x.tolist() == [0.25, 0.5, 0.75]


def test_an_estimate_outside_its_groups_data_is_marked():
    x = np.r_[np.linspace(0, 4, 30), np.linspace(0, 10, 30)]
    data = pd.DataFrame({"x": x, "g": np.repeat(["a", "b"], 30), "y": x + np.tile([-1, 1], 30)})
    model = gr.fit("y ~ x * g", data, "linear", ci="delta")
    main = repr(gr.qoi_table(model, "x", by="g", at={"x": [2, 8]}))
    (table,) = repeated(model)
    assert "for that group" in main and "for that group" in table
    rows = [line for line in table.splitlines() if re.match(r"\s*[28]\b", line)]
    assert [not row.rstrip().endswith("]") for row in rows] == [False, True, False, False]
