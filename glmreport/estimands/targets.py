"""Which quantity a prediction is: a mean, the probability of some outcomes, in which group."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from numbers import Integral, Real
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError, unknown
from glmreport.families.family import Family
from glmreport.families.links import POSITIVE, PROBABILITY, Scale
from glmreport.model import Model
from glmreport.results.predictions import Quantity
from glmreport.spec import listed

MOST_COUNT = 1_000
Function = Callable[[list[Array]], list[Array]]


@dataclass(frozen=True)
class Target:
    """`function` maps a family's indices to one array, or to one for each category."""

    function: Function
    scale: Scale
    quantity: Quantity
    #: Gives a function that is quicker, and right to a few digits, at such parameter vectors.
    rough: Callable[[Array], Function] | None = None
    #: A function for each output alone, where that is quicker.
    each: tuple[Function, ...] = ()
    #: Whether it is a geometric mean, which is averaged over rows on the log scale.
    geometric: bool = False
    #: Whether what is averaged is linear in the parameters.
    linear: bool = False

    @cached_property
    def averaged(self) -> "Target":
        """What is averaged over rows: itself, or the natural log of a geometric mean."""

        def function(etas: list[Array]) -> list[Array]:
            return list(map(np.log, self.function(etas)))

        return (
            Target(function, Scale(), self.quantity, linear=self.linear) if self.geometric else self
        )


def target_for(model: Model, outcome: Any = None, group: Any = None) -> Target:
    family, place = model.family, _group(model, group)
    if not isinstance(place, float):
        target = _target(model, family, outcome)
        if place:
            target = replace(
                target, rough=lambda at: _target(model, family.rough(at), outcome).function
            )
    else:
        inner = _target(model, family.in_one_group, outcome)
        target = replace(
            inner, function=lambda etas: inner.function(family.in_group(etas, place)), each=()
        )
    low, high = target.scale.low, target.scale.high
    quantity = replace(target.quantity, low=low, high=high, group=place)
    own = family.in_one_group
    linear = own.quadratic and place in (None, "population", 0)
    return replace(target, quantity=quantity, geometric=bool(own.log_base), linear=linear)


def _group(model: Model, group: Any) -> str | float | None:
    if model.fitted.grouping is None:
        if group is not None:
            raise SpecificationError("group is for multilevel models; use at= or by= for groups.")
        return None
    if isinstance(group, Real) and np.isfinite(float(group)):
        return float(group)
    if group not in (None, "population", "median"):
        raise unknown("group", group, ["population", "median", "a number of SDs"])
    return 0.0 if group == "median" else "population"


def _target(model: Model, family: Family, outcome: Any) -> Target:
    if family.outcome.categorical:
        return _categories(model, family, outcome)
    if outcome is None or (isinstance(outcome, str) and outcome == "mean"):
        return Target(family.means, family.mean_scale, Quantity())
    if not family.outcome.counts:
        raise SpecificationError(
            f"outcome picks counts or categories, which a {family.name} model does not have."
        )
    if isinstance(outcome, str) and outcome == "count":
        if not family.facts.count_part:
            raise SpecificationError("Only zero-inflated and hurdle models have a count part.")
        return Target(lambda etas: [family.count_mean(etas)], POSITIVE, Quantity("count part"))
    if family.dispersed:
        raise SpecificationError(
            "A quasi-likelihood model states only a mean and a variance, so it gives no "
            "probability of a count. Use family='negative-binomial'."
        )
    low, high = _counts(outcome)

    def probability(etas: list[Array]) -> list[Array]:
        counts = range(low) if high is None else range(low, high + 1)
        total = sum(family.probability(count, etas) for count in counts)
        return [np.clip(1 - total if high is None else total, 0, 1)]

    return Target(probability, PROBABILITY, Quantity("counts", counts=(low, high)))


def _counts(outcome: Any) -> tuple[int, int | None]:
    ends: Any = (outcome, outcome)
    if isinstance(outcome, str):
        found = re.fullmatch(r"(\d+) *(?:(\+)|[-–] *(\d+))?", "1+" if outcome == "any" else outcome)
        ends = (int(found[1]), None if found[2] else int(found[3] or found[1])) if found else ends
    elif isinstance(outcome, range) and outcome.step == 1:
        ends = outcome.start, outcome.stop - 1
    low, high = ends
    last = low if high is None else high
    whole = isinstance(low, Integral) and isinstance(last, Integral)
    if not whole or not int(high is None) <= low <= last <= MOST_COUNT:
        raise SpecificationError(
            "For a count model, outcome is 'mean', 'any', 'count' (the count part), a count such "
            f"as 0, or a range such as '5+' or '1-3' (up to {MOST_COUNT:,}), not {outcome!r}."
        )
    return int(low), None if high is None else int(last)


def _categories(model: Model, family: Family, outcome: Any) -> Target:
    values = model.response.categories
    if outcome is None:
        chosen = {value: [value] for value in values}
    elif isinstance(outcome, Mapping):
        chosen = {key: listed(members) for key, members in outcome.items()}
    else:
        members = listed(outcome)
        chosen = {members[0] if len(members) == 1 else " or ".join(map(str, members)): members}
    for value in (value for members in chosen.values() for value in members):
        if value not in values:
            raise unknown(f"category of {model.outcome!r} called", value, values)
    places = [sorted({values.index(value) for value in members}) for members in chosen.values()]
    if not places or not all(0 < len(members) < len(values) for members in places):
        raise SpecificationError(f"outcome must name some, but not all, of {model.outcome!r}.")

    def probabilities(etas: list[Array]) -> list[Array]:
        means = family.means(etas)
        return [sum((means[k] for k in rest), means[first]) for first, *rest in places]

    def alone(members: list[int], etas: list[Array]) -> list[Array]:
        needed = (family.for_category(etas, place) for place in members)
        return [reduce(np.add, (family.means(own)[place] for own, place in needed))]

    each = tuple(partial(alone, members) for members in places)
    merged = {key: tuple(values[k] for k in own) for key, own in zip(chosen, places, strict=True)}
    return Target(probabilities, PROBABILITY, Quantity("categories", categories=merged), each=each)
