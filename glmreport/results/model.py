"""The model that a result came from, as far as a reader is told of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glmreport.results.family import FamilyFacts
from glmreport.results.groups import Centred, RandomEffects
from glmreport.results.variables import Variable


@dataclass(frozen=True)
class Clusters:
    """Groups of dependent rows, perhaps with `random` effects or a GEE's `correlation`."""

    label: str
    count: int
    random: RandomEffects | None = None
    correlation: str = ""
    #: Whether the label came from the user or the file.
    labelled: bool = False


@dataclass(frozen=True)
class Exclusion:
    """`count` is of the rows that no earlier exclusion had taken."""

    reason: str
    count: int


@dataclass(frozen=True)
class SurveyFacts:
    """`strata` and `psus` are None where the design names none. `lonely` strata have one PSU."""

    weights: str | None
    df: int
    strata: int | None = None
    psus: int | None = None
    lonely: int = 0
    finite: bool = False
    replicates: int = 0
    method: str = ""
    rho: float | None = None


@dataclass(frozen=True)
class ImputedVariable:
    label: str
    count: int
    model: str = ""


@dataclass(frozen=True)
class ImputationFacts:
    """`variables` are the model's own, and `incomplete` counts the rows with any imputed value.

    `method` is empty for imputations that were made elsewhere. Unless the missing values are
    `known`, the counts are of those on which the imputations disagree.
    """

    m: int
    variables: tuple[ImputedVariable, ...]
    incomplete: int
    known: bool = True
    method: str = ""
    iterations: int | None = None
    seed: int | None = None
    #: The labels of the variables that informed them, apart from auxiliary ones and the design.
    used: tuple[str, ...] = ()
    auxiliary: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    fmi: float | None = None
    rhat: float | None = None


@dataclass(frozen=True)
class SampleFacts:
    """`excluded` counts rows with missing values, after any `exclusions`, and is None if unknown.

    `weighted_rows` are the rows that frequency weights repeat.
    """

    n: int
    excluded: int | None = 0
    trials: int | None = None
    weighted_rows: int | None = None
    clusters: Clusters | None = None
    exclusions: tuple[Exclusion, ...] = ()
    survey: SurveyFacts | None = None
    imputation: ImputationFacts | None = None


@dataclass(frozen=True)
class Summary:
    """`categories` are the outcome's values in order; a binary one's end with the event."""

    family: FamilyFacts
    outcome: Variable
    variables: Mapping[str, Variable]
    sample: SampleFacts
    categories: tuple[Any, ...] = ()
    exposure: str | None = None
    offset: str | None = None
    #: Whether the outcome is a comparison in the formula, such as y > 0.
    is_condition: bool = False
    centred: tuple[Centred, ...] = ()

    def __getitem__(self, name: str) -> Variable:
        return self.outcome if name == self.outcome.name else self.variables[name]

    def label(self, name: str) -> str:
        return self[name].label

    @property
    def random(self) -> RandomEffects | None:
        return self.sample.clusters.random if self.sample.clusters else None


@dataclass(frozen=True, eq=False)
class Result:
    model: Summary
