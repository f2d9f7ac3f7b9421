"""How far some groups differ on one variable: the standardized difference, and a test."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, gammaln

from glmreport.design import Array
from glmreport.estimands.sample import Tally
from glmreport.results.sample import GroupTest
from glmreport.uncertainty.settings import SEED
from glmreport.uncertainty.surveys import Domain

_FEWEST_EXPECTED = 5
_TABLES = 20_000  # that are drawn for Fisher's test, if the table is larger than 2 × 2


def _crossed(tallies: Sequence[Tally]) -> pd.DataFrame:
    """Weighted counts, with a row for each value that occurs and a column for each group."""
    table = pd.DataFrame({k: dict(own.weighted.items()) for k, own in enumerate(tallies)}).fillna(0)
    return table[table.sum(axis=1) > 0]


def standardized_difference(tallies: Sequence[Tally], counted: bool) -> float:
    """The largest between two groups. Over several levels, it is Yang and Dalton's distance."""
    tallies = [own for own in tallies if own.total]
    if counted:
        shares = ((table := _crossed(tallies)) / table.sum()).to_numpy().T[:, 1:]
        groups = [(own, np.diag(own) - np.outer(own, own)) for own in shares]
    else:
        groups = [(np.array([own.mean]), np.array([[own.sd**2]])) for own in tallies]
    found = []
    for (one, spread), (other, its_spread) in combinations(groups, 2):
        gap, pooled = one - other, (spread + its_spread) / 2
        if np.isfinite(pooled).all():
            solved = np.linalg.pinv(pooled) @ gap
            # Groups that do not overlap at all are infinitely far apart.
            found.append(np.sqrt(gap @ solved) if np.allclose(pooled @ solved, gap) else np.inf)
    return float(max(found, default=np.nan))


def independent_test(tallies: Sequence[Tally], counted: bool, ranks: bool) -> GroupTest | None:
    tallies = [own for own in tallies if own.total]
    if len(tallies) < 2 or len(table := _crossed(tallies)) < 2:
        return None
    if counted:
        return _independence(table.to_numpy().round().astype(int))
    if not ranks:
        return _welch(tallies)
    counts = table.sort_index().to_numpy()
    ties, sizes = counts.sum(axis=1), counts.sum(axis=0)
    centred = np.cumsum(ties) - ties / 2 - ties.sum() / 2
    statistic = (ties.sum() - 1) * np.sum((centred @ counts) ** 2 / sizes) / (ties @ centred**2)
    name = "Kruskal–Wallis test" if sizes[2:].size else "Wilcoxon rank-sum test"
    return GroupTest(name, float(chdtrc(len(sizes) - 1, statistic)))


def _welch(tallies: Sequence[Tally]) -> GroupTest | None:
    means, sds, sizes = np.array([(own.mean, own.sd, own.total) for own in tallies]).T
    count = len(means)
    if not (sds > 0).all():
        return None
    weights = sizes / sds**2
    shares = weights / weights.sum()
    rest = np.sum((1 - shares) ** 2 / (sizes - 1)) / (count**2 - 1)
    statistic = weights @ (means - shares @ means) ** 2 / (count - 1) / (1 + 2 * (count - 2) * rest)
    name = "Welch’s analysis of variance" if count > 2 else "Welch’s test"
    return GroupTest(name, float(fdtrc(count - 1, 1 / (3 * rest), statistic)))


def _pearson(table: Array) -> tuple[float, Array]:
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(np.sum((table - expected) ** 2 / expected)), expected


def _independence(table: Array) -> GroupTest:
    statistic, expected = _pearson(table)
    if expected.min() >= _FEWEST_EXPECTED:
        df = np.prod(np.subtract(table.shape, 1))
        return GroupTest("Pearson’s χ² test", float(chdtrc(df, statistic)))
    from scipy import stats  # which takes a while

    if table.shape == (2, 2):
        return GroupTest("Fisher’s exact test", float(stats.fisher_exact(table).pvalue))
    tables = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=SEED).rvs(_TABLES)
    rarer = np.sum(gammaln(tables + 1).sum(axis=(1, 2)) >= gammaln(table + 1).sum() - 1e-7)
    return GroupTest(f"Fisher’s test on {_TABLES:,} simulated tables", (rarer + 1) / (_TABLES + 1))


def design_test(
    values: pd.Series, groups: Array, weights: Array, domain: Domain, counted: bool, ranks: bool
) -> GroupTest | None:
    """For cases in a survey or in clusters, as in R's survey package."""
    members, weights = pd.get_dummies(groups).to_numpy(dtype=float), weights / weights.sum()
    codes, distinct = pd.factorize(values, sort=True)
    count = members.shape[1]
    if min(count, len(distinct)) < 2 or domain.df < count:
        return None
    if counted:
        return _rao_scott(np.eye(len(distinct))[codes], members, weights, domain)
    ties = np.bincount(codes, weights)
    y = (np.cumsum(ties) - ties / 2)[codes] if ranks else values.to_numpy(dtype=float)
    shares = members * weights[:, None] / (weights @ members)
    means = y @ shares
    spread = np.diff(domain.deviations(shares * (y[:, None] - means)), axis=1)
    if np.linalg.matrix_rank(spread, 1e-9 * np.ptp(y)) < count - 1:
        return None
    statistic = np.diff(means) @ np.linalg.solve(spread.T @ spread, np.diff(means)) / (count - 1)
    p = float(fdtrc(count - 1, domain.df + 1 - count, statistic))
    return GroupTest(f"Wald test of the {'mean ranks' if ranks else 'means'}", p)


def _rao_scott(levels: Array, members: Array, weights: Array, domain: Domain) -> GroupTest | None:
    """Pearson's statistic with the second-order correction, as an F."""
    cells = (levels[:, :, None] * members[:, None]).reshape(len(weights), -1)
    shares = weights @ cells
    shape = levels.shape[1], members.shape[1]
    contrasts = np.kron(*(np.diff(np.eye(size), axis=1) for size in shape))
    scaled = contrasts * np.divide(1, shares, out=np.zeros_like(shares), where=shares > 0)[:, None]
    spread = domain.deviations(weights[:, None] * (cells - shares)) @ scaled
    effects = np.linalg.pinv(contrasts.T @ scaled) @ spread.T @ spread
    if np.trace(effects) < 1e-14:
        return None
    df = np.trace(effects) ** 2 / np.trace(effects @ effects)
    statistic = _pearson(shares.reshape(shape))[0] / np.trace(effects)
    return GroupTest("Rao–Scott χ² test", float(fdtrc(df, df * domain.df, statistic)))
