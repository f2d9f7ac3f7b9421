"""Refuse a model that asks of the imputations what they were not made to keep.

An imputed value is related to the other variables only in the ways that its model allowed. Any
other association is diluted, and its estimate is biased toward zero.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.sample import Sample
from glmreport.design import Array, frames
from glmreport.design.columns import columns_of_part
from glmreport.design.expression import callers_names
from glmreport.design.formula import Formula, Part, factors_in, parse
from glmreport.design.matrix import Columns, build
from glmreport.design.quoting import as_code
from glmreport.errors import SpecificationError, listing
from glmreport.families.family import Family
from glmreport.families.outcomes import BINARY, NOMINAL, ORDERED
from glmreport.imputation.request import Request

_LACKING = 0.02  # the share of a column's own variance that may lie outside the imputation's model


@dataclass(frozen=True)
class Allowed:
    """The model that imputations were made for, with the `columns` of each of its parts."""

    formula: Formula
    family: Family
    amounts: Mapping[str, str]
    columns: tuple[Columns, ...]
    outcome: tuple[str, ...]
    groupings: frozenset[frozenset[str]]


def check_compatible(
    data: Sample, formula: str, family: Family, cluster: str | None = None, **amounts: str | None
) -> None:
    """`amounts` are the exposure, offset and trials. Only `impute`'s samples can be checked."""
    made = data.imputations
    if made is None or made.allowed is None:
        return
    named = {role: name for role, name in amounts.items() if name}
    request = Request(data, parse(formula), callers_names(), named, (), cluster)
    used = [*request.outcome.variables, *request.covariates]
    if not made.values.keys() & used:
        return
    known = {*made.variables, *made.values}
    lacked = [f"the variable {name!r}" for name in used if name not in known]
    if lacked := lacked or [
        *_structure(request, family, made.allowed),
        *_terms(request, family, made),
    ]:
        first = " and ".join([*dict.fromkeys(lacked)][:3])
        options = "".join(f", {k}={v!r}" for k, v in {**named, "cluster": cluster}.items() if v)
        raise SpecificationError(
            f"The imputations were made for the {made.family} model {made.formula!r}, which lacks "
            f"{first}, so these estimates would be biased. Impute with the "
            f"largest model that you will fit, or for this one with impute(data, {formula!r}, "
            f"{family.name!r}{options})."
        )


def _structure(request: Request, family: Family, allowed: Allowed) -> Iterator[str]:
    if {*request.outcome.variables} & {*allowed.outcome}:
        if request.formula.outcome.replace(" ", "") != allowed.formula.outcome.replace(" ", ""):
            yield f"the outcome {request.formula.outcome}"
        if not _covers(allowed.family, family):
            yield f"the distribution of a {family.name} model"
    for role, name in request.amounts.items() - allowed.amounts.items():
        yield f"the {role} {name!r}"
    for factors in request.factors.values():
        if frozenset(factors) not in allowed.groupings:
            yield f"the groups of {listing(factors)}"
    for term, grouping in _slopes(request.formula) - _slopes(allowed.formula):
        yield f"a slope of {':'.join(sorted(term))} that varies with {listing(sorted(grouping))}"


def _slopes(formula: Formula) -> set[tuple[frozenset[str], frozenset[str]]]:
    random = ((term, own.factors) for own in formula.random_terms for term in own.effects.terms)
    return {(frozenset(term), frozenset(factors)) for term, factors in random if term}


def _covers(made: Family, fitted: Family) -> bool:
    """Whether it is for the same kind of outcome, and has any zero part or dispersion too."""
    if fitted.outcome == ORDERED and made.outcome == NOMINAL:
        return True
    if made.outcome == BINARY:  # which a linear model turns out to be, too
        alike = fitted.outcome == BINARY or fitted.quadratic
        return alike and made.overdispersed >= fitted.overdispersed
    spread = [own.dispersed or own.overdispersed for own in (made, fitted)]
    return made.outcome == fitted.outcome and made.parts >= fitted.parts and spread[0] >= spread[1]


def _terms(request: Request, family: Family, made: Any) -> Iterator[str]:
    """A term is there if it is written alike, or if the imputation's columns span it."""
    allowed, outcome = made.allowed, {*request.outcome.variables}
    # The regressions of the outcome and of the auxiliary variables have the formula's terms.
    has_terms = outcome & {*allowed.outcome, *made.auxiliary}
    plain = made.auxiliary if outcome & {*allowed.outcome} else made.variables
    parts = request.formula.parts * (family.parts // len(request.formula.parts))
    for place, part in enumerate(parts):
        own = min(place, len(allowed.columns) - 1)
        written = [*allowed.formula.parts[own].terms * bool(has_terms)]
        known = {frozenset(term) for term in [(), *written, *((as_code(n),) for n in plain)]}
        same = Part(((), *(term for term in part.terms if term and frozenset(term) in known)))
        if set(part.terms) <= set(same.terms):
            continue
        columns, matrix = _built(request, Part(tuple(dict.fromkeys([(), *part.terms]))))
        mains = (as_code(name) for name in plain if name in request.covariates)
        terms = dict.fromkeys([*same.terms, *((code,) for code in mains)])
        span = _built(request, Part(tuple(terms)))[1]
        if has_terms:
            factors = [factor.expression for c in allowed.columns[own] for factor in c.factors]
            span = np.hstack([span, build(allowed.columns[own], _completed(request, factors))])
        lacking = _outside(matrix, span)
        codes = (":".join(f.expression.code for f in c.factors) for c in columns)
        yield from dict.fromkeys(
            f"the term {c}" for c, out in zip(codes, lacking, strict=True) if out
        )


def _completed(request: Request, terms: Iterable[Any]) -> pd.DataFrame:
    terms = list(terms)
    names = [name for term in terms for name in term.variables]
    frame = frames.plain_frame(request.sample.select(names, 0), names, terms)
    return frame if names else pd.DataFrame(index=request.sample.rows)


def _built(request: Request, part: Part) -> tuple[Columns, Array]:
    if not any(part.terms):
        return (), np.ones((request.sample.n, 1))
    frame = _completed(request, factors_in(part, request.sample.columns, request.names))
    columns = columns_of_part(part, frame, request.names, {})
    return columns, build(columns, frame)


def _outside(matrix: Array, span: Array) -> Array:
    """For each column, whether `span` misses what it adds to those before it."""
    matrix, span = (own / (np.linalg.norm(own, axis=0) + 1e-300) for own in (matrix, span))
    upper = np.linalg.qr(matrix, mode="r")
    left = matrix - span @ np.linalg.lstsq(span, matrix, rcond=1e-13)[0]
    return np.sum(left**2, axis=0) > _LACKING * np.diag(upper) ** 2 + 1e-20
