"""What the results prose asserts, decided from the unrounded numbers and before any wording."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from glmreport.narrative.quotes import key_of
from glmreport.results.effects import Association, Course, Effect, Interaction, Slope
from glmreport.results.estimates import Estimates
from glmreport.results.tests import Test

Topic = Literal[
    "interaction",
    "association",
    "slope",
    "course",
    "pairs",
    "second difference",
    "step",
    "conflict",
]
CLEAR, UNCLEAR, UNTESTED = "significant", "not significant", "untested"
_MARKED_BEND = 1.5


@dataclass(frozen=True)
class Claim:
    """A `verdict` on a topic, with the part of the result that is its `evidence`.

    `about` tells it from others on the topic, and `parts` are the claims that rest on it.
    """

    topic: Topic
    verdict: str
    evidence: Any = None
    about: str = ""
    parts: tuple["Claim", ...] = ()


def claims_of(effect: Effect) -> list[Claim]:
    """In the order of the paragraph. Nothing is probed unless its joint test is significant."""
    found = list(_interactions(effect))
    if effect.overall and all(own.verdict == UNCLEAR for own in found):
        found.append(_association(effect, effect.overall))
    any_clear = any(own.verdict not in (UNCLEAR, UNTESTED) for own in found)
    found += [_course(effect, course, any_clear) for course in effect.courses]
    if effect.pairs and any(own.topic == "association" and own.verdict == CLEAR for own in found):
        clear = [pair for pair in effect.pairs if pair.p_value < effect.predictions.method.alpha]
        verdict = ", ".join(f"{pair.higher} > {pair.lower}" for pair in clear)
        found.append(Claim("pairs", verdict or UNCLEAR, clear))
    if effect.second:
        found.append(Claim("second difference", _second(effect, effect.second), effect.second))
    for place, (at, jump) in enumerate(effect.jumps.items(), 1):
        found.append(Claim("step", _direction(effect, jump, "rose", "fell"), at, str(place)))
    return found + list(_conflict(effect))


def conclusions(claims: tuple[Claim, ...] | list[Claim]) -> dict[str, str]:
    """Each verdict by name, for telling when words that were written for them no longer hold."""
    found = {}
    for claim in claims:
        is_silent = claim.topic == "course" and claim.verdict == UNCLEAR
        found[key_of(claim.topic, claim.about)] = "no direction" if is_silent else claim.verdict
        found |= conclusions(claim.parts)
    return found


def _tested(effect: Effect, evidence: Test | Estimates) -> str:
    if np.isnan(evidence.p_value) and isinstance(evidence, Test):
        return UNTESTED
    return CLEAR if evidence.p_value < effect.predictions.method.alpha else UNCLEAR


def _direction(effect: Effect, estimates: Estimates, up: str, down: str) -> str:
    clear = _tested(effect, estimates) == CLEAR
    return UNCLEAR if not clear else up if estimates.estimate > 0 else down


def _interactions(effect: Effect) -> Iterator[Claim]:
    """One that a significant one contains has no single meaning, and is passed over."""
    clear: list[set[str]] = []
    for own in effect.interactions:
        about = " and ".join(own.moderators)
        if any(set(own.moderators) < other for other in clear):
            continue
        if (verdict := _tested(effect, own.test)) != CLEAR:
            yield Claim("interaction", verdict, own, about)
            continue
        clear.append(set(own.moderators))
        parts = tuple(_association(effect, simple) for simple in own.simple)
        yield Claim("interaction", _pattern(own), own, about, parts)


def _pattern(interaction: Interaction) -> str:
    """Which of two slopes with one sign is the steeper, where that is just what was tested."""
    slopes = [slope.estimates.estimate for own in interaction.simple for slope in own.slopes]
    is_pair = interaction.test.df == 1 and len(slopes) == 2 == len(interaction.simple)
    if not is_pair or slopes[0] * slopes[1] <= 0 or interaction.held:
        return CLEAR
    return _stronger(*slopes)


def _stronger(first: float, last: float) -> str:
    return f"stronger in the {'first' if abs(first) > abs(last) else 'last'}"


def _second(effect: Effect, second: Estimates) -> str:
    first, last = (np.diff(own.estimates.estimate[[0, -1]])[0] for own in effect.courses)
    verdict = _tested(effect, second)
    return _stronger(first, last) if verdict == CLEAR and first * last > 0 else verdict


def _association(effect: Effect, association: Association) -> Claim:
    verdict, slopes = _tested(effect, association.test), association.slopes
    probed = slopes if verdict == CLEAR or len(slopes) == 1 else ()
    parts = tuple(_slope(effect, association, slope) for slope in probed)
    if verdict == CLEAR and len(association.by_part) > 1:
        parts = tuple(
            Claim("association", _tested(effect, test), part, key_of(association.group, part))
            for part, test in association.by_part.items()
        )
    return Claim("association", verdict, association, key_of(association.group), parts)


def _slope(effect: Effect, association: Association, slope: Slope) -> Claim:
    sides = ["lower", "higher"] if effect.predictions.model.family.reversed else ["higher", "lower"]
    verdict = _direction(effect, slope.estimates, *sides)
    return Claim("slope", verdict, slope, key_of(association.group, slope.equation))


def _course(effect: Effect, course: Course, tested: bool) -> Claim:
    steps, verdict = np.sign(np.diff(course.estimates.estimate)), UNCLEAR
    if course.turns:
        verdict = ", ".join("rose" if step > 0 else "fell" for step in steps)
    elif tested and not effect.jumps:
        if course.change and len(set(steps)) == 1:
            verdict = _direction(effect, course.change, "rose", "fell")
            verdict += " overall" if course.wavers and verdict != UNCLEAR else ""
        verdict = _by_legs(effect, course) or verdict
    category = course.category if len(effect.predictions.quantity.keys) > 1 else None
    return Claim("course", verdict, course, key_of(course.group, category))


def _by_legs(effect: Effect, course: Course) -> str:
    """A verdict on each leg, if both changed in one direction or one was much the flatter."""
    if (legs := course.legs) is None or effect.predictions.undetermined:
        return ""
    before, after = (_direction(effect, own, "rose", "fell") for own in (legs.before, legs.after))
    slopes = np.abs(np.diff(course.estimates.estimate) / np.diff([*course.stops.values()]))
    is_bent = _tested(effect, legs.bend) == CLEAR and max(slopes) >= _MARKED_BEND * min(slopes)
    if before == after != UNCLEAR:
        pace = "more slowly" if slopes[1] < slopes[0] else "more steeply"
        return f"{before}, {pace if is_bent else 'further'}"
    sizes = np.abs(np.diff(course.estimates.estimate))
    is_level = (slopes == slopes.min()) & (sizes <= sizes.max() / 2)
    is_one = is_level.any() and [before == UNCLEAR, after == UNCLEAR] == is_level.tolist()
    return f"{before}, {after}" if is_bent and is_one else ""


def _conflict(effect: Effect) -> Iterator[Claim]:
    """Near α, the test of a coefficient can differ from that of the change that it implies."""
    if (
        effect.overall
        and len(effect.overall.slopes) == 1 == len(effect.courses)
        and not effect.interactions
    ):
        change, is_mean = effect.courses[0].change, effect.predictions.quantity.kind == "mean"
        if is_mean and change and _tested(effect, change) != _tested(effect, effect.overall.test):
            yield Claim("conflict", "inconclusive")
