"""The figure that maps a linear predictor to the quantity of interest."""

import pandas as pd
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.layout import Layout, with_panels
from glmreport.results.sample import LinkCurves
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.grid import which_group
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import category_name, equation_heading, full_name
from glmreport.typeset.english import sentences
from glmreport.typeset.figure import ApaFigure, build_figure


def link_figure(result: LinkCurves, style: Style = APA) -> ApaFigure:
    model, quantity, curves = result.model, result.quantity, result.curves
    categories = [category_name(model, quantity, key) for key in quantity.categories or ()]
    title, family = model.outcome.label if categories else "", model.family
    lines, ticks = [], []
    for curve in curves:
        rug, marks = parts.rug(curve.marks)
        heading = equation_heading(model, curve.equation, in_full=False)
        for place, values in enumerate(curve.values):
            panel = categories[place] if len(curve.values) > 1 else heading
            lines.append(pd.DataFrame({"x": curve.axis, "estimate": values, "panel": panel}))
            ticks.append(rug.data.assign(panel=panel))
    frame, rug.data = (pd.concat(frames, ignore_index=True) for frames in (lines, ticks))
    bounded, headings = quantity.is_probability and not style.leading_zero, ""
    one_scale = family.scale and not family.equations[0].name
    layout = Layout(
        f"Linear predictor ({family.scale} scale)" if one_scale else "Linear predictor",
        "probability" if categories else full_name(model, quantity),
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
        sample_note(model),
        "The linear predictor is the sum of the predictors times their coefficients.",
        "Each panel holds the model’s other linear predictors at their means."
        if len(curves) > 1
        else "",
        which_group(model, quantity),
        headings,
        marks,
    )
    name = f"{full_name(model, quantity)} as a function of the linear predictor"
    return build_figure(plot, title=style.title(name), note=note, alt=f"Line graph of the {name}.")
