"""Labelled files as they were read, so that a later frame can be compared with them.

pandas keeps `attrs` on the frame: they outlive a recoded column, and vanish in a merge. So a frame
is also traced to its file by its Categoricals, whose categories stay the very same object through
a filter, merge, melt or rename, and through no arithmetic or `map`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Original:
    frame: pd.DataFrame
    labels: Mapping[str, str]
    levels: Mapping[str, Mapping[Any, str]]
    source: Mapping[str, str]
    measures: Mapping[str, str]


Origin = tuple[Original, str]

_readings: dict[str, list[Original]] = {}  # by checksum; a file can be read with other options
_origins: dict[int, tuple[Origin, Any]] = {}  # by the id of the categories, which it keeps alive


def remember(frame: pd.DataFrame, measures: Mapping[str, str]) -> None:
    """Keep a frame that was just read, if it has labels."""
    labels, levels, source = (frame.attrs[key] for key in ("labels", "levels", "source"))
    if not labels and not levels:
        return
    # From version 3, pandas copies a column only when someone writes to it.
    kept = frame.copy(deep=pd.__version__.startswith("2."))
    kept.attrs = {}  # which pandas would copy at each step
    words = {name: dict(own) for name, own in levels.items()}
    earlier = _readings.setdefault(source["sha256"], [])
    alike = (o for o in earlier if (o.source, o.levels) == (source, words) and o.frame.equals(kept))
    if (original := next(alike, None)) is None:  # a notebook may read one file many times
        earlier.insert(0, original := Original(kept, dict(labels), words, dict(source), measures))
    for name, kind in kept.dtypes.items():
        if isinstance(kind, pd.CategoricalDtype):
            _origins[id(kind.categories)] = (original, name), kind


def origins_of(data: pd.DataFrame) -> dict[Any, Origin]:
    """For each Categorical that a file made, that file and the name that it had there."""
    kinds = {
        n: id(k.categories) for n, k in data.dtypes.items() if isinstance(k, pd.CategoricalDtype)
    }
    return {name: _origins[key][0] for name, key in kinds.items() if key in _origins}


def readings_of(source: Mapping[str, str]) -> list[Original]:
    return _readings.get(source.get("sha256", ""), [])


def every_reading() -> list[Original]:
    return [each for readings in _readings.values() for each in readings]
