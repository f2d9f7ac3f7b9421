"""The words for variables and their values: the user's, or else the data file's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from warnings import warn

import pandas as pd

from glmreport.data.labels.codebook import Codebook
from glmreport.design import native
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown

_MOST_CHECKED = 20
_DEGREE = re.compile(
    r"(?<=\w )\d|^\W*\d+(?![\d.:)])|agree|satisf|likely|\b(very|strongly|somewhat|slightly|quite|"
    r"extremely|not at all|little|a lot|never|rarely|sometimes|often|always|poor|fair|good|low|"
    r"high|less|more|worse|better|none|mild|moderate|severe)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Lookup(Mapping[str, Any]):
    """A mapping that works out only the entries that are asked for."""

    find: Callable[[str], Any]
    candidates: Iterable[str]

    def __getitem__(self, name: str) -> Any:
        if found := self.find(name):
            return found
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return filter(self.find, self.candidates)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True)
class Names:
    """`variables` are the model's own, of which no two may be called the same."""

    codebook: Codebook = field(default_factory=Codebook)
    own_labels: Mapping[str, str] = field(default_factory=dict)
    own_levels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    variables: tuple[str, ...] = ()

    @staticmethod
    def of(data: Any) -> "Names":
        return Names(Codebook(data))

    @property
    def source(self) -> Mapping[str, str]:
        """The name and checksum of the data file, where it is known."""
        return self.codebook.source

    @cached_property
    def labels(self) -> Mapping[str, str]:
        return _Lookup(self._label, dict.fromkeys([*self.codebook.columns, *self.own_labels]))

    @cached_property
    def levels(self) -> Mapping[str, Mapping[Any, str]]:
        return _Lookup(self._levels, dict.fromkeys([*self.codebook.columns, *self.own_levels]))

    def _label(self, name: str) -> str:
        if name in self.own_labels:
            return self.own_labels[name]
        label = self.codebook[name].label
        others = (other for other in self.variables if other not in (name, *self.own_labels))
        shared = label and any(self.codebook[other].label == label for other in others)
        return f"{label} ({name})" if shared else label

    def _levels(self, name: str) -> dict[Any, str]:
        own = self.own_levels.get(name, {})
        words = {**self.codebook[name].levels, **own}
        uses = Counter(words.values())
        return {
            code: text if uses[text] == 1 else f"{text} ({code})" for code, text in words.items()
        }

    def check_order(self, name: str, values: pd.Series) -> None:
        """Name the order that an outcome's codes are given, unless their words are a rating's."""
        if values.dtype != "category" or not self.codebook.order_is_assumed(name):
            return
        words = [str(self.levels.get(name, {}).get(code, code)) for code in values.cat.categories]
        if len(words) > 2 and sum(bool(_DEGREE.search(text)) for text in words) < 2:
            warn(
                f"The file does not say that {name!r} has an order, and the model assumes "
                f"{' < '.join(words)}. If these only name categories, use family='multinomial'. If "
                f"the order is right, write data[{name!r}] = data[{name!r}].astype(float).",
                GlmReportWarning,
                3,
            )

    def given(self, labels: Any, levels: Any, frame: pd.DataFrame, known: Iterable[Any]) -> "Names":
        """Add the user's words, refusing those that are evidently mistyped or out of date.

        Words for other variables are fine, so that several models can share one mapping.
        """
        labels, levels = labels or {}, levels or {}
        mappings = [labels, levels, *(levels.values() if isinstance(levels, Mapping) else ())]
        if not all(isinstance(each, Mapping) for each in mappings):
            raise SpecificationError(
                "labels maps variables to words, as in {'age': 'age in years'}, and levels maps "
                "them to words for their values, as in {'sex': {1: 'men', 2: 'women'}}."
            )
        for name in {*labels, *levels} - {*known, *frame.columns}:
            if get_close_matches(str(name).lower(), [str(c).lower() for c in frame], cutoff=0.8):
                raise unknown("variable to label named", name, frame.columns)
        for name in set(levels) & set(frame.columns):
            _check_codes(name, frame[name], levels[name])
        worded = {
            name: {**self.own_levels.get(name, {}), **{k: str(text) for k, text in words.items()}}
            for name, words in levels.items()
        }
        return replace(
            self,
            own_labels={**self.own_labels, **{name: str(text) for name, text in labels.items()}},
            own_levels={**self.own_levels, **worded},
            variables=tuple(frame.columns),
        )


def _check_codes(name: str, column: pd.Series, words: Mapping[Any, str]) -> None:
    distinct = column.unique()
    if len(distinct) > _MOST_CHECKED:
        return
    values = [native(value) for value in distinct]
    if not any(value in words for value in values):
        raise unknown(f"value of {name!r} to label:", next(iter(words), ""), values)
    texts = [words[value] for value in values if value in words]
    if len(set(texts)) < len(texts):
        raise SpecificationError(
            f"Two values of {name!r} have the same words in levels, so readers could not "
            "tell them apart. To merge them, recode the data."
        )
    if all(type(code) in (int, float, bool) for code in (*values, *words)) and len(values) > 1:
        shift = min(words) - min(values)
        if shift and {value + shift for value in values} == set(words):
            raise SpecificationError(
                f"levels has words for the codes {listing(sorted(words))} of {name!r}, but its "
                f"values are {listing(sorted(values))}. If it was recoded, give the new codes."
            )
