"""The results paragraphs for one predictor."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from glmreport.narrative import associations, courses, pairs
from glmreport.narrative.claims import CLEAR, UNCLEAR, Claim, claims_of, conclusions
from glmreport.narrative.paragraph import Context, Paragraph
from glmreport.results.effects import Effect
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.checks import finding, is_material
from glmreport.styles.wording.clusters import group_noun, plural
from glmreport.styles.wording.grid import beyond_data, beyond_groups, undetermined
from glmreport.styles.wording.groups import centring
from glmreport.typeset.english import sentences

_FEW_DF = 5


@dataclass(frozen=True)
class Prose:
    """With every number that it could state, and each of its verdicts, by name."""

    paragraphs: list[str]
    quotes: dict[str, str]
    conclusions: dict[str, str]
    #: The sets of levels that do not differ, if the text leaves them to its table.
    subsets: list[set[Any]]


def prose_of(effect: Effect, context: Context = Context(), style: Style = APA) -> Prose:  # noqa: B008
    text, claims = Paragraph(effect, style, context), claims_of(effect)
    on: defaultdict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        on[claim.topic].append(claim)
    if _fits_one_sentence(effect):
        _one_sentence(text, on["association"][0], on["course"][0])
        courses.averaged(text, on["course"])
    else:
        _tests_first(text, on)
    subsets = [own for claim in on["pairs"] for own in pairs.compared(text, claim)]
    limits, checks = sentences(*_limits(effect, on)), _cautions(effect, context, style)
    main = sentences(centring(text.model, text.grid.focal), str(text), text.place("limits", limits))
    cautions = text.place("checks", checks)
    paragraphs = [main, cautions] if checks else [sentences(main, cautions)]
    verdicts = conclusions(claims)
    if effect.predictions.quantity.covariates == "typical" and effect.predictions.quantity.held:
        verdicts["sample averages"] = "unlike these" if effect.averaged else "like these"
    return Prose(paragraphs, dict(text.quotes), verdicts, subsets)


def _limits(effect: Effect, on: dict[str, list[Claim]]) -> Iterator[str]:
    table = effect.predictions
    if on["conflict"]:
        yield "The interval for the difference and the test disagree, so neither is conclusive."
    tests = [own.evidence.test for own in on["association"] if own.verdict == UNCLEAR]
    if tests and any(own.name == "proportional odds" for own in filter(is_material, effect.checks)):
        yield (
            "These results should not be read as showing that there was no association: They "
            "assume equal slopes across cut points, which a Brant test rejected, and differences "
            "in opposite directions can cancel."
        )
    if any(own.df_residual < _FEW_DF for own in tests):
        units = plural(group_noun(table.model)) if table.model.sample.clusters else "observations"
        units = "sampling units" if table.model.sample.survey else units
        yield (
            f"Because it rested mainly on a few {units}, the test had few degrees of freedom and "
            "little power, and was inconclusive."
        )
    named = {at for course in effect.courses for at in course.stops.values()}
    stated = frozenset(own for own in table.unobserved if table.grid.points[own[1]] in named)
    yield from (beyond_data(table), beyond_groups(replace(table, unobserved=stated)))
    yield undetermined(table)
    if table.impossible[:, [at in named for at in table.grid.points]].any():
        yield "Some of these estimates lie outside the possible range, which this model allows."


def _fits_one_sentence(effect: Effect) -> bool:
    equations, overall = effect.predictions.model.family.equations, effect.overall
    simple = (
        len(equations) == 1 == len(effect.courses) and effect.predictions.quantity.kind == "mean"
    )
    is_one = bool(overall and overall.slopes) and not effect.interactions
    return simple and effect.form == "two levels" and is_one


def _one_sentence(text: Paragraph, association: Claim, course: Claim) -> None:
    comparison = courses.whole_comparison(text, course, association.verdict)
    has_link = text.model.family.scale  # or else the coefficient is the difference
    test = (
        associations.equation(text, association.parts[0]) if has_link else text.quote("slope, test")
    )
    context, join = text.context, text.supported if has_link else text.style.with_test
    text.add(
        text.cited(join(comparison, test), context.coefficients, context.figure, context.table)
    )


def _tests_first(text: Paragraph, on: dict[str, list[Claim]]) -> None:
    associations.interactions(text, on["interaction"])
    for claim in on["association"]:
        associations.association(text, claim)
    # Without a link, a slope that has been stated is the change in the predictions.
    tests = [*on["association"], *(part for claim in on["interaction"] for part in claim.parts)]
    is_pooled = bool(on["interaction"] and on["association"])
    repeats = not (text.model.family.scale or is_pooled) and any(claim.parts for claim in tests)
    # Among several categories' changes, one can be significant by chance though the test was not.
    is_null = text.model.family.equations[1:] and not any(c.verdict == CLEAR for c in tests)
    is_null = is_null and len(text.table.quantity.keys) > 1
    is_null = is_null and all(own.verdict == UNCLEAR for own in on["interaction"])
    courses.courses(text, on["course"], with_changes=not (repeats or is_null))
    courses.averaged(text, on["course"])
    products = (c for c in on["interaction"] if set(c.evidence.moderators) <= set(text.grid.by))
    for claim in on["second difference"] if text.model.family.scale else ():
        courses.second_difference(text, claim, next(products, None))
    for claim in on["step"]:
        courses.step(text, claim)


def _cautions(effect: Effect, context: Context, style: Style) -> str:
    """A model's checks are stated once, but each estimate that they put in doubt is flagged."""
    table, failed = effect.predictions, list(filter(is_material, effect.checks))
    found = [] if context.again else [finding(check, table.model, style) for check in failed]
    misfit = {own.name for own in effect.checks if own.passed is not None and not own.passed}
    if table.quantity.counts and misfit & {"overdispersion", "zeros"}:
        found.append(
            "Because the counts did not follow the assumed distribution, the probabilities above "
            "may be biased."
        )
    if context.again and "proportional odds" in misfit:
        found.append(
            "Because a Brant test rejected equal slopes across cut points for the model as a "
            "whole, these estimates may also be inaccurate."
        )
    for own in (own for own in failed if context.again and own.name == "overdispersion"):
        is_wide = own.details["allowed for"]
        doubt = "estimates may also be biased" if is_wide else "intervals may also be too narrow"
        found.append(f"Because of the overdispersion, these {doubt}.")
    if context.again and "mean" in misfit and table.quantity.covariates == "observed":
        found.append("These averages, too, come from a model that missed the observed mean.")
    return sentences(*found)
