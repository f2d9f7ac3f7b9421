"""One predictor's predictions within groups, as a table, a figure and the prose all show them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.matrix import straight
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.estimands.contrasts import Comparison
from glmreport.estimands.grids import At, checked, crossed, default_values, listed
from glmreport.estimands.scenario import Scenario, Side
from glmreport.estimands.support import curve_span, unobserved, within_all
from glmreport.estimators.covariance import model_based
from glmreport.model import Model
from glmreport.uncertainty.estimates import Estimates

MOST_DISPLAYED = 2_000
Setting = dict[str, Any]


def _supported(design: Design, variable: Variable, values: dict[Any, str]) -> dict[Any, str]:
    """Default values, drawn in from any that only a few far-out rows would support."""
    places = list(values.values())
    if variable.discrete or len(values) < 3:
        return values
    beyond = (variable.numbers <= min(values)).mean(), (variable.numbers >= max(values)).mean()
    if min(beyond) > 0.1:  # which spares sorting a large sample
        return values
    low, high = curve_span(design, variable.name)
    if all(low <= value <= high for value in values):
        return values
    if not any(places):  # a variable's few whole values
        return {value: "" for value in values if low <= value <= high}
    first, middle, last = values
    start, end = max(first, low), min(last, high)
    if not start < middle < end:
        return dict.fromkeys([low, (low + high) / 2, high], "")
    return {start: places[0] * (start == first), middle: places[1], end: places[2] * (end == last)}


@dataclass(frozen=True, eq=False)
class View:
    """`values` has those of the focal and `by` variables, each with the name of its place.

    `fixed` has the other variables that the user set, and `chosen` names all that the user set.
    """

    scenario: Scenario
    focal: str
    by: tuple[str, ...]
    values: dict[str, dict[Any, str]]
    fixed: Setting
    chosen: frozenset[str]

    @staticmethod
    def of(scenario: Scenario, focal: str, by: Any, at: At) -> "View":
        design = scenario.model.design
        given, values = checked(design, at), {}
        names = [focal, *([] if by is None else listed(by))]
        names += [name for name, own in given.items() if len(own) > 1 and name not in names]
        variables = [design.variable(name) for name in names]
        if len(set(names)) < len(names) or len(names) > 3:
            raise SpecificationError(
                f"A display takes one or two variables other than {focal!r}, in by or with several "
                "values in at."
            )
        for variable in variables:
            if (own := given.get(variable.name)) is None:
                most = 11 if variable.name == focal else 4
                values[variable.name] = _supported(design, variable, default_values(variable, most))
            else:
                values[variable.name] = dict.fromkeys(own if variable.discrete else sorted(own), "")
        cells = int(np.prod([len(own) for own in values.values()]))
        if cells * len(scenario.target.categories or [0]) > MOST_DISPLAYED:
            raise SpecificationError(
                f"That is more than the limit of {MOST_DISPLAYED:,} estimates in one display. "
                "Choose fewer values with at=, or use predictions() for the numbers."
            )
        fixed = {name: own[0] for name, own in given.items() if name not in names}
        # A dummy is compared with the reference level, so the notes must say that the rest are 0.
        grid = crossed({**given, **{name: list(own) for name, own in values.items()}})
        fixed |= scenario.tied(grid)
        view = View(scenario, focal, tuple(names[1:]), values, fixed, frozenset(given))
        if not view.by:
            return view
        shared = within_all(design, focal, view.groups, values[focal])
        return replace(view, values=values | {focal: shared})

    @property
    def model(self) -> Model:
        return self.scenario.model

    @property
    def variable(self) -> Variable:
        return self.model.design.variable(self.focal)

    @property
    def points(self) -> list[Any]:
        return list(self.values[self.focal])

    @cached_property
    def groups(self) -> list[Setting]:
        """Each combination of the `by` variables, the first varying fastest; at least one."""
        grid = crossed({name: list(self.values[name]) for name in reversed(self.by)})
        rows = grid.to_dict("records") if self.by else [{}]
        return [{name: row[name] for name in self.by} for row in rows]

    @property
    def categories(self) -> list[Any]:
        return list(self.scenario.target.categories or [None])

    @property
    def held(self) -> Setting:
        return self.scenario.held({*self.values, *self.fixed})

    def comparing(self, values: Any, across: Any) -> tuple["View", Comparison]:
        """A comparison of the focal variable, and this view with just the values that it sets."""
        values = self.points if values is None and self.focal in self.chosen else values
        comparison = Comparison.of(self.model.design, self.focal, values, across)
        own = {self.focal: dict.fromkeys((v for pair in comparison.pairs for v in pair), "")}
        if comparison.across is not None:
            own[comparison.across[0]] = dict.fromkeys(comparison.across[1:], "")
        return replace(self, values=self.values | own), comparison

    def at_estimates(self) -> "View":
        """The same view without the cost of its draws, for when only point estimates matter."""
        model = self.model
        if model.inference.method == "delta":
            return self
        if "plain" not in model.memo:
            settings = replace(model.settings, ci="delta", robust=None, cluster=None)
            analysis = replace(model.analysis, settings=settings, own=model_based(model.fitted))
            model.memo["plain"] = replace(model, analysis=analysis)
        return replace(self, scenario=replace(self.scenario, model=model.memo["plain"]))

    def grid(self, settings: list[Setting]) -> pd.DataFrame:
        return pd.DataFrame([self.fixed | setting for setting in settings])

    def along(self, points: Any) -> Estimates:
        """The predictions at these focal values, as (groups, points, categories)."""
        settings = [group | {self.focal: point} for group in self.groups for point in points]
        found = self.scenario.predict(self.grid(settings))
        return found.map(lambda values: values.reshape(len(self.groups), len(points), -1))

    @cached_property
    def table(self) -> Estimates:
        return self.along(self.points)

    @property
    def impossible(self) -> Array:
        """Which of the table's estimates lie outside their range, as a linear model's can."""
        scale, estimate = self.scenario.target.scale, self.table.estimate
        return (estimate < scale.low - 1e-9) | (estimate > scale.high + 1e-9)

    @cached_property
    def unobserved(self) -> Array:
        """Which (group, point) lies outside that group's own data, though not outside all data."""
        design, inside = self.model.design, [not self.variable.outside(p) for p in self.points]
        return (
            np.array([unobserved(design, self.focal, g, self.points) for g in self.groups]) & inside
        )

    @property
    def enters_linearly(self) -> bool:
        return straight(self.model.design.columns, self.focal)

    def difference(self, *settings: Setting) -> Estimates:
        """The second setting minus the first, by category; with four, a second difference."""
        return self.scenario.compare([Side(self.grid([setting])) for setting in settings])[0]

    def axis(self, count: int = 41) -> Array:
        """Focal values for a curve: over the user's values, or else until the data thin out."""
        own = self.focal in self.chosen and len(self.points) > 1
        ends = (
            (self.points[0], self.points[-1]) if own else curve_span(self.model.design, self.focal)
        )
        # Quantiles keep the curve smooth where a skewed variable has most of its rows.
        numbers = self.variable.numbers[:: max(1, self.model.n // 5_000)]
        dense = np.quantile(numbers, np.linspace(0.05, 0.95, count // 5)).clip(*ends)
        extra, points = (
            np.unique([*np.linspace(ends[0], ends[1], count), *dense]),
            np.array(self.points, float),
        )
        gap = 1e-6 * (ends[1] - ends[0])  # closer values would give slopes that are rounding error
        extra = extra[np.diff(extra, prepend=-np.inf) > gap]
        return np.union1d(extra[np.abs(extra[:, None] - points).min(axis=1) > gap], points)
