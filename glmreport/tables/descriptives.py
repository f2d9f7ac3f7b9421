"""A paper's first table: the sample, overall or by group."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from glmreport.apa.numbers import counted, number
from glmreport.apa.table import ApaTable, Column, build_table
from glmreport.apa.text import italic
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.fitting.model import Model
from glmreport.fitting.wrap import as_model
from glmreport.quantities.grids import listed
from glmreport.quantities.sample import sample_variable
from glmreport.wording.english import capitalized, sentences, title_case
from glmreport.wording.notes import N, sample_size
from glmreport.wording.values import SD, decimals_of, level

_MOST_GROUPS = 8
_MEAN, _COUNT = f"{italic('M')} ({SD})", f"{italic('n')} (%)"


def descriptives_table(
    model: Any, by: str | None = None, *, variables: Sequence[str] | None = None
) -> ApaTable:
    """A table of means and counts, on the rows that a model used.

    Parameters
    ----------
    model
        A `Model` or a statsmodels result.
    by
        A column of the data whose values make groups.
    variables
        The columns to describe. By default, the model's own.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> print(repr(descriptives_table(model)).splitlines()[2])
    y         4.00 (3.56)
    """
    model = as_model(model)
    own = [model.outcome, *model.design.variables]
    names = [
        name
        for name in dict.fromkeys(own if variables is None else listed(variables))
        if name != by
    ]
    described = [sample_variable(model, name) for name in names]
    everyone = pd.Series(True, model.design.frame.index).to_numpy()
    groups = [("", everyone)] if by is None else [*_groups(model, by), ("Total", everyone)]
    rows = [
        (v, value) for v in described for value in (None, *(v.levels if _counted(model, v) else ()))
    ]
    kinds = dict.fromkeys(_COUNT if _counted(model, v) else _MEAN for v in described)
    columns = []
    for k, (label, members) in enumerate(groups):
        heading = f"{label} ({N if label == 'Total' else italic('n')} = {members.sum():,})"
        spanner = capitalized(model.label(by)) if by and k + 1 < len(groups) else ""
        cells = [_cell(model, variable, value, members) for variable, value in rows]
        columns.append(
            Column(f"group_{k + 1}", heading if by else " or ".join(kinds), cells, spanner)
        )
    stubs = [
        model.label(v.name) if value is None else level(model, v.name, value) for v, value in rows
    ]
    statistics = {_MEAN: "for numeric variables", _COUNT: "for categories"}
    gaps = [
        f"{model.label(v.name)} was missing for {counted(gap, 'observation')}"
        for v in described
        if (gap := model.n - len(v.values))
    ]
    note = sentences(
        f"{sample_size(model)}.",
        f"Values are {' and '.join(f'{kind} {statistics[kind]}' for kind in kinds)}.",
        f"The table leaves out {counted(model.excluded, 'observation')} with missing values."
        * bool(model.excluded),
        capitalized("; ".join(gaps) + ".") if gaps else "",
    )
    return build_table(
        "Variable",
        list(map(capitalized, stubs)),
        columns,
        title=title_case("descriptive statistics" + (f" by {model.label(by)}" if by else "")),
        notes=[note],
        indents=[int(value is not None) for _, value in rows],
    )


def _counted(model: Model, variable: Variable) -> bool:
    return variable.discrete or (variable.name == model.outcome and bool(model.response.categories))


def _members(model: Model, variable: Variable, value: Any) -> Any:
    return model.design.frame.index.isin(variable.values.index[variable.values == value])


def _groups(model: Model, by: str) -> list[tuple[str, Any]]:
    variable = sample_variable(model, by)
    if len(variable.levels) > _MOST_GROUPS:
        raise SpecificationError(
            f"{by!r} has {len(variable.levels):,} values, and a page holds {_MOST_GROUPS} groups."
        )
    return [
        (capitalized(level(model, by, v)), _members(model, variable, v)) for v in variable.levels
    ]


def _cell(model: Model, variable: Variable, value: Any, members: Any) -> str | None:
    values = variable.values[variable.values.index.isin(model.design.frame.index[members])]
    if value is not None:
        count = int((values == value).sum())
        return f"{count:,} ({number(100 * count / len(values), 1)})" if len(values) else "—"
    if _counted(model, variable):
        return None
    places = decimals_of(variable)
    return f"{number(values.mean(), places)} ({number(values.std(), places)})"
