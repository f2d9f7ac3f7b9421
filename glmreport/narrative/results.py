"""The results paragraphs for one predictor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from glmreport.narrative import claims, curves, levels
from glmreport.narrative.associations import associations
from glmreport.narrative.claims import Claim, Topic
from glmreport.narrative.paragraph import Paragraph
from glmreport.results.effects import MOST_DESCRIBED, Effect
from glmreport.results.model import Summary
from glmreport.results.predictions import Predictions
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.checks import finding
from glmreport.styles.wording.grid import beyond_data, beyond_groups, covariates
from glmreport.styles.wording.methods import sample_size
from glmreport.styles.wording.outcome import conditional, method_name, modeled, phrase
from glmreport.typeset.english import aside, series
from glmreport.typeset.numbers import counted

_MOST_HELD = 5
_SENTENCES: dict[Topic, Callable[[Paragraph, Claim], None]] = {
    "associations": associations,
    "levels": levels.levels,
    "difference": levels.difference,
    "moderation": levels.moderation,
    "chosen levels": levels.chosen_levels,
    "courses": curves.courses,
    "change": curves.change,
    "jumps": curves.jumps,
    "steepness": curves.steepness,
    "outer turns": curves.outer_turns,
    "gap": curves.gap,
    "check": lambda text, claim: text.add(finding(claim.evidence, text.model, text.style)),
    "disagreement": lambda text, _: text.add(
        "this test and the test of the coefficient disagree, so the evidence is not conclusive"
    ),
    "bias": lambda text, _: text.add(
        "because the counts did not follow the assumed distribution, the probabilities above may "
        "be biased"
    ),
}


@dataclass(frozen=True)
class References:
    """How the prose refers to its section's displays, if it has any."""

    coefficients: str = ""
    figure: str = ""
    table: str = ""


def paragraphs(
    effect: Effect, refer: References | None = None, checks: bool = True, style: Style = APA
) -> list[str]:
    table, model, refer = effect.predictions, effect.predictions.model, refer or References()
    displays = " and ".join(filter(None, [refer.figure, refer.table]))
    first, second, third = (Paragraph(effect, style, displays) for _ in range(3))
    first.add(_opening(model, refer.coefficients), phrase(model, model.family.explanation))
    _state(first, claims.associations(effect))
    first.add(conditional(model), _selection(table))
    _state(first, claims.predictions(effect))
    first.add(_held(table, refer.table), beyond_data(table), beyond_groups(table))
    if table.impossible.any():
        first.add("some of them are not possible values, which is a limitation of this model")
    _state(second, claims.differences(effect))
    _state(third, claims.cautions(effect, checks))
    return [str(paragraph) for paragraph in (first, second, third) if paragraph.sentences]


def _state(paragraph: Paragraph, found: Iterable[Claim]) -> None:
    for claim in found:
        _SENTENCES[claim.topic](paragraph, claim)


def _opening(model: Summary, coefficients: str) -> str:
    sample, size = model.sample, sample_size(model)
    if model.random and sample.clusters:
        size += f" defined by {sample.clusters.label}"
    if sample.excluded:
        size += f", after excluding {counted(sample.excluded, 'observation')} with missing values"
    ratios = [f"{ratio.plural} ({ratio.symbol}s)" for ratio in model.family.ratios]
    reported = series(ratios or [model.family.reported])
    text = f"we modeled {modeled(model)} with {method_name(model)}{aside(size, coefficients)}"
    return f"{text} and report {reported}" if reported else text


def _selection(table: Predictions) -> str:
    """Says so, if there are more groups or categories than the prose describes."""
    by, groups, keys, chosen = table.grid.by, table.grid.groups, table.quantity.keys, []
    if len(keys) > MOST_DESCRIBED:
        chosen.append(f"two of the {counted(len(keys), 'category', 'categories')}")
    if len(groups) > MOST_DESCRIBED and not (len(by) == 1 and table.model[by[0]].continuous):
        chosen.append(f"two of the {counted(len(groups), 'group')}")
    return f"we describe the {series(chosen, 'and the')} that stood out most" if chosen else ""


def _held(table: Predictions, note: str) -> str:
    words = covariates(table)
    if note and len(table.quantity.held) > _MOST_HELD and not table.grid.fixed:
        words = (
            f"hold the other predictors at typical values (see {note})"
            if table.quantity.covariates == "typical"
            else "are averaged over the observed values of the other predictors"
        )
    return words and f"these estimates {words}"
