"""Sentences on the quantity of interest: its values, and how it changes with the predictor."""

import math
from collections.abc import Sequence
from itertools import groupby

from glmreport.narrative.claims import CLEAR, UNCLEAR, Claim
from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.predicates import change_of, predicate, printed, span_of
from glmreport.narrative.quotes import key_of
from glmreport.results.effects import Course
from glmreport.styles.wording.clusters import plural
from glmreport.styles.wording.outcome import category_name, full_name, noun, short_name
from glmreport.styles.wording.values import is_item
from glmreport.typeset.english import listed, series
from glmreport.typeset.numbers import counted, numeral

#: How many predictions are each stated, and how many levels or groups are each named.
_MOST_STATED, _MOST_NAMED = 6, 4


def _name(text: Paragraph, course: Course) -> str:
    quantity = text.table.quantity
    name = f"the {full_name(text.model, quantity, quantity.keys[course.category])}"
    is_first = course.category == text.effect.courses[0].category
    if is_item(text.model.outcome.label):
        return name if is_first else name.removesuffix(f" to “{text.model.outcome.label}”")
    # The test that came before has named the outcome.
    if len(quantity.keys) < 3 or not name.endswith("”") or not text.sentences:
        return name
    short, category = short_name(text.model, quantity), _category(text, course)
    if not text.model.family.equations[1:]:
        return f"the {short} of the {category} category"
    return f"the {short} of {category}"


def _again(text: Paragraph, name: str, is_led: bool = False) -> str:
    """A pronoun serves only if no other noun has come between."""
    if name != text.subject or (text.case() and not text.model.family.scale):  # two "means"
        return name
    return f"the {noun(text.model, text.table.quantity)}" if is_led or text.case() else "it"


def _each_is_stated(text: Paragraph) -> bool:
    courses = text.effect.courses
    groups = len(courses) // len({own.category for own in courses})
    most = (
        _MOST_STATED if text.model.family.scale else _MOST_STATED + 2
    )  # which come with no changes
    few = groups == 1 or sum(len(own.stops) for own in courses) <= most
    return (few and len(courses[0].stops) <= _MOST_NAMED) or any(own.turns for own in courses)


def whole_comparison(text: Paragraph, claim: Claim, verdict: str) -> str:
    """Two levels' predictions and their difference, which the coefficient's test can follow."""
    return (
        f"{text.adjusted()}{text.case()}{_name(text, claim.evidence)} "
        f"{predicate(text, claim, True)}, {change_of(text, claim, verdict)}"
    )


def courses(text: Paragraph, claims: Sequence[Claim], with_changes: bool) -> None:
    """A sentence for each category. The first says for whom, and the last cites the displays."""
    displays = [own for own in (text.context.figure, text.context.table) if own]
    if not claims:
        name = full_name(text.model, text.table.quantity)
        return text.add(f"the {name} is shown in {series(displays)}" if displays else "")
    found: list[str] = []
    if all(own.evidence.group in text.order for own in claims):
        claims = sorted(claims, key=lambda own: text.order.index(own.evidence.group))
    claims = sorted(claims, key=lambda own: text.is_other(own.evidence.group))
    for category in dict.fromkeys(own.evidence.category for own in claims):
        own = [claim for claim in claims if claim.evidence.category == category]
        if not _each_is_stated(text):
            found.append(_summary(text, own, with_changes, first=not found))
            continue
        clauses: list[str] = []
        for claim in own:
            where, name = text.where(claim.evidence.group), _name(text, claim.evidence)
            lead = f"{where}, " if where else ""
            subject = lead + ("it" if clauses else _again(text, name, bool(lead)))
            clause = f"{subject} {predicate(text, claim, not clauses and not found)}"
            has_change = with_changes and text.effect.form != "curve" and claim.evidence.change
            clauses.append(f"{clause}, {change_of(text, claim)}" if has_change else clause)
        found.append("; ".join(clauses))
    opening = ("" if text.sentences else text.adjusted()) + text.case()
    if opening and text.grid.by and _each_is_stated(text):  # or two phrases would open it
        lead = f"{text.where(claims[0].evidence.group)}, "
        found[0] = f"{lead}{opening}{found[0].removeprefix(lead)}"
    else:
        found[0] = opening + found[0]
    text.add(*found[:-1], text.cited(found[-1], *displays))


def _summary(text: Paragraph, claims: list[Claim], with_changes: bool, first: bool) -> str:
    """Too many to state each: the groups' changes, or else the range of the predictions."""
    each = [claim.evidence for claim in claims]
    name, by = _name(text, each[0]), [text.named(name) for name in text.grid.by]
    if not (with_changes and text.effect.form != "curve" and all(own.change for own in each)):
        levels = f"the {counted(len(each[0].stops), 'level')}"
        if text.effect.form == "levels" and not by and _differ(text):
            return f"{_again(text, name)} {_range(text, each, 'estimate', named=True)}"
        across = f"the tabled combinations of {series([text.predictor, *by])}" if by else levels
        return (
            f"{_again(text, name)} {_range(text, each, 'estimate')}" + f" across {across}" * first
        )
    keys = {text.quotes.of_course("change", own): own for own in each}
    if len(each) > _MOST_NAMED:  # the extremes get no intervals, since they are no findings
        ends = (pick(keys, key=lambda key: keys[key].change.estimate) for pick in (min, max))
        low, high = (f"{text.quote(key)} {text.where(keys[key].group)}" for key in ends)
        values = f"ranged from {low} to {high}"
    else:
        values = "was " + series(f"{text.value(k)} {text.where(c.group)}" for k, c in keys.items())
    if not first:
        kind = "change" if text.effect.form == "line" else "difference"
        return f"for {_category(text, each[0])}, the {kind} {values}"
    if text.effect.form == "line":
        return f"{span_of(text, each[0])}, the change in {name} {values}"
    base, other = each[0].stops.values()
    return f"the difference in {name} for {text.at(other)} versus {text.at(base, True)} {values}"


