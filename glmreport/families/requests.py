"""Suit a family to the outcome and options that it was given, or refuse them."""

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
from glmreport.families.links import LOG
from glmreport.families.multinomial import Multinomial
from glmreport.families.ordinal import Ordinal
from glmreport.families.outcomes import BINARY, COUNT, NOMINAL, Count
from glmreport.families.registry import family_named


def check_options(family: Family, parts: int, exposure: Any, offset: Any) -> None:
    if parts > family.parts:
        raise SpecificationError(
            f"The formula has {parts} parts, but the {family.name} family takes "
            f"{family.parts}. Only zero-inflated and hurdle families take 'count terms | zero "
            "terms'; random effects go in brackets, as in (1 | id)."
        )
    if exposure is not None and (family.link is not LOG or family.outcome == BINARY):
        raise SpecificationError(
            f"An exposure multiplies a mean with a log link, which this {family.name} model does "
            "not have. Use offset= for a term with a coefficient of 1, or trials= for tries."
        )
    if offset is not None and family.outcome == NOMINAL:
        raise SpecificationError("A multinomial model takes no offset.")


def for_values(
    family: Family, binary: bool, log_base: float | None, robust: bool = False
) -> Family:
    """What a family becomes on an outcome of two values, or on a logarithm.

    A Poisson model of 0 and 1 is one of probabilities only if its covariance is `robust`.
    """
    if family.name == "linear" and binary:
        return family_named("linear-probability")
    if family.name == "poisson" and binary and robust and family.link is LOG:
        return family_named("modified-poisson")
    return replace(family, log_base=log_base) if family.name == "linear" else family


def check_ordered(family: Family, name: str, values: pd.Series, words: Mapping[Any, str]) -> None:
    """Refuse to rank or average codes that only name categories."""
    kind = values.dtype
    if family.outcome in (BINARY, NOMINAL) or not isinstance(kind, pd.CategoricalDtype):
        return
    if family.outcome.counts and not words:  # counts are often stored so, to save memory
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
    trials: pd.Series | None = None,
    event: Any = None,
    words: Mapping[Any, str] | None = None,
) -> Response:
    if trials is not None and (family.outcome != BINARY or family.robust is not None):
        raise SpecificationError(
            f"The {family.name} family takes no trials. Use 'logistic', 'probit', 'cloglog', "
            "'log-binomial' or 'beta-binomial', or a count family with exposure=."
        )
    if event is not None and (family.outcome != BINARY or trials is not None):
        raise SpecificationError("event picks one of a binary outcome's two values; leave it out.")
    if trials is not None:
        return responses.successes(name, values, trials)
    if family.needs_trials:
        raise SpecificationError(f"A {family.name} model needs trials=, the column of tries.")
    outcome = Count(whole=False) if family.dispersed and family.outcome == COUNT else family.outcome
    return replace(outcome.code(name, values, event, words or {}), words=words or {})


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
    for place, (part, matrix) in enumerate(
        zip(design.parts, design.fitted_rows.matrices, strict=True)
    ):
        names, thresholds = [column.name for column in part], family.has_thresholds and not place
        # With random effects, thresholds alone are the usual first model.
        if not names and not (thresholds and len(design.parts) > 1):
            raise SpecificationError(f"The {family.name} model needs at least one predictor.")
        if thresholds:
            matrix, names = np.column_stack([matrix, np.ones(len(matrix))]), [*names, "Intercept"]
        check_rank(matrix, names)
