"""The user's words for variables and their values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import pandas as pd

from glmreport.design import native
from glmreport.errors import SpecificationError, unknown


@dataclass(frozen=True)
class Names:
    """`source` is the name and checksum of the data file, where it is known."""

    labels: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    source: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(data: Any) -> "Names":
        """What `read_data` found in a file."""
        attrs = getattr(data, "attrs", {})
        found = Names(source=dict(attrs.get("source", {})))
        return found.updated(attrs.get("labels"), attrs.get("levels"))

    def updated(self, labels: Any, levels: Any) -> "Names":
        labels, levels = labels or {}, levels or {}
        nested = isinstance(levels, Mapping) and all(
            isinstance(v, Mapping) for v in levels.values()
        )
        if not isinstance(labels, Mapping) or not nested:
            raise SpecificationError(
                "labels maps variables to words, as in {'age': 'age in years'}, and levels maps "
                "them to words for their values, as in {'sex': {1: 'men', 2: 'women'}}."
            )
        worded = {
            name: {**self.levels.get(name, {}), **{k: str(text) for k, text in words.items()}}
            for name, words in levels.items()
        }
        named = {name: str(text) for name, text in labels.items()}
        return Names({**self.labels, **named}, {**self.levels, **worded}, self.source)

    def given(self, labels: Any, levels: Any, frame: pd.DataFrame, known: Iterable[Any]) -> "Names":
        """Add the user's words, refusing those that are evidently mistyped.

        Words for other variables are fine, so that several models can share one mapping.
        """
        names, columns = self.updated(labels, levels), {*known, *frame.columns}
        for name in {*(labels or {}), *(levels or {})} - columns:
            if get_close_matches(str(name).lower(), [str(c).lower() for c in frame], cutoff=0.8):
                raise unknown("variable to label named", name, frame.columns)
        for name in set(levels or {}) & set(frame.columns):
            values = [native(value) for value in frame[name].unique()]
            if len(values) <= 20 and not any(value in levels[name] for value in values):
                raise unknown(f"value of {name!r} to label:", next(iter(levels[name]), ""), values)
            words = [names.levels[name][value] for value in values if value in names.levels[name]]
            if len(set(words)) < len(words):
                raise SpecificationError(
                    f"Two values of {name!r} have the same words in levels, so readers could not "
                    "tell them apart. To merge them, recode the data."
                )
        return names
