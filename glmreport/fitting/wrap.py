"""Take a model that was fitted with statsmodels, without changing its estimates."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from glmreport.data.missing_codes import check_codes, codes_by_column
from glmreport.data.names import Names
from glmreport.design import frames
from glmreport.design.design import Design
from glmreport.design.expression import callers_names
from glmreport.design.matrix import Columns
from glmreport.errors import FitError, SpecificationError
from glmreport.estimators.covariance import MODEL_BASED
from glmreport.estimators.fit import Equations, Fit, adopt
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.linear_mixed import adopt_linear_mixed
from glmreport.estimators.multilevel import group_codes, multilevel_likelihood
from glmreport.estimators.wrapped.covariance import (
    CLUSTERED,
    cluster_groups,
    own_covariance,
    stated_kind,
)
from glmreport.estimators.wrapped.outcome import read_outcome
from glmreport.estimators.wrapped.recovery import Recovery
from glmreport.estimators.wrapped.translation import (
    Translation,
    flat_params,
    translate,
    unsupported,
)
from glmreport.families.outcomes import check_design, for_categories
from glmreport.model import Model
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.settings import Settings

_wrapped: WeakKeyDictionary[Any, Model] = WeakKeyDictionary()


def as_model(model: Any) -> Model:
    """A `Model`, or a bare statsmodels result wrapped once, so that it has one set of draws."""
    if isinstance(model, Model):
        return model
    translate(model)
    if model not in _wrapped:
        _wrapped[model] = wrap(model)
    return _wrapped[model]


def wrap(
    result: Any,
    *,
    labels: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, str]] | None = None,
    missing: Mapping[str, Any] | None = None,
    cluster: Any = None,
    ci: str | None = None,
    draws: int | None = None,
    level: float | None = None,
    seed: int | None = None,
) -> Model:
    """Make a `Model` of a fitted statsmodels result, or give a `Model` other words or intervals.

    The estimates are never changed, and a result that is not at its maximum is refused.

    Parameters
    ----------
    result
        A statsmodels result, with or without a formula, or a `Model`.
    labels, levels, ci, draws, level, seed
        As for `fit`, and with its defaults.
    missing
        Columns that have no codes for a missing answer, though they seem to: ``{"x": []}``.
    cluster
        The name of a column in the result's data, or one value for each row.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> data = sm.datasets.anes96.load_pandas().data
    >>> wrap(sm.formula.logit("vote ~ age", data).fit(disp=0), labels={"vote": "a vote for Dole"})
    <glmreport logistic model: vote ~ age; N = 944>
    """
    if not isinstance(result, Model):
        model, known = _read(result, cluster)
    elif cluster is None:
        model, known = result, []
    else:
        raise SpecificationError("Give cluster when the model is first fitted or wrapped.")
    asked: dict[str, Any] = {"ci": ci, "draws": draws, "level": level, "seed": seed}
    settings = replace(model.settings, **{k: v for k, v in asked.items() if v is not None})
    names = model.names.given(labels, levels, model.design.frame, [*known, model.outcome])
    frame, codes = model.design.frame, codes_by_column(missing, [*known, *model.design.frame])
    if any(frame[name].isin(codes[name]).any() for name in codes.keys() & set(frame)):
        raise SpecificationError(
            "wrap never changes which rows were fitted. Give missing= to read_data, and fit again."
        )
    if model is not result:
        groups = [name for name in frame if name not in (*model.predictors, model.outcome)]
        check_codes(frame, names, [*codes, *groups], [model.outcome])
    analysis = replace(model.analysis, settings=settings)
    return replace(model, analysis=analysis, names=names, missing={**model.missing, **codes})


def _read(result: Any, cluster: Any) -> tuple[Model, list[Any]]:
    translation, model = translate(result), result.model
    source, kind, stated = (
        Recovery(model, callers_names()),
        type(model).__name__,
        stated_kind(result),
    )
    if source.empty:
        translation = replace(translation, params=partial(np.matmul, source.reduction))
    robust = stated not in MODEL_BASED or cluster is not None
    family, response, outcome = read_outcome(source, translation.family, robust)
    family = for_categories(family, response)
    own_groups = _own_groups(result, source)
    groups = own_groups if cluster is None else _clusters(source, cluster)
    if groups != own_groups and kind in ("GEE", "MixedLM"):
        raise SpecificationError(f"A {kind} result has its own groups, so leave out cluster.")
    exposure, offset = (getattr(model, name, None) for name in ("exposure", "offset"))
    design = source.design(
        [source.columns, *_second_part(source, family.parts)],
        outcome,
        [groups] if groups else [],
        None if exposure is None else source.name_of(exposure, "exposure", logged=True),
        source.name_of(offset, "offset") if offset is not None and np.any(offset) else None,
    )
    weights = getattr(model, "freq_weights", 1)
    if weighted := bool(np.any(weights != 1)):
        rows = frames.repeats("freq_weights", weights)
        design, response = replace(design, frame=design.frame.iloc[rows]), response.take(rows)
    check_design(design, family)

    settings, own = Settings(cluster=None if kind == "MixedLM" else groups), None
    if kind == "MixedLM":
        likelihood = multilevel_likelihood(family, design.fitted_rows, response)
        codes = group_codes(likelihood, design, str(groups))
        fitted = adopt_linear_mixed(result, likelihood, str(groups), codes)
    else:
        likelihood = Likelihood(family, design.fitted_rows, response)
        fitted = _adopt(result, translation, likelihood, design)
        if groups == own_groups:
            own = own_covariance(result, translation, fitted)
    formula = (
        getattr(model, "formula", None) or f"{response.name} ~ {' + '.join(design.predictors)}"
    )
    names = Names.of(getattr(model.data, "frame", None))
    # MixedLM drops incomplete rows before it keeps its frame, and keeps no count of them. And
    # statsmodels forgets the weights of dropped rows, which say how many observations they were.
    counted = not (kind == "MixedLM" and source.has_formula) and not (weighted and design.excluded)
    analysis = Analysis(fitted, design, settings, own)
    wrapped = Model(analysis, names, str(formula), True, source.data, counted)
    return wrapped, list(source.data.columns)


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
