"""Which quantity a prediction is: a mean, the probability of some outcomes, in which group."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.grids import listed
from glmreport.estimators.multilevel import Multilevel
from glmreport.families.family import Family
from glmreport.families.links import LOG, LOGIT
from glmreport.families.two_part import TwoPart
from glmreport.model import Model
from glmreport.uncertainty.estimates import Scale

MOST_COUNT = 1_000
PROBABILITY = Scale(0, 1, LOGIT)
POSITIVE = Scale(0, np.inf, LOG)
Function = Callable[[list[Array]], list[Array]]


@dataclass(frozen=True)
class Target:
    """`function` maps a family's indices to one array, or to one for each of `categories`.

    `kind` is "mean", "count part", "counts" (from `counts[0]` to `counts[1]`, which is None for no
    end) or "categories". Each category's key maps to the outcome's values that it merges.
    `group` is "population", a number of SDs from the median group, or None for a single level.
    """

    kind: str
    function: Function
    scale: Scale
    categories: Mapping[Any, tuple[Any, ...]] | None = None
    counts: tuple[int, int | None] | None = None
    group: str | float | None = None

    @property
    def is_probability(self) -> bool:
        return self.scale.high == 1


def target_for(model: Model, outcome: Any = None, group: Any = None) -> Target:
    family, place = model.family, _group(model, group)
    if not isinstance(family, Multilevel) or place == "population":
        kind, function, scale, details = _quantity(model, family, outcome)
        return Target(kind, function, scale, group=place, **details)
    kind, inner, scale, details = _quantity(model, family.conditional, outcome)
    return Target(
        kind, lambda etas: inner(family.in_group(etas, place)), scale, group=place, **details
    )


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


def _quantity(model: Model, family: Family, outcome: Any) -> tuple[str, Function, Scale, dict]:
    if family.kind in ("ordinal", "nominal"):
        return _categories(model, outcome)
    if outcome is None or (isinstance(outcome, str) and outcome == "mean"):
        return "mean", family.means, _mean_scale(family), {}
    if family.kind != "count":
        raise SpecificationError(
            f"outcome picks counts or categories, which a {family.name} model does not have."
        )
    if isinstance(outcome, str) and outcome == "count":
        if not isinstance(family, TwoPart):
            raise SpecificationError("Only zero-inflated and hurdle models have a count part.")
        return "count part", lambda etas: [family.count_mean(etas)], POSITIVE, {}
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

    return "counts", probability, PROBABILITY, {"counts": (low, high)}


def _mean_scale(family: Family) -> Scale:
    if family.kind == "binary":
        return Scale(0, 1, family.link)
    return Scale() if family.name == "linear" and family.ratio is None else POSITIVE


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


def _categories(model: Model, outcome: Any) -> tuple[str, Function, Scale, dict]:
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
        means = model.family.means(etas)
        return [sum((means[k] for k in rest), means[first]) for first, *rest in places]

    merged = {key: tuple(values[k] for k in own) for key, own in zip(chosen, places, strict=True)}
    return "categories", probabilities, PROBABILITY, {"categories": merged}
