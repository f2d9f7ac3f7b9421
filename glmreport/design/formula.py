"""Split a formula into its outcome, its parts and its random effects."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import formulaic
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term

from glmreport.design.aliases import Aliases
from glmreport.design.arithmetic import HELPERS, in_floats
from glmreport.design.engines import columns_of
from glmreport.design.expression import Syntax
from glmreport.design.habits import check_operators, outside_brackets
from glmreport.design.matrix import Columns, without_repeated_constants
from glmreport.errors import SpecificationError, listing


@dataclass(frozen=True)
class Formula:
    """`outcome ~ parts[0] | parts[1]`, or `outcome ~ parts[0] + (random | group)`."""

    outcome: str
    parts: tuple[str, ...]
    random: str | None = None
    group: str | None = None


def terms_of(text: str) -> list[str]:
    return list(outside_brackets(text, "+"))


def parse(formula: str) -> Formula:
    sides = list(outside_brackets(formula, "~")) if isinstance(formula, str) else []
    if len(sides) != 2 or not all(sides):
        raise SpecificationError(
            f"A formula reads 'outcome ~ predictor + predictor', which {formula!r} does not."
        )
    # A term that follows the random effects may be taken away, as in (1 | id) - 1.
    terms = [
        piece if place == 0 else f"- {piece}"
        for term in terms_of(sides[1])
        for place, piece in enumerate(outside_brackets(term, "-"))
        if piece
    ]
    random = {
        term: halves
        for term in terms
        if term[:1] + term[-1:] == "()"
        and len(halves := list(outside_brackets(term[1:-1], "|"))) > 1
    }
    if not random:
        return Formula(sides[0], _parts(sides[1]))
    halves = next(iter(random.values()))
    nested = any(len(list(outside_brackets(halves[-1], mark))) > 1 for mark in "/:+")
    if len(random) > 1 or len(halves) > 2 or nested:
        raise SpecificationError(
            "A multilevel model can have one grouping factor, in one term such as (1 | id) or "
            f"(1 + x | id), but this formula has {listing(random)}. Keep one grouping factor, and "
            "enter any other as a fixed effect."
        )
    if not all(halves):
        raise SpecificationError("Random effects are written (1 | id) or (1 + x | id).")
    fixed = " + ".join(term for term in terms if term not in random).replace("+ -", "-") or "1"
    return Formula(sides[0], _parts(fixed), halves[0], halves[1].strip("`"))


def _parts(text: str) -> tuple[str, ...]:
    parts = tuple(outside_brackets(text, "|"))
    if not all(parts):
        raise SpecificationError(f"{text!r} has no terms on one side of |. Write 1 for none.")
    return parts


def factors_by_term(part: str, columns: list[Any], names: Mapping[str, Any]) -> list[list[Syntax]]:
    """The expressions that each term in one part of a formula multiplies."""
    aliases = Aliases(part, columns)
    try:
        check_operators(aliases.text)
        terms = formulaic.Formula(aliases.text)
    except SpecificationError as error:
        raise SpecificationError(aliases.restored(str(error))) from None
    except (FormulaicError, SyntaxError) as error:
        raise _unreadable(part, error) from None
    if not isinstance(terms, formulaic.SimpleFormula):
        raise SpecificationError(f"The formula's terms {part!r} have a | or ~ out of place.")
    codes = [[f.expr for f in term.factors if f.eval_method.value != "literal"] for term in terms]
    return [[Syntax(aliases.restored(code), columns, names) for code in term] for term in codes]


def factors_in(part: str, columns: list[Any], names: Mapping[str, Any]) -> list[Syntax]:
    return [factor for term in factors_by_term(part, columns, names) for factor in term]


def columns_for(part: str, frame: pd.DataFrame, names: Mapping[str, Any]) -> Columns:
    """The columns that one part of a formula makes from complete rows."""
    aliases = Aliases(part, frame.columns)
    written: dict[str, str] = {}

    def computed(factor: Factor) -> Factor:
        if factor.eval_method.value != "python":
            return factor
        code = f"({in_floats(factor.expr)})"  # in brackets, so that no other name contains it
        written[code] = factor.expr
        return Factor(code, eval_method="python")

    def restored(text: str) -> str:
        codes = "|".join(map(re.escape, sorted(written, key=len, reverse=True)))
        return aliases.restored(re.sub(codes, lambda m: written[m[0]], text) if codes else text)

    try:
        terms = [Term(map(computed, term.factors)) for term in formulaic.Formula(aliases.text)]
        matrix = formulaic.model_matrix(
            formulaic.Formula(terms),
            frame.rename(columns=aliases.renamed),
            context={**names, **HELPERS},
            output="numpy",
            na_action="ignore",
        )
    except (FormulaicError, ValueError, TypeError) as error:
        raise _unreadable(part, restored(str(error))) from None
    return without_repeated_constants(columns_of(matrix.model_spec, frame, names, restored), frame)


def _unreadable(part: str, error: Exception | str) -> SpecificationError:
    return SpecificationError(
        f"The formula's terms {part!r} cannot be used: {str(error).splitlines()[0]} "
        "Put a name that holds spaces or signs between backticks, as in `my score`."
    )
