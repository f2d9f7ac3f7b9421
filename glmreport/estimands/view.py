"""One predictor's predictions within groups, as a table, a figure and the prose all show them."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.levels import in_order_of_scale
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.estimands.grids import checked, crossed, default_values
from glmreport.estimands.scenario import Scenario, Side
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.support import curve_span, supported, unobserved, within_all
from glmreport.model import Model
from glmreport.results.estimates import Estimates, Method
from glmreport.results.model import Summary
from glmreport.results.predictions import Grid, Predictions, Quantity, Setting
from glmreport.spec import Spec

MOST_DISPLAYED = 2_000


def shown_values(design: Design, name: str, most: int = 4) -> dict[Any, str]:
    variable = design.variable(name)
    return supported(design, variable, default_values(variable, most))


@dataclass(frozen=True, eq=False)
class View(Grid):
    """A grid, with the means to estimate on it."""

    scenario: Scenario = field(kw_only=True)

    @staticmethod
    def of(model: Model, spec: Spec) -> "View":
        scenario, design, focal = Scenario.of(model, spec), model.design, spec.focal
        given, values = checked(design, spec.at), {}
        names = [focal, *spec.by]
        names += [name for name, own in given.items() if len(own) > 1 and name not in names]
        variables = [design.variable(name) for name in names]
        if len(set(names)) < len(names) or len(names) > 3:
            raise SpecificationError(
                f"A display takes one or two variables other than {focal!r}, in by or with several "
                "values in at."
            )
        for name, variable in zip(names, variables, strict=True):
            if (own := given.get(name)) is None:
                usual = shown_values(design, name, 11 if name == focal else 4)
                order = in_order_of_scale(list(usual), model.names.levels.get(name, {}))
                values[name] = {value: usual[value] for value in order}
            else:
                values[name] = dict.fromkeys(own if variable.discrete else sorted(own), "")
        cells = int(np.prod([len(own) for own in values.values()]))
        if cells * len(scenario.target.quantity.keys) > MOST_DISPLAYED:
            raise SpecificationError(
                f"That is more than the limit of {MOST_DISPLAYED:,} estimates in one display. "
                "Choose fewer values with at=, or use predictions() for the numbers."
            )
        fixed = {name: own[0] for name, own in given.items() if name not in names}
        # A dummy is compared with the reference level, so the notes must say that the rest are 0.
        fixed |= scenario.tied(crossed(given | {name: list(own) for name, own in values.items()}))
        view = View(focal, values, tuple(names[1:]), fixed, frozenset(given), scenario=scenario)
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
    def quantity(self) -> Quantity:
        return self.scenario.quantity({*self.values, *self.fixed})

    @property
    def context(self) -> tuple[Summary, Method, Quantity, Grid]:
        """What every result on this grid starts with."""
        grid = Grid(*(getattr(self, own.name) for own in fields(Grid)))
        return summary_of(self.model), method_of(self.model), self.quantity, grid

    @cached_property
    def predictions(self) -> Predictions:
        return self.holding(self.along(self.points))

    def holding(self, estimates: Estimates) -> Predictions:
        design, points = self.model.design, self.points
        inside = [not self.variable.outside(point) for point in points]
        beyond = np.array([unobserved(design, self.focal, g, points) for g in self.groups]) & inside
        places = frozenset((group, point) for group, point in np.argwhere(beyond).tolist())
        return Predictions(*self.context, estimates, places)

    def under(self, **changes: Any) -> "View":
        """The same grid in another scenario."""
        return replace(self, scenario=replace(self.scenario, **changes))

    def frame(self, settings: list[Setting]) -> pd.DataFrame:
        return pd.DataFrame([self.fixed | setting for setting in settings])

    def frame_along(self, points: Any) -> pd.DataFrame:
        return self.frame(
            [group | {self.focal: point} for group in self.groups for point in points]
        )

    def along(self, points: Any) -> Estimates:
        """The predictions at these focal values, as (groups, points, categories)."""
        found = self.scenario.predict(self.frame_along(points))
        return found.map(lambda values: values.reshape(len(self.groups), len(points), -1))

    def difference(self, *places: tuple[int, Any]) -> Estimates:
        """The second (group, point) minus the first; with four, a second difference."""
        settings = (self.groups[group] | {self.focal: point} for group, point in places)
        return self.scenario.compare([Side(self.frame([setting])) for setting in settings])[0]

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
