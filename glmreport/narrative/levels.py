"""Sentences on the quantity of interest at the levels of a categorical predictor."""

from dataclasses import dataclass
from typing import Any

from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.story import SIGN, Story
from glmreport.styles.wording.values import among, who
from glmreport.typeset.english import aside, series

_MOST_LISTED = 4


@dataclass(frozen=True)
class LevelStory(Story):
    def _whose(self, point: Any) -> str:
        return who(self.view.model, {self.view.focal: point})

    def levels(self, paragraph: Paragraph, refs: str) -> None:
        for category in self.categories:
            clauses: list[str] = []
            for group in self.groups(category):
                subject = "it" if clauses else f"the {self.name(category)}"
                clauses.append(
                    f"{self.opening(group)}{subject} {self._listed(paragraph, group, category)}"
                )
            paragraph.add("; ".join(clauses) + aside(refs * (category == self.categories[-1])))

    def _listed(self, paragraph: Paragraph, group: int, category: int) -> str:
        own, points = self.view.table[group, :, category], self.view.points

        def at(place: int) -> str:
            return f"{paragraph.value(self.printer, own[place])} for {self._whose(points[place])}"

        if len(points) <= _MOST_LISTED:
            return f"was {series([at(place) for place in range(len(points))])}"
        return f"ranged from {at(own.estimate.argmin())} to {at(own.estimate.argmax())}"

    def _pair(self, category: int) -> tuple[Any, Any]:
        """The lowest and the highest level, in the first group that is followed."""
        values = self.view.table.estimate[self.groups(category)[0], :, category]
        order = values.argsort(kind="stable")
        return self.view.points[order[0]], self.view.points[order[-1]]

    def differences(self, paragraph: Paragraph) -> None:
        for category in self.categories:
            self._difference(paragraph, category)
        for name in self.view.by:
            if len(self.view.values[name]) > 1:
                self._second(paragraph, name, self.categories[0])
        paragraph.add(self.caveat())

    def _difference(self, paragraph: Paragraph, category: int) -> None:
        low, high = self._pair(category)
        changes = (self.change(group, category, low, high) for group in self.groups(category))
        clear = all(paragraph.significant(change) and change.estimate > 0 for change in changes)
        name, one, other = self.short_name(category), self._whose(high), self._whose(low)
        listed = self.changes_between(paragraph, category, low, high)
        paragraph.add(
            f"the {name} was higher for {one} than for {other} by {listed}"
            if clear
            else f"the difference in the {name} between {one} and {other}{SIGN} was {listed}"
        )

    def _second(self, paragraph: Paragraph, name: str, category: int) -> None:
        view, (low, high) = self.view, self._pair(category)
        *groups, opening = self.furthest_apart(name, category)
        sizes = {int(g): self.change(int(g), category, low, high).estimate for g in groups}
        smaller, larger = sorted(sizes, key=lambda group: abs(sizes[group]))
        settings = [self.at(group, point) for group in (smaller, larger) for point in (low, high)]
        second = view.difference(*settings)[category]
        one, other = (who(view.model, {name: view.groups[g][name]}) for g in (larger, smaller))
        subject = (
            "this difference" if len(self.categories) == 1 else "the first of these differences"
        )
        if self.negligible(second.estimate):
            paragraph.add(
                f"{opening}the model makes {subject} the same at every value of "
                f"{view.model.label(name)}"
            )
            return
        if not paragraph.significant(second):
            verdict = f"did not vary significantly between {one} and {other}"
        elif sizes[smaller] * sizes[larger] < 0:
            verdict = f"ran in opposite directions {among(one)} and {among(other)}"
        else:
            verdict = f"was larger {among(one)} than {among(other)}"
        value = paragraph.value(self.difference_printer(second), second)
        paragraph.add(
            f"{opening}{subject} {verdict}, with a second difference of {value}, "
            f"{paragraph.p(second)}",
            self.without_interaction(name) * paragraph.significant(second),
        )
