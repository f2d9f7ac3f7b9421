"""A formula as a record: its outcome, its parts and its random effects."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from formulaic import SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Term

from glmreport.design import grammar
from glmreport.design.expression import Syntax
from glmreport.design.mistakes import check_numbers, unreadable
from glmreport.design.quoting import as_code, standard
from glmreport.errors import SpecificationError


@dataclass(frozen=True)
class Part:
    """The terms of one linear predictor, each as its factors' code. The intercept has none."""

    terms: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        terms = [":".join(term) or "1" for term in self.terms]
        return " + ".join(terms if () in self.terms else ["0", *terms])


@dataclass(frozen=True)
class RandomTerm:
    """`effects` vary between the combinations of `factors`, in the formula's part number `part`.

    `(1 | a/b)` is two terms, whose factors are `("a",)` and `("a", "b")`.
    """

    effects: Part
    factors: tuple[str, ...]
    correlated: bool = True
    part: int = 0

    def __str__(self) -> str:
        bar = "|" if self.correlated else "||"
        return f"({self.effects} {bar} {':'.join(map(as_code, self.factors))})"


@dataclass(frozen=True)
class Formula:
    """`outcome ~ parts[0] | parts[1]`, with the random-effects terms taken out of the parts."""

    outcome: str
    parts: tuple[Part, ...]
    random_terms: tuple[RandomTerm, ...] = ()


def parse(formula: str) -> Formula:
    """The structure of a formula, whether or not a model of that kind can be fitted.

    >>> [str(term) for term in parse("y ~ x + (x | school/class)").random_terms]
    ['(1 + x | school)', '(1 + x | school:`class`)']
    """
    try:
        sides = list(grammar.split(formula, "~")) if isinstance(formula, str) else []
    except FormulaicError as error:
        raise unreadable(formula, error) from None
    if len(sides) != 2 or not all(sides):
        raise SpecificationError(
            f"A formula reads 'outcome ~ predictor + predictor', which {formula!r} does not."
        )
    try:
        written = grammar.parts_of(sides[1])
    except FormulaicError as error:
        raise unreadable(sides[1], error) from None
    parts, random = [], []
    for place, terms in enumerate(written):
        bars = {t: t.factors[0].metadata.get("bar") for t in terms if len(t.factors) == 1}
        parts.append(_part([term for term in terms if not bars.get(term)]))
        for bar in filter(None, bars.values()):
            if not (groups := _part(bar.groups).terms) or () in groups:
                raise SpecificationError(grammar.RANDOM_EFFECTS)
            factors = (tuple(code.strip("`") for code in group) for group in groups)
            random += [
                RandomTerm(_part(bar.effects), own, bar.correlated, place) for own in factors
            ]
    return Formula(sides[0], tuple(parts), tuple(dict.fromkeys(random)))


def _part(terms: Iterable[Term]) -> Part:
    if any(factor.metadata for term in terms for factor in term.factors):
        raise SpecificationError(grammar.RANDOM_EFFECTS)
    check_numbers(terms)
    ordered = SimpleFormula(list(terms))  # main effects first
    return Part(tuple(tuple(f.expr for f in t.factors) if t.degree else () for t in ordered))


def outcome_terms(formula: str) -> list[str]:
    """The columns that statsmodels reads in an outcome, as in "successes + failures ~ x"."""
    return list(filter(None, grammar.split(next(grammar.split(formula, "~")), "+")))


def check_outcome(outcome: Syntax, predictors: Container[str]) -> None:
    if len(outcome.variables) == 1 and (name := outcome.variables[0]) in predictors:
        raise SpecificationError(f"{name!r} is the outcome, so it cannot be a predictor.")


def factors_by_term(part: Part, columns: list[Any], names: Mapping[str, Any]) -> list[list[Syntax]]:
    """The expressions that each term multiplies."""
    found = {}
    for code in dict.fromkeys(code for term in part.terms for code in term):
        name = code.strip("`")
        plain = as_code(name) == code and name in columns
        found[code] = Syntax(name if plain else standard(code, columns), columns, names)
    return [[found[code] for code in term] for term in part.terms]


def factors_in(part: Part, columns: list[Any], names: Mapping[str, Any]) -> list[Syntax]:
    return [factor for term in factors_by_term(part, columns, names) for factor in term]
