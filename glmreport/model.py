"""A fitted model, with the user's words and its one set of draws."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.design.design import Design
from glmreport.design.response import Response
from glmreport.errors import DataError, SpecificationError
from glmreport.estimators.covariance import MODEL_BASED
from glmreport.estimators.fit import Fit
from glmreport.families.family import Family
from glmreport.families.multilevel import Multilevel
from glmreport.spec import check_covariates
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.inference import Inference
from glmreport.uncertainty.settings import SANDWICHES, Settings

_MOST_DRAWN_NUMBERS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An immutable fitted model. Make one with `fit` or `wrap`.

    Attributes
    ----------
    n, excluded
        The numbers of rows used, and left out for missing values. The second is None for a
        wrapped result that keeps no trace of them.
    outcome, predictors
        The variables' names.
    loglik
        The log likelihood, or NaN for a model that has none, as with a survey or imputations.
    """

    analysis: Analysis
    names: Names
    formula: str = ""
    wrapped: bool = False
    #: The user's frame, for describing columns that the model does not use.
    data: Any = None
    #: Whether the rows that were left out for missing values are known.
    exclusions_known: bool = True
    #: The codes that the user declared missing, by column.
    missing: Mapping[str, list[Any]] = field(default_factory=dict)
    #: The increase for which a variable's coefficients are given, where the user named one.
    per: Mapping[str, float | str] = field(default_factory=dict)
    #: How predictions hold the other variables, unless a call says otherwise.
    covariates: str = "typical"
    #: The sample that was given in place of a frame.
    sample: Sample | None = None

    def __post_init__(self) -> None:
        settings = self.settings
        check_covariates(self.covariates)
        if self.fitted.grouping and (settings.cluster or settings.robust):
            raise SpecificationError(
                "A multilevel model accounts for its groups itself; leave out cluster and robust."
            )
        own, resampled = self.analysis.own, settings.ci == "bootstrap" and not settings.cluster
        if resampled and own and own.kind not in (*MODEL_BASED, *SANDWICHES):
            raise SpecificationError(
                f"A bootstrap of rows would ignore the dependence that this result's {own.kind} "
                "covariance allows for. Use ci='auto', 'simulation' or 'delta'."
            )
        if settings.cluster and self.design.frame[settings.cluster].nunique() < 3:
            raise DataError(
                f"Clustered intervals need at least three clusters, and {settings.cluster!r} has "
                "fewer. Enter it as a predictor instead."
            )
        if settings.draws * len(self.fitted.params) > _MOST_DRAWN_NUMBERS:
            raise SpecificationError(
                f"The limit on draws times parameters is {_MOST_DRAWN_NUMBERS:,}. Use fewer draws."
            )

    def __deepcopy__(self, _: Any) -> "Model":
        return self

    def __getstate__(self) -> dict[str, Any]:
        """The draws are made again, the same, on first use."""
        return {name: value for name, value in vars(self).items() if name != "inference"}

    @cached_property
    def inference(self) -> Inference:
        return self.analysis.infer()

    def completed(self) -> Iterator["Model"]:
        """The model in each imputed data set, or else this one. Its rows are made when needed."""
        for analysis in self.analysis.completed():
            yield self if analysis is self.analysis else replace(self, analysis=analysis)

    @property
    def fitted(self) -> Fit:
        return self.analysis.fitted

    @property
    def design(self) -> Design:
        return self.analysis.design

    @property
    def settings(self) -> Settings:
        return self.analysis.settings

    @property
    def family(self) -> Family:
        return self.fitted.family

    @property
    def response(self) -> Response:
        return self.fitted.likelihood.response

    @property
    def n(self) -> int:
        return self.fitted.likelihood.n

    @property
    def excluded(self) -> int | None:
        return self.design.excluded if self.exclusions_known else None

    @property
    def loglik(self) -> float:
        return self.fitted.loglik

    @property
    def outcome(self) -> str:
        return self.response.name

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.design.predictors

    @property
    def clustered_by(self) -> str | None:
        """The (first) column that groups dependent rows, by random effects, clustering or GEE."""
        family = self.family
        return (
            family.terms[0].factors[0] if isinstance(family, Multilevel) else self.settings.cluster
        )

    def label(self, name: str) -> str:
        """The words for a variable."""
        if name == self.outcome and name not in self.design.frame:  # such as I(y > 0)
            return self.names.labels.get(name) or re.sub(r"^[CI]\((.*)\)$|\bnp\.", r"\1", name)
        return self.names.labels.get(name) or name

    def __repr__(self) -> str:
        return f"<glmreport {self.family.name} model: {self.formula}; N = {self.n:,}>"


class StatsmodelsResult(Protocol):
    """What the `fit` method of a statsmodels model returns."""

    @property
    def model(self) -> Any: ...

    @property
    def params(self) -> Any: ...


ModelLike = Model | StatsmodelsResult
