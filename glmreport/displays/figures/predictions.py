"""The figure of probabilities, expected counts or means."""

from dataclasses import replace
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design.variables import Variable
from glmreport.displays.figures.estimates import Drawing, Split
from glmreport.estimands.grids import At
from glmreport.estimands.sample import cluster_name, trial_count
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.support import curve_span, values_in
from glmreport.estimands.targets import target_for
from glmreport.estimands.view import View
from glmreport.styles.wording import notes
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.quantity import category_name
from glmreport.styles.wording.sample import sample_size
from glmreport.styles.wording.values import SD, amount, group_noun, level, placed
from glmreport.typeset.english import sentences, series
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.numbers import counted
from glmreport.typeset.text import italic
from glmreport.uncertainty.estimates import Estimates

#: Rows whose curvature is computed for an average; a curve needs fewer than a printed number.
SUBSET = 100


def qoi_plot(
    model: Any,
    focal: str,
    by: Any = None,
    *,
    at: At = None,
    covariates: str = "typical",
    outcome: Any = None,
    group: Any = None,
) -> ApaFigure:
    """A figure of the quantity of interest along one predictor, within groups.

    It has lines with bands, or points with bars for a categorical predictor. A multilevel model's
    also has the curves of the median group and of groups 1 SD to each side, unless `group` is
    given. The parameters are those of `qoi_table`. The plot's data have the columns ``x``,
    ``series``, ``estimate``, ``conf_low`` and ``conf_high``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> qoi_plot(model, "x")
    <ApaFigure: Expected Number of y by x>
    """
    view = View.of(Scenario.of(model, covariates, outcome, group), focal, by, at)
    return figure_of(view, outcome, with_groups=group is None)


def splits(view: View, groups: list[Any], categories: list[Any]) -> list[Split]:
    """The `by` variables and then the outcome's category, for rows with these settings."""
    model = view.model
    found = [
        Split(
            model.label(name),
            [placed(model, name, g[name], view.values[name][g[name]]) for g in groups],
        )
        for name in view.by
    ]
    names = {key: category_name(view.scenario, key) for key in view.categories if key is not None}
    # The title names the outcome, so only a category that is a bare number needs it again.
    title = "" if all(name[:1].isalpha() for name in names.values()) else model.label(model.outcome)
    return [*found, Split(title, [names.get(key, "") for key in categories])]


def _curves(view: View, outcome: Any, with_groups: bool) -> dict[str, View]:
    """The view itself and, for a multilevel model, those of single groups."""
    if view.model.fitted.grouping is None or not with_groups or view.model.fitted.grouping.singular:
        return {"": view}
    places = {f"+1 {SD}": 1, "median": 0, f"−1 {SD}": -1}
    if view.model.family.kind == "continuous":  # whose median group is the population
        del places["median"]
    others = {
        name: replace(
            view, scenario=replace(view.scenario, target=target_for(view.model, outcome, sds))
        )
        for name, sds in places.items()
    }
    return {"population": view, **others}


def _observed(view: View, points: list[Any]) -> Any:
    """Which (group, point) to draw: a group's default curve stops where its data thin out."""
    design, shown = view.model.design, np.ones((len(view.groups), len(points)), dtype=bool)
    if view.variable.discrete or view.focal in view.chosen:
        return shown
    for row, group in zip(shown, view.groups, strict=True):
        levels = {name: value for name, value in group.items() if design.variables[name].discrete}
        tabled = (view.points[0] <= np.array(points)) & (np.array(points) <= view.points[-1])
        own = values_in(design, view.focal, levels) if levels else None
        if own is not None:
            low, high = curve_span(design, view.focal, own) if len(own) else (np.inf, -np.inf)
            row[:] = tabled | ((low <= np.array(points)) & (np.array(points) <= high))
    return shown


