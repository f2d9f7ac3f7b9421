"""How a predictor moves each of a model's linear predictors, at typical values of the others."""

from collections.abc import Iterator
from typing import Any

from glmreport.design.matrix import Column, straight
from glmreport.estimands.view import View
from glmreport.families.family import Block
from glmreport.families.links import DIFFERENCE
from glmreport.results.effects import LinkChange
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Setting


def link_changes(view: View) -> Iterator[LinkChange]:
    design, family = view.model.design, view.model.family
    for block, equation in zip(
        family.blocks(design.fitted_rows), family.facts.equations, strict=True
    ):
        columns = [c for c in design.parts[block.part] if view.focal in c.variables]
        names = dict.fromkeys(n for c in columns for n in c.variables if n != view.focal)
        varied = [name for name in view.by if name in names]
        others = tuple(name for name in names if name not in view.by)
        groups: dict[tuple[Any, ...], Setting] = {}
        for group in view.groups if columns else ():
            groups.setdefault(tuple(group[name] for name in varied), group)
        for group in groups.values():
            for start, end, each_unit in _pairs(view, columns):
                yield LinkChange(
                    equation,
                    _change(view, block, group, start, end),
                    {name: group[name] for name in varied},
                    None if each_unit else (start, end),
                    others,
                )


def _change(view: View, block: Block, group: Setting, start: Any, end: Any) -> Estimates:
    grids = (view.frame([group | {view.focal: value}]) for value in (start, end))
    before, after = (view.scenario.typical_rows(grid).matrices[block.part][0] for grid in grids)
    change = view.model.inference.evaluate(
        lambda at: at.values[:, block.positions] @ (after - before)
    )
    return change.summary(DIFFERENCE).map(float)


def _pairs(view: View, columns: list[Column]) -> list[tuple[Any, Any, bool]]:
    variable, points = view.variable, view.points
    if variable.discrete:
        base = view.model.design.reference(view.focal)
        base = base if base in points else points[0]
        return [(base, point, False) for point in points if point != base]
    # A unit says nothing if it is wider than the data, or too small a part of them to notice.
    low, high = variable.span
    if straight(columns, view.focal) and high - low >= 1 and variable.sd <= 100:
        return [(low, low + 1, True)]
    # With no link, this contrast is the difference in predictions that the prose gives anyway.
    return [(points[0], points[-1], False)] if view.model.family.facts.scale else []
