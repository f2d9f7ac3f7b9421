"""Covariances of the estimates, in the coordinates in which the model's own is the identity."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.fit import Fit
from glmreport.estimators.likelihood import Objective, Tile
from glmreport.estimators.newton import maximize
from glmreport.estimators.scaling import square_root
from glmreport.results.estimates import INFLUENTIAL_ROWS

#: The kinds that are the information's inverse times a number.
MODEL_BASED = ("model", "fixed scale", "deviance scale")
SANDWICHES = ("HC0", "HC1", "HC2", "HC3")

_MOST_JACKKNIFE_CELLS = 20_000_000
_SLIGHT_LEVERAGE = 0.01  # below which it hardly matters in which directions a row has it
_HIGH_LEVERAGE = 0.5  # above which one step can overshoot several times

#: Gives a row's `_refitted_step`.
_Refit = Callable[[Any], Array | None]
_CELLS = 1_000_000  # numbers in one working array


@dataclass(frozen=True)
class Covariance:
    """The covariance is R S S′ R′, for the fit's root R and this `spread` S.

    `shares` gives the part of each quantity's variance that each row or cluster carries, from the
    quantities' gradients; Satterthwaite's degrees of freedom follow from it. A multilevel model
    has `axis_dfs` instead, for each column of S, and a linear one its grouping's `changes` too.

    `scale` is a dispersion that the user fixed, and `corrected` marks a covariance that stands in
    for a wrapped result's because that one is wrong. `failed` counts replicates without estimates.
    """

    kind: str
    spread: Array
    df: float = np.inf
    shares: Callable[[Array], Array] | None = None
    scale: float | None = None
    corrected: bool = False
    failed: int = 0
    axis_dfs: Array | None = None
    changes: Array | None = None

    def degrees_of_freedom(self, gradients: Array) -> Array:
        if self.axis_dfs is not None:  # the fewest of any axis that plays a part
            along = np.abs(gradients @ self.spread)
            involved = along > 1e-6 * along.max(axis=1, keepdims=True)
            fewest = np.where(involved, self.axis_dfs, np.inf).min(axis=1)
            if self.changes is None:
                return np.asarray(fewest)
            own = gradients[:, : self.changes.shape[-1]]
            spread = np.sum(np.sum(own @ self.changes * own, axis=-1) ** 2, axis=0)
            with np.errstate(invalid="ignore", divide="ignore"):
                return np.asarray(np.fmin(fewest, 2 * np.sum(gradients**2, axis=1) ** 2 / spread))
        if self.shares is None:
            return np.full(len(gradients), self.df)
        total = np.sum(gradients**2, axis=1) ** 2
        pieces = np.array_split(gradients, 1 + len(gradients) // 64)  # to bound the memory
        squares = np.concatenate([np.sum(self.shares(piece) ** 2, axis=0) for piece in pieces])
        effective = total / (squares + 1e-300)
        return np.clip(effective - 1, min(2, self.df), self.df)


def model_based(fitted: Fit) -> Covariance:
    df = fitted.residual_df if fitted.family.dispersed else np.inf
    return Covariance("model", np.eye(len(fitted.params)), df)


def scaled_if_overdispersed(fitted: Fit) -> Covariance:
    """The model's own covariance, widened if Pearson's test rejects its variance."""
    df = fitted.residual_df
    if fitted.family.dispersed or df < 1 or chdtrc(df, fitted.pearson) >= 0.05:
        return model_based(fitted)
    return Covariance("scaled", np.eye(len(fitted.params)) * np.sqrt(fitted.pearson / df), df)


class _Terms:
    """Some rows' scores, (n, p), and their information as Σ hₖₗ zₖ zₗ′ over pairs of indices.

    Each z is a row of a design times its root. They are kept apart, since with many indices the
    products would each be as wide as all the parameters.
    """

    def __init__(self, fitted: Fit, tile: Tile) -> None:
        basis, count = fitted.likelihood.basis, len(tile.response.y)
        root = np.linalg.solve(basis, fitted.root)
        with np.errstate(all="ignore"):
            scores, pairs = tile.derivatives(np.linalg.solve(basis, fitted.params)[None])
        if (weights := fitted.likelihood.weights) is not None:
            scores = [score * weights[tile.rows] for score in scores]
            pairs = {pair: h * weights[tile.rows] for pair, h in pairs.items()}
        self.rows = tile.rows
        self.designs = [tile.design(place) for place in range(len(tile.indices))]
        self.roots = [root[index.positions] for index in tile.indices]
        wide = np.hstack([score.T * x for score, x in zip(scores, self.designs, strict=True)])
        self.scores = wide @ (np.vstack(self.roots) / fitted.dispersion)
        self._index_scores = np.vstack(scores).T / fitted.dispersion
        self.pairs = {
            pair: np.broadcast_to(h, (1, count))[0] * (len(set(pair)) / fitted.dispersion)
            for pair, h in pairs.items()
        }

    def leverage(self) -> Array:
        x, roots = self.designs, self.roots
        terms = (
            h * np.einsum("ji,ji->i", roots[m] @ roots[k].T @ x[k].T, x[m].T)
            for (k, m), h in self.pairs.items()
        )
        return np.asarray(sum(terms))

    @cached_property
    def _weights(self) -> Array:
        weights = np.zeros((len(self.scores), len(self.roots), len(self.roots)))
        for (k, m), h in self.pairs.items():
            weights[:, k, m] = h
        return weights

    def steps(self, leverage: Array, most: float, refit: _Refit) -> Array:
        """What each row adds to the estimates: its score's Newton step, without its information.

        With several indices, a row can nearly fix one parameter, such as a dispersion, and leave
        the others alone. So its step is lengthened in each direction by its leverage there.
        """
        steps = self.scores / (1 - leverage.clip(0, most))[:, None]
        some = np.flatnonzero(np.abs(leverage) > _SLIGHT_LEVERAGE)
        if len(self.roots) > 1 and len(some):
            z = np.stack([x[some] @ r for x, r in zip(self.designs, self.roots, strict=True)], 1)
            weights = self._weights[some]
            hat = (weights + weights.mT) / 2 @ z @ z.mT
            largest = np.linalg.eigvals(hat).real.max(axis=1).clip(most)[:, None, None]
            kept = np.eye(len(self.roots)) - hat * most / largest
            steps[some] = (z.mT @ np.linalg.solve(kept, self._index_scores[some, :, None]))[..., 0]
            for place in np.flatnonzero(leverage > _HIGH_LEVERAGE):
                exact = refit(self.rows.start + place)
                steps[place] = steps[place] if exact is None else exact
        return steps

    def shares(self, gradients: Array) -> Array:
        pieces = zip(self.designs, self.roots, strict=True)
        along = np.stack([design @ (root @ gradients.T) for design, root in pieces], axis=1)
        return np.einsum("nkg,nkg->ng", along, self._weights @ along)

    def information(self, rows: Array | slice) -> Array:
        x = [design[rows] for design in self.designs]
        right = [np.zeros_like(root) for root in self.roots]
        for (k, m), h in self.pairs.items():
            right[k] += (x[k].T * h[rows]) @ x[m] @ self.roots[m]
        half = np.vstack(self.roots).T @ np.vstack(right)
        return (half + half.T) / 2


def _refitted_step(fitted: Fit, row: int) -> Array | None:
    """None if the other rows have no estimates."""
    own = fitted.likelihood
    weights = np.ones(own.n) if own.weights is None else own.weights.astype(float)
    weights[row] = 0
    start = np.linalg.solve(own.basis, fitted.params)
    (point,), (converged,) = maximize(Objective(own), start, weights[None])
    return np.linalg.solve(fitted.root, fitted.params - own.basis @ point) if converged else None


def _all_terms(fitted: Fit) -> Iterator[_Terms]:
    length = min(8_192, _CELLS // len(fitted.params))
    return (_Terms(fitted, tile) for tile in fitted.likelihood.tiles(length))


def row_scores(fitted: Fit) -> Array:
    return np.vstack([terms.scores for terms in _all_terms(fitted)])


def total_information(fitted: Fit) -> Array:
    return np.sum([terms.information(slice(None)) for terms in _all_terms(fitted)], axis=0)


def expected_information(fitted: Fit) -> Array:
    """A GLM's information is linear in the outcome, so this is its value at the fitted means."""
    own = fitted.likelihood
    means = replace(own.response, y=own.response.size * fitted.family.means(fitted.etas)[0])
    return total_information(replace(fitted, likelihood=replace(own, response=means)))


