"""Checks of a model's assumptions, as numbers."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc, log_expit, ndtr, stdtr, stdtrit

from glmreport.design import Array
from glmreport.design.design import Rows, check_rank
from glmreport.errors import GlmReportError
from glmreport.estimands.cache import per_model
from glmreport.estimands.ordinal_checks import brant, contrary_terms
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.terms import term_of
from glmreport.estimators import covariance
from glmreport.estimators.fit import maximum, pearson_squares, pearson_statistic
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.mixed.fitted import group_effects
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.family import Family
from glmreport.families.multilevel import Multilevel
from glmreport.model import Model
from glmreport.results.coefficients import HIGH_INFLUENCE, Check
from glmreport.spec import Spec
from glmreport.uncertainty import surveys

# A departure has to be both significant and this large to fail, since large samples detect any.
OVERDISPERSED, ZERO_GAP, MEAN_RATIO = 1.2, 0.02, 1.25
RARE, MIDDLING = 0.05, (0.2, 0.8)
HIGH_LEVERAGE = 0.2
_OF_ESTIMATES = ("outcome rate", "odds and probabilities", "random effects")


@per_model
def checks_of(model: Model) -> tuple[Check, ...]:
    """A check of the rows is made in each imputed data set, and the median one is given."""
    names = model.family.checks
    found: dict[str, dict[str, list[Check]]] = {name: {} for name in names}
    with one_blas_thread():
        for number, own in enumerate(model.completed()):
            for name in (name for name in names if not (number and name in _OF_ESTIMATES)):
                for check in CHECKS[name](model if name in _OF_ESTIMATES else own):
                    found[name].setdefault(check.name, []).append(check)
    return tuple(_median(each) for own in found.values() for each in own.values())


def _median(checks: list[Check]) -> Check:
    made = [check for check in checks if check.passed is not None] or checks
    made.sort(key=lambda check: check.value if np.isnan(check.p_value) else -check.p_value)
    return made[len(made) // 2]


def _design_tail(model: Model, values: Array) -> float:
    """The chance of so high a weighted mean under a survey's design, were its true value 0."""
    domain, weights = model.analysis.domain, model.design.weights
    assert domain is not None and weights is not None
    mean = np.average(values, weights=weights)
    error = np.linalg.norm(domain.deviations((weights * (values - mean))[:, None])) / model.n
    return float(stdtr(domain.df, -mean / (error + 1e-150)))


def _within_groups(model: Model) -> tuple[Family, list[Array]]:
    """The family and indices of single rows, given any random effects."""
    family, fitted = model.family, model.fitted
    if fitted.grouping is None:
        return family, fitted.etas
    assert isinstance(family, Multilevel)
    etas, matrices = family.split(fitted.etas)[0], fitted.likelihood.rows.matrices[family.parts :]
    each = zip(family.terms, matrices, fitted.grouping.codes, group_effects(fitted), strict=True)
    for term, matrix, codes, effects in each:
        etas[term.part] = etas[term.part] + np.sum(matrix * effects.modes[codes], axis=1)
    return family.conditional, etas


def _counts_events(model: Model) -> bool:
    """Whether a row can have several events. One that has a death or none is no count."""
    if model.response.trials is not None:
        return bool(model.response.trials.max() > 1)
    return model.family.outcome.counts and not np.isin(model.response.y, (0, 1)).all()


def _has_dispersion(model: Model) -> bool:
    return _counts_events(model) and model.fitted.residual_df > 0


def _pearson_scale(model: Model, family: Family, etas: list[Array]) -> float:
    """How many times more Pearson's statistic varies than a χ², as it does for small counts.

    The excess kurtosis is exact for Poisson, binomial and negative binomial rows. It is capped, so
    that a few rows with means near 0 cannot hide the overdispersion of the rest.
    """
    mean = np.maximum(family.means(etas)[0] * model.response.size, 1e-9)
    variance = np.maximum(family.variance(model.response, etas), 1e-9)
    kurtosis = 1 / variance + 6 * (variance - mean) / mean**2
    return 1 + float(kurtosis.clip(0, 20).mean()) / 2


