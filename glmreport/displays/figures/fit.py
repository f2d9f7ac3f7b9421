"""The figure that sets a model's expectations beside the data."""

from dataclasses import replace

import numpy as np
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.layout import Layout, with_panels
from glmreport.results.sample import Calibration, Frequencies
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import counted_thing, model_of
from glmreport.typeset import numbers
from glmreport.typeset.english import sentences
from glmreport.typeset.figure import ApaFigure, build_figure


def fit_figure(result: Frequencies | Calibration, style: Style = APA) -> ApaFigure:
    if isinstance(result, Frequencies):
        kind, (plot, note) = "rootogram", _rootogram(result)
    else:
        kind, (plot, note) = "calibration plot", _calibration(result, style)
    name, note = f"{kind} for the {model_of(result.model)}", f"{sample_note(result.model)} {note}"
    alt = f"A {name}, which compares what was observed with what the model expects."
    return build_figure(plot, title=style.title(name), note=note, alt=alt)


def _rootogram(result: Frequencies) -> tuple[p9.ggplot, str]:
    model, counts = result.model, result.rows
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
    beyond = model.sample.n - round(counts["observed"].sum())
    left = f" The axis leaves out {numbers.counted(beyond, 'observation')} with a higher count."
    return plot, (
        "Each bar is an observed frequency, hung from the frequency that the model expects (the "
        "line). A bar that ends below zero is a count that occurred more often than expected, and "
        "one that ends above zero is a count that occurred less often." + (left if beyond else "")
    )


def _calibration(result: Calibration, style: Style) -> tuple[p9.ggplot, str]:
    model, frame, headings = result.model, result.rows.copy(), ""
    noun, several = (
        "count" if model.family.counts else model.family.noun,
        frame["category"].nunique() > 1,
    )
    bounded = result.quantity.is_probability and not style.leading_zero
    layout = Layout(
        f"Predicted {noun}",
        f"Observed {'proportion' if result.quantity.is_probability else noun}",
        ticks=parts.tick_width(frame[["low", "high"]], bounded),
        least_height=0 if several else 3.3,
        free_y=several,
        width=6 if several else 4.5,
    )
    if several:
        names = list(map(model.outcome.level, model.categories))
        rows = [(names[place],) for place in frame["category"]]
        layout = replace(layout, most_columns=2 if len(names) in (2, 4) else 3)
        layout, frame["panel"], headings = with_panels(layout, [model.outcome.label], rows)
    plot = p9.ggplot(frame, p9.aes("expected", "observed", ymin="low", ymax="high"))
    plot += [
        p9.geom_abline(linetype="dashed", color="#777777", size=0.5),
        p9.geom_linerange(),
        p9.geom_point(size=2),
        parts.horizontal_scale(layout, bounded),
        parts.vertical_scale(layout, bounded),
        *layout.parts(scales="free"),
    ]
    kind = "population-averaged prediction" if model.random else "prediction"
    return plot, sentences(
        f"Each point is a set of observations with a similar {kind}. Error bars show "
        f"{numbers.level(result.level)} confidence intervals that treat "
        f"{'trials' if model.sample.trials else 'observations'} as independent"
        f"{' and imputed values as known' if model.sample.imputation else ''}. The points of "
        "a well-calibrated model lie near the dashed line.",
        headings,
    )
