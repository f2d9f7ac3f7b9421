"""Simple slopes, trends, regions of significance and tests of equivalence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from glmreport.results.family import Equation
from glmreport.results.predictions import Axis, Contrasts, OnGrid, Setting
from glmreport.results.tests import Test


@dataclass(frozen=True)
class Probe:
    """One coefficient of the focal variable in one group.

    It compares a `pair` of levels, or is the slope of a curve at a `point`; a line has neither.
    """

    equation: Equation
    group: Setting
    pair: tuple[Any, Any] | None = None
    point: float | None = None


@dataclass(frozen=True, eq=False)
class Probed(OnGrid):
    """Of the moderators that no group sets, some are `averaged`; the quantity holds the rest."""

    probes: tuple[Probe, ...]
    averaged: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Slopes(Probed):
    """An estimate and a test for each probe. With `scores` for its levels, each is a trend."""

    tests: tuple[Test, ...]
    scores: Mapping[Any, float] = field(default_factory=dict)

    @property
    def statistics(self) -> list[float]:
        """Each t or z, with its sign."""
        pairs = zip(self.tests, self.estimates.estimate, strict=True)
        return [test.statistic**0.5 * (-1 if b < 0 else 1) for test, b in pairs]


@dataclass(frozen=True)
class Region:
    """Values of a moderator over which a coefficient is significant with one `sign`, or (0) not."""

    low: float
    high: float
    sign: int
    share: float


@dataclass(frozen=True, eq=False)
class Band:
    """The `points` at which one probe is estimated, its regions, and the `span` of its data."""

    points: NDArray[Any]
    regions: tuple[Region, ...]
    span: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Regions(Probed):
    """A band for each probe. The estimates run over the points of one band after another."""

    axis: Axis
    bands: tuple[Band, ...]
    #: The variable within whose levels the spans and shares are taken, if any.
    within: str | None = None


@dataclass(frozen=True, eq=False)
class Equivalence:
    """Contrasts whose intervals have twice the model's α outside them.

    The `statistics` and one-sided `p_values` have a row for each bound.
    """

    contrasts: Contrasts
    bounds: tuple[float, float]
    statistics: NDArray[Any]
    p_values: NDArray[Any]
    df: NDArray[Any]

    @property
    def equivalent(self) -> NDArray[Any]:
        return self.p_values.max(axis=0) < self.contrasts.method.alpha
