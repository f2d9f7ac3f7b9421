"""What is computed from a finished fit: the groups' own effects, and refits to new outcomes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glmreport.design import Array
from glmreport.estimators.fit import Fit
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.likelihood import evaluate
from glmreport.estimators.mixed.linear import LinearProblem
from glmreport.estimators.mixed.modes import find_mode
from glmreport.estimators.mixed.optimize import P, bfgs, polished
from glmreport.estimators.mixed.problem import Problem, single_level
from glmreport.estimators.mixed.rules import TRAPEZOID, gauss_hermite, trapezoid
from glmreport.families.multilevel import Multilevel

_OFF_ZERO = 0.1  # where a refit starts an SD that was 0, since it is stationary there


class GroupEffects(NamedTuple):
    """One term's conditional modes and SDs, (groups, effects), in the units of its columns."""

    modes: Array
    sds: Array


class _Coordinates:
    """A fit in the coordinates of its estimator."""

    def __init__(self, fitted: Fit) -> None:
        assert fitted.grouping is not None and isinstance(fitted.family, Multilevel)
        self.fitted, self.family, self.grouping = fitted, fitted.family, fitted.grouping
        self.layout = Layout(fitted.likelihood, fitted.grouping.codes)
        self.problem = Problem(single_level(fitted.likelihood), self.layout)
        self.sigma, self.basis = np.sqrt(fitted.dispersion), self.problem.likelihood.basis
        self.params = self.standardized(fitted.params)

    def standardized(self, params: Array) -> Array:
        count = len(self.basis)
        entries = self.layout.standardized(params[count : count + self.layout.size] / self.sigma)
        return np.append(np.linalg.solve(self.basis, params[:count]), entries)


def group_effects(fitted: Fit) -> list[GroupEffects]:
    """The modes of the random effects given the data, and their SDs by the curvature there."""
    own = _Coordinates(fitted)
    layout, factor = own.layout, own.layout.factor(own.params)
    to_user = np.zeros_like(factor)
    for block, (term, columns, _) in zip(layout.blocks, own.family.sets, strict=True):
        turn = np.array(own.family.terms[term].transform)[columns, columns] @ block.transform
        to_user[block.effects] = turn @ factor[block.effects]
    modes, variances = np.empty((2, *layout.Z.shape))
    with np.errstate(all="ignore"):
        for piece, zero in zip(own.problem.pieces, own.problem.zeros(), strict=True):
            fixed, loadings = piece.predictors(own.params, factor)
            if own.family.conditional.quadratic:  # in units of σ, which the search then suits
                residuals = (piece.tile.response.y - fixed[0]) / own.sigma
                response = replace(piece.tile.response, y=residuals)
                piece, fixed = (
                    replace(piece, tile=replace(piece.tile, response=response)),
                    [0 * residuals],
                )
            mode = find_mode(piece, fixed, loadings, zero)
            modes[:, piece.tile.rows] = to_user @ mode.by_row
            variances[:, piece.tile.rows] = np.einsum(
                "ij,jkn,ik->in", to_user, mode.curvature.by_row, to_user
            )
    found = []
    for term, codes in enumerate(own.grouping.codes):
        effects = layout.effects(b for b in layout.blocks if b.term == term)
        cells = np.ix_(effects, np.unique(codes, return_index=True)[1])
        found.append(
            GroupEffects(own.sigma * modes[cells].T, own.sigma * np.sqrt(variances[cells]).T)
        )
    return found


class Refitter(_Coordinates):
    """The parametric bootstrap: new effects for every group, new outcomes, and their estimates."""

    def __init__(self, fitted: Fit) -> None:
        super().__init__(fitted)
        layout, own = self.layout, self.family.conditional
        spreads = len(self.basis) + np.flatnonzero(np.equal(*layout.entries))
        spreads = np.append(spreads, np.array([len(self.basis) - 1] * own.overdispersed, dtype=int))
        self._start = self.params.copy()
        self._start[spreads[np.abs(self.params[spreads]) < _OFF_ZERO / 10]] = _OFF_ZERO
        # What the fit held at 0 has no axis, and is given a short one.
        moves = [
            self.standardized(fitted.params + 1e-4 * axis) - self.params for axis in fitted.root.T
        ]
        covariance = np.transpose(moves) @ np.array(moves) / 1e-8
        covariance += np.diag(np.where(np.diag(covariance) < 1e-14, _OFF_ZERO**2, 0))
        self._covariance = covariance + 1e-6 * np.diag(np.diag(covariance))

    def __call__(self, generator: np.random.Generator) -> Array:
        """NaN where there are no estimates."""
        likelihood = self.problem.likelihood
        likelihood = replace(
            likelihood, response=replace(likelihood.response, y=self._draw(generator))
        )
        try:
            with np.errstate(all="ignore"):
                if self.family.conditional.quadratic:
                    problem = LinearProblem(likelihood, self.layout, self.grouping.restricted)
                    top = problem.at(self._search(problem.at(self._start[-self.layout.size :])))
                    return np.append(top.beta, top.sigma * np.append(self._entries(top.params), 1))
                vars(likelihood)["basis"] = self.basis
                other = Problem(likelihood, self.layout, self.problem)
                make = trapezoid if self.grouping.rule == TRAPEZOID else gauss_hermite
                rule = make(other, self.grouping.points or 1, self._start, other.zeros())
                params = self._search(evaluate(other, rule, self._start, other.zeros()))
                return np.append(self.basis @ params[: len(self.basis)], self._entries(params))
        except np.linalg.LinAlgError:
            return np.full_like(self.fitted.params, np.nan)

    def _draw(self, generator: np.random.Generator) -> Array:
        layout, likelihood = self.layout, self.problem.likelihood
        each = zip(layout.widths, layout.counts, layout.codes, strict=True)
        u = np.vstack([generator.standard_normal((q, count))[:, codes] for q, count, codes in each])
        shifts, etas = (
            layout.Z * (self.sigma * layout.factor(self.params) @ u),
            self.family.split(self.fitted.etas)[0],
        )
        for part in np.unique(layout.parts):
            etas[part] = etas[part] + shifts[layout.parts == part].sum(axis=0)
        if likelihood.family.quadratic:
            return generator.normal(etas[0], self.sigma)
        return likelihood.family.draw(generator, likelihood.response, etas).astype(float)

    def _search(self, point: P) -> Array:
        count = len(point.params)
        found = bfgs(point, np.linalg.cholesky(self._covariance[-count:, -count:]), 0.02, 60)
        if not found.converged:
            raise np.linalg.LinAlgError
        return polished(found.point, found.axes).params

    def _entries(self, params: Array) -> Array:
        return self.layout.restored(params, [block.width for block in self.layout.blocks])[0]
