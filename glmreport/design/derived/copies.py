"""Refuse columns that others determine, exactly or but for rounding."""

from collections.abc import Sequence

import numpy as np

from glmreport.design.derived.excerpt import FEWEST_ROUNDED, Excerpt, standardized
from glmreport.errors import DataError, listing


def check_rounded_copies(excerpt: Excerpt, names: Sequence[str], constant: bool) -> None:
    """Refuse variables of which some weighted sum is no more than their rounding errors.

    A high correlation is not enough: years and their square have one, and can be told apart.
    """
    names = [name for name in names if name in excerpt.numbers]
    if len(names) < 2 or len(excerpt) < len(names) + 6:
        return
    values = excerpt.matrix(names)
    columns, sds = standardized(values), values.std(axis=0)
    variances, directions = np.linalg.eigh(columns.T @ columns)
    if variances[0] > 0.02:
        return
    errors = [excerpt.rounding(n).error(own) for n, own in zip(names, values.T, strict=True)]
    noise = np.mean(np.square(errors), axis=1) / 3 / sds**2
    spare = 1 - len(names) / len(excerpt)
    for variance, weights in zip(variances / spare, directions.T, strict=True):
        limit = min(max(2 * weights**2 @ noise, 1e-6), 0.02)
        if variance > limit:
            continue
        involved = np.flatnonzero(weights**2 > max(variance, 1e-12))
        own = [names[place] for place in involved]
        measured = sum(excerpt.distinct[name] >= FEWEST_ROUNDED for name in own)
        shares = not constant and abs(np.sign(weights[involved]).sum()) == len(own)
        if len(own) < 2 or not measured or shares:  # exact collinearity is found on the matrix
            continue
        # The values from which a spline's columns were computed have lost nothing to rounding.
        coarsest = names[int((weights**2 * noise).argmax())]
        if len(own) > 2 and variance > 1e-6 and _determines(excerpt, coarsest, own):
            continue
        rest = sum(
            excerpt.full[n].to_numpy(float) * w for n, w in zip(names, weights / sds, strict=True)
        )
        if np.var(rest) <= 2 * limit:
            raise copies(own)


def _determines(excerpt: Excerpt, source: str, names: Sequence[str]) -> bool:
    distinct = excerpt.distinct[source]
    return len(np.unique(excerpt.matrix(names), axis=0)) == distinct < 0.9 * len(excerpt)


def copies(names: Sequence[str]) -> DataError:
    return DataError(
        f"The columns {listing(names)} are collinear: apart from any rounding, one follows from "
        f"the other{'s' * (len(names) > 2)}, as a weight in pounds does from one in kilograms. "
        "They cannot be told apart, so drop one."
    )
