"""Cronbach's α and McDonald's ω, from the items' covariances on the rows that have each pair."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import fdtri

from glmreport.data.scales import Scale
from glmreport.design import Array
from glmreport.errors import DataError, GlmReportWarning, listing
from glmreport.estimands.source import Source, Statistic
from glmreport.families import links
from glmreport.results.estimates import Estimates, Method
from glmreport.results.measures import Item, Reliabilities, Reliability
from glmreport.results.variables import Variable

# A reliability is nearest to normal as −log(1 − ρ).
_UNRELIABILITY = links.Link(
    "unreliability", lambda r: -np.log1p(-r), lambda z: -np.expm1(-z), lambda _, r: (1 - r, -1)
)
_RANGE = links.Scale(high=1, link=_UNRELIABILITY)
_LEAST_UNIQUE = 0.005  # share of an item's variance


def scale_variable(source: Source, scale: Scale) -> Variable:
    own = source.named(scale.name)
    given = scale.name in source.names.own_labels
    return replace(own, label=scale.label, labelled=True) if scale.label and not given else own


def warn_of_opposed(scale: Scale, answers: pd.DataFrame) -> list[str]:
    if opposed := scale.opposed(answers):
        meant = [name for name in scale.items if (name in scale.reverse) != (name in opposed)]
        cause = "the wording explains that"
        if twice := [name for name in opposed if name in scale.reverse]:
            cause = f"the data hold {listing(twice)} already reversed"
        advice = f"give reverse={meant!r}" if meant else "leave out reverse="
        warnings.warn(
            f"In {scale.name!r}, {listing(opposed)} run{'s' * (len(opposed) == 1)} against the "
            f"other items{' once reversed' * (twice == opposed)}. If {cause}, {advice}.",
            GlmReportWarning,
            4,
        )
    return opposed


def reliabilities_of(source: Source, scales: Sequence[Scale]) -> Reliabilities:
    each = tuple(reliability_of(source, scale) for scale in scales)
    imputations = source.imputations(name for scale in scales for name in scale.items)
    summary = source.summary((own.variable for own in each), imputations)
    return Reliabilities(summary, Method(level=round(1 - source.alpha, 12)), each)


def reliability_of(source: Source, scale: Scale) -> Reliability:
    alphas, omegas, matrices, moments = [], [], [], []
    for answers in source.amounts(scale.items):
        items = _Covariances(source, scale, answers)
        alphas.append(items.statistic(*_alpha(items.matrix)))
        omegas.append(items.statistic(*_omega(items.matrix)))
        matrices.append(items.matrix)
        moments.append(source.moments(scale.scores(answers)) if scale.scorable else (np.nan,) * 2)
    alpha, omega = (source.pooled(own, _RANGE) for own in (alphas, omegas))
    count, given = len(scale.items), items.known.sum(axis=1)
    if feldt := not source.sample.survey and len(alphas) == 1:
        # Each covariance rests on the rows that have its pair.
        df = items.pairs[~np.eye(count, dtype=bool)].mean() - 1
        ratios = fdtri(df, df * (count - 1), [1 - source.alpha / 2, source.alpha / 2])
        low, high = 1 - (1 - alpha.estimate) * ratios
        alpha = Estimates(alpha.estimate, alpha.std_error, low, high, np.nan)
    opposed, matrix = warn_of_opposed(scale, answers), np.mean(matrices, axis=0)
    return Reliability(
        scale_variable(source, scale),
        tuple(
            Item(source.named(name), name in scale.reverse, name in opposed, *_left_out(matrix, k))
            for k, name in enumerate(scale.items)
        ),
        alpha,
        omega,
        len(given),
        tuple(np.mean(moments, axis=0)),
        scale.limits,
        scale.total,
        scale.least or count,
        int(np.sum(given >= scale.least)),
        bool(given.min() < count),
        feldt,
    )


class _Covariances:
    def __init__(self, source: Source, scale: Scale, answers: pd.DataFrame) -> None:
        for name in (name for name in scale.items if answers[name].nunique() < 2):
            raise DataError(f"The item {name!r} does not vary. Take it out of {scale.name!r}.")
        values = scale.keyed(answers)
        self.source, self.used = source, np.sum(~np.isnan(values), axis=1) > 0
        values, self.weights = values[self.used], source.weights[self.used]
        self.known = known = (~np.isnan(values)).astype(float)
        self.pairs = known.T @ known
        if self.pairs.min() < 3:
            pair = (scale.items[k] for k in np.argwhere(self.pairs < 3)[0])
            raise DataError(
                f"Fewer than three rows have answers to {listing(dict.fromkeys(pair))}, which is "
                f"too few for the reliability of {scale.name!r}."
            )
        weighted = known.T * self.weights
        self.totals = weighted @ known
        means = self.weights @ np.nan_to_num(values) / np.diag(self.totals)
        self.centred = np.nan_to_num(values - means)
        shifts = weighted @ self.centred / self.totals
        self.products = (self.centred.T * self.weights) @ self.centred / self.totals
        self.matrix = (self.products - shifts * shifts.T) * self.pairs / (self.pairs - 1)
        if self.matrix.sum() < 1e-9 * np.trace(self.matrix):
            raise DataError(f"The items of {scale.name!r} cancel each other out. Reverse some.")

    def statistic(self, estimate: float, gradient: Array) -> Statistic:
        """Of a function of the matrix, with no assumption about the answers' distribution."""
        each = gradient / self.totals * self.pairs / (self.pairs - 1)
        centred, known = self.centred, self.known
        own = np.sum(centred @ each * centred - known @ (each * self.products) * known, axis=1)
        if not self.source.sample.survey:  # As in HC1, each item's two parameters cost a row each.
            own *= np.sqrt((len(own) - 1) / max(len(own) - 2 * len(gradient), 1))
        return self.source.linearized(estimate, self.weights * own, self.used)


