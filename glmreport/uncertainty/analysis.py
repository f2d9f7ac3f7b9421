"""Make the inference that a model's settings ask for."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmreport.data.sample import Survey
from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.errors import FitError, GlmReportWarning, SpecificationError
from glmreport.estimators import covariance
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.estimators.threads import one_blas_thread
from glmreport.uncertainty import multilevel, rule, surveys
from glmreport.uncertainty.bootstrap import bootstrap
from glmreport.uncertainty.delta import Delta
from glmreport.uncertainty.inference import Inference, Points
from glmreport.uncertainty.percentiles import Percentiles
from glmreport.uncertainty.settings import Settings
from glmreport.uncertainty.simulation import simulate
from glmreport.uncertainty.surveys import Domain


@dataclass(frozen=True)
class Analysis:
    """A fit with its settings. `own` is the covariance that a wrapped result came with."""

    fitted: Fit
    design: Design
    settings: Settings
    own: Covariance | None = None
    survey: Survey | None = None

    def __post_init__(self) -> None:
        settings = self.settings
        if self.survey and (settings.cluster or settings.robust or settings.ci == "bootstrap"):
            raise SpecificationError(
                "A survey's design gives its standard errors, so leave out cluster, robust and "
                "ci='bootstrap'. Name clusters in survey(psu=), or bootstrap weights in replicates."
            )

    def completed(self) -> Iterator["Analysis"]:
        """That of each imputed data set, or else this one."""
        yield self

    @cached_property
    def estimates(self) -> Points:
        """The points for a quantity that needs no interval."""
        return Points(self.fitted.params[None], near=True)

    @cached_property
    def domain(self) -> Domain | None:
        return (
            Domain(self.survey, self.design.frame.index.to_numpy()).checked()
            if self.survey
            else None
        )

    def infer(self) -> Inference:
        with one_blas_thread():
            if self.settings.ci == "auto":
                return self._automatic()
            if self.settings.ci == "delta":
                return Delta.of(self.fitted, self.settings.alpha, self._declared())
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
        if self.domain:
            return surveys.usual(self.fitted, self.domain)
        if self.fitted.grouping and self.fitted.family.in_one_group.quadratic:
            drawn = self.settings.ci == "simulation"
            return (multilevel.between_groups if drawn else multilevel.usual)(
                self.fitted, self.design
            )
        if self.clusters is not None:
            return covariance.clustered(self.fitted, self.clusters)
        if kind := self.settings.robust or self.fitted.family.robust:
            return covariance.sandwich(self.fitted, kind)
        return covariance.model_based(self.fitted)

    def _automatic(self) -> Inference:
        if self.domain:
            spread = surveys.conservative(self.fitted, self.domain)
            return Delta.of(self.fitted, self.settings.alpha, spread)
        if self.fitted.grouping is not None:
            if (spread := multilevel.usual(self.fitted, self.design)).changes is not None:
                return Delta.of(self.fitted, self.settings.alpha, spread)
            return replace(self._simulation(spread), reason="multilevel")
        robust = self.settings.robust is not None and self.settings.cluster is None
        if self.fitted.equations or (self.own.kind != "model" if self.own else robust):
            return Delta.of(self.fitted, self.settings.alpha, self._declared())
        reason = rule.reason_not_to_resample(self.fitted, self.design, self.clusters)
        if reason is None:
            most_failed = rule.MOST_FAILED * self.settings.draws
            if (inference := self._bootstrap(most_failed)).failed <= most_failed:
                return inference
            reason = "failed"
        substitute = rule.substitute(self.fitted, self.clusters, reason) or self._declared()
        return Delta.of(self.fitted, self.settings.alpha, substitute, reason)

    def _from_draws(self, method: str, others: Array, spread: Covariance | None) -> Inference:
        points = np.vstack([self.fitted.params, others])
        if spread is None:
            shifts = (others - points[1:].sum(axis=0) / max(len(others), 1)) / np.sqrt(
                max(len(others) - 1, 1)
            )
            root, df = (
                np.transpose(np.linalg.qr(shifts, mode="r")),
                covariance.model_based(self.fitted).df,
            )
            if self.clusters is not None:
                df = float(self.clusters.max())
        else:
            root, df = self.fitted.root @ spread.spread, spread.df
        return Percentiles(method, points, self.settings.alpha, root, spread, residual_df=df)

    def _simulation(self, spread: Covariance) -> Inference:
        exact = () if spread.axis_dfs is None else multilevel.origin_free(self.fitted, self.design)
        draws = simulate(self.fitted, spread, self.settings.draws, self.settings.seed, exact)
        return self._from_draws("simulation", draws, spread)

    def _bootstrap(self, most_failed: float = np.inf) -> Inference:
        settings = self.settings
        if self.fitted.grouping:
            draws = multilevel.parametric_bootstrap(self.fitted, settings.draws, settings.seed)
        else:
            draws = bootstrap(
                self.fitted, self.clusters, settings.draws, settings.seed, most_failed
            )
        usable = np.isfinite(draws).all(axis=1)
        return replace(
            self._from_draws("bootstrap", draws[usable], None), failed=int(np.sum(~usable))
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
