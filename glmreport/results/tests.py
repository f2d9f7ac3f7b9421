"""Tests of hypotheses."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Test:
    """A χ² statistic on `df` degrees of freedom or, where `df_residual` is finite, an F."""

    __test__ = False  # or pytest would collect it

    statistic: float
    df: int
    p_value: float
    df_residual: float = math.inf
