"""A model's parameters, and how well it fits."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import frames, native
from glmreport.estimands.cache import per_model
from glmreport.estimands.expressions import factor_label
from glmreport.estimands.r_squared import r_squared
from glmreport.estimands.standardized import scales_outcome, standardized
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.term_tests import tests_of, whole_terms
from glmreport.estimands.terms import compare_levels, terms_of
from glmreport.estimands.units import units_of
from glmreport.estimands.variables import named
from glmreport.families.family import Block
from glmreport.families.links import ARCSINE, DIFFERENCE, FISHER, SQRT, Scale
from glmreport.model import Model
from glmreport.results.coefficients import Auxiliary, Coefficient, Coefficients
from glmreport.results.estimates import Estimates
from glmreport.results.term_tests import TermTest
from glmreport.results.terms import Term, label_of
from glmreport.results.variables import Unit

# Limits formed on a log or logit scale would explode for an estimate just above 0.
_SCALES = {
    "positive": Scale(0, np.inf, SQRT),
    "share": Scale(0, 1, ARCSINE),
    "correlation": Scale(-1, 1, FISHER),
    "any": Scale(),
}


def estimates_of(model: Model, block: Block) -> Estimates:
    found = model.inference.evaluate(lambda at: at.values[:, block.positions].T).summary(DIFFERENCE)
    # Draws from a t distribution spread more widely than the standard error says.
    return replace(found, std_error=np.linalg.norm(model.inference.root[block.positions], axis=1))


@per_model
def parameters_of(model: Model) -> Coefficients:
    """In the units that were given or chosen, and without the statistics, which need a null fit."""
    return _coefficients(model, (), _units(model, "given", "chosen"))


@per_model
def coefficients_of(model: Model) -> Coefficients:
    return replace(parameters_of(model), statistics=_statistics(model))


@per_model
def as_asked(model: Model) -> Coefficients:
    """In no unit that was chosen for the user, whose own sentence would not name it."""
    if not _units(model, "chosen"):
        return parameters_of(model)
    return _coefficients(model, (), _units(model, "given"))


def _units(model: Model, *sources: str) -> dict[str, Unit]:
    return {name: unit for name, unit in units_of(model).items() if unit.source in sources}


def with_tests(model: Model, result: Coefficients) -> Coefficients:
    each = np.eye(len(model.fitted.params))[:, None]
    rows = (
        replace(row, test=model.inference.test(own)) if row.estimates.std_error > 0 else row
        for row, own in zip(result.rows, each, strict=False)
    )
    return replace(result, rows=tuple(rows))


def with_standardized(model: Model, result: Coefficients) -> Coefficients:
    means = np.mean([standardized(own) for own in model.completed()], axis=0)
    rows = (
        row if all(part.within for part in row.term) else replace(row, standardized=float(own))
        for row, own in zip(result.rows, means, strict=True)
    )
    return replace(
        result, rows=tuple(rows), standardized="all" if scales_outcome(model) else "predictors"
    )


def side_by_side(models: Sequence[Model]) -> list[Coefficients]:
    """A variable of two values is a factor in all the models if it is one in any.

    Likewise, a unit that was chosen for one model serves them all, so that their rows line up.
    """
    if len(models) == 1:
        return [coefficients_of(models[0])]
    factors = {factor_label(m, f) for m in models for f in m.design.factors if f.levels is not None}
    subgroups = _subgroups(models) or [""] * len(models)
    chosen = {n: unit for model in reversed(models) for n, unit in _units(model, "chosen").items()}
    found = []
    for model, subgroup in zip(models, subgroups, strict=True):
        free = _units(model, "default", "chosen").keys() & chosen
        units = {name: chosen[name] for name in free} | _units(model, "given")
        own = _coefficients(model, factors, units)
        found.append(replace(own, statistics=_statistics(model), subgroup=subgroup))
    return found


def _coefficients(
    model: Model, factors: Collection[str], units: Mapping[str, Unit]
) -> Coefficients:
    family, parts, summary = model.family, model.design.parts, summary_of(model)
    terms = tuple(terms_of(model, columns, factors, units) for columns in parts)
    compares, rows = [compare_levels(model, columns) for columns in parts], []
    blocks = family.blocks(model.design.fitted_rows)
    for block, equation in zip(blocks, summary.family.equations, strict=True):
        estimates, part = estimates_of(model, block), block.part
        for k, (column, term) in enumerate(zip(parts[part], terms[part], strict=True)):
            times = _multiplier(term)
            own = estimates[k].times(times)
            rows.append(Coefficient(column.name, term, equation, own, compares[part][k], times))
    for omnibus in _omnibus_tests(model, rows):
        for place in omnibus.term.positions:
            rows[place] = replace(rows[place], omnibus=omnibus)
    result = Coefficients(
        summary,
        method_of(model),
        tuple(rows),
        tuple(_auxiliary(model, terms[family.parts :])),
        {},
        terms,
        model.fitted.dispersion if family.dispersed and not family.quadratic else None,
        model.settings.robust,
        outcome_mean=float(model.response.y.mean()),
    )
    return with_tests(model, result) if result.method.t_limits else result


def _multiplier(term: Term) -> float:
    return math.prod(part.multiplier for part in term)


def _omnibus_tests(model: Model, rows: Sequence[Coefficient]) -> list[TermTest]:
    """Of terms with several coefficients, but for intercepts, which no one takes to be 0."""
    wanted = (
        term
        for term in whole_terms(model)
        if len(term.positions) > 1
        if not all(part.within for part in rows[term.positions[0]].term)
    )
    return list(tests_of(model, wanted))


def _auxiliary(model: Model, effects: Sequence[Sequence[Term]]) -> Iterator[Auxiliary]:
    """Thresholds, dispersion and variance parameters. One at its boundary has no interval."""
    family, random, outcome = model.family, summary_of(model).random, summary_of(model).outcome
    every = model.inference.evaluate(lambda at: np.array(list(family.extras(at.values).values())))
    for place, parameter in enumerate(family.extras(model.fitted.params)):
        estimates = every[place].summary(_SCALES[parameter.range]).map(float)
        at_zero = parameter.can_be_zero and estimates.estimate < 1e-6
        number, held = parameter.term or 0, False
        if random and parameter.term is not None and (term := random.terms[number]).singular:
            spoilt = term.correlated and parameter.effects and not term.vanished
            held = bool(spoilt) or not estimates.std_error > 0
        if at_zero or held:
            estimates = Estimates(0.0 if at_zero else estimates.estimate, *[np.nan] * 4)
        values = [model.response.categories[k] for k in parameter.categories]
        columns = [model.design.parts[family.parts + number][k].name for k in parameter.effects]
        slopes = [effects[number][k] for k in parameter.effects]
        subjects = [*map(outcome.level, values)]
        subjects += [f"{label_of(term)} slope" if term else "intercept" for term in slopes]
        name = parameter.name.format(*values, *columns)
        times = _multiplier(slopes[0]) if len(slopes) == 1 else 1  # a correlation has no unit
        yield Auxiliary(name, parameter, estimates.times(times), (*subjects,), times)


def _statistics(model: Model) -> dict[str, float]:
    fitted, kinds = model.fitted, list(r_squared(model).items())
    # With no intercept, a model can fit worse than the baseline, and then explains no share.
    found = {name: value for name, value in kinds[: 2 if fitted.grouping else 1] if value > -1e-9}
    restricted = fitted.grouping is not None and fitted.grouping.restricted
    # A restricted likelihood cannot compare models, and a binary outcome is not normal.
    if np.isfinite(model.loglik) and not restricted and model.family.robust is None:
        count = len(fitted.params) + model.family.dispersed  # as R counts them
        found["loglik"] = model.loglik
        found["aic"] = 2 * count - 2 * model.loglik
        found["bic"] = np.log(model.n) * count - 2 * model.loglik
    return found


def _subgroups(models: Sequence[Model]) -> list[str]:
    """By a column that has one value in a model's rows, and another or several in the others'."""
    if any(model.data is None for model in models):
        return []
    shared = set.intersection(*(set(frames.column_names(model.data)) for model in models))
    names = [name for name in frames.column_names(models[0].data) if name in shared]
    sizes, best = {len(_source(model)) for model in models}, list[str]()
    for name in (name for name in names if names.count(name) == 1):
        values = [_only_value(model, name) for model in models]
        own = [
            "pooled" if value is None else f"{m.label(name)}: {named(m, name).level(value)}"
            for m, value in zip(models, values, strict=True)
        ]
        # One constant column may be an accident of missing values, but a smaller frame is not.
        if len(set(own)) > max(len(set(best)), 1) and (None not in values or len(sizes) > 1):
            best = own
    return best


@per_model
def _source(model: Model) -> Any:
    return model.sample.frame if model.sample else model.data


def _only_value(model: Model, name: str) -> object:
    first = pd.Series(list(_source(model)[name][:50])).astype(str)
    if first.nunique() > 1:  # which spares reading most columns whole
        return None
    values = frames.select(_source(model), [name])[name]
    return native(values.iloc[0]) if (values == values.iloc[0]).fillna(False).all() else None
