"""A paragraph on one predictor, and the phrases that its sentences share."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glmreport.results.effects import Changes, Effect, SecondDifference
from glmreport.results.estimates import Estimates
from glmreport.styles.printing import Printer
from glmreport.styles.style import Style
from glmreport.styles.wording.outcome import full_name, short_name
from glmreport.styles.wording.values import among, who
from glmreport.typeset.english import sentences, series
from glmreport.typeset.numbers import equation

_PAUSE = "\ufdef"  # a comma, unless other punctuation follows
SIGN = " (the former minus the latter)"


@dataclass
class Paragraph:
    """It states the level of its intervals at their first use. `displays` cites the floats."""

    effect: Effect
    style: Style
    displays: str = ""
    sentences: list[str] = field(default_factory=list)
    _level_stated: bool = False

    def __post_init__(self) -> None:
        self.table = self.effect.predictions
        self.model, self.grid = self.table.model, self.table.grid
        self.focal = self.model[self.grid.focal]

    def __str__(self) -> str:
        return sentences(*self.sentences)

    def add(self, *texts: str) -> None:
        """Add sentences, with a capital and a full stop. None starts with the user's words."""
        for text in filter(None, texts):
            text = re.sub(f"{_PAUSE}(?=[,;:.]| \\(|$)", "", text[0].upper() + text[1:])
            self.sentences.append(text.replace(_PAUSE, ",").removesuffix(".") + ".")

    @cached_property
    def printer(self) -> Printer:
        return Printer.for_predictions(self.table, self.style)

    def printer_for(self, *differences: Estimates) -> Printer:
        return self.printer.suited(Estimates.join(list(differences), np.array))

    def value(self, estimates: Estimates, printer: Printer | None = None) -> str:
        """An estimate in running text. The first has its level, set off by commas."""
        printer = printer or self.printer
        stated, self._level_stated = self._level_stated, True
        return printer.cell(estimates) if stated else printer.stated(estimates) + _PAUSE

    def tested(self, estimates: Estimates, printer: Printer) -> str:
        return f"{self.value(estimates, printer)}, {printer.test(estimates)}"

    def equation(self, symbol: str, estimates: Estimates, printer: Printer) -> str:
        """Such as "OR = 1.38, 95% CI [1.20, 1.57], p < .001"."""
        self._level_stated = True
        return f"{equation(symbol, printer.stated(estimates))}, {printer.test(estimates)}"

    def name(self, category: int) -> str:
        return full_name(self.model, self.table.quantity, self.table.quantity.keys[category])

    def short_name(self, category: int) -> str:
        several = len(self.table.quantity.keys) > 1
        return self.name(category) if several else short_name(self.model, self.table.quantity)

    def references(self, category: int) -> str:
        """They close the sentence on the last category."""
        return self.displays if category == list(self.effect.described)[-1] else ""

    def at(self, point: Any) -> str:
        """The rows at one level of the focal variable."""
        return who(self.model, {self.focal.name: point})

    def whose(self, group: int) -> str:
        """Such as "for men". Levels take "for" themselves, so their groups take "among"."""
        if not self.grid.by:
            return ""
        rows = who(self.model, self.grid.groups[group])
        return among(rows) if self.focal.levels else f"for {rows}"

    def opening(self, group: int) -> str:
        return f"{self.whose(group)}, " if self.grid.by else ""

    def changes(self, changes: Changes) -> str:
        """The difference between two focal values, with its test, in each group described."""
        printer = self.printer_for(*(change.estimates for change in changes.each))
        each = [(change.estimates, self.whose(change.group)) for change in changes.each]
        if changes.alike:
            each = [
                (each[-1][0], f"at every value of {series(map(self.model.label, self.grid.by))}")
            ]
        *first, last = (", ".join(filter(None, [self.tested(e, printer), w])) for e, w in each)
        return f"{'; '.join(first)}{';' if first[1:] else ','} and {last}" if first else last

    def sides(self, second: SecondDifference) -> tuple[str, str, str]:
        """The words for any other variable's value, and then for each of the two groups."""
        groups = [dict(self.grid.groups[group]) for group in second.groups]
        one, other = (who(self.model, {second.variable: g.pop(second.variable)}) for g in groups)
        return f"{among(who(self.model, groups[0]))}, " if groups[0] else "", one, other

    def without_interaction(self, second: SecondDifference) -> str:
        """Keeps a change in a difference from being read as a product term that is not there."""
        if second.has_interaction:
            return ""
        labels = series([self.focal.label, self.model.label(second.variable)])
        return f"this follows from the model’s nonlinear form; it has no interaction of {labels}"