def _sizes(view: View, points: list[Any]) -> dict[Any, str]:
    """How many observations or trials each level has. A value of a number has no such count."""
    if not view.variable.discrete:
        return dict.fromkeys(points, "")
    trials = view.model.response.trials
    counts = (
        view.variable.counts
        if trials is None
        else pd.Series(trials).groupby(view.variable.values.to_numpy()).sum()
    )
    return {point: f" ({italic('n')} = {int(counts.get(point, 0)):,})" for point in points}


def _counted(view: View) -> str:
    """What n is, where it could be taken for something else."""
    model = view.model
    if not view.variable.discrete or not (view.by or trial_count(model) or cluster_name(model)):
        return ""
    unit = "trials" if trial_count(model) else "observations"
    return f"Each {italic('n')} is the number of {unit} at that level{' in all' * bool(view.by)}."


def left_out(variable: Variable, low: float, high: float) -> str:
    """Says so, if a curve that was to cover the data stops short of some."""
    beyond = int(((variable.numbers < low) | (variable.numbers > high)).sum())
    if not beyond:
        return ""
    ends = " to ".join(amount(end, variable) for end in variable.span)
    return (
        f"Curves stop where the data thin out. The model also includes "
        f"{counted(beyond, 'observation')} beyond them (full range: {ends})."
    )


def figure_of(view: View, outcome: Any = None, with_groups: bool = True) -> ApaFigure:
    model, variable, target = view.model, view.variable, view.scenario.target
    discrete = variable.discrete or len(view.points) == 1
    points = view.points if discrete else list(view.axis())
    quick = view if discrete else replace(view, scenario=replace(view.scenario, subset=SUBSET))
    curves = _curves(quick, outcome, with_groups)
    main, *others = (curve.along(points) for curve in curves.values())
    others = [
        replace(e, conf_low=e.conf_low * np.nan, conf_high=e.conf_high * np.nan) for e in others
    ]
    estimates = Estimates.join([main, *others]).map(np.ravel)
    kept = np.broadcast_to(
        _observed(view, points)[..., None], (len(curves), *main.estimate.shape)
    ).ravel()
    rows = compress(product(curves, view.groups, points, view.categories), kept)
    estimates = estimates[kept]
    names, groups, x, categories = map(list, zip(*rows, strict=True))
    *by, category = splits(view, groups, categories)
    if others:
        by.insert(0, Split(group_noun(model), names))
    if discrete:
        sizes = _sizes(view, points)
        x = [level(model, view.focal, point) + sizes[point] for point in x]

    quantity = notes.quantity_of(view)
    y_title = (
        "probability"
        if len(view.categories) > 1
        else quantity.bare()
        if others
        else quantity.full()
    )
    along = None if discrete else variable
    legend, panels = by[0] if by else None, [category, *by[1:]]
    drawing = Drawing(
        estimates, x, along, model.label(view.focal), y_title, legend, panels, target.is_probability
    )
    plot, marks = drawing.plot(from_zero=target.is_probability or model.family.kind == "count")
    single = (
        f"The other {'points' if discrete else 'curves'} are for a single {group_noun(model)} at "
        f"the stated place in the distribution of random effects, and have no intervals."
    )
    note = sentences(
        f"{sample_size(model)}.",
        notes.view_note(view, "Error bars show" if discrete else "Shaded bands show"),
        single * bool(others),
        marks,
        _counted(view),
        "" if discrete or view.focal in view.chosen else left_out(variable, min(x), max(x)),
        notes.beyond_data(view),
        notes.beyond_groups(view),
    )
    return build_figure(
        plot, title=notes.view_title(view), note=note, alt=_alt(view, main, discrete)
    )


def _alt(view: View, estimates: Estimates, discrete: bool) -> str:
    model, printer = view.model, Printer.for_predictions(view.scenario, view.table)
    kind = "Dot plot with error bars" if discrete else "Line graph with confidence bands"
    groups = f", by {series(map(model.label, view.by))}" if view.by else ""
    low, high = (printer.number(end(estimates.estimate)) for end in (np.min, np.max))
    return (
        f"{kind} of the {notes.quantity_of(view).full()} against "
        f"{model.label(view.focal)}{groups}. "
        f"The estimates range from {low} to {high}."
    )
