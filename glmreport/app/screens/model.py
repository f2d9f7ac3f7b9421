"""The outcome, the kind of model, and its terms."""

import re
from collections.abc import Iterator

from htmltools import Tag, TagChild, TagList, tags

from glmreport.app.choices import Model
from glmreport.app.edits import Edit, Path
from glmreport.app.offers import takes_exposure
from glmreport.app.screens import controls as c
from glmreport.app.screens.controls import Shown
from glmreport.manuscript.outline import are_bare

_MOST_CODES = 6
_SHAPES = {"line": "Straight", "quadratic": "Quadratic", "spline": "Spline", "log": "Logarithm"}


def screen(shown: Shown) -> TagChild:
    study, place = shown.study, shown.state.model
    given, model = shown.state.choices.models[place], study.models[place]
    path = ("choices", "models", place)
    usable = [name for name, own in study.columns.items() if own.kind != "date"]
    outcome = c.select(
        (*path, "outcome"), shown.variables(usable, "Choose…"), model.outcome, "Outcome"
    )
    parts: list[TagChild] = [chooser(shown, editable=True)]
    parts.append(
        c.section(
            "Outcome", outcome, *_alerts(shown, model.outcome or ""), *_families(shown, path, model)
        )
    )
    if model.family:
        others = [study.columns[name] for name in usable if name != model.outcome]
        picker = c.picker(
            shown, "Choose predictors", (*path, "predictors"), others, model.predictors
        )
        rows = tags.div(*_predictors(shown, path, model), *_alerts(shown, None), id="predictors")
        parts.append(c.section("Predictors", picker, rows))
    if model.family and model.predictors:
        parts.append(c.section("Interactions", *_interactions(shown, path, given, model)))
        parts.append(c.section("Grouped rows", *_groups(shown, path, given, model)))
    return TagList(*parts)


def chooser(shown: Shown, editable: bool = False) -> TagChild:
    """The models that are kept, with the one on the screen marked."""
    place, models, path = shown.state.model, shown.study.models, ("choices", "models")
    chips = [
        c.button(
            own.name,
            Edit("set", ("view", "model"), at),
            kind="chip failed" if any(it.stops for it in shown.problems(at)) else "chip",
            aria_pressed=str(at == place).lower(),
            id=f"model-{at}",
        )
        for at, own in enumerate(models)
    ]
    if not editable:
        return tags.div(*chips, class_="chips") if len(models) > 1 else None
    given = shown.state.choices.models[place]
    copy = Edit("add", path, given.model_dump(mode="json") | {"name": ""})
    add = c.button("+ Add a model", copy, Edit("set", ("view", "model"), len(models)), kind="link")
    name = c.text((*path, place, "name"), given.name, models[place].name, "Name of this model")
    delete = c.button("Delete", Edit("drop", (*path, place)), label="Delete this model")
    naming = tags.div(name, delete, class_="row", id="naming") if len(models) > 1 else None
    return TagList(tags.div(*chips, add, class_="chips"), naming)


def _alerts(shown: Shown, variable: str | None) -> Iterator[Tag]:
    """The problems whose cause is this variable; with None, those that name none."""
    model = shown.study.models[shown.state.model]
    groups = [group.variable for group in model.groups]
    beside = dict.fromkeys([model.exposure, model.trials, model.outcome], model.outcome)
    beside |= dict.fromkeys(groups, groups[0] if groups else None)
    beside |= {name: name for name in model.predictors if name not in groups}
    for own in shown.problems(shown.state.model, "imputation"):
        named = [name for name in own.variables if name in beside]
        if own.place == "imputation" and not named:
            continue
        usual = groups[0] if groups and re.search("[Rr]andom effect|singular", own.text) else None
        if (beside[named[0]] if named else usual) == variable:
            looked_at = named[:1] if own.stops and not own.fixes else ()
            yield from c.alerts([own], *(_edit_link(f"Look at “{n}”", n) for n in looked_at))


def _edit_link(words: str, name: str) -> Tag:
    edits = c.go("data"), Edit("set", ("view", "variable"), name)
    return c.button(words, *edits, kind="link", id=c.key("edit", words, name))


