import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from scipy.stats import poisson

import glmreport as gr
from tests.samples import model, study


def geoms(figure):
    return {type(layer.geom).__name__ for layer in figure.layers} - {"geom_blank"}


def test_a_curve_has_the_tables_numbers_bands_and_a_rug():
    fitted = model("logistic")
    figure = gr.qoi_plot(fitted, "x", "gender")
    assert geoms(figure) == {"geom_ribbon", "geom_line", "geom_rug"}
    drawn = figure.data[figure.data.series == "Women"]
    want = gr.predictions(fitted, {"gender": "women", "x": drawn.x})
    columns = ["estimate", "conf_low", "conf_high"]
    np.testing.assert_allclose(drawn[columns], want[columns])
    own = study().query("gender == 'women'").x
    assert (
        own.min() <= drawn.x.min() < own.min() + 0.3
        and own.max() - 0.3 < drawn.x.max() <= own.max()
    )
    assert "stress" in figure.apa_alt and "Shaded bands" in figure.apa_note


def test_groups_differ_in_more_than_colour():
    lines = gr.qoi_plot(model("logistic"), "x", "g").draw().axes[0].lines
    assert len({str(line._unscaled_dash_pattern) for line in lines}) == 3


def test_levels_get_points_with_bars():
    figure = gr.qoi_plot(model("logistic"), "g", "gender")
    assert geoms(figure) == {"geom_errorbar", "geom_point"}
    assert f"= {(study().g == 'a').sum()})" in figure.data.x[0]


def test_a_multilevel_figure_has_the_groups_curves():
    data = gr.qoi_plot(model("multilevel-logistic"), "x").data
    assert data.series.nunique() == 4
    median = data[data.series == "Median"]
    want = gr.predictions(model("multilevel-logistic"), {"x": median.x}, group="median")
    np.testing.assert_allclose(median.estimate, want.estimate)


def test_a_contrast_is_drawn_along_a_number():
    data = gr.contrast_plot(model("poisson"), "gender", "x").data
    want = gr.contrasts(model("poisson"), "gender", at={"x": data.x})
    np.testing.assert_allclose(data.estimate, want.estimate)


def test_the_link_plot_is_the_inverse_link():
    data = gr.link_plot(model("logistic")).data
    np.testing.assert_allclose(data.estimate, 1 / (1 + np.exp(-data.x)))


def test_a_rootogram_has_poisson_frequencies():
    fitted = gr.fit("y ~ 1", pd.DataFrame({"y": [0, 1, 1, 2, 2, 2, 3, 5]}), "poisson")
    data = gr.fit_plot(fitted).data
    assert data.observed.tolist() == [1, 2, 3, 1, 0, 1]
    np.testing.assert_allclose(data.expected, 8 * poisson.pmf(range(6), 2))


def test_a_figure_survives_addition():
    figure = gr.qoi_plot(model("logistic"), "x") + p9.labs(title="Mine", x="Load")
    assert repr(figure) == "<ApaFigure: Mine>" and figure.labels.x == "Load"


@pytest.mark.parametrize("name", ["<$25k & n_1 $", "_hidden", r"a\b {c} #1"])
def test_users_text_is_drawn_as_typed(name):
    data = study().assign(gender=lambda d: d.gender.replace("women", name))
    fitted = gr.fit("count ~ x + gender", data, "poisson", ci="delta")
    drawn = gr.qoi_plot(fitted, "x", "gender").draw()
    texts = [text.get_text() for text in drawn.findobj(lambda artist: hasattr(artist, "get_text"))]
    assert name.replace("$", r"\$") in texts
