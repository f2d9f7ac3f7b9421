"""Which predictor the results follow, and where the others are held."""

import math

from htmltools import Tag, TagChild, TagList, tags

from glmreport.app.choices import Model
from glmreport.app.edits import Edit, Path
from glmreport.app.screens import controls as c
from glmreport.app.screens.controls import Shown
from glmreport.app.screens.model import chooser

_WAYS = {
    "observed": ("Averaged", "Over the sample’s own values."),
    "typical": ("Typical", "At their mean or commonest level."),
}


def screen(shown: Shown) -> TagChild:
    place = shown.state.model
    given, model = shown.state.choices.models[place], shown.study.models[place]
    if not model.focal:
        back = c.button("Choose a model", c.go("model"), kind="link")
        return TagList(
            chooser(shown), c.section("Predictions", c.note("These need a model."), back)
        )
    path, others = ("choices", "models", place), [n for n in model.predictors if n != model.focal]
    focal = c.select((*path, "focal"), shown.variables(model.predictors), model.focal)
    fields = [c.field("Main predictor", focal)]
    if not shown.study.columns[model.focal].grouped:
        points = c.numbers(
            (*path, "points"), model.points, "Automatic, or such as 20, 40, 60", "any"
        )
        fields.append(c.field("Its values to compare", points))
    for at, label in enumerate(["Separately by", "And by"][: len(others)]):
        chosen = given.by[at] if given.by[at] in others else None
        if not at or any(model.by):
            fields.append(
                c.field(label, c.select((*path, "by", at), shown.variables(others, "None"), chosen))
            )
    alerts = c.alerts(own for own in shown.problems(place) if own.stops)
    parts = [chooser(shown), c.section("What the results follow", *fields, *alerts)]
    if held := [_held(shown, path, model, name) for name in others if name not in model.by]:
        ways = c.radios((*path, "covariates"), "The other variables", _WAYS, model.covariates)
        hint = c.note("Move one to hold it at a value of your own.")
        parts.append(c.section("The other variables", ways, hint, *held))
    return TagList(*parts)


def _held(shown: Shown, path: Path, model: Model, name: str) -> Tag:
    column, path, value = shown.study.columns[name], (*path, "held", name), model.held.get(name)
    usual, numbers = _WAYS[model.covariates][0], column.numbers
    if column.grouped or not numbers:
        return c.field(shown.name(name), c.select(path, c.levels(column, usual), value))
    digits = 2 - math.ceil(math.log10(numbers.high - numbers.low))
    digits = min(digits, 0) if numbers.whole else digits
    step = round(10.0**-digits, max(digits, 0))
    low = round(math.ceil(round(numbers.low / step, 6)) * step, digits)
    at = round(numbers.mean, digits) if value is None else float(value)
    slider = c.slider(path, at, low, numbers.high, step)
    reset = c.button("Reset", Edit("set", path, None), kind="link", label=f"Reset {name}")
    return tags.div(
        tags.div(
            tags.label(shown.name(name), {"for": slider.attrs["id"]}),
            tags.output(usual if value is None else c.figure(at)),
            None if value is None else reset,
            class_="row",
        ),
        slider,
        class_="field held" if value is None else "field held moved",
        id=c.key("held", name),
    )
