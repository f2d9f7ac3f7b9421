"""Impute missing values, and show what was missing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np

from glmreport.data.missing_codes import codes_by_column, without_codes
from glmreport.data.sample import Imputations, Sample
from glmreport.design import formula as formulas
from glmreport.design.expression import callers_names
from glmreport.errors import SpecificationError
from glmreport.families import requests
from glmreport.families.family import Family
from glmreport.families.registry import family_named
from glmreport.imputation.compatibility import Allowed
from glmreport.imputation.plan import Plan, plan_of
from glmreport.imputation.request import Request
from glmreport.imputation.run import FEWEST_ITERATIONS, run
from glmreport.imputation.values import imputed_values
from glmreport.uncertainty.settings import SEED

MOST_IMPUTATIONS = 1_000


def impute(
    data: Any,
    formula: str,
    family: str | Family,
    auxiliary: str | Sequence[str] = (),
    m: int | None = None,
    *,
    link: str | None = None,
    exposure: str | None = None,
    offset: str | None = None,
    trials: str | None = None,
    event: Any = None,
    cluster: str | None = None,
    missing: Mapping[str, Any] | None = None,
    max_iterations: int = 500,
    seed: int = SEED,
) -> Sample:
    """Fill in missing values several times, in a way that is compatible with a model.

    Give the result to `fit`, which pools over the imputations. The values are assumed to be
    missing at random, given the model's variables and the auxiliary ones.

    Parameters
    ----------
    data
        A pandas or polars DataFrame, or a sample from `exclude` or `survey`. It is never changed.
    formula, family
        The largest model that you will fit, with all its interactions and curves.
    auxiliary
        Other columns that predict the missing values, or why they are missing.
    m
        The number of imputations. By default, 100 times the fraction of missing information, and
        at least 20.
    link, exposure, offset, trials, event, cluster, missing
        As in `fit`.
    max_iterations
        When to give up, if the chains have not converged.
    seed
        The random seed.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> x, z, noise = np.random.default_rng(1).normal(size=(3, 200))
    >>> data = pd.DataFrame({"y": x * z + noise, "x": np.where(z > 1, np.nan, x), "z": z})
    >>> impute(data, "y ~ x * z", "linear", m=20)
    <glmreport sample: N = 200; 20 imputations>
    """
    if isinstance(data, str) and not isinstance(formula, str):
        raise SpecificationError("impute takes the data first: impute(data, formula, family).")
    sample, parsed = Sample.of(data), formulas.parse(formula)
    if sample.imputations:
        raise SpecificationError(
            "This sample is imputed already. Impute the incomplete data once, with the largest "
            "model that you will fit."
        )
    kind = family if isinstance(family, Family) else family_named(family, link)
    requests.check_options(kind, len(parsed.parts), exposure, offset)
    _check_count("m", 2 if m is None else m, 2, MOST_IMPUTATIONS)
    _check_count("max_iterations", max_iterations, FEWEST_ITERATIONS, 100_000)
    _check_count("seed", seed, 0, 2**64)
    extras = [auxiliary] if isinstance(auxiliary, str) or not np.iterable(auxiliary) else auxiliary
    extras = [] if auxiliary is None else list(extras)
    amounts = {"exposure": exposure, "offset": offset, "trials": trials}
    for role, name in [
        *amounts.items(),
        ("cluster", cluster),
        *(("auxiliary variable", n) for n in extras),
    ]:
        if name is not None and not isinstance(name, str):
            raise SpecificationError(f"Give the {role} as the name of a column in the data.")

    codes = codes_by_column(missing, sample.columns)
    sample = replace(sample, data=without_codes(sample.data, codes))
    named = {role: name for role, name in amounts.items() if name}
    request = Request(sample, parsed, callers_names(), named, extras, cluster)
    request.check_codes(codes)
    generator = np.random.default_rng(seed)
    plan = plan_of(request, kind, event, generator)
    if not request.frame[[*request.outcome.variables, *request.covariates]].isna().any(axis=None):
        return sample
    done = run(plan, m, max_iterations, generator)
    values = dict(imputed_values(plan, done))
    used = [name for name in request.frame if name not in plan.redundant]
    design = sample.survey.columns.values() if sample.survey else ()
    groupings = [*request.factors.values(), *((name,) for name in design)]
    allowed = Allowed(
        parsed,
        plan.outcome.family,
        named,
        tuple(plan.design),
        request.outcome.variables,
        frozenset(map(frozenset, groupings)),
    )
    imputations = Imputations(
        values,
        int(done.m),
        "substantive-model-compatible fully conditional specification",
        done.iterations,
        seed,
        formula,
        kind.name,
        variables=tuple(dict.fromkeys([*used, *chain(*groupings)])),
        auxiliary=tuple(name for name in request.extras if name in used),
        models={name: _model_of(plan, name) for name in values},
        redundant=tuple(plan.redundant),
        allowed=allowed,
        cluster=next(iter(request.factors), None),
        fmi=done.fmi,
        rhat=done.rhat,
    )
    return replace(sample, imputations=imputations)


def _check_count(name: str, value: Any, least: int, most: int) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limit = f"from {least} to {most:,}" if least else "of 0 or more"
        raise SpecificationError(f"{name} is a whole number {limit}, not {value!r}.")


def _model_of(plan: Plan, name: str) -> str:
    variable = next((own for own in plan.drawn if name in own.names), None)
    if variable is None:
        return "computation from other variables"
    if variable is plan.outcome.variable:
        return "the analysis model"
    if variable.ordered:
        return "semiparametric ordinal regression"
    return "logistic regression" if variable.size <= 2 else "multinomial logistic regression"
