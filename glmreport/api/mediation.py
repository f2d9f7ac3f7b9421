"""Mediation: its numbers, table, path diagram and paragraphs."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import pandas as pd

from glmreport.api.like import like
from glmreport.api.public import public
from glmreport.api.sections import new_label, refer
from glmreport.api.style import show, written
from glmreport.api.wrap import as_model
from glmreport.displays.figures.mediation import mediation_figure
from glmreport.displays.tables import mediation as tables
from glmreport.errors import SpecificationError
from glmreport.estimands.mediation.effects import mediation_of
from glmreport.estimands.predictors import path_of
from glmreport.model import Model, ModelLike
from glmreport.narrative.mediation import mediation_paragraphs
from glmreport.results.mediation import Mediation
from glmreport.spec import At, By, Spec, Values, listed
from glmreport.typeset.figure import ApaFigure
from glmreport.typeset.section import Float, Section
from glmreport.typeset.table import ApaTable
from glmreport.typeset.text import Text

Mediators = ModelLike | Sequence[ModelLike]


class MediationOptions(TypedDict, total=False):
    by: By
    at: At
    values: Values
    outcome: Any


def _models(mediator_model: Mediators, outcome_model: ModelLike) -> tuple[list[Model], Model]:
    return list(map(as_model, listed(mediator_model))), as_model(outcome_model)


@public
def mediation(
    mediator_model: Mediators,
    outcome_model: ModelLike,
    treatment: str,
    *,
    across: str | None = None,
    proportion: bool = False,
    **options: Unpack[MediationOptions],
) -> pd.DataFrame:
    """A treatment's indirect, direct and total effect, on the outcome's scale.

    ``indirect`` is E[Y(1, M(1)) − Y(1, M(0))] and ``direct`` is E[Y(1, M(0)) − Y(0, M(0))],
    averaged over the rows and over the mediator's fitted distribution. The columns are ``effect``,
    any moderator, and then those of `contrasts`.

    Parameters
    ----------
    mediator_model, outcome_model
        Single-level models of the same rows. A list of mediators' models adds a row for each, such
        as ``indirect: stress``. The draws and the seed are those of the outcome's model.
    treatment
        A predictor in all the models.
    across
        A moderator, in place of `by`. It gives the effects at its last value minus its first.
    proportion
        Whether to add the row ``proportion``: the indirect effect over the total.
    by
        A moderator, which is set to each of its levels, or to its mean and 1 SD to each side.
    at
        The moderator's values, or one value for any other covariate.
    values
        The treatments, as ``[from, to]``. By default, each level is compared with the reference,
        and a number rises by a unit from its mean.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"t": [0, 0, 0, 1, 1, 1], "m": [1, 2, 3, 3, 4, 5]})
    >>> data["y"] = [2, 4, 5, 6, 9, 9]
    >>> first, second = gr.fit("m ~ t", data, "linear"), gr.fit("y ~ t + m", data, "linear")
    >>> mediation(first, second, "t")[["effect", "estimate"]].round(2)
         effect  estimate
    0  indirect      3.00
    1    direct      1.33
    2     total      4.33
    """
    if across is not None:
        if options.get("by") is not None:
            raise SpecificationError("across takes the place of by, so give one of the two.")
        options["by"] = across
    result = mediation_of(*_models(mediator_model, outcome_model), Spec(treatment, **options))
    moderation, rows = result.moderation, []
    for row in moderation.differences if across and moderation else result.rows:
        keys = {"from": row.pair[0], "to": row.pair[1]}
        keys |= {"category": row.category} if result.quantity.categories else {}
        if moderation and not across:
            name = moderation.variable.name
            taken = name in ("effect", *keys, *row.total.columns())
            keys = {f"{name}_" if taken else name: row.group} | keys
        names = (f"indirect: {own.outcome.name}" for own in result.mediators)
        effects = {"indirect": row.indirect, **dict(zip(names, row.specific, strict=False))}
        effects |= {"direct": row.direct, "total": row.total}
        effects |= {"proportion": row.share} if proportion else {}
        rows += [{"effect": name} | keys | own.columns() for name, own in effects.items()]
    return pd.DataFrame(rows)


@public
@like(mediation)
def mediation_table(
    mediator_model: Mediators,
    outcome_model: ModelLike,
    treatment: str,
    **options: Unpack[MediationOptions],
) -> ApaTable:
    """A table of the effects in `mediation`, with their differences across a moderator.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"t": [0, 0, 0, 1, 1, 1], "m": [1, 2, 3, 3, 4, 5]})
    >>> data["y"] = [2, 4, 5, 6, 9, 9]
    >>> first, second = gr.fit("m ~ t", data, "linear"), gr.fit("y ~ t + m", data, "linear")
    >>> repr(mediation_table(first, second, "t")).splitlines()[2].split()[:3]
    ['Indirect', 'effect', '3.00']
    """
    models = _models(mediator_model, outcome_model)
    return show(tables.mediation_table, mediation_of(*models, Spec(treatment, **options)))


def _diagram(result: Mediation, mediators: Sequence[Model], outcome: Model) -> ApaFigure:
    own, name = result.moderation, result.treatment.name
    shown = {own.variable.name: list(own.places)} if own else {}
    shown[name] = list(dict.fromkeys(value for row in result.rows for value in row.pair))
    paths = [
        (
            path_of(model, name, result.fixed, shown),
            path_of(outcome, model.outcome, result.fixed, shown),
        )
        for model in mediators
    ]
    return show(mediation_figure, result, paths)


@public
@like(mediation)
def mediation_plot(
    mediator_model: Mediators,
    outcome_model: ModelLike,
    treatment: str,
    **options: Unpack[MediationOptions],
) -> ApaFigure:
    """A path diagram, with each model's estimate on its path and the effects in `mediation`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"t": [0, 0, 0, 1, 1, 1], "m": [1, 2, 3, 3, 4, 5]})
    >>> data["y"] = [2, 4, 5, 6, 9, 9]
    >>> first, second = gr.fit("m ~ t", data, "linear"), gr.fit("y ~ t + m", data, "linear")
    >>> mediation_plot(first, second, "t")
    <ApaFigure: Paths From t Through m to y>
    """
    models = _models(mediator_model, outcome_model)
    return _diagram(mediation_of(*models, Spec(treatment, **options)), *models)


@public
@like(mediation)
def describe_mediation(
    mediator_model: Mediators,
    outcome_model: ModelLike,
    treatment: str,
    **options: Unpack[MediationOptions],
) -> Text:
    """A paragraph on the effects in `mediation`, and one on what they assume.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"t": [0, 0, 0, 1, 1, 1], "m": [1, 2, 3, 3, 4, 5]})
    >>> data["y"] = [2, 4, 5, 6, 9, 9]
    >>> first, second = gr.fit("m ~ t", data, "linear"), gr.fit("y ~ t + m", data, "linear")
    >>> "The indirect effect was 3.00" in str(describe_mediation(first, second, "t"))
    True
    """
    result = mediation_of(*_models(mediator_model, outcome_model), Spec(treatment, **options))
    return written("\n\n".join(show(mediation_paragraphs, result)))


@public
@like(mediation)
def mediation_section(
    mediator_model: Mediators,
    outcome_model: ModelLike,
    treatment: str,
    *,
    label: str | None = None,
    **options: Unpack[MediationOptions],
) -> Section:
    """The paragraphs, table and path diagram of a `mediation`, which is computed once.

    Parameters
    ----------
    label
        With ``"paths"``, your own text can refer to ``@tbl-paths`` and ``@fig-paths``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"t": [0, 0, 0, 1, 1, 1], "m": [1, 2, 3, 3, 4, 5]})
    >>> data["y"] = [2, 4, 5, 6, 9, 9]
    >>> first, second = gr.fit("m ~ t", data, "linear"), gr.fit("y ~ t + m", data, "linear")
    >>> "(Table 1 and Figure 1)" in str(mediation_section(first, second, "t"))
    True
    """
    name, models = new_label(label), _models(mediator_model, outcome_model)
    result = mediation_of(*models, Spec(treatment, **options))
    table = Float(show(tables.mediation_table, result), f"tbl-{name}")
    figure = Float(_diagram(result, *models), f"fig-{name}")
    both = f"{refer(table.label, 1)} and {refer(figure.label, 1)}"
    return Section([*map(written, show(mediation_paragraphs, result, both)), table, figure])
