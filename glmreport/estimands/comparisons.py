"""Which of a view's groups and categories stand for the rest, and the changes within them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.estimands.view import View
from glmreport.results.effects import MOST_DESCRIBED, Change, Changes
from glmreport.results.estimates import Estimates


@dataclass(frozen=True)
class Comparer:
    view: View
    #: Several results rest on one change, which is costly when it is averaged over the rows.
    _estimated: dict[tuple[int, Any, Any], Estimates] = field(default_factory=dict, init=False)

    @property
    def table(self) -> Array:
        return self.view.predictions.estimates.estimate

    @cached_property
    def spans(self) -> Array:
        """How much each (group, category) differs along the focal variable."""
        unordered = self.view.variable.discrete and len(self.view.points) > 2
        return np.ptp(self.table, axis=1) if unordered else self.table[:, -1] - self.table[:, 0]

    @cached_property
    def described(self) -> dict[int, tuple[int, ...]]:
        return {category: tuple(self._groups(category)) for category in self._categories()}

    def _categories(self) -> list[int]:
        """All of a few categories, or else those that differ most; the largest comes first."""
        mean = self.spans.mean(axis=0)
        order = np.argsort(-np.abs(mean), kind="stable").tolist()
        if len(order) == 2 == len(self.view.model.response.categories):  # each mirrors the other
            return [1]
        if len(order) <= MOST_DESCRIBED:
            return order
        return [order[0], next((c for c in order if mean[c] * mean[order[0]] < 0), order[1])]

    def _groups(self, category: int) -> list[int]:
        """A continuous variable's two ends, all of a few groups, or the two most unlike."""
        spans, by = self.spans[:, category], self.view.by
        if len(by) == 1 and not self.view.model.design.variables[by[0]].discrete:
            return sorted({0, len(spans) - 1})
        if len(spans) <= MOST_DESCRIBED:
            return list(range(len(spans)))
        if np.ptp(spans) > 1e-9 * np.abs(spans).max():
            return sorted({int(spans.argmin()), int(spans.argmax())})
        return [0, len(spans) - 1]

    def change(self, group: int, category: int, start: Any, end: Any) -> Change:
        if (key := (group, start, end)) not in self._estimated:
            self._estimated[key] = self.view.difference((group, start), (group, end))
        return Change(*key, self._estimated[key][category])

    def changes(self, category: int, start: Any, end: Any) -> Changes:
        each = tuple(self.change(group, category, start, end) for group in self.described[category])
        alike = bool(self.view.by) and self.negligible(np.ptp(self.spans[:, category]))
        return Changes(category, each, alike)

    def negligible(self, difference: float) -> bool:
        """Whether a difference is rounding error, as where the model forces it to be 0."""
        return bool(abs(difference) <= 1e-9 * np.abs(self.table).max())

    def furthest_apart(self, name: str, category: int) -> tuple[int, int]:
        """The highest and the lowest of the groups that differ from the first only in `name`."""
        view = self.view
        rest = {other: view.groups[0][other] for other in view.by if other != name}
        own = [k for k, group in enumerate(view.groups) if rest.items() <= group.items()]
        if view.model.design.variables[name].discrete:
            own.sort(key=lambda group: self.table[group, :, category].mean())
        return own[-1], own[0]

    def interacts(self, name: str) -> bool:
        pair = {self.view.focal, name}
        return any(pair <= set(column.variables) for column in self.view.model.design.columns)
