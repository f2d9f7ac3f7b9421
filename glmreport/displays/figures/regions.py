"""The figure of Johnson–Neyman regions."""

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.displays.figures.estimates import Drawing, Split
from glmreport.results.probing import Regions
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import probing as words
from glmreport.styles.wording.grid import beyond_data
from glmreport.styles.wording.methods import intervals, sample_note
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.figure import ApaFigure, build_figure


def regions_figure(result: Regions, style: Style = APA) -> ApaFigure:
    model, bands = result.model, result.bands
    owners = np.repeat(range(len(bands)), [len(band.points) for band in bands])
    rows = [[("", words.heading(result, p)), *words.labels(result, p)] for p in result.probes]
    panels = [
        Split(own[0][0], [capitalized(own[k][1]) for k in owners])
        for own in zip(*rows, strict=True)
    ]
    x_title, focal = model.label(result.axis.name), model.label(result.grid.focal)
    y_title = f"difference by {focal}" if result.probes[0].pair else f"slope of {focal}"
    if model.family.scale and not model.family.equations[0].name:
        y_title += f" ({model.family.scale} scale)"
    x = [point for band in bands for point in band.points]
    drawing = Drawing(result.estimates, x, result.axis, x_title, y_title, None, panels, False)
    plot, marks = drawing.plot(null=0)

    frame, lines, spans = pd.DataFrame(plot.data), [], []
    shaded: list[pd.DataFrame] = []
    for place, band in enumerate(bands):
        own = frame[owners == place]
        spans.append(own.head(1).assign(x=band.span[0], end=band.span[1], estimate=0))
        lines.append(own[own["x"].isin([region.low for region in band.regions[1:]])])
        for region in band.regions:
            inside = own["x"].between(region.low, region.high) & bool(region.sign)
            shaded.append(own[inside].assign(region=len(shaded)))
    dark, bounds = pd.concat(shaded), pd.concat(lines)
    if len(dark):
        plot += p9.geom_ribbon(p9.aes(group="region"), dark, alpha=0.35, color="none")
    if len(bounds):
        plot += p9.geom_vline(p9.aes(xintercept="x"), bounds, linetype="dashed", size=0.5)
    plot += p9.geom_segment(p9.aes(xend="end", yend=0), pd.concat(spans), size=1.8, color="#777777")

    note = sentences(
        sample_note(model),
        words.findings(result),
        words.definition(result),
        intervals(model, result.method, "Shading shows"),
        f"It is darker where the {words.noun(result)} is significant, with no adjustment for "
        "testing at many values."
        if len(dark)
        else "",
        "Dashed lines mark the bounds of the regions." if len(bounds) else "",
        "The thick gray line at 0 spans the data.",
        marks,
        beyond_data(result),
    )
    alt = f"Line graph with a confidence band of the {y_title} against {x_title}."
    return build_figure(plot, title=style.title(words.title(result)), note=note, alt=alt)
