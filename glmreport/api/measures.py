"""Scales, their reliability, and correlations. None of them needs a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.api.like import like
from glmreport.api.style import show
from glmreport.data.sample import Sample
from glmreport.data.scales import Scale
from glmreport.displays.tables.measures import correlations_table, reliabilities_table
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.correlations import correlations_of
from glmreport.estimands.reliability import reliabilities_of, warn_of_opposed
from glmreport.estimands.source import Source
from glmreport.narrative.measures import correlations_text, scales_text
from glmreport.results.measures import Reliabilities
from glmreport.spec import listed
from glmreport.typeset.table import ApaTable
from glmreport.typeset.text import Text

Labels = Mapping[str, str] | None
Levels = Mapping[str, Mapping[Any, str]] | None
Missing = Mapping[str, Any] | None


def score(data: Any, *scales: Scale, missing: Missing = None) -> Any:
    """A copy of the data with a labelled column for each scale's score.

    It warns of an item that runs against its scale. Imputed items give a score in each data set.

    Parameters
    ----------
    data
        A frame, which gives a pandas frame, or a `Sample`, which gives a `Sample`.
    *scales
        Each a `Scale`.
    missing
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 5], "b": [5, 3, 1]})
    >>> score(data, Scale("mood", ["a", "b"], reverse=["b"], limits=(1, 5)))["mood"].tolist()
    [1.0, 2.5, 5.0]
    """
    if not scales or not all(isinstance(own, Scale) for own in scales):
        raise SpecificationError("score needs a Scale, such as Scale('stress', ['s1', 's2']).")
    sample = Sample.of(data)
    for scale in scales:
        sample = _scored(Source.of(sample, missing=missing), scale)
    return sample if isinstance(data, Sample) else sample.data


def _scored(source: Source, scale: Scale) -> Sample:
    sample, each = source.sample, []
    for answers in source.amounts(scale.items):
        each.append(scale.scores(answers))
    warn_of_opposed(scale, answers)
    column, data = np.full(len(sample.data), np.nan), sample.data.copy(deep=False)
    column[sample.rows] = each[0]
    if own := sample.imputations:
        values = {name: kept for name, kept in own.values.items() if name != scale.name}
        filled = [own.values[name].index for name in scale.items if name in own.values]
        rows = np.isin(sample.rows, np.concatenate([[], *filled])) & ~np.isnan(each[0])
        if rows.any():
            values[scale.name] = pd.DataFrame(np.transpose(each)[rows], sample.rows[rows])
            column[sample.rows[rows]] = np.nan
        sample = replace(sample, imputations=replace(own, values=values))
    data[scale.name] = column
    if scale.label:
        labels = {**data.attrs.get("labels", {}), scale.name: scale.label}
        data.attrs = {**data.attrs, "labels": labels}
    return replace(sample, data=data)


def _reliabilities(data: Any, scales: Sequence[Any], **options: Any) -> Reliabilities:
    each = [own for given in scales for own in listed(given)]
    if not any(isinstance(own, Scale) for own in each):
        each = [Scale("the scale", listed(own)) for own in scales]
    if (
        not each
        or not all(isinstance(own, Scale) for own in each)
        or len({s.name for s in each}) < len(each)
    ):
        raise SpecificationError(
            "Give one list of items, or scales with different names, such as "
            "Scale('stress', ['s1', 's2', 's3'])."
        )
    return reliabilities_of(Source.of(data, **options), each)


def reliability(
    data: Any,
    *scales: Scale | Sequence[str],
    by_item: bool = False,
    missing: Missing = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Cronbach's α and McDonald's ω, with their intervals.

    The columns are ``scale``, ``coefficient`` (``alpha`` or ``omega``), ``items``, ``n``,
    ``estimate``, ``std_error``, ``conf_low`` and ``conf_high``.

    Parameters
    ----------
    data
        A frame, a `Sample`, or a `Model` for the rows that it used.
    *scales
        Each a `Scale`, or else one list of items.
    by_item
        ``True`` gives a row for each ``item``: whether it is ``reversed``, whether it is
        ``opposed`` to its scale, its ``rest_correlation``, and the ``alpha_without`` it.
    missing, level
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> float(reliability(data, ["a", "b"])["estimate"][0].round(3))
    0.889
    """
    result = _reliabilities(data, scales, missing=missing, level=level)
    if by_item:
        columns = ["scale", "item", "reversed", "opposed", "rest_correlation", "alpha_without"]
        items = [
            (own.variable.name, it.variable.name, it.reversed, it.opposed, it.rest, it.without)
            for own in result.scales
            for it in own.items
        ]
        return pd.DataFrame(items, columns=columns)
    rows = [
        {"scale": own.variable.name, "coefficient": name, "items": len(own.items), "n": own.n}
        | found.columns()
        for own in result.scales
        for name, found in (("alpha", own.alpha), ("omega", own.omega))
    ]
    return pd.DataFrame(rows).drop(columns="p_value")


