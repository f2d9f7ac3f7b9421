"""Every display, for every family: the right names, and no code on the page."""

import re

import pytest
from great_tables import GT
from plotnine import ggplot

import glmreport as gr
from glmreport.typeset.text import plain
from tests.helpers import sweep
from tests.samples import MODELS, model

SINGLE_LEVEL = [name for name in MODELS if "multilevel" not in name]
RAW = re.compile(r"\[T\.|C\(|np\.|\bnan\b|\bNone\b|[\ufdd0-\ufdef]|−0?\.0+\b(?!\d)|\.\.|,,| ,")
RATIOS = ("odds ratio", "rate ratio", "risk ratio", "hazard ratio")


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
def test_prose_names_the_ratio_and_the_quantity(name):
    ratio, quantity = MODELS[name].ratio, MODELS[name].quantity
    symbols = [plain(own.symbol) for own in model(name).family.facts.ratios]
    assert bool(symbols) == bool(ratio)
    for focal, by in [("x", None), ("x", ["gender", "g"]), ("gender", "x"), ("g", "gender")]:
        text = str(gr.results_section(model(name), focal, by))
        assert quantity in text.replace("expected count of", "expected number of")
        assert not RAW.search(text)
        assert not re.search(r"[^s]\. [a-z]", text)  # every sentence has its capital
        assert "times as likely" not in text and "no effect" not in text
        assert ratio or "odds" not in text
        if not MODELS[name].ending:
            assert not [other for other in RATIOS if other in text and other not in (ratio or "")]
    text = str(gr.describe(model(name), "x"))
    assert "not significantly" in text or all(f"{own} per unit = " in text for own in symbols[:1])


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
def test_tables_and_method(name):
    fitted = model(name)
    tables = [
        gr.coef_table(fitted),
        gr.coef_table(fitted, model("logistic")),
        gr.qoi_table(fitted, "x", ["gender", "g"], covariates="observed"),
        gr.contrast_table(fitted, "g", "gender", values="pairwise", adjust="holm"),
        gr.contrast_table(fitted, "x", across="gender"),
        gr.descriptives_table(fitted, "gender"),
        gr.diagnostics_table(fitted),
    ]
    for table in tables:
        assert isinstance(table, GT)
        assert not RAW.search(re.sub(" +", " ", repr(table)))
    assert MODELS[name].ratio is None or MODELS[name].ratio in repr(tables[0])
    assert not RAW.search(str(gr.describe_method(fitted)))


@pytest.mark.parametrize(
    "name", sweep(MODELS, "linear", "hurdle-poisson", "ordinal", "multilevel-logistic")
)
def test_figures_draw(name):
    fitted = model(name)
    figures = [
        gr.qoi_plot(fitted, "x", "gender"),
        gr.contrast_plot(fitted, "g", "x"),
        gr.link_plot(fitted),
        gr.fit_plot(fitted),
    ]
    for figure in figures:
        assert isinstance(figure, ggplot)
        assert not RAW.search(figure.apa_title + figure.apa_alt)
        assert figure.draw().axes[0].has_data()


@pytest.mark.parametrize("ci", ["bootstrap", "simulation", "delta"])
@pytest.mark.parametrize("name", sweep(SINGLE_LEVEL, "logistic", "poisson", "ordinal"))
@pytest.mark.filterwarnings("ignore::glmreport.GlmReportWarning")
def test_notes_name_the_interval_method(name, ci):
    word = {"bootstrap": "400 resamples", "simulation": "400 simulated", "delta": "delta method"}[
        ci
    ]
    if ci == "delta" and not model(name, ci).family.facts.scale:  # whose predictions are linear
        word = "standard errors"
    section = gr.results_section(model(name, ci), "x", "gender")
    *_, terms, figure, table = (getattr(block, "item", None) for block in section.blocks)
    assert word in repr(terms) and word in repr(table) and word in figure.apa_note
