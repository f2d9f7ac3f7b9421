"""Evaluate any quantity, whatever the kind of uncertainty, and summarize its distribution."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, fdtrc

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.covariance import Covariance
from glmreport.families.links import RATIO, Link, Scale
from glmreport.results.estimates import Estimates
from glmreport.results.tests import Test

_NORMAL = 1e9  # degrees of freedom
_ROUNDING = 1e-9  # by which a sum of probabilities can leave their range


@dataclass(frozen=True, eq=False)
class Points:
    """Parameter vectors, the first of which is the estimate.

    If they are `near` it, a quantity need only be right to first order at the others. With
    `imputations`, the others are so many equal runs, each starting with its own estimate.
    """

    values: Array
    near: bool = False
    imputations: int = 0

    def by_imputation(self) -> list["Points"]:
        return [Points(own, self.near) for own in np.split(self.values[1:], self.imputations)]


#: A function of the parameters, whose last axis runs over the points.
Estimand = Callable[[Points], Array]


@dataclass(frozen=True, eq=False)
class Inference:
    """One way to be uncertain about a model's parameters. All its displays share its points.

    `root` times its transpose is the parameters' covariance. `reason` says why "auto" left the
    bootstrap, and `failed` counts resamples without estimates.
    """

    method: str
    points: Array
    alpha: float
    root: Array
    covariance: Covariance | None = None
    reason: str | None = None
    failed: int = 0

    def evaluate(self, quantity: Estimand) -> "Distribution":
        return Distribution(quantity(self._points), self)

    @cached_property
    def _points(self) -> Points:
        return Points(self.points)

    def spread(self, hypothesis: Array) -> Array:
        """Rows whose inner products are the covariances of combinations of the parameters."""
        return hypothesis @ self.root

    def test(self, hypothesis: Array) -> Test:
        """Wald's test that independent combinations of the parameters, one a row, are all 0."""
        lower = np.transpose(np.linalg.qr(self.spread(hypothesis).T, mode="r"))
        standard, count = np.linalg.solve(lower, hypothesis), len(hypothesis)
        as_written = self.covariance and self.covariance.changes is not None  # as lmerTest takes it
        wald = float(np.sum((standard @ self.points[0]) ** 2))
        df = self.df(hypothesis if as_written else standard)
        if df >= _NORMAL:
            return Test(wald, count, float(chdtrc(count, wald)))
        wald, df = self._adjusted(wald, count, df)
        return Test(wald / count, count, float(fdtrc(count, df, wald / count)), df)

    def _adjusted(self, wald: float, count: int, df: float) -> tuple[float, float]:
        """A sandwich is estimated afresh in each direction, as in Hotelling's test."""
        own = self.covariance
        if own and own.kind in ("design jackknife", "replicates") and own.shares and count > own.df:
            raise FitError(
                f"A joint test of {count} coefficients needs as many degrees of freedom, and the "
                f"survey's design has {own.df:g}. Merge levels, or show the estimates without a "
                "test, as qoi_table does."
            )
        if own and own.shares and count > 1:
            return wald * max(df - count + 1, 1) / df, max(df - count + 1, 1)
        return wald, df

    def df(self, hypothesis: Array) -> float:
        """The degrees of freedom with which the combinations' variances are estimated."""
        raise NotImplementedError

    def centre(self, values: Array, scale: Scale) -> Array:
        """The estimates, from a row of values for each quantity."""
        return values[:, 0]

    def limits(self, estimate: Array, others: Array, scale: Scale) -> tuple[Array, ...]:
        """The standard errors, both limits and p values, from a row of values for each quantity."""
        raise NotImplementedError

    def refined(self, plain: Estimates, pair: list[Array], link: Link, scale: Scale) -> Estimates:
        """A comparison's estimates, improved if that can be done from the pair that it compares."""
        return plain


@dataclass(frozen=True, eq=False)
class Distribution:
    """A quantity's values at each point. Arithmetic on two of them pairs their points."""

    values: Array
    inference: Inference

    def __sub__(self, other: "Distribution") -> "Distribution":
        return Distribution(self.values - other.values, self.inference)

    def __truediv__(self, other: "Distribution") -> "Distribution":
        return Distribution(self.values / other.values, self.inference)

    def __getitem__(self, key: int) -> "Distribution":
        return Distribution(self.values[key], self.inference)

    @property
    def estimate(self) -> Array:
        return self.values[..., 0]

    def summary(self, scale: Scale) -> Estimates:
        values = self.values
        flat = values.reshape(-1, values.shape[-1])
        with np.errstate(all="ignore"):
            centre = self.inference.centre(flat, scale)
            error, low, high, p = self.inference.limits(centre, flat[:, 1:], scale)
        # A linear probability model can itself leave the range; then its limits may too.
        bounded = np.clip(centre, scale.low, scale.high)
        inside = np.isclose(bounded, centre, rtol=0, atol=_ROUNDING * (scale.high < np.inf))
        low, high = np.where(inside, np.clip([low, high], scale.low, scale.high), [low, high])
        found = Estimates(np.where(inside, bounded, centre), error, low, high, p)
        return found.map(lambda column: column.reshape(values.shape[:-1]))

    def against(self, base: "Distribution", link: Link, scale: Scale) -> Estimates:
        """Summarize self − base or, on the scale of a ratio, self / base. Both have that `link`."""
        plain = (self / base if scale is RATIO else self - base).summary(scale)
        return self.inference.refined(plain, [base.values, self.values], link, scale)
