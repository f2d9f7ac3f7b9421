"""The figure that sets a model's expectations beside the data."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.apa import numbers
from glmreport.apa.figure import ApaFigure, build_figure, theme_apa
from glmreport.figures import parts
from glmreport.fitting.model import Model
from glmreport.fitting.wrap import as_model
from glmreport.quantities.calibration import calibration, frequencies
from glmreport.quantities.scenario import Scenario
from glmreport.wording.english import title_case
from glmreport.wording.notes import sample_size
from glmreport.wording.quantity import Quantity, counted_thing
from glmreport.wording.ratios import model_name, modeled
from glmreport.wording.values import level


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
    plot = p9.ggplot(frame, p9.aes("count", "top"))
    plot += [
        p9.geom_rect(bars, fill="#CCCCCC", color="#555555", size=0.3),
        p9.geom_hline(yintercept=0, size=0.5),
        p9.geom_line(size=0.7),
        p9.geom_point(size=1.2),
        parts.x_scale(
            breaks=list(
                range(0, len(frame), 1 if len(frame) < 13 else 5 if len(frame) < 41 else 10)
            )
        ),
        parts.y_scale(),
        p9.labs(x=parts.label(f"number of {counted_thing(model)}"), y="Square root of frequency"),
        theme_apa(6, 3.6),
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
    height = min(0.6 + 1.8 * -(-frame["category"].nunique() // 3), 6.6) if several else 4
    if several:
        names = [level(model, model.outcome, value) for value in model.response.categories]
        titles = (f"{model.label(model.outcome)}: {names[place]}" for place in frame["category"])
        frame["panel"] = parts.ordered(titles, 22)
    plot = p9.ggplot(frame, p9.aes("expected", "observed", ymin="low", ymax="high"))
    plot += [
        p9.geom_abline(linetype="dashed", color="#777777", size=0.5),
        p9.geom_linerange(),
        p9.geom_point(size=2),
        parts.x_scale(bounded, breaks=parts.few_breaks if several else True),
        parts.y_scale(bounded),
        p9.labs(x=f"Predicted {noun}", y=f"Observed {'proportion' if bounded else noun}"),
        theme_apa(6 if several else 4.5, max(height, 3)),
        *[p9.facet_wrap("panel", ncol=3, scales="free")] * several,
    ]
    kind = "population-averaged prediction" if model.fitted.grouping else "prediction"
    return plot, (
        f"Each point is a set of observations with a similar {kind}. Error bars show "
        f"{numbers.level(model.settings.level)} confidence intervals that treat observations as "
        "independent. The points of a well-calibrated model lie near the dashed line."
    )
