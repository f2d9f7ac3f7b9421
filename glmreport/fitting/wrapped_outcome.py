"""The outcome of a statsmodels model, as that model understood it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import formula as formulas
from glmreport.design import frames
from glmreport.design.expression import Expression, Syntax
from glmreport.design.matrix import undefined
from glmreport.design.response import Response, is_logged
from glmreport.design.variables import Variable
from glmreport.errors import DataError
from glmreport.fitting.outcome import code_outcome
from glmreport.fitting.recovery import Recovery
from glmreport.fitting.translation import unsupported
from glmreport.models.family import Family
from glmreport.models.registry import family_named


def read_outcome(
    source: Recovery, family: Family, robust: bool
) -> tuple[Family, Response, list[str]]:
    """The family as the outcome shows it to be, the response, and the columns that hold it."""
    model = source.model
    name, raw, syntax = _raw(source)
    columns = list(syntax.variables) if syntax else []
    y = np.asarray(model.endog, dtype=float)
    if family.kind in ("ordinal", "nominal"):
        return family, Response(name, y, None, _categories(model, raw, y)), columns
    trials = _trials(model, family)
    if trials is not None:
        hits = pd.Series(y * trials).round(6)
        return (
            family,
            code_outcome(family, name, hits, pd.Series(trials, name="trials"), None),
            columns,
        )
    binary = bool(np.isin(y, (0, 1)).all())
    rates = getattr(model, "exposure", None) is not None
    if binary and family.name == "linear" and type(model).__name__ != "MixedLM":
        family = family_named("linear-probability")
    elif binary and family.name == "poisson" and family.ratio and robust and not rates:
        family = family_named("modified-poisson")
    if family.kind == "binary":
        if not binary:
            raise DataError(
                f"statsmodels needs a binary outcome coded 0 and 1, but {name!r} runs from "
                f"{y.min():g} to {y.max():g}, so this result is meaningless. Recode it, give "
                "successes with their trials, or use glmreport.fit."
            )
        code_outcome(family, name, pd.Series(y), None, None)
        values = tuple(Variable(name, raw[y == outcome]).levels[0] for outcome in (0, 1))
        return family, Response(name, y, None, values), columns
    if family.name == "linear" and syntax and is_logged(syntax):
        family, name = family_named("linear", logged=True), columns[0]
    lenient = replace(family, dispersed=family.dispersed or robust)  # which allows fractions
    return family, code_outcome(lenient, name, pd.Series(y), None, None), columns


def _raw(source: Recovery) -> tuple[str, pd.Series, Syntax | None]:
    """The outcome's name and its values in the user's own coding."""
    model = source.model
    if not source.has_formula:
        original = model.data.orig_endog
        first = pd.DataFrame(original).iloc[:, 0]
        return (
            first.name if isinstance(first.name, str) else "y",
            first.reset_index(drop=True),
            None,
        )
    code = formulas.terms_of(formulas.parse(str(model.formula)).outcome)[0]
    syntax = Syntax(code, source.data.columns, source.names)
    values = pd.Series(Expression(syntax, source.data)(source.data))
    present = source.data[list(syntax.variables)].notna().all(axis=1).to_numpy()
    if lost := int((values.isna().to_numpy() & present).sum()):
        raise undefined(code, lost)
    name = syntax.bare or code
    return name, frames.plain_column(name, values.iloc[source.kept]), syntax


def _categories(model: Any, raw: pd.Series, y: Any) -> tuple[Any, ...]:
    """The user's value for each of statsmodels' codes 0, 1, 2 and so on."""
    if np.ndim(model.data.orig_endog) == 2 and np.shape(model.data.orig_endog)[1] > 1:
        return tuple(model._ynames_map.values())
    codes = range(len(getattr(model, "labels", ())) or int(y.max()) + 1)
    found = [Variable("", raw[y == code]).levels for code in codes]
    if any(len(levels) != 1 for levels in found):
        raise DataError("A category of the outcome has no rows. Drop it, and fit the model again.")
    return tuple(levels[0] for levels in found)


def _trials(model: Any, family: Family) -> Any:
    weights = getattr(model, "var_weights", None)
    weights = getattr(model, "weights", None) if type(model).__name__ == "GEE" else weights
    weighted = weights is not None and bool(np.any(weights != 1))
    sized = np.any(getattr(model, "n_trials", 1) != 1)
    if weighted and (family.kind != "binary" or sized or type(model).__name__ == "GEE"):
        raise unsupported("A model with precision or survey weights")
    return np.asarray(weights if weighted else model.n_trials, float) if weighted or sized else None
