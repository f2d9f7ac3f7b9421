"""How the intervals were made."""

from collections.abc import Iterator

from glmreport.narrative.method.citations import CITED_FOR, cite
from glmreport.narrative.method.sharing import Results, clauses, model_numbers, sharing, stated
from glmreport.narrative.method.specification import has_product
from glmreport.results.coefficients import Procedure
from glmreport.results.estimates import (
    FEWEST_CLUSTERS,
    FEWEST_EVENTS_IN_CELL,
    FEWEST_IN_CELL,
    FEWEST_PER_PARAMETER,
    FEWEST_ROWS,
    INFLUENTIAL_ROWS,
)
from glmreport.results.model import Summary
from glmreport.styles.style import Style
from glmreport.styles.wording.clusters import group_noun, plural
from glmreport.styles.wording.methods import how, transformed
from glmreport.styles.wording.values import term
from glmreport.typeset import numbers
from glmreport.typeset.english import aside, capitalized, sentences, series
from glmreport.typeset.text import italic, reference

_SPARSE = f"in at least one {{cell}}, fewer than {FEWEST_EVENTS_IN_CELL} observations {{had}}"
_REASONS = {
    "few rows": "there were fewer than {rows}",
    "few clusters": f"there were fewer than {FEWEST_CLUSTERS} {{units}}",
    "rare outcome": f"fewer than {FEWEST_IN_CELL} observations {{rare}}",
    "small level": f"at least one {{cell}} had fewer than {FEWEST_IN_CELL} {{units}}",
    "few events": _SPARSE,
    "few nonevents": _SPARSE,
    "failed": "the model could not be estimated in too many of the resamples that we tried",
    "many rows": "the sample was large enough for Wald intervals",
    "many parameters": "the model had many parameters",
}
_BELL = reference("@bell2002", "Bell and McCaffrey (2002)")
_HOTELLING = (
    "For a joint test of {q} coefficients, we took the harmonic mean, ν, of the degrees of freedom "
    "of {q} uncorrelated combinations of them, multiplied the Wald {F} by (ν − {q} + 1)/ν, and "
    "referred it to {F}({q}, ν − {q} + 1), as in Hotelling’s test."
).format(q=italic("q"), F=italic("F"))


def _how(result: Procedure) -> str:
    method = result.method
    work = CITED_FOR.get(method.name) or CITED_FOR.get(str(method.covariance))
    return how(result.model, method) + cite(work)


def _design_df(result: Procedure) -> str:
    survey = result.model.sample.survey
    if not survey:
        return ""
    less = "" if result.method.adjusted else ", and tests one fewer for each slope"
    return f"The design had {numbers.counted(survey.df, 'degree')} of freedom{less}."


def _effective_df(result: Procedure) -> str:
    sample, kind = result.model.sample, str(result.method.covariance)
    if sample.survey or "jackknife" not in kind:
        return ""
    units = "clusters" if sample.clusters else "observations"
    is_joint = result.has_factor or result.has_curve or result.model.family.equations[1:]
    w, most = italic("w"), numbers.whole(INFLUENTIAL_ROWS)
    highest = "the residual degrees of freedom"
    highest = "the number of clusters minus 1" if sample.clusters else highest
    is_cut = not sample.clusters and sample.n > INFLUENTIAL_ROWS
    shortcut = (
        f"In Σ{w}², we kept only the terms for the {most} observations of highest leverage, which "
        "can overstate degrees of freedom that are large already."
    )
    return sentences(
        f"An estimate’s {'complete-data ' * bool(sample.imputation)}degrees of freedom were its "
        f"effective number of {units} minus 1, kept between 2 and "
        f"{highest}.",
        f"That effective number is 1/Σ{w}², where {w} is each {units[:-1]}’s share of the "
        "estimate’s model-based variance.",
        f"The number is small when a few {units} determine the estimate.",
        f"These degrees of freedom are a simplified form of those of {_BELL}.",
        shortcut if is_cut else "",
        _HOTELLING if is_joint and not sample.imputation else "",
    )


def _had(model: Summary, are_events: bool) -> str:
    """What too few rows of one cell had, which need not be what is rare in the sample."""
    if model.sample.trials:
        return "had any events" if are_events else "had any nonevents"
    if model.family.counts:
        return "had a count above 0" if are_events else "had a count of 0"
    if model.categories[2:] and not model.family.equations[1:]:
        return f"lay {'above the lowest' if are_events else 'below the highest'} category"
    return f"had the outcome that was {'least' if model.categories[2:] else 'less'} common there"


def _reason(result: Procedure) -> str:
    factors = [term(result.model, n) for n, own in result.model.variables.items() if own.levels]
    kind = "level or combination of levels" if factors[1:] and has_product(result) else "level"
    cell = f"{kind} of {series(factors or ['a predictor'], 'or')}"
    units = plural(group_noun(result.model)) if result.model.sample.clusters else "observations"
    rows = f"{FEWEST_ROWS} observations"
    if result.model.sample.n >= FEWEST_ROWS:
        rows = f"{FEWEST_PER_PARAMETER} observations for each parameter"
    words = _REASONS.get(result.method.reason or "", "")
    had = _had(result.model, result.method.reason != "few nonevents")
    rare = f"had the {'least' if result.model.categories[2:] else 'less'} common outcome"
    is_count = result.model.family.counts and not result.model.sample.trials
    return words.format(rare=had if is_count else rare, had=had, units=units, cell=cell, rows=rows)


