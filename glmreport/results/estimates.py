"""Estimates with their intervals, and how those were made."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

#: The rows and the events that each level needs for a bootstrap, as a Method section states.
FEWEST_IN_CELL, FEWEST_EVENTS_IN_CELL = 40, 10
#: The same for the whole sample.
FEWEST_ROWS, FEWEST_PER_PARAMETER, FEWEST_CLUSTERS = 200, 10, 50
#: The rows of highest leverage that give the degrees of freedom, which the others hardly move.
INFLUENTIAL_ROWS = 2_000


@dataclass(frozen=True)
class Estimates:
    """Arrays of one shape, or single numbers."""

    estimate: Any
    std_error: Any
    conf_low: Any
    conf_high: Any
    p_value: Any

    def columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def map(self, function: Callable[[Any], Any]) -> "Estimates":
        return Estimates(*map(function, self.columns().values()))

    def __getitem__(self, key: Any) -> "Estimates":
        return self.map(lambda values: values[key])

    def times(self, multiplier: float) -> "Estimates":
        """In another unit. The multiplier is positive."""
        return replace(self.map(lambda values: values * multiplier), p_value=self.p_value)

    def exp(self, base: float | None = None) -> "Estimates":
        unit = math.log(base) if base else 1.0
        logs = unit * np.array([self.estimate, self.conf_low, self.conf_high])
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp(logs)
        return Estimates(ratio, ratio * unit * self.std_error, low, high, self.p_value)

    @staticmethod
    def join(parts: list["Estimates"], how: Callable[..., Any] = np.concatenate) -> "Estimates":
        return Estimates(*map(how, zip(*(p.columns().values() for p in parts), strict=True)))


@dataclass(frozen=True)
class Method:
    """How intervals and p values were made. It is all that a display learns of that."""

    name: str = "delta"
    level: float = 0.95
    #: None where nothing was drawn.
    seed: int | None = None
    draws: int = 0
    failed: int = 0
    #: Why ci="auto" did not use the bootstrap.
    reason: str | None = None
    #: The kind of covariance, unless resamples stood in for one.
    covariance: str | None = None
    fixed_scale: float | None = None
    #: Whether the covariance replaces a wrapped result's, which was wrong.
    corrected: bool = False
    t_limits: bool = False
    #: Whether a survey's degrees of freedom allow for heavy rows, and its joint tests for them.
    adjusted: bool = False
    #: The largest fraction of it for any coefficient, if imputations were pooled.
    missing_information: float | None = None

    @property
    def alpha(self) -> float:
        return round(1 - self.level, 12)

    @property
    def refined(self) -> bool:
        """Whether a difference's delta limits follow the skew that a link gives it."""
        return self.reason is not None or self.covariance == "Satterthwaite"

    @property
    def least_p(self) -> float:
        """The p value of an estimate that no draw contradicts, which is only a bound."""
        return 2 / (self.draws - self.failed + 1) if self.draws else 0

    def significant(self, estimates: Estimates) -> bool:
        return bool(estimates.p_value < self.alpha)
