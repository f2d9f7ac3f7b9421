"""Predictions and contrasts over a grid of values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glmreport.results.estimates import Estimates, Method
from glmreport.results.model import Result
from glmreport.typeset.numbers import decimals_for, significant_decimals

Setting = dict[str, Any]


@dataclass(frozen=True)
class Quantity:
    """What is predicted, and how the variables that a grid leaves free are `held`.

    `kind` is "mean", "count part", "counts" (from `counts[0]` to `counts[1]`, which is None for no
    end) or "categories". Each category's key maps to the outcome's values that it merges.
    `group` is "population", a number of SDs from the median group, or None for a single level.
    """

    kind: str = "mean"
    low: float = -math.inf
    high: float = math.inf
    categories: Mapping[Any, tuple[Any, ...]] | None = None
    counts: tuple[int, int | None] | None = None
    group: str | float | None = None
    covariates: str = "typical"
    held: Mapping[str, Any] = field(default_factory=dict)
    #: Whether it is for one unit of the model's exposure.
    per_unit: bool = False

    @property
    def is_probability(self) -> bool:
        return self.high == 1

    @property
    def keys(self) -> list[Any]:
        """Those of the categories, or one None."""
        return list(self.categories or [None])

    def decimals(self, estimates: Estimates) -> int:
        """Enough for two digits of the largest value, and one of the smallest."""
        sizes, errors = np.abs(np.ravel(estimates.estimate)), np.ravel(estimates.std_error)
        sizes = np.minimum(sizes, np.abs(1 - sizes)) if self.is_probability else sizes
        error = float(np.nanmax(errors))
        places = max(
            significant_decimals(max(sizes.max(), error), 2), significant_decimals(2 * error, 1)
        )
        if self.low == 0:
            is_small = not self.is_probability and sizes.min() < 0.1
            return max(
                places,
                decimals_for([*sizes, *(errors if is_small else 2 * errors)], most=places + 1),
            )
        return places


@dataclass(frozen=True, eq=False)
class Grid:
    """`values` has those of the focal and `by` variables, each with the name of its place.

    `fixed` has the other variables that the user set, and `chosen` names all that the user set.
    """

    focal: str
    values: dict[str, dict[Any, str]]
    by: tuple[str, ...] = ()
    fixed: Setting = field(default_factory=dict)
    chosen: frozenset[str] = frozenset()

    @property
    def points(self) -> list[Any]:
        return list(self.values[self.focal])

    @cached_property
    def groups(self) -> list[Setting]:
        """Each combination of the `by` variables, the first varying fastest; at least one."""
        rows = product(*(self.values[name] for name in reversed(self.by)))
        return [dict(zip(self.by, reversed(row), strict=True)) for row in rows]


@dataclass(frozen=True, eq=False)
class OnGrid(Result):
    method: Method
    quantity: Quantity
    grid: Grid
    estimates: Estimates


@dataclass(frozen=True, eq=False)
class Predictions(OnGrid):
    """The estimates are (groups, points, categories)."""

    #: The (group, point) pairs that lie outside that group's own data, though not outside all data.
    unobserved: frozenset[tuple[int, int]] = frozenset()

    @property
    def impossible(self) -> NDArray[Any]:
        """Which estimates lie outside their range, as a linear model's can."""
        estimate = self.estimates.estimate
        return (estimate < self.quantity.low - 1e-9) | (estimate > self.quantity.high + 1e-9)

    @property
    def undetermined(self) -> bool:
        """Whether a Wald interval has broken down, as it does where the outcome hardly varies."""
        own = self.estimates
        is_wide = (np.abs(own.estimate - 0.5) > 0.495) & (own.conf_high - own.conf_low > 0.5)
        return bool(self.quantity.is_probability and self.method.name == "delta" and is_wide.any())


@dataclass(frozen=True, eq=False)
class Axis:
    """A variable along which curves run. `marks` are evenly spaced quantiles of its data there."""

    name: str
    marks: NDArray[Any]
    whole: bool = False
    #: How many observations lie beyond curves that were to cover the data.
    left_out: int = 0


@dataclass(frozen=True, eq=False)
class Curves:
    """A table's predictions at a figure's `points`, of which only those `drawn` have data near.

    Without an axis, the points are levels, and `sizes` counts the observations or trials at each.
    """

    table: Predictions
    points: list[Any]
    estimates: Estimates
    drawn: NDArray[Any]
    axis: Axis | None = None
    sizes: Mapping[Any, int] = field(default_factory=dict)
    #: A multilevel model's estimates for single groups, by their SDs from the median group.
    single_groups: Mapping[float, NDArray[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """Pairs of values of one variable. With a `step`, each row moves that far from its own value.

    `across` names a second variable, and its two values, for a second difference.
    """

    variable: str
    pairs: list[tuple[Any, Any]]
    step: float | None = None
    across: tuple[str, Any, Any] | None = None
    scale: str = "difference"


@dataclass(frozen=True, eq=False)
class Adjusted:
    """p values that allow for multiple comparisons, under the `name` that `adjust` takes."""

    name: str
    p_value: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Contrasts(OnGrid):
    """The estimates run over groups, points, pairs and categories, the last fastest."""

    comparison: Comparison
    adjusted: Adjusted | None = None
    axis: Axis | None = None
    points: tuple[Any, ...] = (None,)


@dataclass(frozen=True, eq=False)
class Estimate(Result):
    """One prediction, or with a `scale` one contrast."""

    method: Method
    quantity: Quantity
    estimates: Estimates
    scale: str | None = None
