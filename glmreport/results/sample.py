"""A sample's means and counts, and what a model expects of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from glmreport.results.family import Equation
from glmreport.results.model import Exclusion, Result, Summary
from glmreport.results.predictions import Quantity
from glmreport.results.variables import Variable


@dataclass(frozen=True)
class GroupTest:
    name: str
    p_value: float


@dataclass(frozen=True)
class Described:
    """One variable. Each tuple has an entry for each group, and ends with the whole sample's."""

    variable: Variable
    by_cluster: bool
    totals: tuple[int, ...]
    #: A number has means and SDs, and any other variable has counts and shares by level.
    moments: tuple[tuple[float, float], ...] = ()
    counts: Mapping[Any, tuple[int, ...]] = field(default_factory=dict)
    decimals: int = 2
    shares: Mapping[Any, tuple[float, ...]] = field(default_factory=dict)
    #: A number also has quartiles, and may be shown by its `median`.
    quartiles: tuple[tuple[float, ...], ...] = ()
    median: bool = False
    #: The largest standardized difference between two groups, and the test of them all.
    smd: float = math.nan
    test: GroupTest | None = None


@dataclass(frozen=True, eq=False)
class Description(Result):
    """`sizes` count observations or trials, and `cluster_sizes` the clusters if any has several."""

    rows: tuple[Described, ...]
    sizes: tuple[int, ...]
    cluster_sizes: tuple[int, ...] = ()
    #: The variable whose counted levels are the groups.
    by: Described | None = None
    by_trial: bool = False
    #: Whether tests were asked for, which some variables may still lack.
    tested: bool = False


@dataclass(frozen=True, eq=False)
class Flow:
    """From `total` rows, through the exclusions that they share, to each named model."""

    total: int
    exclusions: tuple[Exclusion, ...]
    models: tuple[tuple[str, Summary], ...]
    surveyed: bool = False


@dataclass(frozen=True, eq=False)
class Frequencies(Result):
    """`rows` has the "observed" and "expected" frequency of each "count"."""

    rows: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Calibration(Result):
    """`rows` has each bin's "category", "expected" and "observed" mean, and "low" and "high"."""

    quantity: Quantity
    level: float
    rows: pd.DataFrame


@dataclass(frozen=True, eq=False)
class LinkCurve:
    """`values` is (outputs, points) along `axis`, and `marks` are quantiles of the fitted rows."""

    equation: Equation
    axis: NDArray[Any]
    values: NDArray[Any]
    marks: NDArray[Any]


@dataclass(frozen=True, eq=False)
class LinkCurves(Result):
    quantity: Quantity
    curves: tuple[LinkCurve, ...]
