"""The figure that maps a linear predictor to the quantity of interest."""

from typing import Any

import pandas as pd
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.layout import Layout, with_panels
from glmreport.estimands.link_curves import link_curves
from glmreport.estimands.scenario import Scenario
from glmreport.styles.wording import notes
from glmreport.styles.wording.quantity import Quantity, category_name
from glmreport.styles.wording.ratios import block_name, link_scale
from glmreport.styles.wording.sample import sample_size
from glmreport.typeset.english import aside, capitalized, sentences, title_case
from glmreport.typeset.figure import ApaFigure, build_figure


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
    title = model.label(model.outcome) if categories else ""
    lines, ticks = [], []
    for curve in curves:
        rug, marks = parts.rug(curve.fitted)
        for place, values in enumerate(curve.values):
            panel = categories[place] if len(curve.values) > 1 else block_name(model, curve.block)
            panel = panel.removeprefix(f"{capitalized(title)}: ") if title else panel
            lines.append(pd.DataFrame({"x": curve.axis, "estimate": values, "panel": panel}))
            ticks.append(rug.data.assign(panel=panel))
    frame, rug.data = (pd.concat(frames, ignore_index=True) for frames in (lines, ticks))
    bounded, headings = scenario.target.is_probability, ""
    layout = Layout(
        "Linear predictor"
        + aside(link_scale(model).removeprefix("the ") * (model.family.parts == 1)),
        "probability" if categories else quantity.full(),
        ticks=parts.tick_width(frame["estimate"], bounded),
    )
    if len(lines) > 1:
        rows = [(panel,) for panel in [*frame["panel"], *rug.data["panel"]]]
        layout, panels, headings = with_panels(layout, [title], rows)
        frame["panel"], rug.data["panel"] = panels[: len(frame)], panels[len(frame) :]

    plot = p9.ggplot(frame, p9.aes("x", "estimate"))
    plot += [
        p9.geom_line(size=0.9),
        rug,
        parts.horizontal_scale(layout),
        parts.vertical_scale(layout, bounded),
        *layout.parts(scales="free_x"),
    ]
    note = sentences(
        f"{sample_size(model)}.",
        "The linear predictor is the sum of the predictors times their coefficients.",
        "Each panel holds the model’s other linear predictors at their means." * (len(curves) > 1),
        notes.which_group(scenario),
        headings,
        marks,
    )
    name = f"{quantity.full()} as a function of the linear predictor"
    return build_figure(plot, title=title_case(name), note=note, alt=f"Line graph of the {name}.")
