"""Limits from draws of the parameters, whether resampled or simulated."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from glmreport.design import Array
from glmreport.families.links import DIFFERENCE, Scale
from glmreport.results.tests import Test
from glmreport.uncertainty.inference import Inference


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

    def limits(self, estimate: Array, draws: Array, scale: Scale) -> tuple[Array, ...]:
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
