"""What a multilevel model predicts for each of its groups."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from glmreport.results.groups import Varying
from glmreport.results.model import Result


@dataclass(frozen=True, eq=False)
class Deviations:
    """One random effect of a `term`, under its column's `name` and its `label`, in each group.

    `groups` has their values of the term's factors. `multiplier` gives a slope in the tables' unit.
    """

    term: Varying
    name: str
    label: str
    groups: pd.DataFrame
    modes: NDArray[Any]
    sds: NDArray[Any]
    multiplier: float = 1


@dataclass(frozen=True, eq=False)
class GroupEffects(Result):
    """An interval reaches so many of the conditional SDs to each side, for its `level`."""

    effects: tuple[Deviations, ...]
    level: float
    reach: float