def _dispersion(model: Model) -> Iterator[Check]:
    if not _has_dispersion(model):
        return
    (family, etas), df = _within_groups(model), model.fitted.residual_df
    pearson = pearson_statistic(family, model.response, etas, model.design.weights)
    scale = _pearson_scale(model, family, etas)
    p = float(chdtrc(df / scale, pearson / scale))
    if model.analysis.domain:
        p = _design_tail(model, np.nan_to_num(pearson_squares(family, model.response, etas)) - 1)
    fits = family.dispersed or p >= 0.05 or pearson / df < OVERDISPERSED
    details = {"estimated": model.family.dispersed}
    if not fits:  # which alone is worth making the intervals for
        spread = model.inference.covariance
        details["allowed for"] = spread is None or spread.kind not in ("model", "between groups")
        details["two parts"] = bool(model.family.facts.equations[1:])
    yield Check("overdispersion", pearson / df, fits, p, details)


def _zeros(model: Model) -> Iterator[Check]:
    if model.family.dispersed or model.fitted.equations or not _counts_events(model):
        return
    zero = model.family.probability(0, model.fitted.etas)
    both = np.average([model.response.y == 0, zero], axis=1, weights=model.design.weights)
    observed, expected = both.tolist()
    error = np.sqrt(np.sum(zero * (1 - zero))) / model.n + 1e-150
    if (grouping := model.fitted.grouping) is not None:  # whose rows share their luck
        surplus = np.bincount(grouping.outermost, (model.response.y == 0) - zero)
        error = max(error, surplus.std() * np.sqrt(len(surplus)) / model.n)
    p = float(2 * ndtr(-abs(observed - expected) / error))
    if model.analysis.domain:
        p = 2 * _design_tail(model, ((model.response.y == 0) - zero) * np.sign(observed - expected))
    fits = p >= 0.05 or abs(observed - expected) < ZERO_GAP
    yield Check("zeros", observed, fits, p, {"expected": expected})


def _mean(model: Model) -> Iterator[Check]:
    """Only if it fails. A wrong curve's few huge predictions can carry an average with them."""
    if model.family.link.name != "log" or model.family.outcome.probabilities:
        return
    y, means = model.response.y, model.family.means(model.fitted.etas)[0]
    observed, expected = np.average([y, means], axis=1, weights=model.design.weights).tolist()
    p = float(2 * ndtr(-abs(observed - expected) * np.sqrt(len(y)) / y.std()))
    if p < 0.05 and not 1 / MEAN_RATIO < expected / observed < MEAN_RATIO:
        yield Check("mean", observed, False, p, {"expected": expected})


def _exposure(model: Model) -> Iterator[Check]:
    """Free the exposure's coefficient. The sandwich keeps overdispersion from failing this too."""
    if (name := model.design.exposure) is None:
        return
    if model.family.outcome.counts and not _counts_events(model):
        return  # The event ends the time at risk, so the rows with one have less exposure.
    family, rows, grouping = (
        _within_groups(model)[0],
        model.design.fitted_rows,
        model.fitted.grouping,
    )
    first = np.column_stack([np.log(model.design.variables[name].numbers), rows.matrices[0]])
    freed = Rows((first, *rows.matrices[1 : family.parts]), rows.offset)
    try:
        check_rank(first, [name] * first.shape[1])
        fitted = maximum(Likelihood(family, freed, model.response, weights=model.design.weights))
    except GlmReportError:
        fitted = None
    if fitted is None:
        yield Check("exposure", np.nan, None)
        return
    clusters = model.analysis.clusters if grouping is None else grouping.outermost
    if domain := model.analysis.domain:
        spread = surveys.conservative(fitted, domain)
    elif clusters is not None:
        spread = covariance.clustered(fitted, clusters)
    elif fitted.residual_df >= 10:
        spread = replace(covariance.sandwich(fitted, "HC3"), df=fitted.residual_df)
    else:
        spread = covariance.model_based(fitted)
    slope, error = 1 + fitted.params[0], np.linalg.norm(fitted.root[0] @ spread.spread)
    df, alpha = min(spread.df, 1e12), model.settings.alpha
    p, reach = float(2 * stdtr(df, -abs(slope - 1) / error)), stdtrit(df, 1 - alpha / 2) * error
    details = {"low": slope - reach, "high": slope + reach, "level": model.settings.level}
    yield Check("exposure", slope, p >= alpha, p, details)


