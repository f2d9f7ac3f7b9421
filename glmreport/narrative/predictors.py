"""Sentences on an estimate before and after adjustment, across outcomes, and in subgroups."""

import math
from collections.abc import Iterator
from dataclasses import replace

from glmreport.narrative.stating import Stating
from glmreport.results.model import Summary
from glmreport.results.predictors import CrudeAndAdjusted, Outcomes, Predictor, Subgroups
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import predictors as words
from glmreport.styles.wording.levels import where
from glmreport.styles.wording.measures import adjustment
from glmreport.styles.wording.methods import treatment
from glmreport.styles.wording.outcome import measure
from glmreport.styles.wording.predictors import Shown
from glmreport.styles.wording.values import term
from glmreport.typeset.english import capitalized, listed, sentences, series
from glmreport.typeset.numbers import counted, numeral
from glmreport.typeset.text import Text

_MOST_STEPS = 3


def _verdict(model: Summary, row: Predictor, significant: bool) -> str:
    """A clause on the outcome, with a direction only where one estimate was tested and found."""
    subject = f"the {measure(model, row.equation)}"
    verb = "were" if subject.startswith("the odds") else "was"
    subject = f"in the {row.equation.name} part, {subject}" if row.equation.name else subject
    step = row.steps[0]
    if row.is_single and not (significant or step.per):
        return f"{subject} did not differ significantly {words.between(model, row)}"
    if not (significant and row.is_single):
        how = "" if significant else "not significantly "
        return f"{subject} {verb} {how}associated with {term(model, row.variable.name)}"
    direction = "higher" if (step.estimates.estimate > 0) != model.family.reversed else "lower"
    if step.per:
        moved = "increased" if direction == "higher" else "decreased"
        return f"{subject} {moved} with {term(model, row.variable.name)}"
    return (
        f"{subject} {verb} {direction} {words.compared(model, row.variable, step.start, step.end)}"
    )


def _supported(
    claim: str,
    shown: Shown,
    state: Stating,
    significant: bool,
    names_step: bool = True,
    adjusted: float | None = None,
) -> str:
    """With the one estimate and its test; or the joint test, and the levels if it found any."""
    row, step, test = shown.row, shown.row.steps[0], shown.test(adjusted)
    supported = shown.printer.style.supported
    if row.is_single:
        named = f" per {step.per}" if names_step and step.per else ""
        return supported(claim, state(shown.symbol + named, shown.printer, shown.value(step)), test)
    if not significant or len(row.steps) > _MOST_STEPS:
        return supported(claim, test)
    each = [
        f"{state(shown.symbol, shown.printer, shown.value(own), in_text=True)} for "
        + words.change(row.variable, own.start, own.end)
        for own in row.steps
    ]
    return f"{supported(claim, test)} ({'; '.join(each)})"


def crude_adjusted_text(result: CrudeAndAdjusted, style: Style = APA) -> Text:
    model, method, state, parts = result.adjusted.model, result.adjusted.method, Stating(), []
    for crude, how, adjusted in result.pairs:
        before, after = (own.p_value < method.alpha for own in (crude, adjusted))
        first = Shown.of(model, how, style, crude, adjusted)
        others = words.covariates(model, crude.variable.name)
        opening = "Before adjustment, " if others else ""
        claim = capitalized(opening + _verdict(model, crude, before))
        parts.append(f"{_supported(claim, first, state, before)}.")
        if not others:
            continue
        signs = {own.steps[0].estimates.estimate > 0 for own in (crude, adjusted)}
        if before and after:
            change = "was reversed" if adjusted.is_single and len(signs) > 1 else "remained"
            verdict = f"the association {change}"
        else:
            verdict = (
                _verdict(model, adjusted, True) if after else "the association was not significant"
            )
        second = Shown.of(model, method, style, adjusted, crude)
        parts.append(f"Adjusted for {others}, {_supported(verdict, second, state, after, False)}.")
    return Text(sentences(*parts, treatment(model)))


def outcomes_text(result: Outcomes, style: Style = APA) -> Text:
    state, parts, count = Stating(), [], len(result.columns)
    judged = [
        (own, p, p < own.method.alpha)
        for own, (p,) in zip(result.columns, result.p_values, strict=True)
    ]
    for own, p, significant in sorted(judged, key=lambda each: not each[2]):
        (row,) = own.rows
        shown = Shown.of(own.model, own.method, style, row)
        claim, adjusted = _verdict(own.model, row, significant), p if result.adjust else None
        parts.append(
            capitalized(f"{_supported(claim, shown, state, significant, True, adjusted)}.")
        )
    name = row.variable.name
    held = {words.covariates(own.model, name) for own in result.columns}
    basis = [f"the estimates allow for {next(iter(held))}"] if len(held) == 1 and all(held) else []
    basis.append(
        f"the {style.p} values reflect {adjustment(result.adjust)} for {counted(count, 'test')}"
        if result.adjust
        else f"the {style.p} values are not adjusted for the {numeral(count)} tests"
    )
    treated = dict.fromkeys(treatment(own.model) for own in result.columns)
    return Text(sentences(*parts, capitalized(", and ".join(basis) + "."), *treated))


def subgroups_text(result: Subgroups, style: Style = APA) -> Text:
    return Text(sentences(*_subgroups(result, style), treatment(result.model)))


def _subgroups(result: Subgroups, style: Style) -> Iterator[str]:
    """A subgroup's estimate is stated only after a significant test of its interaction."""
    model, overall, state = result.model, result.overall, Stating()
    found = overall.p_value < result.method.alpha
    shown = Shown.of(model, result.method, style, overall)
    yield f"Overall, {_supported(_verdict(model, overall, found), shown, state, found)}."
    subject = f"The {overall.equation.ratio.name if overall.equation.ratio else 'coefficient'}"
    alike = []
    for split in result.splits:
        own = replace(model, variables={**model.variables, split.moderator.name: split.moderator})
        shown, name = (
            Shown.of(model, split.method, style, *split.rows),
            term(own, split.moderator.name),
        )
        if math.isnan(split.test.p_value):
            yield f"There were too few clusters to test its interaction with {name}."
            continue
        test = shown.printer.tested(split.test)
        if split.test.p_value >= result.method.alpha:
            alike.append(style.supported(name, test))
            continue
        each = (
            f"{state('', shown.printer, shown.value(row.steps[0]))} {where(own, row.setting)}"
            for row in split.rows
        )
        yield f"{subject} varied with {style.supported(name, test)}: It was {series(each)}."
    if alike:
        yield f"{subject} did not vary significantly with {listed(alike, 'or')}."
    if len(result.splits) > 1 and len(alike) < len(result.splits):
        count = numeral(len(result.splits))
        yield f"The {count} tests of interaction were not adjusted for their number."
