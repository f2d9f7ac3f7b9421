"""Sentences on tests and coefficients: interactions, associations, slopes and pairs of levels."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from glmreport.narrative.claims import CLEAR, UNCLEAR, UNTESTED, Claim
from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.quotes import key_of
from glmreport.results.family import Equation
from glmreport.styles.wording.outcome import SE, B, measure, phrase, varying, was
from glmreport.typeset.english import aside, listed, series

_MOST_LISTED = 4
_ONE_PART = "the predictions depend on {} through this part alone"
_TOO_FEW = "there were too few clusters for a joint test"


def _opening(text: Paragraph) -> str:
    """Before the paragraph's first test: what it is adjusted for, and where it is made."""
    if text.sentences:
        return ""
    fixed = {n: value for n, value in text.grid.fixed.items() if n in text.effect.moderators}
    return text.adjusted(is_test=True) + (
        f"with {text.holding('fixed', {}, fixed)} " if fixed else ""
    )


def _source(text: Paragraph) -> str:
    """The table to cite for the paragraph's first test."""
    if text.sentences or not (table := text.context.coefficients):
        return ""
    overall, doubling = text.effect.overall, f"{text.focal.label} (log base 2)"
    is_logged = (
        overall
        and not text.effect.interactions
        and any(s.per == "doubling" for s in overall.slopes)
        and not any(
            part.name == doubling for row in text.effect.coefficients.rows for part in row.term
        )
    )
    return (
        f"{table} gives the estimate per unit of the logarithm of {text.predictor}"
        if is_logged
        else table
    )


def _outcome(text: Paragraph) -> str:
    """What an interaction is in: a product term is tested on the scale of the coefficients."""
    first, *others = text.model.family.equations
    return varying(text.model) if others else f"the {measure(text.model, first)}"


def _scale(text: Paragraph) -> str:
    """That of a product term's test, where the outcome's name does not give it."""
    family = text.model.family
    if not family.scale or family.equations[1:] or any(r.of == "odds" for r in family.ratios):
        return ""
    return "in relative terms" if family.ratios else f"on the {family.scale} scale"


def _levels(text: Paragraph, name: Callable[[Any, bool], str]) -> tuple[str, str]:
    base, other = text.effect.courses[0].stops.values() if text.effect.courses else text.grid.points
    return name(other, False), name(base, True)


def interactions(text: Paragraph, claims: list[Claim]) -> None:
    """Those that were not found share a sentence."""
    for claim in (own for own in claims if own.verdict not in (UNCLEAR, UNTESTED)):
        finding = f"varied with {_moderator(text, claim)}"
        if claim.verdict != CLEAR:
            first, last = (own.group for own in claim.evidence.simple)
            side = "stronger" if claim.verdict.endswith("first") else "weaker"
            if text.is_other(first):
                first, last, side = last, first, "weaker" if side == "stronger" else "stronger"
            groups = f"{text.where(first)} than {text.where(last, again=True)}"
            finding = f"was {side} {groups}"
        _interaction(text, text.supported(finding, text.quote(key_of("interaction", claim.about))))
        if found := _simple(text, claim.parts):
            held = text.holding(key_of("held", claim.about), claim.evidence.held, {})
            text.add(f"with {held} {found}" if held else found)
    if untested := [_moderator(text, own) for own in claims if own.verdict == UNTESTED]:
        _interaction(text, f"may vary with {series(untested, 'or')}, but {_TOO_FEW}")
    if unclear := [
        text.supported(
            f"with {_moderator(text, own)}", text.quote(key_of("interaction", own.about))
        )
        for own in reversed(claims)
        if own.verdict == UNCLEAR
    ]:
        _interaction(text, f"did not vary significantly {listed(unclear, 'or')}")


def _interaction(text: Paragraph, finding: str) -> None:
    opening, between = _opening(text), f" between {text.predictor} and {_outcome(text)}"
    if text.sentences:
        between = ""
    elif scale := _scale(text):
        opening += f"{'and ' * bool(opening)}{scale}, "
    text.add(text.cited(f"{opening}the association{between} {finding}", _source(text)))


