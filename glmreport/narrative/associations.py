"""The sentences on a predictor's ratio, or on its coefficient where the model has no ratio."""

from glmreport.narrative.claims import UNCLEAR, Claim
from glmreport.narrative.paragraph import Paragraph
from glmreport.results.effects import LinkChange
from glmreport.results.estimates import Estimates
from glmreport.styles.printing import Printer
from glmreport.styles.wording.grid import holding
from glmreport.styles.wording.outcome import B, measure, versus
from glmreport.styles.wording.values import among, who
from glmreport.typeset.english import aside, series, with_article
from glmreport.typeset.numbers import counted, numeral, percent


def associations(text: Paragraph, claim: Claim) -> None:
    part, others = claim.evidence.equation.name, claim.evidence.moderators
    place, opening = f"in the {part} part, " if part else "", ""
    if others:
        held, fixed = (
            {name: values[name] for name in others if name in values}
            for values in (text.table.quantity.held, text.grid.fixed)
        )
        opening = f"with {holding(text.model, held, fixed)}, "
    ranged = claim.verdict == "range"
    first, *rest = [_range(text, claim)] if ranged else [_one(text, own) for own in claim.parts]
    text.add(place + opening + first, *(place + sentence for sentence in rest))
    if others:
        text.add(
            f"the model lets this association vary with {series(map(text.model.label, others))}"
        )


def _printed(text: Paragraph, change: LinkChange) -> tuple[str, Estimates, Printer]:
    """The symbol, the number and its printer; as in the coefficient table if it is there."""
    ratio = change.equation.ratio
    shown = change.estimates.exp(text.model.family.log_base) if ratio else change.estimates
    if change.pair is not None and text.focal.continuous:
        printer = Printer(text.style, text.table.method).suited(shown, bool(ratio))
        return ratio.symbol if ratio else "difference", shown, printer
    printer = Printer.for_coefficients(text.effect.coefficients, text.style, bool(ratio))
    return ratio.symbol if ratio else B, shown, printer.suited(shown, bool(ratio))


def _increase(text: Paragraph, change: LinkChange, article: str = "each") -> str:
    if change.pair is None:
        return f"{article} one-unit increase in {text.focal.label}"
    start, end = map(text.focal.level, change.pair)
    return f"an increase in {text.focal.label} from {start} to {end}"


def _one(text: Paragraph, claim: Claim) -> str:
    model, change, side = text.model, claim.evidence, claim.verdict
    ratio, what = change.equation.ratio, measure(model, change.equation)
    symbol, shown, printer = _printed(text, change)
    test = text.equation(symbol, shown, printer)
    if not ratio and model.family.scale:
        test = f"{test}, on the {model.family.scale} scale"
    within = f"{among(who(model, change.group))}, " if change.group else ""
    plural, multiple, size = ratio and ratio.of == "odds", ratio and shown.estimate >= 2, ""
    if multiple:
        size = f"{printer.number(shown.estimate)} times"
    elif ratio:
        size = percent(gain := abs(shown.estimate - 1), printer.decimals - 2 if gain < 0.1 else 0)

    if text.focal.levels:
        base, other = map(text.at, change.pair)
        if side == UNCLEAR:
            verdict = f"did not differ significantly for {other} compared with {base}"
        else:
            degree = (
                f"{size} as high for {other} as" if multiple else f"{size} {side} for {other} than"
            )
            verdict = f"{'were' if plural else 'was'} {degree.lstrip()} for {base}"
        return f"{within}the {what} {verdict}, {test}"
    if side == UNCLEAR:
        subject = _increase(text, change, "a")
        return f"{within}{subject} was not significantly associated with the {what}, {test}"
    if multiple:
        outcome = (
            f"a {what} that was {size} as high" if change.equation.versus else f"{size} the {what}"
        )
    else:
        outcome = f"{size if plural else with_article(size) if size else 'a'} {side} {what}"
    return f"{within}{_increase(text, change)} was associated with {outcome}, {test}"


def _range(text: Paragraph, claim: Claim) -> str:
    """Too many to state each: the two ends, and how many were significant."""
    model, first, scale = text.model, claim.evidence, text.model.family.scale
    against = (
        f"relative to {text.at(first.pair[0])}"
        if text.focal.levels
        else f"for {_increase(text, first)}"
    )
    if text.focal.levels and first.group:
        against += f" at the same value of {series(map(model.label, first.group))}"

    def end_of(change: LinkChange) -> str:
        _, shown, printer = _printed(text, change)
        rows = [text.at(change.pair[1])] if text.focal.levels and change.pair else []
        rows += [who(model, change.group)] if change.group else []
        target = "".join([*rows[:1], *(f" ({among(inner)})" for inner in rows[1:])])
        if pair := " versus ".join(map(model.outcome.quoted, versus(model, change.equation))):
            target = f"{pair} {among(target)}" if target else pair
        return f"{text.value(shown, printer)} for {target}"

    ordered = sorted((own.evidence for own in claim.parts), key=lambda own: own.estimates.estimate)
    ratio = first.equation.ratio
    noun = ratio.plural if ratio else "coefficients" + aside(scale and f"{scale} scale")
    of = aside(f"for the {measure(model, first.equation)}") if first.equation.name == "zero" else ""
    count = sum(own.verdict != UNCLEAR for own in claim.parts)
    share = (
        "all" if count == len(ordered) else f"{numeral(count)} of the" if count else "none of the"
    )
    return (
        f"{against}, the {noun}{of} ranged from {end_of(ordered[0])} to {end_of(ordered[-1])}; "
        f"{share} {counted(len(ordered), 'comparison')} {'was' if count < 2 else 'were'} "
        "statistically significant"
    )
