"""A mediator's fitted distribution, as a few of its values in each row with their probabilities.

The values stay where the estimates put them, and other parameters only change the probabilities.
So the outcome's matrices are built once, however the mediator enters its formula.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammainccinv, gammaincinv, ndtr, ndtri

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.errors import SpecificationError
from glmreport.families.gamma import Gamma
from glmreport.model import Model

#: One mediator's indices, each as (points, rows).
Etas = list[Array]
_MOST_WHOLE = 300  # counts that are all taken, and not at a stride
_WIDER = 1.25


@dataclass(frozen=True)
class Nodes:
    """`values` are (nodes, rows), and `weights` are (points, nodes, rows), to any scale.

    `weights` takes each mediator's indices and the shifts of the distribution's own parameters.
    """

    values: list[Array]
    weights: Callable[[list[Etas], Array], Array]


@dataclass(frozen=True, eq=False)
class Distribution:
    """That of some mediators, which are independent of any others."""

    models: Sequence[Model]

    @property
    def influence(self) -> Array:
        """Columns whose means are the shifts of its own parameters, such as a log variance."""
        return np.empty((self.models[0].n, 0))

    def nodes(self, etas: list[Etas], rows: Array, fine: bool) -> Nodes:
        raise NotImplementedError

    @property
    def _model(self) -> Model:
        return self.models[0]

    def _trials(self, rows: Array) -> Any:
        return self._model.response.take(rows).size


def _each_row(values: Any, rows: Array) -> Array:
    return np.broadcast_to(np.asarray(values)[:, None], (len(values), len(rows)))


class Mean(Distribution):
    """Two values with the right mean, which is all that matters to an outcome linear in it."""

    def nodes(self, etas: list[Etas], rows: Array, fine: bool) -> Nodes:
        low, high = self._model.response.y.min(), self._model.response.y.max()

        def weights(etas: list[Etas], _: Array) -> Array:
            share = (self._trials(rows) * self._model.family.means(etas[0])[0] - low) / (high - low)
            return np.stack([1 - share, share], axis=1)

        return Nodes([_each_row([low, high], rows)], weights)


class Categories(Distribution):
    def nodes(self, etas: list[Etas], rows: Array, fine: bool) -> Nodes:
        def weights(etas: list[Etas], _: Array) -> Array:
            means = self._model.family.means(etas[0])
            return np.stack(means if means[1:] else [1 - means[0], means[0]], axis=1)

        values = pd.Series(self._model.response.categories or (0, 1)).to_numpy()
        return Nodes([_each_row(values, rows)], weights)


class Counts(Distribution):
    """Of events, or of successes in each row's trials."""

    def _probability(self, count: float, etas: Etas, rows: Array) -> Array:
        if self._model.response.trials is None:
            return self._model.family.probability(count, etas)
        trials = self._trials(rows)
        response = Response("", np.minimum(count, trials), trials)
        return np.exp(self._model.family.loglik(response, etas)) * (count <= trials)

    def nodes(self, etas: list[Etas], rows: Array, fine: bool) -> Nodes:
        family, trials = self._model.family, self._model.response.trials
        most = self._trials(rows) * family.means(etas[0])[0]
        end = np.inf if trials is None else trials.max()
        top = np.ceil(most.max() + 5) if trials is None else end
        while top < end and self._probability(top, etas[0], rows).max() * top > 1e-5 ** (1 + fine):
            top = np.ceil(1.25 * top)
        counts = np.arange(min(top, _MOST_WHOLE if fine or top == end else 30) + 1)
        # Beyond those, a stride that grows like the SD of a Poisson count.
        rest = np.arange(counts[-1] ** 0.5, top**0.5, 0.05 if fine else 0.25)
        counts = np.unique(np.r_[counts, np.round(rest**2), top])
        widths = (np.r_[counts[1:], top + 1] - np.r_[-1, counts[:-1]]) / 2

        def weights(etas: list[Etas], _: Array) -> Array:
            each = [self._probability(count, etas[0], rows) for count in counts]
            return np.stack(each, axis=1) * widths[:, None]

        return Nodes([_each_row(counts, rows)], weights)


def _normal_scores(rows: Array, count: int, fine: bool) -> tuple[Array, Array | float]:
    """Points, (count, nodes, rows), and the log of the volume that each stands for.

    Each row has other points, so that the errors cancel even where the outcome's model has a step.
    """
    ratio = np.roots([1, *[0] * (count - 1), -1, -1]).real.max()  # for one, the golden ratio
    if count == 1:  # The trapezoidal rule is exact to many digits for a normal density.
        half, step = (16, 0.5) if fine else (5, 1.1)
        return ((np.arange(-half, half)[:, None] + (rows / ratio) % 1) * step)[None], 0.0
    size = 256 if fine else 24
    places = np.arange(1, size + 1)[:, None] + size * rows
    half = ndtri((places / ratio ** np.arange(1.0, count + 1)[:, None, None] + 0.5) % 1)
    scores = np.concatenate([half, -half], axis=1)
    return _WIDER * scores, np.sum(scores**2, axis=0) / 2


