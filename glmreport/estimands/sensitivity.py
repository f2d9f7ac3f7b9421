"""A view's predictions under other interval methods, and with its covariates held otherwise."""

import warnings
from contextlib import suppress
from dataclasses import replace

from glmreport.errors import GlmReportError, GlmReportWarning, SpecificationError
from glmreport.estimands.cache import per_model
from glmreport.estimands.summary import method_of
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.results.predictions import Predictions
from glmreport.uncertainty.imputations import ImputedAnalysis


def under_other_methods(model: Model) -> list[Model]:
    """The model under each other interval method that is possible, and not too costly."""
    own, found = method_of(model), []
    costly = own.reason in ("many rows", "many parameters") or own.name == "bootstrap"
    costly |= model.fitted.grouping is not None
    for ci in ("simulation", "delta") if costly else ("bootstrap", "simulation", "delta"):
        # The table's note counts any failed resamples.
        quietly = warnings.catch_warnings(action="ignore", category=GlmReportWarning)
        with suppress(GlmReportError), quietly:
            settings = replace(model.settings, ci=ci)
            other = replace(model, analysis=replace(model.analysis, settings=settings))
            if replace(method_of(other), reason=own.reason) != own:
                found.append(other)
    return found


@per_model
def complete_cases(model: Model) -> Model | None:
    """An imputed model on the rows that had nothing imputed, if it has estimates there."""
    if isinstance(model.analysis, ImputedAnalysis):
        with suppress(GlmReportError):
            found = replace(model, analysis=model.analysis.complete_cases())
            method_of(found)  # which may leave a survey's design no degrees of freedom
            return found
    return None


def alternatives(view: View, others: list[Model]) -> list[Predictions]:
    """As they are first. A model's views are given the same `others`, so as to share the draws."""
    views = [view, *(view.under(model=other) for other in others)]
    found = [own.predictions for own in views]
    if view.quantity.held:
        other = "observed" if view.scenario.covariates == "typical" else "typical"
        with suppress(SpecificationError):  # it can ask for rows that cannot exist
            found.append(view.under(covariates=other).predictions)
    if complete := complete_cases(view.model):
        held = view.quantity.held if view.scenario.covariates == "typical" else {}
        with suppress(SpecificationError):
            found.append(
                replace(view, fixed={**held, **view.fixed}).under(model=complete).predictions
            )
    return found
