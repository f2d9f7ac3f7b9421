"""One analysis, made in each of a sample's imputed data sets."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from glmreport.design.design import Design
from glmreport.design.groups import centred
from glmreport.design.response import Response
from glmreport.errors import DataError, GlmReportError, SpecificationError
from glmreport.estimators.fit import Fit
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.requests import check_design
from glmreport.uncertainty import multilevel, rule
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.delta import Delta
from glmreport.uncertainty.inference import Inference, Points
from glmreport.uncertainty.pooled import Pooled

Estimator = Callable[[Likelihood, Design], Fit]

_MOST_KEPT = 4_000_000  # numbers in the data sets' matrices


@dataclass(frozen=True)
class ImputedAnalysis(Analysis):
    """`fitted` has the mean parameters, on the rows of the first data set.

    So has each of `fits`. Its own are in `designs`, or are made again if they would fill memory.
    """

    fits: tuple[Fit, ...] = field(kw_only=True)
    designs: tuple[Design, ...] = field(kw_only=True)
    estimator: Estimator = field(kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.settings.ci not in ("auto", "delta"):
            raise SpecificationError(
                f"Imputations are pooled by Rubin's rules, which take standard errors and not "
                f"ci={self.settings.ci!r}. Use ci='auto' or 'delta'."
            )

    @staticmethod
    def of(first: Analysis, others: Iterable[Response], estimator: Estimator) -> "ImputedAnalysis":
        """`others` are the outcomes of the later data sets."""
        shared, fits = first.fitted.likelihood, [first.fitted]
        designs, size = [first.design.completed(0)], shared.n * len(first.design.columns)
        for number, response in enumerate(others, 1):
            design = first.design.completed(number)
            designs += [design] if number * size < _MOST_KEPT else []
            try:
                if response.categories != shared.response.categories:
                    raise DataError(f"{response.name!r} has other categories than in the first.")
                check_design(design, shared.family)
                own = estimator(replace(shared, rows=design.fitted_rows, response=response), design)
            except GlmReportError as error:
                raise type(error)(f"In imputed data set {number + 1}: {error}") from None
            fits.append(replace(own, likelihood=replace(own.likelihood, rows=shared.rows)))
        mean = replace(
            first.fitted,
            params=np.mean([own.params for own in fits], axis=0),
            dispersion=float(np.mean([own.dispersion for own in fits])),
            known_loglik=np.nan,
        )
        if mean.grouping:
            each = [own.grouping.at_boundary for own in fits if own.grouping]
            mostly = tuple((np.mean(each, axis=0) > 0.5).tolist())
            mean = replace(mean, grouping=replace(mean.grouping, at_boundary=mostly))
        return ImputedAnalysis(
            mean,
            first.design,
            first.settings,
            survey=first.survey,
            fits=tuple(fits),
            designs=tuple(designs),
            estimator=estimator,
        )

    def completed(self) -> Iterator[Analysis]:
        for number, own in enumerate(self.fits):
            kept = number < len(self.designs)
            design = self.designs[number] if kept else self.design.completed(number)
            fitted = replace(own, likelihood=replace(own.likelihood, rows=design.fitted_rows))
            analysis = _Completed(fitted, design, self.settings, survey=self.survey)
            vars(analysis).update(domain=self.domain, clusters=self.clusters)
            yield analysis

    @cached_property
    def estimates(self) -> Points:
        values = np.array([own.params for own in (self.fitted, *self.fits)])
        return Points(values, near=True, imputations=len(self.fits))

    def infer(self) -> Inference:
        each: list[Delta] = []
        with one_blas_thread():
            for analysis in self.completed():
                own = analysis.infer()
                assert isinstance(own, Delta) and own.covariance is not None
                # Only the first one's shares are used, and they hold its rows.
                light = replace(own.covariance, shares=None)
                each.append(replace(own, covariance=light) if each else own)
        # As R counts them, a negative binomial model's dispersion costs none.
        return Pooled.of(each, max(self.fitted.residual_df + self.fitted.family.overdispersed, 1))

    def complete_cases(self) -> Analysis:
        """The same columns on the rows that had nothing imputed."""
        kept, own = ~self.design.incomplete, self.fitted.likelihood
        weights = None if own.weights is None else own.weights[kept] / own.weights[kept].mean()
        design = replace(
            self.design,
            frame=centred(self.design.frame[kept], self.design.centrings),
            excluded=self.design.excluded + int(np.sum(~kept)),
            weights=weights,
            imputed={},
        )
        check_design(design, own.family)
        response = own.response.take(kept)
        likelihood = replace(own, rows=design.fitted_rows, response=response, weights=weights)
        return _Completed(
            self.estimator(likelihood, design), design, self.settings, survey=self.survey
        )


class _Completed(Analysis):
    """Its ci="auto" is the covariance that would stand in for a bootstrap."""

    def _automatic(self) -> Inference:
        if self.domain or (self.settings.robust and not self.settings.cluster):
            return super()._automatic()
        if self.fitted.grouping:
            spread = multilevel.usual(self.fitted, self.design)
        else:
            spread = rule.substitute(self.fitted, self.clusters, "imputed") or self._declared()
        return Delta.of(self.fitted, self.settings.alpha, spread)