def _families(shown: Shown, path: Path, model: Model) -> Iterator[TagChild]:
    if not model.outcome:
        yield c.note("The variable that you want to explain.")
        return
    study, column = shown.study, shown.study.columns[model.outcome]
    if not (offers := study.offers(model)):
        fault = (
            f"It is text, with {column.distinct:,} values."
            if column.distinct > 1
            else "It does not vary."
        )
        yield tags.div(
            tags.p(f"No model suits it. {fault}"),
            _edit_link("Look at its values", column.name),
            class_="alert error",
            role="alert",
        )
        return
    options = {own.family: (own.title, own.reason) for own in offers}
    yield c.radios((*path, "family"), "Kind of model", options, model.family)
    if model.family == "ordinal" and column.kind == "categories":
        order = " < ".join(own.words or str(own.value) for own in column.levels)
        yield c.note(f"From low to high: {order}. ", _edit_link("Change the order", column.name))
    if column.distinct == 2 and not model.trials:
        yield c.field(
            "Event", c.select((*path, "event"), c.levels(column, "Automatic"), model.event)
        )
    amounts = [n for n, own in study.columns.items() if own.kind == "number" and n != model.outcome]
    if takes_exposure(model.family):
        none = "None: all were at risk equally"
        yield c.field(
            "Exposure",
            c.select((*path, "exposure"), shown.variables(amounts, none), model.exposure),
        )
    if study.takes_trials(model.outcome):
        none = "None: it has no fixed maximum"
        yield c.field(
            "Number of tries",
            c.select((*path, "trials"), shown.variables(amounts, none), model.trials),
        )


def _predictors(shown: Shown, path: Path, model: Model) -> Iterator[Tag]:
    for name in model.predictors:
        column, shape = shown.study.columns[name], model.shapes.get(name, "line")
        how: TagChild = tags.small(f"{column.distinct:,} groups")
        if shapes := [(own, _SHAPES[own]) for own in shown.study.shapes(name)]:
            how = c.select((*path, "shapes", name), shapes, shape, f"Shape of {name}")
        elif column.levels and are_bare(own.words or own.value for own in column.levels):
            how = _edit_link("Name its groups", name)
        remove = c.remover(Edit("remove", (*path, "predictors"), name), f"Remove {name}")
        title = tags.span(shown.name(name), title=shown.name(name))
        yield tags.div(title, how, remove, class_="row term", id=c.key("term", name))
        if shapes and column.distinct <= _MOST_CODES and column.numbers and column.numbers.whole:
            edit = Edit("set", ("choices", "variables", name, "kind"), "categories")
            recode = c.button("Treat them as categories", edit, kind="link")
            yield c.note(f"Are its {column.distinct} values only codes? ", recode)
        if all(name != group.variable for group in model.groups):
            yield from _alerts(shown, name)


def _interactions(shown: Shown, path: Path, given: Model, model: Model) -> Iterator[TagChild]:
    path, names = (*path, "interactions"), [(name, name) for name in model.predictors]
    for at, product in enumerate(given.interactions):
        menus = [
            c.select(
                (*path, at, k),
                [(None, "–"), *names],
                name,
                f"Interaction {at + 1}, variable {k + 1}",
            )
            for k, name in enumerate(product)
        ]
        remove = c.remover(Edit("drop", (*path, at)), f"Remove interaction {at + 1}")
        yield tags.div(menus[0], "×", menus[1], "×", menus[2], remove, class_="row")
    if len(names) < 2:
        yield c.note("An interaction needs two predictors.")
        return
    other = next(filter(None, (*model.by, *(n for n in model.predictors if n != model.focal))))
    first = [model.focal, None if given.interactions else other, None]
    yield c.button("+ Add an interaction", Edit("add", path, first), kind="link")


def _groups(shown: Shown, path: Path, given: Model, model: Model) -> Iterator[TagChild]:
    repeated = (n for n, own in shown.study.columns.items() if 2 < own.distinct < own.present)
    names = shown.variables((name for name in repeated if name != model.outcome), "Choose…")
    slopes = [(None, "None"), *((name, name) for name in model.predictors)]
    for at, group in enumerate(given.groups):
        own = (*path, "groups", at)
        menu = c.select((*own, "variable"), names, group.variable, f"Grouping {at + 1}")
        row = tags.div(
            menu, c.remover(Edit("drop", own), f"Remove grouping {at + 1}"), class_="row"
        )
        nested = c.check((*own, "nested"), group.nested, "Nested in the grouping above")
        slope = c.field(
            "Slope that varies between them", c.select((*own, "slope"), slopes, group.slope)
        )
        more = (
            [nested if at else None, None if model.clustered else slope] if group.variable else []
        )
        yield tags.div(row, *more, class_="box", id=c.key(own))
    if model.groups:
        yield from _alerts(shown, model.groups[0].variable)
    if len(model.groups) == 1:
        ways = {
            False: ("Random effects", "A multilevel model."),
            True: ("Clustered intervals", "The same model, allowing for the groups."),
        }
        yield c.radios((*path, "clustered"), "How the groups enter", ways, model.clustered)
    if not given.groups:
        yield c.note("For repeated measures, or people within schools or clinics.")
    yield c.button("+ Add a grouping", Edit("add", (*path, "groups"), {}), kind="link")
