"""Draws from the estimates' normal or t distribution."""

from collections.abc import Callable

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.errors import FitError
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.families.overdispersion import moved_root

_MOST_ROUNDS = 50


def between_groups(fitted: Fit, design: Design) -> Covariance:
    """With the degrees of freedom that the groups leave for terms that vary between them."""
    assert fitted.grouping is not None
    codes, (fixed, random) = fitted.grouping.codes, design.parts
    matrix = fitted.likelihood.rows.matrices[0]
    first = np.unique(codes, return_index=True)[1]
    varying = {frozenset(column.variables) for column in random}
    constant = {
        name
        for place, column in enumerate(fixed)
        if (matrix[:, place] == matrix[first, place][codes]).all()
        for name in column.variables
    }
    within = [
        j for j, c in enumerate(fixed) if frozenset(set(c.variables) - constant) not in varying
    ]
    df = max(len(first) - (len(fixed) - len(within)), 2)
    return Covariance("between groups", np.eye(len(fitted.params)), df, normal=tuple(within))


def simulate(fitted: Fit, covariance: Covariance, draws: int, seed: int) -> Array:
    """Parameter vectors, (draws, p). One that leaves the model on a fitted row is drawn again."""
    generator, possible = np.random.default_rng(seed), _possible(fitted, covariance)
    kept = np.empty((0, len(fitted.params)))
    for _ in range(_MOST_ROUNDS):
        points = _draw(generator, fitted, covariance, draws)
        kept = np.vstack([kept, points[possible(points)]])
        if len(kept) >= draws:
            return kept[:draws]
    raise FitError(
        f"With the {fitted.family.link.name} link, nearly every simulated draw predicts an "
        "impossible value for some row. Use ci='auto' or 'delta', or another link."
    )


def _draw(generator: np.random.Generator, fitted: Fit, covariance: Covariance, draws: int) -> Array:
    root = fitted.root @ covariance.spread
    normal = generator.standard_normal((draws, root.shape[1]))
    shifts = normal @ root.T
    if np.isfinite(covariance.df):
        stretch = np.sqrt(covariance.df / generator.chisquare(covariance.df, (draws, 1)))
        light = np.linalg.qr(root[list(covariance.normal)].T)[0]
        explained = normal @ light @ (root @ light).T
        shifts = explained + (shifts - explained) * stretch
    points = fitted.params + shifts
    if fitted.family.overdispersed:
        points[:, -1] = moved_root(fitted.params[-1], shifts[:, -1])
    return points


def _possible(fitted: Fit, covariance: Covariance) -> Callable[[Array], Array]:
    """Tells which points keep every fitted row's index on the side of 0 that the link allows."""
    side, rows = fitted.family.side, fitted.likelihood.rows
    if not side:
        return lambda points: np.ones(len(points), dtype=bool)
    index = fitted.family.indices(rows)[0]
    errors = np.linalg.norm(
        index.matrix @ (fitted.root @ covariance.spread)[index.positions], axis=1
    )
    # Only the rows nearest to the edge, in standard errors, are in danger.
    nearest = np.argsort(side * fitted.etas[0] / (errors + 1e-300))[:200]
    watched = fitted.family.indices(rows.take(nearest))[0]
    return lambda points: (side * watched.at(points)).min(axis=1) > 0
