"""What every kind of model provides.

A model depends on its parameters θ only through a few linear *indices*, ηₖ = Xₖθ + offset. A
family states its mean and its log likelihood in those, row by row. One solver, one bootstrap and
one delta method then serve all families. An auxiliary parameter is an index with a constant X.

A family also declares the `facts` by which displays name it, so nothing else asks which it is.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.response import Response
from glmreport.errors import SpecificationError
from glmreport.families.links import IDENTITY, INVERSE, LOG, POSITIVE, Link, Scale
from glmreport.families.outcomes import Needs, Outcome
from glmreport.families.population import RandomEffect
from glmreport.results.family import Equation, FamilyFacts, Parameter, Ratio

# The score for each index, and minus the second derivative for each pair k ≤ l that has one.
Derivatives = tuple[list[Array], dict[tuple[int, int], Array]]
# Each row's log likelihood, and its score for each index.
Kernel = tuple[Array, list[Array]]
# Some rows, and the sign of each index in a sum whose growth can only raise their likelihood.
Margin = tuple[Array, dict[int, int]]


@dataclass(frozen=True)
class Index:
    """A linear function of the parameters in `positions`. A constant one has a single row."""

    matrix: Array
    positions: slice
    offset: Array | None = None

    def at(self, params: Array, order: str = "C") -> Array:
        """The index of every row, (B, n), for a batch of parameter vectors, (B, p)."""
        own = params[..., self.positions]
        eta = own @ self.matrix.T if order == "C" else np.transpose(self.matrix @ own.T)
        return eta if self.offset is None else eta + self.offset

    def take(self, rows: Any) -> "Index":
        if len(self.matrix) == 1:
            return self
        offset = None if self.offset is None else self.offset[rows]
        return Index(self.matrix[rows], self.positions, offset)

    def mixed(self, shares: Array) -> "Index":
        """For weighted means of the rows, one for each row of `shares`."""
        if len(self.matrix) == 1:
            return self
        offset = None if self.offset is None else shares @ self.offset
        return Index(shares @ self.matrix, self.positions, offset)

    def by_row(self, params: Array) -> Array:
        """For rows in runs of B, the index of each at its own parameter vector, as (runs, B)."""
        own = params[:, self.positions]
        if len(self.matrix) == 1:
            return own @ self.matrix[0]
        eta = np.einsum("rbp,bp->rb", self.matrix.reshape(-1, *own.shape), own)
        return eta if self.offset is None else eta + self.offset.reshape(eta.shape)


def in_sequence(*matrices: Array, offset: Array | None = None) -> list[Index]:
    """Indices that take their parameters one after another; the first has the offset."""
    ends = np.cumsum([matrix.shape[1] for matrix in matrices]).tolist()
    return [
        Index(matrix, slice(end - matrix.shape[1], end), None if place else offset)
        for place, (matrix, end) in enumerate(zip(matrices, ends, strict=True))
    ]


CONSTANT = np.ones((1, 1))


@dataclass(frozen=True)
class Block:
    """A run of regression coefficients, for one part of the formula or one outcome category."""

    part: int
    positions: slice


@dataclass(frozen=True)
class Family:
    name: str
    outcome: Outcome
    link: Link
    #: What stands before "regression", if not the name.
    title: str = ""

    #: Whether the variance has a free scale, which is estimated from Pearson residuals.
    dispersed: bool = False
    #: The sandwich that stands in for a likelihood that is known to be wrong.
    robust: str | None = None
    #: The base, if the outcome is a logarithm. Means are then geometric, and a ratio is baseᵇ.
    log_base: float | None = None

    parts: ClassVar[int] = 1
    #: How many auxiliary parameters end the parameter vector.
    auxiliary: ClassVar[int] = 0
    #: What to try when no maximum is found, though the outcome is not separated.
    advice: ClassVar[str] = "Try a simpler formula."
    needs_trials: ClassVar[bool] = False
    #: Whether thresholds stand in for the intercept.
    has_thresholds: ClassVar[bool] = False

    @property
    def ratio(self) -> Ratio | None:
        """The kind of ratio that exp(b) is, if it is one."""
        return None

    @property
    def facts(self) -> FamilyFacts:
        outcome, lower = self.outcome, self.link is INVERSE
        return FamilyFacts(
            self.title or self.name,
            outcome.modeled,
            outcome.mean,
            outcome.noun,
            (Equation(outcome.measure(self.ratio), self.ratio),),
            self.link.name,
            links=f"with {self.link.phrase}",
            scale="" if self.link is IDENTITY else self.link.title,
            counts=outcome.counts,
            reversed=lower,
            notes=("A positive coefficient means a lower mean.",) if lower else (),
        )

    @property
    def checks(self) -> tuple[str, ...]:
        """The keys of `estimands.checks.CHECKS` that apply."""
        return (*self.outcome.checks, "mean", "exposure", "influential rows")

    @property
    def mean_scale(self) -> Scale:
        return Scale(0, 1, self.link) if self.outcome.probabilities else POSITIVE

    @property
    def in_one_group(self) -> "Family":
        """The family of a row, given any random effects."""
        return self

    def rough(self, points: Array) -> "Family":
        """The same, with less accurate means at such parameters, if those are much quicker."""
        return self

    def in_group(self, etas: list[Array], sds: float) -> list[Array]:
        """That family's indices in a group so many SDs above the median."""
        return etas

    @property
    def variances(self) -> int:
        """How many of the auxiliary parameters, at the very end, belong to random effects."""
        return 0

    @property
    def quadratic(self) -> bool:
        """Whether one Newton step reaches the maximum."""
        return False

    @property
    def overdispersed(self) -> bool:
        """Whether the last parameter before any `variances` is τ; see `overdispersion`."""
        return False

    @property
    def side(self) -> int:
        """The sign that the first index needs for its mean to be possible, or 0 if any will do."""
        return int((self.outcome.counts or self.outcome.positive) and self.link is not LOG)

    def indices(self, rows: Rows) -> list[Index]:
        return in_sequence(*rows.matrices, *[CONSTANT] * self.auxiliary, offset=rows.offset)

    def centred(self, rows: Rows) -> "Family":
        """The same model, with indices that do not depend on the predictors' origins."""
        return self

    def likelihood_indices(self, rows: Rows, response: Response) -> list[Index]:
        return self.indices(rows)

    def blocks(self, rows: Rows) -> list[Block]:
        """One for each of the equations in `facts`."""
        return [Block(0, slice(0, rows.matrices[0].shape[1]))]

    def needs(self, response: Response) -> Needs:
        return self.outcome.needs(response)

    def means(self, etas: list[Array]) -> list[Array]:
        """The mean (per trial), or the probability of each category."""
        return [self.link.inverse(etas[0])]

    def for_category(self, etas: list[Array], place: int) -> tuple[list[Array], int]:
        """Just the indices that one category needs, and its place among the `means` of those."""
        return etas, place

    def count_mean(self, etas: list[Array]) -> Array:
        """The mean of the rows that a count part generates, if `facts` name one."""
        raise NotImplementedError

    def variance(self, response: Response, etas: list[Array]) -> Array:
        """The variance of each row's `y`, before any free scale."""
        raise NotImplementedError

    def probability(self, count: Any, etas: list[Array]) -> Array:
        """P(y = count), for a family of counts."""
        return np.exp(self.loglik(Response("", np.asarray(count, dtype=float)), etas))

    def exceeded(self, chance: Array, etas: list[Array]) -> Array:
        """The least count that is exceeded with at most this chance, for a hurdle's count part."""
        raise NotImplementedError

    def start(self, response: Response) -> list[Any]:
        """A feasible value of each likelihood index."""
        return [self.link.forward(np.mean(response.y / response.size))]

    def loglik(self, response: Response, etas: list[Array]) -> Array:
        raise NotImplementedError

    def total_loglik(self, response: Response, etas: list[Array], dispersion: float) -> float:
        """The log likelihood to report; NaN if the model has none."""
        exact = not self.dispersed and self.robust is None
        return float(self.loglik(response, etas).sum()) if exact else np.nan

    def derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        raise NotImplementedError

    def kernel(self, response: Response, etas: list[Array]) -> Kernel:
        """The log likelihood and scores, less any terms that no linear predictor enters.

        Quadrature asks for it at many nodes, far out too, so a family may give a quicker form.
        """
        loglik, scores = self.loglik(response, etas), self.derivatives(response, etas)[0]
        if np.isfinite(loglik.sum() + sum(score.sum() for score in scores)):
            return loglik, scores
        return np.fmax(loglik, -1e200), [np.nan_to_num(score) for score in scores]

    def moved_by(self, part: int) -> dict[int, int]:
        """The sign with which a part's random effects enter the likelihood's indices."""
        return {part: 1}

    @property
    def with_likelihood(self) -> "Family":
        """The same model, with any free scale as a parameter of its likelihood."""
        return self

    def population_means(self, etas: list[Array], effect: RandomEffect) -> list[Array]:
        """`means`, averaged over a normal effect on the first index."""
        if type(self).means is Family.means:
            return [effect.inverse(self.link, etas[0])]
        return list(
            effect.average(lambda eta: np.array(self.means([eta, *etas[1:]])), etas[0], 1.5)
        )

    def latent_variance(self, mean: float, auxiliary: list[Array]) -> Any:
        """A row's own variance on the link's scale, where its mean is `mean`, for the ICC and R².

        With a log link, this is the lognormal approximation (Nakagawa et al., 2017).
        """
        if self.link is not LOG:
            return self.link.variance
        row = Response("", np.ones(1))
        return np.log1p(self.variance(row, [np.log(mean), *auxiliary]) / mean**2)

    def draw(self, generator: np.random.Generator, response: Response, etas: list[Array]) -> Array:
        """New outcomes for the rows of `response`."""
        raise SpecificationError(f"The {self.name} family cannot simulate its outcome.")

    def margins(self, response: Response) -> list[Margin]:
        """What `separation` needs. With a log link, an outcome of 0 gains as its mean falls."""
        return [(response.y >= 0, {0: -1}), (response.y > 0, {0: 1})] if self.link is LOG else []

    def extras(self, params: Array) -> dict[Parameter, Array]:
        """The parameters that are not coefficients, on the scale on which they are reported."""
        return {}
