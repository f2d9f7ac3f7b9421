"""What a prediction is called."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from glmreport.estimands.scenario import Scenario
from glmreport.families.hurdle import Hurdle
from glmreport.model import Model
from glmreport.styles.wording.values import SD, amount, group_noun, level, quoted, worded
from glmreport.typeset import numbers
from glmreport.typeset.english import series

_TIME = re.compile(r"(\S*(?:year|month|week|day|hour|minute))s?", re.IGNORECASE)


def counted_thing(model: Model) -> str:
    """The outcome's label without a leading "number of"."""
    label = model.label(model.outcome)
    return _as_noun(re.sub(r"(?i)^(the )?(number|count|no\.) of ", "", label))


def _as_noun(label: str) -> str:
    """A survey's question can follow "of" only in quotation marks."""
    return f"“{label}”" if label.endswith("?") else label


def event(model: Model) -> str:
    """What follows "the probability" or "the odds" of a binary outcome."""
    name, values = model.outcome, model.response.categories
    if not values:
        return f"of {counted_thing(model)} in one trial"
    words, label = worded(model, name, values[1]), model.label(name)
    if words and words.casefold() in ("yes", "true") and name in model.names.labels:
        # A file's label is often a question or a clause, which only quotation marks make a noun.
        return f"of “{label}”" if label[0].isupper() and " " in label else f"of {label}"
    if words:
        return f"that {model.label(name)} was {quoted(model, name, values[1])}"
    if name in model.names.labels and values == (0, 1):
        return f"of {_as_noun(label)}"
    if values[1] is True and name not in model.design.frame and re.search("[<>=]", name):
        return f"that {model.label(name)}"
    return f"that {model.label(name)} = {level(model, name, values[1])}"


def per_exposure(model: Model, set_names: Collection[str] = ()) -> str:
    if model.design.exposure is None or model.design.exposure in set_names:
        return ""
    label = model.label(model.design.exposure)
    unit = _TIME.fullmatch(label)
    return f" per {unit[1]}" if unit else f" per unit of {label}"


def category_name(scenario: Scenario, key: Any) -> str:
    """An outcome category, or the user's name for merged ones, as a heading shows it."""
    model, members = scenario.model, (scenario.target.categories or {})[key]
    if isinstance(key, str) and key not in members and " or " not in key:
        return key
    return series((level(model, model.outcome, member) for member in members), "or")


def _counts(low: int, high: int | None) -> str:
    if (low, high) == (1, None):
        return "any"
    if high is None:
        return f"{numbers.numeral(low)} or more"
    return "no" if high == 0 else f"exactly {low:,}" if low == high else f"{low:,} to {high:,}"


@dataclass(frozen=True)
class Quantity:
    """The names of a scenario's predictions. `set_names` are the variables that a display sets."""

    scenario: Scenario
    set_names: Collection[str] = ()

    @property
    def noun(self) -> str:
        """The shortest true name."""
        model = self.scenario.model
        if self.scenario.target.is_probability:
            return "probability"
        if model.family.kind == "count":
            return "rate" if per_exposure(model, self.set_names) else "expected count"
        return "geometric mean" if model.family.ratio == "geometric" else "mean"

    @property
    def short(self) -> str:
        return self._in_group(self.noun)

    def full(self, category: Any = None) -> str:
        return self._in_group(self.bare(category))

    def bare(self, category: Any = None) -> str:
        """The whole name, apart from the group of a multilevel model."""
        model, target = self.scenario.model, self.scenario.target
        label, thing = model.label(model.outcome), counted_thing(model)
        per = per_exposure(model, self.set_names)
        if target.categories is not None:
            if category is None and len(target.categories) > 1:
                return f"probability of each category of {label}"
            members = target.categories[
                next(iter(target.categories)) if category is None else category
            ]
            values = series((quoted(model, model.outcome, member) for member in members), "or")
            return f"probability that {label} was {values}"
        if target.counts is not None:
            return (
                f"probability of {_counts(*target.counts)} {thing}{per.replace('per', 'in one', 1)}"
            )
        if target.kind == "count part":
            hurdle = isinstance(model.family, Hurdle)
            among = "among those with any" if hurdle else "apart from structural zeros"
            return f"expected number of {thing}{per} {among}"
        if model.family.kind == "binary":
            return f"probability {event(model)}"
        if model.family.kind == "count":
            return f"expected number of {thing}{per}"
        return f"{self.noun}{' of' * (self.noun != 'mean')} {label}{per}"

    def _in_group(self, name: str) -> str:
        group = self.scenario.target.group
        if group is None:
            return name
        if isinstance(group, str):
            return f"population-averaged {name}"
        noun = group_noun(self.scenario.model)
        if group == 0:
            return f"{name} for the median {noun}"
        side = "above" if group > 0 else "below"
        return f"{name} for the {noun} {amount(abs(group))} {SD} {side} the median"
