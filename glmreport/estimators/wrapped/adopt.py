"""The fit that a statsmodels result stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import frames
from glmreport.design.design import Design
from glmreport.design.matrix import Columns
from glmreport.errors import FitError, SpecificationError
from glmreport.estimators.covariance import MODEL_BASED, Covariance
from glmreport.estimators.fit import Equations, Fit, adopt
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.wrapped.covariance import (
    CLUSTERED,
    cluster_groups,
    own_covariance,
    stated_kind,
)
from glmreport.estimators.wrapped.mixedlm import adopt_linear_mixed
from glmreport.estimators.wrapped.outcome import read_outcome
from glmreport.estimators.wrapped.recovery import Recovery
from glmreport.estimators.wrapped.translation import (
    Translation,
    flat_params,
    translate,
    unsupported,
)
from glmreport.families.requests import check_design, for_categories


@dataclass(frozen=True)
class Adopted:
    """`covariance` is the result's own, and `data` the user's whole frame."""

    fitted: Fit
    design: Design
    formula: str
    data: pd.DataFrame
    cluster: str | None
    covariance: Covariance | None
    exclusions_known: bool


def adopted(result: Any, cluster: Any, names: Mapping[str, Any]) -> Adopted:
    """`names` are those that the result's formula may use besides columns."""
    translation, model = translate(result), result.model
    source, kind = Recovery(model, names), type(model).__name__
    if source.empty:
        translation = replace(translation, params=partial(np.matmul, source.reduction))
    robust = stated_kind(result) not in MODEL_BASED or cluster is not None
    family, response, outcome = read_outcome(source, translation.family, robust)
    family = for_categories(family, response)
    own_groups = _own_groups(result, source)
    groups = own_groups if cluster is None else _clusters(source, cluster)
    if groups != own_groups and kind in ("GEE", "MixedLM"):
        raise SpecificationError(f"A {kind} result has its own groups, so leave out cluster.")
    parts = [source.columns, *_second_part(source, family.parts)]
    design = source.design(parts, outcome, [groups] if groups else [])
    weights = getattr(model, "freq_weights", 1)
    if weighted := bool(np.any(weights != 1)):
        rows = frames.repeats("freq_weights", weights)
        design, response = replace(design, frame=design.frame.iloc[rows]), response.take(rows)
    check_design(design, family)

    own = None
    if kind == "MixedLM":
        fitted = adopt_linear_mixed(result, family, design, response, str(groups))
    else:
        likelihood = Likelihood(family, design.fitted_rows, response)
        fitted = _adopt(result, translation, likelihood, design)
        if groups == own_groups:
            own = own_covariance(result, translation, fitted)
    formula = (
        getattr(model, "formula", None) or f"{response.name} ~ {' + '.join(design.predictors)}"
    )
    # MixedLM drops incomplete rows before it keeps its frame, and keeps no count of them. And
    # statsmodels forgets the weights of dropped rows, which say how many observations they were.
    counted = not (kind == "MixedLM" and source.has_formula) and not (weighted and design.excluded)
    clustered_by = None if kind == "MixedLM" else groups
    return Adopted(fitted, design, str(formula), source.data, clustered_by, own, counted)


def _adopt(result: Any, translation: Translation, likelihood: Likelihood, design: Design) -> Fit:
    params = translation.params(flat_params(result))
    if type(result.model).__name__ != "GEE":
        return adopt(likelihood, design, params)
    fitted = adopt(likelihood, design, params, exact=False)
    # Computed now, because fitting the user's model again would change its working correlation.
    equations = _equations(fitted, result.model)
    # Its own flag depends on the predictors' units, so the next step is measured in SEs.
    step = np.linalg.solve(equations.slopes.sum(axis=0), equations.functions.sum(axis=0))
    if not np.linalg.norm(step) < (0.1 if result.converged else 0.001):
        raise FitError("This GEE did not converge. Fit it again with a larger maxiter.")
    return replace(fitted, known_loglik=np.nan, equations=equations)


def _equations(fitted: Fit, model: Any) -> Equations:
    """Each cluster's D′V⁻¹(y − μ) and D′V⁻¹D, under the fitted working correlation."""
    functions, slopes, eta = [], [], fitted.etas[0]
    for number, label in enumerate(model.group_labels):
        rows = model.group_indices[label]
        mean = model.family.link.inverse(eta[rows])
        slope = model.mean_deriv(model.exog[rows] @ fitted.root, eta[rows])
        sd, sides = np.sqrt(model.family.variance(mean)), (slope, model.endog[rows] - mean)
        solved = model.cov_struct.covariance_matrix_solve(mean, number, sd, sides)
        slopes.append(slope.T @ solved[0])
        functions.append(slope.T @ solved[1])
    return Equations(np.array(functions), np.array(slopes), type(model.cov_struct).__name__)


def _own_groups(result: Any, source: Recovery) -> str | None:
    model = result.model
    if type(model).__name__ in ("GEE", "MixedLM"):
        # MixedLM can drop the column from its frame, but names the random intercept after it.
        named = (
            source.has_formula and hasattr(model, "exog_re") and (model.exog_re[:, 0] == 1).all()
        )
        return source.name_of(model.groups, model.data.exog_re_names[0] if named else "group")
    clustered = stated_kind(result) in CLUSTERED
    return source.name_of(cluster_groups(result), "cluster") if clustered else None


def _clusters(source: Recovery, cluster: Any) -> str:
    if isinstance(cluster, str):
        return cluster
    if np.ndim(cluster) != 1:
        raise SpecificationError("cluster is the name of one column, or one value for each row.")
    values = pd.Series(cluster).to_numpy()
    if len(values) == len(source.kept) + len(source.dropped):
        values = np.delete(values, source.dropped)
    if len(values) != len(source.kept):
        raise SpecificationError(
            f"cluster has {len(values):,} values, but the model has {len(source.kept):,} rows."
        )
    return source.name_of(values, str(getattr(cluster, "name", None) or "cluster"))


def _second_part(source: Recovery, parts: int) -> list[Columns]:
    model = source.model
    if type(model).__name__ == "MixedLM":
        return [source.match(model.exog_re, list(model.data.exog_re_names))]
    if not hasattr(model, "exog_infl"):
        return [source.columns] * (parts - 1)
    if len(model.exog_infl) != len(source.kept):
        raise unsupported("A zero part whose rows differ from the count part's")
    labels = [name.removeprefix("inflate_") for name in model.exog_names[: model.k_inflate]]
    return [source.match(model.exog_infl, labels)]
