"""Which estimates and predictions are reported."""

from collections.abc import Iterator

from glmreport.narrative.method.citations import cite
from glmreport.narrative.method.sharing import Results, stated
from glmreport.narrative.method.specification import has_product, is_transformed
from glmreport.results.coefficients import Procedure
from glmreport.results.effects import RARE_END, UNLIKE_PROBABILITY, UNLIKE_SHARE
from glmreport.results.model import Summary
from glmreport.styles.style import Style
from glmreport.styles.wording.grid import observed
from glmreport.styles.wording.outcome import conditional
from glmreport.typeset import numbers
from glmreport.typeset.english import series
from glmreport.typeset.text import italic

_COVARIATES = {
    "typical": "Predictions hold any other predictor {typical}.{both}",
    "observed": "{made} for each observation, with any other predictors at their "
    "{observed} values, and then averaged.",
    "mixed": "Predictions hold any other predictors at typical values or are averaged over their "
    "{observed} values, as each note says.",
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
    scale = (
        "in the outcome’s original units"
        if any(f.log_base for f in families)
        else "on the scale of the outcome"
    )
    yield (
        f"We report {first}predictions {scale}{cite('halvorson2022')}. Any "
        "differences between predictions were computed before rounding."
    )
    yield from stated(results, lambda own: conditional(own.model) if own.ratios else "")
    if any(len(own.model.variables.keys() - {own.model.exposure}) > 1 for own in results):
        is_tied = any(own.tied for own in results)
        made = (
            "Unless stated otherwise, predictions were made" if is_tied else "Predictions were made"
        )
        values = max((observed(own.model, own.model.variables) for own in results), key=len)
        yield _COVARIATES[covariates].format(
            observed=values, typical=_typical(results), both=_unlike(results), made=made
        )
        if any(own.model.family.log_base for own in results):
            yield "Geometric means were averaged on the log scale."
        sizes = ["number of trials"] * any(own.model.sample.trials for own in results)
        sizes += ["exposure"] * any(own.model.exposure for own in results)
        if covariates != "typical" and sizes:
            yield f"Observations count equally in averages, whatever their {series(sizes, 'or')}."
    grouped = (own.model for own in results if own.model.sample.trials)
    if any(own.continuous for model in grouped for own in model.variables.values()):
        yield (
            f"A predictor’s mean, {italic('SD')}, and percentiles count each observation once, "
            "and are not weighted by the number of trials."
        )
    yield from stated(results, _followed)
    if any(own.model.random for own in results):
        kind = "" if all(own.model.random for own in results) else "a multilevel model’s "
        logged = " on the log scale" if all(own.model.family.log_base for own in results) else ""
        over = f"averaged over the random effects{logged}"
        yield f"Unless stated otherwise, {kind}predictions are {over}."


def _is_flat(result: Procedure) -> bool:
    """Whether the prediction at the means is the average prediction."""
    is_bent = result.has_curve or is_transformed(result) or has_product(result)
    has_levels = any(own.categorical for own in result.model.variables.values())
    return not (result.model.family.scale or is_bent or has_levels)


def _typical(results: Results) -> str:
    kinds = {v.held_at == "mean" for own in results for v in own.model.variables.values()}
    mean = "at its mean" + " (before any transformation)" * any(map(is_transformed, results))
    if len(kinds) > 1:
        return f"{mean} or, if categorical, at its most frequent level"
    return mean if True in kinds else "at its most frequent level"


def _followed(result: Procedure) -> str:
    if not result.followed:
        return ""
    low, high = map(result.model.outcome.quoted, result.followed)
    return (
        f"The tables give every category of the outcome. The text reports probabilities for "
        f"categories {low} and {high}, because each category beyond these held less than "
        f"{numbers.percent(RARE_END)} of the sample."
    )


def _unlike(results: Results) -> str:
    """When averages over the sample are given beside the predictions at typical values."""

    def gap(model: Summary) -> str:
        relative = numbers.percent(UNLIKE_SHARE)
        if model.family.noun == "probability":
            points = f"{100 * UNLIKE_PROBABILITY:g} percentage points"
            small = f"by more than 1 point if that is also over {relative} of the probability"
            return f"a probability by more than {points} (or {small})"
        if model.family.scale:
            return f"an expected value by more than {relative}"
        return f"a mean by more than {relative} of the outcome’s {italic('SD')}"

    gaps = dict.fromkeys(gap(own.model) for own in results if not _is_flat(own))
    if not gaps:
        return ""
    return (
        f" If averaging over the sample instead would change {series(gaps, 'or')}, we report "
        "the averages too."
    )
