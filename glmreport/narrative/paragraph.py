"""A paragraph on one predictor, and the phrases that its sentences share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from glmreport.narrative.quotes import FORMS, Quotes
from glmreport.results.effects import Effect, Group
from glmreport.results.predictions import Setting
from glmreport.results.variables import YEARS
from glmreport.styles.style import Style
from glmreport.styles.wording.levels import is_shared, level_noun, occasion, when, where, who
from glmreport.styles.wording.values import PLACES, is_plural, term, term_was, value_of
from glmreport.typeset.english import aside, capitalized, sentences, series
from glmreport.typeset.text import reference

_MOST_NAMED = 4
_YEAR = re.compile("(?i)(calendar |survey )?year")
#: What would seem to govern the next item of a list too.
_GOVERNS = re.compile(" of |['’]s ")
_TYPICAL = {True: "means", False: "most frequent levels"}
_SIDES = dict.fromkeys(["-sd", "p16", "min"], "low")
_SIDES |= dict.fromkeys(["+sd", "p84", "rest p84", "max"], "high")


@dataclass(frozen=True)
class Context:
    """What surrounds the prose: its section's displays, and whether its model came up before.

    With a `variable`, each number is written as the inline expression that takes it from there.
    """

    coefficients: str = ""
    figure: str = ""
    table: str = ""
    again: bool = False
    variable: str = ""


@dataclass
class Paragraph:
    """It states the level of its intervals at their first use."""

    effect: Effect
    style: Style
    context: Context
    sentences: list[str] = field(default_factory=list)
    #: What the latest sentence is about, if a later one may call that "it".
    subject: str = ""
    #: The groups in the order in which an earlier sentence took them.
    order: list[Group] = field(default_factory=list)
    _level_stated: bool = False

    def __post_init__(self) -> None:
        self.table, self.quotes = self.effect.predictions, Quotes(self.effect, self.style)
        self.model, self.grid = self.table.model, self.table.grid
        if measure := self.model.outcome.measure:  # whose unit goes with the numbers
            outcome = replace(self.model.outcome, label=measure.quantity)
            self.model = replace(self.model, outcome=outcome)
        self.focal = self.model[self.grid.focal]
        self.predictor = self.named(self.grid.focal)

    def __str__(self) -> str:
        return sentences(*self.sentences)

    def named(self, name: str) -> str:
        """Without its unit, which goes with its values."""
        return term(self.model, name, unit=False)

    def add(self, *texts: str) -> None:
        """Add sentences, with a capital and a full stop."""
        self.sentences += [capitalized(text).removesuffix(".") + "." for text in texts if text]

    def quote(self, key: str, text: str | None = None) -> str:
        """A number by its name. Words that depend on the data are given as `text`."""
        text = self.quotes[key] if text is None else self.quotes.setdefault(key, text)
        return self._expression(key) if self.context.variable and text else text

    def place(self, key: str, text: str) -> str:
        """For sentences that other data may call for, whose expression stays while it is empty."""
        self.quotes[key] = text
        return self._expression(key) if self.context.variable else text

    def _expression(self, key: str) -> str:
        return reference(f'`{{python}} {self.context.variable}["{key}"]`', "0")

    def value(self, key: str, in_equation: bool = False, name: str = "") -> str:
        """An estimate with its interval, under a further `name` if the data chose it."""
        form, self._level_stated = FORMS[not self._level_stated, in_equation], True
        return self.quote(f"{name or key}, {form}", self.quotes[f"{key}, {form}"])

    def supported(self, claim: str, *statistics: str, display: str = "") -> str:
        """A clause with its statistics, and the display that has them."""
        return self.cited(self.style.supported(claim, *statistics), display)

    def cited(self, text: str, *displays: str) -> str:
        """With its displays in a parenthesis, which joins any that ends the text."""
        names = series([own for own in displays if own] or [""])
        return f"{text[:-1]}; {names})" if names and text.endswith(")") else text + aside(names)

    def at(self, point: Any, again: bool = False) -> str:
        """The rows at one level of the predictor; of many levels, just the level's name."""
        is_pair, focal = self.effect.form == "two levels", self.focal
        if time := occasion(focal, point):
            return re.sub("^(in|on) ", "", time) if time[2] == " " else f"the period {time}"
        rows = who(self.model, {focal.name: point}, again and is_pair)
        if is_pair or focal.label.casefold() not in rows.casefold():
            return rows
        is_short = len(self.predictor.split()) <= 2
        is_letter = all(re.fullmatch("[A-Z]|AB", focal.level(own)) for own in focal.levels)
        if focal.worded(point) and not (is_letter and is_short and focal.labelled):
            return f"the {focal.quoted(point)} {level_noun(self.model, focal.name)}"
        if focal.measure:
            return focal.measured(focal.level(point))
        return f"{self.predictor if is_short else 'level'} {focal.level(point)}"

    def among(self, point: Any, again: bool = False) -> str:
        """The same with its preposition, or as a clause where no noun would be clear."""
        focal, rows = self.focal, self.at(point, again)
        if time := occasion(focal, point):
            return time
        is_amount = any(re.match(r"[<>≤≥=$ ]*\d", focal.worded(own) or "") for own in focal.levels)
        is_noun = focal.labelled and " " not in focal.label and not is_plural(focal.label)
        is_code = bool(focal.levels[2:]) and not focal.worded(point) and not is_noun
        is_vague = is_amount or is_code or is_shared(self.model, focal.name, point)
        if (
            is_vague or re.search(" for which |^(the group|observations) whose ", self.at(point))
        ) and not self.grid.by:
            return when(self.model, {focal.name: point}, again)
        return f"for {rows}"

    @property
    def is_dated(self) -> bool:
        """Whether the predictor's values are the years in which the outcome arose."""
        spread, is_year = self.focal.spread, _YEAR.fullmatch(self.focal.label)
        return bool(is_year and spread and YEARS[0] <= spread.low <= spread.high <= YEARS[1])

    def where(self, group: Group, again: bool = False) -> str:
        """Such as "among men" or "at low neuroticism (−1 SD)"."""
        levels = {name: value for name, value in group.values.items() if self.model[name].levels}
        places = []
        for name in (name for name in group.values if name not in levels):
            place, label, own = group.places.get(name, ""), self.named(name), self.model[name]
            was = term_was(self.model, name, unit=False)
            if place not in _SIDES:
                places.append(f"when {was} {own.measured(own.level(group.values[name]))}")
            elif label == own.label and not re.search("^the |[(]", label):
                places.append(f"at {_SIDES[place]} {label}{aside(PLACES[place])}")
            else:
                places.append(f"when {was} {_SIDES[place]}{aside(PLACES[place])}")
        is_taken = bool(self.focal.levels) and self.at(self.focal.levels[0]).startswith("the ")
        rows = [where(self.model, levels, not is_taken, again and not places)] if levels else []
        return " ".join([*rows, *([series(places)] if places else [])])

    def is_other(self, group: Group) -> bool:
        """Such as "other men", who mean nothing until the rest have been named."""
        return " other " in self.where(group)

    def adjusted(self, is_test: bool = False) -> str:
        """What opens the first sentence, unless that names the values of the other predictors."""
        quantity, passed = self.table.quantity, (*self.effect.moderators, self.model.offset)
        given = (*self.grid.fixed, *self.grid.by) if is_test else ()
        names = [name for name in (*quantity.held, *given) if name not in passed]
        others = list(map(self.named, names))
        others.sort(key=lambda words: bool(_GOVERNS.search(words)))
        if (quantity.covariates == "typical" and not is_test) or not others:
            return ""
        named = (
            series(others)
            if len(others) <= (1 if self.context.again else _MOST_NAMED)
            else "the other predictors"
        )
        # In a two-part model, each covariate may be in one part only.
        parts = {
            part: [self.named(n) for n in names if part in self.parts_with(n)]
            for part in sorted(self.parts_with(self.focal.name))
        }
        if len(parts) < 2 or parts["count"] == parts["zero"]:
            own = next(iter(parts.values()), others)
            return (
                f"adjusted for {named if len(own) == len(others) else series(own)}, " if own else ""
            )
        each = [f"the {part} part adjusted for {series(own)}" for part, own in parts.items() if own]
        return f"with {', and '.join(each)}, "

    def parts_with(self, name: str) -> set[str]:
        """The names of the equations that a variable enters."""
        rows = self.effect.coefficients.rows
        return {r.equation.name for r in rows if any(name in part.variables for part in r.term)}

    def case(self) -> str:
        """What opens the first predictions: for whom they are made."""
        held, fixed = self.table.quantity.held, self.grid.fixed
        moderators = {name: held[name] for name in self.effect.moderators if name in held}
        if self.table.quantity.covariates == "observed":
            names = [self.named(name) for name in moderators]
            over = f"averaged over {series(names)}, " if names else ""
            return over + (f"with {self.holding('held', {}, fixed)} " if fixed else "")
        if not held and not fixed:
            return ""
        if len(held) == 1 and not fixed and not self.grid.by and (rows := self._people(held)):
            return self.quote("held", sentences(f"{rows},")) + " "
        unusual = moderators | {
            n: held[n] for n in held if self.model[n].held_at in ("tied mode", "zero")
        }
        if len(held) - len(unusual) <= (1 if self.context.again else _MOST_NAMED):
            return f"with {self.holding('held', held, fixed)} "
        named = self.holding("held", unusual, fixed, end="")
        others = f"{named} and the other predictors to" if named else "the other predictors set to"
        return f"with {others} {self._typical(held.keys() - unusual.keys())}, "

    def _people(self, held: Mapping[str, Any]) -> str:
        """Such as "among brides", if the one value that is held has a noun of its own."""
        found = where(self.model, held) if all(self.model[n].levels for n in held) else ""
        return (
            found
            if re.fullmatch(r"among [\w-]+( [\w-]+)?", found) and " other " not in found
            else ""
        )

    def _typical(self, names: set[str]) -> str:
        is_mean = {self.model[name].held_at == "mean" for name in names}
        kinds = [words for kind, words in _TYPICAL.items() if kind in is_mean]
        return f"their {series(kinds, 'or')}"

    def holding(self, key: str, held: Mapping[str, Any], fixed: Setting, end: str = ",") -> str:
        """Such as "sex set to “women” and age to its mean (41.20)"."""
        model, values = self.model, {**fixed, **held}
        means = [name for name in held if model[name].held_at == "mean"]
        pairs = [
            (term(model, n), value_of(model[n], v)) for n, v in values.items() if n not in means
        ]
        # In one list, the last value's unit would seem to be that of all.
        is_apart = len({bool(model[name].measure) for name in means}) > 1
        for own in [[name] for name in means] if is_apart else [means] * bool(means):
            shown = aside(series(model[n].measured(model[n].level(held[n])) for n in own))
            names = series(map(self.named, own))
            pairs.append((names, ("their means" if own[1:] else "its mean") + shown))
        parts = [f"{n} {'to' if k else 'set to'} {value}" for k, (n, value) in enumerate(pairs)]
        listed = (
            ", and ".join(parts)
            if len(parts) == 2 and means[1:] and not is_apart
            else series(parts or [""])
        )
        return self.quote(key, listed and sentences(listed + end))
