"""A paper's first table, from data or from a model: its numbers, the table and its paragraph."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from glmreport.api import shown
from glmreport.api.like import like
from glmreport.api.style import show
from glmreport.api.wrap import as_model, wrap
from glmreport.data.sample import Sample
from glmreport.displays.tables.descriptives import description_table
from glmreport.errors import SpecificationError
from glmreport.estimands.descriptives import Request, describable, description_of
from glmreport.estimands.sample import Cases
from glmreport.estimands.source import Source
from glmreport.model import ModelLike
from glmreport.narrative.sample import sample_text
from glmreport.results.sample import Description
from glmreport.spec import listed
from glmreport.styles.wording.descriptives import sizes
from glmreport.typeset.table import ApaTable
from glmreport.typeset.text import Text


class SampleOptions(TypedDict, total=False):
    variables: Sequence[str] | None
    medians: Sequence[str] | bool
    categorical: Sequence[str]
    smd: bool
    tests: bool
    cluster: str | None
    count_trials: bool
    labels: Mapping[str, str] | None
    levels: Mapping[str, Mapping[Any, str]] | None
    missing: Mapping[str, Any] | None


def _description(data: Any, by: str | None, options: SampleOptions) -> Description:
    for name in options.keys() - SampleOptions.__annotations__.keys():
        raise TypeError(f"There is no argument {name!r}. See help(descriptives_table).")
    variables, cluster = options.get("variables"), options.get("cluster")
    labels, levels, missing = options.get("labels"), options.get("levels"), options.get("missing")
    if hasattr(data, "columns"):
        source = Source.of(data, labels, levels, missing)
        cases = Cases.of_source(source, cluster)
        variables = describable(source, cluster) if variables is None else variables
    else:
        if cluster is not None or missing is not None:
            raise SpecificationError(
                "A model has its own cluster and missing, so give them to fit."
            )
        shown.record(model := as_model(data), None, None)
        model = wrap(model, labels=labels, levels=levels) if labels or levels else model
        cases = Cases.of_model(model, options.get("count_trials", True))
        variables = [model.outcome, *model.design.variables] if variables is None else variables
    medians = options.get("medians", False)
    request = Request(
        listed(variables),
        by,
        medians if isinstance(medians, bool) else listed(medians),
        listed(options.get("categorical", ())),
        options.get("smd", False),
        options.get("tests", False),
    )
    return description_of(cases, request)


def descriptives_table(
    model: ModelLike | Sample | pd.DataFrame,
    by: str | None = None,
    *,
    variables: Sequence[str] | None = None,
    medians: Sequence[str] | bool = False,
    categorical: Sequence[str] = (),
    overall: bool = True,
    smd: bool = False,
    tests: bool = False,
    cluster: str | None = None,
    count_trials: bool = True,
    labels: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, str]] | None = None,
    missing: Mapping[str, Any] | None = None,
) -> ApaTable:
    """A table of means or medians, counts and missing values, overall or by group.

    A variable that is constant within each cluster counts once per cluster. A model's row counts
    as many times as its frequency weight and its trials.

    Parameters
    ----------
    model
        A frame or a `Sample`. Or a `Model` or a statsmodels result, for the rows that it used.
    by, overall
        A column whose values make groups, and whether a column for all rows follows theirs.
    variables
        The columns to describe. By default, the model's own or all of the data's.
    medians, categorical
        Numeric columns to give by their quartiles (``True`` for all), and to count by value.
    smd, tests
        Whether to add the groups' standardized mean differences, and p values.
    cluster
        For repeated measures, the column that identifies the person. A model has its own.
    count_trials
        ``False`` counts a model's row once, for when its trials are the tries of one person.
    labels, levels, missing
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"y": [1, 2, 4, 9], "g": ["a", "a", "b", "b"]})
    >>> repr(descriptives_table(data, "g", smd=True)).splitlines()[3].split()
    ['y', '1.50', '(0.71)', '6.50', '(3.54)', '4.00', '(3.56)', '1.96']
    """
    options = SampleOptions(variables=variables, medians=medians, categorical=categorical)
    options |= {"smd": smd, "tests": tests, "cluster": cluster, "count_trials": count_trials}
    options |= {"labels": labels, "levels": levels, "missing": missing}
    return show(description_table, _description(model, by, options), overall)


@like(descriptives_table)
def descriptives(
    model: ModelLike | Sample | pd.DataFrame,
    by: str | None = None,
    **options: Unpack[SampleOptions],
) -> pd.DataFrame:
    """The numbers of `descriptives_table`.

    It has a row for each ``variable``, ``level`` and ``group``; the whole sample's group is blank.
    All have ``n`` and ``missing``. A level has its ``count`` and ``share``, and a number its
    ``mean``, ``sd``, ``q1``, ``median`` and ``q3``. Any ``smd``, ``test`` and ``p_value`` follow.

    Examples
    --------
    >>> descriptives(pd.DataFrame({"y": [1, 2, 4, 9, None]}))[["n", "missing", "mean", "median"]]
       n  missing  mean  median
    0  4        1   4.0     3.0
    """
    result = _description(model, by, options)
    groups, rows = [*(result.by.counts if result.by else ()), None], []
    for row in result.rows:
        compared: dict[str, Any] = {"smd": row.smd} if options.get("smd") else {}
        if result.tested:
            compared["test"] = row.test and row.test.name
            compared["p_value"] = row.test.p_value if row.test else np.nan
        for level in row.counts or [None]:
            for k, (group, size) in enumerate(
                zip(groups, sizes(result, row.by_cluster), strict=True)
            ):
                own = {"variable": row.variable.name, "level": level, "group": group}
                own |= {"n": row.totals[k], "missing": size - row.totals[k]}
                counts = (
                    (row.counts[level][k], row.shares[level][k]) if row.counts else [np.nan] * 2
                )
                numbers = (*row.moments[k], *row.quartiles[k]) if row.moments else [np.nan] * 5
                names = "count", "share", "mean", "sd", "q1", "median", "q3"
                rows.append(own | dict(zip(names, (*counts, *numbers), strict=True)) | compared)
    return pd.DataFrame(rows)


@like(descriptives_table)
def describe_sample(
    model: ModelLike | Sample | pd.DataFrame,
    by: str | None = None,
    **options: Unpack[SampleOptions],
) -> Text:
    """A paragraph on the sample, for a paper's Participants.

    Examples
    --------
    >>> describe_sample(pd.DataFrame({"age": [21, 22, 24, 29]}))
    The sample comprised 4 observations. The mean age was 24.00 (SD = 3.56).
    """
    return show(sample_text, _description(model, by, options))
