"""The note under a coefficient table."""

import math
from collections.abc import Iterator

import numpy as np

from glmreport.displays.notes import CI, CRITERIA, Term
from glmreport.displays.tables.codings import coding_notes
from glmreport.displays.tables.model_comparison import KINDS_OF_R2
from glmreport.results.coefficients import Coefficients
from glmreport.results.model import Summary
from glmreport.results.terms import distinct_terms
from glmreport.styles.style import Style
from glmreport.styles.wording.clusters import group_noun, plural
from glmreport.styles.wording.groups import centring
from glmreport.styles.wording.methods import (
    how,
    intervals,
    sample_size,
    standard_errors,
    transformed,
    treatment,
    weighting,
)
from glmreport.styles.wording.outcome import B, conditional, measure, model_of, modeled
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import decimals_for, number
from glmreport.typeset.text import italic, subscript

STATISTICS = {
    **{name: label for name, (label, _) in KINDS_OF_R2.items()},
    "loglik": "Log likelihood",
    "aic": "AIC",
    "bic": "BIC",
}
STANDARDIZED = {"all": "β", "predictors": B + subscript(italic("z"))}


def statistic(result: Coefficients, name: str, style: Style) -> str:
    is_share = name in KINDS_OF_R2
    decimals = style.coefficient_decimals if is_share else 2
    value = result.statistics[name]
    return style.number(value, max(decimals, decimals_for([value], most=3)), is_share)


def degrees(df: float) -> str:
    return number(df, 1).removesuffix(".0")


def note_for(
    results: list[Coefficients], headings: list[str], ratios: bool, quoted: bool, style: Style
) -> str:
    """Headings that are not names are `quoted` where a sentence refers to them."""
    models, alone = [result.model for result in results], _is_alone(results, style)
    parts = [fit_statistics(results[0], style)] if alone else []
    headed = all(m.family.title.lower() in h.lower() for m, h in zip(models, headings, strict=True))
    headings = [f"“{heading}”" for heading in headings] if quoted else headings
    outcomes = len(set(map(modeled, models))) > 1
    kinds = _shared(headings, [[model_of(m) if outcomes else m.family.name] for m in models])
    if len(kinds) > 1 and not (quoted and (headed or len({m.family.name for m in models}) == 1)):
        parts.append("; ".join(f"{series(own)} = {kind}" for own, (kind,) in kinds.items()) + ".")
    texts = [list(_reading(result, ratios, len(results), style)) for result in results]
    for own, found in _shared(headings, texts).items():
        # One sentence, or the later ones would seem to hold for all the models.
        clauses = "; ".join(text[0].lower() + text[1:].removesuffix(".") for text in found)
        parts += found if len(own) == len(models) else [f"In {series(own)}, {clauses}."]
    if not outcomes and not all(_same_rows(results[0], other) for other in results[1:]):
        parts.append("The models were fitted to different rows, so their fit cannot be compared.")
    return sentences(*parts)


def _is_alone(results: list[Coefficients], style: Style) -> bool:
    """Whether the fit statistics are in the note, and not in rows."""
    return len(results) == 1 and not style.errors_beneath


def terms_for(results: list[Coefficients], ratios: bool, style: Style) -> list[Term]:
    shown = ["aic"] if _is_alone(results, style) else list(CRITERIA)
    parameters = [row.parameter for result in results for row in result.auxiliary]
    terms = [(r.symbol, r.name) for own in results if ratios for r in own.ratios]
    terms += [] if style.errors_beneath else [CI]
    terms += [(p.label, p.abbreviation) for p in parameters if p.abbreviation]
    return terms + [CRITERIA[name] for own in results for name in own.statistics if name in shown]


def _same_rows(first: Coefficients, second: Coefficients) -> bool:
    """Samples of one size can still differ, as those of men and of women may."""
    one, other = (
        {n: v.spread.mean for n, v in own.model.variables.items() if v.spread and not v.categorical}
        for own in (first, second)
    )
    pairs = [(one[name], other[name]) for name in one.keys() & other.keys()]
    if first.model.categories == second.model.categories:
        pairs.append((first.outcome_mean, second.outcome_mean))
    return first.model.sample.n == second.model.sample.n and all(np.isclose(*p) for p in pairs)


def _shared(headings: list[str], texts: list[list[str]]) -> dict[tuple[str, ...], list[str]]:
    """Each text once, gathered under the models that it applies to; those for most come first."""
    gathered: dict[tuple[str, ...], list[str]] = {}
    for text in dict.fromkeys(text for own in texts for text in own if text):
        owners = tuple(name for name, own in zip(headings, texts, strict=True) if text in own)
        gathered.setdefault(owners, []).append(text)
    return dict(sorted(gathered.items(), key=lambda pair: -len(pair[0])))


def fit_statistics(result: Coefficients, style: Style) -> str:
    names = (name for name in (*KINDS_OF_R2, "aic") if name in result.statistics)
    shown = (f"{STATISTICS[name]} = {statistic(result, name, style)}" for name in names)
    return "; ".join([sample_size(result.model), *shown]) + "."


