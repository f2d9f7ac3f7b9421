"""A prediction averaged over many rows, at every parameter point of a model.

Doing that in full costs rows × draws evaluations, though only a few draws decide a limit. So a
regression gives every draw roughly. Then, when `Percentiles.settled` asks, a subset of the rows
gives those near a limit closely, and all the rows give the nearest exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.estimands.means import Mean
from glmreport.estimands.subsets import Subsets
from glmreport.estimands.targets import Function, Target
from glmreport.families.links import Scale
from glmreport.uncertainty.inference import Approximation, Points, Wanted

#: Draws for the regression, and rows for a curvature. A printed average takes twice as many.
_TRAINING, _CURVED_ROWS = 120, 1_250
_FEWEST_DRAWS = 10 * _TRAINING
_MOST_ERROR = 0.02  # the regression's median error, as a share of the range of most draws
#: All draws are exact with no more rows than the first, and none is with more than the second.
_FEWEST_ROWS, MOST_ROWS = 6, 10_000
_EDGE = 1e-9  # how near a bound a mean can be, and still have accurate slopes on the link's scale

#: Takes some of the points, and an output or else None for all; gives values as (outputs, points).
_AtPoints = Callable[[Any, int | None], Array]


@dataclass(frozen=True, eq=False)
class Averager:
    """Errors are corrected on the `scale`'s link. An average that is to be `drawn` stays rough."""

    points: Points
    subsets: Subsets
    target: Target
    scale: Scale
    drawn: bool

    def __call__(self, rows: Callable[[], Mean]) -> Approximation:
        """As (outputs, points). What `rows` gives need only last until it is next called."""
        whole, points = rows(), self.points.values
        value, size = whole.value, len(whole.weights)
        if len(points) == 1:
            return Approximation(value)
        if self.points.near:
            return Approximation(value + whole.gradient(central=True) @ self.points.shifts)
        if size <= _FEWEST_ROWS:
            return Approximation(whole.at(points))
        room = np.minimum(value - self.scale.low, self.scale.high - value).min()
        scale = self.scale if room > _EDGE else Scale()
        few, slopes = self.subsets.of(whole, self.subsets.few).copy(), self._slopes(whole, scale)
        some = self.subsets.of(whole, _CURVED_ROWS * self._effort)
        close = self._corrected(self._rough(few) if self.drawn else few, whole, slopes, scale, some)
        nearly = self._corrected(some, whole, slopes, scale) if size > MOST_ROWS else None

        def exact(place: tuple[int, ...], wanted: Wanted) -> Array:
            own = (nearly or partial(self._at, self._latest(rows))) if wanted.final else close
            return own(wanted.points, place[0])[0]

        values = None
        if len(points) >= _FEWEST_DRAWS:
            values = self._predicted(
                self._rough(few), value, slopes, scale, close(self._training, None)
            )
        values = close(slice(None), None) if values is None else values
        values[:, :1] = value
        return Approximation(values, None if self.drawn else exact)

    @cached_property
    def _latest(self) -> Callable[[Callable[[], Mean]], Mean]:
        """Only the sides of one comparison keep their rows."""
        return lru_cache(4)(lambda rows: rows().copy())

    def _at(self, mean: Mean, draws: Any, output: int | None) -> Array:
        if output is not None and self.target.each:
            return replace(mean, function=self.target.each[output]).at(self.points.values[draws])
        return mean.at(self.points.values[draws])[_only(output)]

    def _corrected(
        self, few: Mean, whole: Mean, slopes: Array, scale: Scale, some: Mean | None = None
    ) -> _AtPoints:
        """A few rows' mean, with the whole's value and slopes and the curvature of `some`."""
        if len(few.weights) == len(whole.weights):
            return partial(self._at, few)
        (rate, bend), (own_rate, own_bend) = (_rates(scale, mean.value) for mean in (whole, few))
        level = scale.linked(whole.value) - scale.linked(few.value)
        own_slopes, (scores, turns), curvature = self._slopes(few, scale), self._turns, None
        if some:
            curvature = self._rough(some).curvature(turns) / rate[..., None]
            curvature -= self._rough(few).curvature(turns) / own_rate[..., None]

        def close(draws: Any, output: int | None) -> Array:
            k, shifts, own = _only(output), self.points.shifts[:, draws], scores[:, draws]
            right, wrong = slopes[k] @ shifts, own_slopes[k] @ shifts
            linked = scale.linked(self._at(few, draws, output)) + level[k] + right - wrong
            if curvature is not None:
                square = np.einsum("kib,ib->kb", curvature[k] @ own, own)
                linked += np.nan_to_num(square - (bend[k] * right**2 - own_bend[k] * wrong**2) / 2)
            return np.asarray(scale.link.inverse(linked))

        return close

    def _predicted(
        self, few: Mean, value: Array, slopes: Array, scale: Scale, known: Array
    ) -> Array | None:
        """Every draw, from a regression on the `known` ones, if that fits them well.

        An outline of the rows carries most of the curvature. What it misses is regressed on how far
        a draw moves it (a), on the linear term that it lacks (b), and on how unevenly the draw
        moves the rows (v), each with a coefficient that is quadratic in a.
        """
        draws, (rough, v) = self._training, few.outlined(self.points)
        a = scale.linked(rough) - scale.linked(rough[:, :1])
        b = (slopes - self._slopes(few.outline, scale)) @ self.points.shifts
        linked = a + b + scale.linked(value)
        a /= np.abs(a) + (3 * np.abs(a[:, draws]).mean(axis=1, keepdims=True) + 1e-300)

        # Errors count for less toward a bound, where the link's scale magnifies them.
        weights = 1 / (1 + _rates(scale, value)[0] / _rates(scale, known)[0])
        weights /= 1 + self.points.distances[draws]
        first = np.stack(np.broadcast_arrays(a[:, draws], b[:, draws], v[draws]), axis=1)
        terms = np.hstack([first * first[:, :1] ** power for power in range(3)]) * weights[:, None]
        gaps = (scale.linked(known) - linked[:, draws]) * weights
        if not np.isfinite(gaps.sum() + linked.sum()):
            return None
        terms /= (sizes := np.linalg.norm(terms, axis=2, keepdims=True) + 1e-100)
        fitted = np.linalg.solve(terms @ terms.mT + 1e-6 * np.eye(9), terms @ gaps[..., None])
        for output, own in enumerate((fitted / sizes).reshape(-1, 3, 3)):
            constant, linear, square = own @ np.array([a[output], b[output], v])
            linked[output] += constant + a[output] * (linear + a[output] * square)

        values = scale.link.inverse(linked)
        low, high = np.sort(known)[:, [len(draws) // 20, -len(draws) // 20]].T
        errors = np.sort(np.abs(values[:, draws] - known))[:, len(draws) // 2]
        values[:, draws] = known
        return values if (errors <= _MOST_ERROR * (high - low)).all() else None

    def _slopes(self, mean: Mean, scale: Scale) -> Array:
        """The gradient on the link's scale."""
        return np.asarray(self._rough(mean).gradient() / _rates(scale, mean.value)[0])

    def _rough(self, mean: Mean) -> Mean:
        """Derivatives only correct those of other rows, so errors that both share do no harm."""
        function = self._rough_function
        return mean if function is mean.function else replace(mean, function=function)

    @cached_property
    def _rough_function(self) -> Function:
        return self.target.rough(self.points.values) if self.target.rough else self.target.function

    @property
    def _effort(self) -> int:
        return 1 if self.drawn else 2

    @cached_property
    def _training(self) -> Array:
        """Draws at every distance from the estimate, and most densely the farthest."""
        order = np.argsort(-self.points.distances)
        places = np.linspace(0, 1, _TRAINING * self._effort, endpoint=False) ** 2
        return order[(places * len(order)).astype(int)]

    @cached_property
    def _turns(self) -> tuple[Array, list[Array]]:
        """The draws as scores that are uncorrelated in each index, and what turns designs to them.

        Squares of the design's own columns would lose all accuracy on, say, calendar years. A
        constant index is its own score.
        """
        (scores, root), subsets, axes, turns = self.points.whitened, self.subsets, [], []
        for index in subsets.family.indices(subsets.fitted.likelihood.rows.take([0, 0])):
            matrix, (own, upper) = index.matrix, np.linalg.qr(root[index.positions].T)
            axes.append(matrix @ root[index.positions] if len(matrix) == 1 else own.T)
            turns.append(np.linalg.pinv(matrix) if len(matrix) == 1 else upper.T)
        return np.vstack(axes) @ scores, turns


def _only(output: int | None) -> slice:
    return slice(None) if output is None else slice(output, output + 1)


def _rates(scale: Scale, values: Array) -> tuple[Array, Array]:
    """As `Link.slopes`, from the values alone."""
    linked = scale.linked(values)
    rate, bend = scale.link.slopes(linked, scale.link.inverse(linked))
    return rate + np.zeros_like(values), bend + np.zeros_like(values)
