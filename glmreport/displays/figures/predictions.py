"""The figure of probabilities, expected counts or means."""

from itertools import compress, product
from typing import Any

import numpy as np

from glmreport.displays.figures.estimates import Drawing, Split
from glmreport.results.estimates import Estimates
from glmreport.results.model import Summary
from glmreport.results.predictions import Axis, Curves, OnGrid
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import grid as notes
from glmreport.styles.wording.clusters import group_noun
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import bare_name, category_name, full_name
from glmreport.styles.wording.values import SD, placed
from glmreport.typeset.english import sentences, series
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.numbers import counted, whole
from glmreport.typeset.text import italic

_SINGLE_GROUPS = {1.0: f"+1 {SD}", 0.0: "median", -1.0: f"−1 {SD}"}


def splits(result: OnGrid, groups: list[Any], categories: list[Any]) -> list[Split]:
    """The variables that define these groups, and then the outcome's category, for each row."""
    model, quantity = result.model, result.quantity
    found = [Split(model.label(n), [placed(result, n, g[n]) for g in groups]) for n in groups[0]]
    names = {key: category_name(model, quantity, key) for key in quantity.categories or ()}
    # The title names the outcome, so only a category that is a bare number needs it again.
    title = "" if all(name[:1].isalpha() for name in names.values()) else model.outcome.label
    return [*found, Split(title, [names.get(key, "") for key in categories])]


def left_out(model: Summary, axis: Axis | None) -> str:
    """Says so, if a curve that was to cover the data stops short of some."""
    if axis is None or not axis.left_out or (spread := model[axis.name].spread) is None:
        return ""
    ends = " to ".join(map(model[axis.name].amount, (spread.low, spread.high)))
    return (
        f"Curves stop where the data thin out. The model also includes "
        f"{counted(axis.left_out, 'observation')} beyond them (full range: {ends})."
    )


def predictions_figure(curves: Curves, style: Style = APA) -> ApaFigure:
    table, axis, singles = curves.table, curves.axis, curves.single_groups
    model, quantity, focal = table.model, table.quantity, table.model[table.grid.focal]
    unknown = curves.estimates.estimate * np.nan
    others = [Estimates(own, unknown, unknown, unknown, unknown) for own in singles.values()]
    names = ["population", *(_SINGLE_GROUPS[sds] for sds in singles)]
    kept = np.broadcast_to(curves.drawn[..., None], (len(names), *unknown.shape)).ravel()
    rows = compress(product(names, table.grid.groups, curves.points, quantity.keys), kept)
    names, groups, x, categories = map(list, zip(*rows, strict=True))
    *by, category = splits(table, groups, categories)
    if others:
        by.insert(0, Split(group_noun(model), names))
    if axis is None:
        sizes = {point: f" ({italic('n')} = {whole(size)})" for point, size in curves.sizes.items()}
        x = [focal.level(point) + sizes.get(point, "") for point in x]

    y_title = (bare_name if others else full_name)(model, quantity)
    drawing = Drawing(
        Estimates.join([curves.estimates, *others]).map(np.ravel)[kept],
        x,
        axis,
        focal.label,
        "probability" if len(quantity.keys) > 1 else y_title,
        by[0] if by else None,
        [category, *by[1:]],
        quantity.is_probability,
        style.leading_zero,
    )
    plot, marks = drawing.plot(from_zero=quantity.is_probability or model.family.counts)
    single = (
        f"The other {'curves' if axis else 'points'} are for a single {group_noun(model)} at "
        f"the stated place in the distribution of random effects, and have no intervals."
    )
    note = sentences(
        sample_note(model),
        notes.estimates_note(table, "Shaded bands show" if axis else "Error bars show"),
        single if others else "",
        marks,
        _counted(curves),
        left_out(model, axis),
        notes.beyond_data(table),
        notes.beyond_groups(table),
    )
    title = style.title(notes.predictions_title(table))
    return build_figure(plot, title=title, note=note, alt=_alt(curves, style))


def _counted(curves: Curves) -> str:
    """What n is, where it could be taken for something else."""
    sample, by = curves.table.model.sample, curves.table.grid.by
    if not curves.sizes or not (by or sample.trials or sample.clusters):
        return ""
    unit = "trials" if sample.trials else "observations"
    return f"Each {italic('n')} is the number of {unit} at that level{' in all' if by else ''}."


def _alt(curves: Curves, style: Style) -> str:
    table, printer = curves.table, Printer.for_predictions(curves.table, style)
    model, grid = table.model, table.grid
    kind = "Line graph with confidence bands" if curves.axis else "Dot plot with error bars"
    groups = f", by {series(map(model.label, grid.by))}" if grid.by else ""
    low, high = (printer.number(end(curves.estimates.estimate)) for end in (np.min, np.max))
    return (
        f"{kind} of the {full_name(model, table.quantity)} against "
        f"{model.label(grid.focal)}{groups}. The estimates range from {low} to {high}."
    )
