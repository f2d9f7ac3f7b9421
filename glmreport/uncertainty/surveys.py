"""Design-based covariances: from the spread of PSUs within strata, or of replicates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from glmreport.data.sample import Survey
from glmreport.design import Array
from glmreport.errors import DataError, FitError
from glmreport.estimators import covariance
from glmreport.estimators.covariance import Covariance
from glmreport.estimators.fit import Fit
from glmreport.estimators.scaling import square_root
from glmreport.families.binomial import Binomial
from glmreport.families.gamma import Gamma
from glmreport.families.links import LOGIT
from glmreport.families.poisson import Poisson
from glmreport.uncertainty.bootstrap import Refitter

_CELLS = 2_000_000  # replicate weights refitted at once
_HEAVY = 2_000  # rows; the others hardly move the degrees of freedom


@dataclass(frozen=True, eq=False)
class Domain:
    """The `rows` of a survey that a model uses. The others stay in the design, and add 0."""

    survey: Survey
    rows: Array

    @cached_property
    def psus(self) -> Array:
        return self.survey.psus[self.rows]

    @cached_property
    def sizes(self) -> Array:
        """The number of PSUs in each stratum."""
        return np.bincount(self.survey.strata)

    @cached_property
    def replicates(self) -> Array:
        """On the scale on which the rows' own weights have a mean of 1."""
        assert self.survey.replicates is not None
        return np.asarray(
            self.survey.replicates.weights.take(self.rows, axis=1)
            / self.survey.weights[self.rows].mean()
        )

    @cached_property
    def df(self) -> int:
        """PSUs less strata, counting those with any row; or independent replicates less 1."""
        if self.survey.replicates:
            gram = self.replicates @ self.replicates.T
            return int(np.sum(np.linalg.eigvalsh(gram) > 1e-10 * np.diag(gram).mean())) - 1
        present = np.flatnonzero(np.bincount(self.psus))
        return len(present) - len(np.unique(self.survey.strata[present]))

    def checked(self) -> "Domain":
        if self.df < 1:
            raise DataError(
                "These rows leave the survey's design no degrees of freedom, since no stratum has "
                "them in two PSUs. Widen the domain, or merge strata."
            )
        return self

    def centred(self, totals: Array) -> Array:
        """The PSUs' totals, less their stratum's mean.

        A stratum's only PSU is set against the mean of all PSUs, which overstates its variance.
        """
        strata, flat = self.survey.strata, totals.reshape(len(totals), -1)
        means = _sums(strata, flat, len(self.sizes)) / self.sizes[:, None]
        means[self.sizes == 1] = flat.mean(axis=0)
        return np.asarray(flat - means[strata]).reshape(totals.shape)

    @cached_property
    def inflation(self) -> Array:
        """By PSU: n / (n − 1), for the n of its stratum."""
        return np.asarray(self.sizes / np.maximum(self.sizes - 1, 1))[self.survey.strata]

    def deviations(self, values: Array) -> Array:
        """Rows whose cross product is the covariance of the totals of some weighted columns."""
        if own := self.survey.replicates:
            weights = self.survey.weights[self.rows]
            changes = (self.replicates * (weights.mean() / weights) - 1) @ values
            return np.asarray(changes * np.sqrt(own.scales)[:, None])
        return self.scaled(self.centred(_sums(self.psus, values, len(self.survey.strata))))

    def scaled(self, centred: Array) -> Array:
        unsampled = 1 - self.survey.fractions[self.survey.strata]
        return np.asarray(centred * np.sqrt(self.inflation * unsampled)[:, None])


def _sums(codes: Array, values: Array, count: int) -> Array:
    ones, places = np.ones(len(codes)), np.arange(len(codes) + 1)
    return np.asarray(csc_array((ones, codes, places), (count, len(codes))) @ values)


def usual(fitted: Fit, domain: Domain) -> Covariance:
    """As in R's survey package, where each predictor's column costs a degree of freedom."""
    columns = fitted.likelihood.rows.matrices[0].shape[1] + fitted.family.has_thresholds
    if (df := domain.df + 1 - columns) < 1:
        raise FitError(
            f"The survey's design has {domain.df} degrees of freedom, and this method leaves none "
            f"after {columns} coefficients. Use ci='auto', which does not subtract them."
        )
    if domain.survey.replicates:
        return replace(_replicated(fitted, domain, about_estimate=False), df=df)
    deviations = domain.deviations(covariance.row_scores(fitted))
    if isinstance(fitted.family, Binomial | Poisson | Gamma) and fitted.family.link is not LOGIT:
        deviations = np.linalg.solve(covariance.expected_information(fitted), deviations.T).T
    return Covariance("linearization", square_root(deviations.T @ deviations), df)


def conservative(fitted: Fit, domain: Domain) -> Covariance:
    """For ci="auto": a jackknife, since linearization is too narrow with few PSUs or heavy rows.

    Each PSU is left out in turn, and the rest of its stratum makes up for it, in one Newton step.
    """
    leverage = covariance.influence(fitted)[0].clip(0, 0.99)
    rows, count = covariance.row_scores(fitted) / (1 - leverage[:, None]), len(domain.survey.strata)
    if domain.survey.replicates:
        found = _replicated(fitted, domain, about_estimate=True)
        return replace(found, df=domain.df, shares=_shares(rows))
    if "psu" in domain.survey.columns and (
        own := covariance.by_cluster(fitted, domain.psus, count)
    ):
        scores, information = map(domain.centred, own)
        lost = information * domain.inflation[:, None, None]
        deviations = domain.scaled(covariance.steps_without(scores, lost))
    else:  # With so many PSUs, only a single row can hold much of the information.
        deviations = domain.deviations(rows)
    spread = square_root(deviations.T @ deviations)
    return Covariance("design jackknife", spread, domain.df, _shares(rows))


def _shares(scores: Array) -> Callable[[Array], Array]:
    """A variance that a few heavy rows carry has fewer degrees of freedom than the design."""
    gram, heavy = scores.T @ scores, scores[np.argsort(np.sum(scores**2, axis=1))[-_HEAVY:]]

    def shares(gradients: Array) -> Array:
        # A square with this expectation varies as a χ², whose variance is twice its df.
        total = np.sqrt(2) * np.einsum("ki,ij,kj->k", gradients, gram, gradients) + 1e-300
        return np.asarray((heavy @ gradients.T) ** 2 * (np.sum(gradients**2, axis=1) / total))

    return shares


def _replicated(fitted: Fit, domain: Domain, about_estimate: bool) -> Covariance:
    """A replicate that has no estimates, as when it lacks a rare level, is linearized."""
    own = domain.survey.replicates
    assert own is not None
    weights, refit = domain.replicates, Refitter(fitted, exact=True)
    blocks = np.array_split(weights, min(len(weights), 1 + weights.size // _CELLS))
    points = np.vstack([refit(block) for block in blocks])
    if fitted.family.overdispersed:  # whose root has either sign
        points[:, -1] = np.copysign(points[:, -1], fitted.params[-1])
    failed = np.isnan(points).any(axis=1)
    moves = np.linalg.solve(fitted.root, np.nan_to_num(points - fitted.params).T).T
    if failed.any():
        ratios = weights[failed] / fitted.likelihood.weights
        moves[failed] = ratios @ covariance.row_scores(fitted)
    if not (about_estimate or own.method == "acs"):
        moves -= moves[own.scales > 0].mean(axis=0)
    spread = square_root((moves.T * own.scales) @ moves)
    return Covariance("replicates", spread, failed=int(failed.sum()))
