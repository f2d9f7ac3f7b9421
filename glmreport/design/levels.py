"""The order of levels that are amounts or a scale's steps, and the form of those that are dates."""

import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

_NUMBER = r"\d{1,3}(?:[,'’ \u00a0\u202f]\d{3})+(?!\d)|[1-9]\d{0,2}(?:\.000)+|\d*\.\d+|\d+(?:,\d+)?"
_AMOUNT = re.compile(rf"(?P<sign>(?<!\w)[-−])?[$€£¥]?(?P<digits>{_NUMBER})")
_BELOW = re.compile(
    r"[<≤]=?|\b(under|below|before|up to|at most|(less|fewer|younger|lower)( than)?)\b", re.I
)
_ABOVE = re.compile(r">(?!=)|\b(over|above|after|(more|greater|older|higher) than)\b", re.I)
_FILLER = re.compile(r"[≥=\[(~]|>=|\b(at least|from|between|about|aged?s?)\b", re.I)
_NOTHING = re.compile(r"(none|never|no|not|zero|nil)\b(?! (answer|response|applicable|sure))", re.I)
# Times are in days, weights in kilograms and volumes in litres.
_UNITS = {"k": 1e3, "thousand": 1e3, "million": 1e6, "minute": 1 / 1_440, "min": 1 / 1_440}
_UNITS |= {"hour": 1 / 24, "hr": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "year": 365}
_UNITS |= {"kg": 1, "g": 1e-3, "mg": 1e-6, "mcg": 1e-9, "μg": 1e-9, "l": 1, "ml": 1e-3}
_UNIT = re.compile(rf"\s*\+?\s*({'|'.join(_UNITS)})s?\b", re.I)

#: Each step is a pattern for a level's letters.
_SCALES = (
    "mon(day)? tue(s|sday)? wed(nesday)? thu(rs?|rsday)? fri(day)? sat(urday)? sun(day)?",
    "jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? "
    "nov(ember)? dec(ember)?",
    "spring summer autumn|fall winter",
    "morning noon|midday afternoon evening night",
    "control|placebo none?|no verylow low|lower|small|mild|light|short|young|early "
    "med(ium)?|mid(dle)?|moderate|intermediate|average|normal "
    "high|higher|upper|large|severe|heavy|long|old|late veryhigh",
    "stronglydisagree disagree (somewhat|slightly)disagree neutral|neither.* "
    "(somewhat|slightly)agree agree stronglyagree",
    "never rarely|seldom occasionally sometimes often|frequently usually always",
    "very(poor|bad) poor|bad fair good verygood excellent",
)


def in_order_of_scale(levels: Sequence[Any], said: Mapping[Any, str]) -> list[Any]:
    """Alphabetical levels in the order in which they are read, if they are a familiar scale's.

    >>> in_order_of_scale(["High risk", "Low risk", "M"], {"M": "Medium risk"})
    ['Low risk', 'M', 'High risk']
    """
    is_text = all(isinstance(level, str) for level in levels)
    if len(levels) < 3 or not is_text or list(levels) != sorted(levels):
        return list(levels)
    words = [re.findall("[a-z]+", said.get(level, level).casefold()) for level in levels]
    shared = set.intersection(*map(set, words))
    stems = ["".join(word for word in own if word not in shared) for own in words]
    for scale in _SCALES:
        steps = scale.split()
        found = [k for step in steps for k, stem in enumerate(stems) if re.fullmatch(step, stem)]
        if len(found) == len(levels):
            return [levels[k] for k in found]
    return list(levels)


def in_numeric_order(values: pd.Series) -> pd.Series:
    """A categorical of text, with "5-9" before "10-14", unless its order is the user's own."""
    levels = values.cat.categories
    if values.cat.ordered or not levels.is_monotonic_increasing:
        return values
    amounts = [_amounts(level) for level in levels]
    if sum(map(bool, amounts)) < 2:
        return values
    # A unit that some levels leave unsaid is the same for all: "18-24", "65 years or more".
    times = {unit for own in amounts for _, unit in own if unit and unit < 1e3}
    keys = [_key(*pair, len(times) > 1) for pair in zip(levels, amounts, strict=True)]
    order = sorted(range(len(levels)), key=keys.__getitem__)
    return values.cat.reorder_categories(levels[order])


def _amounts(level: str) -> list[tuple[float, float | None]]:
    """Each number in a level, with the size of the unit that follows it."""
    found = []
    for match in _AMOUNT.finditer(level):
        digits = match["digits"]
        grouped = re.fullmatch(r"[1-9]\d*(\.000)+|[1-9]\d*([^\d.]\d{3})+|\d+(\D\d+){2,}", digits)
        number = float(re.sub(r"\D", "" if grouped else ".", digits))
        unit = _UNIT.match(level, match.end())
        found.append((-number if match["sign"] else number, unit and _UNITS[unit[1].casefold()]))
    return found


def _key(level: str, amounts: list[tuple[float, float | None]], timed: bool) -> tuple[Any, ...]:
    if not (first := _AMOUNT.search(level)):
        return ("", -np.inf) if _NOTHING.match(level) else (level, -np.inf)
    (number, unit), *others = amounts
    if unit is None and others and others[0][0] >= number:  # "6-12 months"
        unit = others[0][1]
    size = number * (unit if unit and (timed or unit >= 1e3) else 1)
    side = -1 if _BELOW.search(level[: first.start()]) else int(bool(_ABOVE.search(level)))
    side = -1 if not others and _BELOW.search(level) else side
    stem = _FILLER.sub("", _ABOVE.sub("", _BELOW.sub("", level[: first.start()])))
    return stem.strip(), size, side, [number for number, _ in others]


def as_dates(levels: pd.Index) -> pd.Index:
    """Timestamps that have no time of day as dates, which is how they should print."""
    if isinstance(levels, pd.DatetimeIndex) and levels.is_normalized:
        return pd.Index(levels.date, dtype=object, name=levels.name)
    return levels


def is_date(value: Any) -> bool:
    return isinstance(value, datetime.date | np.datetime64)


def comparable(level: Any) -> Any:
    """A level in a form that equals the same level however a date is held."""
    if not is_date(level):
        return level
    stamp = pd.Timestamp(level)
    return stamp.date() if stamp == stamp.normalize() else stamp