class Normal(Distribution):
    """Mediators with linear models, whose residuals may correlate: Σ = L exp(shifts) L′."""

    @cached_property
    def _residuals(self) -> Array:
        return np.array([own.response.y - own.fitted.etas[0] for own in self.models])

    @cached_property
    def _lower(self) -> Array:
        sds = np.sqrt([own.fitted.dispersion for own in self.models])
        covariance = np.atleast_2d(np.cov(self._residuals, aweights=self._model.design.weights))
        scales = sds / np.sqrt(np.diag(covariance))
        return np.asarray(np.linalg.cholesky(covariance * np.outer(scales, scales)))

    @property
    def influence(self) -> Array:
        standard = np.linalg.solve(self._lower, self._residuals)
        return np.asarray(np.einsum("ji,ki->ijk", standard, standard).reshape(self._model.n, -1))

    def nodes(self, etas: list[Etas], rows: Array, fine: bool) -> Nodes:
        count, inverse = len(self.models), np.linalg.inv(self._lower)
        scores, volume = _normal_scores(rows, count, fine)
        centre = np.array([own[0] for own in etas])
        values = centre + np.tensordot(self._lower, scores, 1)

        def weights(etas: list[Etas], shifts: Array) -> Array:
            moves = np.tensordot(inverse, np.array([own[0] for own in etas]) - centre, 1)
            square = shifts.reshape(-1, count, count)
            sizes, axes = np.linalg.eigh(square + square.swapaxes(1, 2))
            roots = axes * np.exp(-sizes / 4)[:, None] * 0.5**0.5
            total: Any = volume
            for root in roots.transpose(2, 0, 1):
                gap = np.tensordot(root, scores, 1)
                gap -= np.einsum("bj,jbi->bi", root, moves)[:, None]
                gap *= gap
                total = np.subtract(total, gap, out=gap)
            return np.asarray(np.exp(total, out=total))

        bases = (own.family.log_base for own in self.models)
        return Nodes([b**v if b else v for b, v in zip(bases, values, strict=True)], weights)


class Positive(Distribution):
    """A gamma variable, whose own parameter is the log of its dispersion."""

    @property
    def influence(self) -> Array:
        fitted = self._model.fitted
        ratios = self._model.response.y / fitted.family.means(fitted.etas)[0]
        return np.asarray(((ratios - 1) ** 2 / fitted.dispersion)[:, None])

    def nodes(self, etas: list[Etas], rows: Array, fine: bool) -> Nodes:
        family, shape = self._model.family, 1 / self._model.fitted.dispersion
        (z,), _ = _normal_scores(rows, 1, fine)
        tails = gammaincinv(shape, ndtr(z)), gammainccinv(shape, ndtr(-z))
        ratios = np.maximum(np.where(z < 0, *tails) / shape, 1e-300)
        values = ratios * family.means(etas[0])[0]
        base = -z * z / 2 - shape * (np.log(ratios) - ratios + 1)

        def weights(etas: list[Etas], shifts: Array) -> Array:
            own = values / family.means(etas[0])[0][:, None]
            return np.exp(base + shape * np.exp(-shifts)[:, None] * (np.log(own) - own + 1))

        return Nodes([values], weights)


def distribution_of(model: Model, outcome: Model, mean_suffices: bool) -> type[Distribution]:
    family, response, name = model.family, model.response, model.outcome
    if response.categories or (family.outcome.probabilities and np.all(response.size == 1)):
        return Categories
    if outcome.design.variables[name].is_factor:
        raise SpecificationError(
            f"{name!r} is a number in its own model, but a factor in the outcome's. Enter it there "
            "as a number, or model it with family='ordinal' or 'multinomial'."
        )
    if mean_suffices and not family.log_base:
        return Mean
    if isinstance(family, Gamma):
        return Positive
    if family.quadratic and response.trials is None:
        return Normal
    if family.dispersed or family.robust:
        other = "negative-binomial" if response.trials is None else "beta-binomial"
        raise SpecificationError(
            f"The outcome is not linear in {name!r}, so the effects need its whole distribution, "
            f"which a {family.name} model does not state. Use family={other!r}."
        )
    return Counts
