"""Sentences on the quantity of interest along a continuous predictor."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from glmreport.estimands.shape import Curves, steepest, turns
from glmreport.narrative.gaps import state_gap
from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.story import NOTICEABLE, Story
from glmreport.styles.wording.values import SD
from glmreport.typeset.english import aside, series

_SPANS = {
    ("-sd", "+sd"): f"from 1 {SD} below its mean to 1 {SD} above",
    ("p16", "p84"): "its 16th and 84th percentiles",
    ("min", "max"): "its minimum and maximum",
}


@dataclass(frozen=True)
class CurveStory(Story):
    @cached_property
    def whole(self) -> Curves:
        return Curves.of(self.view)

    @cached_property
    def shown(self) -> Curves:
        return self.whole.between(self.view.points[0], self.view.points[-1])

    @property
    def label(self) -> str:
        return self.view.model.label(self.view.focal)

    def _turns(self, curves: Curves, group: int, category: int) -> list[int]:
        return turns(curves.values[group, :, category], 10.0**-self.printer.decimals / 2)

    def _near(self, point: float) -> str:
        """A place that was found on a grid, to no more digits than the grid has."""
        places = 1 - int(np.floor(np.log10(np.ptp(self.whole.axis))))
        text = self.value(round(point, places))
        return f"about {text.rstrip('0') if '.' in text and text[-1] == '0' else text}"

    def levels(self, paragraph: Paragraph, refs: str) -> None:
        """Where each curve starts and ends, and where it turns."""
        points, places = self.view.points, list(self.view.values[self.view.focal].values())
        span = aside(_SPANS.get((places[0], places[-1]), ""))
        opening = (
            f"as {self.label} increased from {self.value(points[0])} to "
            f"{self.value(points[-1])}{span}, "
        )
        for category in self.categories:
            first, *others = self.groups(category)
            who_first = f" for {self.who(first)}" if self.view.by else ""
            clauses = [
                f"the {self.name(category)} {self._course(paragraph, first, category, who_first)}"
            ]
            clauses += [
                f"for {self.who(g)}, it {self._course(paragraph, g, category, '')}" for g in others
            ]
            paragraph.add(
                opening + "; ".join(clauses) + aside(refs * (category == self.categories[-1]))
            )
            opening = "over the same range, "

    def _course(self, paragraph: Paragraph, group: int, category: int, whose: str) -> str:
        table, points = self.view.table, self.view.points
        start, end = table[group, 0, category], table[group, -1, category]
        text = f"from {paragraph.value(self.printer, start)}"
        bends = [float(self.shown.axis[k]) for k in self._turns(self.shown, group, category)]
        stops = [start, *(self.view.along([bend])[group, 0, category] for bend in bends), end]
        for leg, ends in enumerate(pairwise([points[0], *bends, points[-1]])):
            change = self.change(group, category, *ends)
            verb = (
                ("rose" if change.estimate > 0 else "fell")
                if paragraph.significant(change)
                else "went"
            )
            goal = paragraph.value(self.printer, stops[leg + 1])
            if leg < len(bends):
                goal = (
                    f"a {'peak' if change.estimate > 0 else 'low'} of {goal} at "
                    f"{self._near(ends[1])}"
                )
            text = (
                f"{text}, then turned and {verb} to {goal}"
                if leg
                else f"{verb}{whose} {text} to {goal}"
            )
        return text

    def differences(self, paragraph: Paragraph) -> None:
        category = self.categories[0]
        self._overall(paragraph, category)
        if jumps := self.view.model.design.jumps(self.view.focal):
            self._jumps(paragraph, jumps)
        elif len(self.view.points) > 2:
            self._steps(paragraph, self.groups(category)[0], category)
        self._turns_outside(paragraph, category)
        for name in self.view.by:
            if len(self.view.values[name]) > 1:
                state_gap(paragraph, self, name, self.shown, self._near)
        paragraph.add(self.caveat())

    def _overall(self, paragraph: Paragraph, category: int) -> None:
        start, *_, end = self.view.points
        listed = self.changes_between(paragraph, category, start, end)
        paragraph.add(
            f"over this range of {self.label}, the {self.short_name(category)} changed by {listed}"
        )

    def _jumps(self, paragraph: Paragraph, jumps: tuple[float, ...]) -> None:
        """A jump is no steep stretch, and its place was given to the model and not estimated."""
        places = list(dict.fromkeys(self._near(jump).removeprefix("about ") for jump in jumps))
        steps = "a step" if len(places) == 1 else "steps"
        where = f" where {self.label} is about {series(places)}" if len(places) <= 4 else ""
        paragraph.add(
            f"the model allows no change other than {steps}{where}"
            if self.view.variable.steps
            else f"the model was specified with {steps}{where}"
        )

    def _steps(self, paragraph: Paragraph, group: int, category: int) -> None:
        """Compare equal steps at the two ends of a curve that clearly runs one way."""
        points, curve = self.view.points, self.shown.values[group, :, category]
        overall = self.change(group, category, points[0], points[-1])
        if self._turns(self.shown, group, category) or not paragraph.significant(overall):
            return
        slopes, where = steepest(self.shown.axis, curve)
        noun, opening = "increase" if overall.estimate > 0 else "decrease", self.opening(group)
        if np.ptp(slopes) <= 1e-6 * slopes.max():
            paragraph.add(f"the model makes the change the same for every unit of {self.label}")
            return
        even = np.allclose(np.diff(points), points[1] - points[0])
        steps = list(pairwise(points if even else np.linspace(points[0], points[-1], 3).tolist()))
        chosen, peaked = (
            [steps[0], steps[-1]],
            slopes.max() > NOTICEABLE * max(slopes[0], slopes[-1]),
        )
        if peaked and (peak := next(step for step in steps if where <= step[1])) not in chosen:
            chosen = sorted([peak, steps[0] if slopes[0] < slopes[-1] else steps[-1]])
        low, high = (self.change(group, category, *step) for step in chosen)
        bend = self.view.difference(*(self.at(group, end) for step in chosen for end in step))
        sizes = sorted([abs(low.estimate), abs(high.estimate)])
        if self.negligible(sizes[0]):  # a step function, whose one change has been stated
            return
        if peaked:
            lead = f"the fitted curve was steepest where {self.label} was {self._near(where)}"
        elif sizes[1] < NOTICEABLE * sizes[0]:
            lead = f"the {noun} was about equally steep at both ends"
        elif paragraph.significant(bend[category]):
            side = "higher" if abs(high.estimate) > abs(low.estimate) else "lower"
            lead = f"the {noun} was steeper at {side} values of {self.label}"
            lead += ", as the form of the model implies" * self.view.enters_linearly
        else:
            lead = f"the {noun} was not significantly steeper at either end"
        printer = self.difference_printer(low, high)
        if sizes[1] >= NOTICEABLE * sizes[0] and len({*map(printer.number, sizes)}) == 1:
            printer = replace(printer, decimals=printer.decimals + 1)
        a, b, c, d = (self.value(end) for step in chosen for end in step)
        paragraph.add(
            opening + lead,
            f"moving from {a} to {b} corresponded to a change of {paragraph.value(printer, low)}, "
            f"and moving from {c} to {d} to a change of {paragraph.value(printer, high)}",
        )

    def _turns_outside(self, paragraph: Paragraph, category: int) -> None:
        for group in self.groups(category):
            inside = {self.shown.axis[k] for k in self._turns(self.shown, group, category)}
            curve = self.whole.values[group, :, category]
            bends = self._turns(self.whole, group, category)
            legs = zip([0, *bends], bends, strict=False)
            words = [
                f"{'a peak' if curve[k] > curve[before] else 'a low'} at "
                f"{self._near(self.whole.axis[k])}"
                for before, k in legs
                if self.whole.axis[k] not in inside
            ]
            if words:
                whose = f" for {self.who(group)}" if self.view.by else ""
                full = tuple(self.whole.axis[[0, -1]]) == self.view.variable.span
                extent = "the full range of the data" if full else "the range of most of the data"
                paragraph.add(
                    f"over {extent}, the fitted curve{whose} "
                    f"{'also ' * bool(inside)}turned, with {series(words)}"
                )
