"""The tests that were made, and the software."""

from collections.abc import Iterator

from glmreport.narrative.method.citations import CITED_FOR, cite
from glmreport.narrative.method.intervals import drawn_by
from glmreport.narrative.method.sharing import Results
from glmreport.narrative.method.specification import has_product
from glmreport.results.effects import LEAST_LEG
from glmreport.styles.style import Style
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.text import italic, reference

_DRAWN = {"bootstrap": "resampled estimates", "simulation": "draws"}
_EQUATIONS = {True: "in both parts", False: "for several categories of the outcome"}


def tests_made(results: Results, style: Style) -> Iterator[str]:
    alphas = dict.fromkeys(style.threshold(own.method.alpha) for own in results)
    yield f"Tests were two-sided, with α = {series(alphas)}."
    factors, curves = any(r.has_factor for r in results), any(r.has_curve for r in results)
    products = any(map(has_product, results))
    kinds = {"interactions": products, "curves": curves, "multicategory predictors": factors}
    if present := [kind for kind, found in kinds.items() if found]:
        pooled = any(own.model.sample.imputation for own in results)
        adjusted = any(own.method.adjusted for own in results)
        ways = ["adjusted for the design’s degrees of freedom"] if adjusted else []
        ways += [f"pooled over the imputations{cite('li1991')}"] if pooled else []
        done = f", {series(ways)}" if ways else ""
        joint = "joint " * (factors or curves)
        yield f"{capitalized(series(present))} were assessed with {joint}Wald tests{done}."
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
        yield f"Where a predictor had coefficients {where}, we used a joint Wald test."
    drawn = drawn_by(results)
    if drawn and (factors or curves or equations):
        source = series((_DRAWN[name] for name in drawn), "or")
        yield f"Any test of several coefficients used the covariance matrix of the {source}."
    clustered = (r.model for r in results if r.method.name == "bootstrap" and not r.model.random)
    if (factors or curves or products or equations) and any(m.sample.clusters for m in clustered):
        yield (
            f"With resampled clusters, an {italic('F')} test’s denominator degrees of freedom "
            "were the number of clusters minus 1."
        )
    if drawn and products:
        names = series(drawn, "or")
        yield f"A Wald test of one coefficient is reported with its {names} {style.p} value."
    if any(own.has_pairs for own in results):
        yield (
            f"Where the text compares pairs among {numbers.numeral(3)} or more levels, it does so "
            "only after a significant joint test, and with Tukey’s adjustment."
        )
        if drawn:
            yield (
                f"For this, we converted each pair’s {series(drawn, 'or')} {style.p} value to the "
                f"equivalent {italic('z')} or {italic('t')} statistic, and referred that to the "
                f"studentized range distribution. Where the {style.p} value was too small to "
                "estimate, we used the Wald statistic instead."
            )
        yield f"Other {style.p} values, including those in tables, are unadjusted unless stated."
    elif factors:
        yield f"Unless stated, {style.p} values are not adjusted for multiple comparisons."
    if curves:
        yield (
            "A turn in a curve is reported only if the changes on both sides of it were "
            f"significant by Scheffé’s {reference('[-@scheffe1953]', '(1953)')} criterion, and "
            f"each was at least {numbers.percent(LEAST_LEG)} of the curve’s range."
        )


def software_used(results: Results, style: Style) -> str:
    software = {name: version for own in results for name, version in own.software.items()}
    language, *packages = (
        style.software.format(name=name, version=version, citation=cite(CITED_FOR.get(name)))
        for name, version in software.items()
    )
    return f"Analyses used {language} with {series(packages)}."
