"""The Method's sentences on a sample's design, exclusions and imputations."""

import math
from collections.abc import Callable, Iterator, Sequence

from glmreport.results.model import ImputationFacts, SampleFacts
from glmreport.styles.style import Style
from glmreport.styles.wording.values import as_noun
from glmreport.typeset.english import aside, listed, sentences, series
from glmreport.typeset.numbers import counted, number, numeral, percent, whole
from glmreport.typeset.text import italic

#: Gives the citation of a work, with the space before it.
Cite = Callable[[str], str]

_N = italic("n")
_REPLICATES = {
    "brr": "balanced repeated replication",
    "fay": "Fay’s balanced repeated replication",
    "bootstrap": "the bootstrap",
    "successive-difference": "successive differences",
    "acs": "successive differences",
}


def design(sample: SampleFacts) -> str:
    if (own := sample.survey) is None:
        return ""
    parts = [counted(own.strata, "stratum", "strata")] if own.strata else []
    parts += [f"{counted(own.psus, 'primary sampling unit')} (PSUs)"] if own.psus else []
    parts += ["a finite population correction"] if own.finite else []
    if own.replicates:
        rho = aside("" if own.rho is None else f"ρ = {own.rho:g}")
        made = _REPLICATES.get(own.method, "the jackknife")
        parts = [f"{whole(own.replicates)} sets of replicate weights, made by {made}{rho}"]
    weighted = "All estimates were weighted by the survey’s sampling weights"
    found = f"Standard errors allowed for the survey’s design, with {series(parts or [''])}."
    if own.weights:
        rest = (
            f", and standard errors allowed for its design, with {series(parts)}" if parts else ""
        )
        is_plain = own.weights.casefold() in ("w", "wt", "weight", "weights")
        found = f"{weighted}{aside('' if is_plain else own.weights)}{rest}."
    lonely, unit = counted(own.lonely, "stratum", "strata"), "PSU" if own.psus else "observation"
    return sentences(
        found,
        f"In {lonely} with a single {unit}, variation was measured from the mean of all {unit}s, "
        "which is conservative."
        if own.lonely
        else "",
    )


def exclusions(sample: SampleFacts, shared: int, further: bool) -> str:
    """The first so many, which all models have `shared`, or else the `further` ones."""
    each = sample.exclusions[shared:] if further else sample.exclusions[:shared]
    if not each:
        return ""
    later = 0 if further else sum(own.count for own in sample.exclusions[shared:])
    count, left = sum(own.count for own in each), sample.n + (sample.excluded or 0) + later
    total = f"{'the remaining ' if further and shared else ''}{whole(count + left)} observations"
    reasons = [own.reason.strip() for own in each]
    if not count:
        return f"Of {total}, none met a criterion for exclusion ({'; '.join(reasons)})."
    why = f"that met the criterion “{reasons[0]}”"
    if each[1:]:
        counts = (
            f"{reason} ({_N} = {whole(own.count)})"
            for reason, own in zip(reasons, each, strict=True)
        )
        why = f"for the following reasons, applied in order: {series(counts)}"
    share = percent(count / (count + left))
    return f"Of {total}, we excluded {numeral(count)} ({share}) {why}. This left {whole(left)}."


def domain(sample: SampleFacts) -> str:
    if not sample.survey or not (sample.excluded or any(own.count for own in sample.exclusions)):
        return ""
    return (
        "We treated the analyzed observations as a subpopulation: Any that were excluded stayed "
        "in the design for estimating variances, but added no degrees of freedom."
    )


def missing(samples: Sequence[SampleFacts]) -> str:
    """Of models whose imputations and rows are the same."""
    facts, total = [own.imputation for own in samples if own.imputation], samples[0].n
    variables = dict.fromkeys(variable for own in facts for variable in own.variables)
    named = series(
        f"{as_noun(v.label)} ({_N} = {whole(v.count)}, {percent(v.count / total)})"
        for v in variables
    )
    most = max(own.incomplete for own in facts)
    count = f"{counted(most, 'observation')} ({percent(most / total)})"
    rows = f"; in all, {count} lacked a value"
    if len({own.variables for own in facts}) > 1:
        rows = f"; in any one model, up to {count} lacked a value"
    if facts[0].known:
        return f"Values were missing for {named}{rows if len(variables) > 1 else ''}."
    return f"Values were imputed for {named}, counting those on which the imputations differed."


def imputation(samples: Sequence[SampleFacts], cite: Cite) -> Iterator[str]:
    facts = [own.imputation for own in samples if own.imputation]
    own = facts[0]
    yield missing(samples)
    if not own.method:
        yield f"We analyzed {numeral(own.m)} multiply imputed data sets."
        return
    yield (
        f"Assuming that the values were missing at random, we created {numeral(own.m)} imputed "
        f"data sets by {own.method}{cite('bartlett2015')}."
    )
    sources = series(_included(own, bool(samples[0].survey)))
    yield f"The imputation model included every term of the analysis; its inputs were {sources}."
    models: dict[str, list[str]] = {}
    for variable in dict.fromkeys(v for each in facts for v in each.variables if v.model):
        models.setdefault(variable.model, []).append(as_noun(variable.label))
    if models:
        ways = [f"{model} for {series(labels)}" for model, labels in models.items()]
        yield f"It used {listed(ways)}."
    bound = number(math.floor(10 * own.rhat + 1) / 10, 1) if own.rhat else ""
    rhat = bound and f"all potential scale reduction factors below {bound}"
    seed = "" if own.seed is None else f"random seed = {own.seed}"
    if own.iterations:
        length = counted(own.iterations, "iteration")
        yield f"Each data set came from its own chain of {length}{aside(rhat, seed)}."
    if own.fmi is not None:
        yield (
            "The number of data sets was chosen from a first estimate of the fraction of missing "
            "information"
            f"{cite('white2011')}."
        )


def _included(own: ImputationFacts, surveyed: bool) -> Iterator[str]:
    yield from map(as_noun, own.used)
    if own.auxiliary:
        yield from (f"{as_noun(label)} (auxiliary)" for label in own.auxiliary)
    if own.groups:
        yield f"random effects for {series(own.groups)}"
    if surveyed:
        yield "the survey’s design"


def pooling(information: float, has_link: bool, style: Style, cite: Cite) -> str:
    scales = ": predictions on the scale of the link, and ratios on the log scale" * has_link
    return (
        f"Estimates from each data set were pooled by Rubin’s rules{cite('rubin1987')} with "
        f"small-sample degrees of freedom{cite('barnard1999')}{scales}. The largest fraction of "
        f"missing information for a coefficient was {style.number(information, bounded=True)}."
    )
