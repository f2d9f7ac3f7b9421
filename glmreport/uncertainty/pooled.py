"""Rubin's rules, for any quantity: it is estimated in each imputed data set, and then pooled."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from glmreport.design import Array
from glmreport.families.links import IDENTITY, Link, Scale
from glmreport.results.tests import Test
from glmreport.uncertainty.delta import Delta, t_limits
from glmreport.uncertainty.inference import Inference, Points


@dataclass(frozen=True, eq=False)
class Pooled(Inference):
    """After the mean estimate, its points are those of `each` imputation in turn."""

    each: tuple[Delta, ...] = field(kw_only=True)
    #: The most degrees of freedom that complete data would have.
    most_df: int = field(kw_only=True)

    @staticmethod
    def of(each: list[Delta], most_df: int) -> "Pooled":
        first, m = each[0], len(each)
        assert first.covariance is not None
        estimates = np.array([own.points[0] for own in each])
        points = np.vstack([estimates.mean(axis=0), *(own.points for own in each)])
        between = (estimates - points[0]) * np.sqrt((1 + 1 / m) / (m - 1))
        roots = np.vstack([*(own.root.T / np.sqrt(m) for own in each), between])
        root = np.transpose(np.linalg.qr(roots, mode="r"))
        failed = max(own.covariance.failed for own in each if own.covariance)
        spread = replace(first.covariance, df=min(first.covariance.df, most_df), failed=failed)
        return Pooled("delta", points, first.alpha, root, spread, each=tuple(each), most_df=most_df)

    @cached_property
    def _points(self) -> Points:
        return Points(self.points, near=True, imputations=len(self.each))

    def centre(self, values: Array, scale: Scale) -> Array:
        """The mean on the scale's link, on which the estimates are nearest to normal."""
        own = self._runs(values[:, 1:])[..., 0]
        linked = scale.link.forward(own).mean(axis=0)
        pooled = np.where(np.isfinite(linked), scale.link.inverse(linked), _mean(own))
        return np.where(np.ptp(own, axis=0) == 0, own[0], pooled)

    def limits(self, estimate: Array, others: Array, scale: Scale) -> tuple[Array, ...]:
        runs = self._runs(others)
        gradients = [own.gradients(run[:, 1:]) for own, run in zip(self.each, runs, strict=True)]
        errors = [
            np.linalg.norm(gradient @ own.covariance.spread, axis=1)
            for own, gradient in zip(self.each, gradients, strict=True)
            if own.covariance
        ]
        linked, plain = (
            rubin(estimate, runs[..., 0], np.array(errors), link) for link in (scale.link, IDENTITY)
        )
        error, share = np.where(np.isfinite(linked).all(axis=0), linked, plain)
        df = barnard_rubin(len(runs), share, self._complete_df(gradients[0]))
        return t_limits(estimate, error, df, scale, self.alpha)

    def _runs(self, others: Array) -> Array:
        """As (imputations, quantities, points)."""
        return others.reshape(len(others), len(self.each), -1).swapaxes(0, 1)

    def _complete_df(self, gradients: Array) -> Array:
        """They hardly vary between imputations, so those of the first serve."""
        assert self.covariance is not None
        df = self.covariance.degrees_of_freedom(np.nan_to_num(gradients))
        return df if self.covariance.axis_dfs is None else np.minimum(df, self.most_df)

    def _standard(self, hypothesis: Array) -> tuple[Array, Array]:
        """Each imputation's combinations, and their mean covariance within imputations, as rows."""
        estimates = np.array([hypothesis @ own.points[0] for own in self.each])
        within = np.hstack([own.spread(hypothesis) for own in self.each])
        return estimates, within / np.sqrt(len(self.each))

    def _shares(self, hypothesis: Array) -> tuple[Array, Array]:
        """The share of each combination's variance that is due to missing data, and its df."""
        estimates, within = self._standard(hypothesis)
        errors = np.broadcast_to(np.linalg.norm(within, axis=1), estimates.shape)
        share = rubin(estimates[0], estimates, errors, IDENTITY)[1]
        complete = self._complete_df(hypothesis @ self.each[0].axes)
        return share, barnard_rubin(len(self.each), share, complete)

    def df(self, hypothesis: Array) -> float:
        return float(1 / np.mean(1 / self._shares(hypothesis)[1]))

    def missing_information(self, hypothesis: Array) -> Array:
        share, df = self._shares(hypothesis)
        return np.asarray(share + (1 - share) * 2 / (df + 3))

    def test(self, hypothesis: Array) -> Test:
        """Several combinations have the D₁ test of Li, Raghunathan and Rubin (1991)."""
        if (count := len(hypothesis)) == 1:
            return super().test(hypothesis)
        lower = np.transpose(np.linalg.qr(self._standard(hypothesis)[1].T, mode="r"))
        standard, m = np.linalg.solve(lower, hypothesis), len(self.each)
        estimates = self._standard(standard)[0]
        increase = (1 + 1 / m) * float(estimates.var(axis=0, ddof=1).mean())
        wald = float(np.sum(estimates.mean(axis=0) ** 2)) / (1 + increase)
        directions = np.linalg.svd(standard @ self.each[0].axes, full_matrices=False)[2]
        inverse = np.mean(1 / self._complete_df(directions))
        wald, complete = self._adjusted(wald, count, float(1 / inverse))
        df = _reiter(count * (m - 1), increase, complete) or float(
            barnard_rubin(m, increase / (1 + increase), complete)
        )
        return Test(wald / count, count, float(fdtrc(count, df, wald / count)), df)


def _mean(values: Array) -> Array:
    """Over the imputations in which the quantity exists, as a correlation may not."""
    return np.asarray(np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0))


def rubin(pooled: Array, estimates: Array, errors: Array, link: Link) -> Array:
    """The pooled standard errors, and the share of each variance that is due to missing data."""
    linked, m = link.forward(estimates), len(estimates)
    within = _mean((errors / link.slopes(linked, estimates)[0]) ** 2)
    between = (1 + 1 / m) * _mean((linked - _mean(linked)) ** 2) * m / (m - 1)
    slope = np.abs(link.slopes(link.forward(pooled), pooled)[0])
    return np.array([np.sqrt(within + between) * slope, between / (within + between + 1e-300)])


def barnard_rubin(m: int, share: Array | float, complete: Array | float) -> Array:
    observed = (complete + 1) / (complete + 3) * complete * (1 - np.minimum(share, 1 - 1e-9))
    return np.asarray(1 / (np.square(share) / (m - 1) + 1 / observed))


def _reiter(t: int, increase: float, complete: float) -> float | None:
    """Reiter's (2007) degrees of freedom, unless the imputations or the data are too few."""
    a, most = increase * t / max(t - 2, 1), (complete + 1) / (complete + 3) * complete
    two, four = most - 2 * (1 + a), most - 4 * (1 + a)
    if t <= 4 or four <= 0:
        return None
    terms = (
        two / ((1 + a) ** 2 * four)
        + (8 * two / four**2 + 4 / four) / (1 + a)
        + 4 / (four * two)
        + 16 * two / four**3
        + 8 / four**2
    )
    return 4 + 1 / (1 / four + a * a * terms / (t - 4))
