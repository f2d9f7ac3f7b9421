"""A section as Markdown says what the section says, and its numbers follow the data."""

import re

import pytest

import glmreport as gr
from glmreport.typeset.text import Text
from tests.helpers import sweep
from tests.samples import MODELS, model, study

CELL, INLINE = re.compile(r"```\{python\}\n(.*?)\n```", re.S), re.compile(r"`\{python\} (.*?)`")


def run(markdown, fitted):
    """The text between the cells as Quarto would fill it in, and the code's variables."""
    variables = {"gr": gr, "model": fitted, "fitted": fitted}
    exec(CELL.search(markdown)[1], variables)
    text = CELL.sub("", markdown).strip()
    return INLINE.sub(lambda own: str(eval(own[1], variables)), text), variables


@pytest.mark.parametrize("name", sweep(MODELS, "logistic", "multinomial"))
@pytest.mark.parametrize("call", [("x",), ("gender",), ("g",), ("x", "gender"), ("g", "x")])
def test_it_says_the_same_and_types_no_number(name, call):
    fitted = model(name)
    markdown = gr.editable_section(fitted, *call, label="own")
    text, variables = run(markdown, fitted)
    blocks = variables["own_results"].blocks
    want = "\n\n".join(str(own) for own in blocks if isinstance(own, Text))
    numbers = {"@tbl-own-coefficients": "Table 1", "@fig-own": "Figure 1", "@tbl-own": "Table 2"}
    text = re.sub("|".join(numbers), lambda own: numbers[own[0]], text)
    assert re.sub(r"[\\*]| +$", "", text, flags=re.MULTILINE) == want
    typed = INLINE.sub("", CELL.sub("", markdown))
    assert not re.search(r"\d", re.sub(r"1 \*SD\*|(16|84)th|(=|was|equaled|for) “?\d\b", "", typed))


def test_numbers_follow_the_data():
    before, after = (gr.fit("score ~ x + age", d, "linear") for d in (study(), study()[20:]))
    markdown = gr.editable_section(before, "x").replace("(before,", "(model,")
    slope = gr.coefficients(after).set_index("term").estimate["x"]
    assert f"= {slope:.2f}," in run(markdown, after)[0] != run(markdown, before)[0]


def test_words_cannot_outlive_their_conclusion():
    fitted = gr.fit("score ~ x", study(), "linear", ci="delta")
    markdown = gr.editable_section(fitted, "x")
    assert "gr.results_section(fitted, 'x', label='x')" in markdown
    reversed_ = gr.fit("score ~ x", study().assign(x=lambda d: -d.x), "linear", ci="delta")
    with pytest.raises(gr.GlmReportError, match="'slope' was 'higher' and is now 'lower'"):
        run(markdown, reversed_)


def test_a_caution_that_new_data_call_for_appears():
    data = study()[:60]
    fitted = gr.fit("score ~ x", data, "linear", ci="delta")
    markdown = gr.editable_section(fitted, "x")
    far = data.assign(x=data.x.mask(data.index == 0, 8), score=data.score.mask(data.index == 0, 40))
    assert "Cook’s" not in run(markdown, fitted)[0]
    assert "Cook’s" in run(markdown, gr.fit("score ~ x", far, "linear", ci="delta"))[0]


def test_an_unknown_number_names_the_known_ones():
    with pytest.raises(gr.GlmReportError, match="Did you mean 'slope'"):
        gr.results_section(model("logistic"), "x")["slop"]


def test_labels_stay_text():
    labels = {"x": "*a* `{python} 1/0` @b"}
    fitted = gr.fit("score ~ x", study(), "linear", ci="delta", labels=labels)
    markdown = gr.editable_section(fitted, "x")
    assert "1/0`" not in markdown and r"\*a\*" in markdown and " @b" not in markdown
