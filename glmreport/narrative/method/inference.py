"""What is reported, and how its intervals, tests and checks were made."""

from collections.abc import Iterator

from glmreport.narrative.method.citations import CITED_FOR, cite
from glmreport.narrative.method.sharing import Results, clauses, model_numbers, sharing, stated
from glmreport.narrative.method.specification import is_transformed
from glmreport.results.coefficients import Procedure
from glmreport.results.effects import RARE_END
from glmreport.results.estimates import FEWEST_EVENTS_IN_CELL, FEWEST_IN_CELL
from glmreport.results.family import RANDOM_EFFECTS
from glmreport.results.model import Summary
from glmreport.styles.style import Style
from glmreport.styles.wording.clusters import group_noun, plural
from glmreport.styles.wording.grid import observed
from glmreport.styles.wording.methods import how
from glmreport.styles.wording.outcome import conditional
from glmreport.styles.wording.values import term
from glmreport.typeset import numbers
from glmreport.typeset.english import aside, capitalized, sentences, series
from glmreport.typeset.text import italic, reference

_REASONS = {
    "few rows": "the sample was small",
    "few clusters": "there were few clusters",
    "rare outcome": f"fewer than {FEWEST_IN_CELL} observations {{had}}",
    "small level": f"at least one {{cell}} had fewer than {FEWEST_IN_CELL} {{units}}",
    "few events": f"in at least one {{cell}}, fewer than {FEWEST_EVENTS_IN_CELL} observations "
    "{had}",
    "failed": "too many resamples had no estimates",
    "many rows": "the sample was large enough for the delta method to serve",
    "many parameters": "the model had many parameters",
}


_COVARIATES = {
    "typical": "Predictions hold any other predictor {typical}.{both}",
    "observed": "Predictions were made for each observation, with any other predictors at their "
    "{observed} values, and then averaged.",
    "mixed": "Predictions hold any other predictors at typical values or are averaged over their "
    "{observed} values, as each note says.",
}
_SCALES = {
    "positive": ("the square-root", f"{italic('SD')}s"),
    "share": ("the arcsine square-root", "intraclass correlations"),
    "correlation": (f"Fisher’s {italic('z')}", "correlations between random effects"),
}
_DRAWN = {"bootstrap": "resampled estimates", "simulation": "draws"}
_HOTELLING = (
    "As in Hotelling’s test, a joint test of {q} coefficients with ν such degrees of freedom "
    "multiplies the Wald {F} by (ν − {q} + 1)/ν, and refers it to {F}({q}, ν − {q} + 1)."
).format(q=italic("q"), F=italic("F"))
_EQUATIONS = {True: "in all the parts that it entered", False: "for all the outcome’s categories"}
_CHECKS = {
    "overdispersion": "overdispersion",
    "zeros": "the share of zeros",
    "exposure": "proportionality to the exposure",
    "proportional odds": "the equality of slopes across cut points",
    "outcome rate": "the rate of the outcome",
    "predictions in range": "the range of the fitted probabilities",
    "leverage": "leverage",
    "influential rows": "the influence of single observations",
    "random effects": "whether any variance was estimated at zero",
}


def quantities_reported(results: Results, covariates: str, style: Style) -> Iterator[str]:
    families = [own.model.family for own in results]
    kinds = [ratio for own in results for ratio in own.ratios]
    # Cumulative odds ratios are among the odds ratios, whose symbol they share.
    names = {
        r.symbol: min((k.plural for k in kinds if k.symbol == r.symbol), key=len) for r in kinds
    }
    ratios = [f"{plural} ({symbol}s)" for symbol, plural in names.items()]
    measures = dict.fromkeys(filter(None, [*ratios, *(family.reported for family in families)]))
    first = f"{series(measures)}, along with " if measures else ""
    if style.errors_beneath:  # whose other tables still have ratios
        others = f"or {series(ratios, 'or')} where a table has those, " if ratios else ""
        first = f"coefficients with their standard errors, {others}along with "
    yield (
        f"We report {first}predictions on the scale of the outcome{cite('halvorson2022')}. Any "
        "differences between predictions were computed before rounding."
    )
    yield from stated(results, lambda own: conditional(own.model) if own.ratios else "")
    if any(len(own.model.variables.keys() - {own.model.exposure}) > 1 for own in results):
        values = max((observed(own.model) for own in results), key=len)
        can_differ = not all(map(_is_flat, results))
        both = " Where averages over the sample differed markedly from these, we report both."
        yield _COVARIATES[covariates].format(
            observed=values, typical=_typical(results), both=both * can_differ
        )
        if any(own.model.family.log_base for own in results):
            yield "Geometric means were averaged on the log scale."
        sizes = ["number of trials"] * any(own.model.sample.trials for own in results)
        sizes += ["exposure"] * any(own.model.exposure for own in results)
        if covariates != "typical" and sizes:
            yield f"Observations count equally in averages, whatever their {series(sizes, 'or')}."
    if any(own.has_rare_end for own in results):
        yield (
            "For an ordinal outcome, the tables give every category. The text describes only the "
            f"outermost among those that held at least {numbers.percent(RARE_END)} of the "
            "observations."
        )
    if any(own.model.random for own in results):
        kind = "" if all(own.model.random for own in results) else "a multilevel model’s "
        logged = " on the log scale" if all(own.model.family.log_base for own in results) else ""
        over = f"averaged over the random effects{logged}"
        yield f"Unless stated otherwise, {kind}predictions are {over}."


