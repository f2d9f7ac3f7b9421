"""The sentences on a predictor's ratio, or on its coefficient where the model has no ratio."""

from dataclasses import dataclass
from typing import Any

from glmreport.design.matrix import straight
from glmreport.estimands.coefficients import link_contrast
from glmreport.estimands.view import Setting, View
from glmreport.families.family import Block
from glmreport.narrative.paragraph import Paragraph
from glmreport.styles.wording import notes
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.ratios import (
    B,
    base_category,
    coefficient_printers,
    link_scale,
    measure,
    ratio_of,
)
from glmreport.styles.wording.values import among, level, quoted, who
from glmreport.typeset.english import aside, series, with_article
from glmreport.typeset.numbers import counted, numeral, percent
from glmreport.uncertainty.estimates import Estimates

_MOST_STATED = 3


@dataclass(frozen=True)
class Finding:
    """A change in one linear predictor. `pair` is None for any one-unit increase."""

    block: Block
    group: Setting
    pair: tuple[Any, Any] | None
    estimates: Estimates


def findings(view: View) -> list[Finding]:
    model, found = view.model, []
    for block in model.family.blocks(model.fitted.likelihood.rows):
        columns = [c for c in model.design.parts[block.part] if view.focal in c.variables]
        if not columns:
            continue
        varied = [name for name in view.by if name in _moderators(view, block)]
        groups = {tuple(g[name] for name in varied): g for g in reversed(view.groups)}
        for group in (g for g in view.groups if g in groups.values()):
            for start, end, each_unit in _pairs(view, columns):
                grids = (view.grid([group | {view.focal: value}]) for value in (start, end))
                estimates = link_contrast(view.scenario, block, *grids)[0]
                shown = {name: group[name] for name in varied}
                found.append(Finding(block, shown, None if each_unit else (start, end), estimates))
    return found


def _moderators(view: View, block: Block) -> list[str]:
    columns = [c for c in view.model.design.parts[block.part] if view.focal in c.variables]
    return list(dict.fromkeys(n for c in columns for n in c.variables if n != view.focal))


def _pairs(view: View, columns: list[Any]) -> list[tuple[Any, Any, bool]]:
    variable, points = view.variable, view.points
    if variable.discrete:
        base = view.model.design.reference(view.focal)
        base = base if base in points else points[0]
        return [(base, point, False) for point in points if point != base]
    # A unit says nothing if it is wider than the data, or too small a part of them to notice.
    if (
        straight(columns, view.focal)
        and variable.span[1] - variable.span[0] >= 1
        and variable.sd <= 100
    ):
        return [(variable.span[0], variable.span[0] + 1, True)]
    # With no link, this contrast is the difference in predictions that the prose gives anyway.
    return [(points[0], points[-1], False)] if link_scale(view.model) else []


def state(paragraph: Paragraph, view: View, found: list[Finding]) -> None:
    for part in dict.fromkeys(finding.block.name for finding in found):
        own = [finding for finding in found if finding.block.name == part]
        place, opening = f"in the {part} part, " if part else "", ""
        others = [name for name in _moderators(view, own[0].block) if name not in view.by]
        if others:
            typical = {name: view.held[name] for name in others if name in view.held}
            fixed = {name: view.fixed[name] for name in others if name in view.fixed}
            opening += f"with {notes.holding(view.model, typical, fixed)}, "
        if len(own) > _MOST_STATED:
            paragraph.add(place + opening + _range(paragraph, view, own))
        else:
            paragraph.add(
                *(
                    place + opening * (not k) + _sentence(paragraph, view, f)
                    for k, f in enumerate(own)
                )
            )
        if others:
            labels = series(map(view.model.label, others))
            paragraph.add(f"the model lets this association vary with {labels}")


def printed(view: View, finding: Finding) -> tuple[str, Printer, Estimates]:
    """The symbol, the printer and the number; as in the coefficient table if it is there."""
    model, ratio = view.model, ratio_of(view.model, finding.block)
    shown = finding.estimates.exp(model.family.log_base) if ratio else finding.estimates
    if finding.pair is not None and not view.variable.discrete:
        own = Printer.for_contrasts(model, shown, int(bool(ratio)))
        return ratio.symbol if ratio else "difference", own, shown
    return ratio.symbol if ratio else B, coefficient_printers(model)[bool(ratio)], shown