def _scale(model: Summary) -> str:
    """That on which a prediction's limits are symmetric."""
    if model.family.noun != "probability":
        return "log"
    return "logit" if len(model.categories) > 2 else model.family.scale


def _transformed(results: Results) -> str:
    each = (row for own in results if own.method.name == "delta" for row in own.auxiliary)
    if not (scales := transformed(each)):
        return ""
    is_student = any(own.method.covariance == "Satterthwaite" for own in results)
    dfs = (
        f"For the {italic('SD')} of a random effect, the degrees of freedom were the number of "
        "groups less the number of group-level coefficients."
    )
    return sentences(f"CIs were back-transformed from {scales}.", dfs * is_student)


def _vanished(result: Procedure) -> str:
    if any(own.parameter.can_be_zero and not own.has_interval for own in result.auxiliary):
        return "The dispersion parameter was estimated at or near zero, and so has no CI."
    return ""


def _truncated(result: Procedure) -> str:
    if any(own.name == "predictions in range" for own in result.checks):
        return "Where a predicted probability lay between 0 and 1, its CI was cut at those bounds."
    return ""


def _delta_limits(results: Results) -> Iterator[str]:
    formed = (own.method.name == "delta" and own.model.family.scale for own in results)
    scales = sharing(_scale(r.model) if own else "" for r, own in zip(results, formed, strict=True))
    ways = [
        f"the {scale} scale" + aside(model_numbers(which) * (len(scales) > 1))
        for scale, which in scales.items()
        if scale
    ]
    if any(own.method.name == "delta" for own in results):
        rest = (
            f", and those for predictions were back-transformed from {series(ways, 'or')}"
            if ways
            else ""
        )
        opening = "Without draws, " * bool(drawn_by(results))
        yield f"{opening}CIs for coefficients are Wald intervals{rest}."
    refined = [r for r in results if r.method.refined and r.has_difference and r.model.family.scale]
    if refined:
        critical = ", using the critical value for that single comparison."
        if any(own.method.covariance == "Satterthwaite" for own in refined):
            critical = (
                ". A prediction and a difference have different degrees of freedom, so the ellipse "
                "used two critical values: that of the difference for the gap between the two "
                "predictions, and that of one prediction for their overall size."
            )
        yield (
            "To obtain a CI for the difference between a pair of predictions, we formed their "
            f"joint confidence ellipse on that scale{critical} We back-transformed each pair of "
            "values in the ellipse, and took the smallest and largest differences as the limits."
        )
        if any(map(has_product, results)):
            yield "A difference between such differences has a symmetric delta-method CI."
    plain = [own for own in results if own.method.name == "delta" and not own.method.refined]
    if any(own.model.family.scale and own.has_difference for own in plain):
        which = "other " * any(own.method.refined for own in results)
        yield f"CIs for {which}differences between predictions are symmetric."
    yield _transformed(results)


def drawn_by(results: Results) -> list[str]:
    """The names of the methods that made draws."""
    return list(dict.fromkeys(own.method.name for own in results if own.method.draws))


def intervals_made(results: Results, style: Style) -> Iterator[str]:
    levels = series(dict.fromkeys(numbers.level(own.method.level) for own in results))
    ways = sharing(map(_how, results))
    listed = clauses(
        way + f" for {model_numbers(own)}" * (len(ways) > 1) for way, own in ways.items()
    )
    yield f"We obtained {levels} confidence intervals (CIs) and {style.p} values {listed}."
    yield from stated(results, _design_df)
    if any(own.method.adjusted for own in results):
        yield (
            "Each test’s degrees of freedom were reduced by Satterthwaite’s approximation, to "
            "allow for influential observations."
        )
    yield from stated(results, _effective_df)
    corrected = "We recomputed this covariance, because that of statsmodels is not correct here."
    yield from stated(results, lambda own: corrected * own.method.corrected)
    reasons = sharing(map(_reason, results))
    if why := [
        reason + aside(model_numbers(which) * (len(reasons) > 1))
        for reason, which in reasons.items()
        if reason
    ]:
        yield f"We did not use bootstrap intervals because {series(why)}."
    yield from _delta_limits(results)
    yield from stated(results, _vanished, _truncated)
    if drawn := drawn_by(results):
        yield (
            f"{capitalized(series(drawn))} {style.p} values can differ from those that "
            "the standard errors imply."
        )
    if seeds := {str(own.method.seed): None for own in results if own.method.seed is not None}:
        yield f"The random {'seeds were' if len(seeds) > 1 else 'seed was'} {series(seeds)}."
