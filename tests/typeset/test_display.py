import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from plotnine import ggplot

from glmreport.typeset.cell import options_of
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.floats import cell_markdown
from glmreport.typeset.section import Float, Heading, Section
from glmreport.typeset.table import apa_table
from glmreport.typeset.text import Text

TABLE = apa_table(pd.DataFrame({"x": [1.5]}), title="Own title")
FIGURE = build_figure(ggplot(), title="Own title", note="", alt="Empty")
SECTION = Section([Heading(2, "Results"), Text("Prose."), Float(FIGURE, "fig-a")])


@pytest.mark.parametrize(("quarto", "kind"), [(True, "text/markdown"), (False, "text/html")])
@pytest.mark.parametrize(("item", "draws"), [(TABLE, 0), (FIGURE, 1), (SECTION, 1)])
def test_each_display_has_one_rich_form_and_draws_once(item, draws, quarto, kind, monkeypatch):
    if quarto:
        monkeypatch.setenv("QUARTO_DOCUMENT_FILE", "paper.qmd")
    calls, draw = [], ApaFigure.draw
    monkeypatch.setattr(ApaFigure, "draw", lambda self, show: calls.append(1) or draw(self))
    forms, _ = DisplayFormatter().format(item)
    assert forms.keys() == {"text/plain", kind}
    assert forms[kind].count("Own title") == 1
    assert len(calls) == draws


@pytest.mark.parametrize("output", [None, "asis"])
@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("captioned", [False, True])
@pytest.mark.parametrize(("item", "kind"), [(TABLE, "tbl"), (FIGURE, "fig")])
def test_a_cell_gets_one_caption_and_balanced_divs(item, kind, captioned, labelled, output):
    options = {"output": output, "label": f"{kind}-a" if labelled else "other"}
    markdown = cell_markdown(item, options | ({f"{kind}-cap": "Caption"} if captioned else {}))
    lines = markdown.splitlines()
    assert ("Own title" in lines) is not captioned
    assert lines.count(":::") == sum(line.startswith("::: {") for line in lines)


def test_options_come_from_the_cell_whose_turn_it_is():
    sources = [
        "#| label: tbl-a\n#| tbl-cap: >-\n#|   Two\n#|   lines\ntable",
        "#| label: tbl-b\n#| eval: false\ntable",
        "table\n",
    ]
    assert options_of(sources, ["table"]) == {"label": "tbl-a", "tbl-cap": "Two lines"}
    assert options_of(sources, ["table", "other", "table"]) == {}
    assert options_of(sources, ["other"]) is None


def test_a_section_is_its_prose_as_a_string():
    assert str(SECTION) == "Results\n\nProse."
