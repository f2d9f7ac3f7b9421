"""The figure that sets a model's expectations beside the data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.layout import Layout, with_panels
from glmreport.estimands.calibration import calibration, frequencies
from glmreport.estimands.sample import trial_count
from glmreport.estimands.scenario import Scenario
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.styles.wording.quantity import Quantity, counted_thing
from glmreport.styles.wording.ratios import model_name, modeled
from glmreport.styles.wording.sample import sample_size
from glmreport.styles.wording.values import level
from glmreport.typeset import numbers
from glmreport.typeset.english import sentences, title_case
from glmreport.typeset.figure import ApaFigure, build_figure


def fit_plot(model: Any) -> ApaFigure:
    """A hanging rootogram for a model of counts, and a calibration plot for any other.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> fit_plot(model)
    <ApaFigure: Rootogram for the Poisson Regression of the Number of y>
    """
    model = as_model(model)
    counts = frequencies(model)
    plot, note = _calibration(model) if counts is None else _rootogram(model, counts)
    name = (
        f"{'calibration plot' if counts is None else 'rootogram'} for the {model_name(model)} of "
        f"{modeled(model)}"
    )
    alt = f"A {name}, which compares what was observed with what the model expects."
    return build_figure(plot, title=title_case(name), note=f"{sample_size(model)}. {note}", alt=alt)


def _rootogram(model: Model, counts: pd.DataFrame) -> tuple[p9.ggplot, str]:
    top = np.sqrt(counts["expected"])
    frame = counts.assign(top=top, bottom=top - np.sqrt(counts["observed"]))
    bars = p9.aes(xmin="count - 0.45", xmax="count + 0.45", ymin="bottom", ymax="top")
    layout = Layout(f"number of {counted_thing(model)}", "Square root of frequency")
    plot = p9.ggplot(frame, p9.aes("count", "top"))
    plot += [
        p9.geom_rect(bars, fill="#CCCCCC", color="#555555", size=0.3),
        p9.geom_hline(yintercept=0, size=0.5),
        p9.geom_line(size=0.7),
        p9.geom_point(size=1.2),
        parts.horizontal_scale(layout, whole=True),
        parts.vertical_scale(layout),
        *layout.parts(),
    ]
    beyond = model.n - int(counts["observed"].sum())
    left = f" The axis leaves out {numbers.counted(beyond, 'observation')} with a higher count."
    return plot, (
        "Each bar is an observed frequency, hung from the frequency that the model expects (the "
        "line). A bar that ends below zero is a count that occurred more often than expected, and "
        "one that ends above zero is a count that occurred less often." + left * bool(beyond)
    )


def _calibration(model: Model) -> tuple[p9.ggplot, str]:
    frame, scenario = calibration(model), Scenario.of(model, "typical")
    bounded, several = scenario.target.is_probability, frame["category"].nunique() > 1
    noun = "count" if model.family.kind == "count" else Quantity(scenario).noun
    layout, headings = (
        Layout(
            f"Predicted {noun}",
            f"Observed {'proportion' if bounded else noun}",
            ticks=parts.tick_width(frame[["low", "high"]], bounded),
            least_height=0 if several else 3.3,
            free_y=several,
            width=6 if several else 4.5,
        ),
        "",
    )
    if several:
        names = [level(model, model.outcome, value) for value in model.response.categories]
        rows = [(names[place],) for place in frame["category"]]
        layout = replace(layout, most_columns=2 if len(names) in (2, 4) else 3)
        layout, frame["panel"], headings = with_panels(layout, [model.label(model.outcome)], rows)
    plot = p9.ggplot(frame, p9.aes("expected", "observed", ymin="low", ymax="high"))
    plot += [
        p9.geom_abline(linetype="dashed", color="#777777", size=0.5),
        p9.geom_linerange(),
        p9.geom_point(size=2),
        parts.horizontal_scale(layout, bounded),
        parts.vertical_scale(layout, bounded),
        *layout.parts(scales="free"),
    ]
    kind = "population-averaged prediction" if model.fitted.grouping else "prediction"
    return plot, sentences(
        f"Each point is a set of observations with a similar {kind}. Error bars show "
        f"{numbers.level(model.settings.level)} confidence intervals that treat "
        f"{'trials' if trial_count(model) else 'observations'} as independent. The points of "
        "a well-calibrated model lie near the dashed line.",
        headings,
    )
