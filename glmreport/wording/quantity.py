"""What a prediction is called, and how its numbers are printed."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmreport.apa import numbers
from glmreport.fitting.model import Model
from glmreport.inference.estimates import Estimates
from glmreport.quantities.scenario import Scenario
from glmreport.wording.english import series
from glmreport.wording.values import SD, amount, group_noun, level, quoted, worded

_TIME = re.compile(r"(\S*(?:year|month|week|day|hour|minute))s?", re.IGNORECASE)


def counted_thing(model: Model) -> str:
    """The outcome's label without a leading "number of"."""
    return re.sub(r"(?i)^(the )?(number|count|no\.) of ", "", model.label(model.outcome))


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
        return f"of {model.label(name)}"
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
        return numbers.counted(low, "or more", "or more")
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
            hurdle = model.family.name.startswith("hurdle")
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


@dataclass(frozen=True)
class Printer:
    """Prints estimates with one number of decimals. A `bounded` one has no leading zero."""

    decimals: int = 2
    bounded: bool = False
    confidence: float = 0.95
    #: Whether a value can be near 0 or 1 but not at it, as a predicted probability can.
    open_ended: bool = False
    #: The value that is tested. A limit that excludes it never rounds to it.
    null: float | None = None

    @staticmethod
    def for_predictions(scenario: Scenario, estimates: Estimates) -> "Printer":
        """Enough decimals for two digits of the largest value, and one of the smallest."""
        sizes, bounded = np.abs(np.ravel(estimates.estimate)), scenario.target.is_probability
        sizes = np.minimum(sizes, np.abs(1 - sizes)) if bounded else sizes
        errors = np.ravel(estimates.std_error)
        error = float(np.nanmax(errors))
        places = max(_places(max(sizes.max(), error), 2), _places(2 * error, 1))
        if scenario.target.scale.low == 0:
            places = max(places, numbers.decimals_for([*sizes, *2 * errors], most=places + 1))
        open_ended = bounded and scenario.model.family.link.name != "identity"
        return Printer(places, bounded, scenario.model.settings.level, open_ended)

    @staticmethod
    def for_contrasts(
        model: Model, estimates: Estimates, null: float = 0, bounded: bool = False, fewest: int = 2
    ) -> "Printer":
        """Enough decimals to show the smallest standard error, and the smallest ratio."""
        centre, error = np.ravel(estimates.estimate), np.ravel(estimates.std_error)
        # A ratio's standard error shrinks with the ratio, so that of its log is used.
        error = error / np.minimum(centre, 1) if null else error
        places = numbers.decimals_for(error[np.isfinite(error)])
        places = max(fewest, places, numbers.decimals_for(centre, most=4) if null else 2)
        return Printer(places, bounded, model.settings.level, null=null)

    @staticmethod
    def for_comparison(
        scenario: Scenario, estimates: Estimates, scale: str, fewest: int = 2
    ) -> "Printer":
        bounded = scenario.target.is_probability and scale == "difference"
        return Printer.for_contrasts(
            scenario.model, estimates, int(scale == "ratio"), bounded, fewest
        )

    @property
    def heading(self) -> str:
        return f"{numbers.level(self.confidence)} CI"

    def number(self, value: float) -> str:
        return numbers.number(float(value), self.decimals, self.bounded)

    def estimate(self, value: float) -> str:
        least = 10.0**-self.decimals
        if self.open_ended and 0 <= value < least / 2:
            return f"< {self.number(least)}"
        if self.open_ended and 1 - least / 2 <= value <= 1:
            return f"> {self.number(1 - least)}"
        return self.number(value)

    def interval(self, estimates: Estimates) -> str:
        if math.isnan(estimates.conf_low):
            return ""
        limits = estimates.conf_low, estimates.conf_high
        clear = self.null is not None and not limits[0] <= self.null <= limits[1]
        anchors = [self.null] if clear and self.null is not None else []
        places = (numbers.decimals_for([end], anchors, most=self.decimals + 3) for end in limits)
        low, high = (
            numbers.number(float(end), max(self.decimals, own), self.bounded)
            for end, own in zip(limits, places, strict=True)
        )
        return f"[{low}, {high}]"

    def cell(self, estimates: Estimates) -> str:
        return f"{self.estimate(estimates.estimate)} {self.interval(estimates)}".rstrip()

    def stated(self, estimates: Estimates) -> str:
        """With the level, as at its first use in a paragraph."""
        return f"{self.estimate(estimates.estimate)}, {self.heading} {self.interval(estimates)}"


def p_text(model: Model, p: float, unadjusted: float | None = None) -> str:
    """A *p* value. Where no draw lay beyond the null, the number of draws only bounds it."""
    bound = (unadjusted or p) <= 2 / len(model.inference.points)
    if model.inference.method != "delta" and bound and 0.001 <= p < 0.999:
        return f"< {numbers.number(math.ceil(1_000 * p) / 1_000, 3, bounded=True)}"
    return numbers.p_value(float(p), model.settings.alpha)


def _places(value: float, digits: int) -> int:
    """The decimals, two at least, that show so many significant digits of a value."""
    if not 0 < value < math.inf:
        return 2
    return min(max(2, digits - 1 - math.floor(math.log10(value) + 1e-9)), 12)
