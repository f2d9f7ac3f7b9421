"""Tests of how a view's predictor moves the model's linear predictors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.estimands.adjustments import tukey
from glmreport.estimands.contrasts import statistics
from glmreport.estimands.grids import crossed
from glmreport.estimands.hypotheses import given, linear_predictors, no_effect, pooled, probes
from glmreport.estimands.summary import summary_of
from glmreport.estimands.term_tests import wald
from glmreport.estimands.view import View, shown_values
from glmreport.families.links import DIFFERENCE
from glmreport.results.effects import Association, Form, Group, Interaction, Pair, Slope
from glmreport.results.predictions import Setting

_MOST_SIMPLE = 24


def groups_of(view: View, names: Sequence[str]) -> list[Group]:
    """Each combination of the variables' values; for a number, of its low and its high value."""
    each = []
    for name in names:
        own = list((view.values.get(name) or shown_values(view.model.design, name)).items())
        all_count = view.model.design.variable(name).discrete or name in view.chosen
        each.append(own if all_count or len(own) < 3 else [own[0], own[-1]])
    settings = (dict(zip(names, row, strict=True)) for row in product(*each))
    return [
        Group({n: value for n, (value, _) in own.items()}, {n: at for n, (_, at) in own.items()})
        for own in settings
    ]


