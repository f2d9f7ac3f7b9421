"""Exclusions, weights and missing values, which all the models share."""

from collections.abc import Iterator

from htmltools import Tag, TagChild, TagList, tags

from glmreport.app.edits import Edit
from glmreport.app.screens import controls as c
from glmreport.app.screens.controls import Shown

_PATH = ("choices", "sample")
_WEIGHTINGS = {
    "none": ("None", "Each row is one case."),
    "survey": ("A survey’s design", "Sampling weights, strata or clusters."),
    "frequency": ("Frequencies", "Each row stands for several cases."),
}
_WAYS = {
    False: ("Leave out incomplete rows", "The Method counts them."),
    True: ("Multiple imputation", "Keeps those rows, and takes longer."),
}


def screen(shown: Shown) -> TagChild:
    rows = (_exclusion(shown, at) for at in range(len(shown.state.choices.sample.exclusions)))
    add = c.button("+ Add an exclusion", Edit("add", (*_PATH, "exclusions"), {}), kind="link")
    hint = c.note("Rows to leave out of every model. The Method counts them, in this order.")
    return TagList(
        c.section("Exclusions", hint, *rows, *c.alerts(shown.problems("exclusions")), add),
        c.section("Weights", *_weights(shown), *c.alerts(shown.problems("weights"))),
        c.section("Missing values", *_missing(shown), *c.alerts(shown.problems("imputation"))),
    )


def _exclusion(shown: Shown, at: int) -> Tag:
    study, path = shown.study, (*_PATH, "exclusions", at)
    given = shown.state.choices.sample.exclusions[at]
    own, name = study.exclusion(given), f"Exclusion {at + 1}"
    variable = c.select(
        (*path, "variable"),
        shown.variables(study.columns, "Choose…"),
        own.variable,
        f"{name}: variable",
    )
    first = tags.div(
        variable, c.remover(Edit("drop", path), f"Remove exclusion {at + 1}"), class_="row"
    )
    if not own.variable:
        return tags.div(first, class_="box", id=c.key(path))
    column = study.columns[own.variable]
    ways = [
        (it, it if it.startswith("is") else f"is {it}") for it in study.comparisons(own.variable)
    ]
    comparison = c.select((*path, "comparison"), ways, own.comparison, f"{name}: comparison")
    kind = "number" if column.numbers else "text"
    value = c.text((*path, "value"), own.value, "Value", f"{name}: value", kind)
    if column.grouped and column.kind != "text":
        value = c.select((*path, "value"), c.levels(column, "Choose…"), own.value, f"{name}: value")
    second = tags.div(comparison, None if own.comparison == "missing" else value, class_="row")
    reason = c.field(
        "Reason, in the paper’s words", c.text((*path, "reason"), given.reason, own.reason)
    )
    waiting = (
        None
        if own.value is not None or own.comparison == "missing"
        else c.note("It applies once it has a value.")
    )
    return tags.div(first, second, waiting or reason, class_="box", id=c.key(path))


def _weights(shown: Shown) -> Iterator[Tag]:
    sample, columns = shown.state.choices.sample, shown.study.columns
    yield c.radios((*_PATH, "weighting"), "Weights", _WEIGHTINGS, sample.weighting)
    numbers = [name for name, own in columns.items() if own.kind == "number"]
    fields = {"weights": ("Column of weights", numbers)} if sample.weighting != "none" else {}
    if sample.weighting == "survey":
        fields |= {"strata": ("Strata", [*columns]), "psu": ("Clusters (PSUs)", [*columns])}
    for key, (label, names) in fields.items():
        yield c.field(
            label, c.select((*_PATH, key), shown.variables(names, "None"), getattr(sample, key))
        )


def _missing(shown: Shown) -> Iterator[Tag]:
    study, sample = shown.study, shown.state.choices.sample
    used = study.known(name for own in study.models for name in (own.outcome, *own.predictors))
    gaps = [f"{name} ({count:,})" for name in used if (count := study.columns[name].missing)]
    yield c.note(
        f"Missing in the models: {', '.join(gaps)}."
        if gaps
        else "The models’ variables are complete."
    )
    yield c.radios((*_PATH, "impute"), "Missing values", _WAYS, sample.impute)
    if sample.impute:
        usable = (own for own in study.columns.values() if own.kind in ("number", "categories"))
        others = [own for own in usable if own.name not in used]
        yield c.note(
            "Auxiliary variables help to predict the missing values, or why they are missing."
        )
        yield c.picker(
            shown, "Auxiliary variables", (*_PATH, "auxiliary"), others, sample.auxiliary
        )