def _alpha(matrix: Array) -> tuple[float, Array]:
    """With its gradient in the matrix."""
    count, share = len(matrix), np.trace(matrix) / matrix.sum()
    factor = count / (count - 1)
    return factor * (1 - share), factor * (share - np.eye(count)) / matrix.sum()


def _omega(matrix: Array) -> tuple[float, Array]:
    """1 − Σψ / Var(sum), for the unique variances ψ of one factor, with its gradient."""
    count, sds = len(matrix), np.sqrt(np.diag(matrix))
    correlations = matrix / np.outer(sds, sds)
    if count < 3 or np.linalg.eigvalsh(correlations)[0] < 1e-9:
        return np.nan, np.full_like(matrix, np.nan)
    loadings, unique = _one_factor(correlations)
    inverse = np.linalg.inv(np.outer(loadings, loadings) + np.diag(unique))
    # Σψ follows the matrix as a step of Fisher scoring would move it.
    weights, free = inverse @ loadings, np.r_[[True] * count, unique > _LEAST_UNIQUE]
    among = 2 * (np.outer(weights, weights) + loadings @ weights * inverse)
    cross = 2 * inverse * weights
    information = np.block([[among, cross], [cross.T, inverse**2]]) * np.outer(free, free)
    move = np.linalg.lstsq(information, np.r_[np.zeros(count), sds**2], rcond=1e-10)[0]
    turn = np.outer(move[:count], loadings)
    slope = inverse @ (turn + turn.T + np.diag(move[count:])) @ inverse / np.outer(sds, sds)
    share = unique @ sds**2 / matrix.sum()
    return 1 - share, (share - slope) / matrix.sum()


def _one_factor(correlations: Array) -> tuple[Array, Array]:
    """The loadings and unique variances, by maximum likelihood over the latter."""

    def loadings(unique: Array) -> Array:
        sizes, axes = np.linalg.eigh(correlations / np.sqrt(np.outer(unique, unique)))
        return np.asarray(axes[:, -1] * np.sqrt(unique * max(sizes[-1] - 1, 0)))

    def discrepancy(unique: Array) -> tuple[float, Array]:
        own = loadings(unique)
        implied = np.outer(own, own) + np.diag(unique)
        value = np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, correlations))
        return value, (own**2 + unique - 1) / unique**2

    start = (1 - 0.5 / len(correlations)) / np.diag(np.linalg.inv(correlations))
    bounds, options = [(_LEAST_UNIQUE, 1)] * len(start), {"ftol": 1e-15, "gtol": 1e-9}
    found = minimize(discrepancy, start, jac=True, bounds=bounds, options=options).x
    return loadings(found), found


def _left_out(matrix: Array, place: int) -> tuple[float, float]:
    rest = np.delete(np.delete(matrix, place, 0), place, 1)
    shared = matrix[place].sum() - matrix[place, place]
    with np.errstate(all="ignore"):
        correlation = shared / np.sqrt(matrix[place, place] * rest.sum())
        return correlation, _alpha(rest)[0] if len(rest) > 1 else np.nan
