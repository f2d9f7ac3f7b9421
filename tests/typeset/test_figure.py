import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image
from plotnine import aes, geom_point, ggplot, labs

from glmreport.typeset.figure import ApaFigure, build_figure, literal, theme_apa
from glmreport.typeset.floats import preview_html
from glmreport.typeset.text import italic


@pytest.fixture
def figure():
    data = pd.DataFrame({"x": [-1, 1], "y": [0, 1], "g": ["_a", "βé"]})
    plot = ggplot(data, aes("x", "y", shape="g")) + geom_point() + theme_apa(4, 3)
    return build_figure(plot, title="Title", note="Bands.", alt="Two points")


def drawn(figure):
    return {text.get_text(): text for text in figure.draw().findobj(Text) if text.get_text()}


def test_labs_replaces_the_title_and_note_and_neither_is_drawn(figure):
    changed = figure + labs(title="New title", caption="New note.")
    assert isinstance(changed, ApaFigure)
    shown = preview_html(changed)
    assert "New title" in shown
    assert "<em>Note.</em> New note." in shown
    assert not {"New title", "New note."} & drawn(changed).keys()
    assert figure.apa_title == "Title"


@pytest.mark.filterwarnings("error:Glyph")
def test_labels_are_drawn_as_typed_in_apa_sizes(figure):
    texts = drawn(figure)
    assert {"_a", "βé", "−1.0"} <= texts.keys()
    assert all(8 <= text.get_fontsize() <= 14 for text in texts.values())


@pytest.mark.parametrize("typed", ["$5 to $9", r"$\frac$", r"a\$b", "$x_$ 5%"])
def test_literal_text_is_never_maths(typed):
    assert Text()._preprocess_math(literal(typed)) == (typed, False)


def test_italics_give_way_to_a_backslash():
    assert literal("a\\b " + italic("SD")) == "a\\b SD"


def test_saves_at_its_size(figure, tmp_path):
    figure.save(tmp_path / "figure.png", dpi=50, verbose=False)
    assert Image.open(tmp_path / "figure.png").size == (200, 150)
