"""The labels that are still true of a frame's columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.labels.matching import matching_rows, values_of, within
from glmreport.data.labels.originals import Origin, Original, origins_of, readings_of

#: A column in which fewer rows than this differ from the file was corrected, and not recoded.
_CORRECTED = 0.1


@dataclass(frozen=True)
class Entry:
    """The words for one column, and for its codes."""

    label: str = ""
    levels: Mapping[Any, str] = field(default_factory=dict)


class Codebook:
    """Each column is compared with its file when its words are first wanted."""

    def __init__(self, data: Any = None) -> None:
        data = data if isinstance(data, pd.DataFrame) else pd.DataFrame()
        self._labels, self._levels, self._source = (
            dict(own) if isinstance(own := data.attrs.get(key), Mapping) else {}
            for key in ("labels", "levels", "source")
        )
        self._traced = origins_of(data)
        traced = (original for original, _ in self._traced.values())
        self._originals = list(dict.fromkeys([*traced, *readings_of(self._source)]))
        self._data = pd.DataFrame()
        if self._originals or self._labels or self._levels:
            self._data = pd.DataFrame(data).loc[:, ~data.columns.duplicated()]
            self._data.attrs = {}
        self._entries: dict[Any, Entry] = {}

    @property
    def source(self) -> Mapping[str, str]:
        """The name and checksum of the data file, if there is just one."""
        files = {each.source["sha256"]: each.source for each in self._originals}
        return (
            self._source
            if "sha256" in self._source
            else (files.popitem()[1] if len(files) == 1 else {})
        )

    @property
    def columns(self) -> list[Any]:
        return list(self._data.columns)

    def __getitem__(self, name: Any) -> Entry:
        if name not in self._entries:
            self._entries[name] = self._entry(name) if name in self._data else Entry()
        return self._entries[name]

    def _entry(self, name: Any) -> Entry:
        """Words that the user put in `attrs` stand. Those that the file put there are checked."""
        label, levels = self._labels.get(name, ""), self._levels.get(name, {})
        if (
            "sha256" in self._source and not self._originals
        ):  # as in a frame that another program pickled
            kind = self._data[name].dtype
            codes = list(kind.categories) if isinstance(kind, pd.CategoricalDtype) else None
            return Entry(label, levels if codes == sorted({*levels} & {*(codes or ())}) else {})
        found = self._from_files(name)
        if label in ("", *(each.labels.get(name) for each in self._originals)):
            label = found.label
        if levels in ({}, *(each.levels.get(name) for each in self._originals)):
            levels = found.levels
        return Entry(str(label), levels)

    @cached_property
    def _rows(self) -> dict[Original, Any]:
        found = {each: matching_rows(self._data, each.frame) for each in self._originals}
        return {each: rows for each, rows in found.items() if rows is not None}

    def _from_files(self, name: Any) -> Entry:
        now = values_of(self._data[name])
        compared, explained = np.zeros((2, len(now)), dtype=bool)
        entries, merged = [], set()
        # Stacked waves, or melted items, have several origins, each true of some of the rows.
        for original, column in self._origins(name):
            rows = self._rows[original]
            then = values_of(original.frame[column])[rows]
            known = (rows >= 0) & ~pd.isna(now) & ~pd.isna(then)
            same = known & (now == then)
            compared |= known
            if (same & ~explained).any():
                entries.append(_entry_in(original, column))
                gone = set(pd.unique(then[known & ~same])) - set(pd.unique(now))
                merged |= set(now[known & pd.Index(then).isin(gone & {*entries[-1].levels})])
            explained |= same
        if not compared.any():
            return self._without_rows(name, now)
        if explained.sum() < (1 - _CORRECTED) * compared.sum():
            return Entry()
        # Rows that could not be compared may be another item's, melted into the same column.
        if self._traced.get(name, (None, name))[1] != name and not (compared | pd.isna(now)).all():
            return Entry("", _agreed(entries, merged).levels)
        return _agreed(entries, merged)

    def _origins(self, name: Any) -> list[Origin]:
        """The columns of the files that this one may be: its namesakes, or ones now absent."""
        if namesakes := [(each, name) for each in self._rows if name in each.frame]:
            return namesakes
        home, was = self._traced.get(name, (None, ""))
        found = []
        for each, rows in self._rows.items():
            absent = [
                column for column in {**each.labels, **each.levels} if column not in self._data
            ]
            if each is home:
                alike = [c for c in absent if each.levels.get(c) == each.levels.get(was)]
                found += [(each, column) for column in dict.fromkeys([was, *alike])]
            elif self._data[name].nunique() > 1:
                now = values_of(self._data[name])[rows >= 0]
                copies = (c for c in absent if _equal(now, each.frame[c], rows[rows >= 0]))
                found += [(each, column) for column in copies]
        return found

    def _without_rows(self, name: Any, now: Any) -> Entry:
        """With no rows to compare, only a Categorical shows that its codes were not swapped."""
        traced = name in self._traced
        for each, column in (
            [self._traced[name]] if traced else [(o, name) for o in self._originals]
        ):
            if column in each.frame and within(now, values_of(each.frame[column])):
                entry = _entry_in(each, column)
                words = entry.levels if traced or now.dtype == object else {}
                return Entry(entry.label if column == name else "", words)
        return Entry()


def _entry_in(original: Original, column: str) -> Entry:
    return Entry(original.labels.get(column, ""), original.levels.get(column, {}))


def _equal(now: Any, column: pd.Series, rows: Any) -> bool:
    """Looks at a few rows first, since a wide file has thousands of columns to rule out."""
    return all(
        pd.Series(now[part]).equals(pd.Series(values_of(column.iloc[rows[part]])))
        for part in (slice(20), slice(None))
    )


def _agreed(entries: list[Entry], merged: set[Any]) -> Entry:
    """The words that no origin contradicts. A code that took in another has lost its meaning."""
    labels = {entry.label for entry in entries}
    words = {pair for entry in entries for pair in entry.levels.items()}
    levels = {} if len(dict(words)) < len(words) else dict(sorted(words))
    kept = {code: text for code, text in levels.items() if code not in merged}
    return Entry(labels.pop() if len(labels) == 1 else "", kept)
