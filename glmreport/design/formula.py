"""Split a formula into its outcome, its parts and its random effects."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import formulaic
import pandas as pd
from formulaic.errors import FormulaicError

from glmreport.design.engines import columns_of
from glmreport.design.expression import Syntax
from glmreport.design.matrix import Columns
from glmreport.errors import SpecificationError, listing


@dataclass(frozen=True)
class Formula:
    """`outcome ~ parts[0] | parts[1]`, or `outcome ~ parts[0] + (random | group)`."""

    outcome: str
    parts: tuple[str, ...]
    random: str | None = None
    group: str | None = None


def _outside_brackets(text: str, separator: str) -> Iterator[str]:
    depth, quote, start = 0, "", 0
    for place, character in enumerate(text):
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"`":
            quote = character
        elif character in "([{)]}":
            depth += 1 if character in "([{" else -1
        elif character == separator and depth == 0:
            yield text[start:place].strip()
            start = place + 1
    yield text[start:].strip()


def terms_of(text: str) -> list[str]:
    return list(_outside_brackets(text, "+"))


def parse(formula: str) -> Formula:
    sides = list(_outside_brackets(formula, "~")) if isinstance(formula, str) else []
    if len(sides) != 2 or not all(sides):
        raise SpecificationError(
            f"A formula reads 'outcome ~ predictor + predictor', which {formula!r} does not."
        )
    terms = terms_of(sides[1])
    random = {
        term: halves
        for term in terms
        if term[:1] + term[-1:] == "()"
        and len(halves := list(_outside_brackets(term[1:-1], "|"))) > 1
    }
    if not random:
        return Formula(sides[0], tuple(_outside_brackets(sides[1], "|")))
    halves = next(iter(random.values()))
    nested = any(len(list(_outside_brackets(halves[-1], mark))) > 1 for mark in "/:+")
    if len(random) > 1 or len(halves) > 2 or nested:
        raise SpecificationError(
            "A multilevel model can have one grouping factor, in one term such as (1 | id) or "
            f"(1 + x | id), but this formula has {listing(random)}. Keep one grouping factor, and "
            "enter any other as a fixed effect."
        )
    fixed = " + ".join(term for term in terms if term not in random) or "1"
    return Formula(sides[0], tuple(_outside_brackets(fixed, "|")), halves[0], halves[1].strip("`"))


def factors_in(part: str, columns: list[Any], names: Mapping[str, Any]) -> list[Syntax]:
    """The expressions in one part of a formula."""
    try:
        terms = formulaic.Formula(part)
    except (FormulaicError, SyntaxError) as error:
        raise _unreadable(part, error) from None
    factors = (factor for term in terms for factor in term.factors)
    codes = dict.fromkeys(f.expr for f in factors if f.eval_method.value != "literal")
    return [Syntax(code, columns, names) for code in codes]


def columns_for(part: str, frame: pd.DataFrame, names: Mapping[str, Any]) -> Columns:
    """The columns that one part of a formula makes from complete rows."""
    try:
        matrix = formulaic.model_matrix(
            part, frame, context=names, output="numpy", na_action="ignore"
        )
    except (FormulaicError, ValueError, TypeError) as error:
        raise _unreadable(part, error) from None
    return columns_of(matrix.model_spec, frame, names)


def _unreadable(part: str, error: Exception) -> SpecificationError:
    return SpecificationError(
        f"The formula's terms {part!r} cannot be used: {str(error).splitlines()[0]} "
        "Put a name that holds spaces or signs between backticks, as in `my score`."
    )
