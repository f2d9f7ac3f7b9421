"""Means and counts of a sample, or of the rows that a model used, overall or by group."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glmreport.design import Array, frames
from glmreport.design.variables import Variable
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown
from glmreport.estimands.differences import design_test, independent_test, standardized_difference
from glmreport.estimands.sample import Cases, Tally
from glmreport.estimands.source import Source
from glmreport.estimands.units import measure_of
from glmreport.results.sample import Described, Description, GroupTest
from glmreport.results.variables import decimals_for_spread

_MOST_GROUPS, _MOST_LEVELS = 8, 30


@dataclass(frozen=True)
class Request:
    """`medians` is True for all the numeric variables."""

    variables: Sequence[str]
    by: str | None
    medians: Collection[str] | bool
    categorical: Collection[str]
    smd: bool
    tests: bool


def describable(source: Source, cluster: str | None) -> list[str]:
    """Every column but those of the design, of dates, and of names or free text."""
    survey = source.sample.survey
    design = {cluster, *(survey.columns.values() if survey else ())}
    design |= {*survey.replicates.columns} if survey and survey.replicates else set()
    frame = source.columns(name for name in source.sample.columns if name not in design)
    unfit = [
        name
        for name, values in frame.items()
        if pd.api.types.infer_dtype(values).startswith(("date", "time", "period"))
        or (values.dtype.kind == "O" and values.nunique() > _MOST_LEVELS)
    ]
    if unfit:
        message = (
            f"The table leaves out dates and free text ({listing(unfit)}). Name its variables."
        )
        warnings.warn(message, GlmReportWarning, 4)
    return [name for name in frame if name not in unfit]


def description_of(cases: Cases, request: Request) -> Description:
    by = request.by
    names = [name for name in dict.fromkeys(request.variables) if name != by]
    if not names:
        raise SpecificationError("There is nothing to describe. Name some columns in variables.")
    chosen = [] if isinstance(request.medians, bool) else request.medians
    for name in {*chosen, *request.categorical} - {*names, by}:
        raise unknown("variable in the table named", name, names)
    groups, split = [np.ones(len(cases.rows), dtype=bool)], None
    if by is not None:
        variable = cases.variable(by)
        if not 0 < (count := len(variable.levels)) <= _MOST_GROUPS:
            raise SpecificationError(
                f"{by!r} has {count:,} values, and a page holds {_MOST_GROUPS} groups."
            )
        tally = cases.tally(variable, groups[0], False, True)
        split = _described(cases, variable, [tally], False, True)
        groups = [*(cases.members(variable, level) for level in variable.levels), *groups]
    if (request.smd or request.tests) and len(groups) < 3:
        raise SpecificationError("smd and tests compare groups, so by needs two or more of them.")
    rows = tuple(_row(cases, cases.variable(name), groups, request) for name in names)
    sizes = tuple(cases.size(members, False) for members in groups)
    clusters = () if cases.clusters is None else tuple(cases.size(m, True) for m in groups)
    by_trial = cases.successes is not None
    return Description(cases.summary, rows, sizes, clusters, split, by_trial, request.tests)


def _row(cases: Cases, variable: Variable, groups: list[Array], request: Request) -> Described:
    name = variable.name
    if isinstance(request.medians, bool):
        median = request.medians and not _is_counted(cases, variable, request)
    elif median := name in request.medians:
        values = frames.numeric(name, variable.values, "A variable with a median")
        variable = Variable(name, values.astype(float))
    counted = not median and _is_counted(cases, variable, request)
    by_cluster = cases.describes_clusters(variable)
    tallies = [cases.tally(variable, members, by_cluster, counted) for members in groups]
    found = replace(_described(cases, variable, tallies, by_cluster, counted), median=median)
    if request.smd:
        found = replace(found, smd=standardized_difference(tallies[:-1], counted))
    if request.tests:
        found = replace(found, test=_test(cases, variable, groups[:-1], tallies[:-1], found))
    return found


def _is_counted(cases: Cases, variable: Variable, request: Request) -> bool:
    name, summary = variable.name, cases.summary
    if not len(variable.values) or name in request.categorical or variable.discrete:
        return True
    if name == summary.outcome.name or name in summary.variables:  # as the model takes it
        return name == summary.outcome.name and bool(summary.categories)
    words = cases.named(name).words
    return bool(words) and bool(variable.values.isin(list(words)).all())


def _described(
    cases: Cases, variable: Variable, tallies: list[Tally], by_cluster: bool, counted: bool
) -> Described:
    words = cases.named(variable.name)
    if counted and not words.words and all(isinstance(own, bool) for own in variable.levels):
        words = replace(words, words={False: "No", True: "Yes"})
    found = Described(words, by_cluster, tuple(tally.total for tally in tallies))
    if counted:
        counts = {v: tuple(t.count(v) for t in tallies) for v in variable.levels}
        shares = {v: tuple(t.share(v) for t in tallies) for v in variable.levels}
        return replace(found, counts=counts, shares=shares)
    found = replace(found, variable=replace(words, measure=measure_of(words.label)))
    moments = tuple((own.mean, own.sd) if own.total else (np.nan,) * 2 for own in tallies)
    quartiles = tuple(own.quartiles if own.total else (np.nan,) * 3 for own in tallies)
    decimals = decimals_for_spread(variable.sd if len(variable.values) > 1 else 0)
    return replace(found, moments=moments, quartiles=quartiles, decimals=decimals)


def _test(
    cases: Cases, variable: Variable, groups: list[Array], tallies: list[Tally], row: Described
) -> GroupTest | None:
    counted = not row.moments
    if row.by_cluster:
        # Clusters that are in several groups would be compared with themselves.
        apart = sum(cases.size(own, True) for own in groups) == cases.size(np.any(groups, 0), True)
        return independent_test(tallies, counted, row.median) if apart else None
    values = variable.values[(np.any(groups, axis=0) & (cases.weights > 0))[variable.values.index]]
    used = values.index.to_numpy()
    if (domain := cases.domain(used)) is None:
        return independent_test(tallies, counted, row.median)
    codes = np.argmax(groups, axis=0)[used]
    return design_test(values, codes, cases.weighted[used], domain, counted, row.median)
