"""The table of a view's estimates under other interval methods and covariate settings."""

import warnings
from dataclasses import replace
from itertools import product

from glmreport.displays.tables.predictions import outside_note, value_labels
from glmreport.errors import GlmReportError, GlmReportWarning
from glmreport.estimands.view import View
from glmreport.fitting.wrap import wrap
from glmreport.model import Model
from glmreport.styles.wording import notes
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.quantity import category_name
from glmreport.styles.wording.sample import sample_size
from glmreport.styles.wording.values import condition
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, sentences, title_case
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import superscript

_HEADINGS = {"bootstrap": "Bootstrap", "simulation": "Simulation", "delta": "Delta method"}
_IMPOSSIBLE = f"{notes.IMPOSSIBLE} The model predicts a value that is not possible."


def other_methods(model: Model) -> dict[str, Model]:
    """The model under each other interval method that is possible, by that method's heading."""
    found = {}
    for method, heading in _HEADINGS.items():
        costly = model.inference.reason in ("many rows", "many parameters")
        if method == "bootstrap" and (
            model.fitted.grouping or costly or method == model.inference.method
        ):
            continue
        try:
            other = wrap(model, ci=method)
            with warnings.catch_warnings(action="ignore", category=GlmReportWarning):
                other.inference  # noqa: B018  (the note counts any failed resamples)
        except GlmReportError:
            continue
        if notes.method(other) != notes.method(model):
            found[heading] = other
    return found


def _alternatives(view: View, methods: dict[str, Model]) -> dict[str, View]:
    """The view as it was reported, under the other methods, and held otherwise."""
    found = {"As reported": view}
    for heading, other in methods.items():
        found[heading] = replace(view, scenario=replace(view.scenario, model=other))
    if view.held:
        covariates = "observed" if view.scenario.covariates == "typical" else "typical"
        scenario = replace(view.scenario, covariates=covariates)
        found["Averaged" if covariates == "observed" else "At typical values"] = replace(
            view, scenario=scenario
        )
    return found


def _marks(unobserved: bool, impossible: bool) -> str:
    marks = {notes.OUTSIDE: unobserved, notes.IMPOSSIBLE: impossible}
    return superscript(",").join(mark for mark, applies in marks.items() if applies)


def sensitivity_table(view: View, methods: dict[str, Model]) -> ApaTable:
    """`methods` come from `other_methods`, so that a model's tables share their draws."""
    model, printer = view.model, Printer.for_predictions(view.scenario, view.table)
    cells = list(
        product(range(len(view.groups)), range(len(view.categories)), range(len(view.points)))
    )
    columns, explained, impossible = [], [], False
    for heading, other in _alternatives(view, methods).items():
        same = other.scenario.covariates == view.scenario.covariates
        beyond = other.impossible
        impossible |= bool(beyond.any())
        values = [
            printer.cell(other.table[g, point, c])
            + _marks(view.unobserved[g, point], beyond[g, point, c])
            for g, c, point in cells
        ]
        columns.append(Column(heading.lower().replace(" ", "_"), heading, values))
        held = notes.covariates(other.scenario, other.held, other.fixed)
        detail = f"intervals are {notes.method(other.model)}" if same else f"estimates {held}"
        explained.append(f"{heading}: {detail}.")

    def heading_of(group: int, category: int) -> str:
        parts = [condition(model, view.groups[group])] if view.by else []
        if len(view.categories) > 1:
            name = category_name(view.scenario, view.categories[category])
            parts.append(f"{model.label(model.outcome)}: {name}")
        return capitalized("; ".join(parts)) if parts else ""

    stubs = value_labels(view, view.focal)
    held = notes.covariates(view.scenario, view.held, view.fixed)
    note = sentences(
        f"{sample_size(model)}.",
        f"Values in brackets are {numbers.level(model.settings.level)} confidence intervals.",
        *explained,
        held and f"Otherwise, estimates {held}.",
        notes.which_group(view.scenario),
    )
    return build_table(
        capitalized(model.label(view.focal)),
        [stubs[point] for *_, point in cells],
        columns,
        title=f"{notes.view_title(view)} {title_case('under other methods')}",
        notes=[
            note,
            *outside_note(view, bool(view.unobserved.any())),
            *([_IMPOSSIBLE] if impossible else []),
        ],
        groups=[heading_of(group, category) for group, category, _ in cells],
    )
