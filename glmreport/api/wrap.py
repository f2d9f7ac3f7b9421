"""Take a model that was fitted with statsmodels, without changing its estimates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from glmreport.api.keywords import explaining_arguments
from glmreport.data.missing_codes import check_codes, codes_by_column
from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.design import frames
from glmreport.design.expression import callers_names
from glmreport.errors import SpecificationError
from glmreport.estimands.units import with_units
from glmreport.estimators.wrapped.adopt import adopted
from glmreport.estimators.wrapped.translation import translate
from glmreport.model import Model, ModelLike
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.settings import Settings

_wrapped: WeakKeyDictionary[Any, Model] = WeakKeyDictionary()


def as_model(model: ModelLike) -> Model:
    """A `Model`, or a bare statsmodels result wrapped once, so that it has one set of draws."""
    if isinstance(model, Model):
        return model
    if isinstance(model, Sample):
        raise SpecificationError("This takes a model, and not a sample. Give the sample to fit.")
    translate(model)
    if model not in _wrapped:
        _wrapped[model] = wrap(model)
    return _wrapped[model]


@explaining_arguments
def wrap(
    result: ModelLike,
    *,
    labels: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, str]] | None = None,
    per: Mapping[str, float | str] | None = None,
    covariates: str | None = None,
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
    labels, levels, per, covariates, ci, draws, level, seed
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
        read = adopted(result, cluster, callers_names())
        analysis = Analysis(
            read.fitted, read.design, Settings(cluster=read.cluster), read.covariance
        )
        worded = Names.of(getattr(result.model.data, "frame", None))
        model = Model(analysis, worded, read.formula, True, read.data, read.exclusions_known)
        known = list(read.data.columns)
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
        check_codes(frame, names, {name: [] for name in groups} | codes, [model.outcome])
    analysis = replace(model.analysis, settings=settings)
    model = replace(
        model,
        analysis=analysis,
        names=names,
        missing={**model.missing, **codes},
        covariates=model.covariates if covariates is None else covariates,
    )
    return with_units(model, per, [] if model.data is None else frames.column_names(model.data))
