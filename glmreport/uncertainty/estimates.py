"""Estimates with their intervals, from a quantity's values at a model's parameter points."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from glmreport.design import Array
from glmreport.estimators.covariance import Covariance
from glmreport.families.links import IDENTITY, LOG, Link

STEP = 1e-3  # the usual one of the delta method's central differences, in standard errors
_ROUNDING = 1e-9  # by which a sum of probabilities can leave their range
_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)[:, None]


@dataclass(frozen=True)
class Scale:
    """A quantity's range, the scale on which its delta limits are formed, and its null value."""

    low: float = -np.inf
    high: float = np.inf
    link: Link = IDENTITY
    null: float | None = None


DIFFERENCE = Scale(null=0)
RATIO = Scale(0, np.inf, LOG, 1)


@dataclass(frozen=True)
class Estimates:
    """Arrays of one shape, or single numbers."""

    estimate: Any
    std_error: Any
    conf_low: Any
    conf_high: Any
    p_value: Any

    def columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def map(self, function: Callable[[Any], Any]) -> "Estimates":
        return Estimates(*map(function, self.columns().values()))

    def __getitem__(self, key: Any) -> "Estimates":
        return self.map(lambda values: values[key])

    def exp(self, base: float | None = None) -> "Estimates":
        unit = math.log(base) if base else 1.0
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp(
                unit * np.array([self.estimate, self.conf_low, self.conf_high])
            )
        return Estimates(ratio, ratio * unit * self.std_error, low, high, self.p_value)

    @staticmethod
    def join(parts: list["Estimates"], how: Callable[..., Any] = np.concatenate) -> "Estimates":
        return Estimates(*map(how, zip(*(p.columns().values() for p in parts), strict=True)))


@dataclass(frozen=True, eq=False)
class Inference:
    """The parameter vectors at which every quantity of one model is evaluated.

    The first point is the estimate. The others are draws or, for the delta method, small steps up
    and then down each axis of the fit's root. `reason` says why "auto" chose this method, and
    `failed` counts resamples without estimates.
    """

    method: str
    points: Array
    alpha: float
    covariance: Covariance | None = None
    reason: str | None = None
    failed: int = 0
    step: float = STEP

    def summarize(self, values: Array, scale: Scale) -> Estimates:
        """Summarize quantities whose last axis runs over the points."""
        flat = values.reshape(-1, values.shape[-1])
        with np.errstate(all="ignore"):
            summary = self._delta if self.method == "delta" else self._percentile
            error, low, high, p = summary(flat[:, 0], flat[:, 1:], scale)
        # A linear probability model can itself leave the range; then its limits may too.
        bounded = np.clip(flat[:, 0], scale.low, scale.high)
        inside = np.isclose(bounded, flat[:, 0], rtol=0, atol=_ROUNDING * (scale.high < np.inf))
        low, high = np.where(inside, np.clip([low, high], scale.low, scale.high), [low, high])
        found = Estimates(np.where(inside, bounded, flat[:, 0]), error, low, high, p)
        return found.map(lambda column: column.reshape(values.shape[:-1]))

    def compare(self, first: Array, second: Array, link: Link, scale: Scale) -> Estimates:
        """Summarize second − first, or second / first on the scale of a ratio.

        Where the delta method stands in for the bootstrap, symmetric limits would ignore the skew
        of small samples, and could contradict the coefficient. So the limits are the extremes over
        the pair's confidence ellipse on the scale of `link`, and the test is made on that scale.
        """
        versus = np.divide if scale is RATIO else np.subtract
        plain = self.summarize(versus(second, first), scale)
        if self.method != "delta" or self.reason is None:
            return plain
        with np.errstate(all="ignore"):
            pair = (link.forward(side.reshape(-1, side.shape[-1])) for side in (first, second))
            starts, ends, p = self._ellipse(*pair)
            around = versus(link.inverse(ends), link.inverse(starts))
        found = np.reshape([around.min(axis=0), around.max(axis=0), p], (3, *first.shape[:-1]))
        limits = np.clip(found[:2], scale.low, scale.high)
        within = (limits[0] <= plain.estimate) & (plain.estimate <= limits[1])
        usable = np.isfinite(found).all(axis=0) & within
        rest = np.where(
            usable, [*limits, found[2]], [plain.conf_low, plain.conf_high, plain.p_value]
        )
        return Estimates(plain.estimate, plain.std_error, *rest)

    def _ellipse(self, first: Array, second: Array) -> tuple[Array, Array, Array]:
        """Two quantities around their ellipse, (angles, k), and the p value of their equality."""
        gap, df = self._linearized(second[:, 1:] - first[:, 1:])
        level, error = self._linearized(first[:, 1:])[0], np.linalg.norm(gap, axis=1)
        along = np.sum(level * gap, axis=1) / error
        across = np.sqrt(np.maximum(np.sum(level**2, axis=1) - along**2, 0))
        reach, distance = stdtrit(df, 1 - self.alpha / 2), second[:, 0] - first[:, 0]
        starts = first[:, 0] + reach * (along * np.cos(_ANGLES) + across * np.sin(_ANGLES))
        ends = starts + distance + reach * error * np.cos(_ANGLES)
        return starts, ends, 2 * stdtr(df, -np.abs(distance) / error)

    def _percentile(self, _: Array, draws: Array, scale: Scale) -> tuple[Array, ...]:
        """The limits are order statistics such that p < α exactly when they exclude the null.

        A draw in which the quantity is undefined might lie in either tail, so it counts in both.
        """
        count, undefined = draws.shape[1], np.isnan(draws).sum(axis=1)
        rank = max(math.ceil(round((count + 1) * self.alpha / 2, 9)) - 1, 1)
        ordered = np.sort(draws, axis=1)  # with NaN last
        low = ordered[np.arange(len(draws)), np.maximum(rank - 1 - undefined, 0)]
        limits = np.where(undefined < rank, [low, ordered[:, -rank]], [[-np.inf], [np.inf]])
        p = np.full(len(draws), np.nan)
        if scale.null is not None:
            beyond = np.maximum((draws > scale.null).sum(axis=1), (draws < scale.null).sum(axis=1))
            p = np.minimum(2 * (count - beyond + 1) / (count + 1), 1)
        return (np.nanstd if undefined.any() else np.std)(draws, axis=1, ddof=1), *limits, p

    def _linearized(self, moved: Array) -> tuple[Array, Array]:
        """Rows whose inner products are the quantities' covariances, and degrees of freedom."""
        assert self.covariance is not None
        up, down = np.split(moved, 2, axis=1)
        gradients = (up - down) / (2 * self.step)
        df = np.minimum(self.covariance.degrees_of_freedom(gradients), 1e12)
        return gradients @ self.covariance.spread, df

    def _delta(self, estimate: Array, moved: Array, scale: Scale) -> tuple[Array, ...]:
        linear, df = self._linearized(moved)
        error = np.linalg.norm(linear, axis=1)
        centre = scale.link.forward(estimate)
        spread = error / np.abs(scale.link.slopes(centre, estimate)[0])
        reach = stdtrit(df, 1 - self.alpha / 2) * np.array([[-1], [1]])
        limits = np.sort(scale.link.inverse(centre + reach * spread), axis=0)
        limits = np.where(np.isfinite(centre + spread), limits, estimate + reach * error)
        p = np.full(len(estimate), np.nan)
        if scale.null is not None:
            distance = np.abs(centre - scale.link.forward(scale.null))
            p = np.where(distance == 0, 1, 2 * stdtr(df, -distance / spread))
        return error, limits[0], limits[1], p