@like(reliability)
def reliability_table(
    data: Any,
    *scales: Scale | Sequence[str],
    labels: Labels = None,
    missing: Missing = None,
    level: float = 0.95,
) -> ApaTable:
    """A table of each scale's mean, SD, α and ω.

    Parameters
    ----------
    labels
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> repr(reliability_table(data, Scale("mood", ["a", "b"]))).splitlines()[2].split()[:6]
    ['Mood', '2', '4', '3.00', '1.73', '.89']
    """
    result = _reliabilities(data, scales, labels=labels, missing=missing, level=level)
    return show(reliabilities_table, result)


@like(reliability)
def describe_scales(
    data: Any,
    *scales: Scale | Sequence[str],
    brief: bool = False,
    labels: Labels = None,
    missing: Missing = None,
    level: float = 0.95,
) -> Text:
    """How each scale was scored, and its reliability.

    Parameters
    ----------
    brief
        ``True`` gives one scale's α and ω alone, for a sentence of your own.
    labels
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> describe_scales(data, ["a", "b"], brief=True)
    α = .89, 95% CI [−.72, .99]
    """
    result = _reliabilities(data, scales, labels=labels, missing=missing, level=level)
    if brief and len(result.scales) > 1:
        raise SpecificationError("brief=True names no scale, so it takes one at a time.")
    return show(scales_text, result, brief)


def correlations(
    data: Any,
    variables: Sequence[str | Scale],
    *,
    method: str = "pearson",
    adjust: str | None = None,
    missing: Missing = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """The correlation of each pair of variables, on the rows that have both.

    The columns are ``first``, ``second``, ``n``, ``estimate``, ``std_error``, ``conf_low``,
    ``conf_high`` and ``p_value``.

    Parameters
    ----------
    data
        As for `reliability`.
    variables
        Columns of numbers, of ordered categories or of two values. A `Scale` stands for its score.
    method
        ``"pearson"`` or ``"spearman"``.
    adjust
        ``"holm"``, ``"bonferroni"`` or ``"fdr"``, over all pairs. It adds a column such as
        ``p_holm``.
    missing, level
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> correlations(data, ["a", "b"])[["estimate", "p_value"]].round(2)
       estimate  p_value
    0       0.8      0.2
    """
    source = Source.of(data, missing=missing, level=level)
    result = correlations_of(source, listed(variables), method, adjust, None)
    names = [own.variable.name for own in result.measures]
    found = pd.DataFrame(
        {"first": names[own.places[0]], "second": names[own.places[1]], "n": own.n}
        | own.estimates.columns()
        for own in result.pairs
    )
    return found.assign(**{f"p_{adjust}": result.p_values}) if adjust else found


@like(correlations)
def correlation_table(
    data: Any,
    variables: Sequence[str | Scale],
    *,
    method: str = "pearson",
    adjust: str | None = None,
    intervals: bool = True,
    reliability: str = "alpha",
    labels: Labels = None,
    levels: Levels = None,
    missing: Missing = None,
    level: float = 0.95,
) -> ApaTable:
    """APA's table of means, SDs and correlations.

    Parameters
    ----------
    intervals
        ``False`` leaves out the intervals, which makes room for more variables.
    reliability
        ``"alpha"`` or ``"omega"``: what stands on the diagonal for each `Scale`.
    labels, levels
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> repr(correlation_table(data, ["a", "b"])).splitlines()[3].split()
    ['2.', 'b', '3.00', '1.83', '.80']
    """
    source = Source.of(data, labels, levels, missing, level)
    result = correlations_of(source, listed(variables), method, adjust, reliability)
    return show(correlations_table, result, intervals)


@like(correlations)
def describe_correlations(
    data: Any,
    variables: Sequence[str | Scale],
    focal: str | Scale | None = None,
    *,
    method: str = "pearson",
    adjust: str | None = None,
    labels: Labels = None,
    levels: Levels = None,
    missing: Missing = None,
    level: float = 0.95,
) -> Text:
    """Each correlation of up to four variables, or the range of more.

    Parameters
    ----------
    focal
        One of the variables, whose correlations with all the others are stated.
    labels, levels
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> describe_correlations(data, ["a", "b"])
    a did not correlate significantly with b (r = .80, 95% CI [−.70, 1.00], p = .200).
    """
    source = Source.of(data, labels, levels, missing, level)
    result = correlations_of(source, listed(variables), method, adjust, None)
    name = focal.name if isinstance(focal, Scale) else focal
    if name is not None and name not in result.model.variables:
        raise unknown("variable among these named", name, result.model.variables)
    return show(correlations_text, result, name)
