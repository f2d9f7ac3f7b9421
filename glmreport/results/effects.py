"""How one predictor bears on the outcome: all the comparisons that its paragraphs rest on.

A `group` is a place among a grid's groups, and a `category` among a quantity's keys.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from glmreport.results.coefficients import Check, Coefficients
from glmreport.results.estimates import Estimates
from glmreport.results.family import Equation
from glmreport.results.predictions import Predictions, Setting

#: How many groups, categories or coefficients are each described. Of more, two stand for the rest.
MOST_DESCRIBED = 3
#: A peak in a slope or a gap is worth a mention at this multiple of both ends.
NOTICEABLE = 1.1


@dataclass(frozen=True)
class LinkChange:
    """A change in one linear predictor. `pair` is None for any one-unit increase.

    `moderators` are the variables that it depends on, other than those that define its group.
    """

    equation: Equation
    estimates: Estimates
    group: Setting = field(default_factory=dict)
    pair: tuple[Any, Any] | None = None
    moderators: tuple[str, ...] = ()


@dataclass(frozen=True)
class Change:
    """The difference between the predictions at two values of the focal variable."""

    group: int
    start: Any
    end: Any
    estimates: Estimates


@dataclass(frozen=True)
class Changes:
    """One change in each group that is described; `alike` if the model makes them all the same."""

    category: int
    each: tuple[Change, ...]
    alike: bool = False


@dataclass(frozen=True)
class Course:
    """A curve as legs between its ends and turns, with the prediction at each of those stops."""

    category: int
    legs: tuple[Change, ...]
    stops: tuple[Estimates, ...]


@dataclass(frozen=True)
class Steepness:
    """Two equal steps on a curve that runs one way, and their difference. A line has none."""

    overall: Change
    steps: tuple[Change, ...] = ()
    second: Estimates | None = None
    #: Where it is steepest, if that is not at an end.
    steepest: float | None = None


@dataclass(frozen=True)
class OuterTurns:
    """A group's turns beyond the values shown, each with whether it is a peak."""

    group: int
    turns: Mapping[float, bool]
    also_inside: bool = False


@dataclass(frozen=True)
class SecondDifference:
    """How a difference changes between two `groups` that differ only in `variable`.

    It is `forced` to 0 if the model allows it no change. Over levels, `ends` are the differences in
    each group. Along a curve, they are the gaps between the groups at its start and its end.
    """

    variable: str
    groups: tuple[int, int]
    ends: tuple[Estimates, Estimates]
    estimates: Estimates
    forced: bool = False
    has_interaction: bool = False
    crossings: tuple[float, ...] = ()
    widest: float | None = None


@dataclass(frozen=True, eq=False)
class Effect:
    predictions: Predictions
    coefficients: Coefficients
    link_changes: tuple[LinkChange, ...]
    #: The categories that are described, the one that differs most first, each with its groups.
    described: Mapping[int, tuple[int, ...]]
    changes: tuple[Changes, ...]
    second_differences: tuple[SecondDifference, ...] = ()
    checks: tuple[Check, ...] = ()
    #: The rest is for a continuous predictor, whose curves were searched for turns over `extent`.
    extent: tuple[float, float] = (0, 0)
    courses: tuple[Course, ...] = ()
    steepness: Steepness | None = None
    outer_turns: tuple[OuterTurns, ...] = ()
    jumps: tuple[float, ...] = ()
    only_jumps: bool = False
    enters_linearly: bool = False
