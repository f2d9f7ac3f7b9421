"""Johnson–Neyman regions: the values of a moderator at which a coefficient is significant.

They are sought on the model's own intervals, so they agree with the simple slopes under any `ci`.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.estimands.curves import marks_of
from glmreport.estimands.probing import Prober, alike, estimates_of
from glmreport.estimands.summary import method_of
from glmreport.estimands.support import values_in
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Axis, Setting
from glmreport.results.probing import Band, Probe, Region, Regions
from glmreport.spec import Spec

#: How far beyond the data a straight line is followed, in multiples of their range.
_BEYOND = np.geomspace(0.01, 1e4, 40)
_Curve = Callable[[Array], Estimates]


def regions_of(model: Model, spec: Spec) -> Regions:
    """Along the first variable in `by`."""
    variable = model.design.variable(name := spec.by[0])
    if variable.discrete:
        raise SpecificationError(
            f"Regions need a continuous moderator, and {name!r} has levels. Use simple_slopes()."
        )
    if name in (spec.at or ()):
        raise SpecificationError(f"All values of {name!r} are searched, so leave it out of at.")
    prober = Prober.of(model, spec)
    view, bands, estimates = prober.view, [], []
    groups = [{other: value} for other in view.by[1:] for value in view.values[other]]
    within = next((n for n in view.by[1:] if model.design.variables[n].discrete), None)
    # Quantiles resolve a curve where a skewed moderator has most of its rows.
    dense = np.quantile(variable.numbers, np.linspace(0, 1, 21), method="nearest")
    points = np.union1d(np.linspace(*variable.span, 101), dense)
    for probe in (probes := prober.probes(groups or [{}])):
        values = values_in(model.design, name, probe.group if within else {})
        assert values is not None
        curve, searched = _curve(prober, probe, name, points)
        share = partial(_shares, model, name, probe.group if within else {})
        regions = _regions(model, curve, searched, values, share, len(searched) > len(points))
        drawn = np.union1d(points, np.clip([own.low for own in regions], *variable.span))
        bands.append(Band(drawn, regions, (float(values.min()), float(values.max()))))
        estimates.append(curve(drawn))
    axis = Axis(name, marks_of(variable.numbers[: 0 if within else None]), variable.whole)
    found = Estimates.join(estimates), tuple(probes), prober.averaged
    return Regions(*prober.context, *found, axis, tuple(bands), within)


def _curve(prober: Prober, probe: Probe, name: str, points: Array) -> tuple[_Curve, Array]:
    """The coefficient along the moderator, and where to search it: for a line, past the data."""
    model, (low, high) = prober.view.model, points[[0, -1]]

    def exact(values: Array) -> Array:
        return prober.hypotheses(probe, [{name: value} for value in values])

    def line(values: Array) -> Array:
        return rows[0] + np.outer((values - low) / (high - low), rows[-1] - rows[0])

    if not alike(rows := exact(points), line(points)):
        return lambda values: estimates_of(model, exact(values)), points
    far = _BEYOND * (high - low)
    return lambda values: estimates_of(model, line(values)), np.r_[
        low - far[::-1], points, high + far
    ]


def _regions(
    model: Model,
    curve: _Curve,
    points: Array,
    values: Array,
    share: Callable[[list[float]], Array],
    endless: bool,
) -> tuple[Region, ...]:
    method, found = method_of(model), curve(points)
    # The p value of a finite number of draws wavers as it passes α.
    error = np.sqrt(2 * method.alpha / method.draws) if method.draws else 0
    doubtful = np.abs(found.p_value - method.alpha) < 2 * error
    first = 0
    steps: dict[float, int] = {}
    for sign in (-1, 1):
        clear = _clear(found, sign)
        for start, end in pairwise(np.flatnonzero(np.diff(clear)) + 1):
            if end - start <= 3 and doubtful[start:end].all():
                clear[start:end] = clear[start - 1]
        first += sign * int(clear[0])
        for place in np.flatnonzero(np.diff(clear)):
            bound = _bound(curve, sign, points[place : place + 2], values)
            steps[bound] = steps.get(bound, 0) + (-sign if clear[place] else sign)
    bounds = sorted(steps)
    ends = [-np.inf, *bounds, np.inf] if endless else [points[0], *bounds, points[-1]]
    signs = np.cumsum([first, *map(steps.get, bounds)])
    shares = share(bounds)
    rows = zip(pairwise(map(float, ends)), signs.tolist(), shares.tolist(), strict=True)
    return tuple(Region(*limits, sign, share) for limits, sign, share in rows)


def _shares(model: Model, name: str, group: Setting, bounds: list[float]) -> Array:
    """Of a group's rows, between each bound and the next."""
    totals = np.zeros(len(bounds) + 1)
    for design in (own.design for own in model.completed()):
        members = (design.frame[list(group)].astype(object) == list(group.values())).all(axis=1)
        weights = members.to_numpy() * (1.0 if design.weights is None else design.weights)
        totals += np.bincount(np.searchsorted(bounds, design.frame[name]), weights, len(totals))
    return totals / totals.sum()


def _clear(estimates: Estimates, sign: int) -> Array:
    """Where the interval lies wholly on one side of 0."""
    return estimates.conf_low > 0 if sign > 0 else estimates.conf_high < 0


def _bound(curve: _Curve, sign: int, ends: Array, values: Array) -> float:
    """Where significance changes. A round tries many points, which cost little more than one."""
    for last in [False] * 6 + [True]:
        # A jump can lie exactly at a value of the data, which must end up on its own side.
        low, high = ends
        near = values[(low < values) & (values < high)] if last else np.linspace(low, high, 17)
        points = np.union1d(ends, near)
        ends = points[np.argmax(np.diff(_clear(curve(points), sign))) :][:2]
    return float(ends.mean())
