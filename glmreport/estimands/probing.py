"""A variable's coefficient at values of its moderators, and its trend over ordered levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.matrix import with_derived
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.estimands.contrasts import comparing, with_column
from glmreport.estimands.hypotheses import linear_predictors
from glmreport.estimands.slopes import nudged
from glmreport.estimands.summary import summary_of
from glmreport.estimands.view import View
from glmreport.families.links import DIFFERENCE
from glmreport.model import Model
from glmreport.results.estimates import Estimates, Method
from glmreport.results.model import Summary
from glmreport.results.predictions import Grid, Quantity, Setting
from glmreport.results.probing import Probe, Slopes
from glmreport.results.tests import Test
from glmreport.spec import Spec, listed


@dataclass(frozen=True, eq=False)
class Prober:
    """States a view's coefficients as combinations of the parameters."""

    view: View
    spec: Spec
    scores: Mapping[Any, float]

    @staticmethod
    def of(model: Model, spec: Spec, scores: Mapping[Any, float] | None = None) -> "Prober":
        prober = Prober(view := View.of(model, spec), spec, scores or {})
        for own in model.design.dependences:
            if {*own.sources, *own.names} & {*view.values, *view.fixed}:
                raise own.error()
        if not any(prober.partners):
            raise SpecificationError(f"{spec.focal!r} has no coefficient in this model.")
        for name in view.by:
            if not any(name in own for own in prober.partners):
                raise SpecificationError(
                    f"The model has no interaction of {spec.focal!r} with {name!r}, so the "
                    "coefficient is the same at all its values. Add one to the formula, or use "
                    "contrasts() for differences on the outcome's scale."
                )
        return prober

    @cached_property
    def partners(self) -> list[set[str]]:
        """For each equation, the variables of the terms that hold the focal one."""
        design, focal = self.view.model.design, self.view.focal
        return [
            {n for c in design.parts[block.part] if focal in c.variables for n in c.variables}
            for block in self.view.model.family.blocks(design.fitted_rows)
        ]

    @cached_property
    def _free(self) -> dict[str, Any]:
        held = self.view.quantity.held
        return {name: held[name] for name in held if any(name in own for own in self.partners)}

    @cached_property
    def averaged(self) -> tuple[str, ...]:
        """The free moderators whose levels get equal weights, as in estimated marginal means."""
        design = self.view.model.design
        codes = {name for coding in design.dummy_sets for name in coding.names}
        return tuple(n for n in self._free if design.variables[n].discrete and n not in codes)

    @property
    def context(self) -> tuple[Summary, Method, Quantity, Grid]:
        model, method, quantity, grid = self.view.context
        held = {name: value for name, value in self._free.items() if name not in self.averaged}
        return model, method, replace(quantity, held=held), grid

    def probes(self, groups: list[Setting]) -> list[Probe]:
        """In the equations in which the groups differ."""
        view, variable = self.view, self.view.variable
        changes: list[tuple[Any, Any]] = [(None, None)]
        if not self.scores and (variable.discrete or variable.steps):
            changes = [(pair, None) for pair in comparing(view, self.spec)[1].pairs]
        elif self.spec.values is not None:
            raise SpecificationError(
                f"values picks levels, and {view.focal!r} is a number. Its slope is per the unit "
                "that per= gives the model, and at= picks points on a curve."
            )
        elif not self.scores:
            places = np.linspace(*variable.span, 7)
            slopes = np.array([self._combined(view.groups, None, place) for place in places])
            if not alike(slopes, slopes[0]):
                points = view.points if view.focal in view.chosen else [variable.mean]
                changes = [(None, point) for point in points]
        return [
            Probe(equation, group, *change)
            for equation, own in zip(view.model.family.facts.equations, self.partners, strict=True)
            if own & set(view.by or [view.focal])
            for group, change in product(groups, changes)
        ]

    def hypotheses(self, probe: Probe, settings: list[Setting]) -> Array:
        """A row for each setting, which adds to the probe's group."""
        place = self.view.model.family.facts.equations.index(probe.equation)
        groups = [probe.group | setting for setting in settings]
        return self._combined(groups, probe.pair, probe.point)[place]

    def _combined(self, groups: list[Setting], pair: Any, point: float | None) -> Array:
        """As (equations, groups, parameters)."""
        view, model, design = self.view, self.view.model, self.view.model.design
        levels = product(*(design.variables[name].levels for name in self.averaged))
        others = [dict(zip(self.averaged, own, strict=True)) for own in levels]
        grid = view.frame([group | other for group in groups for other in others])
        weights: list[tuple[Any, Any]]
        if self.scores:
            centred = np.array([*self.scores.values()]) - np.mean([*self.scores.values()])
            weights = list(zip(self.scores, centred / np.sum(centred**2), strict=True))
        elif pair:
            weights = [(pair[0], -1), (pair[1], 1)]
        else:
            values = np.full(len(grid), view.variable.mean if point is None else point, float)
            rows = pd.DataFrame(view.scenario.held() | dict(grid) | {view.focal: values})
            rows = with_derived(rows, design.rules, rows.columns)
            terms, unit = design.terms_of(view.focal).may_jump, summary_of(model)[view.focal].unit
            ends = (nudged(view.variable, terms, end, values, rows) for end in (0, 1))
            weights = [(end, unit.size * weight[:, None]) for end, weight in ends]
        # The weights sum to 0, so changes from the first value serve, and cancel exactly.
        first, *rest = (
            linear_predictors(model, with_column(grid, view.focal, v)) for v, _ in weights
        )
        total = np.sum(
            [(own - first) * w for own, (_, w) in zip(rest, weights[1:], strict=True)], 0
        )
        return total.reshape(len(total), len(groups), len(others), -1).mean(axis=2)


