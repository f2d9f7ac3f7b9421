"""Correlations between measures, each on the rows that have its pair."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from glmreport.data.scales import Scale
from glmreport.design import Array, native
from glmreport.errors import DataError, SpecificationError, unknown
from glmreport.estimands.adjustments import over_all
from glmreport.estimands.reliability import reliability_of, scale_variable
from glmreport.estimands.source import Source, Statistic
from glmreport.families import links
from glmreport.results.estimates import Estimates, Method
from glmreport.results.measures import Correlation, Correlations, Measure
from glmreport.results.predictions import Adjusted
from glmreport.spec import Spec

_RANGE = links.Scale(-1, 1, links.FISHER, null=0)
_FEWEST = 4


def correlations_of(
    source: Source,
    variables: Sequence[str | Scale],
    method: str = "pearson",
    adjust: str | None = None,
    coefficient: str | None = None,
) -> Correlations:
    """`coefficient` names the reliability to find for each scale, if any."""
    names = [own.name if isinstance(own, Scale) else own for own in variables]
    _check(source, names, method, coefficient)
    needed = [
        name for own in variables for name in (own.items if isinstance(own, Scale) else [own])
    ]
    ranks, places = method == "spearman", list(combinations(range(len(names)), 2))
    statistics, moments = [], []
    for frame in source.amounts(needed):
        columns = [
            own.scores(frame) if isinstance(own, Scale) else frame[own].to_numpy()
            for own in variables
        ]
        moments.append(list(map(source.moments, columns)))
        for name, (_, sd) in zip(names, moments[-1], strict=True):
            if not sd > 0:
                raise DataError(f"{name!r} does not vary, so it has no correlations. Leave it out.")
        statistics.append([_correlation(source, columns[i], columns[j], ranks) for i, j in places])
    known, pairs = ~np.isnan(columns), []
    for (i, j), each in zip(places, zip(*statistics, strict=True), strict=True):
        n = int(np.sum(known[i] & known[j]))
        pairs.append(Correlation((i, j), n, _estimates(source, each, n)))
    measures = tuple(
        _measure(source, own, values, tuple(means), coefficient)
        for own, values, means in zip(variables, columns, np.mean(moments, axis=0), strict=True)
    )
    p_values = np.array([pair.estimates.p_value for pair in pairs])
    return Correlations(
        source.summary((own.variable for own in measures), source.imputations(needed)),
        Method(level=round(1 - source.alpha, 12)),
        measures,
        tuple(pairs),
        ranks,
        coefficient or "",
        Adjusted(adjust, over_all(Spec(adjust=adjust).adjust or "", p_values)) if adjust else None,
    )


def _check(source: Source, names: list[str], method: str, coefficient: str | None) -> None:
    if method not in (methods := ["pearson", "spearman"]):
        raise unknown("kind of correlation", method, methods)
    if coefficient not in (None, *(coefficients := ["alpha", "omega"])):
        raise unknown("reliability coefficient", coefficient, coefficients)
    if len(names) < 2 or len(set(names)) < len(names):
        raise SpecificationError("Correlations need two or more variables, each named once.")
    if method == "spearman" and source.sample.survey:
        raise SpecificationError(
            "Ranks are those of the sample and not of a survey's population, so a rank "
            "correlation has no design-based interval here. Use method='pearson'."
        )


def _correlation(source: Source, first: Array, second: Array, ranks: bool) -> Statistic:
    used = ~np.isnan(first + second)
    values, weights = np.array([first[used], second[used]]), source.weights[used]
    if (n := len(weights)) < _FEWEST or not np.ptp(values, axis=1).all():
        return np.nan, np.nan, np.nan
    values = pd.DataFrame(values.T).rank().to_numpy().T if ranks else values
    weights = weights / weights.sum()
    centred = values - (values @ weights)[:, None]
    x, y = centred / np.sqrt(centred**2 @ weights)[:, None]
    r = float(np.clip(weights @ (x * y), -1, 1))
    if source.sample.survey:
        return source.linearized(r, weights * (x * y - r * (x * x + y * y) / 2), used)
    # The variance of a rank correlation's Fisher z is Bonett and Wright's.
    return r, (1 - r * r) * np.sqrt((1 + r * r / 2 if ranks else 1) / (n - 3)), np.inf


def _estimates(source: Source, each: Sequence[Statistic], n: int) -> Estimates:
    r = each[0][0]
    if abs(r) > 1 - 1e-12:
        return Estimates(r, 0.0, r, r, 0.0)
    found = source.pooled(each, _RANGE)
    if source.sample.survey:
        return found
    if len({own[0] for own in each}) > 1 and not np.isnan(r):
        return found
    t = r * np.sqrt(max(n - 2, 0) / (1 - r * r))
    return replace(found, p_value=float(2 * stdtr(n - 2, -abs(t))))


def _measure(
    source: Source,
    own: str | Scale,
    values: Array,
    moments: tuple[float, float],
    coefficient: str | None,
) -> Measure:
    known = np.flatnonzero(~np.isnan(values))
    if isinstance(own, Scale):
        found = getattr(reliability_of(source, own), coefficient).estimate if coefficient else None
        return Measure(scale_variable(source, own), len(known), moments, {}, found)
    distinct, first = np.unique(values[known], return_index=True)
    given = source.columns([own], 0)[own].iloc[known[first]] if len(distinct) == 2 else ()
    codes = dict(zip(map(native, given), distinct.tolist(), strict=False))
    return Measure(source.named(own), len(known), moments, codes)
