"""The figure that maps a linear predictor to the quantity of interest."""

from typing import Any

import pandas as pd
import plotnine as p9

from glmreport.apa.figure import ApaFigure, build_figure, theme_apa
from glmreport.figures import parts
from glmreport.quantities.link_curves import link_curves
from glmreport.quantities.scenario import Scenario
from glmreport.wording import notes
from glmreport.wording.english import aside, sentences, title_case
from glmreport.wording.quantity import Quantity, category_name
from glmreport.wording.ratios import block_name, link_scale


def link_plot(model: Any, *, group: Any = None) -> ApaFigure:
    """A figure of the link: why equal steps in the linear predictor are unequal in the outcome.

    Parameters
    ----------
    model, group
        As for `predictions`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> link_plot(model)
    <ApaFigure: Expected Number of y as a Function of the Linear Predictor>
    """
    scenario = Scenario.of(model, "typical", None, group)
    model, quantity, curves = scenario.model, Quantity(scenario), link_curves(scenario)
    categories = [category_name(scenario, key) for key in scenario.target.categories or ()]
    lines, ticks = [], []
    for curve in curves:
        rug, marks = parts.rug(curve.fitted)
        for place, values in enumerate(curve.values):
            own = (
                f"{model.label(model.outcome)}: {categories[place]}"
                if len(curve.values) > 1
                else ""
            )
            panel = own or block_name(model, curve.block)
            lines.append(pd.DataFrame({"x": curve.axis, "estimate": values, "panel": panel}))
            ticks.append(rug.data.assign(panel=panel))
    columns = min(len(lines), 3)
    frame, rug.data = (pd.concat(frames, ignore_index=True) for frames in (lines, ticks))
    for each in (frame, rug.data):
        each["panel"] = parts.ordered(each["panel"], 66 // columns)

    height = max(3.6, min(0.6 + 1.7 * -(-len(lines) // columns), 6.6))
    y_title = "probability" if categories else quantity.full()
    plot = p9.ggplot(frame, p9.aes("x", "estimate"))
    plot += [
        p9.geom_line(size=0.9),
        rug,
        parts.x_scale(),
        parts.y_scale(scenario.target.is_probability),
        p9.labs(
            x="Linear predictor"
            + aside(link_scale(model).removeprefix("the ") * (model.family.parts == 1)),
            y=parts.label(y_title, int(9.5 * height)),
        ),
        theme_apa(6, height),
        *[p9.facet_wrap("panel", ncol=columns, scales="free_x")] * (len(lines) > 1),
    ]
    note = sentences(
        f"{notes.sample_size(model)}.",
        "The linear predictor is the sum of the predictors times their coefficients.",
        "Each panel holds the model’s other linear predictors at their means." * (len(curves) > 1),
        notes.which_group(scenario),
        marks,
    )
    name = f"{quantity.full()} as a function of the linear predictor"
    return build_figure(plot, title=title_case(name), note=note, alt=f"Line graph of the {name}.")
