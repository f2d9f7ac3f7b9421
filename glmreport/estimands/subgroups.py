"""One predictor in subgroups, each variable's from a model with that one interaction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glmreport.design import frames
from glmreport.design.design import Design
from glmreport.design.matrix import Column, Piece, plain_piece
from glmreport.errors import DataError, GlmReportError, SpecificationError
from glmreport.estimands.hypotheses import no_effect
from glmreport.estimands.predictors import counted, moderators_of, predictor_of
from glmreport.estimands.refit import refitted, with_columns
from glmreport.estimands.sample import sample_variable
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.term_tests import wald
from glmreport.estimands.view import shown_values
from glmreport.model import Model
from glmreport.results.predictions import Setting
from glmreport.results.predictors import Predictor, Split, Subgroups
from glmreport.spec import Values

_MOST_LEVELS = 12


def subgroups_of(model: Model, name: str, by: Sequence[str], values: Values) -> Subgroups:
    if len(model.family.facts.equations) > 1:
        raise SpecificationError(
            f"A {model.family.name} model has several coefficients for {name!r} in each subgroup. "
            f"Compare its predictions with contrast_plot(model, {name!r}, by=...)."
        )
    by = list(dict.fromkeys(by or moderators_of(model, name)))
    model.design.variable(name)
    if not by or name in by or model.outcome in by:
        raise SpecificationError(
            "Name the variables that make the subgroups in by. Neither the outcome nor "
            f"{name!r} can be one."
        )
    if not any(column.variables == (name,) for column in model.design.parts[0]):
        raise SpecificationError(f"{name!r} needs a term of its own in the formula. Use * for :.")
    plain = refitted(model, _interacting(model, name, None))
    overall = _single(plain, name, {}, values)
    splits = tuple(_split(model, name, other, values) for other in by)
    return Subgroups(summary_of(model), method_of(plain), overall, splits)


def _single(model: Model, name: str, at: Setting, values: Values) -> Predictor:
    (row,) = predictor_of(model, name, at, values)
    if len(row.steps) > 1 or row.curved:
        raise SpecificationError(
            f"{name!r} has several levels or a curve, so choose what to compare: values=[from, to]."
        )
    return counted(model, row)


def _interacting(model: Model, name: str, other: str | None) -> Design:
    """Without the variable's interactions, except for any with the other."""
    return with_columns(model, lambda c: name not in c.variables or {*c.variables} <= {name, other})


def _split(model: Model, name: str, other: str, values: Values) -> Split:
    design = _interacting(model, name, other)
    if not any({name, other} <= {*column.variables} for column in design.parts[0]):
        design = _with_interaction(model, design, name, other)
    try:
        own = refitted(model, design)
    except GlmReportError as error:
        raise type(error)(f"In the subgroups of {other!r}: {error}") from None
    places = shown_values(own.design, other)
    rows = tuple(_single(own, name, {other: value}, values) for value in places)
    ends = {name: [step.start, step.end]} if (step := rows[0].steps[0]).end is not None else None
    test = wald(own, no_effect(own, [name, other], levels=ends))
    return Split(summary_of(own)[other], places, rows, test, method_of(own))


def _with_interaction(model: Model, design: Design, name: str, other: str) -> Design:
    if design.imputed:
        raise SpecificationError(
            f"Imputations that were not made for {name}:{other} would shrink that interaction. "
            "Put it in the formula, both of impute and of fit."
        )
    variable, frame = sample_variable(model, other), design.frame
    if lacking := model.n - len(variable.values):
        raise DataError(
            f"{other!r} is missing in {lacking:,} of the model's rows. Exclude those before "
            "fitting, or give them a level of their own."
        )
    known = any(other in column.variables for column in design.parts[0])
    if not 1 < len(variable.levels) <= _MOST_LEVELS or (known and not variable.discrete):
        raise SpecificationError(
            f"{other!r} is not a few categories. Make a column of its groups, or put "
            f"{name} * {other} in the formula to see {name!r} at its low and high values."
        )
    if other not in frame:
        frame = frame.copy(deep=False)
        frame[other] = frames.plain_column(other, variable.values).array
    factor = replace(plain_piece(other, frame).factor, levels=variable.levels)
    dummies = [
        Column(f"{other}[T.{level}]", (Piece(factor, 0, coding),))
        for level, coding in zip(variable.levels[1:], np.eye(len(variable.levels))[1:], strict=True)
    ]
    products = [
        Column(f"{column.name}:{dummy.name}", column.pieces + dummy.pieces)
        for column in design.parts[0]
        if column.variables == (name,)
        for dummy in dummies
    ]
    fixed = (*design.parts[0], *([] if known else dummies), *products)
    return replace(design, frame=frame, parts=(fixed, *design.parts[1:]))
