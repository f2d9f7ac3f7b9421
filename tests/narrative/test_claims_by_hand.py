"""Claims and their sentences, from a result that no model made."""

import pytest

from glmreport.narrative.claims import CLEAR, UNCLEAR
from glmreport.narrative.results import prose_of
from glmreport.typeset.text import plain
from tests.results import effect


@pytest.mark.parametrize(
    ("p_values", "association", "slope", "conflict"),
    [
        ((0.01, 0.01), CLEAR, "higher", None),
        ((0.2, 0.2), UNCLEAR, UNCLEAR, None),
        ((0.04, 0.06), CLEAR, "higher", "inconclusive"),
    ],
)
def test_verdicts_follow_the_tests(p_values, association, slope, conflict):
    found = prose_of(effect(*p_values)).conclusions
    assert (found["association"], found["slope"]) == (association, slope)
    assert found.get("conflict") == conflict


def test_sentences():
    assert list(map(plain, prose_of(effect()).paragraphs)) == [
        "The probability of relapse was 60% (95% CI [50%, 69%]) for women and 20% [13%, 29%] for "
        "men, a difference of 40 percentage points [28, 52], OR = 6.00 [3.00, 12.00], p < .001."
    ]
