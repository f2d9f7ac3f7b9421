"""What each column of a design means, in the user's words and not in code."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from glmreport.design import native
from glmreport.design.codings import Coding, codings_of
from glmreport.design.levels import in_order_of_scale
from glmreport.design.matrix import Column, Columns, Factor, Piece
from glmreport.estimands.expressions import factor_label, is_product, spelling
from glmreport.estimands.units import part_in, powers_of
from glmreport.estimands.variables import named, variables_of
from glmreport.model import Model
from glmreport.results import terms
from glmreport.results.terms import Part, Term
from glmreport.results.variables import Unit
from glmreport.typeset.english import series

_POWERS = {2: "squared", 3: "cubed"}
_TRENDS = ("linear trend", "quadratic trend", "cubic trend")


def _level(model: Model, factor: Factor, value: object) -> str:
    if not (name := factor.expression.bare):
        return str(value)
    return (variables_of(model).get(name) or named(model, name)).level(value)


def terms_of(
    model: Model,
    columns: Columns,
    factors: Collection[str] = (),
    units: Mapping[str, Unit] | None = None,
) -> tuple[Term, ...]:
    """The parts of each column, with the variables in `units` given in those.

    A number of two values is a factor if its label is in `factors`.
    """
    columns = _as_factors(model, columns, factors)
    codings = codings_of(columns)
    distinct = {coding for own in codings.values() for coding in own.values()}
    described = {coding: _described(model, coding) for coding in distinct}
    return tuple(
        _parts(model, column, codings[column], described, units or {}) for column in columns
    )


def term_of(model: Model, column: Column) -> Term:
    same = tuple(other for other in model.design.columns if other.factors == column.factors)
    return terms_of(model, same)[same.index(column)]


def _as_factors(model: Model, columns: Columns, names: Collection[str]) -> Columns:
    pieces = {}
    for factor in {factor for column in columns for factor in column.factors if names}:
        if factor.levels is None and factor.width == 1 and factor_label(model, factor) in names:
            levels = sorted(map(native, pd.unique(np.ravel(factor.expression(model.design.frame)))))
            if len(levels) == 2 and levels[1] - levels[0] == 1:
                pieces[factor] = Piece(replace(factor, levels=tuple(levels)), 0, np.array([0, 1.0]))
    return tuple(Column(c.name, tuple(pieces.get(p.factor, p) for p in c.pieces)) for c in columns)


def _described(model: Model, coding: Coding) -> terms.Coding:
    said = model.names.levels.get(coding.factor.expression.bare or "", {})
    levels, base, shown = (
        tuple(_level(model, coding.factor, value) for value in own)
        for own in (coding.levels, coding.base, in_order_of_scale(coding.levels, said))
    )
    first = next((own.minus for own in coding.contrasts.values() if own.minus), ())
    codes = tuple(map(tuple, coding.codes.values()))
    divided = any(contrast.divisor != 1 for contrast in coding.contrasts.values())
    return terms.Coding(
        coding.scheme, levels, base, codes, coding.levels[0] in first, divided, shown
    )


def _parts(
    model: Model,
    column: Column,
    codings: dict[Factor, Coding],
    described: dict[Coding, terms.Coding],
    units: Mapping[str, Unit],
) -> Term:
    found = Counter(
        replace(part, coding=described[coding]) if (coding := codings.get(piece.factor)) else part
        for piece in column.pieces
        for part in _in_units(model, piece, units)
        or _piece(model, piece, codings.get(piece.factor))
    )
    return tuple(_raised(part, count) for part, count in found.items())


def _raised(part: Part, count: int) -> Part:
    """A part that a column holds `count` times."""
    if (degree := part.degree * count) == 1:
        return part
    name = f"{part.name} {_POWERS.get(degree, f'to the power of {degree}')}"
    if not part.unit:
        return replace(part, name=name)
    return replace(part, name=name, degree=degree, multiplier=part.multiplier**count)


def _in_units(model: Model, piece: Piece, units: Mapping[str, Unit]) -> list[Part]:
    """Nothing, if the piece is in those units already or cannot be put in them."""
    powers = powers_of(model).get(piece.factor, ()) if units else ()
    if not any(p.name in units and (units[p.name].size, p.weight) != (1, 1) for p in powers):
        return []
    return [
        part_in(units[own.name], model, own)
        if own.name in units
        else Part(model.label(own.name), variables=frozenset([own.name]))
        for own in powers
    ]


def _piece(model: Model, piece: Piece, coding: Coding | None) -> Iterator[Part]:
    factor, names = piece.factor, piece.factor.expression.variables
    part = Part(factor_label(model, factor), variables=frozenset(names))
    variable = variables_of(model).get(bare := factor.expression.bare or "")
    words = model.names.levels.get(bare, {})
    if coding is not None:
        contrast = coding.contrasts[piece.column]
        within = bool(contrast.plus) and not contrast.minus
        # Most labels name all the levels that they compare, but a mean or a trend does not.
        explicit = len(contrast.plus) == 1 >= len(contrast.minus)
        form = () if explicit else (coding.levels, *coding.codes[piece.column].round(6))
        level = _level(model, factor, contrast.plus[0]) if coding.scheme == "reference" else ""
        detail = _contrast(model, coding, piece.column)
        yield replace(part, detail=detail, form=form, within=within, level=level)
    elif factor.width > 1:
        kind = "degree" if factor.expression.code.startswith("poly") else "spline term"
        code = spelling(factor).replace("df=", "").replace("degree=", "")
        # A polynomial's first terms are the same whatever its degree, and a spline's are not.
        form = ("raw" in code,) if kind == "degree" else (code,)
        used = (p.column for c in model.design.columns for p in c.pieces if p.factor is factor)
        number = piece.column + 1 - min(used, default=0)  # an intercept can replace the first
        yield replace(part, detail=f"{kind} {number}", form=form)
    elif is_product(factor):
        yield from (Part(model.label(name), variables=frozenset([name])) for name in names)
    elif variable and variable.words and variable.spread and np.ptp(variable.levels or 0) == 1:
        low, high = map(variable.level, variable.levels)
        yield replace(part, detail=f"{high} vs. {low}")
    elif not variable and {*words} == {0, 1}:
        yield replace(part, detail=f"{words[1]} vs. {words[0]}")  # it follows from another
    else:
        yield part


def _contrast(model: Model, coding: Coding, column: int) -> str:
    """Such as "North vs. East" or "linear trend"."""
    contrast, levels = coding.contrasts[column], coding.levels

    def mean_of(own: tuple[object, ...]) -> str:
        if len(own) == 1:
            return _level(model, coding.factor, own[0])
        if own == levels:
            return "mean of all levels"
        if coding.scheme == "helmert":
            return f"mean of {'earlier' if levels[0] in own else 'later'} levels"
        return f"mean of {series(_level(model, coding.factor, each) for each in own)}"

    if not contrast.plus:
        place = [k for k, own in coding.contrasts.items() if not own.plus].index(column)
        if coding.scheme == "polynomial":
            return _TRENDS[place] if place < len(_TRENDS) else f"trend of degree {place + 1}"
        return f"contrast {list(coding.contrasts).index(column) + 1}"
    divided = f", divided by {contrast.divisor:.3g}" if contrast.divisor != 1 else ""
    return " vs. ".join(map(mean_of, filter(None, (contrast.plus, contrast.minus)))) + divided


def compare_levels(model: Model, columns: Columns) -> list[bool]:
    """Whether each exp(b) compares anything. An intercept's, trend's or spline's does not."""
    codings, sizes = codings_of(columns), Counter(column.factors for column in columns)
    intercepts = all(any(not column.pieces for column in part) for part in model.design.parts)

    def compares(column: Column) -> bool:
        if any(factor.width > 1 for factor in column.factors if factor.levels is None):
            return False
        coded = [piece for piece in column.pieces if piece.coding is not None]
        has_number = len(coded) < len(column.pieces)
        if all(piece.marks_level for piece in coded):
            # With no common intercept, a term that has a column for every level holds intercepts.
            cells = math.prod(len(piece.factor.levels or ()) for piece in coded)
            return (
                bool(column.pieces) if intercepts else has_number or sizes[column.factors] < cells
            )
        contrasts = [codings[column][piece.factor].contrasts[piece.column] for piece in coded]
        subtracts = has_number or any(own.minus for own in contrasts)
        return subtracts and all(own.plus and own.divisor == 1 for own in contrasts)

    return list(map(compares, columns))
