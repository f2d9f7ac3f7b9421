"""Degrees of freedom for multilevel models, and their bootstrap."""

import numpy as np
from tqdm import tqdm

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.environment import in_quarto
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.estimators.mixed.fitted import Refitter
from glmreport.families.multilevel import Multilevel


def usual(fitted: Fit, design: Design) -> Covariance:
    """Satterthwaite's for a linear model, and otherwise the one by the number of groups."""
    assert fitted.grouping is not None
    if (changes := fitted.grouping.changes) is None:
        return between_groups(fitted, design)
    dfs, count = _degrees(fitted, design), changes.shape[-1]
    dfs[:count], turn = np.inf, np.eye(len(dfs))
    turn[count:, count:], dfs[count:] = _turned(fitted.root[count:, count:], dfs[count:])
    return Covariance("Satterthwaite", turn, dfs.min(), axis_dfs=dfs, changes=changes)


def between_groups(fitted: Fit, design: Design) -> Covariance:
    turn, dfs = _turned(fitted.root, _degrees(fitted, design))
    return Covariance("between groups", turn, dfs.min(), axis_dfs=dfs)


def _turned(root: Array, dfs: Array) -> tuple[Array, Array]:
    """Axes such that no parameter moves along one with fewer degrees of freedom than it has."""
    order = np.lexsort((-dfs, ~root.any(axis=1)))
    turn, upper = np.linalg.qr(root[order].T)
    return turn * np.copysign(1, np.diag(upper)), dfs[order]


def _degrees(fitted: Fit, design: Design) -> Array:
    """For each parameter that varies between groups, their number less that of such coefficients.

    A coefficient does if its variables are constant in each group, but for any with a random slope.
    """
    family, rows = fitted.family, fitted.likelihood.rows
    assert isinstance(family, Multilevel) and fitted.grouping is not None
    dfs, blocks = np.full(len(fitted.params), np.inf), family.blocks(rows)
    first_variance = len(dfs) - family.variances
    for number, (term, codes) in enumerate(zip(family.terms, fitted.grouping.codes, strict=True)):
        fixed, matrix = design.parts[term.part], rows.matrices[term.part]
        first = np.unique(codes, return_index=True)[1]
        varying = {frozenset(column.variables) for column in design.parts[family.parts + number]}
        same = (matrix == matrix[first][codes]).all(axis=0)
        constant = {
            name
            for column, own in zip(fixed, same, strict=True)
            if own
            for name in column.variables
        }
        between = [
            j for j, c in enumerate(fixed) if frozenset({*c.variables} - constant) in varying
        ]
        places = [blocks[term.part].positions.start + j for j in between]
        intercept = family.has_thresholds and frozenset() in varying
        places += range(len(fixed), first_variance) if intercept else ()
        for own in (own.positions for own in family.sets if own.term == number):
            places += range(first_variance + own.start, first_variance + own.stop)
        dfs[places] = np.minimum(dfs[places], max(len(first) - len(between) - intercept, 2))
    if family.conditional.quadratic:
        dfs[-1] = max(
            fitted.residual_df - max(codes.max() for codes in fitted.grouping.codes), dfs.min()
        )
    return dfs


def origin_free(fitted: Fit, design: Design) -> list[int]:
    """The coefficients that do not depend on where any predictor has its zero."""
    found = []
    for block in fitted.family.blocks(fitted.likelihood.rows):
        columns = design.parts[block.part]
        for place, column in enumerate(columns, block.positions.start):
            wider = (other for other in columns if {*column.variables} <= {*other.variables})
            added = {factor for other in wider for factor in other.factors} - {*column.factors}
            if column.pieces and all(factor.levels for factor in added):
                found.append(place)
    return found


def parametric_bootstrap(fitted: Fit, draws: int, seed: int) -> Array:
    """The estimates, (draws, p), from outcomes that the model simulates; NaN where there are none.

    Resampling groups would suit nested designs only, since crossed ones have no independent units.
    """
    refit, generator = Refitter(fitted), np.random.default_rng(seed)
    each = tqdm(range(draws), "Bootstrap", delay=2, leave=False, disable=in_quarto())
    return np.array([refit(generator) for _ in each])
