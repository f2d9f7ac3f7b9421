"""One regression in every chain, and draws from the normal approximation to its posterior."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Derivatives, Family
from glmreport.imputation.random_effects import RandomEffect
from glmreport.imputation.state import UNCHANGED, Block, Changes

_FIRST_STEPS, _LATER_STEPS, _MOST_HALVINGS = 25, 3, 12
_SMALL_STEP = 1.0  # in the linear predictor of any row
_IMPOSSIBLE = -1e4  # the log likelihood of a row that is outside the model


class Regression:
    """`predictors` lists the columns of each linear predictor. The family's own parameters follow.

    `prior` is the precision of a normal prior around 0 on the coefficients, which gives them
    finite values under perfect prediction.
    """

    def __init__(
        self,
        family: Family,
        predictors: Sequence[Array],
        prior: Array,
        start: Array,
        offset: int | None = None,
        effects: Sequence[RandomEffect] = (),
    ) -> None:
        self.family, self.predictors, self.offset = family, predictors, offset
        self.effects = effects
        ends = np.cumsum([0, *map(len, predictors)]).tolist()
        self.positions, self.count = [slice(*pair) for pair in pairwise(ends)], ends[-1]
        self.prior = np.pad(prior, (0, family.auxiliary))
        self.mode, self.params = start, start.copy()
        self.variances = np.zeros_like(start)
        self.dispersion = np.ones((len(start), 1))

    def _coefficients(self, params: Array, block: Block) -> Array:
        full = np.zeros(
            (len(params), len(self.predictors), block.matrix.shape[1]), block.matrix.dtype
        )
        for index, columns in enumerate(self.predictors):
            full[:, index, columns] = params[:, self.positions[index]]
        if self.offset is not None:
            full[:, 0, self.offset] = 1
        return full

    def linear(self, block: Block, changes: Changes = UNCHANGED, params: Any = None) -> list[Array]:
        """The linear predictors, at the drawn parameters unless others are given."""
        full = self._coefficients(self.params if params is None else params, block)
        slopes = {place: list(full[:, :, place].T[..., None].astype(float)) for place in changes}
        full[:, :, list(changes)] = 0
        linear = list((full @ block.matrix).swapaxes(0, 1))
        for effect in self.effects:
            own, index, place = effect.at(block.rows), effect.index, effect.column
            if place in changes:
                slopes[place][index] = slopes[place][index] + own
            else:
                linear[index] += own * block.matrix[:, place] if place else own
        for place, values in changes.items():
            for index, slope in enumerate(slopes[place]):
                if slope.any():
                    linear[index] = linear[index] + slope * values
        return linear

    def _shifts(self, block: Block, linear: list[Array]) -> list[tuple[RandomEffect, Array]]:
        """How far each cluster's mean predictor is from where it was, for its random intercepts."""
        own = [e for e in self.effects if e.grouping == block.grouping and not e.column]
        before = self.linear(block) if own else []
        return [(e, block.totals(linear[e.index] - before[e.index]) / block.sizes) for e in own]

    def absorbed(self, block: Block, changes: Changes) -> tuple[list[Array], Any]:
        """The linear predictors after changes, and the log prior of intercepts that offset them.

        A large cluster's rows pin down the sum of its intercept and its own variables' effects. So
        such a variable can move only if the intercept moves the other way.
        """
        linear, prior = self.linear(block, changes), 0.0
        for effect, shift in self._shifts(block, linear):
            linear[effect.index] = linear[effect.index] - block.spread(shift)
            prior -= (effect.at(block.rows[block.starts]) - shift) ** 2 / (2 * effect.variance)
        return linear, prior

    def absorb(self, block: Block, changes: Changes) -> None:
        for effect, shift in self._shifts(block, self.linear(block, changes)):
            effect.values[:, effect.clusters[block.rows[block.starts]]] -= shift

    def etas(self, linear: list[Array], y: Array, params: Any = None) -> list[Array]:
        """The indices of the family's likelihood."""
        own = (self.params if params is None else params)[:, self.count :]
        if not self.family.has_thresholds:
            return [*linear, *own.T[..., None]]
        cuts, chains = np.pad(own, ((0, 0), (1, 1))), np.arange(len(own))[:, None]
        return [cuts[chains, y.astype(int) + above] - linear[0] for above in (1, 0)]

    def loglik(self, response: Response, linear: list[Array], params: Any = None) -> Array:
        return self.family.loglik(response, self.etas(linear, response.y, params))

    def _derivatives(self, response: Response, etas: list[Array]) -> Derivatives:
        if not self.family.overdispersed:
            scores, pairs = self.family.derivatives(response, etas)
        else:  # these families share work between rows, and so take one outcome at a time
            same = all(
                np.all(own == own[0]) for own in (response.y, response.trials) if own is not None
            )
            each = [
                self.family.derivatives(response.take(first), [e[own].astype(float) for e in etas])
                for first, own in enumerate([...] if same else np.arange(len(self.mode))[:, None])
            ]
            scores = [np.vstack(own) for own in zip(*(own for own, _ in each), strict=True)]
            pairs = {pair: np.vstack([own[pair] for _, own in each]) for pair in each[0][1]}
        return list(map(_finite, scores)), {pair: _finite(own) for pair, own in pairs.items()}

    def _designs(self, block: Block, y: Array) -> list[tuple[Array, slice]]:
        """For each index of the likelihood, its matrix and the parameters that it takes."""
        matrices = {id(columns): block.matrix.take(columns, axis=1) for columns in self.predictors}
        designs = [matrices[id(columns)] for columns in self.predictors]
        own = np.arange(self.family.auxiliary)
        if self.family.has_thresholds:
            cuts = (y[:, None] - below == own[:, None] for below in (0, 1))
            return [(np.concatenate([-designs[0], cut], axis=1), slice(None)) for cut in cuts]
        constants = [(block.matrix[:, :1], slice(at, at + 1)) for at in self.count + own]
        return [*zip(designs, self.positions, strict=True), *constants]

    def _newton(self, block: Block, response: Response, linear: list[Array]) -> tuple[Array, Array]:
        """The score and the information at the mode, with the prior's."""
        score, information = -self.mode @ self.prior, np.tile(self.prior, (len(self.mode), 1, 1))
        if self.family.quadratic:
            (columns,), residuals = self.predictors, block.weighted(response.y - linear[0])
            score += (block.matrix @ residuals[..., None])[:, columns, 0]
            return score, information + block.gram[:, columns[:, None], columns]
        designs = self._designs(block, response.y)
        scores, pairs = self._derivatives(response, self.etas(linear, response.y, self.mode))
        for (matrix, places), own in zip(designs, scores, strict=True):
            score[:, places] += (matrix @ block.weighted(own)[..., None])[..., 0]
        for (first, second), own in pairs.items():
            (left, down), (right, across) = designs[first], designs[second]
            cross = (left * block.weighted(own)[:, None]) @ right.mT
            information[:, down, across] += cross
            if first != second:
                information[:, across, down] += cross.mT
        if self.family.overdispersed:  # near τ = 0 the likelihood is flat, but not for far
            information[:, -1, -1] = np.maximum(information[:, -1, -1], block.weights.sum() ** 0.5)
        return score, information

    def _posterior(self, block: Block, response: Response, params: Array) -> Array:
        linear = [own.astype(float) for own in self.linear(block, params=params)]
        loglik = self.loglik(response, linear, params)
        penalty = np.sum(params @ self.prior * params, axis=1) / 2
        return _finite(loglik, _IMPOSSIBLE) @ block.weights - penalty

    def _maximize(self, block: Block, response: Response) -> tuple[list[Array], Array]:
        """The data change little between iterations, so one step from the last mode often does.

        Gives the linear predictors at the mode, and a root of the covariance.
        """
        if self.family.overdispersed:  # τ = 0 is stationary
            self.mode[:, -1] = np.maximum(np.abs(self.mode[:, -1]), 0.05)
        linear = self.linear(block, params=self.mode)
        simple = not (self.family.side or self.family.auxiliary or self.family.parts > 1)
        for _ in range(_LATER_STEPS if self.variances.any() else _FIRST_STEPS):
            score, information = self._newton(block, response, linear)
            root = _inverse_root(information)
            scaled = score[:, None] @ root
            step = (scaled @ root.mT)[:, 0]
            before, linear = linear, self.linear(block, params=self.mode + step)
            if self.family.quadratic or (simple and _near(before, linear)):
                self.mode = self.mode + step
                break
            reached = self._posterior(block, response, self.mode)
            for _ in range(_MOST_HALVINGS):
                lost = self._posterior(block, response, self.mode + step) < reached - 1e-2
                if not lost.any():
                    break
                step[lost] /= 2
            self.mode = self.mode + step
            linear = self.linear(block, params=self.mode)
            # Within a few standard errors, the step has all but reached the maximum.
            if np.max(np.sum(step * score, axis=1)) < 4 * step.shape[1] and _near(before, linear):
                break
        return linear, root

    def update(self, block: Block, response: Response, generator: np.random.Generator) -> None:
        """Draw the parameters, and then the random effects, given the completed data."""
        linear, root = self._maximize(block, response)
        if self.family.dispersed:
            self.dispersion = self._dispersion(block, response, linear, generator)
        noise = root @ generator.standard_normal((*self.mode.shape, 1))
        self.params = self.mode + np.sqrt(self.dispersion) * noise[..., 0]
        self.variances = self.dispersion * np.sum(root * root, axis=2)
        self.params[:, self.count :].sort(axis=1)  # thresholds may have crossed
        for effect in self.effects:
            self._update_effect(effect, block, response, generator)

    def _dispersion(
        self, block: Block, response: Response, linear: list[Array], generator: np.random.Generator
    ) -> Array:
        if self.family.quadratic:
            squares = (response.y - linear[0]) ** 2
        else:
            residuals = response.y - self.family.means(linear)[0]
            squares = _finite(residuals**2 / self.family.variance(response, linear))
        rows = block.weights.sum()
        chance = generator.chisquare(max(rows - self.count, rows / 2), len(self.mode))
        return np.maximum(squares @ block.weights / chance, 1e-200)[:, None]

    def _update_effect(
        self, effect: RandomEffect, block: Block, response: Response, generator: np.random.Generator
    ) -> None:
        linear = [own.astype(float) for own in self.linear(block)]
        design = block.matrix[:, effect.column]

        def terms(shift: Any) -> list[Array]:
            """Each row's log likelihood, score and information, after a shift of its effect."""
            moved = [*linear]
            moved[effect.index] = moved[effect.index] + shift * design
            etas = self.etas(moved, response.y)
            scores, pairs = self._derivatives(response, etas)
            score, information = scores[effect.index], pairs[effect.index, effect.index]
            if self.family.has_thresholds:
                score, information = -score - scores[1], information + 2 * pairs[0, 1] + pairs[1, 1]
            loglik = _finite(self.family.loglik(response, etas), _IMPOSSIBLE)
            own = loglik, score * design, information * design**2
            return [values / self.dispersion for values in own]

        effect.update(terms, self.family.quadratic, generator)
        own = self.predictors[effect.index]
        if (shared := np.isin(own, effect.shared)).any():
            moved = effect.centre(block.matrix, own[shared], generator)
            for params in (self.params, self.mode):
                params[:, self.positions[effect.index]][:, shared] += moved


def _near(before: list[Array], after: list[Array]) -> bool:
    return all(np.abs(a - b).max() < _SMALL_STEP for a, b in zip(after, before, strict=True))


def _finite(values: Array, otherwise: float = 0) -> Array:
    return values if np.isfinite(values.sum()) else np.where(np.isfinite(values), values, otherwise)


def _inverse_root(information: Array) -> Array:
    """Where the likelihood is not concave, absolute eigenvalues still give a step that gains."""
    try:
        return np.linalg.inv(np.linalg.cholesky(information)).mT
    except np.linalg.LinAlgError:
        sizes, axes = np.linalg.eigh(information)
        return axes / np.sqrt(np.maximum(np.abs(sizes), 1e-7))[:, None]
