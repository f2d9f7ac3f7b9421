"""Sentences on the quantity of interest along a continuous predictor."""

import math
from dataclasses import replace

from glmreport.narrative.claims import FORCED, UNCLEAR, Claim
from glmreport.narrative.paragraph import SIGN, Paragraph
from glmreport.results.effects import NOTICEABLE
from glmreport.styles.wording.values import SD
from glmreport.typeset.english import aside, series

_SPANS = {
    ("-sd", "+sd"): f"from 1 {SD} below its mean to 1 {SD} above",
    ("p16", "p84"): "its 16th and 84th percentiles",
    ("min", "max"): "its minimum and maximum",
}


def _rounded(text: Paragraph, point: float) -> str:
    """A place that was found on a grid, to no more digits than the grid has."""
    low, high = text.effect.extent
    value = text.focal.level(round(point, 1 - math.floor(math.log10(high - low))))
    return value.rstrip("0") if "." in value else value


def courses(text: Paragraph, claim: Claim) -> None:
    """Where each curve starts and ends, and where it turns."""
    category, opening = claim.evidence, "over the same range"
    if category == next(iter(text.effect.described)):
        (start, low), *_, (end, high) = text.grid.values[text.focal.name].items()
        start, end, span = text.focal.level(start), text.focal.level(end), _SPANS.get((low, high))
        opening = f"as {text.focal.label} increased from {start} to {end}{aside(span or '')}"
    clauses: list[str] = []
    for course in claim.parts:
        whose = text.whose(course.evidence.legs[0].group)
        if clauses:
            clauses.append(f"{whose}, it {_course(text, course, '')}")
        else:
            clauses.append(f"the {text.name(category)} {_course(text, course, whose)}")
    text.add(f"{opening}, {'; '.join(clauses)}{aside(text.references(category))}")


def _course(text: Paragraph, claim: Claim, whose: str) -> str:
    start, *stops = map(text.value, claim.evidence.stops)
    clauses: list[str] = []
    for leg, goal in zip(claim.parts, stops, strict=True):
        verb, change = "went" if leg.verdict == UNCLEAR else leg.verdict, leg.evidence
        if leg is not claim.parts[-1]:
            kind = "peak" if change.estimates.estimate > 0 else "low"
            goal = f"a {kind} of {goal} at about {_rounded(text, change.end)}"
        lead = (
            f"then turned and {verb}" if clauses else f"{verb} {whose}".strip() + f" from {start}"
        )
        clauses.append(f"{lead} to {goal}")
    return ", ".join(clauses)


def change(text: Paragraph, claim: Claim) -> None:
    name, listed = text.short_name(claim.evidence.category), text.changes(claim.evidence)
    text.add(f"over this range of {text.focal.label}, the {name} changed by {listed}")


def jumps(text: Paragraph, claim: Claim) -> None:
    """A jump is no steep stretch, and its place was given to the model and not estimated."""
    places = list(dict.fromkeys(_rounded(text, jump) for jump in claim.evidence))
    steps = "a step" if len(places) == 1 else "steps"
    where = f" where {text.focal.label} is about {series(places)}" if len(places) <= 4 else ""
    verb = "allows no change other than" if claim.verdict == "only" else "was specified with"
    text.add(f"the model {verb} {steps}{where}")


def steepness(text: Paragraph, claim: Claim) -> None:
    found, label = claim.evidence, text.focal.label
    if claim.verdict == FORCED:
        return text.add(f"the model makes the change the same for every unit of {label}")
    noun = "increase" if found.overall.estimates.estimate > 0 else "decrease"
    if claim.verdict == "peaked":
        place = _rounded(text, found.steepest)
        lead = f"the fitted curve was steepest where {label} was about {place}"
    elif claim.verdict == "equal":
        lead = f"the {noun} was about equally steep at both ends"
    elif claim.verdict == UNCLEAR:
        lead = f"the {noun} was not significantly steeper at either end"
    else:
        implied = ", as the form of the model implies" if text.effect.enters_linearly else ""
        lead = f"the {noun} was steeper at {claim.verdict} values of {label}{implied}"
    low, high = (step.estimates for step in found.steps)
    printer, sizes = text.printer_for(low, high), sorted([abs(low.estimate), abs(high.estimate)])
    if sizes[1] >= NOTICEABLE * sizes[0] and len({*map(printer.number, sizes)}) == 1:
        printer = replace(printer, decimals=printer.decimals + 1)
    a, b, c, d = (text.focal.level(end) for step in found.steps for end in (step.start, step.end))
    text.add(
        text.opening(found.overall.group) + lead,
        f"moving from {a} to {b} corresponded to a change of {text.value(low, printer)}, "
        f"and moving from {c} to {d} to a change of {text.value(high, printer)}",
    )


def outer_turns(text: Paragraph, claim: Claim) -> None:
    found, spread = claim.evidence, text.focal.spread
    words = [
        f"{'a peak' if is_peak else 'a low'} at about {_rounded(text, point)}"
        for point, is_peak in found.turns.items()
    ]
    full = spread and text.effect.extent == (spread.low, spread.high)
    extent = "the full range of the data" if full else "the range of most of the data"
    curve = f"the fitted curve {text.whose(found.group)}".strip()
    verb = "also turned" if found.also_inside else "turned"
    text.add(f"over {extent}, {curve} {verb}, with {series(words)}")


def gap(text: Paragraph, claim: Claim) -> None:
    """How the difference between two groups changes along their curves."""
    found, label = claim.evidence, text.focal.label
    (opening, one, other), (first, last) = text.sides(found), found.ends
    printer = text.printer_for(first, last, found.estimates)
    subject = f"{opening}the difference between {one} and {other}{SIGN if found.crossings else ''}"
    if claim.verdict == FORCED:
        return text.add(
            f"{subject} was {text.tested(first, printer)}, which the model makes the same at every "
            f"value of {label}"
        )
    verbs = {"widened": "widened", "narrowed": "narrowed", "reversed": "reversed,"}
    start, *_, end = map(text.focal.level, text.grid.points)
    change = "a nonsignificant change" if claim.verdict == UNCLEAR else "a change"
    text.add(
        f"{subject} {verbs.get(claim.verdict, 'went')} from {text.value(first, printer)} when "
        f"{label} was {start} to {text.value(last, printer)} when it was {end}, {change} of "
        f"{text.tested(found.estimates, printer)}",
        "" if claim.verdict == UNCLEAR else text.without_interaction(found),
    )
    if found.crossings:
        places = series(f"about {_rounded(text, point)}" for point in found.crossings)
        text.add(f"the two fitted curves crossed at {places}")
    elif found.widest is not None:
        place = _rounded(text, found.widest)
        text.add(f"the gap was widest in between, where {label} was about {place}")
