"""Sentences on the quantity of interest: its values, and how it changes with the predictor."""

import math
from collections.abc import Sequence
from itertools import groupby

from glmreport.narrative.claims import CLEAR, UNCLEAR, Claim
from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.quotes import key_of
from glmreport.results.effects import Course
from glmreport.styles.wording.clusters import plural
from glmreport.styles.wording.outcome import category_name, full_name, noun, short_name
from glmreport.styles.wording.values import PLACES, SD, is_item, term_was
from glmreport.typeset.english import aside, listed, series
from glmreport.typeset.numbers import counted, numeral

#: How many predictions are each stated, and how many levels or groups are each named.
_MOST_STATED, _MOST_NAMED = 6, 4
_PLACES = PLACES | {"mean": "mean", "median": "median", "shared min": "", "shared max": ""}
_SPANS = {
    ("-sd", "+sd"): f"1 {SD} below and above the mean",
    ("p16", "p84"): "the 16th and 84th percentiles",
    ("p10", "p90"): "the 10th and 90th percentiles",
    ("p5", "p95"): "the 5th and 95th percentiles",
    ("min", "max"): "the minimum and maximum",
}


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


def _estimates(
    text: Paragraph, course: Course, kind: str = "estimate", ends: bool = False
) -> list[str]:
    """In the order of the sentence. Of several courses, only the changes have their intervals."""
    keys = [text.quotes.of_course(kind, course, stop) for stop in course.stops]
    keys = [keys[0], keys[-1]] if ends else keys
    say = text.value if len(text.effect.courses) == 1 else text.quote
    return list(map(say, keys[::-1] if text.effect.form == "two levels" else keys))


def _values(text: Paragraph, course: Course) -> list[str]:
    return [text.quote(text.quotes.of_course("value", course, stop)) for stop in course.stops]


def _placed(text: Paragraph, course: Course) -> list[str]:
    """Each value with its place in the distribution, if it has one."""
    places = {} if text.is_dated else text.grid.values[text.focal.name]
    names = (
        text.quote(f"place, {stop}", _PLACES.get(places.get(at, ""), "") * ("turn" not in stop))
        for stop, at in course.stops.items()
    )
    return [value + aside(name) for value, name in zip(_values(text, course), names, strict=True)]


def _ends(text: Paragraph, course: Course) -> str:
    """The places of the first and the last value, in one parenthesis."""
    low, *_, high = (text.grid.values[text.focal.name].get(at, "") for at in course.stops.values())
    words = _SPANS.get((low, high), "")
    if "shared" in low + high:
        words = "a range in which each group had data"
        if any(text.model[name].continuous for name in text.grid.by):
            by = series(map(text.named, text.grid.by))
            words = f"a range that was observed at both low and high values of {by}"
    return aside(text.quote("span", words))


def _span(text: Paragraph, course: Course) -> str:
    low, *_, high = _values(text, course)
    if text.is_dated:
        return f"between {low} and {high}"
    return f"as {text.predictor} went from {low} to {high}{_ends(text, course)}"


def _predicate(text: Paragraph, claim: Claim, first: bool) -> str:
    """After the `first`, it need not name the predictor's values again."""
    course, form = claim.evidence, text.effect.form
    if form in ("levels", "two levels"):
        return _at_levels(text, course, first)
    if "," in claim.verdict:
        return _in_legs(text, claim, first)
    is_pair = len(course.stops) == 2
    if claim.verdict == UNCLEAR and not (is_pair and text.grid.by) and not _is_level(text, course):
        return f"was {_listed(text, course, first)}"
    start, end = _estimates(text, course, ends=True)
    opener = text.effect.courses[0]
    is_cut = len(opener.stops) > 2 and text.effect.courses[1:2] == (course,)
    span = f" {_span(text, course)}" if first else " over the same range" if is_cut else ""
    if start == end:
        return f"stayed near {start}{span}"
    verb = "moved" if claim.verdict == UNCLEAR or _is_descriptive(text) else claim.verdict
    return f"{verb} from {start} to {end}{span}"


def _is_level(text: Paragraph, course: Course) -> bool:
    """Whether, of several courses, this one's predictions all print alike."""
    printed = {
        text.quotes[text.quotes.of_course("estimate", course, stop)] for stop in course.stops
    }
    return len(text.effect.courses) > 1 and len(printed) == 1


def _at_levels(text: Paragraph, course: Course, first: bool) -> str:
    estimates = _estimates(text, course)
    if not first and len(estimates) == 2 and estimates[0] == estimates[1]:
        return f"was {estimates[0]} for both"
    if not first:
        return f"was {series(estimates)}, respectively"
    points = list(course.stops.values())[:: -1 if text.effect.form == "two levels" else 1]
    names = [text.among(point, again=bool(place)) for place, point in enumerate(points)]
    if text.where(course.group).startswith("among participants w"):
        names[0] = names[0].replace("for participants w", "for those w")
    return f"was {series(f'{e} {name}' for e, name in zip(estimates, names, strict=True))}"


