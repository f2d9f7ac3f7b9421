import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmreport.typeset.text import (
    Run,
    Text,
    bold,
    italic,
    join,
    one_line,
    plain,
    reference,
    runs,
    subscript,
    superscript,
    to_html,
    to_markdown,
    typeset,
)


def test_styles_nest():
    assert runs(italic("R" + superscript("2")) + "!") == [
        Run("R", italic=True),
        Run("2", italic=True, superscript=True),
        Run("!"),
    ]


def test_join_undoes_runs():
    marked = "a " + bold(italic("b") + subscript("c")) + reference("@tbl-a", "the table")
    assert runs(join(runs(marked))) == runs(marked)


@pytest.mark.parametrize(
    ("marked", "markdown"),
    [
        ("1. *a* @b", r"1\. \*a\* \@b"),
        (italic(" p ") + "x", " *p* x"),
        (italic("a") + italic("b"), "*ab*"),
        (superscript("a b"), "^a\u00a0b^"),
        ("a\n    b  \nc\n\n    d", "a b c\n\nd"),
        ("see " + reference("@tbl-a", "the table") + ".", r"see @tbl-a\."),
    ],
)
def test_markdown_holds_no_markup_but_ours(marked, markdown):
    assert to_markdown(marked) == markdown


def test_html_escapes_the_text():
    assert to_html(italic("<b> & c")) == "<em>&lt;b&gt; &amp; c</em>"


@given(st.text(st.characters(max_codepoint=0x9F) | st.sampled_from("\ufdd0\ufdd2\uffff\u2028")))
def test_no_character_that_xml_forbids_is_printed(typed):
    printed = "".join(run.text for run in runs(one_line(typed)))
    assert all(character.isprintable() for character in printed)


def test_text_is_plain_as_a_string_and_italic_in_quarto():
    text = Text(italic("p") + " value")
    assert (str(text), text._repr_markdown_()) == ("p value", "*p*\u00a0value")


P, OR = italic("p"), italic("OR")


@pytest.mark.parametrize(
    "tied",
    [
        f"so {OR}~=~2.23, 95%~CI~[−1.2,~3,400.5], {P}~<~.001, and",
        f"{italic('F')}(2,~30)~=~4.10 and χ{superscript('2')}(1,~{italic('N')}~=~90)~>~3",
        f"{italic('R')}{subscript('McF')}~≥~.12, α~=~.05, dispersion~=~1.74",
        "from .01 [.00,~.01] to 2 [0.5,~∞], or 38% [30%,~45%], in 97.5%~CIs",
        f"Table~2, Figure~S1, Appendix~A and +1~{italic('SD')}",
        "<~.001",
        f"A {P}~value, two {P}~values and {italic('its')} value",
        f"Age < 30, Income > $25k, [a, b], OR = odds ratio, Table Tennis, 2 {italic('words')}",
    ],
)
def test_only_statistics_are_tied_and_only_in_print(tied):
    text = Text(tied.replace("~", " "))
    assert "".join(run.text for run in typeset(text.marked)) == plain(tied).replace("~", "\u00a0")
    assert "\u00a0" not in str(text)
    for printed in (text._repr_markdown_(), to_html(text.marked)):
        assert printed.count("\u00a0") == tied.count("~")
