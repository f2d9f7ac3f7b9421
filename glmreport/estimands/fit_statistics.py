"""How large a model's sample is, and how well the model fits it."""

import numpy as np

from glmreport.model import Model


def fit_statistics(model: Model) -> dict[str, float]:
    """Those of groups, rows, log likelihood, AIC, BIC and R² that the model has."""
    fitted, y = model.fitted, model.response.y
    found: dict[str, float] = (
        {} if fitted.grouping is None else {"groups": len(fitted.grouping.modes)}
    )
    found["rows"] = model.n
    if model.family.quadratic and not all(column.pieces for column in model.design.parts[0]):
        found["r2"] = 1 - fitted.pearson / (np.var(y) * model.n)
    restricted = fitted.grouping is not None and fitted.grouping.rule.startswith("restricted")
    # A restricted likelihood cannot compare models, and a binary outcome is not normal.
    if np.isfinite(model.loglik) and not restricted and model.family.robust is None:
        count = len(fitted.params) + model.family.dispersed  # as R counts them
        found["loglik"] = model.loglik
        found["aic"] = 2 * count - 2 * model.loglik
        found["bic"] = np.log(model.n) * count - 2 * model.loglik
    return found
