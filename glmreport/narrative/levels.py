"""Sentences on the quantity of interest at the levels of a categorical predictor."""

from glmreport.narrative.claims import FORCED, UNCLEAR, Claim
from glmreport.narrative.paragraph import SIGN, Paragraph
from glmreport.styles.wording.values import among
from glmreport.typeset.english import aside, series

_MOST_LISTED = 4


def levels(text: Paragraph, claim: Claim) -> None:
    category, clauses = claim.evidence, list[str]()
    for group in text.effect.described[category]:
        subject = "it" if clauses else f"the {text.name(category)}"
        clauses.append(f"{text.opening(group)}{subject} {_listed(text, group, category)}")
    text.add("; ".join(clauses) + aside(text.references(category)))


def _listed(text: Paragraph, group: int, category: int) -> str:
    own, points = text.table.estimates[group, :, category], text.grid.points

    def at(place: int) -> str:
        return f"{text.value(own[place])} for {text.at(points[place])}"

    if len(points) <= _MOST_LISTED:
        return f"was {series([at(place) for place in range(len(points))])}"
    return f"ranged from {at(own.estimate.argmin())} to {at(own.estimate.argmax())}"


def difference(text: Paragraph, claim: Claim) -> None:
    changes = claim.evidence
    name, listed = text.short_name(changes.category), text.changes(changes)
    one, other = text.at(changes.each[0].end), text.at(changes.each[0].start)
    if claim.verdict == UNCLEAR:
        text.add(f"the difference in the {name} between {one} and {other}{SIGN} was {listed}")
    else:
        text.add(f"the {name} was higher for {one} than for {other} by {listed}")


def moderation(text: Paragraph, claim: Claim) -> None:
    second, several = claim.evidence, len(text.effect.described) > 1
    opening, one, other = text.sides(second)
    subject = "the first of these differences" if several else "this difference"
    if claim.verdict == FORCED:
        label = text.model.label(second.variable)
        return text.add(f"{opening}the model makes {subject} the same at every value of {label}")
    verdict = {
        UNCLEAR: f"did not vary significantly between {one} and {other}",
        "opposite": f"ran in opposite directions {among(one)} and {among(other)}",
        "larger": f"was larger {among(one)} than {among(other)}",
    }[claim.verdict]
    value = text.tested(second.estimates, text.printer_for(second.estimates))
    text.add(
        f"{opening}{subject} {verdict}, with a second difference of {value}",
        "" if claim.verdict == UNCLEAR else text.without_interaction(second),
    )


def chosen_levels(text: Paragraph, claim: Claim) -> None:
    text.add(
        f"we compared the levels of {series(map(text.model.label, claim.evidence))} that were "
        "furthest apart, without adjusting for that choice"
    )
