"""Draws from the estimates' normal or t distribution."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import stdtrit

from glmreport.design import Array
from glmreport.errors import FitError
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.families.overdispersion import moved_root

_MOST_ROUNDS = 50
_MATCHINGS = 5


def simulate(
    fitted: Fit, covariance: Covariance, draws: int, seed: int, exact: Sequence[int] = ()
) -> Array:
    """Parameter vectors, (draws, p). One that leaves the model on a fitted row is drawn again.

    The draws of the parameters at the `exact` positions are the quantiles of their distributions.
    """
    generator, possible = np.random.default_rng(seed), _possible(fitted, covariance)
    kept = np.empty((0, len(fitted.params)))
    for _ in range(_MOST_ROUNDS):
        points = _draw(generator, fitted, covariance, draws, exact)
        kept = np.vstack([kept, points[possible(points)]])
        if len(kept) >= draws:
            return kept[:draws]
    raise FitError(
        f"With the {fitted.family.link.name} link, nearly every simulated draw predicts an "
        "impossible value for some row. Use ci='auto' or 'delta', or another link."
    )


def _draw(
    generator: np.random.Generator,
    fitted: Fit,
    covariance: Covariance,
    draws: int,
    exact: Sequence[int],
) -> Array:
    root = fitted.root @ covariance.spread
    normal = generator.standard_normal((draws, root.shape[1]))
    if covariance.axis_dfs is not None:  # turned, so that they do not depend on the units
        normal = normal @ covariance.spread
    dfs = (
        np.full(root.shape[1], covariance.df)
        if covariance.axis_dfs is None
        else covariance.axis_dfs
    )
    for df in np.unique(dfs[np.isfinite(dfs)]):
        normal[:, dfs == df] *= np.sqrt(df / generator.chisquare(df, (draws, 1)))
    if exact:
        _match_margins(normal, fitted.root[list(exact)], covariance)
    shifts = normal @ root.T
    points, last = fitted.params + shifts, -1 - fitted.family.variances
    if fitted.family.overdispersed:
        points[:, last] = moved_root(fitted.params[last], shifts[:, last])
    return points


def _match_margins(draws: Array, own: Array, covariance: Covariance) -> None:
    """Nudge the draws until those of each row of the root are the quantiles of its t distribution.

    A coefficient's p value from the draws is then that of the t and df that are printed beside it.
    """
    dfs, chances = (
        covariance.degrees_of_freedom(own),
        np.arange(1, len(draws) + 1) / (len(draws) + 1),
    )
    quantiles = {df: stdtrit(min(df, 1e12), chances) for df in set(dfs)}
    ways = own @ covariance.spread / np.linalg.norm(own, axis=1, keepdims=True)
    start, overlaps, nudges = ways @ draws.T, ways @ ways.T, np.zeros((len(ways), len(draws)))
    for place in np.tile(np.argsort(dfs, kind="stable"), _MATCHINGS):
        values = start[place] - overlaps[place] @ nudges
        values[np.argsort(values)] -= quantiles[dfs[place]]
        nudges[place] += values
    draws -= nudges.T @ ways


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
