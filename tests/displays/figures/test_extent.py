"""Curves stop where the data thin out, and every character has a font or a warning."""

import warnings

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.text import Text

import glmreport as gr
from glmreport.errors import GlmReportWarning
from glmreport.estimands.support import dense_span
from glmreport.typeset.figure import literal
from glmreport.typeset.text import italic
from tests.samples import model


def with_x(x, formula="y ~ bs(x, df=4)"):
    rng = np.random.default_rng(3)
    data = pd.DataFrame({"x": x, "y": rng.normal(size=len(x)), "g": np.arange(len(x)) % 2})
    return gr.fit(formula, data, "linear", ci="delta")


BULK = np.linspace(0, 10, 300)


@pytest.mark.parametrize("far", [[60], [-40], [25, 26, 90], [50] * 10, [-30, 45]])
def test_a_spline_is_not_drawn_out_to_a_few_far_rows(far):
    fitted = with_x([*BULK, *far], "y ~ bs(x, df=4) + g")
    figure = gr.qoi_plot(fitted, "x")
    assert (figure.data.x.min(), figure.data.x.max()) == (0, 10)
    assert "data thin out" in figure.apa_note
    straight = with_x([*BULK, *far], "y ~ x")
    for other in (gr.contrast_plot(straight, "x"), gr.contrast_plot(fitted, "g", "x")):
        assert other.data.x.between(0, 10).all() and "data thin out" in other.apa_note


def test_even_data_and_chosen_values_are_drawn_in_full():
    assert "thin out" not in gr.qoi_plot(with_x(BULK), "x").apa_note
    assert gr.qoi_plot(with_x([*BULK, 60]), "x", at={"x": [0, 60]}).data.x.max() == 60


def test_one_far_value_among_few_is_neither_tabled_nor_drawn():
    fitted = with_x([*np.arange(300) % 5, 50], "y ~ x + I(x**2)")
    assert gr.qoi_plot(fitted, "x").data.x.max() == 4
    assert "50" not in gr.qoi_table(fitted, "x")._tbl_data["stub"].tolist()


@pytest.mark.parametrize(
    "values",
    [
        np.repeat([0, 10, 20, 40, 160], 30),
        np.repeat([0, 1, 2, 3], [200, 60, 10, 1]),
        np.repeat([0, 3, 7], [195, 3, 2]),
        np.array([1, 2, 3, 50]),
    ],
)
def test_doses_short_scales_and_small_samples_are_kept_whole(values):
    assert dense_span(values, 1 / 6) == (values.min(), values.max())


def test_a_level_counts_its_trials():
    data = pd.DataFrame({"t": [0, 0, 1, 1], "y": [10, 12, 30, 28], "n": [50, 50, 200, 200]})
    figure = gr.qoi_plot(gr.fit("y ~ t", data, "logistic", trials="n", ci="delta"), "t")
    assert figure.data.x[1].endswith("= 400)") and "number of trials" in figure.apa_note


def test_a_character_with_no_font_gets_one_warning(monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    figure = gr.qoi_plot(gr.wrap(model("logistic", "delta"), labels={"x": "压力"}), "x")
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure._apa_content()
    assert [w.category for w in caught if "font" in str(w.message)] == [GlmReportWarning]


@pytest.mark.filterwarnings("error:Glyph", "error:No installed font")
def test_a_character_is_taken_from_an_installed_font(monkeypatch):
    path = font_manager.findfont("STIXGeneral")  # which Matplotlib ships
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [path])
    drawn = gr.qoi_plot(gr.wrap(model("logistic", "delta"), labels={"x": "a ⏜"}), "x").draw()
    drawn.canvas.draw()
    assert {t.get_fontfamily()[-1] for t in drawn.findobj(Text) if "⏜" in t.get_text()} == {
        "STIXGeneral"
    }


def test_italics_give_way_to_a_character_from_another_font():
    assert literal("高 " + italic("n")) == "高 n"
