"""Make the inference that a model's settings ask for."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.errors import FitError, GlmReportWarning
from glmreport.estimators import covariance
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.estimators.threads import one_blas_thread
from glmreport.uncertainty import rule
from glmreport.uncertainty.bootstrap import bootstrap
from glmreport.uncertainty.estimates import STEP, Inference
from glmreport.uncertainty.settings import Settings
from glmreport.uncertainty.simulation import between_groups, simulate


@dataclass(frozen=True)
class Analysis:
    """A fit with its settings. `own` is the covariance that a wrapped result came with."""

    fitted: Fit
    design: Design
    settings: Settings
    own: Covariance | None = None

    def infer(self) -> Inference:
        with one_blas_thread():
            if self.settings.ci == "auto":
                return self._automatic()
            if self.settings.ci == "delta":
                return self._delta(self._declared())
            if self.settings.ci == "simulation":
                return self._simulation(self._declared())
            return self._requested_bootstrap()

    @cached_property
    def clusters(self) -> Array | None:
        name = self.settings.cluster
        return None if name is None else self.design.frame[name].factorize(sort=True)[0]

    def _declared(self) -> Covariance:
        if self.own is not None:
            return self.own
        if self.clusters is not None:
            return covariance.clustered(self.fitted, self.clusters)
        if kind := self.settings.robust or self.fitted.family.robust:
            return covariance.sandwich(self.fitted, kind)
        return covariance.model_based(self.fitted)

    def _automatic(self) -> Inference:
        if self.fitted.grouping is not None:
            inference = self._simulation(between_groups(self.fitted, self.design))
            return replace(inference, reason="multilevel")
        robust = self.settings.robust is not None and self.settings.cluster is None
        if self.fitted.equations or (self.own.kind != "model" if self.own else robust):
            return self._delta(self._declared())
        reason = rule.obstacle(self.fitted, self.design, self.clusters)
        if reason is None:
            most_failed = rule.MOST_FAILED * self.settings.draws
            if (inference := self._bootstrap(most_failed)).failed <= most_failed:
                return inference
            reason = "failed"
        substitute = rule.substitute(self.fitted, self.clusters, reason) or self._declared()
        return replace(self._delta(substitute), reason=reason)

    def _inference(self, method: str, others: Array, spread: Covariance | None) -> Inference:
        points = np.vstack([self.fitted.params, others])
        return Inference(method, points, self.settings.alpha, spread)

    def _delta(self, spread: Covariance) -> Inference:
        params, step = self.fitted.params, _step(self.fitted)
        moves = step * self.fitted.root.T
        inference = self._inference("delta", params + np.vstack([moves, -moves]), spread)
        return replace(inference, step=step)

    def _simulation(self, spread: Covariance) -> Inference:
        draws = simulate(self.fitted, spread, self.settings.draws, self.settings.seed)
        return self._inference("simulation", draws, spread)

    def _bootstrap(self, most_failed: float = np.inf) -> Inference:
        settings = self.settings
        draws = bootstrap(self.fitted, self.clusters, settings.draws, settings.seed, most_failed)
        usable = np.isfinite(draws).all(axis=1)
        return replace(
            self._inference("bootstrap", draws[usable], None), failed=int(np.sum(~usable))
        )

    def _requested_bootstrap(self) -> Inference:
        inference, draws = self._bootstrap(), self.settings.draws
        message = (
            f"{inference.failed:,} of the {draws:,} bootstrap resamples have no estimates, as when "
            "they lack a level or are separated. Use ci='auto', which suits such data."
        )
        if inference.failed > draws / 2 or self.fitted.residual_df < 1:
            raise FitError(message)
        if inference.failed:
            warnings.warn(f"{message} The notes say that they were left out.", GlmReportWarning, 2)
        return inference


def _step(fitted: Fit) -> float:
    """Longer than usual where the coefficients are so large that rounding would blur it."""
    own = fitted.family.blocks(fitted.likelihood.rows)[0].positions
    lower = np.transpose(np.linalg.qr(fitted.root[own].T, mode="r"))
    blur = np.finfo(float).eps * np.abs(np.linalg.solve(lower, np.diag(fitted.params[own]))).max()
    return float(np.clip(np.cbrt(blur), STEP, 0.05))
