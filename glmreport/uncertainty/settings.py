"""What a user can ask of a model's intervals."""

from dataclasses import dataclass
from numbers import Integral, Real

from glmreport.errors import SpecificationError, unknown
from glmreport.estimators.covariance import SANDWICHES

METHODS = ("auto", "bootstrap", "simulation", "delta")
MOST_DRAWS = 1_000_000
SEED = 2022


@dataclass(frozen=True)
class Settings:
    ci: str = "auto"
    draws: int = 10_000
    level: float = 0.95
    seed: int = SEED
    robust: str | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.ci not in METHODS:
            raise unknown("interval method (ci)", self.ci, METHODS)
        if self.robust is not None and self.robust not in SANDWICHES:
            raise unknown("robust covariance", self.robust, SANDWICHES)
        if not isinstance(self.level, Real) or not 0 < self.level < 1:
            raise SpecificationError(f"level is a proportion, such as 0.95, not {self.level!r}.")
        fewest = 1 if self.ci == "delta" else round(2 / self.alpha)
        if not isinstance(self.draws, Integral) or not fewest <= self.draws <= MOST_DRAWS:
            raise SpecificationError(
                f"draws must be a whole number from {fewest:,} to the limit of {MOST_DRAWS:,} at "
                f"this level, not {self.draws!r}."
            )
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise SpecificationError(f"seed is a whole number of 0 or more, not {self.seed!r}.")

    @property
    def alpha(self) -> float:
        return round(1 - self.level, 12)
