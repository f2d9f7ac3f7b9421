"""All that a user has chosen, as one frozen record. As JSON, it is what a project saves.

Projects outlive releases: a field may be added, with a default, but any other change needs a new
`VERSION` and a way to read the old one.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

VERSION = 1

Value = bool | int | float | str
Shape = Literal["line", "quadratic", "spline", "log"]
Comparison = Literal["is", "is not", "below", "at most", "above", "at least", "missing"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Reading(Record):
    """The options of `read_data`."""

    sheet: str | None = None
    header: int | None = None
    skip: tuple[int, ...] = ()
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None


class Variable(Record):
    """What was changed of a column. Whatever is empty is as the file has it."""

    label: str = ""
    kind: Literal["number", "categories"] | None = None
    #: The words for values, by each value's text.
    words: dict[str, str] = {}
    order: tuple[Value, ...] = ()
    reference: Value | None = None
    missing: tuple[Value, ...] = ()
    #: Whether values that look like codes for no answer are real.
    all_real: bool = False


class Exclusion(Record):
    variable: str | None = None
    comparison: Comparison = "is"
    value: Value | None = None
    reason: str = ""


class Sample(Record):
    exclusions: tuple[Exclusion, ...] = ()
    weighting: Literal["none", "survey", "frequency"] = "none"
    weights: str | None = None
    strata: str | None = None
    psu: str | None = None
    impute: bool = False
    auxiliary: tuple[str, ...] = ()


class Group(Record):
    """A column that groups the rows. It may be `nested` in the one before it."""

    variable: str | None = None
    nested: bool = False
    slope: str | None = None


class Model(Record):
    name: str = ""
    outcome: str | None = None
    family: str | None = None
    event: Value | None = None
    trials: str | None = None
    exposure: str | None = None
    predictors: tuple[str, ...] = ()
    shapes: dict[str, Shape] = {}
    interactions: tuple[tuple[str | None, str | None, str | None], ...] = ()
    groups: tuple[Group, ...] = ()
    #: Whether the first group only widens the intervals, in place of having random effects.
    clustered: bool = False
    focal: str | None = None
    by: tuple[str | None, str | None] = (None, None)
    #: The values of the focal predictor to show, and those at which others are held.
    points: tuple[int | float, ...] = ()
    held: dict[str, Value | None] = {}
    covariates: Literal["observed", "typical"] = "observed"


class Choices(Record):
    version: Literal[1] = 1
    #: The data file's name, with no folder.
    file: str = Field(pattern=r"^[^/\\\x00]+$")
    reading: Reading = Reading()
    variables: dict[str, Variable] = {}
    sample: Sample = Sample()
    models: tuple[Model, ...] = Field(default=(Model(),), min_length=1)
    title: str = ""
    style: Literal["apa", "ama", "economics"] = "apa"

    def variable(self, name: str) -> Variable:
        return self.variables.get(name) or Variable()
