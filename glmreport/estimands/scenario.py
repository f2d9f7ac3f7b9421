"""A target and a way to hold the other variables: what every prediction and contrast shares."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.matrix import rebuild, with_derived
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.averages import Averager
from glmreport.estimands.targets import Target, target_for
from glmreport.estimators.threads import one_blas_thread
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.uncertainty.estimates import DIFFERENCE, RATIO, Estimates, Scale

_CHUNK = 250_000  # grid rows × points held at once, which bounds the memory

#: Takes a variable's values and their rows; gives values in their place, and a weight for each.
Move = Callable[[Array, pd.DataFrame], tuple[Array, Any]]


def check_covariates(covariates: str) -> None:
    if covariates not in ("typical", "observed"):
        raise unknown("way to hold covariates:", covariates, ["typical", "observed"])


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

    @staticmethod
    def of(model: Any, covariates: str, outcome: Any = None, group: Any = None) -> "Scenario":
        check_covariates(covariates)
        model = as_model(model)
        return Scenario(model, target_for(model, outcome, group), covariates)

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

    def estimate(
        self, sides: Sequence[Side], combine: Callable[..., Array], scale: Scale
    ) -> Estimates:
        """Combine the predictions for aligned grids, giving (grid rows, categories) estimates."""
        summarize = self.model.inference.summarize
        return self._in_chunks(sides, lambda *values: summarize(combine(*values), scale))

    def _in_chunks(self, sides: Sequence[Side], summarize: Callable[..., Estimates]) -> Estimates:
        step, found = max(1, _CHUNK // len(self.model.inference.points)), []
        with one_blas_thread(), np.errstate(all="ignore"):
            for start in range(0, len(sides[0].grid), step):
                values = [
                    self._values(side, side.grid.iloc[start : start + step]) for side in sides
                ]
                found.append(summarize(*values))
        return Estimates.join(found)

    def predict(self, grid: pd.DataFrame) -> Estimates:
        return self.estimate([Side(grid)], lambda values: values, self.target.scale)

    def compare(self, sides: Sequence[Side], scale: str = "difference") -> Estimates:
        """The second side against the first; with four, the last pair against the first pair."""
        if scale not in ("difference", "ratio"):
            raise unknown("scale", scale, ["difference", "ratio"])
        versus = np.subtract if scale == "difference" else np.divide
        bounded = self.target.is_probability and len(sides) == 2
        limits = RATIO if scale == "ratio" else Scale(-1, 1, null=0) if bounded else DIFFERENCE
        inference = self.model.inference

        def summarize(*values: Array) -> Estimates:
            if scale == "ratio" and any((value[..., 0] <= 0).any() for value in values):
                raise SpecificationError(
                    "A ratio needs predictions above 0, and one here is not. Use a difference."
                )
            if len(values) == 2:
                return inference.compare(values[0], values[1], self.target.scale.link, limits)
            first, second = versus(values[1], values[0]), versus(values[3], values[2])
            return inference.summarize(versus(second, first), limits)

        return self._in_chunks(sides, summarize)

    def typical_rows(self, grid: pd.DataFrame) -> Rows:
        """The matrices at typical values, for a linear predictor and not for a prediction."""
        return self.model.design.rows(*self._typical(Side(grid), grid, strict=False)[:2])

    def _values(self, side: Side, grid: pd.DataFrame) -> Array:
        """The prediction for each row of the grid, as (rows, categories, points)."""
        for own in self.model.design.dependences:
            if self.covariates == "typical" or {*own.sources, *own.names} & {*grid, side.variable}:
                raise own.error()
        if self.covariates == "observed":
            settings = grid.to_dict("records") if len(grid.columns) else [{}] * len(grid)
            return np.array([self._observed(side, setting) for setting in settings])
        frame, exposure, weight = self._typical(side, grid)
        indices = self.model.family.indices(self.model.design.rows(frame, exposure))
        outputs = self.target.function([index.at(self.model.inference.points) for index in indices])
        return np.stack([(output * weight).T for output in outputs], axis=1)

    def _typical(
        self, side: Side, grid: pd.DataFrame, strict: bool = True
    ) -> tuple[pd.DataFrame, Any, Any]:
        frame = pd.DataFrame(self.held(), index=grid.index)
        frame = with_derived(frame, self.model.design.rules, frame.columns)
        setting = {name: grid[name] for name in grid}
        return self._set(frame, side, setting | self._codes(setting, strict))[:3]

    def _observed(self, side: Side, setting: dict[str, Any]) -> Array:
        design = self.model.design
        codes = {name: own[0] for name, own in self._codes(setting, strict=True).items()}
        frame, exposure, weight, changed = self._set(design.frame, side, setting | codes)
        matrices, stale = self._working
        for matrix, columns in zip(matrices, design.parts, strict=True):
            rebuild(matrix, columns, frame, changed | stale)
        stale.clear()
        stale.update(changed)
        rows = Rows(matrices, design.offsets(frame, exposure))
        return self._averager(rows, np.broadcast_to(weight / len(frame), len(frame)))

    def _set(
        self, frame: pd.DataFrame, side: Side, setting: dict[str, Any]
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
        return frame, changes.get(str(design.exposure), 1), weight, set(changes)

    @cached_property
    def _working(self) -> tuple[tuple[Array, ...], set[str]]:
        """Copies of the fitted matrices to write into, and the variables last written."""
        return tuple(m.copy(order="F") for m in self.model.design.fitted_rows.matrices), set()

    @cached_property
    def _averager(self) -> Averager:
        return Averager(self.model, self.target.function, self.subset)

    def frame(self, keys: pd.DataFrame, estimates: Estimates, tested: bool = True) -> pd.DataFrame:
        """A tidy frame: the keys, the category if there is one, and then the estimates."""
        columns = {name: values.ravel() for name, values in estimates.columns().items()}
        if not tested:
            del columns["p_value"]
        if (categories := self.target.categories) is not None:
            columns = {"category": list(categories) * len(keys), **columns}
            keys = keys.iloc[np.arange(len(keys)).repeat(len(categories))]
        keys = keys.rename(columns={name: f"{name}_" for name in columns})
        return keys.reset_index(drop=True).assign(**columns)
