"""The means of the potential outcomes, E[Y(t, M(s))], as functions of all the models' parameters.

The estimates and their gradients come from every row and a fine rule of integration. Only what is
not linear in a draw's shifts comes from fewer rows and a coarser rule, as in `averages`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.matrix import straight
from glmreport.errors import DataError, FitError, SpecificationError, listing
from glmreport.estimands.mediation.distributions import Distribution, Normal, distribution_of
from glmreport.estimands.mediation.request import Request
from glmreport.estimands.scenario import Scenario, Side
from glmreport.model import Model
from glmreport.results.predictions import Setting
from glmreport.spec import Spec

_STEP = 1e-3  # in standard errors
_TILE = 32_768  # numbers in one working array
_SUBSET_CELLS, _FEWEST_ROWS = 600, 32
_MOST_NODES = 20_000
#: Takes shifts, (points, parameters), and gives each row's means, (points, means, rows).
Means = Callable[[Array], Array]


class _Counterfactual(Scenario):
    def rows(self, places: Array, setting: Setting, values: Setting, per_unit: bool) -> Rows:
        """Some fitted rows under a setting, with other `values` of the mediators."""
        design = self.model.design
        setting = {name: value for name, value in setting.items() if name in design.variables}
        for own in design.dependences:
            if {*own.sources, *own.names} & {*setting, *values}:
                raise own.error()
        setting |= {name: own[0] for name, own in self._codes(setting, strict=True).items()}
        frame = design.frame.iloc[places].reset_index(drop=True)
        frame, exposure, *_ = self._set(frame, Side(pd.DataFrame()), setting | values)
        return design.rows(frame, exposure if per_unit else frame.get(design.exposure))


def arms_of(mediators: int) -> list[tuple[int, tuple[int, ...]]]:
    """The treatment that the outcome gets, and that which each mediator gets, in each mean."""
    none, every = (0,) * mediators, (1,) * mediators
    alone = [tuple(int(k == own) for k in range(mediators)) for own in range(mediators)]
    return [(0, none), (1, none), (1, every), *((1, own) for own in alone if mediators > 1)]


@dataclass(eq=False)
class PotentialOutcomes:
    """In one data set. The means run over settings, pairs, arms and categories, the last fastest.

    A logged outcome's means are of its natural log.

    Shifts are as in `uncertainty.joint`, whose means over rows are the columns of `values`.
    """

    outcome: Model
    mediators: Sequence[Model]
    request: Request
    #: Whether a term had no value beyond a mediator's observed range, and so was held at its end.
    clipped: bool = False

    @cached_property
    def _scenarios(self) -> dict[Model, _Counterfactual]:
        asked = Scenario.of(self.outcome, Spec(outcome=self.request.outcome)).target.averaged
        models = (self.outcome, *self.mediators)
        return {model: _Counterfactual(model, asked, "observed") for model in models}

    @cached_property
    def _distributions(self) -> list[Distribution]:
        outcome, names = self.outcome, {own.outcome for own in self.mediators}
        columns, family = outcome.design.columns, outcome.family
        linear = (
            family.link.name == "identity"
            and self._scenarios[outcome].target.quantity.kind == "mean"
            and all(len(names & {*column.variables}) < 2 for column in columns)
        )
        kinds = {
            own: distribution_of(own, outcome, linear and straight(columns, own.outcome))
            for own in self.mediators
        }
        normal = [own for own, kind in kinds.items() if kind is Normal]
        others = [kind([own]) for own, kind in kinds.items() if kind is not Normal]
        return [*([Normal(normal)] if normal else []), *others]

    @cached_property
    def _influences(self) -> list[Array]:
        return [own.influence for own in self._distributions]

    @cached_property
    def _places(self) -> dict[Any, slice]:
        """Those of each model's and each distribution's shifts."""
        sizes: dict[Any, int] = {model: len(model.fitted.params) for model in self._scenarios}
        sizes |= {
            d: own.shape[1] for d, own in zip(self._distributions, self._influences, strict=True)
        }
        ends = accumulate(sizes.values())
        return {key: slice(end - sizes[key], end) for key, end in zip(sizes, ends, strict=True)}

    @property
    def _count(self) -> int:
        return self._places[self._distributions[-1]].stop

    def _indices(self, model: Model, rows: Rows) -> Callable[[Array], list[Array]]:
        indices, fitted = model.family.indices(rows), model.fitted

        def etas(shifts: Array) -> list[Array]:
            points = fitted.params + shifts[:, self._places[model]] @ fitted.root.T
            return [index.at(points) for index in indices]

        return etas

    def _support(
        self, rows: Array, settings: Sequence[Setting], fine: bool
    ) -> tuple[Setting, Callable[[Array], Array]]:
        """Each combination of the mediators' values, with each under its own setting."""
        indices = {
            own: self._indices(own, self._scenarios[own].rows(rows, setting, {}, per_unit=False))
            for own, setting in zip(self.mediators, settings, strict=True)
        }
        origin, each = np.zeros((1, self._count)), self._distributions
        nodes = [d.nodes([indices[m](origin) for m in d.models], rows, fine) for d in each]
        if np.prod(sizes := [len(own.values[0]) for own in nodes], dtype=float) > _MOST_NODES:
            raise SpecificationError(
                "These mediators have too many combinations of values to average over. Take fewer "
                "counts or gamma variables at a time."
            )
        places = np.indices(sizes).reshape(len(sizes), -1)
        values = {
            model.outcome: column[chosen].ravel()
            for d, own, chosen in zip(each, nodes, places, strict=True)
            for model, column in zip(d.models, own.values, strict=True)
        }

        def weights(shifts: Array) -> Array:
            total = None
            for d, own in zip(each, nodes, strict=True):
                found = own.weights(
                    [indices[m](shifts) for m in d.models], shifts[:, self._places[d]]
                )
                total = found if total is None else total[:, :, None] * found[:, None]
                total = total.reshape(len(shifts), -1, len(rows))
            return np.asarray(total)

        return values, weights

    def _outcome_rows(self, rows: Array, setting: Setting, values: Setting) -> Rows:
        places = np.resize(rows, len(next(iter(values.values()))))
        for name, variable in self.outcome.design.variables.items():
            if self.clipped and name in values and not variable.categorical:
                values = values | {name: np.clip(values[name], *variable.span)}
        return self._scenarios[self.outcome].rows(places, setting, values, per_unit=True)

    def _means(self, rows: Array, fine: bool) -> tuple[Means, int]:
        """With the most nodes that any of them has."""
        name, function = self.request.treatment, self._scenarios[self.outcome].target.function
        parts, nodes = [], 0
        for setting, pair in product(self.request.settings, self.request.pairs):
            under, supports = [setting | {name: value} for value in pair], {}
            for arm, arms in arms_of(len(self.mediators)):
                if arms not in supports:
                    supports[arms] = self._support(rows, [under[own] for own in arms], fine)
                values, weights = supports[arms]
                etas = self._indices(self.outcome, self._outcome_rows(rows, under[arm], values))
                parts.append((weights, etas))
                nodes = max(nodes, len(next(iter(values.values()))) // len(rows))
        for weights, etas in parts if fine else ():
            origin = np.zeros((1, self._count))
            self._check_tails(weights(origin), function(etas(origin)))

        def means(shifts: Array) -> Array:
            found, last = [], None
            for weights, etas in parts:
                if weights is not last:
                    own, last = weights(shifts), weights
                    total = own.sum(axis=1)
                outputs = (output.reshape(own.shape) for output in function(etas(shifts)))
                found += [np.einsum("bki,bki->bi", own, output) / total for output in outputs]
            return np.stack(found, axis=1)

        return means, nodes

    def _check_tails(self, weights: Array, outputs: list[Array]) -> None:
        shares = np.abs(weights / weights.sum(axis=1, keepdims=True))
        sizes = shares * np.abs(outputs[0].reshape(shares.shape))
        if not np.isfinite(sizes.sum()) or sizes[shares < 1e-7].sum() > 0.01 * sizes.sum():
            raise FitError(
                f"The mean of {self.outcome.outcome!r} rests on values of "
                f"{listing(own.outcome for own in self.mediators)} far beyond the data, or on "
                "impossible ones. Enter a skewed mediator in the outcome's model as its log."
            )

    @cached_property
    def _weights(self) -> Array:
        own = self.outcome.design.weights
        return (np.ones(self.outcome.n) if own is None else own) / self.outcome.n

    @cached_property
    def _steps(self) -> Array:
        return np.vstack(
            [np.zeros(self._count), _STEP * np.eye(self._count), -_STEP * np.eye(self._count)]
        )

    def _averaged(self, means: Means, cells: int, weights: Array, shifts: Array) -> Array:
        step = max(1, _TILE // cells)
        return np.vstack(
            [means(shifts[at : at + step]) @ weights for at in range(0, len(shifts), step)]
        )

    def _gradient(self, moved: Array) -> Array:
        up, down = np.split(moved[1:], 2)
        return np.asarray((up - down) / (2 * _STEP))

    @cached_property
    def _exact(self) -> tuple[Array, Array]:
        """Each row's means, (rows, means), and the gradient of their average."""
        try:
            return self._over_all_rows()
        except (DataError, SpecificationError):  # as of a spline, beyond its knots
            self.clipped = True
        return self._over_all_rows()

    def _over_all_rows(self) -> tuple[Array, Array]:
        every, each, moved = np.arange(self.outcome.n), [], []
        values, _ = self._support(every[:1], self._first_settings, True)
        length = max(1, 4 * _TILE // len(next(iter(values.values()))))
        for rows in np.array_split(every, -(-len(every) // length)):
            means, nodes = self._means(rows, fine=True)
            each.append(means(self._steps[:1])[0].T)
            moved.append(self._averaged(means, nodes * len(rows), self._weights[rows], self._steps))
        return np.vstack(each), self._gradient(np.sum(moved, axis=0))

    @property
    def _first_settings(self) -> list[Setting]:
        return [self.request.settings[0]] * len(self.mediators)

    @property
    def values(self) -> Array:
        return np.hstack([*self._influences, self._exact[0]])

    @property
    def estimate(self) -> Array:
        return np.asarray(self._weights @ self._exact[0])

    def linear(self, shifts: Array) -> Array:
        """How the means move, to first order."""
        return np.asarray(shifts[:, : self._count] @ self._exact[1] + shifts[:, self._count :])

    def moved(self, shifts: Array) -> Array:
        """How the means move."""
        values, _ = self._support(np.arange(1), self._first_settings, False)
        count = max(_SUBSET_CELLS // len(next(iter(values.values()))), _FEWEST_ROWS)
        rows, weights = self._subset(count)
        means, nodes = self._means(rows, fine=False)
        own = shifts[:, : self._count]
        near, far = (
            self._averaged(means, nodes * len(rows), weights, at) for at in (self._steps, own)
        )
        return np.asarray(self.linear(shifts) + far - near[0] - own @ self._gradient(near))

    def _subset(self, count: int) -> tuple[Array, Array]:
        """Rows evenly along the outcome's means, with more of those whose means are large."""
        if self.outcome.n <= count:
            return np.arange(self.outcome.n), self._weights
        size = np.abs(self._exact[0][:, 0])
        order, size = np.argsort(size, kind="stable"), size + (size.mean() or 1)
        totals = np.cumsum((size * self._weights)[order])
        rows = order[np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1])]
        return rows, 1 / size[rows] / np.sum(1 / size[rows])
