"""A multilevel model's variance components, and the effects of its groups."""

import pandas as pd

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.figures.groups import groups_figure
from glmreport.displays.tables import random_effects as tables
from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.group_effects import group_effects_of
from glmreport.estimands.groups import multilevel
from glmreport.model import ModelLike
from glmreport.typeset.figure import ApaFigure
from glmreport.typeset.table import ApaTable


@public
def random_effects_table(model: ModelLike) -> ApaTable:
    """A table of the variances, SDs and correlations, with the units and the ICC at each level.

    ``coefficients(model, auxiliary=True)`` has its numbers.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 5, 7, 9, 8, 3, 4], "school": list("aabbccdd")})
    >>> str(random_effects_table(gr.fit("y ~ (1 | school)", data, "linear"))).splitlines()[0]
    'Random Effects in the Multilevel Linear Regression of y'
    """
    multilevel(model := as_model(model))
    return show(tables.random_effects_table, coefficients_of(model))


@public
def group_effects(model: ModelLike) -> pd.DataFrame:
    """Each group's deviation from the fixed effects, on the scale of the link.

    The columns are ``factor``, ``group`` (a tuple for ``school:class``), ``term``, ``part`` for a
    two-part model, ``estimate`` (the conditional mode, as from R's ``ranef``), ``std_error`` (the
    conditional SD), ``conf_low`` and ``conf_high``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 5, 7, 9, 8, 3, 4], "school": list("aabbccdd")})
    >>> group_effects(gr.fit("y ~ (1 | school)", data, "linear")).estimate.round(2).tolist()
    [-3.22, 1.07, 3.45, -1.31]
    """
    result, frames = group_effects_of(as_model(model)), []
    for own in result.effects:
        values = [row if row[1:] else row[0] for row in own.groups.itertuples(False, None)]
        keys = {"factor": ":".join(own.groups), "group": values, "term": own.name}
        keys |= {"part": own.term.part} if own.term.part else {}
        arms = result.reach * own.sds
        limits = {"conf_low": own.modes - arms, "conf_high": own.modes + arms}
        frames.append(pd.DataFrame(keys | {"estimate": own.modes, "std_error": own.sds} | limits))
    return pd.concat(frames, ignore_index=True)


@public
def group_effects_plot(model: ModelLike) -> ApaFigure:
    """A caterpillar plot of `group_effects`, with a panel for each random effect.

    Groups are ranked and not named, since their names could identify people.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 5, 7, 9, 8, 3, 4], "school": list("aabbccdd")})
    >>> group_effects_plot(gr.fit("y ~ (1 | school)", data, "linear"))
    <ApaFigure: Group Effects in the Multilevel Linear Regression of y>
    """
    return show(groups_figure, group_effects_of(as_model(model)))
