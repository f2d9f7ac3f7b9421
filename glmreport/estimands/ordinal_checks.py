"""Whether one set of coefficients serves every split of an ordinal outcome."""

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Rows
from glmreport.design.matrix import Column
from glmreport.design.response import Response
from glmreport.estimands.coefficients import estimates_of
from glmreport.estimators.fit import maximum
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.scaling import orthonormal, robust_orthonormal
from glmreport.families.binomial import Binomial
from glmreport.families.outcomes import BINARY
from glmreport.model import Model


def _with_intercept(model: Model) -> Array:
    return np.column_stack([np.ones(model.n), model.design.fitted_rows.matrices[0]])


def brant(model: Model) -> tuple[float, int] | None:
    """Brant's (1990) Wald test that binary models of each split have the same slopes.

    Gives χ² and its degrees of freedom, or None if some split has no estimates.
    """
    link, rows = model.family.link, model.design.fitted_rows
    matrix = _with_intercept(model)
    matrix = matrix @ robust_orthonormal(matrix)
    slopes, chances, influences = [], [], []
    clusters, domain = model.analysis.clusters, model.analysis.domain
    for cut in range(len(model.response.categories) - 1):
        above = Response("", (model.response.y > cut).astype(float))
        family, own = Binomial("", BINARY, link), Rows((matrix,), rows.offset)
        likelihood = Likelihood(family, own, above, weights=model.design.weights)
        if (fitted := maximum(likelihood)) is None:
            return None
        chance = link.inverse(fitted.etas[0]).clip(1e-12, 1 - 1e-12)
        weight = link.slopes(fitted.etas[0], chance)[0] / (chance * (1 - chance))
        influence = weight[:, None] * matrix @ (fitted.root @ fitted.root[1:].T)
        if domain:
            influence = domain.deviations(
                influence * (likelihood.weights * (above.y - chance))[:, None]
            )
        elif clusters is not None:
            influence = np.transpose(
                [np.bincount(clusters, c) for c in influence.T * (above.y - chance)]
            )
        slopes.append(fitted.params[1:])
        chances.append(chance)
        influences.append(influence)

    def between(one: int, other: int) -> np.ndarray:
        if domain or clusters is not None:
            return influences[one].T @ influences[other]
        shared = chances[max(one, other)] - chances[one] * chances[other]
        return (influences[one].T * shared) @ influences[other]

    cuts, width = range(len(slopes)), len(slopes[0])
    if (domain.df if domain else len(influences[0])) < 5 * len(slopes) * width:
        return None
    joint = np.block([[between(one, other) for other in cuts] for one in cuts])
    steps = np.kron(np.diff(np.eye(len(slopes)), axis=0), np.eye(width))
    gaps = steps @ np.concatenate(slopes)
    statistic = float(gaps @ np.linalg.solve(steps @ joint @ steps.T, gaps))
    return (statistic, len(gaps)) if statistic >= 0 else None


def contrary_terms(model: Model) -> list[Column]:
    """The significant terms that have the other sign in a linear model of the ranks."""
    roots = np.ones(model.n) if model.design.weights is None else np.sqrt(model.design.weights)
    matrix = _with_intercept(model) * roots[:, None]
    to_slopes = orthonormal(matrix)
    linear = (to_slopes @ (model.response.y * roots @ (matrix @ to_slopes)))[1:]
    own = estimates_of(model, model.family.blocks(model.design.fitted_rows)[0])
    contrary = (own.p_value < model.settings.alpha) & (linear * own.estimate < 0)
    return [
        column for column, differs in zip(model.design.parts[0], contrary, strict=True) if differs
    ]