def _tests(result: Coefficients, models: int, style: Style) -> Iterator[str]:
    t, dfs = italic("t"), sorted({row.df for row in result.rows if row.test})
    finite = [*dict.fromkeys(degrees(df) for df in dfs if df < math.inf)]
    if finite and (models > 1 or style.errors_beneath or len(set(map(degrees, dfs))) == 1):
        span = " to ".join(dict.fromkeys([finite[0], finite[-1]]))
        yield f"The {t} tests have {span} degree{'' if span == '1' else 's'} of freedom."
    if finite and math.inf in dfs:
        units = plural(group_noun(result.model))
        yield f"Terms that vary within {units} have infinite {italic('df')}."
    if dfs and result.method.draws:
        shown = t if finite else italic("z")
        yield f"The {style.p} values are from the draws, and not from {shown}."
    tests = {row.omnibus.term: row.omnibus.test for row in result.rows if row.omnibus}
    made = [test for test in tests.values() if not math.isnan(test.p_value)]
    if made:
        kinds = sorted({"χ²" if math.isinf(own.df_residual) else italic("F") for own in made})
        where = "in brackets" if style.errors_beneath else "in a row without estimates"
        yield (
            f"A {style.p} value {where} is from an omnibus Wald {series(kinds, 'or')} test of "
            "that whole term."
        )
    if any(term.within(other) for term in tests for other in tests):
        yield "Each omnibus test leaves aside the interactions that contain its term (Type II)."
    if len(made) < len(tests):
        yield "There are too few clusters for an omnibus test of the terms that have none."


def _standardized(result: Coefficients) -> Iterator[str]:
    if not result.standardized:
        return
    scaled = (
        "the outcome and the continuous predictors"
        if result.standardized == "all"
        else "the continuous predictors, but not the outcome,"
    )
    kept = any(own.levels for own in result.model.variables.values())
    yield (
        f"Standardized coefficients ({STANDARDIZED[result.standardized]}) take {scaled} as "
        f"{italic('z')} scores{'; other predictors keep their codes' if kept else ''}."
    )
    # A variable that is in two terms is in a product or a power.
    terms = distinct_terms(result.terms[0])
    names = [name for term in terms for part in term if not part.coding for name in part.variables]
    if any(
        names.count(name) > 1 and result.model[name].continuous
        for name in names
        if name in result.model.variables
    ):
        yield (
            "Products are formed from those scores, so a lower-order term’s standardized "
            "coefficient applies at the means and can differ in sign from the one that is tested."
        )


def _uncertainty(result: Coefficients, has_errors: bool, style: Style) -> Iterator[str]:
    model, method = result.model, result.method
    if not style.errors_beneath:
        yield intervals(model, method, style.intervals_are)
        if method.name == "bootstrap" and has_errors:
            yield f"Standard errors and {style.p} values are from the same resamples."
        if method.name == "delta" and (scales := transformed(result.auxiliary)):
            own = ", with their own degrees of freedom" * (method.covariance == "Satterthwaite")
            yield f"Intervals were back-transformed from {scales}{own}."
    elif method.name == "delta":
        yield capitalized(f"{standard_errors(model, method)} are in parentheses.")
    else:
        yield f"Standard errors (in parentheses) and tests are {how(model, method)}."


def _reading(result: Coefficients, ratios: bool, models: int, style: Style) -> Iterator[str]:
    """What a reader needs in order to read this model's rows rightly."""
    model, family = result.model, result.model.family
    named = result.ratios if ratios else []
    yield treatment(model)
    yield from _uncertainty(result, models == 1 or (models == 2 and bool(named)), style)
    yield from _tests(result, models, style)
    yield from _standardized(result)
    yield weighting(model)
    if named and result.auxiliary:
        yield "An interval is for its row’s ratio or, if there is none, for its estimate."
    elif named and not style.errors_beneath and models == 1:
        yield "Intervals are for the ratios."
    if named and any(r.compares and not r.readable for r in result.rows):
        yield "No ratio is given for a term whose unit is far wider than the data."
    if parts := [own for own in family.equations if own.name]:
        each = [
            f"the {own.name} part’s {own.ratio.symbol} is for the "
            + ("underlying mean count" if own.name == "count" else measure(model, own))
            for own in parts
            if own.ratio in named
        ]
        yield capitalized(f"{series(each)}.") if each else ""
    elif not named and family.scale:
        yield f"Coefficients are on the {family.scale} scale."
    if any(part.name.endswith("(log)") for row in result.rows for part in row.term):
        yield f"One unit of a logged predictor is a {number(math.e)}-fold increase."
    yield from family.notes
    yield named[0].note if named else ""
    yield from coding_notes(result, bool(named))
    if model.offset:
        yield f"The model includes {model.label(model.offset)} as an offset."
    yield family.fixed
    yield from (row.parameter.note for row in result.auxiliary)
    if (dispersion := result.pearson_dispersion) is not None:
        yield f"The Pearson dispersion was {number(dispersion, 4 if dispersion < 0.1 else 2)}."
    yield centring(model)
    if model.random:
        yield conditional(model) if named else ""
        yield from random_notes(model, "standard errors" if style.errors_beneath else "intervals")
    for own in (row.parameter for row in result.auxiliary if not row.has_interval):
        if own.can_be_zero:
            name = f"{own.heading.lower()} {own.label}"
            lacks = "standard error" if style.errors_beneath else "interval"
            yield f"The {name} is at or near zero, so it has no {lacks}."


def random_notes(model: Summary, lacking: str = "intervals") -> Iterator[str]:
    assert model.random is not None
    random, (level, *others) = model.random, model.random.levels
    if not others and group_noun(model) == "group":
        yield f"Groups are defined by {series(level.labels)}."
    if others:
        scale = " on the latent scale" if random.latent else ""
        yield f"Each ICC is that grouping’s own share of the variance{scale}."
    elif random.latent:
        yield "The ICC is on the latent scale."
    if any(any(term.effects) for term in random.terms):
        yield "With random slopes, an ICC uses the variance averaged over the observations."
    if parts := {term.part for term in random.terms if term.part}:
        shared = "" if "zero" in parts else "The random effects and "
        yield f"{shared}{italic('R')}² values are those of the count part."
    if random.singular:
        yield f"The fit is singular, and the parameters that this affects have no {lacking}."
