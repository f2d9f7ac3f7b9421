"""Where a design jumps as one variable moves, as it does at I(x >= 50)."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array, native
from glmreport.design.matrix import Factor, with_derived
from glmreport.design.rules import Bins, Rule
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError

_MOST_VALUES = 2_000
_STRETCHES, _SPLITS = 64, 16


@dataclass(frozen=True)
class Terms:
    """The factors that a numeric variable enters."""

    name: str
    factors: Sequence[Factor]

    @property
    def may_jump(self) -> "Terms":
        """Without the variable itself and splines, which are known to be continuous."""
        own = [
            f
            for f in self.factors
            if f.width == 1 and (not f.expression.bare or any(isinstance(r, Bins) for r in f.rules))
        ]
        return Terms(self.name, own)

    def at(self, frame: pd.DataFrame, values: Array) -> Array:
        """Each factor's value, or its level's number, as (factors, rows)."""
        rules = dict.fromkeys(rule for factor in self.factors for rule in factor.rules)
        frame = frame.copy(deep=False)
        frame[self.name] = values
        frame = with_derived(frame, rules, {self.name})
        return np.array([_numbers(factor, frame) for factor in self.factors])

    def changes(self, frame: pd.DataFrame, low: Array, high: Array) -> Array:
        """The size of each factor's change over each half of a narrow interval."""
        ends = [self.at(frame, values) for values in (low, (low + high) / 2, high)]
        return np.abs(np.diff(ends, axis=0))

    def jumps(self, frame: pd.DataFrame, low: Array, high: Array) -> Array:
        """Which rows jump in a narrow interval. A smooth term changes alike in its two halves."""
        first, second = self.changes(frame, low, high)
        return ~(np.abs(first - second) <= 0.5 * (first + second)).all(axis=0)


def _numbers(factor: Factor, frame: pd.DataFrame) -> Array:
    values = factor.expression(frame)
    if factor.levels is None:
        return np.asarray(values, dtype=float).ravel()
    codes, seen = pd.factorize(values, use_na_sentinel=False)
    places = {level: place for place, level in enumerate(factor.levels)}
    return np.array([places.get(level, -1) for level in seen.tolist()], dtype=float)[codes]


def steps_of(variable: Variable, terms: Terms, frame: pd.DataFrame) -> tuple[Any, ...]:
    """The median value on each step, if the variable enters the design through steps alone."""
    if not terms.factors or len(terms.may_jump.factors) < len(terms.factors):
        return ()
    rows = frame.iloc[:: len(frame) // _MOST_VALUES + 1]
    width = 1e-6 * variable.sd
    spread = np.linspace(variable.span[0], variable.span[1] - width, len(rows))
    with suppress(SpecificationError):  # as from k & 1, which has no value between whole numbers
        if (terms.changes(rows, spread, spread + width) > 0).all(axis=0).any():
            return ()
    values = variable.values.to_numpy()
    middle = frame.iloc[[int(np.abs(variable.numbers - variable.mean).argmin())]]
    ranked = np.sort(values)[
        np.linspace(0, len(values) - 1, min(len(values), _MOST_VALUES)).round().astype(int)
    ]
    heights = terms.at(middle.iloc[np.zeros(len(ranked), dtype=int)].reset_index(drop=True), ranked)
    # Steps of one height, as on both sides of a middle bin, are one level; the first stands for it.
    starts = np.flatnonzero(np.append(True, np.diff(heights).any(axis=0)))
    ends = np.append(starts[1:], len(ranked))
    first = np.sort(np.unique(heights[:, starts], axis=1, return_index=True)[1])
    found = ranked[(starts + ends - 1)[first] // 2] if len(first) > 1 else ranked[[0, -1]]
    return tuple(found.tolist())


def jumps_of(variable: Variable, terms: Terms, frame: pd.DataFrame) -> tuple[float, ...]:
    """Where the design jumps along a variable; of jumps that are very close, only one is found."""
    if not (terms := terms.may_jump).factors:
        return ()
    edges = np.linspace(*variable.span, _STRETCHES + 1)
    low, high, each = edges[:-1], edges[1:], np.arange(_STRETCHES)
    # Each stretch has its own row of the other variables, in case a jump is for some rows only.
    places = np.linspace(0, len(frame) - 1, _STRETCHES).astype(int)
    rows, sizes = frame.iloc[places.repeat(_SPLITS + 1)].reset_index(drop=True), []
    # As the stretch with the largest change narrows, a jump keeps its size and a slope does not.
    for _ in range(6):
        points = np.linspace(low, high, _SPLITS + 1).T
        heights = terms.at(rows, points.ravel()).reshape(-1, *points.shape)
        changes = np.nan_to_num(np.abs(np.diff(heights)).sum(axis=0))
        largest = changes.argmax(axis=1)
        low, high = points[each, largest], points[each, largest + 1]
        sizes.append(changes[each, largest])
    found = (sizes[-1] > 0.9 * sizes[-2]) & (sizes[-1] > 1e-6 * sizes[0])
    return tuple(((low + high) / 2)[found].tolist())


def jump_advice(rule: Rule | None, variables: Mapping[str, Variable], frame: pd.DataFrame) -> str:
    """For a threshold, the call that gives its effect from values just to each side of it."""
    if not isinstance(rule, Bins) or any(source not in variables for source in rule.sources):
        return ""
    places = 5 - int(np.floor(np.log10(variables[rule.source].sd)))
    cut, step = round(float(rule.cuts[0]), places + 3), 10.0**-places
    ends = (cut - step, cut) if cut >= rule.cuts[0] else (cut, cut + step)
    values = ", ".join(f"{end:.15g}" for end in np.round(ends, places + 3))
    met = {own.name: frame[own.name][own(frame)].sort_values() for own in rule.where}
    at = {other: native(own.iloc[len(own) // 2]) for other, own in met.items()}
    setting = f", at={at}" if at else ""
    return f" For its jump, use contrasts(model, {rule.source!r}, [{values}]{setting})."
