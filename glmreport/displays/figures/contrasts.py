"""The figure of differences or ratios."""

from dataclasses import replace
from itertools import product

from glmreport.displays.figures.estimates import Drawing, Split
from glmreport.displays.figures.predictions import left_out, splits
from glmreport.results.predictions import Contrasts
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import contrasts as words
from glmreport.styles.wording.grid import beyond_data, estimates_note
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import short_name
from glmreport.typeset.english import sentences
from glmreport.typeset.figure import ApaFigure, build_figure


def contrasts_figure(result: Contrasts, style: Style = APA) -> ApaFigure:
    model, grid, axis = result.model, result.grid, result.axis
    focal, is_ratio = model.label(grid.focal), result.comparison.scale == "ratio"
    others = replace(grid, by=tuple(name for name in grid.by if not axis or name != axis.name))
    labels = [words.pair_label(result, pair) for pair in result.comparison.pairs]
    rows = product(others.groups, result.points, labels, result.quantity.keys)
    groups, x, pairs, categories = map(list, zip(*rows, strict=True))
    *split, category = splits(result, groups, categories)
    x_title, y_title = model.label(axis.name) if axis else focal, words.contrast_noun(result)
    if not is_ratio:
        y_title += f" in {short_name(model, result.quantity)}"
    if axis and len(labels) > 1:
        split.insert(0, Split(focal, pairs))
    elif axis:
        y_title += f" ({focal}: {labels[0]})"

    drawing = Drawing(
        result.estimates,
        x if axis else pairs,
        axis,
        x_title,
        y_title,
        split[0] if split else None,
        [category, *split[1:]],
        result.quantity.is_probability and not is_ratio,
        style.leading_zero,
    )
    plot, marks = drawing.plot(null=int(is_ratio))
    note = sentences(
        sample_note(model),
        words.definition(result),
        estimates_note(result, "Shaded bands show" if axis else "Error bars show"),
        "The gray line marks no difference.",
        marks,
        left_out(model, axis),
        beyond_data(result),
    )
    kind = "Line graph with confidence bands" if axis else "Dot plot with error bars"
    title, alt = words.contrast_title(result), f"{kind} of the {y_title} against {x_title}."
    return build_figure(plot, title=style.title(title), note=note, alt=alt)