def _sentence(paragraph: Paragraph, view: View, finding: Finding) -> str:
    model, label = view.model, view.model.label(view.focal)
    symbol, printer, shown = printed(view, finding)
    has_ratio, what = bool(ratio_of(model, finding.block)), measure(model, finding.block)
    test = paragraph.test(symbol, printer, shown)
    if not has_ratio and link_scale(model):
        test = f"{test}, on {link_scale(model)}"
    within = f"{among(who(model, finding.group))}, " if finding.group else ""
    plural = what.startswith("odds")
    rises = (finding.estimates.estimate > 0) != (model.family.link.name == "inverse")
    side, size = "higher" if rises else "lower", ""
    multiple = has_ratio and shown.estimate >= 2
    if has_ratio:
        size = (
            f"{printer.number(shown.estimate)} times"
            if multiple
            else percent(gain := abs(shown.estimate - 1), (printer.decimals - 2) * int(gain < 0.1))
        )
    verb = "were" if plural else "was"

    if view.variable.discrete and finding.pair:
        base, other = (who(model, {view.focal: value}) for value in finding.pair)
        if not paragraph.significant(shown):
            return (
                f"{within}the {what} did not differ significantly for {other} compared with "
                f"{base}, {test}"
            )
        degree = (
            f"{size} as high for {other} as"
            if multiple
            else f"{size} {side} for {other} than".lstrip()
        )
        return f"{within}the {what} {verb} {degree} for {base}, {test}"

    change = f"each one-unit increase in {label}"
    if finding.pair:
        start, end = (level(model, view.focal, value) for value in finding.pair)
        change = f"an increase in {label} from {start} to {end}"
    if not paragraph.significant(shown):
        change = change.replace("each", "a", not finding.pair)
        return f"{within}{change} was not significantly associated with the {what}, {test}"
    if multiple:
        outcome = (
            f"a {what} that was {size} as high"
            if what.startswith("ratio")
            else f"{size} the {what}"
        )
    elif size:
        outcome = f"{size if plural else with_article(size)} {side} {what}"
    else:
        outcome = f"a {side} {what}"
    return f"{within}{change} was associated with {outcome}, {test}"


def _range(paragraph: Paragraph, view: View, found: list[Finding]) -> str:
    """Too many to state each: the two ends, and how many were significant."""
    model, label, first = view.model, view.model.label(view.focal), found[0]
    ratio, values = ratio_of(model, first.block), model.response.categories
    if view.variable.discrete and first.pair:
        against = f"relative to {who(model, {view.focal: first.pair[0]})}"
        against += (
            f" at the same value of {series(map(model.label, first.group))}" if first.group else ""
        )
    elif first.pair:
        start, end = (level(model, view.focal, value) for value in first.pair)
        against = f"for an increase in {label} from {start} to {end}"
    else:
        against = f"for each one-unit increase in {label}"

    def end_of(finding: Finding) -> str:
        _, printer, shown = printed(view, finding)
        own = {view.focal: finding.pair[1]} if view.variable.discrete and finding.pair else {}
        rows = [who(model, setting) for setting in (own, finding.group) if setting]
        target = "".join([*rows[:1], *(f" ({among(inner)})" for inner in rows[1:])])
        if (category := finding.block.category) is not None:
            pair = values[category], base_category(model)
            one, base = (quoted(model, model.outcome, value) for value in pair)
            target = f"{one} versus {base}{f' {among(target)}' * bool(target)}"
        return f"{paragraph.value(printer, shown)} for {target}"

    ordered = sorted(found, key=lambda finding: finding.estimates.estimate)
    noun = ratio.plural if ratio else "coefficients" + aside(link_scale(model).removeprefix("the "))
    of = aside(f"for the {measure(model, first.block)}" * (first.block.name == "zero"))
    count = sum(paragraph.significant(finding.estimates) for finding in found)
    total = counted(len(found), "comparison")
    share = "all" if count == len(found) else f"{numeral(count)} of the" if count else "none of the"
    return (
        f"{against}, the {noun}{of} ranged from {end_of(ordered[0])} to {end_of(ordered[-1])}; "
        f"{share} {total} {'was' if count < 2 else 'were'} statistically significant"
    )
