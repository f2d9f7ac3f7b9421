"""How well several models of the same rows fit, and the test of each against the one before."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from glmreport.results.estimates import Method
from glmreport.results.model import Result
from glmreport.results.term_tests import WholeTerm
from glmreport.results.tests import Test

Kind = Literal["likelihood ratio", "boundary likelihood ratio", "F change", "Wald"]
#: Why a pair has no test.
Untested = Literal["not nested", "different families", "equivalent", "no valid test"]


@dataclass(frozen=True)
class Change:
    """`method` is the larger model's, for a Wald test."""

    kind: Kind | Untested
    test: Test | None = None
    method: Method = field(default_factory=Method)


@dataclass(frozen=True, eq=False)
class Compared(Result):
    """`r2` has the usual kinds first, and `criteria` has "loglik", "aic" and "bic", or nothing."""

    formula: str
    terms: tuple[WholeTerm, ...]
    parameters: int
    r2: Mapping[str, float]
    criteria: Mapping[str, float]
    change: Change | None = None
    r2_change: float | None = None


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """`likelihoods` says what they are, if not the maxima of the models as they were fitted."""

    rows: tuple[Compared, ...]
    likelihoods: Literal["", "restricted", "refitted"] = ""
