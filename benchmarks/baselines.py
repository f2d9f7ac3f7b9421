"""The statsmodels model, on arrays, that matches each family."""

import warnings
from typing import Any

import numpy as np
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

from glmreport.design import Array
from glmreport.model import Model

_LINKS = {
    "logit": sm.families.links.Logit,
    "probit": sm.families.links.Probit,
    "cloglog": sm.families.links.CLogLog,
    "log": sm.families.links.Log,
    "identity": sm.families.links.Identity,
    "sqrt": sm.families.links.Sqrt,
    "inverse": sm.families.links.InversePower,
}
_GLMS = {
    **dict.fromkeys(["logistic", "probit", "cloglog", "log-binomial"], sm.families.Binomial),
    **dict.fromkeys(["poisson", "quasi-poisson", "modified-poisson"], sm.families.Poisson),
    "gamma": sm.families.Gamma,
}
_INFLATED = {
    "zero-inflated-poisson": sm.ZeroInflatedPoisson,
    "zero-inflated-negative-binomial": sm.ZeroInflatedNegativeBinomialP,
}


def counterpart(model: Model, rows: Array | slice = slice(None)) -> Any:
    """The unfitted statsmodels model of these rows, or None if statsmodels lacks the family."""
    name, link, y = model.family.name, model.family.link.name, model.response.y[rows]
    x, *others = (matrix[rows] for matrix in model.fitted.likelihood.rows.matrices)
    if name in _GLMS:
        with warnings.catch_warnings(action="ignore"):  # that a link can leave the domain
            return sm.GLM(y, x, _GLMS[name](_LINKS[link]()))
    if name in _INFLATED:
        return _INFLATED[name](y, x, others[0])
    if name.startswith("linear"):
        return sm.OLS(y, x)
    if name == "negative-binomial" and link == "log":
        return sm.NegativeBinomial(y, x)
    if name == "ordinal":
        return OrderedModel(y, x, distr=link)
    return sm.MNLogit(y, x) if name == "multinomial" else None


def in_statsmodels_terms(model: Model, params: Array) -> Array:
    """Our parameters in its order and on its scales."""
    family, width = model.family, len(model.design.parts[0])
    if family.name == "ordinal":
        return np.append(params[: width + 1], np.log(np.diff(params[width:])))
    alpha = [*family.extras(params).values()] if family.overdispersed else []
    coefficients = params[: len(params) - len(alpha)]
    return np.append(np.roll(coefficients, -width * (family.name in _INFLATED)), alpha)
