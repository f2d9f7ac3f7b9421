"""APA figures, each a `plotnine.ggplot`."""

from typing import Unpack

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.figures.contrasts import contrasts_figure
from glmreport.displays.figures.fit import fit_figure
from glmreport.displays.figures.link import link_figure
from glmreport.displays.figures.predictions import predictions_figure
from glmreport.estimands.calibration import calibration, frequencies
from glmreport.estimands.curves import contrast_curves, curves_of
from glmreport.estimands.link_curves import link_curves
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.spec import By, ComparisonOptions, GridOptions, Spec, Values
from glmreport.typeset.figure import ApaFigure


@public
def qoi_plot(
    model: ModelLike, focal: str, by: By = None, **options: Unpack[GridOptions]
) -> ApaFigure:
    """A figure of the quantity of interest along one predictor, within groups.

    It has lines with bands, or points with bars for a categorical predictor. A multilevel model's
    also has the curves of the median group and of groups 1 SD to each side, unless `group` is
    given. The plot's data have the columns ``x``, ``series``, ``estimate``, ``conf_low`` and
    ``conf_high``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> qoi_plot(model, "x")
    <ApaFigure: Expected Count of y by x>
    """
    spec = Spec(focal, by, **options)
    return show(predictions_figure, curves_of(View.of(as_model(model), spec), spec))


@public
def contrast_plot(
    model: ModelLike,
    variable: str,
    by: By = None,
    *,
    values: Values = None,
    **options: Unpack[ComparisonOptions],
) -> ApaFigure:
    """A figure of how the quantity of interest differs between values of one variable.

    The contrast is drawn along the first continuous variable in `by`. Without one, a continuous
    variable's step is drawn along that variable itself, and other contrasts are points with bars.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> contrast_plot(model, "x")
    <ApaFigure: Differences in the Expected Count of y by x>
    """
    spec = Spec(variable, by, values=values, **options)
    return show(contrasts_figure, contrast_curves(View.of(as_model(model), spec), spec))


@public
def link_plot(model: ModelLike, *, group: str | float | None = None) -> ApaFigure:
    """A figure of the quantity of interest against the linear predictor, which shows the link.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> link_plot(model)
    <ApaFigure: Expected Count of y as a Function of the Linear Predictor>
    """
    return show(link_figure, link_curves(Scenario.of(as_model(model), Spec(group=group))))


@public
def fit_plot(model: ModelLike) -> ApaFigure:
    """A hanging rootogram for a model of counts, and a calibration plot for any other.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> fit_plot(model)
    <ApaFigure: Rootogram for the Poisson Regression of the Count of y>
    """
    model = as_model(model)
    return show(fit_figure, frequencies(model) or calibration(model))
