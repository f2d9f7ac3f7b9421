"""The kinds of outcome: how each is coded, what a sample needs of it, and its names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design import response as responses
from glmreport.design.response import Response
from glmreport.results.family import Ratio

#: Kinds of row that each cell of a design needs, with the words for a cell that has none.
Needs = Iterator[tuple[Array, str]]


@dataclass(frozen=True)
class Outcome:
    """An amount, which may have to be `positive`. The phrases are as in `results.family`."""

    positive: bool = False

    modeled: ClassVar[str] = "{label}"
    mean: ClassVar[str] = "mean {label}{per}"
    noun: ClassVar[str] = "mean"
    #: Whether its means are probabilities, whether it has one for each category, whether it counts.
    probabilities: ClassVar[bool] = False
    categorical: ClassVar[bool] = False
    counts: ClassVar[bool] = False
    #: The keys of `estimands.checks.CHECKS` that apply.
    checks: ClassVar[tuple[str, ...]] = ()

    def code(self, name: str, values: pd.Series, event: Any, words: Mapping[Any, str]) -> Response:
        return responses.amounts(name, values, self.positive)

    def measure(self, ratio: Ratio | None) -> str:
        """What a coefficient raises or lowers."""
        return "mean {label}"

    def needs(self, response: Response) -> Needs:
        yield from ()

    def rarest(self, response: Response) -> float:
        """How many rows have the outcome that resamples are likeliest to lack."""
        return min((int(rows.sum()) for rows, _ in self.needs(response)), default=np.inf)


@dataclass(frozen=True)
class Binary(Outcome):
    modeled, mean, noun = "the probability {event}", "probability {event}", "probability"
    probabilities = True
    checks = ("overdispersion",)

    def code(self, name: str, values: pd.Series, event: Any, words: Mapping[Any, str]) -> Response:
        return responses.binary(name, values, event, words)

    def measure(self, ratio: Ratio | None) -> str:
        noun = ratio.of if ratio else "probability"
        return "hazard {of_event}" if noun == "hazard" else noun + " {event}"

    def needs(self, response: Response) -> Needs:
        name, y = repr(response.name), response.y
        always = f"is always {response.named(1)}" if response.categories else "never fails to occur"
        yield y > 0, f"there are no events ({name} is always {response.named(0)})"
        yield y < response.size, f"there are only events ({name} {always})"


@dataclass(frozen=True)
class Count(Outcome):
    """A model that states only a mean and a variance takes fractions too."""

    whole: bool = True

    modeled, mean = "the number of {thing}{per}", "expected number of {thing}{per}"
    noun = "expected count"
    counts = True
    checks = ("overdispersion", "zeros")

    def code(self, name: str, values: pd.Series, event: Any, words: Mapping[Any, str]) -> Response:
        return responses.counts(name, values, self.whole)

    def measure(self, ratio: Ratio | None) -> str:
        return "rate of {thing}" if ratio else "expected number of {thing}"

    def needs(self, response: Response) -> Needs:
        yield response.y > 0, f"there are no events ({response.name!r} is always 0)"


@dataclass(frozen=True)
class Nominal(Outcome):
    noun = "probability"
    probabilities = categorical = True

    def code(self, name: str, values: pd.Series, event: Any, words: Mapping[Any, str]) -> Response:
        return responses.categories(name, values, ordinal=False)

    def needs(self, response: Response) -> Needs:
        for place in range(len(response.categories)):
            yield response.y == place, f"{response.name!r} is never {response.named(place)}"

    def rarest(self, response: Response) -> float:
        return np.bincount(response.y.astype(int)).min()


@dataclass(frozen=True)
class Ordered(Nominal):
    checks = ("proportional odds",)

    def code(self, name: str, values: pd.Series, event: Any, words: Mapping[Any, str]) -> Response:
        return responses.categories(name, values, ordinal=True)

    def measure(self, ratio: Ratio | None) -> str:
        return (ratio.of if ratio else "probability") + " of being in a higher category of {label}"

    def needs(self, response: Response) -> Needs:
        for end in (0, len(response.categories) - 1):
            yield response.y != end, f"{response.name!r} is always {response.named(end)}"


AMOUNT, POSITIVE_AMOUNT = Outcome(), Outcome(positive=True)
BINARY, COUNT, NOMINAL, ORDERED = Binary(), Count(), Nominal(), Ordered()