def _is_flat(result: Procedure) -> bool:
    """Whether the prediction at the means is the average prediction."""
    is_bent = result.has_curve or is_transformed(result) or _has_product(result)
    has_levels = any(own.categorical for own in result.model.variables.values())
    return not (result.model.family.scale or is_bent or has_levels)


def _typical(results: Results) -> str:
    kinds = {v.held_at == "mean" for own in results for v in own.model.variables.values()}
    mean = "at its mean" + " (before any transformation)" * any(map(is_transformed, results))
    if len(kinds) > 1:
        return f"{mean} or, if categorical, at its most frequent level"
    return mean if True in kinds else "at its most frequent level"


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
    return sentences(
        f"{'Complete-data degrees' if sample.imputation else 'Degrees'} of freedom are a "
        f"Satterthwaite-type approximation: the effective number of {units} that carry an "
        "estimate’s variance, less one.",
        _HOTELLING if is_joint and not sample.imputation else "",
    )


def _has_product(result: Procedure) -> bool:
    return any(term.labels[1:] for part in result.predictors for term in part)


def _reason(result: Procedure) -> str:
    had = "had a count above 0" if result.model.family.counts else "had the rarest outcome"
    factors = [term(result.model, n) for n, own in result.model.variables.items() if own.levels]
    kind = "level or combination of levels" if factors[1:] and _has_product(result) else "level"
    cell = f"{kind} of {series(factors or ['a predictor'], 'or')}"
    units = plural(group_noun(result.model)) if result.model.sample.clusters else "observations"
    return _REASONS.get(result.method.reason or "", "").format(had=had, units=units, cell=cell)


def _scale(model: Summary) -> str:
    """That on which a prediction's limits are symmetric."""
    if model.family.noun != "probability":
        return "log"
    return "logit" if len(model.categories) > 2 else model.family.scale


def _transformed(results: Results) -> str:
    """Delta limits of the parameters that are no coefficients."""
    each = [p for own in results if own.method.name == "delta" for p in own.auxiliary]
    scales: dict[str, dict[str, None]] = {}
    for own in (own for own in each if own.range in _SCALES):
        scale, of_groups = _SCALES[own.range]
        which = of_groups if own.heading == RANDOM_EFFECTS else "dispersion parameters"
        scales.setdefault(scale, {})[which] = None
    ways = [f"{scale} scale for {series(which)}" for scale, which in scales.items()]
    return f"CIs were back-transformed from {series(ways)}." if ways else ""


def _delta_limits(results: Results) -> Iterator[str]:
    formed = (own.model for own in results if own.method.name == "delta")
    if scales := dict.fromkeys(_scale(own) if own.family.scale else "" for own in formed):
        links = series(filter(None, scales), "or") if any(scales) else ""
        rest = links and f", and those for predictions were back-transformed from the {links} scale"
        yield f"CIs for coefficients are Wald intervals{rest}."
    refined = (own.model for own in results if own.method.reason and own.has_difference)
    if any(own.family.scale for own in refined):
        yield (
            "To obtain a CI for the difference between a pair of predictions, we formed their "
            "joint confidence ellipse on that scale, using the critical value for that single "
            "comparison. We back-transformed each pair of values in the ellipse, and took the "
            "smallest and largest differences as the limits."
        )
        if any(map(_has_product, results)):
            yield "A difference between such differences has a symmetric delta-method CI."
    plain = [own for own in results if own.method.name == "delta" and not own.method.reason]
    if any(own.model.family.scale and own.has_difference for own in plain):
        which = "other " * any(own.method.reason for own in results)
        yield f"CIs for {which}differences between predictions are symmetric."
    yield _transformed(results)


