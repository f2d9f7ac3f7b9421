"""Limits from draws of the parameters, whether resampled or simulated."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from glmreport.design import Array
from glmreport.families.links import DIFFERENCE, Scale
from glmreport.results.tests import Test
from glmreport.uncertainty.inference import Inference, Wanted

#: The draws whose errors show how far from a limit one could be misplaced: at first, and finally.
_NEAREST = {False: 10, True: 3}
_REACH = 12  # mean errors
_MOST_WILD, _FAR = 20, 8  # draws, and times the mean squared distance from the estimate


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

    def settled(self, values: Array, exact: Callable[[Wanted], Array], scale: Scale) -> Array:
        """Only the draws about each limit, and about the null value, need be exact.

        For the standard error, so do wild ones, and the rest move as those at the limits did.
        """
        if not np.isfinite(values).all() or len(values) <= 2 * _MOST_WILD:
            return super().settled(values, exact, scale)
        found, rank = values.copy(), self._rank(len(values) - 1)
        for final, nearest in _NEAREST.items():
            before, limits = found.copy(), np.sort(found[1:])[[rank - 1, -rank]]
            cuts = limits if scale.null is None else np.append(limits, scale.null)
            distances = np.abs(found - cuts[:, None]) / self._remainders
            reach = np.partition(distances, nearest)[:, [nearest]]
            wanted, known = self._wild(found, np.ptp(limits)), np.arange(len(found)) == 0
            while len(new := np.flatnonzero((wanted | (distances <= reach).any(axis=0)) & ~known)):
                found[new], known[new] = exact(Wanted(new, final)), True
                own = np.flatnonzero(known)
                errors, near = (
                    (found[own] - before[own]) / self._remainders[own],
                    distances[:, own] <= reach,
                )
                shares = np.clip(errors, -2 * reach, 2 * reach) * near / near.sum(axis=1)[:, None]
                reach = np.fmax(reach, _REACH * np.abs(shares).sum(axis=1)[:, None])
            if not final:
                found += np.interp(found, limits, shares[:2] @ self._remainders[own]) * ~known
        return found

    def _wild(self, values: Array, width: float) -> Array:
        """The draws that are farthest from the estimate, if they are very far."""
        far = np.fmax(np.abs(values - values[0]) / width, self._points.distances / _FAR)
        return np.asarray(far > max(1, np.partition(far, -_MOST_WILD)[-_MOST_WILD]))

    @cached_property
    def _remainders(self) -> Array:
        """An approximation's error grows with the cube of a draw's distance from the estimate."""
        return np.asarray(1 + self._points.distances**1.5)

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
