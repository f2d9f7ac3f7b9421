"""What was missing, and what was imputed in its place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.data.missing_codes import codes_by_column, without_codes
from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.displays.figures.imputations import distributions_figure
from glmreport.displays.tables.missing import missing_data_table
from glmreport.errors import SpecificationError
from glmreport.estimands.missing import distributions_of, missing_of
from glmreport.model import Model
from glmreport.results.missing import MissingData
from glmreport.spec import listed
from glmreport.typeset.figure import ApaFigure
from glmreport.typeset.table import ApaTable

Variables = str | Sequence[str] | None
Labels = Mapping[str, str] | None
Levels = Mapping[str, Mapping[Any, str]] | None


def missing_data(
    data: Any,
    variables: Variables = None,
    by: str | None = None,
    *,
    missing: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """A row for each variable, with the number of values that are `observed` and `missing`.

    `share` is the proportion missing. With `by` there is a row for each `group` and variable.

    Parameters
    ----------
    data
        A DataFrame, a sample or a `Model`. Excluded rows are not counted.
    variables
        The columns to count. By default, those of the model or the imputation, or else all.
    by
        A column whose values make groups.
    missing
        Codes that mean "no answer", as in `fit`.

    Examples
    --------
    >>> missing_data(pd.DataFrame({"x": [1, None, 3, 4], "y": [1, 2, 3, 4]}))
      variable  observed  missing  share
    0        x         3        1   0.25
    1        y         4        0   0.00
    """
    result = _counted(data, variables, by, missing, None, None)
    groups = enumerate(result.by.levels if result.by else [None])
    rows = [
        (group, row.variable.name, result.sizes[k] - row.counts[k], row.counts[k])
        for k, group in groups
        for row in result.rows
    ]
    frame = pd.DataFrame(rows, columns=["group", "variable", "observed", "missing"])
    frame["share"] = frame["missing"] / (frame["observed"] + frame["missing"])
    return frame if result.by else frame.drop(columns="group")


def missing_table(
    data: Any,
    variables: Variables = None,
    by: str | None = None,
    *,
    missing: Mapping[str, Any] | None = None,
    labels: Labels = None,
    levels: Levels = None,
) -> ApaTable:
    """A table of how many values each variable lacks, and of how they were imputed.

    Parameters
    ----------
    data, variables, by, missing
        As in `missing_data`.
    labels, levels
        Words for variables, and for their values. By default, those of the model or the data file.

    Examples
    --------
    >>> table = missing_table(pd.DataFrame({"age": [31, None, 45, 52]}))
    >>> print(repr(table).splitlines()[2].split())
    ['Age', '3', '1', '25.0']
    """
    return show(missing_data_table, _counted(data, variables, by, missing, labels, levels))


def imputation_plot(
    data: Any, variables: Variables = None, *, labels: Labels = None, levels: Levels = None
) -> ApaFigure:
    """A figure of each variable's imputed values beside its observed ones.

    Parameters
    ----------
    data
        A sample from `impute` or `imputed`, or a `Model` of one.
    variables
        Those to show. By default, the six with the most imputed values.
    labels, levels
        Words for variables, and for their values. By default, those of the model or the data file.

    Examples
    --------
    >>> import glmreport as gr, numpy as np
    >>> x, noise = np.random.default_rng(1).normal(size=(2, 200))
    >>> data = pd.DataFrame({"y": x + noise, "x": np.where(noise > 1, np.nan, x)})
    >>> imputation_plot(gr.impute(data, "y ~ x", "linear"))
    <ApaFigure: Distributions of the Observed and Imputed Values>
    """
    sample, names = _with_words(data, labels, levels)
    shown = None if variables is None else list(listed(variables))
    return show(distributions_figure, distributions_of(sample, names, shown))


def _with_words(data: Any, labels: Labels, levels: Levels) -> tuple[Sample, Names]:
    if isinstance(data, Model):
        if not data.exclusions_known or data.design.frame.index.has_duplicates:
            cause = "has frequency weights" if data.exclusions_known else "kept no incomplete rows"
            raise SpecificationError(f"This model {cause}, so give the data in its place.")
        whole = data.design.frame if data.data is None else data.data
        sample, names = data.sample or Sample.of(whole), data.names
        sample = replace(sample, data=without_codes(sample.data, data.missing))
    else:
        sample = Sample.of(data)
        names = Names.of(sample.data)
    frame = sample.data.loc[:, ~sample.data.columns.duplicated()]
    return sample, names.given(labels, levels, frame, sample.columns) if labels or levels else names


def _counted(
    data: Any, variables: Variables, by: str | None, missing: Any, labels: Labels, levels: Levels
) -> MissingData:
    data = data if hasattr(data, "columns") or not hasattr(data, "model") else as_model(data)
    sample, names = _with_words(data, labels, levels)
    codes = codes_by_column(missing, sample.columns)
    sample = replace(sample, data=without_codes(sample.data, codes))
    if variables is None:
        made, design = sample.imputations, sample.survey.columns.values() if sample.survey else ()
        own = [*data.design.frame] if isinstance(data, Model) else []
        own += made.variables if made else []
        variables = [name for name in own or sample.columns if name in sample.columns]
        variables = [name for name in variables if name not in design]
    return missing_of(sample, names, list(listed(variables)), by)
