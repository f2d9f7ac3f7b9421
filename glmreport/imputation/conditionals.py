"""Each variable's distribution given others, from which its missing values are proposed."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.registry import family_named
from glmreport.imputation.regression import Regression
from glmreport.imputation.state import UNCHANGED, Block, Changes
from glmreport.imputation.tails import with_smooth_tails
from glmreport.imputation.variables import Variable

_LEAST_VARIANCE = 0.01  # of a residual, beside a total of 1; with less, a chain could not move
_COMMON = 0.03  # the share from which a value is an interval of the latent scale, and not a point
_GRID, _CELLS = 96, 8_192
_MOST_LISTED = 40
_BERNOULLI = family_named("log-binomial")


@dataclass(eq=False)
class Conditional:
    """A binary or nominal variable, by logistic or multinomial regression.

    Only in its `informative` rows is it, or a variable that it helps to predict, observed. In the
    others it is integrated out, which lets the chains mix faster.
    """

    variable: Variable
    regression: Regression
    informative: Array
    #: Whether the variable's reserve values may be drawn.
    released: bool = field(default=False, init=False)

    kind: ClassVar[str] = "categorical"

    @property
    def listed(self) -> bool:
        """Whether it gives `log_probabilities` of all its values, in place of `draws`."""
        return True

    def response(self, block: Block, changes: Changes = UNCHANGED) -> Response:
        return Response("", block.codes(self.variable).astype(block.matrix.dtype))

    def update(self, block: Block, generator: np.random.Generator) -> None:
        self.regression.update(block, self.response(block), generator)

    def loglik(self, response: Response, linear: list[Array]) -> Array:
        loglik = self.regression.loglik(response, linear)
        return loglik / self.regression.dispersion if self.regression.family.dispersed else loglik

    def log_probabilities(self, block: Block) -> Array:
        """(values, chains, rows)."""
        every = Response("", np.arange(self.variable.size, dtype=float)[:, None, None])
        return self.loglik(every, self.regression.linear(block))

    def draws(self, block: Block, count: int, generator: np.random.Generator) -> Array:
        """Codes, (count, chains, rows)."""
        raise NotImplementedError


@dataclass(eq=False)
class Ordered(Conditional):
    """An amount, count or rating, as a step function of a latent variable with a linear regression.

    This is ordinal probit regression with a threshold between every two observed values. The
    thresholds are those at which the regression reproduces the completed data's distribution, so
    skew, bounds, gaps and a heap at zero are all kept.
    """

    latent: Array = field(init=False)
    _cuts: Array = field(init=False)

    kind = "ordered"

    @property
    def listed(self) -> bool:
        return False

    def response(self, block: Block, changes: Changes = UNCHANGED) -> Response:
        return Response("", self.latent[:, block.rows])

    def update(self, block: Block, generator: np.random.Generator) -> None:
        codes, regression = block.codes(self.variable), self.regression
        weights = np.tile(block.weights.astype(float), len(codes))
        shares = np.bincount(codes.ravel(), weights, self.variable.size)
        shares += self.variable.reserve * (self.released * len(codes) * block.weights.mean())
        above = np.cumsum(shares)
        shares, above = shares / above[-1], above / above[-1]
        (mean,), sd = regression.linear(block), np.sqrt(regression.dispersion)
        # The latent scale is arbitrary, so it is kept to a mean of 0 and a variance of 1.
        some = mean[: max(1, 8_000 // mean.shape[1])].astype(float)
        centre, noise = some.mean(), np.mean(sd * sd)
        scale = np.sqrt(some.var() + noise)
        grid, probits = _distribution((some - centre) / scale, block.weights, noise**0.5 / scale)
        ends = ndtri(np.append(0, above))
        self._cuts = np.where(np.isfinite(ends), np.interp(ends, probits, grid), ends)
        if self.released:
            values = self.variable.values.iloc[:, 0].to_numpy(float)
            self._cuts[1:-1] = with_smooth_tails(self._cuts[1:-1], values, above[:-1])
        if shares.max() < _COMMON:
            centres = np.interp(ndtri(above - shares / 2), probits, grid)
            centres = centres.clip(self._cuts[:-1], self._cuts[1:])
            self.latent = centres.astype(mean.dtype).take(codes)
        else:
            cuts = self._cuts * scale + centre
            latent = _truncated_normal(mean, sd, cuts.take(codes), cuts.take(codes + 1), generator)
            self.latent = ((latent - centre) / scale).astype(mean.dtype)
        regression.update(block, Response("", self.latent), generator)
        regression.dispersion = np.maximum(regression.dispersion, _LEAST_VARIANCE)

    def draws(self, block: Block, count: int, generator: np.random.Generator) -> Array:
        (mean,), sd = self.regression.linear(block), np.sqrt(self.regression.dispersion)
        # A table of narrow cells is far quicker than a search; it lies anew each time.
        finite = self._cuts[np.isfinite(self._cuts)]
        low, width = finite[0] - 0.1, (np.ptp(finite) + 0.2) / _CELLS
        table = np.searchsorted(
            self._cuts[1:], low + width * (np.arange(_CELLS) + generator.random())
        )
        cells = generator.standard_normal((count, *mean.shape))
        cells *= sd / width
        cells += (mean - low) / width
        return table.take(cells.astype(np.intp), mode="clip")

    def spread_draws(
        self, block: Block, count: int, generator: np.random.Generator
    ) -> tuple[Array, Array]:
        """The present codes and others from the whole range, with their log importance weights.

        These reach a far-out value that the outcome calls for, as `draws` seldom would.
        """
        (mean,), sd = self.regression.linear(block), np.sqrt(self.regression.dispersion)
        usable = np.flatnonzero(self._cuts[1:] > self._cuts[:-1])
        values = self.variable.values.iloc[usable, 0]
        chances = np.full(self.variable.size, np.inf)  # so that an unusable value has no weight
        widths = np.gradient(values.to_numpy(float) if values.dtype.kind in "iuf" else usable)
        chances[usable] = np.minimum(widths, 20 * np.median(widths))
        own = chances[usable] / chances[usable].sum()
        drawn = generator.choice(usable, (count, *mean.shape), p=own)
        codes = np.concatenate([block.codes(self.variable)[None], drawn])
        low, high = ((self._cuts.take(codes + end) - mean) / sd for end in (0, 1))
        sign = np.where(low > 0, -1, 1)  # into the lower tail, where ndtr is accurate
        return codes, np.log(np.abs(ndtr(sign * high) - ndtr(sign * low)) / chances.take(codes))


def _distribution(means: Array, weights: Array, sd: float) -> tuple[Array, Array]:
    """Points, and the probit of the distribution function there, of a mixture of normals."""
    grid = np.linspace(means.min() - 5 * sd, means.max() + 5 * sd, _GRID)
    places = np.rint((means - grid[0]) / (grid[1] - grid[0])).astype(int)
    mass = np.bincount(places.ravel(), np.broadcast_to(weights, means.shape).ravel(), _GRID)
    below = ndtr(np.arange(1 - _GRID, _GRID) * (grid[1] - grid[0]) / sd)
    return grid, ndtri(np.convolve(below, mass / mass.sum(), "valid").clip(1e-12, 1 - 1e-12))


def _truncated_normal(
    mean: Array, sd: Array, low: Array, high: Array, generator: np.random.Generator
) -> Array:
    start, end = ndtr((low - mean) / sd), ndtr((high - mean) / sd)
    share = start + (end - start) * generator.random(mean.shape)
    return (mean + sd * ndtri(share.clip(1e-15, 1 - 1e-15))).clip(low, high)


@dataclass(eq=False)
class Outcome(Conditional):
    """The outcome, by the analysis model. `values` are what its codes stand for in that."""

    values: Array
    column: int
    trials: int | None

    kind = "outcome"

    @property
    def listed(self) -> bool:
        family = self.regression.family
        exact = family.outcome.probabilities or not family.dispersed
        return exact and len(self.values) <= _MOST_LISTED

    def response(self, block: Block, changes: Changes = UNCHANGED) -> Response:
        trials = None if self.trials is None else block.column(self.trials, changes).astype(float)
        return Response("", block.column(self.column, changes).astype(float), trials)

    def update(self, block: Block, generator: np.random.Generator) -> None:
        if not self.informative.all():
            block = replace(block, weights=block.weights * self.informative)
        response = self.response(block)
        if response.trials is not None:  # of which a chain may start with too few
            response = replace(response, trials=np.maximum(response.trials, response.y))
        self.regression.update(block, response, generator)

    def loglik(self, response: Response, linear: list[Array]) -> Array:
        family = self.regression.family
        if family.robust:  # its likelihood only serves to estimate a probability
            return _BERNOULLI.loglik(response, [np.log(family.means(linear)[0].clip(0.01, 0.99))])
        loglik = super().loglik(response, linear)
        return (
            loglik if self.trials is None else np.where(response.y > response.size, np.nan, loglik)
        )

    def log_probabilities(self, block: Block) -> Array:
        every = replace(self.response(block), y=self.values[:, None, None])
        loglik = self.loglik(every, self.regression.linear(block))
        return np.where(self._usable[:, None, None], loglik, -np.inf)

    @property
    def _usable(self) -> Array:
        return (self.variable.reserve == 0) | self.released

    def moments(self, block: Block) -> tuple[Array, Array, list[Array]]:
        """The mean and variance, and the indices that they come from."""
        regression, family, response = self.regression, self.regression.family, self.response(block)
        etas = regression.etas([own.astype(float) for own in regression.linear(block)], response.y)
        variance = regression.dispersion * family.variance(response, etas)
        return response.size * family.means(etas)[0], variance, etas

    def draws(self, block: Block, count: int, generator: np.random.Generator) -> Array:
        """From a beta distribution over the possible values, with the model's mean and variance.

        That is close to normal far from the bounds. Near one, cutting off a normal draw would move
        its mean, and so bias the coefficients.
        """
        family, (mean, variance, etas) = self.regression.family, self.moments(block)
        order = np.argsort(self.values)
        order = order[self._usable[order]]
        values, shape = self.values[order], (count, *mean.shape)
        low, high = values[0], values[-1]
        high = high if self.trials is None else np.minimum(high, block.matrix[:, self.trials])
        zero: Any = 0
        if family.outcome.counts and not family.dispersed and low == 0:
            low, zero = values[1], family.probability(0, etas).clip(0, 1 - 1e-9)
            mean, variance = mean / (1 - zero), (variance + mean**2) / (1 - zero)
            variance -= mean**2
        share = np.nan_to_num((mean - low) / (high - low)).clip(1e-6, 1 - 1e-6)
        size = np.nan_to_num(share * (1 - share) * (high - low) ** 2 / variance - 1).clip(
            0.05, 1e12
        )
        drawn = low + (high - low) * generator.beta(share * size, (1 - share) * size, shape)
        # Rounding at random to one of the two nearest values keeps the mean.
        places = np.interp(drawn, values, np.arange(len(values))) + generator.random(shape)
        return order.take(places.astype(int) * (generator.random(shape) >= zero), mode="clip")
