"""How one predictor bears on the outcome: the tests and estimates that its paragraph rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from glmreport.results.coefficients import Check, Coefficients
from glmreport.results.estimates import Estimates
from glmreport.results.family import Equation
from glmreport.results.predictions import Predictions, Setting
from glmreport.results.tests import Test

#: The share of the rows below which the end of a scale is too rare to stand for anyone.
RARE_END = 0.1
#: How far an average must be from a typical case's prediction to be given beside it.
UNLIKE_PROBABILITY, UNLIKE_SHARE = 0.05, 0.25
#: A leg shorter than this share of a curve's range can be a spline's error, however significant.
LEAST_LEG = 0.15
Form = Literal["two levels", "levels", "line", "curve"]


@dataclass(frozen=True)
class Group:
    """Values of other variables, each with the name of its place in the distribution, if any."""

    values: Setting = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Slope:
    """The one number by which the predictor moves a linear predictor, `per` some increase."""

    equation: Equation
    estimates: Estimates
    test: Test
    per: str = ""


@dataclass(frozen=True)
class Association:
    """The test that the predictor makes no difference in a group.

    If it has no single slopes in a two-part model, `by_part` has the same test in each part.
    """

    test: Test
    slopes: tuple[Slope, ...] = ()
    group: Group = Group()
    by_part: Mapping[str, Test] = field(default_factory=dict)


@dataclass(frozen=True)
class Interaction:
    """`simple` has the associations at its moderators' values, with any other moderators `held`."""

    moderators: tuple[str, ...]
    test: Test
    simple: tuple[Association, ...] = ()
    held: Setting = field(default_factory=dict)


@dataclass(frozen=True)
class Pair:
    """Two levels, the one with the higher linear predictor first, and Tukey's p value."""

    higher: Any
    lower: Any
    p_value: float


@dataclass(frozen=True)
class Legs:
    """A curve's changes before and after its middle stop, and the difference of their slopes."""

    before: Estimates
    after: Estimates
    bend: Estimates


@dataclass(frozen=True)
class Course:
    """One group's predictions of one category, at the predictor's values in `stops`, by name.

    `change` is from the first stop to the last. If it `turns`, each stop between those is a turn.
    """

    group: Group
    category: int
    stops: Mapping[str, Any]
    estimates: Estimates
    change: Estimates | None = None
    turns: bool = False
    legs: Legs | None = None
    #: Whether it doubles back on its way from the first stop to the last.
    wavers: bool = False


@dataclass(frozen=True, eq=False)
class Effect:
    """`overall` is None where nothing but interactions can be tested.

    `second` is the last course's change minus the first's, where there are two to compare.
    `averaged` repeats the courses over the sample, if the typical case is unlike it.
    """

    predictions: Predictions
    coefficients: Coefficients
    form: Form
    overall: Association | None
    courses: tuple[Course, ...]
    interactions: tuple[Interaction, ...] = ()
    #: The variables with which the predictor interacts, whether they vary here or not.
    moderators: tuple[str, ...] = ()
    pairs: tuple[Pair, ...] = ()
    second: Estimates | None = None
    #: The change in the prediction at each step that the formula has.
    jumps: Mapping[float, Estimates] = field(default_factory=dict)
    averaged: tuple[Course, ...] = ()
    checks: tuple[Check, ...] = ()
