"""The right name for exp(b), and for the model that it comes from."""

import math
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from glmreport.estimands.coefficients import blocks_of
from glmreport.families.family import Block
from glmreport.families.hurdle import Hurdle
from glmreport.families.multinomial import Multinomial
from glmreport.model import Model
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.quantity import counted_thing, event, per_exposure
from glmreport.styles.wording.terms import has_ratio
from glmreport.styles.wording.values import group_noun, level, quoted
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.numbers import number
from glmreport.typeset.text import italic
from glmreport.uncertainty.estimates import Estimates

B = italic("b")


@dataclass(frozen=True)
class Ratio:
    symbol: str
    name: str
    plural: str


_RATIOS = {
    "odds": Ratio(italic("OR"), "odds ratio", "odds ratios"),
    "cumulative odds": Ratio(italic("OR"), "cumulative odds ratio", "cumulative odds ratios"),
    "risk": Ratio("RR", "risk ratio", "risk ratios"),
    "rate": Ratio("IRR", "incidence rate ratio", "incidence rate ratios"),
    "hazard": Ratio("HR", "hazard ratio", "hazard ratios"),
    "relative risk": Ratio("RRR", "relative risk ratio", "relative risk ratios"),
    "geometric": Ratio("GMR", "ratio of geometric means", "ratios of geometric means"),
    "mean": Ratio("MR", "ratio of means", "ratios of means"),
}
_MODELS = {
    "linear-probability": "linear probability",
    "cloglog": "complementary log-log",
    "modified-poisson": "modified Poisson",
    "multinomial": "multinomial logistic",
}
_SCALES = {
    "probit": "the probit",
    "sqrt": "the square-root",
    "inverse": "the inverse",
    "logit": "the logit",
    "log": "the log",
    "cloglog": "the complementary log-log",
}


def ratio_of(model: Model, block: Block) -> Ratio | None:
    return _RATIOS.get(model.family.ratio_of(block) or "")


def ratios_of(model: Model) -> list[Ratio]:
    blocks = model.family.blocks(model.fitted.likelihood.rows)
    return list(dict.fromkeys(filter(None, (ratio_of(model, block) for block in blocks))))


def link_scale(model: Model) -> str:
    """Such as "the probit scale"; nothing where coefficients are on the outcome's own."""
    if model.family.log_base:
        return f"the {_base(model)}log scale"
    name = model.family.link.name
    return f"{_SCALES[name]} scale" if name in _SCALES else ""


def model_name(model: Model) -> str:
    """Such as "zero-inflated Poisson regression"."""
    family = model.family
    name = _MODELS.get(family.name, family.name)
    if family.kind == "ordinal":
        name = "ordinal logistic" if family.link.name == "logit" else "ordinal probit"
    if family.name == "logistic" and family.dispersed:
        name = "quasi-binomial logistic"
    name = name.replace("negative-", "negative ").replace("inflated-", "inflated ")
    name = re.sub("hurdle-(.*)", r"\1 hurdle", name).replace("poisson", "Poisson")
    prefix = "multilevel " if model.fitted.grouping else ""
    return f"{prefix}{name} {'model' if family.name == 'linear-probability' else 'regression'}"


def method_name(model: Model) -> str:
    """The model's name as it follows "with" or "using"."""
    return "a " * model_name(model).endswith("model") + model_name(model)


def modeled(model: Model) -> str:
    """What the model is of."""
    label, kind = model.label(model.outcome), model.family.kind
    if kind == "binary":
        return f"the probability {event(model)}"
    if kind == "count":
        return f"the number of {counted_thing(model)}{per_exposure(model)}"
    return f"the {_base(model)}logarithm of {label}" if model.family.log_base else label


def _base(model: Model) -> str:
    base = model.family.log_base
    return "" if base in (None, math.e) else f"base-{base:g} "


def base_category(model: Model) -> Any:
    """The category of a multinomial outcome with which the others are compared."""
    assert isinstance(model.family, Multinomial)
    return model.response.categories[model.family.base]


def block_name(model: Model, block: Block) -> str:
    """The heading of one run of coefficients, or nothing if the model has only that one."""
    if block.category is not None:
        values = model.response.categories
        base = level(model, model.outcome, base_category(model))
        own = level(model, model.outcome, values[block.category])
        return f"{capitalized(model.label(model.outcome))}: {own} vs. {base}"
    if block.name == "zero":
        hurdle = isinstance(model.family, Hurdle)
        return f"Zero part: {f'any {counted_thing(model)}' if hurdle else 'a structural zero'}"
    return "Count part" if block.name else ""


def measure(model: Model, block: Block) -> str:
    """What a block's coefficients raise or lower, without an article."""
    kind, label, thing = (
        model.family.ratio_of(block),
        model.label(model.outcome),
        counted_thing(model),
    )
    noun = {"odds": "odds", "hazard": "hazard"}.get(kind or "", "probability")
    if block.name == "zero":
        hurdle = isinstance(model.family, Hurdle)
        return f"{noun} of any {thing}" if hurdle else "odds of a structural zero"
    if block.category is not None:
        pair = model.response.categories[block.category], base_category(model)
        one, base = (quoted(model, model.outcome, value) for value in pair)
        return f"ratio of the probability of {one} to that of {base}"
    if model.family.kind == "ordinal":
        return f"{'odds' if kind else 'probability'} of being in a higher category of {label}"
    if model.family.kind == "binary":
        # A hazard is of an event, and cannot take a clause.
        clause = kind == "hazard" and not event(model).startswith("of ")
        return "hazard of that event" if clause else f"{noun} {event(model)}"
    if model.family.kind == "count":
        return f"rate of {thing}" if kind else f"expected number of {thing}"
    return f"geometric mean of {label}" if kind == "geometric" else f"mean {label}"


def two_parts(model: Model) -> str:
    """What each part of a zero-inflated or hurdle model is about."""
    if model.family.parts < 2:
        return ""
    if isinstance(model.family, Hurdle):
        return (
            f"The zero part predicts whether there were any {counted_thing(model)}, and the "
            "(zero-truncated) count part predicts how many there were if so."
        )
    return (
        "The zero part predicts structural zeros (cases with no chance of a count above 0), and "
        "the count part predicts the count among the other cases."
    )


def fixed_dispersion(model: Model) -> str:
    """Says so, if a negative binomial model was given its α."""
    alpha = getattr(model.family, "alpha", None)
    return f"The dispersion α was fixed at {number(alpha)} and not estimated." if alpha else ""


def conditional(model: Model) -> str:
    """The reminder that a multilevel model's ratios are not averaged over its groups."""
    if model.fitted.grouping is None or not (ratios := ratios_of(model)):
        return ""
    return (
        f"The {series(ratio.plural for ratio in ratios)} are conditional on the "
        f"{group_noun(model)}: They compare observations that have the same random effects."
    )


def coefficient_printers(model: Model) -> tuple[Printer, Printer]:
    """For the coefficients and their ratios, so that the prose prints them as the table does."""
    blocks = blocks_of(model)
    ratios = [
        estimates[
            list(map(partial(has_ratio, model), model.design.parts[block.part], estimates.estimate))
        ]
        for block, estimates in blocks
    ]
    every = Estimates.join([estimates for _, estimates in blocks])
    return Printer.for_contrasts(model, every), Printer.for_contrasts(
        model, Estimates.join(ratios).exp(model.family.log_base), 1
    )