def _differ(text: Paragraph) -> bool:
    """Unless the levels do, to name the extremes would make a finding of them."""
    overall = text.effect.overall
    return bool(overall and overall.test.p_value < text.table.method.alpha)


def _range(text: Paragraph, each: Sequence[Course], kind: str, named: bool = False) -> str:
    found = {
        text.quotes.of_course(kind, own, stop): (estimate, point)
        for own in each
        for (stop, point), estimate in zip(own.stops.items(), own.estimates.estimate, strict=True)
    }
    category = each[0].category if len(text.table.quantity.keys) > 1 else None
    ends = []
    for end, pick in (("lowest", min), ("highest", max)):
        key = pick(found, key=lambda own: found[own][0])
        whose = named and text.quote(key_of(f"{end} level", category), text.among(found[key][1]))
        name = key_of(f"{end} {kind}", category)
        value = text.quote(name, text.quotes[key])
        ends.append(f"{text.value(key, name=name)} {whose}" if whose else value)
    return f"stayed near {ends[0]}" if ends[0] == ends[1] else f"ranged from {ends[0]} to {ends[1]}"


def _category(text: Paragraph, course: Course) -> str:
    quantity = text.table.quantity
    return f"“{category_name(text.model, quantity, quantity.keys[course.category])}”"


def _which(text: Paragraph, course: Course) -> str:
    """What tells a course from the others."""
    several = len({own.category for own in text.effect.courses}) > 1
    return (
        f"{f'for {_category(text, course)}' if several else ''} {text.where(course.group)}".strip()
    )


def averaged(text: Paragraph, claims: Sequence[Claim]) -> None:
    if not (found := text.effect.averaged):
        return
    held = list(map(text.named, text.table.quantity.held))
    is_short = len(held) < 3 and not any(" of " in words for words in held)
    others = series(held) if is_short else f"the other predictor{'s' * bool(held[1:])}"
    opening = f"averaged over the sample’s values of {others}, "
    if _each_is_stated(text):
        ends = (claim.verdict != UNCLEAR and "," not in claim.verdict for claim in claims)
        each = [
            f"{series(printed(text, own, 'average', is_short))} {_which(text, own)}".strip()
            for own, is_short in zip(found, ends, strict=True)
        ]
        nouns = plural(noun(text.model, text.table.quantity))
        return text.add(f"{opening}the corresponding {nouns} were {listed(each)}")
    categories = (list(own) for _, own in groupby(found, lambda own: own.category))
    ranges = (f"{_name(text, own[0])} {_range(text, own, 'average')}" for own in categories)
    text.add(opening + series(ranges))


def second_difference(text: Paragraph, claim: Claim, product: Claim | None) -> None:
    """On the outcome's scale. `product` is the claim on the product term, which can differ."""
    ratios = text.model.family.ratios  # a risk ratio is of probabilities too
    is_share = text.table.quantity.is_probability and all(r.of != "probability" for r in ratios)
    scale = "on the probability scale" if is_share else "in absolute terms"
    if text.effect.averaged:
        scale = f"for the typical case and {scale}"
    if product and _disagree(product.verdict, claim.verdict):
        scale += ", however"
    key, kind = "second difference", "change" if text.effect.form == "line" else "gap"
    size = text.value(f"size of {key}", in_equation=claim.verdict == UNCLEAR)
    subject, test = f"{scale}, the {numeral(2)} {kind}s", text.quote(f"{key}, test")
    if claim.verdict == UNCLEAR:
        size = text.style.named("difference", size)
        return text.add(text.supported(f"{subject} did not differ significantly", size, test))
    finding = f"{subject} differed by {size}"
    if claim.verdict != CLEAR:
        group = text.effect.courses[claim.verdict.endswith("last")].group
        kind = kind.replace("gap", "difference")
        finding = f"{scale}, the {kind} was larger {text.where(group)}, by {size}"
    text.add(text.style.with_test(finding, test))


def _disagree(product: str, second: str) -> bool:
    if UNCLEAR in (product, second):
        return product != second
    return CLEAR not in (product, second) and product != second


def step(text: Paragraph, claim: Claim) -> None:
    key, name = f"step, {claim.about}", short_name(text.model, text.table.quantity)
    verb = "changed nonsignificantly" if claim.verdict == UNCLEAR else claim.verdict
    size = text.value(f"minus {key}" if verb == "fell" else key)
    place = f"when {text.predictor} reached {text.quote(f'place of {key}')}"
    place += f" (the threshold for {series(text.focal.derived)})" if text.focal.derived else ""
    change = text.effect.courses[0].change
    is_all = change and math.isclose(change.estimate, text.effect.jumps[claim.evidence].estimate)
    where = f"all of the change came {place}, where the" if is_all else f"{place}, the"
    text.add(
        text.style.with_test(
            f"{where} {name} {verb} in one step by {size}", text.quote(f"{key}, test")
        )
    )
