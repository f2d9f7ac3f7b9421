"""The labels that are still true of a frame's columns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd

from glmreport.data.labels.matching import matching_rows, stacks, values_of, within
from glmreport.data.labels.originals import Origin, Original, every_reading, origins_of, readings_of
from glmreport.data.labels.sums import items_of
from glmreport.errors import GlmReportWarning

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

    def order_is_assumed(self, name: Any) -> bool:
        """Whether this is a file's Categorical, which the file neither ranks nor calls nominal."""
        home, was = self._traced.get(name, (None, ""))
        return home is not None and home.measures.get(was) not in ("nominal", "ordinal")

    def items(
        self, name: Any, wanted: Callable[[str], bool]
    ) -> Iterator[tuple[pd.Series, Mapping[Any, str]]]:
        """The columns with a `wanted` label from which this one was computed."""
        if name not in self._data or (score := values_of(self._data[name])).dtype == object:
            return
        for each, matched in self._rows.items():
            used = (matched >= 0) & np.isfinite(score)
            now, rows = score[used], matched[used]
            if len(pd.unique(now)) < 3 or (
                name in each.frame and _equal(now, each.frame[name], rows)
            ):
                continue
            coded = [
                column
                for column, words in each.levels.items()
                if any(wanted(text) and not isinstance(code, str) for code, text in words.items())
            ]
            for column in items_of(now, each.frame[coded], rows):
                yield each.frame[column].iloc[rows], each.levels[column]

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
            levels = found.levels if self._source else self._uncontested(name, found.levels)
        return Entry(str(label), levels)

    def _uncontested(self, name: Any, levels: Mapping[Any, str]) -> Mapping[Any, str]:
        """Stacked files lose their attrs, and their Categoricals lead to the first file alone."""
        home, was = self._traced.get(name, (next(iter(self._originals), None), name))
        for other in every_reading():
            theirs = other.levels.get(was, {})
            agreed = {code: text for code, text in levels.items() if theirs.get(code, text) == text}
            if home and agreed != levels and stacks(self._data, home.frame, other.frame):
                pair = home, other
                files = " but ".join(f"{o.levels.get(was)} in {o.source['name']!r}" for o in pair)
                warn(f"{name!r} is coded {files}. Recode one before stacking.", GlmReportWarning, 2)
                levels = agreed
        return levels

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
        """The columns of the files that this one may be: its namesakes, or ones that it copies."""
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
            elif self._data[name][rows >= 0].nunique() > 1:
                known = (rows >= 0) & self._data[name].notna().to_numpy()
                now, rows = values_of(self._data[name])[known], rows[known]
                copies = [c for c in [*absent, *each.levels] if _equal(now, each.frame[c], rows)]
                # Of questions with the same answers in these rows, the nearest has fewest others.
                found += [(each, c) for c in sorted(copies, key=lambda c: each.frame[c].count())]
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
        np.array_equal(now[part], values_of(column.iloc[rows[part]]))
        for part in (slice(20), slice(None))
    )


def _agreed(entries: list[Entry], merged: set[Any]) -> Entry:
    """The words that no origin contradicts. A code that took in another has lost its meaning."""
    labels = {entry.label for entry in entries}
    words = {pair for entry in entries for pair in entry.levels.items()}
    levels = {} if len(dict(words)) < len(words) else dict(sorted(words))
    kept = {code: text for code, text in levels.items() if code not in merged}
    return Entry(labels.pop() if len(labels) == 1 else "", kept)
