"""What was missing from a sample, and how the imputed values compare with the observed ones."""

from dataclasses import dataclass

from numpy.typing import NDArray

from glmreport.results.variables import Variable


@dataclass(frozen=True)
class Missing:
    """`counts` has an entry for each group, and ends with the whole sample's."""

    variable: Variable
    counts: tuple[int, ...]
    #: The words for the model that imputed it, if one did.
    imputed_by: str = ""


@dataclass(frozen=True)
class MissingData:
    """`sizes` and `incomplete` count rows, in the same groups: the levels of `by`, and then all."""

    rows: tuple[Missing, ...]
    sizes: tuple[int, ...]
    incomplete: tuple[int, ...]
    by: Variable | None = None
    #: Whether the counts are of a survey's respondents, without their weights.
    unweighted: bool = False


@dataclass(frozen=True, eq=False)
class Distribution:
    """The shares of a variable's levels, or else of the intervals between `cuts` and beyond them.

    A lowest value that is common, such as the zero of an amount, is a `heap` that comes first.
    `imputed` has a row for each imputation, and `count` is the number of values in each.
    """

    variable: Variable
    cuts: tuple[float, ...]
    whole: bool
    heap: float | None
    observed: NDArray
    imputed: NDArray
    count: int


@dataclass(frozen=True)
class Distributions:
    rows: tuple[Distribution, ...]
    #: The imputed variables for which there was no room.
    left_out: int = 0
    unweighted: bool = False
