"""Fit a model with random effects, by the estimator that suits its family."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.design.design import Design, Rows
from glmreport.design.formula import RandomTerm
from glmreport.design.response import Response
from glmreport.errors import SpecificationError
from glmreport.estimators.fit import ML, REML, Fit, Grouping, estimate
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.mixed import generalized, linear
from glmreport.estimators.mixed.groups import checked_layout
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.optimize import Optimum, on_boundary
from glmreport.estimators.mixed.problem import Problem, single_level
from glmreport.estimators.scaling import orthonormal, triangular
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.family import Family
from glmreport.families.multilevel import Effects, Multilevel, with_random_effects

_MOST_POINTS, _MOST_NODES = 200, 40_000


def multilevel_likelihood(
    family: Family, rows: Rows, response: Response, terms: Sequence[RandomTerm]
) -> Likelihood:
    """The last matrices of the rows are those of the `terms`."""
    effects = []
    for term, z in zip(terms, rows.matrices[family.parts :], strict=True):
        turn = orthonormal(z) if term.correlated else np.diag(np.mean(z * z, axis=0) ** -0.5)
        own = tuple(map(tuple, turn.tolist()))
        effects.append(Effects(term.factors, term.part, term.correlated, own))
    return Likelihood(with_random_effects(family, tuple(effects), response), rows, response)


def estimate_multilevel(likelihood: Likelihood, design: Design, points: int | None) -> Fit:
    """`points` is the number for each effect: 1 is the Laplace approximation, and None enough."""
    with one_blas_thread():
        layout, single = checked_layout(likelihood, design), single_level(likelihood)
        _check_points(layout, points)
        # Separation is the same with random effects as without, and is named there.
        start = estimate(replace(single, downweighted=False), design).params
        with np.errstate(all="ignore"):  # trial steps may overflow; the line search rejects them
            if single.family.quadratic:
                problem = linear.LinearProblem(likelihood, layout, reml=True)
                return linear_fit(likelihood, linear.search(problem))
            return _generalized_fit(likelihood, Problem(single, layout), points, start)


def _check_points(layout: Layout, points: int | None) -> None:
    if points is None or points == 1:
        return
    if not layout.separable:
        raise SpecificationError(
            "Quadrature needs one grouping factor, or one nested in a second. These factors get "
            "the Laplace approximation, so leave out quadrature."
        )
    most = min(_MOST_POINTS, int(_MOST_NODES ** (1 / len(layout.Z)) + 1e-9))
    if points > most:
        raise SpecificationError(
            f"With these random effects, the number of quadrature points must be from 1 to {most}, "
            f"not {points!r}. Leave it out to have it chosen for you."
        )


def _at_boundary(layout: Layout, ranks: list[int]) -> tuple[bool, ...]:
    short = {b.term for b, rank in zip(layout.blocks, ranks, strict=True) if rank < b.width}
    return tuple(term in short for term in range(len(layout.term_codes)))


def _generalized_fit(
    likelihood: Likelihood, problem: Problem, points: int | None, start: Array
) -> Fit:
    """Where a variance is 0 or a correlation ±1, columns of L are held at exactly 0."""
    optimum, layout = generalized.search(problem, points, start), problem.layout
    ranks, point = on_boundary(optimum.point)
    entries, jacobian = layout.restored(point.params, ranks)
    basis = problem.likelihood.basis
    params = np.append(basis @ point.params[: len(basis)], entries)
    # At the boundary, symmetry makes the held parameters uncorrelated with the rest, so dropping
    # their axes leaves the covariance of the smaller model.
    root = triangular(block_diag(basis, jacobian) @ optimum.axes)
    grouping = Grouping(
        layout.term_codes, _at_boundary(layout, ranks), point.rule.name, point.rule.points
    )
    family = likelihood.family
    if isinstance(family, Multilevel) and family.parts > 1:  # whose ICC is the count part's
        etas, sds = family.split([index.at(params) for index in family.indices(likelihood.rows)])
        mean = float(np.mean(np.exp(etas[0] + sds[0] ** 2 / 2)))
        likelihood = replace(likelihood, family=replace(family, mean=mean))
    return Fit(likelihood, params, root, 1.0, grouping, float(point.loglik))


def linear_fit(likelihood: Likelihood, optimum: Optimum[linear.Profile]) -> Fit:
    """Fixed effects and variances are taken as independent, which they are in expectation.

    The variances' axes are those of the profiled likelihood, along which σ follows its estimate,
    and one more for σ alone. Their covariance is then the inverse of the observed information.
    """
    ranks, point = on_boundary(optimum.point)
    problem, sigma, (origin, *nearby) = point.problem, point.sigma, optimum.probes
    entries, jacobian = problem.layout.restored(point.params, ranks)
    to_axes = np.linalg.solve(
        np.transpose([p.params - origin.params for p in nearby]), optimum.axes
    )
    growth = np.log([near.sigma / origin.sigma for near in nearby]) @ to_axes
    growth, variances = np.append(growth, (2 * problem.df) ** -0.5), sigma * np.append(entries, 1)
    axes = np.outer(variances, growth) + block_diag(sigma * jacobian @ optimum.axes, 0)

    roots = np.linalg.solve(origin.root, np.array([near.root for near in nearby]))
    identity = np.eye(len(origin.root))
    changes = np.tensordot(to_axes.T, roots @ roots.swapaxes(1, 2) - identity, 1)
    changes = np.concatenate([changes, [2 * growth[-1] * identity]])
    boundary, rule = _at_boundary(problem.layout, ranks), REML if problem.reml else ML
    grouping = Grouping(problem.layout.term_codes, boundary, rule, None, changes)
    root = block_diag(problem.to_beta @ point.root, triangular(axes))
    return Fit(likelihood, np.append(point.beta, variances), root, sigma**2, grouping, point.loglik)


def unrestricted_loglik(fitted: Fit) -> float:
    """A linear mixed model's log likelihood by maximum likelihood."""
    assert fitted.grouping is not None
    layout = Layout(fitted.likelihood, fitted.grouping.codes)
    with one_blas_thread(), np.errstate(all="ignore"):
        return linear.search(linear.LinearProblem(fitted.likelihood, layout, False)).point.loglik
