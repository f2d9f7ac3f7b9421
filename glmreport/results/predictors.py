"""Each predictor's ratios or coefficients as plain comparisons, however the formula codes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from glmreport.results.estimates import Estimates, Method
from glmreport.results.family import Equation
from glmreport.results.model import Result
from glmreport.results.predictions import Setting
from glmreport.results.tests import Test
from glmreport.results.variables import Variable


@dataclass(frozen=True)
class Frequency:
    """Some rows' unweighted `size`, and the outcome in them.

    It has `events` if it is binary or a count. `mean` is a share, a rate or a mean, and weighted.
    """

    size: int
    events: int | None = None
    mean: float | None = None
    exposure: float | None = None


@dataclass(frozen=True)
class Step:
    """From one value to another or, with neither, the increase that `per` names."""

    start: Any
    end: Any
    #: On the scale of the linear predictor.
    estimates: Estimates
    per: str = ""


@dataclass(frozen=True)
class Predictor:
    """One variable in one equation, with the test that it makes no difference there.

    `frequencies` are by level, or under None for all rows. `setting` fixes its moderators.
    """

    variable: Variable
    equation: Equation
    steps: tuple[Step, ...]
    test: Test
    frequencies: Mapping[Any, Frequency] = field(default_factory=dict)
    setting: Setting = field(default_factory=dict)
    #: Whether its one step, between the quartiles, only samples a curve.
    curved: bool = False

    @property
    def is_single(self) -> bool:
        """Whether its test is that of its one step."""
        return len(self.steps) == 1 == self.test.df

    @property
    def p_value(self) -> float:
        return self.steps[0].estimates.p_value if self.is_single else self.test.p_value


@dataclass(frozen=True, eq=False)
class Predictors(Result):
    method: Method
    rows: tuple[Predictor, ...]


@dataclass(frozen=True, eq=False)
class CrudeAndAdjusted:
    """Each of `crude` is the model of one variable."""

    adjusted: Predictors
    crude: tuple[Predictors, ...]

    @property
    def pairs(self) -> list[tuple[Predictor, Method, Predictor]]:
        """The crude rows, each with its method and its adjusted row."""
        alone = {
            (r.variable.name, r.equation): (r, own.method) for own in self.crude for r in own.rows
        }
        return [(*alone[row.variable.name, row.equation], row) for row in self.adjusted.rows]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each of `columns` is one equation, with the same predictors in the same order.

    `p_values` are by column and then predictor, and each predictor's are adjusted across columns.
    """

    columns: tuple[Predictors, ...]
    adjust: str | None
    p_values: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Split:
    """A predictor at each value of a moderator, with the test of their interaction."""

    moderator: Variable
    places: Mapping[Any, str]
    rows: tuple[Predictor, ...]
    test: Test
    method: Method


@dataclass(frozen=True, eq=False)
class Subgroups(Result):
    """`overall` is from the model without the predictor's interactions."""

    method: Method
    overall: Predictor
    splits: tuple[Split, ...]


@dataclass(frozen=True, eq=False)
class Path(Predictors):
    """An arrow of a path diagram. It has no rows if it varies with too many `moderators`."""

    moderators: tuple[str, ...] = ()