@dataclass(frozen=True)
class Associations:
    view: View

    @cached_property
    def _terms(self) -> list[list[str]]:
        """The other variables in each column that the predictor enters."""
        view, blocks = self.view, self.view.model.family.blocks(self.view.model.design.fitted_rows)
        columns = (c for block in blocks for c in view.model.design.parts[block.part])
        own = (c.variables for c in columns if view.focal in c.variables)
        return [[name for name in names if name != view.focal] for names in own]

    @cached_property
    def moderators(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for names in self._terms for name in names))

    @cached_property
    def form(self) -> Form:
        if self.view.variable.discrete:
            return "two levels" if len(self.view.points) == 2 else "levels"
        return "line" if self._step else "curve"

    @cached_property
    def _step(self) -> tuple[Any, Any, float, str] | None:
        """Two values, the multiple of their difference that a slope is, and its unit in words."""
        view = self.view
        if view.variable.discrete:
            return (*self.ends, 1, "") if len(view.points) == 2 else None
        low, high = view.variable.span
        if self._is_straight(np.linspace(low, high, 9)):
            unit = summary_of(view.model)[view.focal].unit
            return low, high, unit.size / (high - low), unit.words
        if 0 < 2 * low <= high and self._is_straight(np.geomspace(low, high, 9)):
            return low, high, 1 / np.log2(high / low), "doubling"
        return None

    def _is_straight(self, points: Array) -> bool:
        model, focal = self.view.model, self.view.focal
        if model.design.jumps(focal):
            return False
        for others in [{name: probes(model, name)} for name in self.moderators] or [{}]:
            rows = linear_predictors(model, crossed({focal: list(points), **others}))
            rows = rows.reshape(len(rows), len(points), -1)
            if (np.abs(np.diff(rows, 2, axis=1)) > 1e-9 * np.abs(rows).max(1, keepdims=True)).any():
                return False
        return True

    @property
    def ends(self) -> tuple[Any, Any]:
        """The first and the last value shown, with a reference level first."""
        view, ends = self.view, (self.view.points[0], self.view.points[-1])
        flipped = view.variable.discrete and view.model.design.reference(view.focal) == ends[1]
        return ends[::-1] if flipped else ends

    def hypothesis(self, moderators: Sequence[str] = (), at: Setting | None = None) -> Array:
        view = self.view
        levels = {
            n: list(v) for n, v in view.values.items() if view.model.design.variable(n).discrete
        }
        return no_effect(view.model, [view.focal, *moderators], view.fixed | (at or {}), levels)

    @cached_property
    def _products(self) -> dict[tuple[str, ...], Array]:
        """The hypothesis of no interaction with each set of moderators, the largest first."""
        free = ([name for name in names if name not in self.view.fixed] for names in self._terms)
        sets = {
            tuple(sorted(own, key=self.moderators.index)): None
            for names in free
            for size in range(1, len(names) + 1)
            for own in combinations(names, size)
        }
        ordered = sorted(sets, key=lambda own: (-len(own), not set(own) <= set(self.view.by)))
        return {names: self.hypothesis(names) for names in ordered}

    def _type_two(self, moderators: tuple[str, ...]) -> Array:
        own = self._products[moderators] if moderators else self.hypothesis()
        higher = (rows for names, rows in self._products.items() if set(moderators) < set(names))
        return given(self.view.model, own, np.vstack([own[:0], *higher]))

    def overall(self) -> Association | None:
        if not any(map(len, self._products.values())):
            return self._within(Group())
        rows = self._type_two(())
        if not len(rows):
            return None
        slopes = tuple(self._slopes(Group(), is_pooled=True)) if len(rows) == 1 else ()
        return Association(wald(self.view.model, rows), slopes)

    def _pooled(self, rows: Array) -> Array:
        return pooled(self.view.model, rows, np.vstack([rows[:0], *self._products.values()]))

    def interactions(self) -> Iterator[Interaction]:
        view, typical = self.view, self.view.model.design.typical
        for names in self._products:
            if len(rows := self._type_two(names)):
                groups = groups_of(view, names)
                probed = groups if len(groups) <= _MOST_SIMPLE else []
                simple = tuple(filter(None, map(self._within, probed)))
                held = {n: typical[n] for n in self.moderators if n not in (*names, *view.fixed)}
                yield Interaction(names, wald(view.model, rows), simple, held)

    def _within(self, group: Group) -> Association | None:
        if not len(rows := self.hypothesis(at=group.values)):
            return None
        model, slopes, by_part = self.view.model, tuple(self._slopes(group)), {}
        blocks = model.family.blocks(model.design.fitted_rows)
        for block, equation in zip(blocks, model.family.facts.equations, strict=True):
            if equation.name and not slopes and (own := rows[:, block.positions].any(axis=1)).any():
                by_part[equation.name] = wald(model, rows[own])
        return Association(wald(model, rows), slopes, group, by_part)

    def _rows(self, points: Sequence[Any], at: Setting) -> Array:
        grid = self.view.frame([at | {self.view.focal: point} for point in points])
        return linear_predictors(self.view.model, grid)

    def _slopes(self, group: Group, is_pooled: bool = False) -> Iterator[Slope]:
        if self._step is None:
            return
        (*ends, multiple, per), model = self._step, self.view.model
        changes = np.diff(self._rows(ends, group.values), axis=1) * multiple
        for equation, row in zip(model.family.facts.equations, changes, strict=True):
            if row.any():
                row = self._pooled(row) if is_pooled else row
                found = model.inference.evaluate(lambda at, row=row: at.values @ row[0])  # type: ignore[misc]
                estimates = found.summary(DIFFERENCE).map(float)
                yield Slope(equation, estimates, model.inference.test(row), per)

    def pairs(self) -> Iterator[Pair]:
        """All pairs of levels, pooled over any interactions, in a model with one equation."""
        inference, points = self.view.model.inference, self.view.points
        if self.form != "levels":
            return
        rows, *others = self._rows(points, {})
        first, second = np.triu_indices(len(points), 1)
        gaps = rows[first] - rows[second]
        if others or not gaps.any(axis=1).all():
            return
        gaps = self._pooled(gaps)
        found = inference.evaluate(lambda at: gaps @ at.values.T).summary(DIFFERENCE)
        dfs, p_values = np.array([inference.df(gap[None]) for gap in gaps]), np.empty(len(gaps))
        t = statistics(self.view.model, found, DIFFERENCE, dfs)
        for df in np.unique(dfs):
            p_values[dfs == df] = tukey(t[dfs == df], len(points), df)
        for one, other, own, p in zip(first, second, t, p_values, strict=True):
            higher, lower = (one, other) if own > 0 else (other, one)
            yield Pair(points[higher], points[lower], float(p))
