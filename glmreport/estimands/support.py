"""Where, along the focal variable, each group has data."""

from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.matrix import straight
from glmreport.design.variables import Variable

_FEWEST_NEIGHBOURS = 20


def curve_span(design: Design, name: str, values: Array | None = None) -> tuple[float, float]:
    """How far to follow a curve along a variable, given its values in a group or else in all."""
    values = design.variables[name].numbers if values is None else values
    # Every row informs a straight term, but a spline's end rests on the rows that are near it.
    return dense_span(values, 1 / 3 if straight(design.columns, name) else 1 / 6)


def dense_span(values: Array, reach: float) -> tuple[float, float]:
    """The range of the values, without the few at either end that lie far from any others.

    Far is more than `reach` times the range that is left.

    >>> dense_span(np.array([*range(40), 500.0]), 1 / 3)
    (0.0, 39.0)
    >>> dense_span(np.array([*range(12), 500.0]), 1 / 3)
    (0.0, 11.0)
    """
    ordered = np.sort(np.asarray(values, dtype=float))
    spare = max(len(ordered) // 20, int(len(ordered) >= 10))
    inner = ordered[spare], ordered[-1 - spare]
    if inner[0] == inner[1]:  # the tails are all the variation that there is
        return float(ordered[0]), float(ordered[-1])
    return -_dense_end(-ordered[::-1], spare, reach), _dense_end(ordered, spare, reach)


def _dense_end(ordered: Array, spare: int, reach: float) -> float:
    """The highest value with neighbours close below it, and no wide gap between it and the rest."""
    count = len(ordered)
    neighbours = max(min(count // 50, 4), count // 1_000, 1)
    places = np.arange(count - 1 - spare, count)
    tail = ordered[places]
    widths = tail - ordered[min(spare, count // 100)]
    # On a short scale of whole numbers, even the next value is a large part of the range.
    least = 2 if (tail == tail.round()).all() and widths[0] >= 1 else 0
    near = tail - ordered[np.maximum(places - neighbours, 0)] <= np.maximum(widths * reach, least)
    joined = np.logical_and.accumulate(
        np.diff(tail, prepend=tail[0]) <= np.maximum(widths / 3, least)
    )
    return float(tail[near & joined].max(initial=tail[0]))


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
    return {
        start: places[0] if start == low else "shared min",
        middle: places[1],
        end: places[2] if end == high else "shared max",
    }


def supported(design: Design, variable: Variable, values: dict[Any, str]) -> dict[Any, str]:
    """Default values, drawn in from any that only a few far-out rows would support."""
    places = list(values.values())
    if variable.discrete or len(values) < 3:
        return values
    beyond = (variable.numbers <= min(values)).mean(), (variable.numbers >= max(values)).mean()
    if min(beyond) > 0.1:  # which spares sorting a large sample
        return values
    low, high = curve_span(design, variable.name)
    if all(low <= value <= high for value in values):
        return values
    if not any(places):  # a variable's few whole values
        return {value: "" for value in values if low <= value <= high}
    first, middle, last = values
    start, end = max(first, low), min(last, high)
    if not start < middle < end:
        return dict.fromkeys([low, (low + high) / 2, high], "")
    return {start: places[0] * (start == first), middle: places[1], end: places[2] * (end == last)}
