"""The outcome, checked and coded as `fit` would."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.columns import outcome_values
from glmreport.design.variables import Variable as Observed
from glmreport.errors import DataError, SpecificationError, listing
from glmreport.families import requests
from glmreport.families.family import Family
from glmreport.families.outcomes import NOMINAL
from glmreport.families.registry import family_named
from glmreport.imputation.request import Request
from glmreport.imputation.tails import with_tails
from glmreport.imputation.variables import Variable

_MOST_COUNTS = 10_000
# The same means, with a dispersion that may be 0. A model without one can be fitted to counts that
# vary more than it allows, but its imputations would explain that variation by the missing values.
_WIDER = {
    "poisson": "negative-binomial",
    "zero-inflated-poisson": "zero-inflated-negative-binomial",
    "hurdle-poisson": "hurdle-negative-binomial",
    "logistic": "beta-binomial",
}


@dataclass(frozen=True, eq=False)
class CodedOutcome:
    """`values` has the family's number for each of the variable's codes."""

    family: Family
    variable: Variable
    values: Array


def code_outcome(request: Request, family: Family, event: Any) -> CodedOutcome:
    syntax, trials = request.outcome, request.amounts.get("trials")
    used = list(dict.fromkeys([*syntax.variables, *filter(None, [trials])]))
    rows = pd.concat([request.observed[name] for name in used], axis=1, join="inner")
    if not len(rows):
        raise DataError(f"No row has all of {listing(used)}, so there is no outcome to model.")
    name, values = outcome_values(syntax, rows)
    binary = event is not None or (family.quadratic and Observed(name, values).binary)
    family, words = requests.for_values(family, binary, None), request.words.levels.get(name, {})
    requests.check_ordered(family, name, values, words)
    response = requests.code_outcome(family, name, values, rows.get(trials), event, words)
    family, ordered = requests.for_categories(family, response), family.outcome != NOMINAL
    if family.name in _WIDER and (family.outcome.counts or trials):
        family = family_named(_WIDER[family.name], family.link.name)

    first = syntax.variables[0]
    if len(rows) == len(request.frame) and not syntax.bare:
        variable = Variable.of([values.rename(name)], values.to_frame(name), ordered)
    else:
        variable = Variable.of([request.observed[first]], request.frame, ordered)
    if syntax.bare and not response.categories:
        low, high = variable.values[first].to_numpy(float)[[0, -1]]
        if trials:
            low, high = 0, max(high, request.observed[trials].max())
        else:
            variable = with_tails(variable, request)
        counted = trials or (family.outcome.counts and not family.dispersed)
        numeric = variable.originals[first].dtype.kind in "iuf"
        if counted and numeric and len(variable.missing) and high - low < _MOST_COUNTS:
            variable = variable.including(np.arange(low, high + 1))  # though no row has them
        return CodedOutcome(family, variable, variable.values[first].to_numpy(float))

    numbers = np.full(variable.size, np.nan)
    numbers[variable.codes[rows.index]] = response.y
    if len(variable.missing) and (syntax.variables[1:] or len(set(numbers)) < len(numbers)):
        raise SpecificationError(
            f"The outcome {syntax.code} has missing values, and imputing it would not say what "
            f"{listing(syntax.variables)} must be. Compute it as a column, and use that column."
        )
    return CodedOutcome(family, variable, numbers)
