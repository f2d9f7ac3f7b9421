"""A model's parameters, its fit, and the checks of its assumptions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from glmreport.results.estimates import Estimates, Method
from glmreport.results.family import Equation, Parameter, Ratio
from glmreport.results.model import Result
from glmreport.results.term_tests import TermTest
from glmreport.results.terms import Term
from glmreport.results.tests import Test

#: A ratio of billions comes of a unit that is far wider than the data, and cannot be read.
LARGEST_LOG_RATIO = 20

#: The Cook's distance above which a row is flagged.
HIGH_INFLUENCE = 1.0


@dataclass(frozen=True)
class Coefficient:
    """`compares` says whether exp(b) compares anything, as an intercept's does not.

    The estimates are in the units that the term names: the fitted ones times `multiplier`.
    """

    name: str
    term: Term
    equation: Equation
    estimates: Estimates
    compares: bool = True
    multiplier: float = 1
    #: Its own test, where limits are from a t distribution or the test was asked for.
    test: Test | None = None
    #: The test of its whole term, if that has several columns.
    omnibus: TermTest | None = None
    standardized: float = math.nan

    @property
    def statistic(self) -> float:
        """t or, with infinite degrees of freedom, z."""
        size = math.sqrt(self.test.statistic) if self.test else math.nan
        return math.copysign(size, self.estimates.estimate)

    @property
    def df(self) -> float:
        return self.test.df_residual if self.test else math.nan

    @property
    def readable(self) -> bool:
        return self.compares and bool(abs(self.estimates.estimate) < LARGEST_LOG_RATIO)

    @property
    def has_ratio(self) -> bool:
        return self.equation.ratio is not None and self.readable


@dataclass(frozen=True)
class Auxiliary:
    """`subjects` are the words for the parameter's categories or effects."""

    name: str
    parameter: Parameter
    estimates: Estimates
    subjects: tuple[str, ...] = ()
    multiplier: float = 1

    @property
    def has_interval(self) -> bool:
        """One at its boundary has none."""
        return not math.isnan(self.estimates.conf_low)


@dataclass(frozen=True, eq=False)
class Coefficients(Result):
    """`statistics` has the usual R², and those of "loglik", "aic" and "bic" that apply."""

    method: Method
    rows: tuple[Coefficient, ...]
    auxiliary: tuple[Auxiliary, ...] = ()
    statistics: Mapping[str, float] = field(default_factory=dict)
    #: The columns of each part of the formula: the main one, any zero part, and each random term.
    terms: tuple[tuple[Term, ...], ...] = ()
    #: A dispersion that was estimated from the residuals, and is no residual variance.
    pearson_dispersion: float | None = None
    #: For telling models apart: the sandwich asked for, the subgroup fitted, the outcome's mean.
    robust: str | None = None
    subgroup: str = ""
    outcome_mean: float = math.nan
    #: What the standardized coefficients take as z scores, if the rows have them.
    standardized: Literal["", "predictors", "all"] = ""

    @property
    def ratios(self) -> list[Ratio]:
        """Those of the equations that have more than an intercept."""
        each = (row.equation.ratio for row in self.rows if row.term)
        return list(dict.fromkeys(filter(None, each))) or self.model.family.ratios

    @property
    def fixed_terms(self) -> tuple[tuple[Term, ...], ...]:
        return self.terms[: -len(self.model.random.terms)] if self.model.random else self.terms


@dataclass(frozen=True)
class Check:
    """`passed` is None for a check that could not be made on these data."""

    name: str
    value: float
    passed: bool | None
    p_value: float = math.nan
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Checks(Result):
    rows: tuple[Check, ...]


@dataclass(frozen=True)
class Predictor:
    """A term as the Method lists it: of one variable in some `shape`, or an interaction."""

    labels: tuple[str, ...]
    shape: str = ""


@dataclass(frozen=True, eq=False)
class Procedure(Result):
    """What was done. `predictors` has those of each part of the formula."""

    method: Method
    predictors: tuple[tuple[Predictor, ...], ...]
    checks: tuple[Check, ...] = ()
    #: The packages that were used, with their versions.
    software: Mapping[str, str] = field(default_factory=dict)
    #: Whether any predictor has several terms: one of three or more levels, or a continuous one.
    has_factor: bool = False
    has_curve: bool = False
    #: Whether any predictor's paragraph would give a difference between two predictions.
    has_difference: bool = True
    #: The two categories of an ordinal outcome that the text follows, unless they are its ends.
    followed: tuple[Any, ...] = ()
    #: The labels of each set of predictors that together code one factor.
    tied: tuple[tuple[str, ...], ...] = ()
    #: Whether any factor's joint test is significant, so that its pairs would be compared.
    has_pairs: bool = False
    #: Whether any interaction is not significant.
    has_null_product: bool = False
    #: The kinds of ratio that any of its coefficients has.
    ratios: tuple[Ratio, ...] = ()
    #: The parameters that are no coefficients.
    auxiliary: tuple[Auxiliary, ...] = ()
