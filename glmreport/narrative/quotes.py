"""Every number that the prose on a predictor can state, printed, under a name that is stable.

The names do not depend on the verdicts, so an author's own text can go on using them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glmreport.results.effects import Association, Course, Effect, Group
from glmreport.results.estimates import Estimates
from glmreport.results.family import Equation
from glmreport.results.tests import Test
from glmreport.styles.printing import Printer
from glmreport.styles.style import Style
from glmreport.typeset import numbers

#: What follows a key for an estimate and its interval together, whose punctuation is the style's,
#: by whether it is a paragraph's first and whether it follows a symbol.
FORMS = {
    (False, False): "with CI",
    (True, False): "with CI and level",
    (False, True): "after symbol",
    (True, True): "after symbol with level",
}


def key_of(*parts: Any) -> str:
    """A name made of words, groups, equations and categories, that can stand in inline code.

    >>> key_of("change", Group({"sex": "men", "age": 31.2}, {"age": "-sd"}), 2)
    'change, sex=men, age=-sd, category 3'
    """
    words: list[str] = []
    for part in parts:
        if isinstance(part, Group):
            words += [f"{n}={part.places.get(n) or value}" for n, value in part.values.items()]
        elif isinstance(part, Equation):
            words.append(f"category {part.versus[0] + 1}" if part.versus else part.name)
        elif part is not None:
            words.append(f"category {part + 1}" if isinstance(part, int) else part)
    unsafe = r"[^\w ,.:=<>/()%+-]"
    return re.sub(unsafe, lambda own: f"_{ord(own[0]):x}", ", ".join(filter(None, words)))


class Quotes(dict[str, str]):
    """An estimate is under its key, and its interval and test under that with "CI" and "test"."""

    def __init__(self, effect: Effect, style: Style) -> None:
        self._effect, self._style, table = effect, style, effect.predictions
        self._printer = Printer.for_predictions(table, style).in_prose()
        self._several = len(table.quantity.keys) > 1
        super().__init__(level=numbers.level(table.method.level))
        simple = [own for interaction in effect.interactions for own in interaction.simple]
        for association in filter(None, [effect.overall, *simple]):
            self._association(
                association, [association] if association is effect.overall else simple
            )
        for own in effect.interactions:
            self[key_of("interaction", " and ".join(own.moderators))] = self._test(own.test)
        for pair in effect.pairs:
            p = numbers.equation(style.p, style.p_value(pair.p_value, table.method.alpha))
            self[key_of("pair", f"{pair.higher} and {pair.lower}")] = p
            self[key_of("pair", f"{pair.lower} and {pair.higher}")] = p
        self._printer = self._telling_apart(effect.courses)
        self._courses("estimate", effect.courses)
        self._courses("average", effect.averaged)
        changes = {self.of_course("change", own): own.change for own in effect.courses}
        for course in effect.courses:
            self._level_legs(course)
        changes |= {f"step, {k}": jump for k, jump in enumerate(effect.jumps.values(), 1)}
        self._changes({key: own for key, own in changes.items() if own})
        self._changes({"second difference": effect.second} if effect.second else {})
        for k, place in enumerate(effect.jumps, 1):
            focal = table.model[table.grid.focal]
            self[f"place of step, {k}"] = focal.measured(focal.level(round(place, 6)))

    def of_course(self, kind: str, course: Course, stop: str = "") -> str:
        return key_of(kind, stop, course.group, course.category if self._several else None)

    def _telling_apart(self, courses: Sequence[Course]) -> Printer:
        """With the changes' decimals, if two predictions would otherwise look the same."""
        printer, pairs = self._printer, [own for own in courses if own.change]
        if not any(len({*map(printer.number, own.estimates.estimate)}) == 1 for own in pairs):
            return printer
        changes = Estimates.join([own.change for own in pairs if own.change], np.array)
        finer = replace(printer, decimals=printer.for_differences(changes).decimals)
        # A change that rounds to a whole unit can lie between two values that round alike.
        unit = 10.0**-finer.decimals
        is_hidden = any(
            len({*map(finer.number, own.estimates.estimate)}) == 1 and abs(size) >= unit / 2
            for own, size in zip(pairs, changes.estimate, strict=True)
        )
        return replace(finer, decimals=finer.decimals + is_hidden)

    def _test(self, test: Test) -> str:
        return "" if np.isnan(test.p_value) else self._printer.tested(test)

    def _estimate(
        self, key: str, estimates: Estimates, printer: Printer, has_unit: bool = True
    ) -> None:
        text, measure = printer.quoted(estimates), self._effect.predictions.model.outcome.measure
        interval = printer.interval(estimates)
        if measure and has_unit:
            text = measure.of(text, printer.null == 0)
            if " " not in text:  # a sign is repeated with each limit, but a word is not
                interval = printer.interval(estimates, measure.of)
        parts = self[key], self[f"{key}, CI"] = text, interval
        for (first, named), form in FORMS.items():
            self[f"{key}, {form}"] = self._style.with_interval(*parts, self["level"], first, named)

    def _association(self, association: Association, alike: list[Association]) -> None:
        """Its slopes have the decimals of those that are stated with them."""
        self[key_of("association", association.group)] = self._test(association.test)
        for part, test in association.by_part.items():
            self[key_of("association", association.group, part)] = self._test(test)
        for slope in association.slopes:
            key, is_ratio = (
                key_of("slope", association.group, slope.equation),
                bool(slope.equation.ratio),
            )
            base = self._effect.predictions.model.family.log_base
            peers = [
                s.estimates for own in alike for s in own.slopes if s.equation == slope.equation
            ]
            shown, every = (
                own.exp(base) if is_ratio else own
                for own in (slope.estimates, Estimates.join(peers, np.array))
            )
            printer = Printer(self._style, self._effect.predictions.method)
            printer = printer.for_slope(every, is_ratio)
            self._estimate(key, shown, printer, not self._effect.predictions.model.family.scale)
            t = printer.statistic(slope.test, slope.estimates.estimate or 1)
            has_df = printer.method.t_limits and np.isfinite(slope.test.df_residual)
            self[f"{key}, test"] = self._style.statistics(t if has_df else "", printer.test(shown))
            places = max(
                self._style.coefficient_decimals,
                numbers.significant_decimals(slope.estimates.std_error, 2),
            )
            self[f"{key}, b"] = self._style.number(slope.estimates.estimate, places)
            self[f"{key}, SE"] = self._style.number(slope.estimates.std_error, places)

    def _courses(self, kind: str, courses: Sequence[Course]) -> None:
        focal = self._effect.predictions.model[self._effect.predictions.grid.focal]
        for course in courses:
            for place, (stop, value) in enumerate(course.stops.items()):
                self._estimate(
                    self.of_course(kind, course, stop), course.estimates[place], self._printer
                )
                if not focal.levels:
                    text = focal.level(value)
                    rounded = stop.startswith("turn") and "." in text
                    text = text.rstrip("0").rstrip(".") if rounded else text
                    self[self.of_course("value", course, stop)] = focal.measured(text)

    def _level_legs(self, course: Course) -> None:
        method = self._effect.predictions.method
        if course.legs and method.significant(course.legs.bend):
            legs = {"first leg": course.legs.before, "second leg": course.legs.after}
            level = (leg for leg in legs if not method.significant(legs[leg]))
            self._changes({self.of_course(leg, course): legs[leg] for leg in level})

    def _changes(self, changes: dict[str, Estimates]) -> None:
        if not changes:
            return
        printer = self._printer.for_differences(Estimates.join(list(changes.values()), np.array))
        for key, own in changes.items():
            self._estimate(key, own, printer)
            opposite = replace(
                own, estimate=-own.estimate, conf_low=-own.conf_high, conf_high=-own.conf_low
            )
            self._estimate(f"minus {key}", opposite, printer)
            self._estimate(f"size of {key}", opposite if own.estimate < 0 else own, printer)
            self[f"{key}, test"] = printer.test(own)
