"""Choose and make a model's inference. `docs/methods.md` has the evidence for the rule."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.errors import FitError, GlmReportWarning
from glmreport.inference import covariance
from glmreport.inference.bootstrap import bootstrap
from glmreport.inference.covariance import Covariance
from glmreport.inference.estimates import STEP, Inference
from glmreport.inference.settings import Settings
from glmreport.models.failure import cells
from glmreport.models.fitted import Fitted
from glmreport.models.threads import one_blas_thread

FEWEST_ROWS, MOST_ROWS = 200, 10_000
FEWEST_CLUSTERS = 50
FEWEST_IN_CELL = 30
MOST_PARAMETERS = 50
MOST_FAILED = 0.005
FEWEST_RESIDUAL_DF = 10


@dataclass(frozen=True)
class Analysis:
    """A fit with its settings. `own` is the covariance that a wrapped result came with."""

    fitted: Fitted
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

    @property
    def clusters(self) -> Array | None:
        name = self.settings.cluster
        return None if name is None else self.design.frame[name].factorize(sort=True)[0]

    def _declared(self) -> Covariance:
        if self.own is not None:
            return self.own
        if (clusters := self.clusters) is not None:
            return covariance.clustered(self.fitted, clusters)
        if kind := self.settings.robust or self.fitted.family.robust:
            return covariance.sandwich(self.fitted, kind)
        return covariance.model_based(self.fitted)

    def _automatic(self) -> Inference:
        if self.fitted.grouping is not None:
            return self._simulation(self._between_groups(), "multilevel")
        chosen = self.own.kind != "model" if self.own else self.settings.robust is not None
        if self.fitted.equations or (chosen and self.settings.cluster is None):
            return self._delta(self._declared())
        reason = self._obstacle()
        if reason is None:
            inference = self._bootstrap()
            if inference.failed <= MOST_FAILED * self.settings.draws:
                return inference
            reason = "failed"
        return self._delta(self._substitute(reason), reason)

    def _obstacle(self) -> str | None:
        """Why resampling would serve these data badly, if it would."""
        rows, clusters = self.fitted.likelihood.n, self.clusters
        if clusters is not None and clusters.max() + 1 < FEWEST_CLUSTERS:
            return "few clusters"
        if rows < max(FEWEST_ROWS, 10 * len(self.fitted.params)):
            return "few rows"
        if rows > MOST_ROWS:
            return "many rows"
        if len(self.fitted.params) > MOST_PARAMETERS:
            return "many parameters"
        units = pd.Series(
            np.arange(rows) if clusters is None else clusters, self.design.frame.index
        )
        sizes = (units.groupby([f[name] for name in f]).nunique().min() for f in cells(self.design))
        return "sparse" if min([self._rarest_outcome(), *sizes]) < FEWEST_IN_CELL else None

    def _rarest_outcome(self) -> float:
        response, kind = self.fitted.likelihood.response, self.fitted.family.kind
        if kind in ("ordinal", "nominal"):
            return np.bincount(response.y.astype(int)).min()
        if kind == "binary":
            return int(min(np.sum(response.y > 0), np.sum(response.y < response.size)))
        return int(np.sum(response.y > 0)) if kind == "count" else np.inf

    def _substitute(self, reason: str) -> Covariance:
        fitted, family = self.fitted, self.fitted.family
        if (clusters := self.clusters) is not None:
            return covariance.cluster_jackknife(fitted, clusters)
        # A single categorical observation has no variance other than the model's.
        categorical = fitted.likelihood.response.categories and family.robust is None
        if categorical and reason != "many rows":
            return covariance.model_based(fitted)
        if fitted.residual_df >= FEWEST_RESIDUAL_DF and (found := covariance.jackknife(fitted)):
            return found
        if categorical or family.robust:
            return self._declared()
        return covariance.scaled_if_overdispersed(fitted)

    def _between_groups(self) -> Covariance:
        """With the degrees of freedom that the groups leave for terms that vary between them."""
        df = max(len(self._group_sizes()) - int(self._between().sum()), 2)
        return Covariance("between groups", np.eye(len(self.fitted.params)), df)

    def _group_sizes(self) -> Array:
        assert self.fitted.grouping is not None
        return np.bincount(self.fitted.grouping.codes)

    def _between(self) -> Array:
        """Which fixed effects are constant within groups, or have a random slope."""
        assert self.fitted.grouping is not None
        codes, (fixed, random) = self.fitted.grouping.codes, self.design.parts
        matrix = self.fitted.likelihood.rows.matrices[0]
        first = np.unique(codes, return_index=True)[1][codes]
        varying = {frozenset(column.variables) for column in random}
        constant = {
            name
            for place, column in enumerate(fixed)
            if (matrix[:, place] == matrix[first, place]).all()
            for name in column.variables
        }
        return np.array([frozenset(set(c.variables) - constant) in varying for c in fixed])

    def _inference(self, method: str, others: Array, *details: object) -> Inference:
        points = np.vstack([self.fitted.params, others])
        return Inference(method, points, self.settings.alpha, *details)  # type: ignore[arg-type]

    def _delta(self, spread: Covariance, reason: str | None = None) -> Inference:
        steps = STEP * self.fitted.root.T
        return self._inference(
            "delta", self.fitted.params + np.vstack([steps, -steps]), spread, reason
        )

    def _simulation(self, spread: Covariance, reason: str | None = None) -> Inference:
        generator, draws = np.random.default_rng(self.settings.seed), self.settings.draws
        root = self.fitted.root @ spread.spread
        shifts = generator.standard_normal((draws, root.shape[1])) @ root.T
        if np.isfinite(spread.df):
            stretch = np.sqrt(spread.df / generator.chisquare(spread.df, (draws, 1)))
            light = np.flatnonzero(~self._between() if spread.kind == "between groups" else [])
            # What the terms within groups explain keeps its normal tails.
            explained = shifts[:, light] @ (root @ np.linalg.pinv(root[light])).T
            shifts = explained + (shifts - explained) * stretch
        return self._inference("simulation", self.fitted.params + shifts, spread, reason)

    def _bootstrap(self) -> Inference:
        draws = bootstrap(self.fitted, self.clusters, self.settings.draws, self.settings.seed)
        usable = np.isfinite(draws).all(axis=1)
        return self._inference("bootstrap", draws[usable], None, None, int((~usable).sum()))

    def _requested_bootstrap(self) -> Inference:
        inference, draws = self._bootstrap(), self.settings.draws
        message = (
            f"{inference.failed:,} of the {draws:,} bootstrap resamples have no estimates, because "
            "they lack a level or are separated. Use ci='auto', which suits such data."
        )
        if inference.failed > draws / 2 or self.fitted.residual_df < 1:
            raise FitError(message)
        if inference.failed:
            warnings.warn(f"{message} The notes say that they were left out.", GlmReportWarning, 2)
        return inference
