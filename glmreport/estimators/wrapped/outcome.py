"""The outcome of a statsmodels model, as that model understood it."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import formula as formulas
from glmreport.design import frames, native
from glmreport.design.expression import Expression, Syntax
from glmreport.design.matrix import undefined
from glmreport.design.response import Response, log_base
from glmreport.errors import DataError, GlmReportWarning, listing
from glmreport.estimators.wrapped.recovery import CHANGED, Recovery
from glmreport.estimators.wrapped.translation import unsupported
from glmreport.families.family import Family
from glmreport.families.requests import check_ordered, code_outcome, for_values


def read_outcome(
    source: Recovery, family: Family, robust: bool
) -> tuple[Family, Response, list[str]]:
    """The family as the outcome shows it to be, the response, and the columns that hold it."""
    model = source.model
    name, raw, syntax = _raw(source)
    columns = list(syntax.variables) if syntax else []
    y = np.array(model.endog, dtype=float)  # a copy, since it can be a view of the user's data
    if syntax and syntax.bare:
        check_ordered(family, name, raw, {})
    if family.outcome.categorical:
        return family, Response(name, y, None, _categories(source, family, name, raw, y)), columns
    trials = _trials(model, family)
    if trials is not None:
        hits, tries = pd.Series(y * trials).round(6), pd.Series(trials, name="trials")
        return family, code_outcome(family, name, hits, tries), columns
    binary = bool(np.isin(y, (0, 1)).all())
    rates, mixed = getattr(model, "exposure", None) is not None, type(model).__name__ == "MixedLM"
    base = log_base(syntax) if syntax else None
    family = for_values(family, binary and not mixed, base, robust and not rates)
    if family.outcome.probabilities:
        if not binary:
            raise DataError(
                f"A binary outcome in statsmodels must be coded 0 and 1, but {name!r} has other "
                f"values, from {y.min():g} to {y.max():g}. Recode it, give a proportion's trials "
                "as var_weights, or use glmreport.fit."
            )
        code_outcome(family, name, pd.Series(y))
        return family, Response(name, y, None, _values(name, raw, y, 2)), columns
    name = columns[0] if family.log_base else name
    lenient = replace(family, dispersed=family.dispersed or robust)  # which allows fractions
    return family, code_outcome(lenient, name, pd.Series(y)), columns


def _raw(source: Recovery) -> tuple[str, pd.Series, Syntax | None]:
    """The outcome's name and its values in the user's own coding."""
    model = source.model
    if not source.has_formula:
        original = model.data.orig_endog
        first = pd.DataFrame(original).iloc[:, 0]
        name = first.name if isinstance(first.name, str) else "y"
        if hasattr(model, "labels") and isinstance(model.labels, pd.Index):
            # OrderedModel keeps only the codes of a Categorical.
            first = pd.Series(pd.Categorical.from_codes(model.endog, model.labels, ordered=True))
        elif hasattr(model, "labels"):
            first = pd.Series(model.labels[model.endog])
        return name, frames.plain_column(name, first.reset_index(drop=True)), None
    code = formulas.outcome_terms(str(model.formula))[0]
    syntax = Syntax(code, source.data.columns, source.names)
    values = pd.Series(Expression(syntax, source.data)(source.data))
    if not syntax.bare:
        present = source.data[list(syntax.variables)].notna().all(axis=1).to_numpy()
        if lost := int((values.isna().to_numpy() & present).sum()):
            raise undefined(code, lost)
    name = syntax.bare or code
    return name, frames.plain_column(name, values.iloc[source.kept]), syntax


def _values(name: str, raw: pd.Series, y: Any, count: int) -> tuple[Any, ...]:
    """The user's value for each of statsmodels' codes 0, 1, 2 and so on."""
    places, values = pd.factorize(raw)
    seen = (np.flatnonzero(np.bincount(places[y == code])) for code in range(count))
    found = [[native(values[place]) for place in own] for own in seen]
    if not all(found):
        raise DataError(
            f"A category of {name!r} has no rows. Drop it, as with "
            ".cat.remove_unused_categories(), and fit the model again."
        )
    if any(len(levels) > 1 for levels in found):
        raise DataError(CHANGED)
    return tuple(levels[0] for levels in found)


def _categories(source: Recovery, family: Family, name: str, raw: pd.Series, y: Any) -> tuple:
    model = source.model
    if family.has_thresholds:
        values = _values(name, raw, y, len(model.labels))
        code_outcome(family, name, raw)  # which refuses text that has no order
        unsure = not source.has_formula and all(isinstance(value, str) for value in values)
        if unsure and list(values) == sorted(values):  # statsmodels forgets whether it was ordered
            warnings.warn(
                f"The categories of {name!r} are in alphabetical order: {listing(values)}. If that "
                "is not low to high, give the order with pd.Categorical(..., ordered=True).",
                GlmReportWarning,
                stacklevel=2,
            )
        return values
    if not source.has_formula and np.shape(model.data.orig_endog)[1:] > (1,):
        raw = pd.Series(y).map(model._ynames_map)  # the names of the user's own dummies
    return _values(name, raw, y, model.J)


def _trials(model: Any, family: Family) -> Any:
    weights = getattr(model, "var_weights", None)
    weights = getattr(model, "weights", None) if type(model).__name__ == "GEE" else weights
    weighted = weights is not None and bool(np.any(weights != 1))
    sized = np.any(getattr(model, "n_trials", 1) != 1)
    if weighted and (not family.outcome.probabilities or sized or type(model).__name__ == "GEE"):
        raise unsupported("A model with precision or survey weights")
    return np.asarray(weights if weighted else model.n_trials, float) if weighted or sized else None
