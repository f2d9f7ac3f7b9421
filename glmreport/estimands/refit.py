"""A model with other columns, fitted to the same rows in the same way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from glmreport.design.design import Design
from glmreport.design.matrix import Column
from glmreport.errors import SpecificationError
from glmreport.estimands.cache import per_model
from glmreport.estimators.covariance import SANDWICHES
from glmreport.estimators.fit import estimate
from glmreport.estimators.mixed.fit import estimate_multilevel
from glmreport.families.requests import check_design
from glmreport.model import Model
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.imputations import Estimator, ImputedAnalysis


def fixed_parts(model: Model) -> set[int]:
    return {block.part for block in model.family.blocks(model.design.fitted_rows)}


def with_columns(model: Model, keeps: Callable[[Column], bool]) -> Design:
    """Its design with only some of the fixed columns, and all the random ones."""
    fixed = fixed_parts(model)
    parts = (
        tuple(filter(keeps, columns)) if place in fixed else columns
        for place, columns in enumerate(model.design.parts)
    )
    return replace(model.design, parts=tuple(parts))


def refitted(model: Model, design: Design) -> Model:
    """Once for each set of columns, so that a sentence and its table share their draws."""
    if design.parts == model.design.parts:
        return model
    names = tuple(tuple(column.name for column in part) for part in design.parts)
    if names not in (known := _refits(model)):
        known[names] = _fitted(model, design)
    return known[names]


@per_model
def _refits(model: Model) -> dict[tuple[tuple[str, ...], ...], Model]:
    return {}


def _fitted(model: Model, design: Design) -> Model:
    old, settings = model.analysis, model.settings
    if old.own and old.own.kind in SANDWICHES:
        settings = replace(settings, robust=old.own.kind)
    elif model.fitted.equations or (old.own and old.own.kind != "model" and not settings.cluster):
        raise SpecificationError(
            "This needs further models, and those of a GEE or of a covariance that only "
            "statsmodels has cannot be fitted here. Use glmreport.fit, with cluster= or robust=."
        )
    estimator: Estimator = estimate
    if grouping := model.fitted.grouping:
        estimator = partial(estimate_multilevel, points=1 if grouping.points == 1 else None)
    check_design(design, model.family.in_one_group)
    likelihood = replace(model.fitted.likelihood, rows=design.fitted_rows)
    new = Analysis(estimator(likelihood, design), design, settings, survey=old.survey)
    if isinstance(old, ImputedAnalysis):
        new = ImputedAnalysis.of(new, (own.likelihood.response for own in old.fits[1:]), estimator)
    return replace(model, analysis=new)
