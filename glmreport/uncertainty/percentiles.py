"""Limits from draws of the parameters, whether resampled or simulated."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from glmreport.design import Array
from glmreport.families.links import DIFFERENCE, Scale
from glmreport.results.tests import Test
from glmreport.uncertainty.inference import Inference

_NEAREST = 20  # draws, whose errors show how far from a limit a draw could be misplaced
_REACH = 10  # mean errors


@dataclass(frozen=True, eq=False)
class Percentiles(Inference):
    """`residual_df` is that of the draws' t distribution, or of a resampled linear model."""

    residual_df: float = field(kw_only=True)

    def df(self, hypothesis: Array) -> float:
        if self.covariance is None or self.covariance.axis_dfs is None:
            return self.residual_df
        gradients = self.spread(hypothesis) @ self.covariance.spread.T
        return float(self.covariance.degrees_of_freedom(gradients).min())

    def test(self, hypothesis: Array) -> Test:
        """One combination has the p value of its interval."""
        wald = super().test(hypothesis)
        if wald.df > 1:
            return wald
        p = float(self.evaluate(lambda at: at.values @ hypothesis[0]).summary(DIFFERENCE).p_value)
        return replace(wald, p_value=p)

    def settled(self, values: Array, exact: Callable[[Array], Array], scale: Scale) -> Array:
        """Only the draws about each limit, and about the null value, need be exact."""
        if not np.isfinite(values).all():
            return super().settled(values, exact, scale)
        found, known = values.copy(), np.arange(len(values)) == 0
        rank = self._rank(len(values) - 1)
        cuts = np.sort(values[1:])[[rank - 1, -rank]]
        cuts = cuts if scale.null is None else np.append(cuts, scale.null)
        distances = np.abs(values - cuts[:, None]) / self._remainders
        reach = np.partition(distances, _NEAREST, axis=1)[:, [_NEAREST]]
        while len(new := np.flatnonzero((distances <= reach).any(axis=0) & ~known)):
            found[new], known[new] = exact(new), True
            errors = (np.abs(found - values) / self._remainders)[known]
            near = distances[:, known] <= reach
            usual = np.mean(np.minimum(errors, 2 * reach) * near, axis=1) / near.mean(axis=1)
            reach = np.fmax(reach, _REACH * usual[:, None])
        return found

    @cached_property
    def _remainders(self) -> Array:
        """An approximation's error grows with the cube of a draw's distance from the estimate."""
        squares = np.sum(np.linalg.qr(self.points - self.points[0])[0] ** 2, axis=1)
        return np.asarray(1 + (squares / squares.mean()) ** 1.5)

    def _rank(self, count: int) -> int:
        return max(math.ceil(round((count + 1) * self.alpha / 2, 9)) - 1, 1)

    def limits(self, estimate: Array, draws: Array, scale: Scale) -> tuple[Array, ...]:
        """The limits are order statistics such that p < α exactly when they exclude the null.

        A draw in which the quantity is undefined might lie in either tail, so it counts in both.
        """
        count, undefined = draws.shape[1], np.isnan(draws).sum(axis=1)
        rank = self._rank(count)
        ordered = np.sort(draws, axis=1)  # with NaN last
        low = ordered[np.arange(len(draws)), np.maximum(rank - 1 - undefined, 0)]
        limits = np.where(undefined < rank, [low, ordered[:, -rank]], [[-np.inf], [np.inf]])
        p = np.full(len(draws), np.nan)
        if scale.null is not None:
            beyond = np.maximum((draws > scale.null).sum(axis=1), (draws < scale.null).sum(axis=1))
            p = np.minimum(2 * (count - beyond + 1) / (count + 1), 1)
        return (np.nanstd if undefined.any() else np.std)(draws, axis=1, ddof=1), *limits, p
