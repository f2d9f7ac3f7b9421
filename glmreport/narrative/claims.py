"""What the results prose asserts, decided from the unrounded numbers and before any wording."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from glmreport.results.effects import (
    MOST_DESCRIBED,
    NOTICEABLE,
    Changes,
    Effect,
    SecondDifference,
    Steepness,
)
from glmreport.results.estimates import Estimates, Method

Topic = Literal[
    "association",
    "associations",
    "levels",
    "courses",
    "course",
    "leg",
    "difference",
    "change",
    "moderation",
    "jumps",
    "steepness",
    "outer turns",
    "gap",
    "chosen levels",
    "disagreement",
    "check",
    "bias",
]
#: The verdict where a test does not reject, and where the model's form leaves nothing to test.
UNCLEAR, FORCED = "not significant", "forced"


@dataclass(frozen=True)
class Claim:
    """A `verdict` on a topic, with the part of the result that is its `evidence`."""

    topic: Topic
    evidence: Any = None
    verdict: str = ""
    parts: tuple["Claim", ...] = ()


def _direction(method: Method, estimates: Estimates, up: str, down: str) -> str:
    return UNCLEAR if not method.significant(estimates) else up if estimates.estimate > 0 else down


def associations(effect: Effect) -> Iterator[Claim]:
    """One for each part of the model that the predictor enters."""
    method, sides = effect.predictions.method, ["higher", "lower"]
    sides = sides[::-1] if effect.predictions.model.family.reversed else sides
    for _, own in groupby(effect.link_changes, lambda change: change.equation.name):
        parts = [Claim("association", c, _direction(method, c.estimates, *sides)) for c in own]
        verdict = "each" if len(parts) <= MOST_DESCRIBED else "range"
        yield Claim("associations", parts[0].evidence, verdict, tuple(parts))


def predictions(effect: Effect) -> Iterator[Claim]:
    """One for each category that is described."""
    if not effect.courses:
        yield from (Claim("levels", category) for category in effect.described)
    for category, own in groupby(effect.courses, lambda course: course.category):
        courses = []
        for course in own:
            verdicts = (
                _direction(effect.predictions.method, leg.estimates, "rose", "fell")
                for leg in course.legs
            )
            legs = (Claim("leg", *pair) for pair in zip(course.legs, verdicts, strict=True))
            courses.append(Claim("course", course, parts=tuple(legs)))
        yield Claim("courses", category, parts=tuple(courses))


def differences(effect: Effect) -> Iterator[Claim]:
    table, method = effect.predictions, effect.predictions.method
    if effect.courses:
        yield Claim("change", effect.changes[0])
        if effect.jumps:
            yield Claim("jumps", effect.jumps, "only" if effect.only_jumps else "")
        if effect.steepness and method.significant(effect.steepness.overall.estimates):
            yield Claim("steepness", effect.steepness, _steepness(method, effect.steepness))
        yield from (Claim("outer turns", turns) for turns in effect.outer_turns)
        yield from (Claim("gap", own, _gap(method, own)) for own in effect.second_differences)
    else:
        yield from (Claim("difference", own, _difference(method, own)) for own in effect.changes)
        yield from (
            Claim("moderation", s, _moderation(method, s)) for s in effect.second_differences
        )
    # Comparisons that were picked after seeing the estimates are owned up to.
    if names := [
        n for n, own in table.grid.values.items() if len(own) > 2 and table.model[n].levels
    ]:
        yield Claim("chosen levels", names)
    if len(effect.link_changes) == 1 == len(table.quantity.keys):
        tests = [*effect.link_changes, *effect.changes[0].each]
        if len({method.significant(test.estimates) for test in tests}) > 1:  # type: ignore[attr-defined]
            yield Claim("disagreement")


def cautions(effect: Effect, with_checks: bool = True) -> Iterator[Claim]:
    failed = [check for check in effect.checks if check.passed is not None and not check.passed]
    yield from (Claim("check", check, "failed") for check in failed if with_checks)
    if effect.predictions.quantity.counts and {"overdispersion", "zeros"} & {
        c.name for c in failed
    }:
        yield Claim("bias")


def _difference(method: Method, changes: Changes) -> str:
    verdicts = {_direction(method, own.estimates, "higher", "lower") for own in changes.each}
    return "higher" if verdicts == {"higher"} else UNCLEAR


def _steepness(method: Method, steepness: Steepness) -> str:
    if steepness.second is None:
        return FORCED
    if steepness.steepest is not None:
        return "peaked"
    low, high = (abs(step.estimates.estimate) for step in steepness.steps)
    if max(low, high) < NOTICEABLE * min(low, high):
        return "equal"
    return (
        UNCLEAR if not method.significant(steepness.second) else "higher" if high > low else "lower"
    )


def _gap(method: Method, gap: SecondDifference) -> str:
    if gap.forced or not method.significant(gap.estimates):
        return FORCED if gap.forced else UNCLEAR
    if not gap.crossings and gap.widest is None:
        return _direction(method, gap.estimates, "widened", "narrowed")
    reverses = gap.ends[1].estimate < 0 and all(map(method.significant, gap.ends))
    return "reversed" if reverses else "changed"


def _moderation(method: Method, second: SecondDifference) -> str:
    if second.forced or not method.significant(second.estimates):
        return FORCED if second.forced else UNCLEAR
    return "opposite" if second.ends[0].estimate * second.ends[1].estimate < 0 else "larger"
