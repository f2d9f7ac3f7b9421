"""Compare models of the same rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.special import chdtrc, fdtrc

from glmreport.design import Array
from glmreport.design.quoting import as_code
from glmreport.errors import DataError, SpecificationError
from glmreport.estimands.nesting import bounded, family_within, nested, offset_gap, restriction
from glmreport.estimands.r_squared import r_squared
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.term_tests import wald, whole_terms
from glmreport.estimators.fit import maximum
from glmreport.estimators.mixed.fit import unrestricted_loglik
from glmreport.model import Model
from glmreport.results.model_comparison import Change, Compared, ModelComparison
from glmreport.results.tests import Test


def compared(models: Sequence[Model]) -> ModelComparison:
    if not models:
        raise SpecificationError("Give at least one model.")
    for number, (one, other) in enumerate(pairwise(models), 1):
        _check_same_data(one, other, f"Models {number} and {number + 1}")
    # A restricted likelihood is that of the residuals, which change with the fixed effects.
    fixed = [model.design.fitted_rows.matrices[0] for model in models]
    restricted = all(map(_restricted, models)) and all(np.array_equal(fixed[0], x) for x in fixed)
    mixed = any(model.fitted.grouping for model in models)
    logliks = {model: model.loglik if restricted else _maximum(model, mixed) for model in models}
    kinds = {_is_density(m): m for m in models if np.isfinite(logliks[m])}
    if len(kinds) > 1:
        raise SpecificationError(
            f"The {kinds[True].family.name} model's likelihood is a density and the "
            f"{kinds[False].family.name} model's a probability, so their fit cannot be compared. "
            "Judge each by diagnostics and fit_plot."
        )
    rows: list[Compared] = []
    for before, model in zip([None, *models], models, strict=False):
        r2, count, loglik = r_squared(model), _size(model), logliks[model]
        criteria = {
            "loglik": loglik,
            "aic": 2 * count - 2 * loglik,
            "bic": np.log(model.n) * count - 2 * loglik,
        }
        change = _change(before, model, logliks) if before else None
        gained = change and change.test and "r2" in r2.keys() & rows[-1].r2
        row = Compared(
            summary_of(model),
            model.formula,
            tuple(whole_terms(model)),
            count,
            r2,
            criteria if np.isfinite(loglik) else {},
            change,
            r2["r2"] - rows[-1].r2["r2"] if gained else None,
        )
        rows.append(row)
    refitted = any(map(_restricted, models))
    return ModelComparison(
        tuple(rows), "restricted" if restricted else "refitted" if refitted else ""
    )


def _check_same_data(one: Model, other: Model, pair: str) -> None:
    if not _same_design(one, other):
        raise DataError(
            f"{pair} were fitted to samples with different survey designs or imputations, so they "
            "cannot be compared. Make one sample, and give it to both."
        )
    same = np.array_equal(_outcomes(one), _outcomes(other)) and np.all(
        one.response.size == other.response.size
    )
    if not same and (one.outcome, one.family.log_base) != (other.outcome, other.family.log_base):
        raise SpecificationError(
            f"{pair} have different outcomes, or one outcome on different scales, so their fit "
            "cannot be compared. To set them side by side, use coef_table."
        )
    # Rows that are sorted by their outcome could hide that different ones were left out.
    hidden = one.design.excluded == other.design.excluded > 0
    if one.n != other.n or (hidden and not one.design.frame.index.equals(other.design.frame.index)):
        used = list(dict.fromkeys([*one.design.frame, *other.design.frame]))
        advice = f"as with data.dropna(subset={used!r})"
        if one.analysis.survey or other.analysis.survey:  # whose rows must stay in the design
            query = " or ".join(f"{as_code(name)}.isna()" for name in used)
            advice = f"as with exclude(sample, {{'incomplete': {query!r}}})"
        raise DataError(
            f"{pair} were fitted to different rows ({one.n:,} and {other.n:,}), so their fit "
            f"cannot be compared. Fit both to the same, {advice}."
        )
    if not same:
        raise DataError(
            f"{pair} have different values of {one.outcome!r}, so their fit cannot be compared. "
            "Fit both to the same rows in the same order, with the same event and trials."
        )


def _same_design(one: Model, other: Model) -> bool:
    first, second = one.design, other.design
    surveys = [model.analysis.survey for model in (one, other)]
    if (
        len(
            {
                own and repr((own.columns, own.replicates and own.replicates.columns))
                for own in surveys
            }
        )
        > 1
    ):
        return False
    # Where one model lost rows, that is the better thing to say.
    return one.n != other.n or all(
        name in first.imputed.keys() & second.imputed
        and first.imputed[name]
        .values.astype(object)
        .equals(second.imputed[name].values.astype(object))
        for name in first.imputed.keys() | second.imputed
        if name in first.frame and name in second.frame
    )


def _outcomes(model: Model) -> Array:
    """A multinomial model may number the categories of an ordinal one in another order."""
    y, categories = model.response.y, model.response.categories
    return np.array(categories, object)[y.astype(int)] if model.family.outcome.categorical else y


def _size(model: Model) -> int:
    """The number of parameters, as R counts them."""
    return len(model.fitted.params) + model.family.dispersed


def _is_density(model: Model) -> bool:
    outcome = model.family.outcome
    return model.family.dispersed or not (outcome.counts or outcome.probabilities)


def _restricted(model: Model) -> bool:
    grouping = model.fitted.grouping
    has_likelihood = bool(np.isfinite(model.loglik))
    return has_likelihood and grouping is not None and grouping.restricted


def _maximum(model: Model, beside_multilevel: bool) -> float:
    """The log likelihood by maximum likelihood, or NaN if the model has none."""
    if _restricted(model):
        return unrestricted_loglik(model.fitted)
    if (
        beside_multilevel
        and np.isfinite(model.loglik)
        and (whole := model.family.with_likelihood) is not model.family
    ):
        found = maximum(replace(model.fitted.likelihood, family=whole))
        return found.loglik if found else np.nan
    return np.nan if model.family.robust else model.loglik


def _trusts_likelihood(model: Model) -> bool:
    settings, own = model.settings, model.analysis.own
    robust = settings.cluster or settings.robust or model.family.robust
    return bool(np.isfinite(model.loglik)) and not (robust or (own and own.kind != "model"))


def _change(one: Model, other: Model, logliks: dict[Model, float]) -> Change:
    small, large = sorted([one, other], key=_size)
    if not family_within(small.fitted, large.fitted):
        return Change("different families")
    if not nested(small.fitted, large.fitted):
        return Change("not nested")
    if not (df := _size(large) - _size(small)):
        return Change("equivalent")
    boundary = bounded(large.fitted) > bounded(small.fitted)
    if not _trusts_likelihood(large):
        variances = large.family.variances > small.family.variances
        if boundary or variances or offset_gap(small.fitted, large.fitted) is not None:
            return Change("no valid test")
        test = wald(large, restriction(small.fitted, large.fitted))
        made = np.isfinite(test.p_value)
        return Change("Wald", test, method_of(large)) if made else Change("no valid test")
    if not boundary and not _trusts_likelihood(small):
        raise SpecificationError(
            f"{small.formula!r} has robust or clustered inference and {large.formula!r} has not, "
            "so no one test suits both. Fit them with the same cluster and robust."
        )
    if large.family.dispersed:
        return Change("F change", _f_change(small, large, df))
    statistic = max(2 * (logliks[large] - logliks[small]), 0)
    p = float(chdtrc(df, statistic))
    if not boundary:
        return Change("likelihood ratio", Test(statistic, df, p))
    # A variance cannot be below 0, so under the null its estimate is at 0 half of the time.
    at_zero = float(chdtrc(df - 1, statistic)) if df > 1 else float(statistic < 1e-6)
    return Change("boundary likelihood ratio", Test(statistic, df, (p + at_zero) / 2))


def _f_change(small: Model, large: Model, df: int) -> Test:
    """The fall in deviance, which is a linear model's sum of squares, over the dispersion."""
    less, more = (m.family.loglik(m.response, m.fitted.etas).sum() for m in (small, large))
    statistic, left = (
        max(2 * (more - less), 0) / df / large.fitted.dispersion,
        large.fitted.residual_df,
    )
    return Test(statistic, df, float(fdtrc(df, left, statistic)), left)
