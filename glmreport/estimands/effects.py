"""Everything that the prose on one predictor needs, computed before any of it is worded."""

from dataclasses import replace
from typing import Any

from glmreport.design.matrix import straight
from glmreport.errors import SpecificationError
from glmreport.estimands.checks import checks_of
from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.comparisons import Comparer
from glmreport.estimands.link_changes import link_changes
from glmreport.estimands.shape import Shape
from glmreport.estimands.view import View
from glmreport.results.effects import Effect, SecondDifference


def effect_of(view: View) -> Effect:
    if len(view.points) < 2:
        raise SpecificationError(f"The prose compares values of {view.focal!r}, so at needs two.")
    model, shape = view.model, Shape(view)
    effect = Effect(
        view.predictions,
        coefficients_of(model),
        tuple(link_changes(view)),
        shape.described,
        changes=(),
        checks=checks_of(model),
    )
    first, *_ = shape.described
    varying = [name for name in view.by if len(view.values[name]) > 1]
    if view.variable.discrete:
        return replace(
            effect,
            changes=tuple(shape.changes(own, *_extremes(shape, own)) for own in shape.described),
            second_differences=tuple(_moderation(shape, name, first) for name in varying),
        )
    jumps = model.design.jumps(view.focal)
    return replace(
        effect,
        changes=(shape.changes(first, view.points[0], view.points[-1]),),
        second_differences=tuple(shape.gap(name, first) for name in varying),
        extent=(shape.axis[0], shape.axis[-1]),
        courses=tuple(shape.course(g, own) for own, each in shape.described.items() for g in each),
        steepness=None if jumps else shape.steepness(shape.described[first][0], first),
        outer_turns=tuple(shape.outer_turns(first)),
        jumps=jumps,
        only_jumps=bool(view.variable.steps),
        enters_linearly=straight(model.design.columns, view.focal),
    )


def _extremes(comparer: Comparer, category: int) -> tuple[Any, Any]:
    """The lowest and the highest level, in the first group that is described."""
    order = comparer.table[comparer.described[category][0], :, category].argsort(kind="stable")
    return comparer.view.points[order[0]], comparer.view.points[order[-1]]


def _moderation(comparer: Comparer, name: str, category: int) -> SecondDifference:
    pair, groups = _extremes(comparer, category), comparer.furthest_apart(name, category)
    changes = (comparer.change(group, category, *pair) for group in groups)
    smaller, larger = sorted(changes, key=lambda change: abs(change.estimates.estimate))
    places = ((change.group, point) for change in (smaller, larger) for point in pair)
    second = comparer.view.difference(*places)[category]
    return SecondDifference(
        name,
        (larger.group, smaller.group),
        (larger.estimates, smaller.estimates),
        second,
        comparer.negligible(second.estimate),
        comparer.interacts(name),
    )