def _ordinal(model: Model) -> Iterator[Check]:
    if len(model.response.categories) < 3:
        return
    if (test := brant(model)) is None:
        yield Check("proportional odds", np.nan, None)
    else:
        p = float(chdtrc(test[1], test[0]))
        yield Check("proportional odds", test[0], p >= 0.05, p, {"df": test[1]})
    contrary = [term_of(model, column) for column in contrary_terms(model)]
    yield Check("linear direction", len(contrary), not contrary, details={"terms": contrary})


def _event_rate(model: Model) -> float:
    weights = np.ones(model.n) if model.design.weights is None else model.design.weights
    responses = (own.response for own in model.completed())
    return float(np.mean([np.sum(weights * r.y) / np.sum(weights * r.size) for r in responses]))


def _rate(model: Model) -> Iterator[Check]:
    rate = _event_rate(model)
    yield Check("outcome rate", rate, MIDDLING[0] <= rate <= MIDDLING[1])


def _in_range(model: Model) -> Iterator[Check]:
    means = model.family.means(model.fitted.etas)[0]
    outside = int(np.sum((means < -1e-9) | (means > 1 + 1e-9)))
    yield Check("predictions in range", outside, not outside, details={"share": outside / model.n})


def _odds(model: Model) -> Iterator[Check]:
    """Set the odds ratio furthest from 1 beside the ratio of probabilities at typical values."""
    scenario, design, examples = Scenario.of(model, Spec()), model.design, []
    bound = {name for zero in design.zeros for name in (zero.name, zero.where.name)}
    free = [name for name in model.predictors if name not in bound]
    if not free or design.dependences:  # which leave no typical row
        return
    for variable in map(design.variable, free):
        if variable.discrete:
            base = design.reference(variable.name)
            ends = [base, next(level for level in reversed(variable.levels) if level != base)]
        else:
            ends = [variable.mean, min(variable.mean + variable.sd, variable.span[1])]
            if np.mean(variable.numbers < ends[1]) > 0.99:  # a far-out row has inflated the SD
                middle, high = np.quantile(variable.numbers, [0.5, 0.84])
                ends = [middle, high] if high > middle else ends
        rows = scenario.typical_rows(pd.DataFrame({variable.name: ends}))
        before, after = model.family.indices(rows)[0].at(model.fitted.params)
        with np.errstate(over="ignore"):
            odds, risk = np.exp([after - before, log_expit(after) - log_expit(before)])
        ratios = {"odds": odds, "risk": risk}
        examples.append((abs(after - before), {"variable": variable.name, "ends": ends, **ratios}))
    rate, furthest = _event_rate(model), max(examples, key=lambda pair: pair[0])[1]
    yield Check("odds and probabilities", rate, rate < RARE, details=furthest)


def _leverage(model: Model) -> Iterator[Check]:
    leverage = covariance.influence(model.fitted)[0]
    highest = float(leverage.max())
    yield Check("leverage", highest, highest <= max(HIGH_LEVERAGE, 3 * leverage.mean()))


def _influence(model: Model) -> Iterator[Check]:
    if model.fitted.residual_df < 10:
        yield Check("influential rows", np.nan, None)
        return
    distance = covariance.influence(model.fitted)[1]
    if model.analysis.domain and (own := model.inference.covariance):
        distance = distance / (np.sum(own.spread**2) / len(own.spread))  # the design effect
    elif _has_dispersion(model) and not model.family.dispersed:
        distance = distance / max(1, model.fitted.pearson / model.fitted.residual_df)
    order = np.flatnonzero(distance > HIGH_INFLUENCE)
    rows = list(dict.fromkeys(model.design.frame.index[order[np.argsort(-distance[order])]] + 1))
    details = {"rows": rows, "limit": HIGH_INFLUENCE}
    yield Check("influential rows", float(distance.max()), not rows, details=details)


def _variance(model: Model) -> Iterator[Check]:
    if (grouping := model.fitted.grouping) is not None:
        extras = model.family.extras(model.fitted.params)
        sd = float(min(value for own, value in extras.items() if len(own.effects) == 1))
        yield Check("random effects", sd, not grouping.singular)


CHECKS: dict[str, Callable[[Model], Iterator[Check]]] = {
    "overdispersion": _dispersion,
    "zeros": _zeros,
    "mean": _mean,
    "exposure": _exposure,
    "proportional odds": _ordinal,
    "outcome rate": _rate,
    "predictions in range": _in_range,
    "odds and probabilities": _odds,
    "leverage": _leverage,
    "influential rows": _influence,
    "random effects": _variance,
}
