"""Crude and adjusted estimates, several outcomes, subgroups, and forest plots."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from glmreport.api.like import like
from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.figures.forest import coefficients_figure, subgroups_figure
from glmreport.displays.tables import predictors as tables
from glmreport.errors import SpecificationError
from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.predictors import crude_and_adjusted, outcomes_of
from glmreport.estimands.subgroups import subgroups_of
from glmreport.model import ModelLike
from glmreport.narrative.predictors import crude_adjusted_text, outcomes_text, subgroups_text
from glmreport.results.model import Summary
from glmreport.results.predictors import Outcomes, Predictor, Subgroups
from glmreport.spec import By, Spec, Values, listed
from glmreport.styles.wording.outcome import versus
from glmreport.typeset.figure import ApaFigure
from glmreport.typeset.table import ApaTable
from glmreport.typeset.text import Text, plain


def _rows(model: Summary, row: Predictor, both: bool = False) -> Iterator[dict[str, Any]]:
    """One for each step, as the displays give it. It counts its last level, or `both`."""
    equation, ratio = row.equation, row.equation.ratio
    part = {"part": equation.name} if equation.name else {}
    part |= {"category": versus(model, equation)[0]} if equation.versus else {}
    for step in row.steps:
        found = step.estimates.exp(model.family.log_base) if ratio else step.estimates
        keys = {"variable": row.variable.name, **part, "from": step.start, "to": step.end}
        keys |= {"per": plain(step.per) or None, "measure": plain(ratio.symbol) if ratio else "b"}
        levels = (step.start, step.end) if both else (step.end,)
        if counts := [own for level, own in row.frequencies.items() if level in (*levels, None)]:
            events = None if counts[0].events is None else sum(own.events or 0 for own in counts)
            keys |= {"n": sum(own.size for own in counts), "events": events}
        yield keys | found.map(float).columns() | {"p_joint": row.p_value}


@public
def crude_adjusted(model: ModelLike, variables: Sequence[str] | None = None) -> pd.DataFrame:
    """Each predictor's estimate in a model of its own, and in this one, on the same rows.

    The columns are ``model`` (``crude`` or ``adjusted``), ``variable``, the levels ``from`` and
    ``to`` or the unit ``per``, the ``measure`` (such as ``OR``, or ``b``), the estimate with its
    interval and p value, and ``p_joint`` for the whole variable. An adjusted row also has the
    ``n`` and ``events`` of its level.

    Parameters
    ----------
    variables
        The predictors to show, none of which may be in an interaction. By default, all.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 8, 2, 18], "n": [10, 20, 10, 30], "t": [0, 0, 1, 1]})
    >>> model = gr.fit("y ~ t + g", data.assign(g=list("abab")), "logistic", trials="n")
    >>> float(crude_adjusted(model, ["t"])["estimate"][0].round(2))
    2.33
    """
    result = crude_and_adjusted(as_model(model), variables)
    summary = result.adjusted.model
    rows = [
        {"model": name} | own
        for crude, _, adjusted in result.pairs
        for name, row in (("crude", crude), ("adjusted", adjusted))
        for own in _rows(summary, row)
    ]
    return pd.DataFrame(rows)


@public
@like(crude_adjusted)
def crude_adjusted_table(model: ModelLike, variables: Sequence[str] | None = None) -> ApaTable:
    """The estimates of `crude_adjusted` side by side, with each level's events and size.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 8, 2, 18], "n": [10, 20, 10, 30], "t": [0, 0, 1, 1]})
    >>> model = gr.fit("y ~ t + g", data.assign(g=list("abab")), "logistic", trials="n")
    >>> repr(crude_adjusted_table(model)).splitlines()[5].split()[:4]
    ['1', '20/40', '(50.0)', '2.33']
    """
    return show(tables.crude_adjusted_table, crude_and_adjusted(as_model(model), variables))


@public
def describe_crude_adjusted(model: ModelLike, variable: str) -> Text:
    """Sentences on one predictor's association, before and after adjustment.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 8, 2, 18], "n": [10, 20, 10, 30], "t": [0, 0, 1, 1]})
    >>> model = gr.fit("y ~ t + g", data.assign(g=list("abab")), "logistic", trials="n")
    >>> "Adjusted for g" in str(describe_crude_adjusted(model, "t"))
    True
    """
    return show(crude_adjusted_text, crude_and_adjusted(as_model(model), [variable]))


def _outcomes(models: Sequence[Any], variables: Any, adjust: str | None) -> Outcomes:
    fitted = [as_model(model) for given in models for model in listed(given)]
    return outcomes_of(fitted, variables, adjust)


@public
def outcomes(
    *models: ModelLike, variables: Sequence[str] | None = None, adjust: str | None = "holm"
) -> pd.DataFrame:
    """The same predictors' estimates in models of several outcomes, of any families.

    The columns are ``outcome``, those of `crude_adjusted`, and one such as ``p_holm``: ``p_joint``
    adjusted across the outcomes, for each predictor.

    Parameters
    ----------
    *models
        Each a `Model` or a statsmodels result, of another outcome.
    variables
        The predictors to show, none of which may be in an interaction. By default, all.
    adjust
        ``"holm"``, ``"bonferroni"``, ``"fdr"`` (Benjamini–Hochberg) or ``None``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 9], "z": [2, 1, 4, 5], "x": [0, 1, 2, 3]})
    >>> models = gr.fit("y ~ x", data, "poisson"), gr.fit("z ~ x", data, "linear")
    >>> outcomes(*models)["measure"].tolist()
    ['IRR', 'b']
    """
    result = _outcomes(models, variables, adjust)
    rows = [
        {"outcome": column.model.outcome.name} | own | ({f"p_{adjust}": p} if adjust else {})
        for column, p_values in zip(result.columns, result.p_values, strict=True)
        for row, p in zip(column.rows, p_values, strict=True)
        for own in _rows(column.model, row)
    ]
    return pd.DataFrame(rows)


@public
@like(outcomes)
def outcomes_table(
    *models: ModelLike, variables: Sequence[str] | None = None, adjust: str | None = "holm"
) -> ApaTable:
    """A table of `outcomes`. They are its columns or, for a single comparison, its rows.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 9], "z": [2, 1, 4, 5], "x": [0, 1, 2, 3]})
    >>> models = gr.fit("y ~ x", data, "poisson"), gr.fit("z ~ x", data, "linear")
    >>> repr(outcomes_table(*models)).splitlines()[3].split()[:4]
    ['z', '4', 'b', '1.20']
    """
    return show(tables.outcomes_table, _outcomes(models, variables, adjust))


@public
@like(outcomes)
def describe_outcomes(*models: ModelLike, variable: str, adjust: str | None = "holm") -> Text:
    """A sentence on one predictor for each of the `outcomes`, judged by its adjusted p value.

    Parameters
    ----------
    variable
        The predictor.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 9], "z": [2, 1, 4, 5], "x": [0, 1, 2, 3]})
    >>> models = gr.fit("y ~ x", data, "poisson"), gr.fit("z ~ x", data, "linear")
    >>> str(describe_outcomes(*models, variable="x")).split(". ")[-1]
    'The p values reflect Holm’s adjustment for two tests.'
    """
    return show(outcomes_text, _outcomes(models, [variable], adjust))


def _subgroups(model: ModelLike, variable: str, by: By, values: Values) -> Subgroups:
    return subgroups_of(as_model(model), variable, Spec(by=by).by, values)


@public
def subgroups(
    model: ModelLike, variable: str, by: By = None, *, values: Values = None
) -> pd.DataFrame:
    """One predictor's estimate in each subgroup, and overall in the last row.

    The columns are ``by``, ``level``, those of `crude_adjusted`, and ``p_interaction``.
    ``n`` and ``events`` count both of the levels that are compared.

    Parameters
    ----------
    by
        Columns of the data. Each gets a model of its own, in which it is the predictor's only
        moderator. By default, the moderators in the formula.
    values
        ``[from, to]``, for a predictor that has several levels or a curve.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 8, 2, 18], "n": [10, 20, 10, 30], "t": [0, 0, 1, 1]})
    >>> model = gr.fit("y ~ t", data.assign(g=list("abab")), "logistic", trials="n")
    >>> subgroups(model, "t", by="g")["estimate"].round(2).tolist()
    [2.25, 2.25, 2.33]
    """
    result = _subgroups(model, variable, by, values)
    rows = [
        {"by": split.moderator.name, "level": value} | own | {"p_interaction": split.test.p_value}
        for split in result.splits
        for value, row in zip(split.places, split.rows, strict=True)
        for own in _rows(result.model, row, both=True)
    ]
    return pd.DataFrame([*rows, *_rows(result.model, result.overall, both=True)]).drop(
        columns="p_joint"
    )


@public
def describe_subgroups(
    model: ModelLike, variable: str, by: By = None, *, values: Values = None
) -> Text:
    """The overall estimate of `subgroups`, each test of interaction, and any groups that differ.

    Parameters
    ----------
    by, values
        As for `subgroups`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 8, 2, 18], "n": [10, 20, 10, 30], "t": [0, 0, 1, 1]})
    >>> model = gr.fit("y ~ t", data.assign(g=list("abab")), "logistic", trials="n")
    >>> str(describe_subgroups(model, "t", by="g")).split(". ")[-1]
    'The odds ratio did not vary significantly with g, χ²(1) = 0.00, p > .999.'
    """
    return show(subgroups_text, _subgroups(model, variable, by, values))


@public
def forest_plot(
    model: ModelLike, variable: str | None = None, by: By = None, *, values: Values = None
) -> ApaFigure:
    """A forest plot with its numbers: of all the coefficients, or of one predictor's `subgroups`.

    Parameters
    ----------
    by, values
        As for `subgroups`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "linear")
    >>> forest_plot(model)
    <ApaFigure: Coefficients From the Linear Regression of y>
    """
    if variable is not None:
        return show(subgroups_figure, _subgroups(model, variable, by, values))
    if by is not None or values is not None:
        raise SpecificationError(
            "by and values need a variable, as in forest_plot(model, 't', by='g')."
        )
    result = coefficients_of(as_model(model))
    if all(part.within for row in result.rows for part in row.term):
        raise SpecificationError("The model has only intercepts, so there is nothing to plot.")
    return show(coefficients_figure, result)
