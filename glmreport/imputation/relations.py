"""What the covariates' values say of each other, which imputed values have to keep."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.derived.dummies import dummy_sets
from glmreport.design.derived.excerpt import Excerpt
from glmreport.design.derived.sources import ancestors, rules_of
from glmreport.design.derived.zeros import StructuralZero, structural_zeros
from glmreport.design.rules import Curve, Rule
from glmreport.errors import DataError, listing, n_rows
from glmreport.imputation.columns import Column, Variables
from glmreport.imputation.request import Request

_FEWEST_ROWS = 20


@dataclass(frozen=True)
class Relations:
    """Columns that were derived by hand, the dummies of one factor, and structural zeros."""

    rules: Mapping[str, Rule]
    dummies: list[list[str]]
    zeros: list[StructuralZero]


@dataclass(frozen=True, eq=False)
class Constraint:
    """`column` has to be `wanted`, in the rows where that is not NaN, or else `failure` is true."""

    column: Column
    wanted: Array
    failure: str


def relations_of(request: Request) -> Relations:
    names, seen = request.covariates, request.frame[request.covariates].notna()
    incomplete = {name for name in names if not seen[name].all()}
    levelled = {term.bare or "" for term in request.terms if term.marked_categorical}
    levelled |= {name for name in names if request.observed[name].dtype == "category"}
    rules: dict[str, Rule] = {}
    dummies: list[list[str]] = []

    def rows(own: list[str]) -> pd.DataFrame:
        complete = np.flatnonzero(seen[own].all(axis=1))
        return pd.DataFrame({name: request.observed[name].loc[complete] for name in own})

    # A column that follows from others is missing wherever they are. So each is compared with
    # those that are observed wherever it is, which takes no rows that are complete on all.
    marks = seen.to_numpy()
    sets = {tuple(seen.columns[marks[seen[name]].all(axis=0)]) for name in incomplete}
    for own in sorted(sets, key=lambda own: (-len(own), own)):
        if len(own) < 2 or len(frame := rows(list(own))) < _FEWEST_ROWS:
            continue
        for name, rule in rules_of(Excerpt(frame, own, levelled)).items():
            if name not in rules and name not in ancestors(rule, rules):
                rules[name] = rule
        for found in dummy_sets(frame.drop(columns=list(rules), errors="ignore"), levelled, None):
            if incomplete & {*found.names} and not any({*found.names} & {*d} for d in dummies):
                dummies.append(found.names)
    grouped = {name for own in dummies for name in own}
    order = TopologicalSorter({name: rule.sources for name, rule in rules.items()}).static_order()
    needed = (n for n in order if n in rules and incomplete & {n, *ancestors(rules[n], rules)})
    frame = rows(names) if incomplete else pd.DataFrame()
    zeros = structural_zeros(Excerpt(frame, names, levelled)) if len(frame) >= _FEWEST_ROWS else ()
    return Relations({n: rules[n] for n in needed if n not in grouped}, dummies, list(zeros))


def constraints(
    request: Request, relations: Relations, variables: Variables
) -> Iterator[Constraint]:
    """An observed category or dummy limits the values of the variable that it follows from."""

    def unknown(column: Column) -> Array:
        return np.any([variable.codes < 0 for variable in column.variables], axis=0)

    for name in [*relations.rules, *(name for own in relations.dummies for name in own)]:
        codes, levels = pd.factorize(request.observed[name].to_numpy())
        column = variables.column([name], partial(_places, pd.Index(levels), name))
        wanted = np.full(len(request.frame), np.nan)
        wanted[request.observed[name].index] = codes
        wanted[~unknown(column)] = np.nan
        if not (count := int(np.isfinite(wanted).sum())):
            continue
        sources = listing(sorted({n for own in column.variables for n in own.names} - {name}))
        if isinstance(rule := relations.rules.get(name), Curve) and rule.levels is None:
            raise DataError(
                f"{name!r} is computed from {sources}, yet it has a value in {n_rows(count)} "
                f"where they have none. Work those values out from {name!r}, or write "
                "the computation in the formula in its place."
            )
        given = np.unique(wanted[np.isfinite(wanted)])
        # In pandas, a comparison with a missing value is False, and so a recode can invent a 0.
        share = (np.sum(codes == given[0]) - count) / max(len(codes) - count, 1)
        if rule and len(given) == 1 and count == unknown(column).sum() and share**count < 0.01:
            raise DataError(
                f"{name!r} is computed from {sources}, and is {levels[int(given[0])]} in all "
                f"{count:,} rows where that is missing, which would bind the imputed values. Make "
                f"{name!r} missing there too, or write the computation in the formula in its place."
            )
        yield Constraint(column, wanted, f"no observed value of {sources} agrees with {name!r}")
    for zero in relations.zeros:
        column = variables.column([zero.name, zero.where.name], partial(_breaks, zero))
        failure = f"{zero.name!r} is not 0, though {zero.where.name!r} says that it must be"
        yield Constraint(column, np.where(unknown(column), 0, np.nan), failure)


def _places(levels: pd.Index, name: str, frame: pd.DataFrame) -> Array:
    return levels.get_indexer(frame[name].to_numpy())


def _breaks(zero: StructuralZero, frame: pd.DataFrame) -> Array:
    return zero.where(frame) & (frame[zero.name] != 0).to_numpy()
