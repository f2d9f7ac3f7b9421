"""The figure of differences or ratios."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from glmreport.displays.figures.estimates import Drawing, Split
from glmreport.displays.figures.predictions import SUBSET, left_out, splits
from glmreport.estimands.grids import At
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.support import curve_span
from glmreport.estimands.view import View
from glmreport.styles.wording import contrasts as words
from glmreport.styles.wording import notes
from glmreport.styles.wording.sample import sample_size
from glmreport.typeset.english import sentences
from glmreport.typeset.figure import ApaFigure, build_figure


def contrast_plot(
    model: Any,
    variable: str,
    by: Any = None,
    *,
    values: Any = None,
    at: At = None,
    covariates: str = "typical",
    scale: str = "difference",
    outcome: Any = None,
    group: Any = None,
) -> ApaFigure:
    """A figure of how the quantity of interest differs between values of one variable.

    The contrast is drawn along the first continuous variable in `by`. Without one, a continuous
    variable's step is drawn along that variable itself, and other contrasts are points with bars.
    The parameters are those of `contrast_table`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> contrast_plot(model, "x")
    <ApaFigure: Differences in the Expected Number of y by x>
    """
    scenario = replace(Scenario.of(model, covariates, outcome, group), subset=SUBSET)
    view, comparison = View.of(scenario, variable, by, at).comparing(values, None)
    model, design, step = view.model, view.model.design, comparison.step
    along = next((name for name in view.by if not design.variables[name].discrete), None)
    others = replace(view, by=tuple(name for name in view.by if name != along))
    stepping = along is None and step is not None
    points: list[Any] = [None]
    trimmed = ""
    if along is not None:
        points = list(replace(view, focal=along).axis())
        if along not in view.chosen:
            trimmed = left_out(design.variables[along], points[0], points[-1])
    elif step is not None:
        low, high = curve_span(design, variable)
        points = list(np.linspace(low, max(high - step, (low + high) / 2), 41))
        trimmed = left_out(view.variable, low, high)

    if stepping and step is not None:
        moving = replace(comparison, pairs=[(point, point + step) for point in points], step=None)
        found = moving.estimate(scenario, view.grid(others.groups), scale)
    else:
        settings = [
            g | ({along: point} if along else {}) for g in others.groups for point in points
        ]
        found = comparison.estimate(scenario, view.grid(settings), scale)
    labels = [words.pair_label(view, comparison, pair) for pair in comparison.pairs]
    rows = product(others.groups, points, labels, view.categories)
    groups, x, pairs, categories = map(list, zip(*rows, strict=True))
    *split, category = splits(others, groups, categories)
    axis = variable if stepping else along
    if axis and len(labels) > 1:
        split.insert(0, Split(model.label(variable), pairs))

    noun, quantity = words.contrast_noun(view, comparison, scale), notes.quantity_of(view)
    y_title = f"difference in {quantity.short}" if scale == "difference" else noun
    only = f" ({model.label(variable)}: {labels[0]})" if axis and len(labels) == 1 else ""
    drawing = Drawing(
        found.map(np.ravel),
        x if axis else pairs,
        design.variables[axis] if axis else None,
        model.label(axis or variable),
        y_title + only,
        split[0] if split else None,
        [category, *split[1:]],
        scenario.target.is_probability and scale == "difference",
    )
    plot, marks = drawing.plot(null=int(scale == "ratio"))
    note = sentences(
        f"{sample_size(model)}.",
        words.definition(view, comparison, scale, from_mean=not stepping),
        notes.view_note(view, "Shaded bands show" if axis else "Error bars show"),
        "The gray line marks no difference.",
        marks,
        trimmed,
        notes.beyond_data(view),
    )
    kind = "Line graph with confidence bands" if axis else "Dot plot with error bars"
    alt = f"{kind} of the {y_title}{only} against {model.label(axis or variable)}."
    return build_figure(
        plot, title=words.contrast_title(view, comparison, scale), note=note, alt=alt
    )
