"""Claims and their sentences, from a result that no model made."""

import pytest

from glmreport.narrative import claims
from glmreport.narrative.results import paragraphs
from glmreport.typeset.text import plain
from tests.results import effect


@pytest.mark.parametrize(
    ("p_values", "association", "differences"),
    [
        ((0.01, 0.01), "higher", [("difference", "higher")]),
        ((0.2, 0.2), claims.UNCLEAR, [("difference", claims.UNCLEAR)]),
        ((0.04, 0.06), "higher", [("difference", claims.UNCLEAR), ("disagreement", "")]),
    ],
)
def test_verdicts_follow_the_tests(p_values, association, differences):
    (found,) = claims.associations(effect(*p_values))
    assert [part.verdict for part in found.parts] == [association]
    assert [
        (own.topic, own.verdict) for own in claims.differences(effect(*p_values))
    ] == differences


def test_sentences():
    assert list(map(plain, paragraphs(effect()))) == [
        "We modeled the probability of relapse with logistic regression (N = 200) and report odds "
        "ratios (ORs). The odds of relapse were 6.00 times as high for women as for men, "
        "OR = 6.00, 95% CI [3.00, 12.00], p < .001. The probability of relapse was "
        ".20 [.13, .29] for men and .60 [.50, .69] for women.",
        "The probability was higher for women than for men by .40, 95% CI [.28, .52], p = .003.",
    ]
