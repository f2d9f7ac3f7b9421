"""Means and counts of the sample that a model used, overall or by group."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glmreport.design import Array
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.estimands.sample import Cases
from glmreport.estimands.summary import summary_of
from glmreport.estimands.variables import named
from glmreport.model import Model
from glmreport.results.sample import Described, Description
from glmreport.results.variables import decimals_for_spread
from glmreport.spec import listed

_MOST_GROUPS = 8


def description_of(
    model: Model, by: str | None, variables: Sequence[str] | None, count_trials: bool
) -> Description:
    summary = summary_of(model)
    observed = model.design.imputed.keys() <= model.design.variables.keys()  # as are the trials
    cases = Cases(model, count_trials and observed and summary.sample.trials is not None)
    names = [model.outcome, *model.design.variables] if variables is None else listed(variables)
    described = [cases.variable(name) for name in dict.fromkeys(names) if name != by]
    if not described:
        raise SpecificationError("There is nothing to describe. Name some columns in variables.")
    groups, split = [np.ones(len(cases.rows), dtype=bool)], None
    if by is not None:
        variable = cases.variable(by)
        if (count := len(variable.levels)) > _MOST_GROUPS:
            raise SpecificationError(
                f"{by!r} has {count:,} values, and a page holds {_MOST_GROUPS} groups."
            )
        split = _described(cases, variable, groups, by_cluster=False, counted=True)
        groups = [*(cases.members(variable, level) for level in variable.levels), *groups]
    rows = (
        _described(cases, own, groups, cases.describes_clusters(own), _is_counted(model, own))
        for own in described
    )
    sizes = tuple(cases.size(members, False) for members in groups)
    clusters = () if cases.clusters is None else tuple(cases.size(m, True) for m in groups)
    return Description(summary, tuple(rows), sizes, clusters, split, cases.by_trial)


def _is_counted(model: Model, variable: Variable) -> bool:
    return variable.discrete or (variable.name == model.outcome and bool(model.response.categories))


def _described(
    cases: Cases, variable: Variable, groups: list[Array], by_cluster: bool, counted: bool
) -> Described:
    model, name = cases.model, variable.name
    words = summary_of(model).variables.get(name) or named(model, name)
    if cases.by_trial and name == model.outcome:
        words = replace(words, words={False: "No", True: "Yes"})
    tallies = [cases.tally(variable, members, by_cluster) for members in groups]
    found = Described(words, by_cluster, tuple(tally.total for tally in tallies))
    if counted:
        counts = {v: tuple(t.count(v) for t in tallies) for v in variable.levels}
        shares = {v: tuple(t.share(v) for t in tallies) for v in variable.levels}
        return replace(found, counts=counts, shares=shares)
    moments = tuple(
        (tally.mean, tally.sd) if tally.total else (np.nan, np.nan) for tally in tallies
    )
    return replace(found, moments=moments, decimals=decimals_for_spread(variable.sd))
