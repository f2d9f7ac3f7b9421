"""The rows of a coefficient table, for one model."""

from collections.abc import Iterator
from dataclasses import dataclass

from glmreport.design.matrix import reference_level
from glmreport.fitting.model import Model
from glmreport.inference.estimates import Estimates
from glmreport.quantities.coefficients import blocks_of, extras_of
from glmreport.wording.english import capitalized
from glmreport.wording.ratios import block_name, ratio_of
from glmreport.wording.terms import factor_label, has_ratio, piece_level, term_label
from glmreport.wording.values import SD, level

FIXED, RANDOM = "Fixed effects", "Random effects"


@dataclass(frozen=True)
class Key:
    """Where a row goes. Rows of several models line up where their keys are equal."""

    group: str
    label: str
    under: str = ""


@dataclass(frozen=True)
class Row:
    """A row with no estimates is a heading, or a `reference` level."""

    estimates: Estimates | None = None
    has_ratio: bool = False
    reference: bool = False
    auxiliary: bool = False
    bounded: bool = False


def rows_of(model: Model, fixed: str) -> dict[Key, Row]:
    """`fixed` heads coefficients that have no other heading."""
    rows: dict[Key, Row] = {}
    for key, row in [*_coefficients(model, fixed), *_auxiliary(model)]:
        while row.estimates is not None and key in rows:  # two variables may share a label
            key = Key(key.group, key.label + " ", key.under)
        rows[key] = row
    return rows


def _coefficients(model: Model, fixed: str) -> Iterator[tuple[Key, Row]]:
    for block, estimates in blocks_of(model):
        group = block_name(model, block) or fixed
        columns = model.design.parts[block.part]
        for place, column in enumerate(columns):
            row = Row(
                estimates[place],
                bool(ratio_of(model, block))
                and has_ratio(model, column, estimates.estimate[place]),
            )
            if len(column.pieces) != 1 or not column.pieces[0].marks_level:
                yield Key(group, capitalized(term_label(model, column))), row
                continue
            factor = column.factors[0]
            heading = capitalized(factor_label(model, factor))
            yield Key(group, heading), Row()
            if (base := reference_level(factor, columns)) is not None:
                label = f"{capitalized(piece_level(model, factor, base))} (reference)"
                yield Key(group, label, heading), Row(reference=True)
            own = capitalized(piece_level(model, factor, column.pieces[0].level))
            yield Key(group, own, heading), row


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
            key = Key(RANDOM, f"{SD if kind == 'sd' else 'Correlation'} of {' and '.join(effects)}")
        else:
            key = Key(RANDOM, "ICC" if kind == "icc" else f"Residual {SD}")
        yield key, Row(estimates, auxiliary=True, bounded=kind in ("rho", "correlation", "icc"))