def _listed(text: Paragraph, course: Course, first: bool) -> str:
    """In a list, a bare value would run into the prediction that follows it."""
    values = _values(text, course)
    is_placed = first and all(own.endswith(")") for own in _placed(text, course)[:-1])
    if (
        len(values) == 2
        or is_placed
        or (text.focal.measure and text.focal.measure.several[0] == "{")
    ):
        return series(_at_values(text, course, first))
    when = "in" if text.is_dated else f"when {term_was(text.model, text.focal.name, unit=False)}"
    return f"{series(_estimates(text, course))} {when} {series(values)}, respectively"


def _at_values(text: Paragraph, course: Course, first: bool) -> list[str]:
    """Each prediction at its value of the predictor."""
    values = (_placed if first else _values)(text, course)
    joints = ["in" if text.is_dated else "at"] * len(values)
    if not text.is_dated and (first or not text.focal.measure):
        when = f"when {term_was(text.model, text.focal.name, unit=False)}"
        is_bare = not text.focal.measure and len(text.predictor.split()) <= 2
        joints = [when] * len(values) if is_bare else [when, *joints[1:]]
    if course.turns:
        joints[1:-1] = [f"{joint} about" for joint in joints[1:-1]]
    return list(map(" ".join, zip(_estimates(text, course), joints, values, strict=True)))


def _in_legs(text: Paragraph, claim: Claim, first: bool) -> str:
    course, verbs = claim.evidence, claim.verdict.split(", ")
    stops, heights = _at_values(text, course, first), course.estimates.estimate
    if UNCLEAR in verbs:
        leg = "first leg" if verbs[0] == UNCLEAR else "second leg"
        size = text.value(text.quotes.of_course(leg, course))
        start, middle, end = stops
        if verbs[0] == UNCLEAR:
            level = f"was {start} and {middle}, a nonsignificant change of {size}"
            return f"{level}, and then {verbs[1]} to {end}"
        level = f"was {end}, a nonsignificant further change of {size}"
        return f"{verbs[0]} from {start} to {middle}, and {level}"
    for stop, verb in enumerate(verbs[:-1] if course.turns else (), 1):
        turn, most = ("peak", max(heights)) if verb == "rose" else ("low", min(heights))
        stops[stop] = f"a {'' if heights[stop] == most else 'local '}{turn} of {stops[stop]}"
    joint = " " if course.turns or verbs[1] == "further" else ", "
    *between, last = (f"{v}{joint}to {own}" for v, own in zip(verbs[1:], stops[2:], strict=True))
    return ", ".join([f"{verbs[0]} from {stops[0]} to {stops[1]}", *between, f"and then {last}"])


def _is_descriptive(text: Paragraph) -> bool:
    """Whether the groups' verdicts differ though an interaction was not found between them."""
    method, by = text.table.method, set(text.grid.by)
    tests = [own.test for own in text.effect.interactions if set(own.moderators) <= by]
    changes = [own.change for own in text.effect.courses if own.change]
    verdicts = {math.copysign(method.significant(own), own.estimate) for own in changes}
    return bool(tests) and all(own.p_value >= method.alpha for own in tests) and len(verdicts) > 1


def _change(text: Paragraph, claim: Claim, verdict: str = "") -> str:
    """With its sign, unless its words give its direction. A `verdict` replaces its own test's."""
    key, alpha = text.quotes.of_course("change", claim.evidence), text.table.method.alpha
    kind = "change" if text.effect.form == "line" else "difference"
    if _is_descriptive(text):
        return f"a {kind} of {text.value(key)}"
    if verdict == UNCLEAR or (not verdict and claim.evidence.change.p_value >= alpha):
        return f"a nonsignificant {kind} of {text.value(key)}"
    if kind == "difference":
        return f"a difference of {text.value(key)}"
    alike = (own.change for own in text.effect.courses if own.category == claim.evidence.category)
    if claim.verdict == UNCLEAR or any(own and own.p_value >= alpha for own in alike):
        return f"a change of {text.value(key)}"  # so that one sentence has one convention
    kind = "a decrease" if claim.verdict == "fell" else "an increase"
    return f"{kind} of {text.value(f'minus {key}' if claim.verdict == 'fell' else key)}"


def whole_comparison(text: Paragraph, claim: Claim, verdict: str) -> str:
    """Two levels' predictions and their difference, which the coefficient's test can follow."""
    return (
        f"{text.adjusted()}{text.case()}{_name(text, claim.evidence)} "
        f"{_predicate(text, claim, True)}, {_change(text, claim, verdict)}"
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
            clause = f"{subject} {_predicate(text, claim, not clauses and not found)}"
            has_change = with_changes and text.effect.form != "curve" and claim.evidence.change
            clauses.append(f"{clause}, {_change(text, claim)}" if has_change else clause)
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
        return f"{_span(text, each[0])}, the change in {name} {values}"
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
        value = text.quote(key_of(f"{end} {kind}", category), text.quotes[key])
        ends.append(f"{value} {whose}" if whose else value)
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
            f"{series(_estimates(text, own, 'average', is_short))} {_which(text, own)}".strip()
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
    change = text.effect.courses[0].change
    is_all = change and math.isclose(change.estimate, text.effect.jumps[claim.evidence].estimate)
    where = f"all of the change came {place}, where the" if is_all else f"{place}, the"
    text.add(
        text.style.with_test(
            f"{where} {name} {verb} in one step by {size}", text.quote(f"{key}, test")
        )
    )
