"""A target and a way to hold the other variables: what every prediction and contrast shares."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.matrix import rebuild, with_derived
from glmreport.errors import SpecificationError
from glmreport.estimands.averages import Averager
from glmreport.estimands.targets import Target, target_for
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.links import DIFFERENCE, RATIO, Scale
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Quantity
from glmreport.spec import Spec
from glmreport.uncertainty.inference import Distribution, Points

_CHUNK = 250_000  # grid rows × points held at once, which bounds the memory

#: Takes a variable's values and their rows; gives values in their place, and a weight for each.
Move = Callable[[Array, pd.DataFrame], tuple[Array, Any]]


@dataclass(frozen=True, eq=False)
class Side:
    """A grid of settings, and perhaps a change to one variable after they are made."""

    grid: pd.DataFrame
    variable: str | None = None
    move: Move | None = None


@dataclass(frozen=True, eq=False)
class Scenario:
    model: Model
    target: Target
    covariates: str
    subset: int = 250
    #: The model in the one imputed data set whose rows are being averaged over.
    completed: Model | None = None

    _averagers: dict[Points, Averager] = field(default_factory=dict, init=False)

    @staticmethod
    def of(model: Model, spec: Spec) -> "Scenario":
        target = target_for(model, spec.outcome, spec.group)
        return Scenario(model, target, spec.covariates or model.covariates)

    def quantity(self, names: Collection[str] = ()) -> Quantity:
        """What is predicted, where `names` are set."""
        exposure = self.model.design.exposure
        per_unit = exposure is not None and exposure not in names
        held = self.held(names)
        return replace(
            self.target.quantity, covariates=self.covariates, held=held, per_unit=per_unit
        )

    def held(self, names: Collection[str] = ()) -> dict[str, Any]:
        """The typical value of each variable but `names`, codes tied to them and an exposure."""
        design = self.model.design
        free = [*design.predictors, *filter(None, [design.offset])]
        tied = {n for own in design.dummy_sets if set(own.names) & set(names) for n in own.names}
        return {name: design.typical[name] for name in free if name not in {*names, *tied}}

    def tied(self, grid: pd.DataFrame) -> dict[str, Any]:
        """The codes that a grid sets without naming them, where they are the same in every row."""
        found = self._codes({name: grid[name] for name in grid}, strict=True)
        return {name: own[0] for name, own in found.items() if len(set(own)) == 1}

    def _codes(self, setting: Mapping[str, Any], strict: bool) -> dict[str, list[Any]]:
        """For each row of a setting, the other columns of the factors that it sets a code of."""
        found: dict[str, list[Any]] = {}
        for coding in self.model.design.dummy_sets:
            if given := [name for name in coding.names if name in setting]:
                rows = list(zip(*(np.atleast_1d(setting[name]) for name in given), strict=True))
                levels = {
                    row: coding.completed(dict(zip(given, row, strict=True)), strict)
                    for row in dict.fromkeys(rows)
                }
                found |= {name: [levels[row][name] for row in rows] for name in levels[rows[0]]}
        return found

    def estimate(self, sides: Sequence[Side], summarize: Callable[..., Estimates]) -> Estimates:
        """Summarize the distributions for aligned grids, as (grid rows, categories)."""
        inference, found = self.model.inference, []
        step = max(1, _CHUNK // len(inference.points))
        with one_blas_thread(), np.errstate(all="ignore"):
            for start in range(0, len(sides[0].grid), step):
                chunks = (
                    replace(side, grid=side.grid.iloc[start : start + step]) for side in sides
                )
                each = (inference.evaluate(partial(self._values, chunk)) for chunk in chunks)
                found.append(summarize(*each))
        return Estimates.join(found)

    def predict(self, grid: pd.DataFrame) -> Estimates:
        return self.estimate([Side(grid)], lambda own: own.summary(self.target.scale))

    def point_estimates(self, grid: pd.DataFrame) -> Array:
        """The predictions alone, without the cost of their intervals."""
        with one_blas_thread(), np.errstate(all="ignore"):
            return self._values(Side(grid), self.model.analysis.estimates)[..., 0]

    def compare(self, sides: Sequence[Side], scale: str = "difference") -> Estimates:
        """The second side against the first; with four, the last pair against the first pair."""
        versus = operator.sub if scale == "difference" else operator.truediv
        bounded = self.target.quantity.is_probability and len(sides) == 2
        limits = RATIO if scale == "ratio" else Scale(-1, 1, null=0) if bounded else DIFFERENCE

        def summarize(*each: Distribution) -> Estimates:
            if scale == "ratio" and any((own.estimate <= 0).any() for own in each):
                raise SpecificationError(
                    "A ratio needs predictions above 0, and one here is not. Use a difference."
                )
            if len(each) == 2:
                return each[1].against(each[0], self.target.scale.link, limits)
            return versus(versus(each[3], each[2]), versus(each[1], each[0])).summary(limits)

        return self.estimate(sides, summarize)

    def typical_rows(self, grid: pd.DataFrame) -> Rows:
        """The matrices at typical values, for a linear predictor and not for a prediction."""
        return self.model.design.rows(*self._typical(Side(grid), strict=False)[:2])

    def _values(self, side: Side, points: Points) -> Array:
        """The prediction for each row of the grid, as (rows, categories, points)."""
        grid = side.grid
        for own in self.model.design.dependences:
            if self.covariates == "typical" or {*own.sources, *own.names} & {*grid, side.variable}:
                raise own.error()
        if self.covariates == "observed" and points.imputations:
            pairs = zip(self.model.completed(), points.by_imputation(), strict=True)
            each = [replace(self, completed=own)._values(side, at) for own, at in pairs]
            return np.concatenate([np.mean(each, axis=0)[..., :1], *each], axis=-1)
        if self.covariates == "observed":
            settings = grid.to_dict("records") if len(grid.columns) else [{}] * len(grid)
            return np.array([self._observed(side, setting, points) for setting in settings])
        frame, exposure, weight = self._typical(side)
        indices = self.model.family.indices(self.model.design.rows(frame, exposure))
        outputs = self.target.function([index.at(points.values) for index in indices])
        return np.stack([(output * weight).T for output in outputs], axis=1)

    def _typical(self, side: Side, strict: bool = True) -> tuple[pd.DataFrame, Any, Any]:
        frame = pd.DataFrame(self.held(), index=side.grid.index)
        frame = with_derived(frame, self.model.design.rules, frame.columns)
        setting = {name: side.grid[name] for name in side.grid}
        return self._set(frame, side, setting | self._codes(setting, strict), strict)[:3]

    def _observed(self, side: Side, setting: dict[str, Any], points: Points) -> Array:
        model = self.completed or self.model
        design = model.design
        codes = {name: own[0] for name, own in self._codes(setting, strict=True).items()}
        frame, exposure, weight, changed = self._set(design.frame, side, setting | codes)
        matrices, stale = self._working
        for matrix, columns in zip(matrices, design.parts, strict=True):
            rebuild(matrix, columns, frame, changed | stale)
        stale.clear()
        stale.update(changed)
        rows = Rows(matrices, design.offsets(frame, exposure))
        weight = weight if design.weights is None else weight * design.weights
        averager = Averager(model, self.target.function, self.subset, points)
        return self._averagers.setdefault(points, averager)(
            rows, np.broadcast_to(weight / len(frame), len(frame))
        )

    def _set(
        self, frame: pd.DataFrame, side: Side, setting: dict[str, Any], strict: bool = True
    ) -> tuple[pd.DataFrame, Any, Any, set[str]]:
        """Apply a setting; gives the frame, the exposure, the rows' weights and what changed."""
        design, changes, weight = self.model.design, dict(setting), 1.0
        frame = frame.copy(deep=False)
        for name, value in changes.items():
            frame[name] = value
        if side.variable and side.move:
            if side.variable == design.exposure and side.variable not in (
                *changes,
                *design.predictors,
            ):
                frame[side.variable] = 1
            values = frame[side.variable].to_numpy(dtype=float)
            changes[side.variable], weight = side.move(
                values, with_derived(frame, design.rules, setting)
            )
            frame[side.variable] = changes[side.variable]
        frame = with_derived(frame, design.rules, changes)
        if strict:
            design.check_possible(frame, set(changes))
        return frame, changes.get(str(design.exposure), 1), weight, set(changes)

    @cached_property
    def _working(self) -> tuple[tuple[Array, ...], set[str]]:
        """Copies of the fitted matrices to write into, and the variables last written."""
        matrices = (self.completed or self.model).design.fitted_rows.matrices
        return tuple(matrix.copy(order="F") for matrix in matrices), set()

    def frame(self, keys: pd.DataFrame, estimates: Estimates, tested: bool = True) -> pd.DataFrame:
        """A tidy frame: the keys, the category if there is one, and then the estimates."""
        columns = {name: values.ravel() for name, values in estimates.columns().items()}
        if not tested:
            del columns["p_value"]
        if (categories := self.target.quantity.categories) is not None:
            columns = {"category": list(categories) * len(keys), **columns}
            keys = keys.iloc[np.arange(len(keys)).repeat(len(categories))]
        keys = keys.rename(columns={name: f"{name}_" for name in columns})
        return keys.reset_index(drop=True).assign(**columns)
