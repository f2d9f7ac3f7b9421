"""The figure of regions of significance, kept apart so that numbers need not import plotnine."""

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.figures.regions import regions_figure
from glmreport.estimands.regions import regions_of
from glmreport.model import ModelLike
from glmreport.spec import At, Spec, listed
from glmreport.typeset.figure import ApaFigure


@public
def johnson_neyman_plot(
    model: ModelLike, focal: str, moderator: str, by: str | None = None, *, at: At = None
) -> ApaFigure:
    """A figure of a predictor's coefficient along a moderator, with its `johnson_neyman` regions.

    Parameters
    ----------
    moderator
        A continuous variable that interacts with `focal`.
    by
        A second moderator, at each of whose values the regions are found.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ x * z", data, "linear", ci="delta")
    >>> johnson_neyman_plot(model, "x", "z")
    <ApaFigure: Johnson–Neyman Regions for the Association of x With y by z>
    """
    spec = Spec(focal, [moderator, *listed(by or ())], at)
    return show(regions_figure, regions_of(as_model(model), spec))
