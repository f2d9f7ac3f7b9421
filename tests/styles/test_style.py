"""A style is a value, and displays take it with a result that was written by hand."""

from glmreport.displays.tables.coefficients import coefficients_table
from glmreport.displays.tables.predictions import predictions_table
from glmreport.narrative.results import prose_of
from glmreport.styles.style import APA, Style
from glmreport.typeset.text import italic, plain
from tests.results import COEFFICIENTS, PREDICTIONS, effect

OTHER = Style(
    leading_zero=True,
    p=italic("P"),
    interval="({low} to {high})",
    first_estimate="{estimate}; {level} CI {interval}",
    first_in_prose="{estimate}; {level} CI {interval}",
    percentages=False,
    intervals_are="Values in parentheses are",
    title_case=False,
)


def lines(table):
    return [" ".join(line.split()) for line in repr(table).splitlines()]


def test_table_of_predictions():
    assert lines(predictions_table(PREDICTIONS, APA))[:3] == [
        "Probability of Relapse by Sex",
        "Sex Probability 95% CI",
        "Men .20 [.13, .29]",
    ]
    title, _, men, _, note = lines(predictions_table(PREDICTIONS, OTHER))
    assert (title, men) == ("Probability of relapse by sex", "Men 0.20 (0.13 to 0.29)")
    assert "Values in parentheses are 95% confidence intervals" in note


def test_table_of_coefficients():
    assert lines(coefficients_table([COEFFICIENTS], style=OTHER))[1:3] == [
        "Predictor b SE OR 95% CI P",
        "Sex (women vs. men) 1.79 0.30 6.00 (3.00 to 12.00) < 0.001",
    ]


def test_prose():
    assert plain(prose_of(effect(), style=OTHER).paragraphs[0]) == (
        "The probability of relapse was 0.60; 95% CI (0.50 to 0.69) for women and 0.20 (0.13 to "
        "0.29) for men, a difference of 0.40 (0.28 to 0.52), OR = 6.00 (3.00 to 12.00), P < 0.001."
    )
