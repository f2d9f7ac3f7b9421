"""The table of probabilities, expected counts or means."""

from collections.abc import Callable
from itertools import product
from typing import Any

from glmreport.estimands.grids import At
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.view import View
from glmreport.styles.wording import notes
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.quantity import category_name
from glmreport.styles.wording.sample import sample_size
from glmreport.styles.wording.values import placed
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import superscript

_MOST_COLUMNS = 7
_CATEGORY = None  # the outcome's axis, beside the variables'


def qoi_table(
    model: Any,
    focal: str,
    by: Any = None,
    *,
    at: At = None,
    covariates: str = "typical",
    outcome: Any = None,
    group: Any = None,
) -> ApaTable:
    """A table of the quantity of interest at values of one predictor, within groups.

    Parameters
    ----------
    model, covariates, outcome, group
        As for `predictions`.
    focal, by
        The predictor, and one or two variables that define groups.
    at
        Values to show of `focal` and `by`, and one value at which to hold any other variable. By
        default, levels are shown, or the mean and 1 SD to each side.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> table = qoi_table(gr.fit("y ~ t", data, "logistic", trials="n"), "t")
    >>> print("\\n".join(repr(table).splitlines()[1:4]))
    t  Probability  95% CI
    0  .20          [.05, .54]
    1  .60          [.30, .84]
    """
    return table_of(View.of(Scenario.of(model, covariates, outcome, group), focal, by, at))


def value_labels(view: View, name: str) -> list[str]:
    """A variable's values, with a mark on any that lies outside the data."""
    variable = view.model.design.variables[name]
    return [
        capitalized(placed(view.model, name, value, place))
        + notes.OUTSIDE * variable.outside(value)
        for value, place in view.values[name].items()
    ]


def outside_note(view: View, in_group: bool = False) -> list[str]:
    outside = any(
        notes.OUTSIDE in text for name in view.values for text in value_labels(view, name)
    )
    whose = " for that group" * in_group
    return [f"{notes.OUTSIDE} Outside the range of the data{whose}."] * (outside or in_group)


def _arrangement(sizes: dict[Any, int], view: View) -> tuple[Any, list[Any], list[Any]]:
    """Which axis runs down the rows, which (if any) across, and which make row groups."""
    down: Any = view.focal
    across: list[Any] = [axis for axis in view.by[:1] if sizes[axis] <= _MOST_COLUMNS]
    if _CATEGORY in sizes:
        shorter, down = sorted([view.focal, _CATEGORY], key=sizes.__getitem__)
        across = [shorter] if sizes[shorter] <= _MOST_COLUMNS else []
    return down, across, [axis for axis in reversed(sizes) if axis not in (down, *across)]


def table_of(view: View) -> ApaTable:
    model = view.model
    labels: dict[Any, list[str]] = {name: value_labels(view, name) for name in view.values}
    if len(view.categories) > 1:
        labels[_CATEGORY] = [capitalized(category_name(view.scenario, c)) for c in view.categories]
    names = {
        axis: capitalized(model.label(model.outcome if axis is None else axis)) for axis in labels
    }
    sizes = {axis: len(own) for axis, own in labels.items()}
    down, across, grouping = _arrangement(sizes, view)
    rows = [
        dict(zip([*grouping, down], places, strict=True))
        for places in product(*(range(sizes[axis]) for axis in [*grouping, down]))
    ]
    printer = Printer.for_predictions(view.scenario, view.table)
    impossible = view.impossible

    def cells(show: Callable[[Any], Any], marked: bool, **place: Any) -> list[Any]:
        found = []
        for row in rows:
            at = row | dict(zip(across, place.values(), strict=True))
            group = sum(
                at[name] * (sizes[view.by[0]] if k else 1) for k, name in enumerate(view.by)
            )
            key = group, at[view.focal], at.get(_CATEGORY, 0)
            text = show(view.table[key])
            marks = [notes.OUTSIDE] * int(view.unobserved[key[:2]]) + [notes.IMPOSSIBLE] * int(
                impossible[key]
            )
            found.append(text + superscript(",").join(marks) if marked else text)
        return found

    if across:
        columns = [
            Column(
                f"estimate_{k + 1}", label, cells(printer.cell, True, column=k), names[across[0]]
            )
            for k, label in enumerate(labels[across[0]])
        ]
    else:
        noun, values = notes.quantity_of(view).noun, cells(lambda cell: cell.estimate, False)
        columns = [
            Column("estimate", capitalized(noun), values, format=printer.estimate),
            Column("interval", printer.heading, cells(printer.interval, True), align="center"),
        ]
    note = sentences(
        f"{sample_size(model)}.",
        notes.view_note(view, "Values in brackets are"),
        notes.beyond_data(view)
        if any(model.design.variables[n].outside(v) for n, v in view.fixed.items())
        else "",
        "" if across else f"{notes.CI}.",
    )
    beyond = f"{notes.IMPOSSIBLE} The model predicts a value that is not possible."
    return build_table(
        names[down],
        [labels[down][row[down]] for row in rows],
        columns,
        title=notes.view_title(view),
        notes=[
            note,
            *outside_note(view, bool(view.unobserved.any())),
            *[beyond] * bool(impossible.any()),
        ],
        groups=["; ".join(f"{names[a]}: {labels[a][row[a]]}" for a in grouping) for row in rows],
    )
