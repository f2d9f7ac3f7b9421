"""Code an outcome for a family, and give the family what it must know of the outcome."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import response as responses
from glmreport.design.design import Design, check_rank
from glmreport.design.response import Response
from glmreport.errors import SpecificationError, listing, unknown
from glmreport.families.family import Family
from glmreport.families.multinomial import Multinomial
from glmreport.families.ordinal import Ordinal


def check_ordered(family: Family, name: str, values: pd.Series, words: Mapping[Any, str]) -> None:
    """Refuse to rank or average codes that only name categories."""
    kind = values.dtype
    if family.kind in ("binary", "nominal") or not isinstance(kind, pd.CategoricalDtype):
        return
    if family.kind == "count" and not words:  # counts are often stored so, to save memory
        return
    if not kind.ordered and len(kind.categories) > 2 and kind.categories.dtype.kind in "iuf":
        named = listing((words.get(code, code) for code in kind.categories.tolist()), 4)
        raise SpecificationError(
            f"The outcome {name!r} is nominal: its codes name categories ({named}) and have no "
            "order. Use family='multinomial'. If they do run from low to high, set its measure to "
            f"Ordinal in SPSS, or write data[{name!r}] = data[{name!r}].cat.as_ordered()."
        )


def code_outcome(
    family: Family,
    name: str,
    values: pd.Series,
    trials: pd.Series | None,
    event: Any,
    words: Mapping[Any, str] | None = None,
) -> Response:
    takes_trials = family.kind == "binary" and family.robust is None
    if trials is not None and not takes_trials:
        raise SpecificationError(
            f"The {family.name} family takes no trials. Use 'logistic', 'probit', 'cloglog', "
            "'log-binomial' or 'beta-binomial', or a count family with exposure=."
        )
    if event is not None and (family.kind != "binary" or trials is not None):
        raise SpecificationError("event picks one of a binary outcome's two values; leave it out.")
    if trials is not None:
        return responses.successes(name, values, trials)
    if family.name == "beta-binomial":
        raise SpecificationError("A beta-binomial model needs trials=, the column of tries.")
    if family.kind == "binary":
        return responses.binary(name, values, event, words or {})
    if family.kind == "count":
        return responses.counts(name, values, whole=not family.dispersed)
    if family.kind == "continuous":
        return responses.amounts(name, values, positive=not family.quadratic)
    return responses.categories(name, values, ordinal=family.kind == "ordinal")


def for_categories(family: Family, response: Response, base: Any = None) -> Family:
    categories = response.categories
    if isinstance(family, Multinomial):
        if base is not None and base not in categories:
            raise unknown(f"category of {response.name!r} to be the reference:", base, categories)
        place = 0 if base is None else categories.index(base)
        return replace(family, categories=len(categories), base=place)
    if base is not None:
        raise SpecificationError(
            "A single reference is the base category of a multinomial outcome. For a predictor, "
            f"write reference={{'variable': {base!r}}}."
        )
    return replace(family, categories=len(categories)) if isinstance(family, Ordinal) else family


def check_design(design: Design, family: Family) -> None:
    for part, matrix in zip(design.parts, design.fitted_rows.matrices, strict=True):
        names = [column.name for column in part]
        if not names:
            raise SpecificationError(f"The {family.name} model needs at least one predictor.")
        if isinstance(family, Ordinal):  # whose thresholds are its intercept
            matrix, names = np.column_stack([matrix, np.ones(len(matrix))]), [*names, "Intercept"]
        check_rank(matrix, names)
