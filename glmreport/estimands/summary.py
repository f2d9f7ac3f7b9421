"""What every result says of its model and of its intervals."""

import math
import re
from dataclasses import replace

import numpy as np

from glmreport.estimands.cache import per_model
from glmreport.estimands.groups import random_effects_of
from glmreport.estimands.sample_facts import imputation_facts, survey_facts
from glmreport.estimands.units import measure_of
from glmreport.estimands.variables import named, variables_of
from glmreport.model import Model
from glmreport.results.estimates import Method
from glmreport.results.groups import Centred
from glmreport.results.model import Clusters, SampleFacts, Summary
from glmreport.results.variables import Measure
from glmreport.uncertainty.pooled import Pooled

_NEARLY_NORMAL = 200  # degrees of freedom


@per_model
def summary_of(model: Model) -> Summary:
    design, response = model.design, model.response
    index, trials = design.frame.index, response.trials
    sample = SampleFacts(
        model.n,
        model.excluded,
        None if trials is None or trials.max() == 1 else int(trials.sum()),
        index.nunique() if index.has_duplicates else None,
        _clusters(model),
        model.sample.exclusions if model.sample else (),
        survey_facts(model),
        imputation_facts(model),
    )
    computed = model.outcome not in design.frame and any(v is True for v in response.categories[1:])
    return Summary(
        model.family.facts,
        replace(named(model, model.outcome), measure=_measure(model)),
        variables_of(model),
        sample,
        response.categories,
        design.exposure,
        design.offset,
        computed and bool(re.search("[<>=]", model.outcome)),
        tuple(
            Centred(
                own.name, own.kind, model.label(own.factors[-1]), own.source in design.predictors
            )
            for own in design.centrings
        ),
    )


def _measure(model: Model) -> Measure | None:
    """That of an outcome whose predictions are amounts."""
    is_amount = not (model.family.outcome.probabilities or model.family.outcome.counts)
    return measure_of(model.label(model.outcome)) if is_amount else None


def _clusters(model: Model) -> Clusters | None:
    if (name := model.clustered_by) is None:
        return None
    random = random_effects_of(model) if model.fitted.grouping else None
    equations = model.fitted.equations
    count = model.design.frame[name].nunique()
    correlation = equations.correlation if equations else ""
    return Clusters(model.label(name), count, random, correlation, name in model.names.labels)


@per_model
def method_of(model: Model) -> Method:
    inference, settings = model.inference, model.settings
    spread, drawn = inference.covariance, inference.method != "delta"
    return Method(
        inference.method,
        settings.level,
        settings.seed if drawn else None,
        settings.draws if drawn else 0,
        spread.failed if spread else inference.failed,
        None if drawn else inference.reason,
        spread.kind if spread else None,
        spread.scale if spread else None,
        corrected=bool(spread and spread.corrected),
        t_limits=_has_t_limits(model),
        adjusted=bool(model.analysis.survey and spread and spread.shares),
        missing_information=_missing_information(model),
    )


def _has_t_limits(model: Model) -> bool:
    """In a large sample they are as good as normal, unless few rows decide some coefficient."""
    spread = model.inference.covariance
    if not (spread and math.isfinite(spread.df)):
        return False
    if model.inference.reason != "many rows":
        return True
    return bool(spread.degrees_of_freedom(model.fitted.root).min() < _NEARLY_NORMAL)


def _missing_information(model: Model) -> float | None:
    if not isinstance(model.inference, Pooled):
        return None
    last = model.family.blocks(model.design.fitted_rows)[-1].positions.stop
    return float(model.inference.missing_information(np.eye(len(model.fitted.params))[:last]).max())
