"""The model that a result came from, as far as a reader is told of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glmreport.results.family import FamilyFacts
from glmreport.results.variables import Variable


@dataclass(frozen=True)
class RandomEffects:
    """`effects` has the label of each slope, or "" for an intercept."""

    effects: tuple[str, ...]
    estimator: str
    points: int | None = None
    singular: bool = False
    #: Whether the variance within groups is the link's own, and not estimated.
    latent: bool = False


@dataclass(frozen=True)
class Clusters:
    """Groups of dependent rows, perhaps with `random` effects or a GEE's `correlation`."""

    label: str
    count: int
    random: RandomEffects | None = None
    correlation: str = ""


@dataclass(frozen=True)
class Exclusion:
    """`count` is of the rows that no earlier exclusion had taken."""

    reason: str
    count: int


@dataclass(frozen=True)
class SampleFacts:
    """`excluded` is None if unknown. `weighted_rows` are the rows that frequency weights repeat."""

    n: int
    excluded: int | None = 0
    trials: int | None = None
    weighted_rows: int | None = None
    clusters: Clusters | None = None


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
