"""A paper's first table: the sample, overall or by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.estimands.grids import listed
from glmreport.estimands.sample import Cases, Tally, cluster_name, trial_count
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.styles.wording.notes import N
from glmreport.styles.wording.quantity import counted_thing
from glmreport.styles.wording.sample import sample_size, weighting
from glmreport.styles.wording.values import SD, decimals_of, level
from glmreport.typeset.english import capitalized, sentences, title_case
from glmreport.typeset.numbers import counted, number
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import italic

_MOST_GROUPS = 8
_MEAN, _COUNT = f"{italic('M')} ({SD})", f"{italic('n')} (%)"


@dataclass(frozen=True)
class _Section:
    """Variables that are counted in one unit: clusters, observations or trials."""

    unit: str
    by_cluster: bool
    variables: list[Variable]


def descriptives_table(
    model: Any,
    by: str | None = None,
    *,
    variables: Sequence[str] | None = None,
    count_trials: bool = True,
) -> ApaTable:
    """A table of means and counts, on the rows that a model used.

    A row counts as many times as its frequency weight and its trials. With clusters or random
    effects, a variable that is constant within each cluster counts once per cluster.

    Parameters
    ----------
    model
        A `Model` or a statsmodels result.
    by
        A column of the data whose values make groups.
    variables
        The columns to describe. By default, the model's own.
    count_trials
        ``False`` counts a row once, for when its trials are the tries of one person.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> print(repr(descriptives_table(model)).splitlines()[2])
    y         4.00 (3.56)
    """
    model = as_model(model)
    cases = Cases(model, count_trials and trial_count(model) is not None)
    names = [model.outcome, *model.design.variables] if variables is None else listed(variables)
    described = [cases.variable(name) for name in dict.fromkeys(names) if name != by]
    if not described:
        raise SpecificationError("There is nothing to describe. Name some columns in variables.")
    sections, everyone = _sections(cases, described), np.ones(len(cases.rows), dtype=bool)
    groups = [("", everyone)] if by is None else [*_groups(cases, by), ("Total", everyone)]
    rows = [(s, *row) for s in sections for row in _rows(cases, s, [m for _, m in groups])]
    kinds = list(dict.fromkeys(_COUNT if _counted(model, v) else _MEAN for v in described))
    nested, columns = cases.clusters is not None, []
    for k, (label, members) in enumerate(groups):
        is_total = k + 1 == len(groups)
        size = f" ({N if is_total else italic('n')} = {cases.size(members, False):,})"
        heading = " or ".join(kinds) if by is None else label if nested else label + size
        spanner = capitalized(_label(cases, by)) if by and not is_total else ""
        columns.append(Column(f"group_{k + 1}", heading, [row[3][k] for row in rows], spanner))
    return build_table(
        "Variable",
        [capitalized(stub) for _, stub, _, _ in rows],
        columns,
        title=title_case("descriptive statistics" + (f" by {_label(cases, by)}" if by else "")),
        notes=[_note(cases, sections, kinds, by, [members for _, members in groups])],
        indents=[indent for _, _, indent, _ in rows],
        groups=[f"Counted once per {section.unit}" if nested else "" for section, *_ in rows],
    )


def _cluster_unit(model: Model) -> str:
    """The clusters' own label, which is true whether they are people or hold people."""
    return model.label(cluster_name(model) or "")


def _sections(cases: Cases, described: list[Variable]) -> list[_Section]:
    constant = [v for v in described if cases.describes_clusters(v)]
    varying = [v for v in described if v not in constant]
    found = [_Section("trial" if cases.by_trial else "observation", False, varying)]
    if cases.clusters is None:
        return found
    # The number of clusters is shown even if no variable describes them.
    return [_Section(_cluster_unit(cases.model), True, constant), *(found if varying else [])]


def _counted(model: Model, variable: Variable) -> bool:
    return variable.discrete or (variable.name == model.outcome and bool(model.response.categories))


def _label(cases: Cases, name: str) -> str:
    model = cases.model
    return counted_thing(model) if cases.by_trial and name == model.outcome else model.label(name)


def _level(cases: Cases, name: str, value: Any) -> str:
    if cases.by_trial and name == cases.model.outcome:
        return "Yes" if value else "No"
    return level(cases.model, name, value)


def _groups(cases: Cases, by: str) -> list[tuple[str, Array]]:
    variable = cases.variable(by)
    if len(variable.levels) > _MOST_GROUPS:
        raise SpecificationError(
            f"{by!r} has {len(variable.levels):,} values, and a page holds {_MOST_GROUPS} groups."
        )
    return [
        (capitalized(_level(cases, by, v)), cases.members(variable, v)) for v in variable.levels
    ]


def _rows(
    cases: Cases, section: _Section, groups: list[Array]
) -> Iterator[tuple[str, int, list[str | None]]]:
    """Each row's label, its indent, and its cell in each group."""
    if cases.clusters is not None:
        yield italic("n"), 0, [f"{cases.size(m, section.by_cluster):,}" for m in groups]
    for variable in section.variables:
        tallies = [cases.tally(variable, members, section.by_cluster) for members in groups]
        label = _label(cases, variable.name)
        if not _counted(cases.model, variable):
            yield label, 0, [_mean(tally, decimals_of(variable)) for tally in tallies]
            continue
        yield label, 0, [None] * len(groups)
        for value in variable.levels:
            yield _level(cases, variable.name, value), 1, [_share(t, value) for t in tallies]


def _mean(tally: Tally, places: int) -> str:
    return f"{number(tally.mean, places)} ({number(tally.sd, places)})" if tally.total else "—"


def _share(tally: Tally, value: Any) -> str:
    count = tally.count(value)
    return f"{count:,} ({number(100 * count / tally.total, 1)})" if tally.total else "—"


def _note(
    cases: Cases, sections: list[_Section], kinds: list[str], by: str | None, groups: list[Array]
) -> str:
    model, (*columns, everyone) = cases.model, groups
    statistics = {_MEAN: "for numeric variables", _COUNT: "for categories"}
    unit, nesting = "trial" if cases.by_trial else "observation", ""
    if cases.clusters is not None:
        cluster = _cluster_unit(model)
        nesting = (
            f"A variable is counted once per {cluster} if it is constant within each, and "
            f"otherwise once per {unit}."
        )
        if sum(cases.size(members, True) for members in columns) > cases.size(everyone, True):
            nesting += f" The same {cluster} can be counted in more than one column."
    elif trial_count(model):
        nesting = f"Each {unit} is counted once"
        nesting += (
            ", with its observation’s values." if cases.by_trial else ", whatever its trials."
        )
    checked = [(section, variable) for section in sections for variable in section.variables]
    checked += [(_Section(unit, False, []), cases.variable(by))] if by else []
    gaps = [
        f"{_label(cases, variable.name)} was missing for "
        + counted(gap, ("group" if model.fitted.grouping else "cluster") if s.by_cluster else unit)
        for s, variable in checked
        if len(variable.values) < len(everyone)
        if (
            gap := cases.size(everyone, s.by_cluster)
            - cases.tally(variable, everyone, s.by_cluster).total
        )
    ]
    defined = f" defined by {_cluster_unit(model)}" if cluster_name(model) else ""
    return sentences(
        f"{sample_size(model, cases.by_trial)}{defined}.",
        weighting(model),
        nesting,
        f"Values are {' and '.join(f'{kind} {statistics[kind]}' for kind in kinds)}.",
        f"The table leaves out {counted(model.excluded, 'observation')} with missing values."
        if model.excluded
        else "",
        capitalized("; ".join(gaps) + ".") if gaps else "",
    )
