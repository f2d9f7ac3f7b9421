"""The regression of each variable in a plan, ready to run in some chains."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from glmreport.design import Array
from glmreport.design.response import Response
from glmreport.families.family import Family
from glmreport.families.links import IDENTITY, INVERSE, SQRT
from glmreport.families.registry import family_named
from glmreport.imputation.conditionals import Conditional, Ordered, Outcome
from glmreport.imputation.plan import Plan
from glmreport.imputation.random_effects import RandomEffect
from glmreport.imputation.regression import Regression
from glmreport.imputation.variables import Variable

# A weak prior's SD, for a log odds or the like: of the effect of a dummy, or of one SD of any sum
# of the predictors. In a normal regression the unit is the residual SD, and effects can be larger.
_PRIOR_SD, _NORMAL_PRIOR_SD = 2.5, 10.0


def models_of(plan: Plan, chains: int) -> list[Conditional]:
    """In the order in which they are drawn: covariates, the outcome, and then the auxiliaries."""
    everywhere = np.ones(len(plan.request.frame), bool)
    models = [
        _conditional(plan, own, [v for v in plan.covariates if v is not own], everywhere, chains)
        for own in plan.covariates
        if len(own.missing) and own.size > 1
    ]
    later = [plan.outcome.variable, *plan.auxiliaries]
    informative = np.logical_or.accumulate([own.codes >= 0 for own in later[::-1]])[::-1]
    models.append(outcome_model(plan, informative[0], chains))
    for place, own in enumerate(plan.auxiliaries, 1):
        before = [*plan.covariates, *later[:place]]
        models.append(_conditional(plan, own, before, informative[place], chains))
    return models


def outcome_model(plan: Plan, informative: Array, chains: int, grouped: bool = True) -> Outcome:
    outcome, fixed = plan.outcome, plan.fixed
    family, y = outcome.family, plan.matrix[fixed["outcome"]]
    predictors = _predictors(family, plan.parts)
    weights = plan.request.weights * informative
    effects = _intercepts(plan, predictors, weights) if grouped else []
    for grouping, column, part in plan.slopes if grouped else ():
        if (clusters := plan.request.groupings.get(grouping)) is not None:
            effects += [
                RandomEffect(grouping, clusters, weights, column, at, [column])
                for at in ([part] if family.parts > 1 else range(len(predictors)))
            ]
    trials = np.maximum(y, plan.matrix[fixed["trials"]]) if "trials" in fixed else None
    start = _start(family, predictors, Response("", y, trials), chains)
    if "offset" in fixed and not family.has_thresholds:
        start[:, 0] -= plan.matrix[fixed["offset"]].mean() * (not family.side)
    prior = _prior(plan, family, predictors)
    regression = Regression(family, predictors, prior, start, fixed.get("offset"), effects)
    columns = fixed["outcome"], fixed.get("trials")
    return Outcome(outcome.variable, regression, informative, outcome.values, *columns)


def _conditional(
    plan: Plan, variable: Variable, given: Sequence[Variable], informative: Array, chains: int
) -> Conditional:
    if variable.ordered:
        family = family_named("linear")
    elif variable.size == 2:
        family = family_named("logistic")
    else:
        family = replace(family_named("multinomial"), categories=variable.size)  # type: ignore[call-arg]
    predictors = _predictors(family, [plan.made_of(given)])
    effects = [] if variable.grouping else _intercepts(plan, predictors, plan.request.weights)
    prior = _prior(plan, family, predictors)
    if variable.ordered:  # whose latent scale is known, so that there can be many predictors
        prior[1:, 1:] += np.eye(len(prior) - 1) / 4
    y = plan.start[variable] * (0.0 if variable.ordered else 1.0)
    start = _start(family, predictors, Response("", y), chains)
    regression = Regression(family, predictors, prior, start, None, effects)
    return (Ordered if variable.ordered else Conditional)(variable, regression, informative)


def _predictors(family: Family, parts: Sequence[Sequence[int]]) -> list[Array]:
    """A multinomial model has the same ones for each of its equations."""
    arrays = [np.array(part, int) for part in parts]
    return arrays * len(family.facts.equations) if len(arrays) == 1 else arrays


def _start(family: Family, predictors: Sequence[Array], response: Response, chains: int) -> Array:
    values = family.start(response)
    start = np.zeros((chains, sum(map(len, predictors)) + family.auxiliary))
    if family.has_thresholds:
        start[:, -family.auxiliary :] = np.unique(values[0][response.y < family.auxiliary])
    else:
        firsts = np.cumsum([0, *map(len, predictors), *[1] * family.auxiliary])[:-1]
        start[:, firsts] = values
    return start


def _prior(plan: Plan, family: Family, predictors: Sequence[Array]) -> Array:
    """Too weak to move what the data determine, whatever the predictors' units and origins."""
    blocks = []
    for columns in predictors:
        own = plan.matrix[columns]
        ranges, sloped = np.ptp(own, axis=1), columns > 0
        extreme = (own == own.min(axis=1)[:, None]) | (own == own.max(axis=1)[:, None])
        dummies = np.where(ranges > 0, ranges**2 * extreme.all(axis=1), 1)
        precision = (own @ own.T / own.shape[1] + np.diag(dummies)) * np.outer(sloped, sloped)
        if family.quadratic:
            precision = np.diag(dummies * sloped) / _NORMAL_PRIOR_SD**2
        elif family.link in (IDENTITY, INVERSE, SQRT):  # whose coefficients have the outcome's unit
            variance = plan.matrix[plan.fixed["outcome"]].var()
            precision *= 1e-6 * (variance if family.link is INVERSE else 1 / variance)
        else:
            precision /= _PRIOR_SD**2
        blocks.append(precision + 1e-7 * np.diag(np.diag(precision) if family.side else sloped))
    return block_diag(*blocks)


def _intercepts(plan: Plan, predictors: Sequence[Array], weights: Array) -> list[RandomEffect]:
    found = []
    for grouping, clusters in plan.request.groupings.items():
        first = np.unique(clusters, return_index=True)[1][clusters]
        shared = np.flatnonzero((plan.matrix == plan.matrix[:, first]).all(axis=1))
        found += [
            RandomEffect(grouping, clusters, weights, 0, index, shared)
            for index in range(len(predictors))
        ]
    return found
