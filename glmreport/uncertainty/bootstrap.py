"""The bootstrap. A resample is a vector of row counts, and a block of them is refitted at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from tqdm import tqdm

from glmreport.design import Array
from glmreport.environment import in_quarto, usable_cores
from glmreport.estimators.fit import Fit
from glmreport.estimators.likelihood import Objective
from glmreport.estimators.newton import maximize, refit
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.overdispersion import off_zero

_BLOCK = 600_000  # numbers in a block's weights; the blocks depend on the data alone
_QUIET = 2  # seconds before the progress bar appears
_ROUNDING, _EXACT = 2e-4, 1e-3  # in standard errors; Newton's method squares the second


class Refitter:
    """Gives the estimates under each row of weights, or NaN where there are none.

    They have to be `exact` where they move little, as a jackknife's do.
    """

    def __init__(self, fitted: Fit, exact: bool = False) -> None:
        self._fitted, likelihood = fitted, fitted.likelihood
        self._tolerance = [_EXACT] if exact else []
        start = off_zero(fitted.params) if fitted.family.overdispersed else fitted.params
        self._start = np.linalg.solve(likelihood.basis, start)
        inverse_root = np.linalg.inv(np.linalg.solve(likelihood.basis, fitted.root))
        self._curvature = inverse_root.T @ inverse_root * fitted.dispersion
        self._quick = Objective(likelihood, float if exact else self._precision(), self._start)

    def _precision(self) -> type:
        """Single precision is several times as fast, and serves unless rounding moves a step."""
        likelihood = self._fitted.likelihood
        ones, scale = np.ones((1, likelihood.n)), self._fitted.dispersion
        with np.errstate(all="ignore"):
            (score, information), (narrow_score, narrow_information) = (
                Objective(likelihood, dtype).derivatives(self._start[None], ones.astype(dtype))
                for dtype in (np.float64, np.float32)
            )
            root = np.linalg.solve(likelihood.basis, self._fitted.root)
            errors = (
                (narrow_score - score) @ root,
                root.T @ (narrow_information - information) @ root,
            )
            close = all(np.abs(error).max() < _ROUNDING * scale for error in errors)
        return np.float32 if close else np.float64

    @cached_property
    def _careful(self) -> Objective:
        return Objective(self._fitted.likelihood, anchor=self._start)

    def __call__(self, weights: Array) -> Array:
        fitted = self._fitted
        points, settled = refit(
            self._quick,
            self._start,
            weights,
            self._curvature,
            fitted.dispersion,
            fitted.family.quadratic,
            *self._tolerance,
        )
        if not settled.all():
            again, converged = maximize(self._careful, self._start, weights[~settled].astype(float))
            points[~settled] = np.where(converged[:, None], again, np.nan)
        return points @ fitted.likelihood.basis.T


def resample(generator: np.random.Generator, draws: int, units: int) -> Array:
    """How often each of `units` is drawn, in each of `draws` resamples."""
    counts = np.empty((draws, units), dtype=np.float32)
    step = max(1, 32_768 // units)
    shifts = np.arange(step)[:, None] * units
    for start in range(0, draws, step):
        block = counts[start : start + step]
        drawn = generator.integers(units, size=block.shape)
        drawn += shifts[: len(block)]
        block[:] = np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
    return counts


def _one_step(fitted: Fit) -> Callable[[Array], Array]:
    """One Newton step on the clusters' estimating equations, under weights for the clusters."""
    assert fitted.equations is not None
    functions, slopes = fitted.equations.functions, fitted.equations.slopes

    def step(weights: Array) -> Array:
        slope, function = np.tensordot(weights, slopes, 1), weights @ functions
        usable = np.linalg.eigvalsh(slope)[:, 0] > 1e-9
        points = np.full_like(function, np.nan)
        points[usable] = np.linalg.solve(slope[usable], function[usable, :, None])[..., 0]
        return fitted.params + points @ fitted.root.T

    return step


def bootstrap(
    fitted: Fit, clusters: Array | None, draws: int, seed: int, most_failed: float = np.inf
) -> Array:
    """The estimates in each resample, (draws, p), with NaN for one that has none.

    It stops short once more than `most_failed` have none, since those are slow to find.
    """
    rows = fitted.likelihood.n
    units = rows if clusters is None else int(clusters.max()) + 1
    by_cluster = fitted.equations is not None
    size = max(_BLOCK // rows, min(128, 20 * _BLOCK // rows))
    size = max(1, min(size, 1_250, 5 * _BLOCK // len(fitted.params) ** 2))
    starts = range(0, draws, size)

    def block(start: int) -> Array:
        generator = np.random.default_rng([seed, start])
        counts = resample(generator, min(size, draws - start), units)
        return solve(counts if clusters is None or by_cluster else counts.take(clusters, axis=1))

    done, failed = [], 0
    with (
        one_blas_thread(),
        ThreadPoolExecutor(min(8, usable_cores())) as pool,
        # Quarto would put a progress bar into the manuscript.
        tqdm(total=draws, desc="Bootstrap", delay=_QUIET, leave=False, disable=in_quarto()) as bar,
    ):
        solve = _one_step(fitted) if by_cluster else Refitter(fitted)
        for points in pool.map(block, starts):
            done.append(points)
            bar.update(len(points))
            failed += np.isnan(points[:, 0]).sum()
            if failed > most_failed:
                pool.shutdown(cancel_futures=True)
                break
    return np.concatenate(done)