def influence(fitted: Fit) -> tuple[Array, Array]:
    """Each row's leverage, and its Cook's distance for the coefficients by one Newton step."""
    leverages, distances = [], []
    count = fitted.family.blocks(fitted.likelihood.rows)[-1].positions.stop
    axes = np.linalg.qr(fitted.root[: count or None].T)[0]
    for terms in _all_terms(fitted):
        leverages.append(terms.leverage())
        steps = terms.steps(leverages[-1], 1 - 1e-6, partial(_refitted_step, fitted))
        steps = steps if axes.shape[1] == len(axes) else steps @ axes
        distances.append(np.einsum("ij,ij->i", steps, steps) / axes.shape[1])
    return np.concatenate(leverages), np.concatenate(distances)


def sandwich(fitted: Fit, kind: str) -> Covariance:
    """HC0 to HC3."""
    return Covariance(
        kind, _sandwich(fitted, kind, partial(_refitted_step, fitted))[0], model_based(fitted).df
    )


def _sandwich(fitted: Fit, kind: str, refit: _Refit) -> tuple[Array, Array]:
    if fitted.residual_df < 1:
        raise FitError("Robust standard errors need more rows than coefficients.")
    meat, leverages = np.zeros((len(fitted.params),) * 2), []
    for terms in _all_terms(fitted):
        leverages.append(terms.leverage())
        scores = terms.steps(leverages[-1], 0.99, refit) if kind == "HC3" else terms.scores
        if kind == "HC2":
            scores = scores / np.sqrt(1 - leverages[-1].clip(0, 0.99))[:, None]
        meat += scores.T @ scores
    factor = fitted.likelihood.n / fitted.residual_df if kind == "HC1" else 1
    return square_root(meat * factor), np.concatenate(leverages)


