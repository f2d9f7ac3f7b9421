"""Two one-sided tests that a contrast lies between the user's bounds."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import ndtr

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.estimands.contrasts import compare, comparing, statistics
from glmreport.estimands.scenario import Scenario, Side
from glmreport.estimands.view import View
from glmreport.families.links import DIFFERENCE, RATIO, Scale
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Contrasts
from glmreport.results.probing import Equivalence
from glmreport.spec import Spec, listed
from glmreport.uncertainty.inference import NORMAL, Distribution

_Summarize = Callable[..., Estimates]


def equivalence_in(view: View, spec: Spec, bounds: Any) -> Equivalence:
    view, comparison = comparing(view, spec)
    own, scale = view.scenario, RATIO if spec.scale == "ratio" else DIFFERENCE
    bounds = _checked(bounds, scale, view.quantity.is_probability)
    nulls = [replace(scale, null=bound) for bound in bounds]
    scenario = _Against(own.model, own.target, own.covariates, nulls=nulls)
    found = compare(scenario, comparison, view.frame(view.groups)).map(lambda v: v.reshape(-1, 2).T)
    df = np.where(np.array(scenario.df) < NORMAL, scenario.df, np.inf)
    t = np.array([statistics(view.model, found[k], null, df) for k, null in enumerate(nulls)])
    p_values = np.where(t * [[1], [-1]] > 0, found.p_value / 2, 1 - found.p_value / 2)
    estimates = replace(found[0], p_value=p_values.max(axis=0))
    return Equivalence(Contrasts(*view.context, estimates, comparison), bounds, t, p_values, df)


def _checked(given: Any, scale: Scale, is_probability: bool) -> tuple[float, float]:
    ends, is_ratio = listed(given), scale is RATIO
    if not all(isinstance(end, Real) and scale.low < float(end) < np.inf for end in ends):
        ends = []
    if len(ends) == 1:
        ends.insert(0, 1 / ends[0] if is_ratio else -ends[0])
    if len(ends) != 2 or not ends[0] < scale.null < ends[1]:
        raise SpecificationError(
            "For a ratio, bounds takes two positive numbers around 1, as in (0.8, 1.25), or the "
            "upper."
            if is_ratio
            else "For a difference, bounds takes two numbers around 0, as in (-0.1, 0.1), or the "
            "upper. Bounds around 1 need scale='ratio'."
        )
    if is_probability and not is_ratio and min(-ends[0], ends[1]) >= 1:
        raise SpecificationError(
            "Probabilities cannot differ by more than 1, so give bounds as proportions: 0.05 for "
            "five percentage points."
        )
    return float(ends[0]), float(ends[1])


@dataclass(frozen=True, eq=False)
class _Against(Scenario):
    """Its contrasts have 1 − 2α intervals, and a last axis of two-sided tests of the `nulls`."""

    nulls: Sequence[Scale] = field(kw_only=True)
    #: Those of each contrast that has been estimated.
    df: list[float] = field(default_factory=list, init=False)

    def estimate(
        self, sides: Sequence[Side], summarize: _Summarize, only: int | None = None
    ) -> Estimates:
        return super().estimate(sides, partial(self._tested, summarize), only)

    def _tested(self, summarize: _Summarize, *each: Distribution) -> Estimates:
        inference, tests = self.model.inference, []

        def at(alpha: Any) -> list[Distribution]:
            return [replace(own, inference=replace(inference, alpha=alpha)) for own in each]

        found = summarize(*(sides := at(2 * inference.alpha)))
        versus = operator.truediv if self.nulls[0].low == 0 else operator.sub
        while len(sides) > 1:
            sides = list(map(versus, sides[1::2], sides[::2]))
        self.df.extend(map(inference.df, _gradients(sides[0])[:, None]))
        for null in self.nulls:
            plain = sides[0].summary(null)
            p = plain.p_value
            if inference.method == "delta" and not np.allclose(
                plain.conf_low, found.conf_low, 1e-9, 0
            ):
                p = _inverted(lambda alpha: summarize(*at(alpha)), null.null, p.shape)
            tests.append(replace(found, p_value=p))
        return Estimates.join(tests, partial(np.stack, axis=-1))


def _gradients(contrast: Distribution) -> Array:
    """The combination of the parameters that is most like each quantity."""
    moves = contrast.inference.points - contrast.inference.points[0]
    changes = np.nan_to_num(contrast.values - contrast.estimate[..., None], posinf=0, neginf=0)
    sizes = np.linalg.norm(moves, axis=0) + 1e-300
    return (
        np.linalg.lstsq(moves / sizes, changes.reshape(-1, len(moves)).T, rcond=None)[0].T / sizes
    )


def _inverted(interval: Callable[[Array], Estimates], bound: Any, shape: tuple[int, ...]) -> Array:
    """The α at which each interval reaches a bound, for the skewed limits of `Delta.refined`."""
    z = np.full(shape, 4.0)
    for step in 2.0 ** -np.arange(-1, 17):
        found = interval(2 * ndtr(-z).ravel())
        z += np.where((found.conf_low <= bound) & (bound <= found.conf_high), -step, step)
    return 2 * ndtr(-z)
