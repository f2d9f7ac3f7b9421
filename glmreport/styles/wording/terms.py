"""Words for the columns of a design, in place of their code."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from glmreport.design.codings import Coding, codings_of
from glmreport.design.matrix import Column, Columns, Factor, Piece
from glmreport.model import Model
from glmreport.styles.wording.expressions import factor_label, is_product, spelling
from glmreport.styles.wording.values import level
from glmreport.typeset.english import aside, series

LARGEST_LOG_RATIO = 20
_POWERS = {2: "squared", 3: "cubed"}
_TRENDS = ("linear trend", "quadratic trend", "cubic trend")


@dataclass(frozen=True)
class Part:
    """One of the things that a column multiplies. Equal parts mean the same in any model.

    `detail` says which of its columns this is, and `form` holds whatever else its meaning rests on.
    """

    name: str
    detail: str = ""
    form: tuple[object, ...] = ()
    #: Whether it picks out a level, and does not compare one with another.
    within: bool = False
    variables: frozenset[str] = field(default=frozenset(), compare=False)
    coding: Coding | None = field(default=None, compare=False)


def piece_level(model: Model, factor: Factor, value: object) -> str:
    name = factor.expression.bare
    return level(model, name, value) if name else str(value)


def parts_of(model: Model, columns: Columns) -> list[list[Part]]:
    """The parts of each column."""
    codings = codings_of(columns)
    return [_parts(model, column, codings[column]) for column in columns]


def _parts(model: Model, column: Column, codings: dict[Factor, Coding]) -> list[Part]:
    found = Counter(
        part for piece in column.pieces for part in _piece(model, piece, codings.get(piece.factor))
    )
    return [
        replace(part, name=f"{part.name} {_POWERS.get(power, f'to the power of {power}')}")
        if power > 1
        else part
        for part, power in found.items()
    ]


def _piece(model: Model, piece: Piece, coding: Coding | None) -> Iterator[Part]:
    factor, names = piece.factor, piece.factor.expression.variables
    part = Part(factor_label(model, factor), variables=frozenset(names), coding=coding)
    variable = model.design.variables.get(factor.expression.bare or "")
    if coding is not None:
        contrast = coding.contrasts[piece.column]
        within = bool(contrast.plus) and not contrast.minus
        # Most labels name all the levels that they compare, but a mean or a trend does not.
        named = len(contrast.plus) == 1 >= len(contrast.minus)
        form = () if named else (coding.levels, *coding.codes[piece.column].round(6))
        yield replace(part, detail=_contrast(model, coding, piece.column), form=form, within=within)
    elif factor.width > 1:
        kind = "degree" if factor.expression.code.startswith("poly") else "spline term"
        code = spelling(factor).replace("df=", "").replace("degree=", "")
        # A polynomial's first terms are the same whatever its degree, and a spline's are not.
        form = ("raw" in code,) if kind == "degree" else (code,)
        yield replace(part, detail=f"{kind} {piece.column + 1}", form=form)
    elif is_product(factor):
        yield from (Part(model.label(name), variables=frozenset([name])) for name in names)
    elif (
        variable
        and variable.name in model.names.levels
        and variable.discrete
        and variable.span[1] - variable.span[0] == 1
    ):
        low, high = (level(model, variable.name, value) for value in variable.levels)
        yield replace(part, detail=f"{high} vs. {low}")
    else:
        yield part


def _contrast(model: Model, coding: Coding, column: int) -> str:
    """Such as "North vs. East" or "linear trend"."""
    contrast, levels = coding.contrasts[column], coding.levels

    def mean_of(own: tuple[object, ...]) -> str:
        if len(own) == 1:
            return piece_level(model, coding.factor, own[0])
        if own == levels:
            return "mean of all levels"
        if coding.scheme == "helmert":
            return f"mean of {'earlier' if levels[0] in own else 'later'} levels"
        return f"mean of {series(piece_level(model, coding.factor, each) for each in own)}"

    if not contrast.plus:
        place = [k for k, own in coding.contrasts.items() if not own.plus].index(column)
        if coding.scheme == "polynomial":
            return _TRENDS[place] if place < len(_TRENDS) else f"trend of degree {place + 1}"
        return f"contrast {list(coding.contrasts).index(column) + 1}"
    divided = f", divided by {contrast.divisor:.3g}" if contrast.divisor != 1 else ""
    return " vs. ".join(map(mean_of, filter(None, (contrast.plus, contrast.minus)))) + divided


def label_of(parts: Sequence[Part]) -> str:
    """Such as "age × sex (women vs. men)", or "age for sex = women" for a slope in one level."""
    product = " × ".join(part.name + aside(part.detail) for part in parts if not part.within)
    levels = [f"{part.name} = {part.detail}" for part in parts if part.within]
    return (product or "intercept") + (f" for {series(levels)}" if levels else "")


def _same_term(model: Model, column: Column) -> Columns:
    factors = column.factors
    return tuple(other for other in model.design.columns if other.factors == factors)


def term_label(model: Model, column: Column) -> str:
    return label_of(_parts(model, column, codings_of(_same_term(model, column))[column]))


def has_ratio(model: Model, column: Column, estimate: float) -> bool:
    """Whether exp(b) compares anything, as an intercept's, a trend's or a spline term's does not.

    Nor does a ratio of billions, which comes of a unit that is far wider than the data.
    """
    if not abs(estimate) < LARGEST_LOG_RATIO or any(
        factor.width > 1 for factor in column.factors if factor.levels is None
    ):
        return False
    coded = [piece for piece in column.pieces if piece.coding is not None]
    if all(piece.marks_level for piece in coded):
        if all(any(not other.pieces for other in part) for part in model.design.parts):
            return bool(column.pieces)
        # With no common intercept, a term that has a column for every level holds intercepts.
        cells = math.prod(len(piece.factor.levels or ()) for piece in coded)
        return len(coded) < len(column.pieces) or len(set(_same_term(model, column))) < cells
    codings = codings_of(_same_term(model, column))[column]
    contrasts = [codings[piece.factor].contrasts[piece.column] for piece in coded]
    compares = len(coded) < len(column.pieces) or any(own.minus for own in contrasts)
    return compares and all(own.plus and own.divisor == 1 for own in contrasts)
