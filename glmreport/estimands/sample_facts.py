"""What a reader is told of a sample's design and imputations, and the flow of its rows."""

from collections.abc import Sequence

import numpy as np

from glmreport.data.sample import Sample
from glmreport.errors import SpecificationError
from glmreport.model import Model
from glmreport.results.model import ImputationFacts, ImputedVariable, SurveyFacts


def survey_facts(model: Model) -> SurveyFacts | None:
    if (domain := model.analysis.domain) is None:
        return None
    survey, sizes = domain.survey, domain.sizes
    weights = survey.columns.get("weights")
    if own := survey.replicates:
        count = len(own.columns)
        return SurveyFacts(weights, domain.df, replicates=count, method=own.method, rho=own.rho)
    return SurveyFacts(
        weights,
        domain.df,
        len(sizes) if "strata" in survey.columns else None,
        len(survey.strata) if "psu" in survey.columns else None,
        int(np.sum((sizes == 1) & (survey.fractions < 1))),
        "fpc" in survey.columns,
    )


def imputation_facts(model: Model) -> ImputationFacts | None:
    if not (model.design.imputed and model.sample and (own := model.sample.imputations)):
        return None
    variables = (
        ImputedVariable(model.label(name), int(values.missing.sum()), own.models.get(name, ""))
        for name, values in model.design.imputed.items()
    )
    design = model.sample.survey.columns.values() if model.sample.survey else ()
    apart = {*own.auxiliary, *own.redundant, own.cluster, *design}
    return ImputationFacts(
        own.m,
        tuple(variables),
        int(model.design.incomplete.sum()),
        own.known,
        own.method,
        own.iterations,
        own.seed,
        tuple(model.label(name) for name in own.variables if name not in apart),
        tuple(model.label(name) for name in own.auxiliary if name not in own.redundant),
        tuple(map(model.label, filter(None, [own.cluster]))),
        own.fmi,
        own.rhat,
    )


def check_descent(sample: Sample, models: Sequence[Model]) -> None:
    """Each model must be of this sample, or of one that later exclusions made from it."""
    for number, model in enumerate(models, 1):
        own = model.sample.exclusions if model.sample else ()
        total = sum(each.count for each in own) + model.n + (model.excluded or 0)
        if own[: len(sample.exclusions)] != sample.exclusions or total != len(sample.data):
            raise SpecificationError(
                f"Model {number} ({model.formula}) was not fitted to this sample, so their counts "
                "do not add up. Give fit the sample itself, or one that exclude made from it."
            )
