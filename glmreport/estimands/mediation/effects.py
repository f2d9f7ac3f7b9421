"""The effects, as differences between potential outcomes, with their intervals."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product, repeat
from typing import Any

import numpy as np
from scipy.special import fdtrc

from glmreport.design import Array
from glmreport.errors import FitError, GlmReportWarning
from glmreport.estimands.hypotheses import no_effect
from glmreport.estimands.mediation.potential import PotentialOutcomes, arms_of
from glmreport.estimands.mediation.request import Request, request_of
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.summary import summary_of
from glmreport.estimands.term_tests import wald
from glmreport.estimators.threads import one_blas_thread
from glmreport.families.links import DIFFERENCE, Scale
from glmreport.model import Model
from glmreport.results.estimates import Estimates, Method
from glmreport.results.mediation import Decomposition, Mediation, Moderation
from glmreport.results.tests import Test
from glmreport.spec import Spec
from glmreport.uncertainty import joint
from glmreport.uncertainty.delta import t_limits
from glmreport.uncertainty.inference import Inference
from glmreport.uncertainty.percentiles import Percentiles
from glmreport.uncertainty.pooled import Pooled

_NEAR = 1e-4  # the share of its deviation by which each of the delta method's points has moved


@dataclass(frozen=True)
class _Limits:
    """Summarizes a quantity from its estimate and its values at draws, or at `_NEAR` deviations."""

    method: Method
    df: float

    def __call__(self, values: Array, scale: Scale = DIFFERENCE) -> Estimates:
        estimate, others, alpha = values[:1], values[None, 1:], self.method.alpha
        if self.method.draws:
            none = np.empty((0, 0))
            drawn = Percentiles(self.method.name, none, alpha, none, residual_df=self.df)
            found = drawn.limits(estimate, others, scale)
        else:
            error = np.linalg.norm(others - estimate, axis=1) / _NEAR
            found = t_limits(estimate, error, np.array(min(self.df, 1e12)), scale, alpha)
        return Estimates(estimate, *found)[0].map(float)

    def all_equal(self, values: Array) -> Test:
        gaps = values[1:] - values[0]
        gaps = gaps[:, np.isfinite(gaps).all(axis=0)]
        moves = (gaps[:, 1:] - gaps[:, :1]) / _NEAR
        covariance = np.cov(gaps[:, 1:]) if self.method.draws else moves @ moves.T
        statistic = float(gaps[:, 0] @ np.linalg.pinv(covariance) @ gaps[:, 0])
        count, df = len(gaps), min(self.df, 1e12)
        p = float(fdtrc(count, df, statistic / count))
        return Test(statistic / count, count, p, df) if df < 1e9 else Test(statistic, count, p)


def mediation_of(mediators: Sequence[Model], outcome: Model, spec: Spec) -> Mediation:
    request, scenario = request_of(mediators, outcome, spec), Scenario.of(outcome, spec)
    quantity = replace(scenario.quantity(request.fixed), covariates="observed", held={})
    with one_blas_thread(), np.errstate(all="ignore"):
        means, limits, clipped = _means([outcome, *mediators], request)
        means = np.exp(means) if scenario.target.geometric else means
        arms, keys = len(arms_of(len(mediators))), quantity.keys
        means = means.reshape(len(request.settings), len(request.pairs), arms, len(keys), -1)
        cells = list(product(enumerate(request.pairs), enumerate(keys)))

        def split(values: Array, group: Any) -> Iterator[Decomposition]:
            for (j, pair), (k, category) in cells:
                yield Decomposition(pair, category, group, *_effects(values[j, :, k], limits))

        groups = zip(means, request.groups or [None], strict=True)
        rows = tuple(row for values, group in groups for row in split(values, group))
        result = Mediation(
            summary_of(outcome),
            limits.method,
            quantity,
            summary_of(outcome)[request.treatment],
            tuple(map(summary_of, mediators)),
            rows,
            None,
            request.fixed,
            _interaction(mediators, outcome, request.treatment),
            clipped,
        )
        indirect = means[:, :, 2] - means[:, :, 1]
        if request.moderator is None:
            # Every pair of levels would repeat what the pairs with the first level say.
            own = [pair[0] == request.pairs[0][0] for pair in request.pairs]
            with_zero = np.insert(indirect[0, own], 0, 0, axis=0).swapaxes(0, 1)
            each = dict(zip(keys, map(limits.all_equal, with_zero), strict=True)) if own[1:] else {}
            return replace(result, joint=each)
        variable = result.variable(request.moderator)
        several = len(means) > 2 and not variable.continuous
        tests = (limits.all_equal(indirect[:, j, k]) for (j, _), (k, _) in cells if several)
        differences = tuple(split(means[-1] - means[0], None))
        return replace(
            result, moderation=Moderation(variable, request.groups, differences, (*tests,))
        )


def _effects(means: Array, limits: _Limits) -> tuple[Any, ...]:
    control, crossed, treated, *alone = means
    indirect, total = treated - crossed, treated - control
    return (
        *map(limits, (indirect, crossed - control, total)),
        tuple(limits(own - crossed) for own in alone),
        limits(indirect / total),
        (float(control[0]), float(treated[0])),
    )


def _interaction(mediators: Sequence[Model], outcome: Model, treatment: str) -> Test | None:
    rows = np.vstack([no_effect(outcome, [treatment, own.outcome]) for own in mediators])
    return wald(outcome, rows) if len(rows) else None


def _data_sets(models: Sequence[Model]) -> Iterator[tuple[tuple[Model, Inference], ...]]:
    """A model that has no imputed variable is the same in each."""
    each: list[Iterator[tuple[Model, Inference]]] = [
        zip(own.completed(), own.inference.each, strict=True)
        if isinstance(own.inference, Pooled)
        else repeat((own, own.inference), _imputations(models))
        for own in models
    ]
    return zip(*each, strict=True)


def _imputations(models: Sequence[Model]) -> int:
    pooled = (own.inference for own in models if isinstance(own.inference, Pooled))
    return max((len(own.each) for own in pooled), default=1)


def _degrees_of_freedom(models: Sequence[Model], treatment: str) -> float:
    """The fewest that any path has."""
    paths = [(own, treatment) for own in models] + [(models[0], own.outcome) for own in models[1:]]
    rows = ((model, no_effect(model, [name])) for model, name in paths)
    df = min(model.inference.df(own) for model, own in rows if len(own))
    return df if df < 1e9 else np.inf


def _means(models: Sequence[Model], request: Request) -> tuple[Array, _Limits, bool]:
    """Each mean's estimate and then its other values, with what summarizes those.

    Where a model is not resampled, draws still follow the skew that a product of paths has.
    """
    settings, m = models[0].settings, _imputations(models)
    resamples = all(own.inference.method == "bootstrap" for own in models)
    name = "bootstrap" if resamples else "delta" if settings.ci == "delta" else "simulation"
    df, generator = (
        _degrees_of_freedom(models, request.treatment),
        np.random.default_rng(settings.seed),
    )
    estimates, moves, clipped = [], [], False
    for number, members in enumerate(_data_sets(models)):
        (outcome, *mediators), inferences = zip(*members, strict=True)
        potential = PotentialOutcomes(outcome, mediators, request)
        analyses = [own.analysis for own in (outcome, *mediators)]
        estimates.append(potential.estimate)
        if resamples:
            moves.append(
                potential.moved(
                    _usable(joint.resampled(analyses, potential.values), settings.draws)
                )
            )
        else:
            rows = joint.deviations(analyses, inferences, potential.values)
            if name == "delta":
                moves.append(potential.linear(rows) * _NEAR / np.sqrt(m))
            elif draws := len(range(number, settings.draws, m)):
                fits = [own.fitted for own in analyses]
                moves.append(potential.moved(joint.simulated(fits, rows, df, draws, generator)))
        clipped |= potential.clipped
    centre, others = np.mean(estimates, axis=0), np.vstack(moves)
    if m > 1:  # Rubin's variance between imputations
        between = (estimates - centre) * np.sqrt((1 + 1 / m) / (m - 1))
        if name == "delta":
            others = np.vstack([others, between * _NEAR])
        else:
            others += joint.student(between, m - 1, len(others), generator)
    method = Method(name, settings.level, t_limits=not resamples and df < np.inf)
    if name != "delta":
        failed = settings.draws - len(others)
        method = replace(method, seed=settings.seed, draws=settings.draws, failed=failed)
    return np.vstack([centre, centre + others]).T, _Limits(method, df), clipped


def _usable(shifts: Array, draws: int) -> Array:
    message = (
        f"In {draws - len(shifts):,} of the {draws:,} resamples, one of the models has no "
        "estimates. Use ci='auto' or 'simulation'."
    )
    if len(shifts) < draws / 2:
        raise FitError(message)
    if len(shifts) < 0.99 * draws:
        warnings.warn(f"{message} The notes say that they were left out.", GlmReportWarning, 2)
    return shifts
