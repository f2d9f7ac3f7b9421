"""A linear mixed model's profiled likelihood, as in lme4, where L is relative to the residual SD.

statsmodels' MixedLM loops over the groups in Python, which takes minutes for a thousand of them
when a variance is near zero, and there it can report convergence on a wrong intercept.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from glmreport.design import Array
from glmreport.design.groups import cells
from glmreport.errors import FitError
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.optimize import Optimum, Point, maximize, polished
from glmreport.estimators.mixed.starts import candidates, weak_blocks
from glmreport.estimators.mixed.structure import Cholesky, Structure, add_up, components
from glmreport.estimators.scaling import orthonormal


@dataclass(frozen=True)
class Profile(Point):
    """`upper` is R, with R'R = [X y]'V⁻¹[X y], where the covariance of y is σ²V."""

    problem: "LinearProblem"
    upper: Array

    largest_sd = 1e5

    def moved_to(self, params: Array) -> "Profile":
        return self.problem.at(params)

    @property
    def sigma(self) -> float:
        return float(self.upper[-1, -1] / np.sqrt(self.problem.df))

    @property
    def beta(self) -> Array:
        own = np.linalg.solve(self.upper[:-1, :-1], self.upper[:-1, -1])
        return np.asarray(self.problem.to_beta @ (self.problem.least_squares + own))

    @property
    def root(self) -> Array:
        """Of the covariance of the coefficients of the orthonormal columns."""
        return self.sigma * np.linalg.inv(self.upper[:-1, :-1])


class LinearProblem:
    """The rows that share all their groups are replaced by as few as they have random effects."""

    def __init__(self, likelihood: Likelihood, layout: Layout, reml: bool) -> None:
        rows, y = likelihood.rows, likelihood.response.y
        self.layout, self.reml, self.to_beta = layout, reml, orthonormal(rows.matrices[0])
        fixed, y = (
            self.to_beta.T @ rows.matrices[0].T,
            y - (0 if rows.offset is None else rows.offset),
        )
        self.least_squares = fixed @ y / len(y)
        self.residuals, self.df = y - self.least_squares @ fixed, len(y) - reml * len(fixed)
        both = np.vstack([fixed, self.residuals])
        codes, Z, both, self._within = _compressed(layout.codes, layout.Z, both)
        component = components(codes)
        order = np.lexsort((codes[0], component))
        self._structure = Structure([own[order] for own in codes], layout.widths, component[order])
        self._Z, self._both = Z.take(order, axis=1), both.take(order, axis=1)
        # How much each column of R counts in the likelihood: X's only if it is restricted.
        self._counts = np.append(np.full(len(fixed), float(reml)), self.df)
        # The restricted likelihood depends on the units of the fixed effects.
        self._constant = reml * np.linalg.slogdet(self.to_beta)[1]
        self._constant -= self.df / 2 * (1 + np.log(2 * np.pi / self.df))

    def at(self, params: Array) -> Profile:
        structure, layout, both = self._structure, self.layout, self._both
        loadings = layout.factor(params).T @ self._Z
        curvature = Cholesky(structure, loadings[None], loadings[None])
        # Each column is regressed on the random effects, so that R comes from sums of squares.
        effects = curvature.solve(structure.scatter(both[:, None] * loadings))
        by_row = structure.gather(effects)
        left = both - np.einsum("cjn,jn->cn", by_row, loadings)
        upper = np.linalg.cholesky(self._within + left @ left.T + effects @ effects.T).T
        inverse, sizes = np.linalg.inv(upper), self._counts * np.log(np.diag(upper))
        by_loading = np.einsum("cjn,cn->jn", by_row, (inverse * self._counts) @ inverse.T @ left)
        by_loading -= np.einsum("jkn,kn->jn", curvature.by_row, loadings)
        loglik = float(self._constant - curvature.half_log_det - sizes.sum())
        gradient, rounding = (self._Z @ by_loading.T)[layout.entries], np.abs(sizes).sum() + self.df
        return Profile(layout, params, loglik, gradient, 1e-13 * rounding, self, upper)

    def starting_values(self) -> tuple[Array, Array]:
        """Entries and axes, from a few rounds of fitting each effect to what the others leave."""
        layout, left, codes = self.layout, self.residuals, self.layout.effect_codes
        sizes = [np.bincount(own, z * z) for own, z in zip(codes, layout.Z, strict=True)]
        variances, effects = np.ones(len(codes)), [np.zeros_like(size) for size in sizes]
        used, squares = np.zeros(len(codes)), np.zeros(len(codes))
        for _ in range(3):
            for j in reversed(range(len(codes))):
                shrunk = 1 / (sizes[j] + 1 / variances[j])
                new = (np.bincount(codes[j], layout.Z[j] * left) + sizes[j] * effects[j]) * shrunk
                left, effects[j] = left - layout.Z[j] * (new - effects[j])[codes[j]], new
                used[j], squares[j] = sizes[j] @ shrunk, new @ new
            scale = left @ left / max(len(left) - used.sum(), len(left) / 10)
            variances = np.clip(squares / used / scale, 0.01, 1e4)
        sds = np.sqrt(variances)
        return np.diag(sds)[layout.entries], np.diag(layout.information(sds, np.ones(1)) ** -0.5)


def search(problem: LinearProblem) -> Optimum[Profile]:
    params, axes = problem.starting_values()
    try:
        best = maximize(problem.at(params), axes)
        for candidate in candidates(best.point, weak_blocks(best), axes):
            if (other := maximize(candidate, axes)).point.loglik > best.point.loglik + 1e-4:
                best = other
        if best.converged:
            return replace(best, point=problem.at(polished(best.point, best.axes).params))
    except np.linalg.LinAlgError:
        pass
    raise FitError(
        "The linear mixed model did not converge. Check that the outcome varies within groups, "
        "and simplify the random effects."
    )


def _compressed(
    codes: list[Array], Z: Array, both: Array
) -> tuple[list[Array], Array, Array, Array]:
    """Rows with the same cross products in each cell, and the cross product that they leave."""
    cell = reduce(cells, codes)
    count = int(cell.max()) + 1
    if count * len(Z) > len(cell) / 2:
        return codes, Z, both, np.zeros((len(both),) * 2)
    gram, cross = (np.array([add_up(cell, z * other, count) for z in Z]) for other in (Z, both))
    sizes, axes = np.linalg.eigh(gram.T)
    roots = np.sqrt(np.where(sizes > 1e-13 * sizes[:, -1:], sizes, 0))
    along = np.einsum("gjk,jcg->cgk", axes, cross) / np.where(roots > 0, roots, np.inf)
    fitted = np.einsum("gjk,cgk->jcg", axes, along / np.where(roots > 0, roots, np.inf))
    left = both - sum(z * own.take(cell, axis=1) for z, own in zip(Z, fitted, strict=True))
    member = np.empty(count, dtype=int)
    member[cell] = np.arange(len(cell))
    rows = np.einsum("gjk,gk->jgk", axes, roots).reshape(len(Z), -1)
    return (
        [own[member].repeat(len(Z)) for own in codes],
        rows,
        along.reshape(len(both), -1),
        left @ left.T,
    )
