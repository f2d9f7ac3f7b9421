"""statsmodels' MixedLM."""

from dataclasses import replace
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.formula import Part, RandomTerm
from glmreport.design.response import Response
from glmreport.estimators.fit import NEGLIGIBLE_GAIN, Fit, short_of_maximum
from glmreport.estimators.mixed.fit import linear_fit, multilevel_likelihood
from glmreport.estimators.mixed.groups import checked_layout
from glmreport.estimators.mixed.linear import LinearProblem, search
from glmreport.estimators.scaling import orthonormal, square_root, survives_rounding
from glmreport.families.family import Family


def adopt_linear_mixed(
    result: Any, family: Family, design: Design, response: Response, group: str
) -> Fit:
    """Take the result as it is. Its own flag errs both ways, so it is fitted again."""
    term = RandomTerm(Part(()), (group,))
    likelihood = multilevel_likelihood(family, design.fitted_rows, response, [term])
    layout = checked_layout(likelihood, design)
    with np.errstate(all="ignore"):
        ours = linear_fit(likelihood, search(LinearProblem(likelihood, layout, result.model.reml)))
    if not -np.inf < (gap := ours.loglik - result.llf) < NEGLIGIBLE_GAIN:
        raise short_of_maximum(gap)
    assert ours.grouping is not None
    beta, (fixed, random) = np.array(result.fe_params), design.fitted_rows.matrices
    to_beta, to_effects, count = orthonormal(fixed), orthonormal(random), len(beta)
    factor = np.linalg.solve(to_effects, square_root(np.array(result.cov_re)))
    upper = np.asarray(np.linalg.qr(factor.T, mode="r"))
    entries = (upper.T * np.copysign(1, np.diag(upper)))[np.tril_indices(len(upper))]
    params, root = np.concatenate([beta, entries, [np.sqrt(result.scale)]]), ours.root.copy()
    if ours.grouping.singular:  # where statsmodels stops short, and its Hessian cannot be trusted
        params[count:-1] = ours.params[count:-1]
    else:
        own = _covariance_of(result, fixed, random @ to_effects, factor)
        if np.isfinite(own).all() and np.linalg.eigvalsh(own)[0] > 0:
            # Upper triangular like ours, so that the axes mean the same to Satterthwaite's method.
            root[:count, :count] = to_beta @ np.linalg.cholesky(own[::-1, ::-1])[::-1, ::-1]
    scale, loglik = float(result.scale), float(result.llf)
    return replace(ours, params=params, root=root, dispersion=scale, known_loglik=loglik)


def _covariance_of(result: Any, fixed: Array, random: Array, factor: Array) -> Array:
    """MixedLM's covariance of the coefficients of the orthonormal columns."""
    model, count, to_beta = result.model, fixed.shape[1], orthonormal(fixed)
    if survives_rounding(to_beta):
        from_beta = np.linalg.inv(to_beta)
        return from_beta @ np.array(result.cov_params())[:count, :count] @ from_beta.T
    scaled = type(model)(model.endog, fixed @ to_beta, model.groups, random)
    scaled.reml, scaled.cov_pen = model.reml, None
    params = result.params_object.from_components(
        np.linalg.solve(to_beta, np.array(result.fe_params)), factor @ factor.T / result.scale
    )
    return np.linalg.inv(-scaled.hessian(params)[0])[:count, :count]
