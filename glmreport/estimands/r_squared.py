"""The kinds of R² that are usual for a model."""

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.estimands.nesting import spans
from glmreport.estimators.fit import Fit, maximum
from glmreport.estimators.likelihood import Likelihood
from glmreport.families.multilevel import Multilevel
from glmreport.model import Model


def r_squared(model: Model) -> dict[str, float]:
    """By their names in `compare`'s frame, with the most usual first."""
    first, *others = (_kinds(own.fitted) for own in model.completed())
    shared = (name for name in first if all(name in own for own in others))
    return {name: _pooled(np.array([own[name] for own in (first, *others)])) for name in shared}


def _pooled(values: Array) -> float:
    """On Fisher's scale for the root (Harel, 2009), where they have one."""
    if len(values) == 1 or values.min() <= 0:
        return float(values.mean())
    return float(np.tanh(np.arctanh(np.sqrt(values)).mean()) ** 2)


def _weights(fitted: Fit) -> Array:
    own = fitted.likelihood
    return np.ones(own.n) if own.weights is None else own.weights


def _loglik(fitted: Fit) -> float:
    """With sampling weights, the pseudo-likelihood estimates that of a simple random sample."""
    own = fitted.likelihood
    etas = [index.at(fitted.params) for index in own.indices]
    return float(fitted.family.loglik(own.response, etas) @ _weights(fitted))


def _kinds(fitted: Fit) -> dict[str, float]:
    family, response = fitted.family, fitted.likelihood.response
    if isinstance(family, Multilevel):
        return _nakagawa(fitted, family)
    if family.quadratic:
        return _least_squares(fitted)
    binary = family.outcome.probabilities and not family.outcome.categorical
    found = {"r2_tjur": _tjur(fitted)} if binary else {}
    weighted = fitted.likelihood.weights is not None and family.robust is None
    exact = (weighted or np.isfinite(fitted.loglik)) and not family.dispersed
    # Of these, only Tjur's is the same however trials are gathered into rows.
    if (binary and (not exact or np.max(response.size) > 1)) or not (null := _null(fitted)):
        return found
    if not exact:
        perfect = [family.link.forward(np.maximum(response.y, 1e-100))]
        best, own, least = (
            family.loglik(response, etas) @ _weights(fitted)
            for etas in (perfect, fitted.etas, null.etas)
        )
        return {"r2_deviance": (own - least) / (best - least)}
    base = _loglik(null)
    gain, n = _loglik(fitted) - base, len(response.y)
    nagelkerke = np.expm1(-2 * gain / n) / np.expm1(2 * base / n)
    kinds = {"r2_nagelkerke": nagelkerke, **found, "r2_mcfadden": -gain / base}
    # Nagelkerke's nears 1 whenever counts are large, however poor the model.
    return dict(reversed(kinds.items())) if family.outcome.counts else kinds


def _least_squares(fitted: Fit) -> dict[str, float]:
    y = fitted.likelihood.response.y
    if not spans(fitted.likelihood.rows.matrices[0], np.ones((len(y), 1))):
        return {}
    if (weights := fitted.likelihood.weights) is not None:  # whose adjustment is the design's
        return {"r2": 1 - fitted.pearson / (weights @ (y - np.average(y, weights=weights)) ** 2)}
    left = fitted.pearson / (np.var(y) * len(y))
    return {"r2": 1 - left, "r2_adjusted": 1 - left * (len(y) - 1) / fitted.residual_df}


def _tjur(fitted: Fit) -> float:
    response, chance = fitted.likelihood.response, fitted.family.means(fitted.etas)[0]
    events, others = _weights(fitted) * [response.y, response.size - response.y]
    return float(np.average(chance, weights=events) - np.average(chance, weights=others))


def _nakagawa(fitted: Fit, family: Multilevel) -> dict[str, float]:
    """With random slopes, the variance between groups is averaged over rows (Johnson, 2014)."""
    offset = fitted.likelihood.rows.offset
    fixed = np.var(fitted.etas[0] - (0 if offset is None else offset), ddof=1)
    explained = fixed + np.mean(family.split(fitted.etas)[1][0] ** 2)
    total = explained + float(family.level_one(fitted.params))
    return {"r2_marginal": fixed / total, "r2_conditional": explained / total}


def _null(fitted: Fit) -> Fit | None:
    """The same family and offset, with only intercepts or thresholds."""
    family, own = fitted.family, fitted.likelihood
    ones = np.ones((own.n, 0 if family.has_thresholds else 1))
    rows = Rows((ones,) * family.parts, own.rows.offset)
    return maximum(Likelihood(family, rows, own.response, weights=own.weights))
