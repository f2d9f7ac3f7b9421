"""Evaluate any quantity, whatever the kind of uncertainty, and summarize its distribution."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr
from scipy.special import chdtrc, fdtrc

from glmreport.design import Array
from glmreport.estimators.covariance import Covariance
from glmreport.families.links import RATIO, Link, Scale
from glmreport.results.estimates import Estimates
from glmreport.results.tests import Test

NORMAL = 1e9  # degrees of freedom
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

    @cached_property
    def shifts(self) -> Array:
        """From the estimate, as (parameters, points)."""
        return np.ascontiguousarray((self.values - self.values[0]).T)

    @cached_property
    def whitened(self) -> tuple[Array, Array]:
        """Uncorrelated scores, and the matrix that makes the shifts of them."""
        scores, upper = qr(self.shifts.T, mode="economic", check_finite=False)
        return scores.T, upper.T

    @cached_property
    def distances(self) -> Array:
        """Squared, from the estimate, against the average one."""
        squares = np.sum(self.whitened[0] ** 2, axis=0)
        return np.asarray(squares / squares.mean())

    @cached_property
    def by_imputation(self) -> list["Points"]:
        return [Points(own, self.near) for own in np.split(self.values[1:], self.imputations)]


class Wanted(NamedTuple):
    """Some of the points. Unless their values are `final`, closer ones than before will do."""

    points: Array
    final: bool = True


#: Takes a place on the first axes of some values, and some of the points; gives those values.
Exact = Callable[[tuple[int, ...], Wanted], Array]
Operation = Callable[[Array, Array], Array]


class Approximation(NamedTuple):
    """Values that, if they have an `exact` way to get some of them, are only close to those."""

    values: Array
    exact: Exact | None = None

    @staticmethod
    def stacked(each: list["Approximation"]) -> "Approximation":
        def exact(place: tuple[int, ...], wanted: Wanted) -> Array:
            return each[place[0]].at(place[1:], wanted)

        is_close = any(own.exact for own in each)
        return Approximation(np.array([own.values for own in each]), exact if is_close else None)

    def at(self, place: tuple[int, ...], wanted: Wanted) -> Array:
        return self.exact(place, wanted) if self.exact else self.values[place][wanted.points]

    def combined(self, operation: Operation, other: "Approximation") -> "Approximation":
        def exact(place: tuple[int, ...], wanted: Wanted) -> Array:
            return operation(self.at(place, wanted), other.at(place, wanted))

        values, is_close = operation(self.values, other.values), self.exact or other.exact
        return Approximation(values, exact if is_close else None)

    def map(self, function: Callable[[Array], Array]) -> "Approximation":
        exact = self.exact
        return Approximation(function(self.values), exact and (lambda *at: function(exact(*at))))


#: A function of the parameters, whose last axis runs over the points.
Estimand = Callable[[Points], Array | Approximation]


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
        found = quantity(self._points)
        return Distribution(
            found if isinstance(found, Approximation) else Approximation(found), self
        )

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
        if df >= NORMAL:
            return Test(wald, count, float(chdtrc(count, wald)))
        wald, df = self._adjusted(wald, count, df)
        return Test(wald / count, count, float(fdtrc(count, df, wald / count)), df)

    def _adjusted(self, wald: float, count: int, df: float) -> tuple[float, float]:
        """A sandwich is estimated afresh in each direction, as in Hotelling's test."""
        own = self.covariance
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

    def settled(self, values: Array, exact: Callable[[Wanted], Array], scale: Scale) -> Array:
        """A quantity's approximate values, with exact ones wherever they could move its limits."""
        return exact(Wanted(np.arange(len(values))))

    def refined(self, plain: Estimates, pair: list[Array], link: Link, scale: Scale) -> Estimates:
        """A comparison's estimates, improved if that can be done from the pair that it compares."""
        return plain


@dataclass(frozen=True, eq=False)
class Distribution:
    """A quantity's values at each point. Arithmetic on two of them pairs their points."""

    found: Approximation
    inference: Inference

    def __sub__(self, other: "Distribution") -> "Distribution":
        return self._with(operator.sub, other.found)

    def __truediv__(self, other: "Distribution | float") -> "Distribution":
        if isinstance(other, Distribution):
            return self._with(operator.truediv, other.found)
        return replace(self, found=self.found.map(lambda values: values / other))

    def __getitem__(self, key: int) -> "Distribution":
        exact = self.found.exact
        own = (lambda place, wanted: exact((key, *place), wanted)) if exact else None
        return Distribution(Approximation(self.values[key], own), self.inference)

    def column(self, key: int) -> "Distribution":
        """One place on the second axis."""
        exact = self.found.exact
        own = (lambda place, wanted: exact((*place, key), wanted)) if exact else None
        return Distribution(Approximation(self.values[:, key], own), self.inference)

    def _with(self, operation: Operation, other: Approximation) -> "Distribution":
        return Distribution(self.found.combined(operation, other), self.inference)

    @property
    def values(self) -> Array:
        return self.found.values

    @property
    def estimate(self) -> Array:
        return self.values[..., 0]

    def summary(self, scale: Scale) -> Estimates:
        values = self.values
        flat = values.reshape(-1, values.shape[-1])
        with np.errstate(all="ignore"):
            if exact := self.found.exact:
                each = ((values[at], partial(exact, at)) for at in np.ndindex(values.shape[:-1]))
                flat = np.array([self.inference.settled(*own, scale) for own in each])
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

    def second(self, others: Sequence["Distribution"], scale: Scale) -> Estimates:
        """Summarize the comparison of the last two `others` against that of the first with self.

        Where the model makes those equal, what is left is numerical error, which gets no test.
        """
        versus, null = (operator.truediv, 1) if scale is RATIO else (operator.sub, 0)
        first = versus(others[0], self)
        found = versus(versus(others[2], others[1]), first)
        size = null or np.abs([self.estimate, *(own.estimate for own in others)]).max(axis=0)
        equal = np.abs(found.estimate - null) <= 1e-12 * size
        equal &= np.ptp(found.values, axis=-1) <= 1e-3 * np.ptp(first.values, axis=-1)
        marks = Approximation(np.broadcast_to(equal[..., None], found.values.shape))
        return found._with(lambda own, mark: np.where(mark, null, own), marks).summary(scale)
