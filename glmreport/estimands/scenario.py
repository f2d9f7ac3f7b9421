"""A target and a way to hold the other variables: what every prediction and contrast shares."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design, Rows
from glmreport.design.matrix import Factor, rebuild, with_derived
from glmreport.errors import SpecificationError
from glmreport.estimands.averages import Averager
from glmreport.estimands.means import Mean
from glmreport.estimands.nodes import examples_of, interpolated, interpolation
from glmreport.estimands.subsets import Subsets, subsets_of
from glmreport.estimands.targets import Target, target_for
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.links import (
    DIFFERENCE,
    IDENTITY,
    INVERSE,
    LOG,
    LOGIT,
    POSITIVE,
    RATIO,
    Scale,
)
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Quantity
from glmreport.spec import Spec
from glmreport.uncertainty.inference import Approximation, Distribution, Points

_CHUNK = 250_000  # grid rows × points held at once, which bounds the memory
_MOST_KEPT = 200  # settings
_ROUNDED, _SIMULATED = 1e-10, 4_000
_FEWEST_INTERPOLATED, _ROWS_PER_EXAMPLE = 20, 4
#: The tolerances of an interpolated curve: one that is drawn, and one that is searched for turns.
_DRAWN, _SEARCHED = 2e-3, 1e-4

#: Takes a variable's values and their rows; gives values in their place, and a weight for each.
Move = Callable[[Array, pd.DataFrame], tuple[Array, Any]]


@dataclass(frozen=True, eq=False)
class Side:
    """A grid of settings, and perhaps a change to one variable after they are made."""

    grid: pd.DataFrame
    variable: str | None = None
    move: Move | None = None

    @cached_property
    def evaluated(self) -> Callable[[Factor], Array]:
        """A term of the variables that the grid sets is computed once, and not for every row."""
        return cache(partial(Factor.evaluate, frame=self.grid))


@dataclass(frozen=True, eq=False)
class Scenario:
    model: Model
    target: Target
    covariates: str
    #: Whether the averages are for a figure, and never printed.
    drawn: bool = False
    #: The model in the one imputed data set whose rows are being averaged over.
    completed: Model | None = None

    _averagers: dict[Any, Averager] = field(default_factory=dict, init=False)
    _averages: dict[Points, dict[Any, Approximation]] = field(default_factory=dict, init=False)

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
        tied = {n for own in design.dummy_sets if set(own.names) & set(names) for n in own.names}
        return {name: design.typical[name] for name in design.held if name not in {*names, *tied}}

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
        self, sides: Sequence[Side], summarize: Callable[..., Estimates], only: int | None = None
    ) -> Estimates:
        """Summarize the distributions for aligned grids, as (rows, categories), or `only` one's."""
        inference, found = self.model.inference, []
        step = max(1, _CHUNK // len(inference.points))
        with one_blas_thread(), np.errstate(all="ignore"):
            for start in range(0, len(sides[0].grid), step):
                chunks = (
                    replace(side, grid=side.grid.iloc[start : start + step]) for side in sides
                )
                each = (inference.evaluate(partial(self._values, chunk)) for chunk in chunks)
                found.append(summarize(*(d if only is None else d.column(only) for d in each)))
        return Estimates.join(found)

    def predict(self, grid: pd.DataFrame, only: int | None = None) -> Estimates:
        found = self.estimate([Side(grid)], lambda own: own.summary(self.target.scale), only)
        inference, is_one = self.model.inference, np.abs(found.estimate - 1) < _ROUNDED
        if not (
            inference.method == "delta" and self.target.quantity.is_probability and is_one.any()
        ):
            return found
        # A probability that has rounded to 1 has no gradient left, so its lower limit is simulated.
        normal = np.random.default_rng(0).normal(size=(_SIMULATED, inference.root.shape[1]))
        points = Points(
            inference.points[0] + np.vstack([0 * normal[:1], normal]) @ inference.root.T
        )
        rows, low = is_one.reshape(len(grid), -1).any(axis=1), found.conf_low.copy()
        with one_blas_thread(), np.errstate(all="ignore"):
            values = self._values(Side(grid[rows]), points).values
        values = values if only is None else values[:, only]
        low[rows] = np.quantile(values, inference.alpha / 2, axis=-1)
        return replace(found, conf_low=np.where(is_one, low, found.conf_low))

    def point_estimates(self, grid: pd.DataFrame, drawn: bool = False) -> Array:
        """The predictions alone; less closely, if they are only to be `drawn`."""
        with one_blas_thread(), np.errstate(all="ignore"):
            nodes, weights = self._interpolation(
                grid, _DRAWN if drawn else _SEARCHED, uncertain=False
            )
            own = self if weights is None else self._drawn
            found = own._values(Side(grid.iloc[nodes]), self.model.analysis.estimates).values
            return found[..., 0] if weights is None else weights @ found[..., 0]

    def curve(self, grid: pd.DataFrame) -> Estimates:
        """As `predict`, but only as closely as a figure shows."""
        with one_blas_thread(), np.errstate(all="ignore"):
            nodes, weights = self._interpolation(grid, _DRAWN, uncertain=True)
            if weights is None:
                return self.predict(grid)
            known = self.model.inference.evaluate(partial(self._values, Side(grid.iloc[nodes])))
            if self.model.family.link is INVERSE and (known.values <= 0).any():
                return replace(self, drawn=False).predict(grid)  # some draws have passed a pole
            return interpolated(known, weights, self._straight or Scale(), self.target.scale)

    @cached_property
    def _drawn(self) -> "Scenario":
        return replace(self, drawn=True)

    @property
    def _straight(self) -> Scale | None:
        """A scale that straightens a prediction, if there is one that no draw can leave."""
        scale, family = self.target.scale, self.model.family
        if scale.link is IDENTITY or (family.side and family.link is not LOG):
            return None
        return POSITIVE if scale.link is LOG else scale

    def _interpolation(
        self, grid: pd.DataFrame, tolerance: float, uncertain: bool
    ) -> tuple[Any, Array | None]:
        """The rows of a grid to average at, and unless that is all, the weights for the others."""
        if self.covariates == "typical" or len(grid) < _FEWEST_INTERPOLATED:
            return slice(None), None
        model, rows, generator = self.model, examples_of(self.model), np.random.default_rng(0)
        if len(grid) * len(rows) * len(model.design.columns) > 40 * _CHUNK:
            return slice(None), None
        self._check_movable(Side(grid))
        frame = model.design.frame.iloc[np.tile(rows, len(grid))]
        setting = {name: grid[name] for name in grid}
        setting |= self._codes(setting, strict=True)
        repeated = {name: np.repeat(np.asarray(own), len(rows)) for name, own in setting.items()}
        found = model.design.rows(*self._set(frame, Side(grid), repeated)[:2])
        params = np.tile(model.fitted.params, (len(rows), 1))
        indices = model.family.indices(found)

        def examples(shift: int) -> Array:
            etas = [index.by_row(np.roll(params, shift, 0)) for index in indices]
            return np.roll(self.target.function(etas), -shift, -1)

        if uncertain:
            root = model.inference.root
            params += generator.normal(size=(len(rows), root.shape[1])) @ root.T
        if not (uncertain and self._straight):
            return interpolation(examples(0), self.target.scale, tolerance)
        # On the link's scale an average bends where single rows do not, so each draw has several.
        means = np.mean([examples(shift) for shift in range(_ROWS_PER_EXAMPLE)], axis=0)
        thin_tails = self._straight.link not in (LOG, LOGIT)
        if thin_tails and np.abs(np.median(means, axis=2) - 0.5).max() > 0.5 - 1e-9:
            return slice(None), None  # rounding would put a kink in the straightened curve
        return interpolation(self._straight.linked(means), Scale(), tolerance)

    def compare(
        self, sides: Sequence[Side], scale: str = "difference", only: int | None = None
    ) -> Estimates:
        """The second side against the first; with four, the last pair against the first pair."""
        bounded = self.target.quantity.is_probability and len(sides) == 2
        limits = RATIO if scale == "ratio" else Scale(-1, 1, null=0) if bounded else DIFFERENCE

        def summarize(*each: Distribution) -> Estimates:
            if scale == "ratio" and any((own.estimate <= 0).any() for own in each):
                raise SpecificationError(
                    "A ratio needs predictions above 0, and one here is not. Use a difference."
                )
            if len(each) == 2:
                return each[1].against(each[0], self.target.scale.link, limits)
            return each[0].second(each[1:], limits)

        return self.estimate(sides, summarize, only)

    def typical_rows(self, grid: pd.DataFrame) -> Rows:
        """The matrices at typical values, for a linear predictor and not for a prediction."""
        return self.model.design.rows(*self._typical(Side(grid), strict=False)[:2])

    def _check_movable(self, side: Side) -> None:
        moved = {*side.grid, side.variable}
        self.model.design.check_movable(None if self.covariates == "typical" else moved)

    def _values(self, side: Side, points: Points) -> Approximation:
        """The prediction for each row of the grid, as (rows, categories, points)."""
        self._check_movable(side)
        if self.covariates == "observed" and points.imputations:
            pairs = zip(self.model.completed(), points.by_imputation, strict=True)
            each = [
                self._averaged_in(replace(self, completed=own), side, at).values
                for own, at in pairs
            ]
            return Approximation(np.concatenate([np.mean(each, axis=0)[..., :1], *each], axis=-1))
        if self.covariates == "observed":
            return self._averaged_in(self, side, points)
        frame, exposure, weight = self._typical(side)
        indices = self.model.family.indices(self.model.design.rows(frame, exposure))
        outputs = self.target.function([index.at(points.values) for index in indices])
        return Approximation(np.stack([(output * weight).T for output in outputs], axis=1))

    def _typical(self, side: Side, strict: bool = True) -> tuple[pd.DataFrame, Any, Any]:
        frame = self.model.design.typical_row.take(np.zeros(len(side.grid), dtype=int))
        frame.index = side.grid.index
        setting = {name: side.grid[name] for name in side.grid}
        return self._set(frame, side, setting | self._codes(setting, strict), strict)[:3]

    def _averaged_in(self, source: "Scenario", side: Side, points: Points) -> Approximation:
        """Over the `source`'s rows. The prose repeats the table's settings, so a few are kept."""
        design, grid = self.model.design, side.grid
        columns = {name: grid[name].tolist() for name in grid}
        columns |= self._codes(columns, strict=True)
        names = set(grid) - {side.variable}
        whole = [f for f in design.factors if not f.rules and names.issuperset(f.variables)]
        kept, each = self._averages.setdefault(points, {}), []
        for row in range(len(grid)):
            setting = {name: own[row] for name, own in columns.items()}
            key = side.move, frozenset(setting.items())
            if (found := kept.get(key)) is None:
                known = {factor: side.evaluated(factor)[[row]] for factor in whole}
                found = source._observed(side, setting, known, points)
            if len(kept) < min(_CHUNK / len(points.values), _MOST_KEPT):
                kept[key] = found
            each.append(found)
        return Approximation.stacked(each)

    def _observed(
        self, side: Side, setting: dict[str, Any], known: dict[Factor, Array], points: Points
    ) -> Approximation:
        model = self.completed or self.model
        subsets = subsets_of(model)(frozenset(setting))
        subsets = subsets.thinned if self.drawn else subsets
        design = subsets.design
        frame, exposure, weight, changed = design.frame, 1, 1.0, set(setting)
        unknown = any(f not in known and changed & {*f.variables} for f in design.factors)
        offsets_move = changed & {design.offset, design.exposure}
        if unknown or offsets_move or side.move or self.model.design.zeros:  # which need the frame
            frame, exposure, weight, changed = self._set(frame, side, setting)
        offsets = design.offsets(frame, exposure)
        weights = np.broadcast_to(
            weight if design.weights is None else weight * design.weights, len(frame)
        )

        def mean() -> Mean:
            matrices, stale = self._working(design)
            for matrix, columns in zip(matrices, design.parts, strict=True):
                rebuild(matrix, columns, frame, changed | stale, known)
            stale.clear()
            stale.update(changed)
            return subsets.mean(self.target.averaged.function, Rows(matrices, offsets), weights)

        found = self._averager(points, subsets)(mean)
        if np.ndim(weight) == 0:
            return found.map(np.exp) if self.target.geometric else found
        # This is one side of a slope. That of a geometric mean is the mean × that of its logarithm.
        found = found.map(partial(np.multiply, weights.mean()))
        if self.target.geometric:
            return found.combined(
                np.multiply, self._observed(Side(side.grid), setting, known, points)
            )
        return found

    def _averager(self, points: Points, subsets: Subsets) -> Averager:
        if (key := (points, subsets)) not in self._averagers:
            points = replace(points, near=True) if self.target.linear else points
            scale = Scale() if self.target.geometric else self._straight or Scale()
            self._averagers[key] = Averager(
                points, subsets, self.target.averaged, scale, self.drawn
            )
        return self._averagers[key]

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
    def _working(self) -> Callable[[Design], tuple[tuple[Array, ...], set[str]]]:
        """Copies of a design's matrices to write into, and the variables last written."""
        return cache(
            lambda own: (tuple(m.copy(order="F") for m in own.fitted_rows.matrices), set())
        )

    def frame(self, keys: pd.DataFrame, estimates: Estimates, tested: bool = True) -> pd.DataFrame:
        """A tidy frame: the keys, the category if there is one, and then the estimates."""
        columns = {name: values.ravel() for name, values in estimates.columns().items()}
        if not tested:
            del columns["p_value"]
        if (categories := self.target.quantity.categories) is not None:
            columns = {"category": list(categories) * len(keys), **columns}
            keys = keys.iloc[np.arange(len(keys)).repeat(len(categories))]
        own = {f"{name}_" if name in columns else name: keys[name].array for name in keys}
        return pd.DataFrame(own | columns)
