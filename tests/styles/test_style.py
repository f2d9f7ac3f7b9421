"""A style is a value, and displays take it with a result that was written by hand."""

import re
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
from great_tables import loc

import glmreport as gr
from glmreport.api.style import show
from glmreport.displays.tables.coefficients import coefficients_table
from glmreport.displays.tables.predictions import predictions_table
from glmreport.narrative.results import prose_of
from glmreport.styles.journals import AMA, ECONOMICS
from glmreport.typeset.text import plain
from tests.results import COEFFICIENTS, PREDICTIONS, effect
from tests.snapshots.cases import DISPLAYS, MODELS
from tests.snapshots.test_snapshots import output

OTHER = {
    "leading-zero": True,
    "p-leading-zero": True,
    "symbols": {"p": "*P*"},
    "interval": "({low} to {high})",
    "first-estimate": "{estimate}; {level} CI {interval}",
    "first-in-prose": "{estimate}; {level} CI {interval}",
    "percentages": False,
    "intervals-are": "Values in parentheses are",
    "title-case": False,
}


def lines(style, display, result):
    with gr.use_style(style):
        table = show(display, result)
    return [" ".join(line.split()) for line in repr(table).splitlines()]


def test_table_of_predictions():
    assert lines("apa", predictions_table, PREDICTIONS)[:3] == [
        "Probability of Relapse by Sex",
        "Sex Probability 95% CI",
        "Men .20 [.13, .29]",
    ]
    title, _, men, _, note = lines(OTHER, predictions_table, PREDICTIONS)
    assert (title, men) == ("Probability of relapse by sex", "Men 0.20 (0.13 to 0.29)")
    assert "Values in parentheses are 95% confidence intervals" in note


def test_table_of_coefficients():
    assert lines(OTHER, coefficients_table, [COEFFICIENTS])[1:3] == [
        "Predictor b SE OR 95% CI P",
        "Sex (women vs. men) 1.79 0.30 6.00 (3.00 to 12.00) < 0.001",
    ]


def test_prose():
    with gr.use_style(OTHER):
        prose = show(prose_of, effect())
    assert plain(prose.paragraphs[0]) == (
        "The probability of relapse was 0.60; 95% CI (0.50 to 0.69) for women and 0.20 (0.13 to "
        "0.29) for men, a difference of 0.40 (0.28 to 0.52), OR = 6.00 (3.00 to 12.00), P < 0.001."
    )


@pytest.mark.parametrize(
    ("p", "ama", "economics"),
    [
        (0.0004, "<.001", "< 0.001"),
        (0.0087, ".009", "0.009"),
        (0.0097, ".01", "0.010"),
        (0.034, ".03", "0.034"),
        (0.046, ".046", "0.046"),  # .05 would read as not significant
        (0.0496, ".0496", "0.0496"),
        (0.053, ".053", "0.053"),
        (0.456, ".46", "0.456"),
        (0.996, ">.99", "0.996"),
        (1, ">.99", "> 0.999"),
    ],
)
def test_p_values(p, ama, economics):
    assert (AMA.p_value(p), ECONOMICS.p_value(p)) == (ama, economics)


def test_ama_numbers():
    with gr.use_style("ama"):
        counts = [str(gr.format_number(n, "count")) for n in (3, 9999, 10_000, 1_234_567)]
        assert counts == ["3", "9999", "10\u202f000", "1\u202f234\u202f567"]
        assert str(gr.format_number(-0.456, "bounded", symbol="r")) == "r = −0.46"
        assert str(gr.format_number(0.0001, "p")) == "P < .001"
    assert str(gr.format_number(9999)) == "9,999"
    assert (AMA.limits("1.29", "6.05"), AMA.limits("−5", "6")) == ("1.29-6.05", "−5 to 6")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("jama", "no journal style 'jama'. Did you mean 'ama'"),
        (["ama"], "no journal style"),
        ({"base": "ama", "star": [0.05]}, "called 'star'. Did you mean 'stars'"),
        ({"stars": 0.05}, "stars is a list of significance levels"),
        ({"stars": [5]}, "stars is a list of significance levels"),
        ({"leading-zero": "no"}, "leading-zero is true or false, not 'no'"),
        ({"p-decimals": 9}, "from 2 to 3"),
        ({"interval": "({low})"}, "with {high} and {low}"),
        ({"interval": "{low.real} {high}"}, "with {high} and {low}"),
        ({"interval": "{low} {high"}, "with {high} and {low}"),
        ({"interval": [{"low": None}]}, "in quotation marks"),
        ({"symbols": ["p"]}, "is a mapping"),
    ],
)
def test_a_faulty_style_is_refused(option, message):
    with pytest.raises(gr.GlmReportError) as error:
        gr.use_style(option)
    assert message in str(error.value)
    assert str(gr.format_number(0.5, "p")) == "p = .500"


def test_the_manual_has_every_field():
    root = Path(__file__).parents[2]
    page = (root / "docs/styles.md").read_text(encoding="utf-8")
    lua = (root / "templates/_extensions/glmreport/manuscript/layouts.lua").read_text("utf-8")
    names = {own.name.replace("_", "-") for own in fields(AMA)} - {"name"}
    names |= set(re.findall(r'\["([\w-]+)"\] =', lua))
    assert {name for name in names if f"`{name}`" not in page} == set()


def test_a_display_keeps_its_style_and_the_users_own_numbers():
    frame = pd.DataFrame({"Band": ["1,000-2,000"], "Size": [12_345], "p": [0.234]})
    with gr.use_style("ama"):
        table = gr.apa_table(frame, "Bands", "Made up.").tab_footnote("Mine.", loc.body("Size"))
    assert [line.split("  ")[::-1][0].strip() for line in repr(table).splitlines()] == [
        *("Bandsa", "P value", ".23", "a Made up.", "b\u00a0Mine."),
    ]
    assert "1,000-2,000  12\u202f345b" in repr(table)


def test_code_that_names_a_column_runs_in_economics():
    with gr.use_style("economics"):
        table = show(coefficients_table, [COEFFICIENTS])
    table = table.cols_hide("p_value").fmt_number(["ratio", "std_error"], decimals=1)
    shown = [line.split() for line in repr(table.cols_unhide("ratio")).splitlines()]
    assert shown[3:5] == [["Sex", "(women", "vs.", "men)", "1.792***", "6.0"], ["(0.3)"]]


@pytest.mark.slow
@pytest.mark.parametrize("style", ["ama", "economics"])
@pytest.mark.parametrize("name", MODELS)
def test_no_family_shows_a_number_in_apas_form(name, style):
    model = MODELS[name]()
    with gr.use_style(style):
        calls = [call for call in DISPLAYS[:-1] if "'age'" not in call or "age" in model.predictors]
        text = "\n".join(output(call, model) for call in calls)
    apa = {
        "ama": r"\bp (?:[=<>]|value)|(?<!F)\d,\d{3}\b| \[−?\.?\d|Note\.| vs\. |\d-−",
        "economics": r"(?<![\w.])\.\d|\d%(?! CI)|Note\.",
    }
    prose = "\n".join(line for line in text.splitlines() if not re.match(r"\S*,\S*,\S*,", line))
    assert re.findall(f".{{0,30}}(?:{apa[style]}).{{0,20}}", prose, re.M) == []
