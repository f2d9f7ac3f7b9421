"""The joint uncertainty of several models of the same rows, and of some means over those rows.

Its columns are each model's parameters, along the axes of the fit's root, and then those means.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from glmreport.design import Array
from glmreport.estimators.covariance import MODEL_BASED, row_scores
from glmreport.estimators.fit import Fit
from glmreport.families.overdispersion import moved_root
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.bootstrap import Refitter, resample
from glmreport.uncertainty.inference import Inference

_BLOCK = 600_000  # numbers in a block's weights


def resampled(analyses: Sequence[Analysis], values: Array) -> Array:
    """Every model's shifts in the same resamples, but for those in which any has no estimates."""
    settings, clusters, rows = analyses[0].settings, analyses[0].clusters, len(values)
    units = rows if clusters is None else int(clusters.max()) + 1
    refitters = [(own.fitted, Refitter(own.fitted)) for own in analyses]
    centred, size, found = values - values.mean(axis=0), min(max(_BLOCK // rows, 8), 1_250), []
    for start in range(0, settings.draws, size):
        generator = np.random.default_rng([settings.seed, start])
        counts = resample(generator, min(size, settings.draws - start), units)
        counts = counts if clusters is None else counts.take(clusters, axis=1)
        shifts = [_along_axes(fitted, refit(counts)) for fitted, refit in refitters]
        found.append(np.hstack([*shifts, counts @ centred / counts.sum(axis=1, keepdims=True)]))
    every = np.vstack(found)
    return np.asarray(every[np.isfinite(every).all(axis=1)])


def _along_axes(fitted: Fit, points: Array) -> Array:
    if fitted.family.overdispersed:  # whose root has either sign
        points[:, -1] = np.copysign(points[:, -1], fitted.params[-1])
    return np.asarray((points - fitted.params) @ np.linalg.inv(fitted.root).T)


def deviations(
    analyses: Sequence[Analysis], inferences: Sequence[Inference], values: Array
) -> Array:
    """Rows whose cross product is the covariance. The first model is given the others' outcomes.

    Each model keeps its own covariance, and their scores supply the correlations between them.
    """
    first, blocks = analyses[0], []
    for analysis, inference in zip(analyses, inferences, strict=True):
        left, _, right = np.linalg.svd(_by_unit(first, row_scores(analysis.fitted)), False)
        axes, sizes, _ = np.linalg.svd(np.linalg.solve(analysis.fitted.root, inference.root), False)
        blocks.append(left @ right @ (axes * sizes) @ axes.T)
    weights = np.ones(len(values)) if first.design.weights is None else first.design.weights
    influence = (values - weights @ values / weights.sum()) * (weights / weights.sum())[:, None]
    blocks.append(_by_unit(first, influence))
    if (own := inferences[0].covariance) and own.kind in MODEL_BASED:
        # If the first model is true, its scores are unrelated to all that it is given.
        return np.asarray(block_diag(_fewer(blocks[0]), _fewer(np.hstack(blocks[1:]))))
    return _fewer(np.hstack(blocks))


def _fewer(rows: Array) -> Array:
    return np.asarray(np.linalg.qr(rows, mode="r"))


def _by_unit(analysis: Analysis, values: Array) -> Array:
    if analysis.domain:
        return analysis.domain.deviations(values)
    if (clusters := analysis.clusters) is None:
        return values
    return np.asarray(csr_array((np.ones(len(values)), (clusters, range(len(values))))) @ values)


def simulated(
    fits: Sequence[Fit], rows: Array, df: float, draws: int, generator: np.random.Generator
) -> Array:
    """Shifts from the t distribution whose scale those `deviations` give."""
    shifts, start = student(rows, df, draws, generator), 0
    for fitted in fits:
        own = slice(start, start := start + len(fitted.params))
        if fitted.family.overdispersed:
            moves = shifts[:, own] @ fitted.root.T
            points = fitted.params + moves
            points[:, -1] = moved_root(fitted.params[-1], moves[:, -1])
            shifts[:, own] = _along_axes(fitted, points)
    return shifts


def student(rows: Array, df: float, draws: int, generator: np.random.Generator) -> Array:
    normal = generator.standard_normal((draws, len(rows))) @ rows
    return normal * np.sqrt(df / generator.chisquare(df, (draws, 1))) if df < np.inf else normal
