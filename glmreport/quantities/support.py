"""Where, along the focal variable, each group has data."""

from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design

_FEWEST_NEIGHBOURS = 20


def values_in(design: Design, focal: str, group: dict[str, Any]) -> Array | None:
    """A group's values of `focal`, or None if too few rows lie near it to tell.

    For a continuous variable, a row belongs to the group if it is within half an SD of its value.
    """
    members, exact = np.ones(len(design.frame), dtype=bool), True
    for name, value in group.items():
        variable = design.variables[name]
        if variable.discrete:
            members &= (variable.values == value).to_numpy()
        else:
            members &= np.abs(variable.numbers - value) <= variable.sd / 2
            exact = False
    if not exact and members.sum() < _FEWEST_NEIGHBOURS:
        return None
    return design.frame[focal].to_numpy()[members]


def unobserved(design: Design, focal: str, group: dict[str, Any], points: list[Any]) -> Array:
    """Which points a group has no rows at (for levels) or on both sides of (for numbers)."""
    own = values_in(design, focal, group) if group else None
    if own is None:
        return np.zeros(len(points), dtype=bool)
    if design.variables[focal].discrete or not len(own):
        return np.array([not (own == point).any() for point in points])
    return (np.array(points) < own.min()) | (np.array(points) > own.max())


def within_all(design: Design, focal: str, groups: list[Any], values: dict) -> dict[Any, str]:
    """Draw a default low and high in to the range that all groups share, if most of it is left."""
    places = list(values.values())
    if not all(places):  # levels, or a variable's few whole values
        return values
    ranges = [own for g in groups if (own := values_in(design, focal, g)) is not None and len(own)]
    low, middle, high = values
    start = max([low, *(float(own.min()) for own in ranges)])
    end = min([high, *(float(own.max()) for own in ranges)])
    if not start < middle < end or end - start < (high - low) / 2:
        return values
    return {start: places[0] * (start == low), middle: places[1], end: places[2] * (end == high)}
