"""Estimates that are known to be a maximum of the likelihood."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.response import Response
from glmreport.errors import FitError
from glmreport.estimators.failure import why_no_maximum
from glmreport.estimators.likelihood import Likelihood, Objective
from glmreport.estimators.newton import maximize
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.family import Family

NEGLIGIBLE_GAIN = 0.005  # in log likelihood, which is a tenth of a standard error
REML, ML = "restricted maximum likelihood", "maximum likelihood"


@dataclass(frozen=True)
class Grouping:
    """The groups of a multilevel model, and how it was estimated.

    For each random term, `codes` numbers the rows' groups in order of appearance, and `at_boundary`
    says whether its covariance is singular. For a linear model, `changes` has the derivative of the
    coefficients' covariance along each of the root's other axes, in the root's coordinates.
    """

    codes: tuple[Array, ...]
    at_boundary: tuple[bool, ...]
    rule: str
    points: int | None = None
    changes: Array | None = None

    @property
    def singular(self) -> bool:
        return any(self.at_boundary)

    @property
    def restricted(self) -> bool:
        return self.rule == REML

    @property
    def outermost(self) -> Array:
        """The codes of the term with the fewest groups."""
        return min(self.codes, key=np.max)


@dataclass(frozen=True)
class Equations:
    """What a GEE solves in place of the likelihood's score, along the axes of the fit's root.

    Each cluster has an estimating function and its slope, under the working `correlation`.
    """

    functions: Array
    slopes: Array
    correlation: str


@dataclass(frozen=True, eq=False)
class Fit:
    """`root` is a square root of the model-based covariance of `params`."""

    likelihood: Likelihood
    params: Array
    root: Array
    dispersion: float = 1.0
    grouping: Grouping | None = None
    known_loglik: float | None = None
    equations: Equations | None = None

    @property
    def family(self) -> Family:
        return self.likelihood.family

    @property
    def residual_df(self) -> int:
        return self.likelihood.n - len(self.params)

    @cached_property
    def etas(self) -> list[Array]:
        """The family's indices on the fitted rows."""
        return [index.at(self.params) for index in self.family.indices(self.likelihood.rows)]

    @cached_property
    def pearson(self) -> float:
        own = self.likelihood
        return pearson_statistic(self.family, own.response, self.etas, own.weights)

    @cached_property
    def loglik(self) -> float:
        if self.known_loglik is not None:
            return self.known_loglik
        if self.likelihood.weights is not None:
            return np.nan
        etas = [index.at(self.params) for index in self.likelihood.indices]
        return self.family.total_loglik(self.likelihood.response, etas, self.dispersion)


def pearson_statistic(
    family: Family, response: Response, etas: list[Array], weights: Array | None = None
) -> float:
    squares = pearson_squares(family, response, etas)
    return float(np.nansum(squares if weights is None else weights * squares))


def pearson_squares(family: Family, response: Response, etas: list[Array]) -> Array:
    with np.errstate(all="ignore"):  # a row that is foretold with certainty gives 0 / 0
        # A linear model of log y has geometric means, but residuals on the log scale.
        mean = etas[0] if family.quadratic else family.means(etas)[0]
        return np.asarray(
            (response.y - response.size * mean) ** 2 / family.variance(response, etas)
        )


def estimate(likelihood: Likelihood, design: Design) -> Fit:
    """Maximize the likelihood, or say why it has no maximum."""
    if (fitted := maximum(likelihood)) is None:
        raise why_no_maximum(likelihood, design)
    return fitted


def maximum(likelihood: Likelihood) -> Fit | None:
    with one_blas_thread(), np.errstate(all="ignore"):
        weights = (np.ones(likelihood.n) if likelihood.weights is None else likelihood.weights)[
            None
        ]
        objective, start = Objective(likelihood), likelihood.start()
        (point,), (converged,) = maximize(objective, start, weights)
        if not converged:
            start, likelihood = likelihood.basis @ start, replace(likelihood, downweighted=True)
            if likelihood.row_weights.min() == 1:
                return None
            # Far-out rows count for little until the others have shown where they belong.
            objective, start = Objective(likelihood), np.linalg.solve(likelihood.basis, start)
            (point,), _ = maximize(objective, start, weights * likelihood.row_weights**2)
            (point,), (converged,) = maximize(objective, point, weights)
        if not converged:
            return None
        information = objective.derivatives(point[None], weights)[1][0]
        return _finish(likelihood, likelihood.basis @ point, information)


def adopt(likelihood: Likelihood, design: Design, params: Array, exact: bool = True) -> Fit:
    """Take another program's estimates as they are, after checking that they are the maximum.

    Estimates that are not `exact` solve other equations, so it is only checked that one exists.
    """
    with one_blas_thread(), np.errstate(all="ignore"):
        objective, ones = Objective(likelihood), np.ones((1, likelihood.n))
        point = np.linalg.solve(likelihood.basis, params)
        (score,), (information,) = objective.derivatives(point[None], ones)
        finite = np.isfinite(information).all()
        if finite and np.linalg.eigvalsh(information)[0] > 1e-7 * likelihood.n:
            fitted = _finish(likelihood, params, information)
            step = np.linalg.solve(information, score)
            small = np.abs(step).max() < 1e-6 * np.abs(point).max()
            if small and step @ score / fitted.dispersion < NEGLIGIBLE_GAIN:
                return fitted
        # A mixture can have several maxima, so the one nearest to these estimates is looked for.
        (best,), (near,) = maximize(objective, point, ones)
        if not near:
            own = estimate(likelihood, design)
            likelihood, objective = own.likelihood, Objective(own.likelihood)
            point, best = (np.linalg.solve(likelihood.basis, at) for at in (params, own.params))
            information = objective.derivatives(point[None], ones)[1][0]
        theirs, most = objective.loglik(np.array([point, best]), ones.repeat(2, axis=0))
        if np.isfinite(information).all():
            fitted = _finish(likelihood, params, information)
            if not exact or (most - theirs) / fitted.dispersion < NEGLIGIBLE_GAIN:
                return fitted
    raise short_of_maximum(most - theirs)


def short_of_maximum(gap: float) -> FitError:
    state = f"{gap:,.3f} below the maximum" if np.isfinite(gap) else "undefined"
    return FitError(
        f"This statsmodels result did not converge: its log likelihood is {state}, so its "
        "estimates are wrong. Fit the model with glmreport.fit, or again in statsmodels with "
        "predictors of similar size, another method and a larger maxiter."
    )


def _finish(likelihood: Likelihood, params: Array, information: Array) -> Fit:
    dispersion, family = 1.0, likelihood.family
    if family.dispersed:
        etas = [index.at(params) for index in family.indices(likelihood.rows)]
        left = likelihood.n - len(params)
        pearson = pearson_statistic(family, likelihood.response, etas, likelihood.weights)
        dispersion = pearson / left if left else 0
        y = likelihood.response.y
        rounding = 1e-24 * np.var(y) + 1e-29 * np.mean(y * y) if family.quadratic else 1e-24
        if dispersion <= rounding:
            raise FitError(
                f"The model reproduces {likelihood.response.name!r} exactly, which leaves nothing "
                "from which to estimate its uncertainty. Drop a term or add rows."
            )
    scale = np.sqrt(np.abs(np.diag(information)))
    sizes, axes = np.linalg.eigh(information / np.outer(scale, scale))
    # The symmetric root is unique, so simulated draws do not depend on the predictors' units.
    root = likelihood.basis @ ((axes / np.sqrt(np.abs(sizes))) @ axes.T / scale[:, None])
    return Fit(likelihood, params, root * np.sqrt(dispersion), dispersion)
