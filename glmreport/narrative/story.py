"""Which of a view's groups and categories the prose follows, and how it prints them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glmreport.estimands.view import Setting, View
from glmreport.narrative.paragraph import Paragraph
from glmreport.styles.wording.notes import quantity_of
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.values import among, level, who
from glmreport.typeset.english import series
from glmreport.typeset.numbers import counted
from glmreport.uncertainty.estimates import Estimates

_MOST_FOLLOWED = 3
NOTICEABLE = 1.1  # a peak in a slope or a gap is worth a mention at this multiple of both ends
SIGN = " (the former minus the latter)"


@dataclass(frozen=True)
class Story:
    view: View
    #: Several sentences rest on one change, which is costly when it is averaged over the rows.
    _estimated: dict[tuple[int, Any, Any], Estimates] = field(default_factory=dict, init=False)

    @cached_property
    def printer(self) -> Printer:
        return Printer.for_predictions(self.view.scenario, self.view.table)

    @cached_property
    def changes(self) -> Any:
        """How much each (group, category) differs along the focal variable."""
        values = self.view.table.estimate
        unordered = self.view.variable.discrete and len(self.view.points) > 2
        return np.ptp(values, axis=1) if unordered else values[:, -1] - values[:, 0]

    @cached_property
    def categories(self) -> list[int]:
        """All of a few categories, or else those that differ most; the largest comes first."""
        mean = self.changes.mean(axis=0)
        order = np.argsort(-np.abs(mean), kind="stable").tolist()
        if len(order) == 2 == len(self.view.model.response.categories):  # each mirrors the other
            return [1]
        if len(order) <= _MOST_FOLLOWED:
            return order
        return [order[0], next((c for c in order if mean[c] * mean[order[0]] < 0), order[1])]

    def groups(self, category: int) -> list[int]:
        """A continuous variable's two ends, all of a few groups, or the two most unlike."""
        changes = self.changes[:, category]
        by = [self.view.model.design.variables[name] for name in self.view.by]
        if len(by) == 1 and not by[0].discrete:
            return sorted({0, len(changes) - 1})
        if len(changes) <= _MOST_FOLLOWED:
            return list(range(len(changes)))
        ends = {int(changes.argmin()), int(changes.argmax())}
        return (
            sorted(ends)
            if np.ptp(changes) > 1e-9 * np.abs(changes).max()
            else [0, len(changes) - 1]
        )

    def name(self, category: int) -> str:
        return quantity_of(self.view).full(self.view.categories[category])

    def short_name(self, category: int) -> str:
        several = len(self.view.categories) > 1
        return self.name(category) if several else quantity_of(self.view).short

    def who(self, group: int) -> str:
        return who(self.view.model, self.view.groups[group]) if self.view.by else ""

    def whose(self, group: int) -> str:
        """Such as "for men". Levels take "for" themselves, so their groups take "among"."""
        rows = self.who(group)
        return rows and (among(rows) if self.view.variable.discrete else f"for {rows}")

    def opening(self, group: int) -> str:
        return f"{self.whose(group)}, " if self.view.by else ""

    def value(self, point: Any) -> str:
        return level(self.view.model, self.view.focal, point)

    def at(self, group: int, point: Any) -> Setting:
        return self.view.groups[group] | {self.view.focal: point}

    def change(self, group: int, category: int, start: Any, end: Any) -> Estimates:
        if (key := (group, start, end)) not in self._estimated:
            self._estimated[key] = self.view.difference(self.at(group, start), self.at(group, end))
        return self._estimated[key][category]

    def difference_printer(self, *estimates: Estimates) -> Printer:
        joined = Estimates.join(list(estimates), np.array)
        return Printer.for_comparison(
            self.view.scenario, joined, "difference", self.printer.decimals
        )

    def changes_between(self, paragraph: Paragraph, category: int, start: Any, end: Any) -> str:
        """The difference between two focal values, with its test, in each group followed."""
        changes = {g: self.change(g, category, start, end) for g in self.groups(category)}
        printer = self.difference_printer(*changes.values())
        whose = {group: self.whose(group) for group in changes}
        if self.view.by and self.negligible(np.ptp(self.changes[:, category])):
            alike = series(map(self.view.model.label, self.view.by))
            changes, whose = {0: changes.popitem()[1]}, {0: f"at every value of {alike}"}
        *first, last = (
            ", ".join(
                filter(None, [paragraph.value(printer, change), paragraph.p(change), whose[group]])
            )
            for group, change in changes.items()
        )
        mark = ";" if len(first) > 1 else ","
        return f"{'; '.join(first)}{mark} and {last}" if first else last

    def selection(self) -> str:
        """Says so, if there are more groups or categories than the prose follows."""
        view, chosen = self.view, []
        continuous = len(view.by) == 1 and not view.model.design.variables[view.by[0]].discrete
        if len(view.categories) > _MOST_FOLLOWED:
            chosen.append(f"two of the {counted(len(view.categories), 'category', 'categories')}")
        if len(view.groups) > _MOST_FOLLOWED and not continuous:
            chosen.append(f"two of the {counted(len(view.groups), 'group')}")
        return f"we describe the {series(chosen, 'and the')} that stood out most" if chosen else ""

    def caveat(self) -> str:
        """Owns up to comparisons that were picked after seeing the estimates."""
        model, values = self.view.model, self.view.values
        names = [n for n in values if len(values[n]) > 2 and model.design.variables[n].discrete]
        if not names:
            return ""
        return (
            f"we compared the levels of {series(map(model.label, names))} that were furthest "
            "apart, without adjusting for that choice"
        )

    def without_interaction(self, name: str) -> str:
        """Keeps a change in a difference from being read as a product term that is not there."""
        design, pair = self.view.model.design, {self.view.focal, name}
        if any(pair <= set(column.variables) for column in design.columns):
            return ""
        labels = series(map(self.view.model.label, (self.view.focal, name)))
        return f"this follows from the model’s nonlinear form; it has no interaction of {labels}"

    def negligible(self, difference: float) -> bool:
        """Whether a difference is rounding error, as where the model forces it to be 0."""
        return abs(difference) <= 1e-9 * np.abs(self.view.table.estimate).max()

    def furthest_apart(self, name: str, category: int) -> tuple[int, int, str]:
        """Two groups that differ only in `name`, and the words that say which any other is."""
        view = self.view
        rest = {other: view.groups[0][other] for other in view.by if other != name}
        own = [k for k, group in enumerate(view.groups) if rest.items() <= group.items()]
        if view.model.design.variables[name].discrete:
            own.sort(key=lambda group: view.table.estimate[group, :, category].mean())
        return own[-1], own[0], f"{among(who(view.model, rest))}, " if rest else ""
