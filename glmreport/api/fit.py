"""Fit a model from a formula and a data frame."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import pandas as pd

from glmreport.api.keywords import explaining_arguments
from glmreport.data.missing_codes import check_codes, codes_by_column, without_codes
from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.design import formula as formulas
from glmreport.design import frames
from glmreport.design.columns import check_references, columns_of_part, outcome_values
from glmreport.design.derived import tied_to_sources
from glmreport.design.design import Design
from glmreport.design.expression import Syntax, callers_names
from glmreport.design.formula import Formula, Part
from glmreport.design.groups import Centring, centred, with_centrings
from glmreport.design.imputed import completed, stacked
from glmreport.design.response import Response, log_base
from glmreport.design.variables import Variable
from glmreport.errors import DataError, SpecificationError, listing
from glmreport.estimands.groups import warn_if_singular
from glmreport.estimands.units import with_units
from glmreport.estimators.fit import estimate
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.mixed.fit import estimate_multilevel, multilevel_likelihood
from glmreport.families import requests
from glmreport.families.family import Family
from glmreport.families.outcomes import NOMINAL
from glmreport.families.registry import family_named
from glmreport.imputation.compatibility import check_compatible
from glmreport.model import Model
from glmreport.styles.wording.groups import centred_label
from glmreport.styles.wording.values import is_item
from glmreport.uncertainty.analysis import Analysis
from glmreport.uncertainty.imputations import Estimator, ImputedAnalysis
from glmreport.uncertainty.settings import SEED, Settings


@explaining_arguments
def fit(
    formula: str,
    data: Any,
    family: str | Family,
    *,
    link: str | None = None,
    exposure: str | None = None,
    offset: str | None = None,
    trials: str | None = None,
    freq_weights: str | None = None,
    missing: Mapping[str, Any] | None = None,
    robust: str | bool | None = None,
    event: Any = None,
    reference: Any = None,
    quadrature: int | None = None,
    labels: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, str]] | None = None,
    per: Mapping[str, float | str] | None = None,
    covariates: str = "typical",
    cluster: str | None = None,
    ci: str = "auto",
    draws: int = 10_000,
    level: float = 0.95,
    seed: int = SEED,
) -> Model:
    """Fit a regression model to the rows that are complete on its variables.

    Parameters
    ----------
    formula
        Such as ``"y ~ x * g + np.log(z)"``. A two-part model is ``"y ~ count terms | zero
        terms"``, and a multilevel one ``"y ~ x + (1 + x | school/class) + (1 | item)"``.
        ``within(x)`` and ``between(x)`` split a predictor at its groups' means.
    data
        A pandas or polars DataFrame, which is copied and never changed. Or a `Sample`, whose
        exclusions, survey design and imputations every result then follows.
    family, link
        The kind of model, such as ``"logistic"`` or ``"poisson"``, and a link other than its usual.
    exposure, offset, trials, freq_weights
        Columns that hold the time at risk, a term with a coefficient of 1, the number of tries,
        and how many observations each row stands for.
    missing
        Codes that mean "no answer", by column, as in ``{"age": [999]}``. An empty list says that
        a column has none, whatever its values look like.
    robust
        ``"HC0"`` to ``"HC3"`` for sandwich standard errors; ``True`` is ``"HC3"``.
    event
        The value of a binary outcome to model. By default "Yes", or else the higher or last one.
    reference
        The base category of a multinomial outcome, or a mapping from variables to their base.
        By default, the first level.
    quadrature
        Points per random effect; 1 is Laplace. By default, as many as the estimates need,
        where the groups allow more than one.
    labels, levels
        Words for variables, and for their values. By default, those of the data file.
    per
        The increase for which tables and sentences give a variable's coefficient and ratio, as in
        ``{"weight": 20}`` or ``{"stress": "sd"}``. By default it is the formula's own, or a power
        of ten where 1 is too small or too large to read.
    covariates
        How every display holds the other variables unless it is told otherwise: at ``"typical"``
        values, or averaged over the ``"observed"`` rows.
    cluster
        A column whose values group dependent rows.
    ci, draws, level, seed
        The intervals' method (``"auto"``, ``"bootstrap"``, ``"simulation"`` or ``"delta"``), the
        number of resamples or draws, the confidence level, and the random seed.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"y": [2, 4, 6, 12], "t": [0, 0, 1, 1], "years": [10, 20, 10, 20]})
    >>> fit("y ~ t", data, "poisson", exposure="years")
    <glmreport poisson model: y ~ t; N = 4>
    """
    kind = family if isinstance(family, Family) else family_named(family, link)
    sandwich = "HC3" if robust is True else str(robust).upper() if robust else None
    settings = Settings(ci, draws, level, seed, sandwich, cluster)
    parsed, names = formulas.parse(formula), callers_names()
    parsed, centrings = with_centrings(parsed, names)
    made = {own.name: own for own in centrings}
    columns = [*(name for name in frames.column_names(data) if name not in made), *made]
    parts = _parts(parsed, kind, exposure, offset, quadrature)
    outcome = Syntax(parsed.outcome, columns, names)
    terms = [factor for part in parts for factor in formulas.factors_in(part, columns, names)]
    variables = [made[n].source if n in made else n for term in terms for n in term.variables]
    formulas.check_outcome(outcome, variables)

    amounts = {"exposure": exposure, "offset": offset, "trials": trials, "weights": freq_weights}
    factors = [name for term in parsed.random_terms for name in term.factors]
    factors += [name for own in centrings for name in own.factors]
    groups = [*_columns_named(cluster=cluster), *dict.fromkeys(factors)]
    used = [*outcome.variables, *variables, *_columns_named(**amounts)]
    codes = codes_by_column(missing, columns)
    if sample := data if isinstance(data, Sample) else None:
        _check_sample(sample, used, groups, codes, freq_weights, bool(parsed.random_terms))
        check_compatible(
            sample, formula, kind, cluster, exposure=exposure, offset=offset, trials=trials
        )
        data, selected = sample.data, sample.select([*used, *groups], 0)
    else:
        selected = frames.select(data, [*used, *groups])
    everything = without_codes(selected, codes)
    frame = frames.complete_rows(everything)
    excluded = len(everything) - len(frame)
    if freq_weights:
        weights = frames.numeric(freq_weights, everything[freq_weights], "The weights")
        excluded = int(weights.drop(frame.index).fillna(1).sum())
        frame = frame.iloc[frames.repeats(repr(freq_weights), weights[frame.index])]
    plain = partial(_plain, used=used, terms=[outcome, *terms], amounts=amounts)
    imputed = sample.imputed(frame, plain) if sample else {}
    frame = completed(plain(frame), imputed, 0) if imputed else plain(frame)
    worded = Names.of(data).given(labels, levels, frame, [*columns, outcome.code])
    counts = [name for name in (exposure, trials, freq_weights) if name]
    check_codes(frame, worded, {name: [] for name in (*groups, *counts)} | codes, outcome.variables)
    frame, worded = centred(frame, centrings), _centred_words(worded, centrings)
    learns = any(t.bare is None and imputed.keys() & t.variables for t in (outcome, *terms))
    every = stacked(frame, imputed) if learns else frame

    bases = dict(reference) if isinstance(reference, Mapping) else {outcome.bare: reference}
    base = bases.pop(outcome.bare, None)
    check_references(bases, terms, frame)
    built = [columns_of_part(part, every, names, bases) for part in parts]
    if kind.has_thresholds:
        built[0] = tuple(column for column in built[0] if column.pieces)
    survey = sample.survey if sample else None
    sampling = (own := survey.weights[frame.index]) / own.mean() if survey else None
    tied = tied_to_sources(built, frame)
    design = Design(
        frame, tied, exposure, offset, excluded, copy(data), sampling, imputed, centrings
    )

    name, values = outcome_values(outcome, frame, every)
    binary = event is not None or (kind.quadratic and Variable(name, values).binary)
    kind = requests.for_values(kind, binary, log_base(outcome))
    name = outcome.variables[0] if kind.log_base else name
    words = worded.levels.get(name, {})
    requests.check_ordered(kind, name, values, words)
    if kind.outcome != NOMINAL:
        worded.check_order(name, values)

    def coded(rows: pd.DataFrame, values: pd.Series) -> Response:
        return requests.code_outcome(kind, name, values, rows.get(trials), event, words)

    def later_responses() -> Iterator[Response]:
        for number in range(1, next(iter(imputed.values())).m):
            if imputed.keys() & {*outcome.variables, trials}:
                rows = completed(frame, imputed, number)
                yield coded(rows, outcome_values(outcome, rows, every)[1])
            else:
                yield response

    response = coded(frame, values)
    kind = requests.for_categories(kind, response, base)
    requests.check_design(design, kind)
    estimator: Estimator = estimate
    if parsed.random_terms:
        likelihood = multilevel_likelihood(kind, design.fitted_rows, response, parsed.random_terms)
        estimator = partial(estimate_multilevel, points=quadrature)
    else:
        likelihood = Likelihood(kind, design.fitted_rows, response, weights=sampling)
    analysis = Analysis(estimator(likelihood, design), design, settings, survey=survey)
    if imputed:
        analysis = ImputedAnalysis.of(analysis, later_responses(), estimator)
    model = Model(
        analysis,
        worded,
        formula,
        data=design.data,
        missing=codes,
        covariates=covariates,
        sample=sample,
    )
    warn_if_singular(model, parsed.random_terms)
    return with_units(model, per, columns)


def _centred_words(names: Names, centrings: Sequence[Centring]) -> Names:
    usual = {}
    for own in centrings:
        source, groups = (names.labels.get(n) or n for n in (own.source, own.factors[-1]))
        usual[own.name] = centred_label(own.kind, own.source if is_item(source) else source, groups)
    return replace(names, own_labels={**usual, **names.own_labels})


def _plain(
    frame: pd.DataFrame, used: list[str], terms: list[Syntax], amounts: Mapping[str, str | None]
) -> pd.DataFrame:
    frame = frames.plain_frame(frame, used, terms)
    for role, name in ((role, name) for role, name in amounts.items() if name and name in frame):
        frame[name] = frames.numeric(name, frame[name], f"The {role}")
    return frame


def _check_sample(
    sample: Sample,
    used: list[str],
    groups: list[str],
    codes: Mapping[str, list[Any]],
    freq_weights: str | None,
    multilevel: bool,
) -> None:
    if freq_weights and (sample.survey or sample.imputations or sample.exclusions):
        raise SpecificationError(
            "A sample's exclusions, design and imputations are of single rows, so it takes no "
            "freq_weights. Repeat each row first, with "
            f"data.loc[data.index.repeat(data[{freq_weights!r}])]."
        )
    if multilevel and sample.survey:
        raise SpecificationError(
            "Random effects would need a weight for each level, which a survey's design does not "
            "give. Take them out of the formula; the standard errors allow for the PSUs."
        )
    if not sample.imputations:
        return
    for name in sample.imputations.values.keys() & groups:
        raise DataError(
            f"The groups in {name!r} were imputed, so they differ between the data sets. Exclude "
            "the rows that lack it before imputing."
        )
    for name in codes.keys() & {*used}:
        if sample.select([name])[name].isin(codes[name]).any():
            raise DataError(
                f"The imputations took the codes {listing(codes[name])} of {name!r} for real "
                "values. Give missing= to read_data, and impute again."
            )


def _columns_named(**roles: Any) -> list[str]:
    for role, name in roles.items():
        if name is not None and not isinstance(name, str):
            raise SpecificationError(f"Give the {role} as the name of a column in the data.")
    return [name for name in roles.values() if name is not None]


def _parts(
    parsed: Formula, family: Family, exposure: Any, offset: Any, quadrature: Any
) -> tuple[Part, ...]:
    """The right-hand sides to build, after refusing what the family has no use for."""
    requests.check_options(family, len(parsed.parts), exposure, offset)
    if quadrature is not None:
        if not parsed.random_terms or family.quadratic:
            raise SpecificationError("quadrature is for multilevel models that are not linear.")
        if not isinstance(quadrature, Integral) or quadrature < 1:
            raise SpecificationError(f"quadrature is a number of points, not {quadrature!r}.")
    fixed = parsed.parts * (family.parts // len(parsed.parts))  # as in R, one part serves both
    return (*fixed, *(term.effects for term in parsed.random_terms))
