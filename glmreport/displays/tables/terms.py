"""The rows of a coefficient table. Those of several models line up where they mean the same."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import native
from glmreport.design.matrix import Column, Columns, Piece
from glmreport.estimands.coefficients import blocks_of, extras_of
from glmreport.model import Model
from glmreport.styles.wording.codings import distinct_terms, moderators
from glmreport.styles.wording.expressions import factor_label
from glmreport.styles.wording.ratios import block_name, ratio_of
from glmreport.styles.wording.terms import (
    Part,
    has_ratio,
    label_of,
    parts_of,
    piece_level,
    term_label,
)
from glmreport.styles.wording.values import SD, level
from glmreport.typeset.english import capitalized
from glmreport.uncertainty.estimates import Estimates

FIXED, RANDOM = "Fixed effects", "Random effects"
#: For each part of a model's design, the parts of each of its columns.
Terms = list[list[list[Part]]]


@dataclass(frozen=True)
class Key:
    """Where a row goes. A coefficient is known by its `meaning`, and any other row by its label."""

    group: str
    label: str = field(compare=False)
    under: str = ""
    meaning: Any = None

    def __post_init__(self) -> None:
        if self.meaning is None:
            object.__setattr__(self, "meaning", self.label)


@dataclass(frozen=True)
class Row:
    """A row with no estimates is a heading, or a `reference` level."""

    estimates: Estimates | None = None
    has_ratio: bool = False
    reference: bool = False
    auxiliary: bool = False
    bounded: bool = False
    intercept: bool = False


def terms_of(models: Sequence[Model]) -> list[Terms]:
    """Each model's terms. A variable of two values is a factor in all if it is one in any."""
    factors = {factor_label(m, f) for m in models for f in m.design.factors if f.levels is not None}
    return [
        [parts_of(model, _as_factors(model, columns, factors)) for columns in model.design.parts]
        for model in models
    ]


def _as_factors(model: Model, columns: Columns, names: Collection[str]) -> Columns:
    pieces = {}
    for factor in {factor for column in columns for factor in column.factors}:
        if factor.levels is None and factor.width == 1 and factor_label(model, factor) in names:
            levels = sorted(map(native, pd.unique(np.ravel(factor.expression(model.design.frame)))))
            if len(levels) == 2 and levels[1] - levels[0] == 1:
                pieces[factor] = Piece(replace(factor, levels=tuple(levels)), 0, np.array([0, 1.0]))
    return tuple(Column(c.name, tuple(pieces.get(p.factor, p) for p in c.pieces)) for c in columns)


def recoded(terms: Sequence[Terms]) -> set[str]:
    """The factors that the models code in different ways, such as with other reference levels."""
    ways: dict[str, set[Any]] = {}
    for design in (design for own in terms for design in own):
        for term in distinct_terms(design):
            for part in term:
                if part.coding is not None and not (part.within and len(term) > 1):
                    base = part.coding.base if part.coding.scheme == "reference" else ()
                    ways.setdefault(part.name, set()).add((part.coding.scheme, base))
    return {name for name, own in ways.items() if len(own) > 1}


def rows_of(model: Model, terms: Terms, fixed: str, apart: Collection[str]) -> dict[Key, Row]:
    """`fixed` heads coefficients that have no other heading, and `apart` is from `recoded`."""
    rows: dict[Key, Row] = {}
    for key, row in [*_coefficients(model, terms, fixed, apart), *_auxiliary(model)]:
        while row.estimates is not None and key in rows:  # two variables may share a label
            key = replace(key, label=key.label + " ", meaning=(key.meaning,))
        rows[key] = row
    return rows


def _coefficients(
    model: Model, terms: Terms, fixed: str, apart: Collection[str]
) -> Iterator[tuple[Key, Row]]:
    for block, estimates in blocks_of(model):
        group, design = block_name(model, block) or fixed, terms[block.part]
        others = distinct_terms(design) if apart else []
        for place, (column, parts) in enumerate(
            zip(model.design.parts[block.part], design, strict=True)
        ):
            row = Row(
                estimates[place],
                bool(ratio_of(model, block))
                and has_ratio(model, column, estimates.estimate[place]),
                intercept=all(part.within for part in parts),
            )
            # A term that applies at another's reference level changes its meaning with that level.
            held = [_at_zero(model, p) for p in moderators(parts, others) if p.name in apart]
            parts = [*parts, *filter(None, held)]
            meaning = frozenset(parts)
            if len(parts) != 1 or parts[0].coding is None or (row.intercept and apart):
                yield Key(group, capitalized(label_of(parts)), "", meaning), row
                continue
            (part,), coding = parts, parts[0].coding
            heading, label = capitalized(part.name), part.detail
            yield Key(group, heading, "", ("heading", heading)), Row()
            if coding.scheme == "reference" and part.name not in apart:
                base = piece_level(model, coding.factor, coding.base[0])
                yield Key(group, f"{capitalized(base)} (reference)", heading), Row(reference=True)
                label = label.removesuffix(f" vs. {base}")
            yield Key(group, capitalized(label), heading, meaning), row


def _at_zero(model: Model, part: Part) -> Part | None:
    """The level of a factor at which all its codes are 0."""
    if part.coding is None:
        return None
    base = part.coding.base
    if len(base) == 1:
        detail = piece_level(model, part.coding.factor, base[0])
    else:
        detail = "mean of all levels" if base else "0 on all codes"
    return replace(part, detail=detail, form=(), within=True)


def _auxiliary(model: Model) -> Iterator[tuple[Key, Row]]:
    for name, estimates in extras_of(model).items():
        kind, *places = name.split()
        if kind == "threshold":
            pair = model.response.categories[int(places[0]) :][:2]
            label = " | ".join(capitalized(level(model, model.outcome, value)) for value in pair)
            key = Key("Thresholds", label)
        elif kind in ("alpha", "rho"):
            key = Key("Dispersion", {"alpha": "α", "rho": "ρ"}[kind])
        elif kind in ("sd", "correlation"):
            effects = [term_label(model, model.design.parts[1][int(j)]) for j in places]
            effects = [each if each == "intercept" else f"{each} slope" for each in effects]
            label = f"{SD if kind == 'sd' else 'Correlation'} of {' and '.join(effects)}"
            key = Key(RANDOM, label, "", (kind, frozenset(effects)))
        else:
            key = Key(RANDOM, "ICC" if kind == "icc" else f"Residual {SD}")
        yield key, Row(estimates, auxiliary=True, bounded=kind in ("rho", "correlation", "icc"))
