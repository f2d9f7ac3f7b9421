"""Turn the two sides of a formula into a design's columns and an outcome's values."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

import formulaic
import pandas as pd
from formulaic.parser import types

from glmreport.design import formula as formulas
from glmreport.design import frames
from glmreport.design.design import check_width
from glmreport.design.engines import columns_of
from glmreport.design.expression import Expression, Syntax
from glmreport.design.matrix import Column, Columns, Factor, Piece, without_repeated_constants
from glmreport.design.mistakes import unreadable
from glmreport.design.variables import Variable
from glmreport.errors import DataError, SpecificationError, unknown


def columns_of_part(
    part: formulas.Part, frame: pd.DataFrame, names: Mapping[str, Any], bases: Mapping[Any, Any]
) -> Columns:
    """`bases` maps variables to the level that is to be their reference."""
    terms = formulas.factors_by_term(part, list(frame.columns), names)
    kinds = frame.dtypes.to_dict()
    uses = Counter(syntax.code for term in terms for syntax in term)
    # A number that is a term of its own, and in no other, is one column without the engine's help.
    plain = {
        place: Column(syntax.code, (Piece(Factor(Expression(syntax, frame))),))
        for place, (syntax, *others) in ((k, term) for k, term in enumerate(terms) if term)
        if not others and uses[syntax.code] == 1 and syntax.code == syntax.bare != "1"
        if kinds[syntax.bare].kind in "iuf"
    }
    rest = [term for place, term in enumerate(terms) if place not in plain]
    factors = {syntax.code: syntax for term in rest for syntax in term}
    sizes = {code: _width(syntax, frame) for code, syntax in factors.items()}
    # Before the engine builds the matrix, which might not fit in memory.
    check_width(len(plain) + sum(math.prod(sizes[own.code] for own in term) for term in rest))
    made = iter(_made(rest, frame, names, bases, part) if factors else [(Column("Intercept"),)])
    each = ((plain[place],) if place in plain else next(made) for place in range(len(terms)))
    return without_repeated_constants(tuple(chain.from_iterable(each)), frame)


def _made(
    terms: list[list[Syntax]],
    frame: pd.DataFrame,
    names: Mapping[str, Any],
    bases: Mapping[Any, Any],
    part: formulas.Part,
) -> list[Columns]:
    """The engine's columns for each term."""
    coded = frame.reset_index(drop=True)
    for name in bases.keys() & _categorical(list(chain.from_iterable(terms)), frame):
        variable = Variable(name, frame[name], is_factor=True)
        base = variable.checked(bases[name])
        # The engine takes the first level as the reference.
        order = sorted(variable.levels, key=lambda level: level != base)
        coded[name] = pd.Categorical(coded[name], order)
    try:
        spec = _encoded(terms, coded)
    except Exception as error:  # the arguments of C() are the user's own code
        raise unreadable(part, error) from None
    columns = iter(columns_of(spec, coded, names))
    return [tuple(islice(columns, len(term.columns))) for term in spec.structure or ()]


def _encoded(terms: list[list[Syntax]], frame: pd.DataFrame) -> formulaic.ModelSpec:
    """formulaic is handed each factor's values under its code, so it reads no column's name."""
    # Except that a column named 1 would be taken for the intercept.
    keys = {
        syntax: "`1`" if syntax.code == "1" else syntax.code for term in terms for syntax in term
    }
    values = {key: syntax.encodable(frame) for syntax, key in keys.items() if key not in frame}
    intercept = [types.Factor("1", eval_method="literal")]
    made = [
        types.Term([types.Factor(keys[syntax]) for syntax in term] or intercept) for term in terms
    ]
    return formulaic.model_matrix(
        formulaic.Formula(made), frame, context=values, output="numpy", na_action="ignore"
    ).model_spec


def check_references(bases: Mapping[Any, Any], terms: list[Syntax], frame: pd.DataFrame) -> None:
    factors = _categorical(terms, frame) if bases else set()
    for name in bases.keys() - factors:
        raise unknown("categorical predictor (text, or inside C()) named", name, sorted(factors))


def _categorical(terms: list[Syntax], frame: pd.DataFrame) -> set[str]:
    return {
        term.bare
        for term in terms
        if term.bare and (term.marked_categorical or frame[term.bare].dtype == "category")
    }


def _width(syntax: Syntax, frame: pd.DataFrame) -> int:
    """The fewest columns that a factor makes, after refusing too few or too many levels."""
    values = Expression(syntax, frame)(frame)
    if not isinstance(values, pd.Series):
        return values.shape[1]
    if values.dtype.kind in "iufb" and not syntax.marked_categorical:
        return 1
    name, count = syntax.bare or syntax.code, values.nunique()
    if count > frames.MOST_LEVELS:
        raise frames.too_many_levels(name, count)
    if count < 2:
        raise DataError(f"{name!r} has one level in the rows used, so drop it from the model.")
    return count - 1


def outcome_values(
    syntax: Syntax, frame: pd.DataFrame, learnt_from: pd.DataFrame | None = None
) -> tuple[str, pd.Series]:
    if syntax.bare:
        return syntax.bare, frame[syntax.bare]
    expression = Expression(syntax, frame if learnt_from is None else learnt_from)
    values = expression(frame)
    # In statsmodels, "successes + failures" is two columns and not their sum.
    if not isinstance(values, pd.Series) or len(formulas.outcome_terms(syntax.code)) > 1:
        raise SpecificationError(
            f"The outcome {syntax.code} must be one column. Give successes with trials=, or put "
            "arithmetic inside I()."
        )
    if values.dtype.kind == "f":
        Factor(expression).evaluate(frame)  # which refuses undefined values
    return syntax.code, frames.plain_column(syntax.code, values)