def _moderator(text: Paragraph, claim: Claim) -> str:
    names = [text.named(name) for name in claim.evidence.moderators]
    own = set(claim.evidence.moderators)
    larger = (other.moderators for other in text.effect.interactions if own < {*other.moderators})
    pooled = dict.fromkeys(text.named(n) for other in larger for n in other if n not in own)
    named = f"the combination of {series(names)}" if names[1:] else names[0]
    return named + (f" (pooled over {series(pooled)})" if pooled else "")


def _simple(text: Paragraph, claims: tuple[Claim, ...]) -> str:
    """The association in each group: its slope if it has just one, and otherwise its test."""
    if claims and all(len(own.evidence.slopes) == 1 for own in claims):
        return _simple_slopes(text, claims)
    if not claims or len(claims) > _MOST_LISTED:
        return ""
    clear, unclear = (
        [
            text.supported(
                text.where(own.evidence.group), text.quote(key_of("association", own.about))
            )
            for own in claims
            if own.verdict == verdict
        ]
        for verdict in (CLEAR, UNCLEAR)
    )
    if not clear:
        return f"the association was not significant {', or '.join(unclear)}"
    but = f", but not {', or '.join(unclear)}" if unclear else ""
    return f"the association was significant {', and '.join(clear)}{but}"


def _simple_slopes(text: Paragraph, claims: tuple[Claim, ...]) -> str:
    if len(claims) > _MOST_LISTED:
        return _range_of_slopes(text, claims)
    own, order = claims[0].evidence.slopes[0].equation, ["higher", "lower", UNCLEAR]
    ordered = sorted(claims, key=lambda claim: order.index(claim.parts[0].verdict))
    text.order, clauses = [claim.evidence.group for claim in ordered], list[str]()
    for verdict, alike in groupby(ordered, lambda claim: claim.parts[0].verdict):
        each = [
            (text.where(c.evidence.group), equation(text, c.parts[0], in_full=c is ordered[0]))
            for c in alike
        ]
        subject = _measured(text, own, again=True)
        finding = f"{subject} {_finding(text, own, verdict)}"
        if clauses and verdict == UNCLEAR:
            noun = "association" if text.effect.form == "line" else "difference"
            finding = f"the {noun} was not significant"
        elif clauses:
            is_line = text.effect.form == "line"
            finding = f"{subject} decreased with it" if is_line else "the difference was reversed"
        elif text.effect.form != "line":  # after it, the group would qualify one level alone
            place, evidence = each.pop(0)
            clauses.append(text.supported(f"{place}, {finding}", evidence))
            finding = (
                "nor was the difference significant" if verdict == UNCLEAR else "the same held"
            )
        if found := [text.supported(*own) for own in each]:
            clauses.append(f"{finding} {listed(found, 'or' if verdict == UNCLEAR else 'and')}")
    return "; ".join(clauses)


def _range_of_slopes(text: Paragraph, claims: tuple[Claim, ...]) -> str:
    slope, scale = claims[0].evidence.slopes[0], text.model.family.scale
    ratio, part = slope.equation.ratio, slope.equation.name
    if slope.per:
        noun = f"{ratio.name if ratio else 'slope'} per {slope.per}"
    else:
        noun = (
            f"{ratio.name if ratio else 'difference'} for {' versus '.join(_levels(text, text.at))}"
        )
    noun += aside(part and f"{part} part", "" if ratio or not scale else f"{scale} scale")
    ordered = sorted(claims, key=lambda own: own.evidence.slopes[0].estimates.estimate)
    low, high = (
        f"{text.value(key_of('slope', own.parts[0].about))} {text.where(own.evidence.group)}"
        for own in (ordered[0], ordered[-1])
    )
    return f"the {noun} ranged from {low} to {high}"


