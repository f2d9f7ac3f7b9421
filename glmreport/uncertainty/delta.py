"""The delta method: limits from a quantity's gradient."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from glmreport.design import Array
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.families.links import IDENTITY, RATIO, Link, Scale
from glmreport.results.estimates import Estimates
from glmreport.uncertainty.inference import Inference, Points

_STEP = 1e-3  # the usual one of the central differences, in standard errors
_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)[:, None]


@dataclass(frozen=True, eq=False)
class Delta(Inference):
    """After the estimate, its points are a `step` up and then down each of the fit's `axes`."""

    step: float = field(kw_only=True)
    axes: Array = field(kw_only=True)

    @staticmethod
    def of(fitted: Fit, alpha: float, covariance: Covariance, reason: str | None = None) -> "Delta":
        step = _step(fitted)
        moves = step * fitted.root.T
        points = np.vstack([fitted.params, fitted.params + moves, fitted.params - moves])
        root = fitted.root @ covariance.spread
        return Delta("delta", points, alpha, root, covariance, reason, step=step, axes=fitted.root)

    @cached_property
    def _points(self) -> Points:
        return Points(self.points, near=True)

    def df(self, hypothesis: Array) -> float:
        assert self.covariance is not None
        # The principal axes are the same however the hypothesis was written.
        directions = np.linalg.svd(hypothesis @ self.axes, full_matrices=False)[2]
        each = np.minimum(self.covariance.degrees_of_freedom(directions), 1e12)
        if self.covariance.changes is not None and len(each) > 1:  # Fai and Cornelius (1996)
            return float(2 + 1 / np.mean(1 / (each - 2))) if each.min() > 2 else 2.0
        return float(each[0] if np.ptp(each) == 0 else 1 / np.mean(1 / each))

    def limits(self, estimate: Array, moved: Array, scale: Scale) -> tuple[Array, ...]:
        linear, df = self._linearized(moved)
        return t_limits(estimate, np.linalg.norm(linear, axis=1), df, scale, self.alpha)

    def refined(self, plain: Estimates, pair: list[Array], link: Link, scale: Scale) -> Estimates:
        """The extremes over the pair's confidence ellipse on the scale of `link`, and its test.

        Where this method stands in for the bootstrap, symmetric limits would ignore the skew of
        small samples, and could contradict the coefficient. So would those of a multilevel model's
        geometric means, which rest on its groups.
        """
        assert self.covariance is not None
        is_geometric = self.covariance.changes is not None and link is not IDENTITY
        if self.reason is None and not is_geometric:
            return plain
        versus = np.divide if scale is RATIO else np.subtract
        with np.errstate(all="ignore"):
            sides = (link.forward(side.reshape(-1, side.shape[-1])) for side in pair)
            starts, ends, p = self._ellipse(*sides)
            around = versus(link.inverse(ends), link.inverse(starts))
        found = np.reshape([around.min(axis=0), around.max(axis=0), p], (3, *pair[0].shape[:-1]))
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
        (level, level_df), error = self._linearized(first[:, 1:]), np.linalg.norm(gap, axis=1)
        along = np.sum(level * gap, axis=1) / error
        across = np.sqrt(np.maximum(np.sum(level**2, axis=1) - along**2, 0))
        reach, distance = stdtrit(df, 1 - self.alpha / 2), second[:, 0] - first[:, 0]
        if self.covariance and self.covariance.changes is not None:  # the level rests on the groups
            across *= stdtrit(level_df, 1 - self.alpha / 2) / reach
        starts = first[:, 0] + reach * (along * np.cos(_ANGLES) + across * np.sin(_ANGLES))
        ends = starts + distance + reach * error * np.cos(_ANGLES)
        return starts, ends, 2 * stdtr(df, -np.abs(distance) / error)

    def gradients(self, moved: Array) -> Array:
        up, down = np.split(moved, 2, axis=1)
        return np.asarray((up - down) / (2 * self.step))

    def _linearized(self, moved: Array) -> tuple[Array, Array]:
        """Rows whose inner products are the quantities' covariances, and degrees of freedom."""
        assert self.covariance is not None
        gradients = self.gradients(moved)
        df = np.minimum(self.covariance.degrees_of_freedom(gradients), 1e12)
        return gradients @ self.covariance.spread, df


def t_limits(
    estimate: Array, error: Array, df: Array, scale: Scale, alpha: float
) -> tuple[Array, ...]:
    """As `Inference.limits`. They are symmetric on the scale's link."""
    centre = scale.link.forward(estimate)
    spread = error / np.abs(scale.link.slopes(centre, estimate)[0])
    reach = stdtrit(df, 1 - alpha / 2) * np.array([[-1], [1]])
    limits = np.sort(scale.link.inverse(centre + reach * spread), axis=0)
    limits = np.where(np.isfinite(centre + spread), limits, estimate + reach * error)
    p = np.full(len(estimate), np.nan)
    if scale.null is not None:
        distance = np.abs(centre - scale.link.forward(scale.null))
        p = np.where(distance == 0, 1, 2 * stdtr(df, -distance / spread))
    return error, limits[0], limits[1], p


def _step(fitted: Fit) -> float:
    """Longer than usual where the coefficients are so large that rounding would blur it."""
    own = fitted.family.blocks(fitted.likelihood.rows)[0].positions
    lower = np.transpose(np.linalg.qr(fitted.root[own].T, mode="r"))
    blur = np.finfo(float).eps * np.abs(np.linalg.solve(lower, np.diag(fitted.params[own]))).max()
    return float(np.clip(np.cbrt(blur), _STEP, 0.05))
