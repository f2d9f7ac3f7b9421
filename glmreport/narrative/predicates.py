"""What is said of one group's predictions: their values, their direction and their change."""

import math

from glmreport.narrative.claims import UNCLEAR, Claim
from glmreport.narrative.paragraph import Paragraph
from glmreport.results.effects import Course
from glmreport.styles.wording.values import PLACES, SD, term_was
from glmreport.typeset.english import aside, series

_PLACES = PLACES | {"mean": "mean", "median": "median", "shared min": "", "shared max": ""}
_SPANS = {
    ("-sd", "+sd"): f"1 {SD} below and above the mean",
    ("p16", "p84"): "the 16th and 84th percentiles",
    ("p10", "p90"): "the 10th and 90th percentiles",
    ("p5", "p95"): "the 5th and 95th percentiles",
    ("min", "rest p84"): "the minimum, and the 84th percentile of the values above it",
    ("min", "max"): "the minimum and maximum",
}


def printed(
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


def span_of(text: Paragraph, course: Course) -> str:
    low, *_, high = _values(text, course)
    if text.is_dated:
        return f"between {low} and {high}"
    return f"as {text.predictor} went from {low} to {high}{_ends(text, course)}"


def predicate(text: Paragraph, claim: Claim, first: bool) -> str:
    """After the `first`, it need not name the predictor's values again."""
    course, form = claim.evidence, text.effect.form
    if form in ("levels", "two levels"):
        return _at_levels(text, course, first)
    if "," in claim.verdict:
        return _in_legs(text, claim, first)
    is_pair = len(course.stops) == 2
    if claim.verdict == UNCLEAR and not (is_pair and text.grid.by) and not _is_level(text, course):
        return f"was {_listed(text, course, first)}"
    start, end = printed(text, course, ends=True)
    opener = text.effect.courses[0]
    is_cut = len(opener.stops) > 2 and text.effect.courses[1:2] == (course,)
    span = f" {span_of(text, course)}" if first else " over the same range" if is_cut else ""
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
    estimates = printed(text, course)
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
    return f"{series(printed(text, course))} {when} {series(values)}, respectively"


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
    return list(map(" ".join, zip(printed(text, course), joints, values, strict=True)))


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


def change_of(text: Paragraph, claim: Claim, verdict: str = "") -> str:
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