def equation(text: Paragraph, claim: Claim, in_full: bool = True) -> str:
    """Such as "OR per year = 1.38, 95% CI [1.20, 1.57], p < .001".

    A style whose tables have coefficients and their standard errors has those here too.
    """
    slope, scale, key = claim.evidence, text.model.family.scale, key_of("slope", claim.about)
    style, ratio = text.style, slope.equation.ratio
    symbol = ratio.symbol if ratio else f"{scale} {B}".strip()
    symbol = f"{scale} coefficient".strip() if style.errors_beneath else symbol
    symbol = f"conditional {symbol}" if text.model.random and scale and in_full else symbol
    symbol += f" per {slope.per}" if slope.per and in_full else ""
    if style.errors_beneath:
        error = style.named(SE, text.quote(f"{key}, SE"))
        value = style.statistics(text.quote(f"{key}, b"), error)
    else:
        value = text.value(key, in_equation=True)
    return style.statistics(style.named(symbol, value), text.quote(f"{key}, test"))


def _measured(text: Paragraph, own: Equation, again: bool = False) -> str:
    """Said `again`, one noun is enough, unless the model has several parts."""
    if again and len(text.model.family.equations) == 1:
        is_own = own.ratio and measure(text.model, own).startswith(own.ratio.of)
        return f"the {own.ratio.of if own.ratio and is_own else text.model.family.noun}"
    noun, part = f"the {measure(text.model, own)}", own.name and f"in the {own.name} part"
    if own.name == "count":
        noun = f"the {phrase(text.model, 'underlying mean number of {thing}{per}')}"
    return f"{part}, {noun}" if part and text.sentences else noun + aside(part)


def _finding(text: Paragraph, own: Equation, verdict: str) -> str:
    if text.effect.form == "line":
        verbs = {"higher": "increased", "lower": "decreased"}
        verb = verbs.get(verdict, f"{was(own)} not significantly associated")
        return f"{verb} with {text.predictor}"
    if verdict == UNCLEAR:
        return f"did not differ significantly between {series(_levels(text, text.at))}"
    return f"{was(own)} {verdict} {' than '.join(_levels(text, text.among))}"


def _slope(text: Paragraph, claim: Claim) -> str:
    own = claim.evidence.equation
    finding = f"{_measured(text, own)} {_finding(text, own, claim.verdict)}"
    return text.supported(finding, equation(text, claim))


def association(text: Paragraph, claim: Claim) -> None:
    pooled = [text.named(n) for n in text.effect.moderators if n not in text.grid.fixed]
    opening = f"pooled over {series(pooled)}, " if text.sentences else _opening(text)
    if claim.verdict == UNTESTED:
        text.add(f"{varying(text.model)} may vary with {text.predictor}, but {_TOO_FEW}")
        return
    if len(claim.evidence.slopes) == 1:
        own = claim.evidence.slopes[0].equation
        finding = f"{_measured(text, own)} {_finding(text, own, claim.parts[0].verdict)}"
        test = equation(text, claim.parts[0])
        text.add(text.supported(opening + finding, test, display=_source(text)))
        text.subject = "" if "the logarithm of" in text.sentences[-1] else _measured(text, own)
        if own.name:
            text.add(_ONE_PART.format(text.predictor))
        return
    verb = "varied with" if claim.verdict == CLEAR else "was not significantly associated with"
    subject = varying(text.model)
    parts = [own for own in text.model.family.equations if own.name]
    joint = f" in a joint test of the {series(own.name for own in parts)} parts" if parts else ""
    if text.focal.derived and not parts:
        joint = f" in a joint test that included {series(text.focal.derived)}"
    if alone := [own for own in parts if text.parts_with(text.focal.name) == {own.name}]:
        subject, joint = _measured(text, alone[0]), ""
        verb = verb.replace("was", was(alone[0]))
    finding = f"{opening}{subject} {verb} {text.predictor}{joint}"
    source = _source(text)
    source = f"{source} gives the coefficients" if source and joint else source
    text.add(text.supported(finding, text.quote("association"), display=source))
    if alone:
        text.add(_ONE_PART.format(text.predictor))
    elif claim.parts and claim.evidence.by_part:
        each = [
            text.supported(
                f"{own.verdict} in the {own.evidence} part",
                text.quote(key_of("association", own.about)),
            )
            for own in claim.parts
            if own.verdict != UNTESTED
        ]
        text.add(f"the association was {listed(each)}" if each else "")
        text.add("these tests concern the parts, whereas the expected counts combine them")
    elif 0 < len(claim.parts) < _MOST_LISTED:
        text.add(*(_slope(text, own) for own in claim.parts))
    else:
        text.subject = subject