def alike(rows: Array, others: Array) -> bool:
    """Whether combinations of the parameters differ by rounding alone."""
    sizes = np.abs(rows).reshape(-1, rows.shape[-1]).max(axis=0)
    return bool((np.abs(rows - others) <= 1e-6 * sizes).all())


def estimates_of(model: Model, hypotheses: Array) -> Estimates:
    return model.inference.evaluate(lambda at: hypotheses @ at.values.T).summary(DIFFERENCE)


def simple_slopes_of(model: Model, spec: Spec, scores: Mapping[Any, float] | None = None) -> Slopes:
    prober = Prober.of(model, spec, scores)
    probes = prober.probes(prober.view.groups)
    rows = np.vstack([prober.hypotheses(probe, [{}]) for probe in probes])
    # A formula can force a slope to 0, as x:z alone does where z is 0.
    untested, estimates = Test(np.nan, 1, np.nan, np.nan), estimates_of(model, rows)
    tests = (model.inference.test(row[None]) if row.any() else untested for row in rows)
    estimates = replace(estimates, p_value=np.where(rows.any(axis=1), estimates.p_value, np.nan))
    return Slopes(
        *prober.context, estimates, tuple(probes), prober.averaged, tuple(tests), prober.scores
    )


def trend_of(model: Model, spec: Spec, scores: Any) -> Slopes:
    """The least-squares slope of the levels' linear predictors on their scores."""
    if spec.focal in (spec.at or ()):
        raise SpecificationError(f"Leave {spec.focal!r} out of at; scores can pick its levels.")
    return simple_slopes_of(model, spec, _scores(model.design.variable(spec.focal), scores))


def _scores(
    variable: Variable, scores: Mapping[Any, Any] | Sequence[Any] | None
) -> dict[Any, float]:
    name = variable.name
    if not variable.discrete and not variable.steps:
        raise SpecificationError(
            f"{name!r} enters the model as a number, so its coefficient is its trend. For a trend "
            f"over its levels, write C({name}) in the formula."
        )
    levels = variable.steps or variable.levels
    if not isinstance(scores, Mapping):
        if _alphabetical(variable):
            raise SpecificationError(
                f"The levels of {name!r} have no order but the alphabet's. Give scores as a "
                f"mapping from each level to a number, as in {{{levels[0]!r}: 1, ...}}, or make "
                "the column an ordered Categorical."
            )
        given = range(1, len(levels) + 1) if scores is None else listed(scores)
        if len(given) != len(levels):
            raise SpecificationError(f"scores needs a number for each of {list(levels)}.")
        scores = dict(zip(levels, given, strict=True))
    numbers = list(scores.values())
    if (
        not all(isinstance(n, Real) and np.isfinite(float(n)) for n in numbers)
        or len({*numbers}) < 2
    ):
        raise SpecificationError("scores must be numbers that are not all the same.")
    return {variable.checked(level): float(score) for level, score in scores.items()}


def _alphabetical(variable: Variable) -> bool:
    """Whether nobody chose the levels' order, and no amounts in their names give it."""
    levels = list(variable.levels)
    if getattr(variable.values.dtype, "ordered", False) or len(levels) < 3:
        return False
    words = all(isinstance(level, str) for level in levels)
    return words and levels == sorted(levels) and not all(any(map(str.isdigit, w)) for w in levels)