def jackknife(fitted: Fit) -> Covariance | None:
    """HC3 with Satterthwaite's degrees of freedom; None if one row alone fixes a coefficient."""
    refit = cache(partial(_refitted_step, fitted))
    spread, leverage = _sandwich(fitted, "HC3", refit)
    several = len(fitted.likelihood.indices) > 1  # whose leverages add up, and so can pass 1
    alone = np.flatnonzero(leverage > 1 - 1e-6)
    if any(not several or refit(row) is None for row in alone):
        return None
    count = min(len(leverage), INFLUENTIAL_ROWS)
    influential = _Terms(fitted, fitted.likelihood.tile(np.argpartition(leverage, -count)[-count:]))
    return Covariance("jackknife", spread, fitted.residual_df, influential.shares)


def _add_by_cluster(totals: Array, terms: _Terms, codes: Array) -> None:
    present, own = np.unique(codes[terms.rows], return_inverse=True)
    totals[present] += csr_array((np.ones(len(own)), (own, np.arange(len(own))))) @ terms.scores


def clustered(fitted: Fit, codes: Array) -> Covariance:
    """The cluster sandwich with the usual corrections, G/(G − 1) and (n − 1)/(n − p)."""
    scores = np.zeros((codes.max() + 1, len(fitted.params)))
    for terms in _all_terms(fitted):
        _add_by_cluster(scores, terms, codes)
    count = len(scores)
    factor = count / (count - 1) * (len(codes) - 1) / max(fitted.residual_df, 1)
    return Covariance("cluster", square_root(scores.T @ scores * factor), count - 1)


def by_cluster(fitted: Fit, codes: Array, count: int) -> tuple[Array, Array] | None:
    """Each cluster's score and information, unless there are too many to hold."""
    width = len(fitted.params)
    if count > 1_000 or count * width**2 > _MOST_JACKKNIFE_CELLS:
        return None
    scores, information = np.zeros((count, width)), np.zeros((count, width, width))
    for terms in _all_terms(fitted):
        _add_by_cluster(scores, terms, codes)
        order = np.argsort(own := codes[terms.rows], kind="stable")
        present, starts = np.unique(own[order], return_index=True)
        for cluster, rows in zip(present, np.split(order, starts[1:]), strict=True):
            information[cluster] += terms.information(rows)
    return scores, information


def steps_without(scores: Array, information: Array) -> Array:
    """The Newton step that each score makes, once that much of the information is lost."""
    steps, (count, width) = np.empty_like(scores), scores.shape
    for some in np.array_split(np.arange(count), 1 + information.size // _CELLS):
        inverse = np.linalg.pinv(np.eye(width) - information[some], rtol=1e-4, hermitian=True)
        steps[some] = np.einsum("gij,gj->gi", inverse, scores[some])
    return steps


def cluster_jackknife(fitted: Fit, codes: Array) -> Covariance:
    """The spread of one Newton step from the estimates when each cluster is left out (CR3)."""
    if (found := by_cluster(fitted, codes, count := int(codes.max()) + 1)) is None:
        return clustered(fitted, codes)
    steps, information = steps_without(*found), found[1]
    spread = square_root(steps.T @ steps * (count - 1) / count)

    def shares(gradients: Array) -> Array:
        return np.einsum("gik,ki->gk", information @ gradients.T, gradients)

    return Covariance("cluster jackknife", spread, count - 1, shares)
