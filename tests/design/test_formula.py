"""A formula parses into its structure, whether or not that kind of model can be fitted."""

import pytest

from glmreport.design.formula import Formula, Part, RandomTerm, outcome_terms, parse
from glmreport.errors import SpecificationError

ONE, X, ONLY_X = Part(((),)), Part(((), ("x",))), Part((("x",),))


@pytest.mark.parametrize(
    ("right", "parts", "random"),
    [
        ("x:z + x", [Part(((), ("x",), ("x", "z")))], []),
        ("x |-1 + x", [X, ONLY_X], []),
        ("x + I(a|b)", [Part(((), ("x",), ("I(a | b)",)))], []),
        ("x + (1 | a) + (1 | b)", [X], [RandomTerm(ONE, ("a",)), RandomTerm(ONE, ("b",))]),
        ("(x | a/b)", [ONE], [RandomTerm(X, ("a",)), RandomTerm(X, ("a", "b"))]),
        ("x + (1 + x || a)", [X], [RandomTerm(X, ("a",), correlated=False)]),
        ("x + (1 | id) | 1", [X, ONE], [RandomTerm(ONE, ("id",))]),
        ("1 | x + (1 | id)", [ONE, X], [RandomTerm(ONE, ("id",), part=1)]),
        ("x + (0 + x | `a|b`) - 1", [ONLY_X], [RandomTerm(ONLY_X, ("a|b",))]),
        ("(x - 1 | site id)", [ONE], [RandomTerm(ONLY_X, ("site id",))]),
    ],
)
def test_structure(right, parts, random):
    assert parse(f"y ~ {right}") == Formula("y", tuple(parts), tuple(random))


@pytest.mark.parametrize("outcome", ["y / n", "y % 2", "(~y)", "I(~y)", "`a~b`", "g == 'a'"])
def test_the_outcome_is_python(outcome):
    assert parse(f"{outcome} ~ -1 + x") == Formula(outcome, (ONLY_X,))


@pytest.mark.parametrize("term", ["(1 | )", "(| a)", "(1 | a | b)", "x:(1 | a)", "(1 | 1)"])
def test_random_effects_that_mean_nothing(term):
    with pytest.raises(SpecificationError, match="Random effects are written"):
        parse(f"y ~ x + {term}")


def test_a_wrapped_models_predictors_are_not_parsed():
    assert outcome_terms("a + I(b + c) ~ x**2 + C(g, Treatment('(0, 5]'))") == ["a", "I(b + c)"]


def test_a_long_formula():
    assert len(parse("y ~ " + " + ".join(f"x{k}" for k in range(1_200))).parts[0].terms) == 1_201