def _drawn(results: Results) -> list[str]:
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
        yield f"We did not bootstrap because {series(why)}."
    yield from _delta_limits(results)
    if drawn := _drawn(results):
        yield (
            f"{capitalized(series(drawn))} {style.p} values can differ from those that "
            "the standard errors imply."
        )
    if seeds := {str(own.method.seed): None for own in results if own.method.seed is not None}:
        yield f"The random {'seeds were' if len(seeds) > 1 else 'seed was'} {series(seeds)}."


def tests_made(results: Results, style: Style) -> Iterator[str]:
    alphas = dict.fromkeys(style.threshold(own.method.alpha) for own in results)
    yield f"Tests were two-sided, with α = {series(alphas)}."
    factors, curves = any(r.has_factor for r in results), any(r.has_curve for r in results)
    products = any(map(_has_product, results))
    kinds = {"interactions": products, "curves": curves, "multicategory predictors": factors}
    if present := [kind for kind, found in kinds.items() if found]:
        pooled = any(own.model.sample.imputation for own in results)
        adjusted = any(own.method.adjusted for own in results)
        ways = ["adjusted for the design’s degrees of freedom"] if adjusted else []
        ways += [f"pooled over the imputations{cite('li1991')}"] if pooled else []
        done = f", {series(ways)}" if ways else ""
        yield f"{capitalized(series(present))} were assessed with joint Wald tests{done}."
    if any(own.has_null_product for own in results):
        yield (
            "Where a predictor did not interact significantly with a moderator, we report its "
            "association with the outcome pooled over the moderator. Without refitting, we "
            "averaged its conditional associations, weighted by their model-based precision. "
            "This approximates the estimate from a model without the interaction."
        )
    several = (own.model.family.equations[1:2] for own in results)
    if equations := dict.fromkeys(_EQUATIONS[bool(own.name)] for each in several for own in each):
        where = series(equations, "or")
        yield f"The text gives a joint Wald test of a predictor’s coefficients {where}."
    drawn = _drawn(results)
    has_pairs = any(own.has_factor and not own.model.family.equations[1:] for own in results)
    if drawn and (factors or curves or equations):
        source = series((_DRAWN[name] for name in drawn), "or")
        yield f"Tests of several coefficients used the covariance matrix of the {source}."
    if drawn and products:
        names = series(drawn, "or")
        yield f"A Wald test of one coefficient is reported with its {names} {style.p} value."
    if has_pairs:
        yield (
            f"Where the text compares pairs among {numbers.numeral(3)} or more levels, it does so "
            "only after a significant joint test, and with Tukey’s adjustment. Other "
            f"{style.p} values, including those in the tables, are unadjusted unless stated."
        )
    if curves:
        yield (
            "A turn in a curve is reported only if the changes on both sides of it were "
            f"significant by Scheffé’s {reference('[-@scheffe1953]', '(1953)')} criterion."
        )


def checks_made(results: Results) -> str:
    made = [
        {c.name for c in own.checks if c.passed is not None and not c.details.get("estimated")}
        for own in results
    ]
    groups: dict[tuple[int, ...], list[str]] = {}
    for name, words in _CHECKS.items():
        if which := tuple(number for number, own in enumerate(made, 1) if name in own):
            groups.setdefault(which, []).append(words + cite(CITED_FOR.get(name)))
    everywhere = " in every model" * (len(groups) > 1)
    listed = [
        series(groups[which])
        + (f" in {model_numbers(which)}" if len(which) < len(made) else everywhere)
        for which in sorted(groups, key=len, reverse=True)
    ]
    pooled = any(own.model.sample.imputation for own in results)
    median = " (taking the median result of the imputed data sets)" if pooled else ""
    return (
        f"We checked {clauses(listed)}{median}, and report any problem that bears on the results."
        if listed
        else ""
    )


def software_used(results: Results, style: Style) -> str:
    software = {name: version for own in results for name, version in own.software.items()}
    language, *packages = (
        style.software.format(name=name, version=version, citation=cite(CITED_FOR.get(name)))
        for name, version in software.items()
    )
    return f"Analyses used {language} with {series(packages)}."
