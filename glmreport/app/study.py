"""The choices as they apply to the data at hand.

A choice that no longer fits, such as a predictor that has become the outcome, is passed over and
never deleted, so that it returns when the other choice is changed back.
"""

import keyword
import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from glmreport.app.choices import Choices, Exclusion, Model, Shape, Value
from glmreport.app.columns import Column, Columns
from glmreport.app.offers import Offer, offers, takes_exposure
from glmreport.manuscript.outline import in_a_sentence, title_of

_OF_NUMBERS = ("below", "at most", "above", "at least")


@dataclass(frozen=True)
class Study:
    choices: Choices
    as_read: Columns

    @cached_property
    def columns(self) -> Columns:
        edited = self.choices.variables
        return {n: c.chosen(edited[n]) if n in edited else c for n, c in self.as_read.items()}

    @cached_property
    def models(self) -> list[Model]:
        return [self._applied(own, place) for place, own in enumerate(self.choices.models)]

    @cached_property
    def ready(self) -> dict[int, Model]:
        """The models that can be fitted, by their place."""
        return {place: own for place, own in enumerate(self.models) if own.family and own.focal}

    @cached_property
    def rivals(self) -> list[list[int]]:
        """The places of the models of each outcome that has several."""
        places: dict[str | None, list[int]] = {}
        for place, model in self.ready.items():
            places.setdefault(model.outcome, []).append(place)
        return [own for own in places.values() if len(own) > 1]

    @property
    def title(self) -> str:
        if self.choices.title.strip() or not self.ready:
            return self.choices.title.strip()
        first = next(iter(self.ready.values()))
        return title_of(self.label(first.focal or ""), self.label(first.outcome or ""))

    @cached_property
    def identifiers(self) -> dict[str, str]:
        """Each column's name in the code. No other name reaches a formula or a query."""
        found = {name: name for name in self.as_read if _identifier(name) == name}
        taken = set(found)
        for name in (name for name in self.as_read if name not in found):
            stem = _identifier(name)
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            found[name] = next(own for own in names if own not in taken)
            taken.add(found[name])
        return found

    def heading(self, place: int) -> str:
        """What the draft calls a model. Its Method knows them by their numbers."""
        number, name = f"Model {list(self.ready).index(place) + 1}", self.choices.models[place].name
        return f"{number}: {name.strip()}" if name.strip() not in ("", number) else number

    def label(self, name: str) -> str:
        """What the paper calls a variable."""
        own = self.choices.variable(name).label.strip()
        column, outcomes = self.as_read[name], {model.outcome for model in self.choices.models}
        return own or in_a_sentence(column.label, column.distinct == 2 and name in outcomes) or name

    def offers(self, model: Model) -> list[Offer]:
        return offers(self.columns[model.outcome], bool(model.trials)) if model.outcome else []

    def shapes(self, name: str) -> list[Shape]:
        column = self.columns[name]
        if column.grouped or not column.numbers:
            return []
        found: list[Shape] = ["line", "quadratic"]
        found += ["spline"] if column.distinct > 4 else []
        return [*found, "log"] if column.numbers.low > 0 else found

    def comparisons(self, name: str | None) -> list[str]:
        column = self.columns.get(name or "")
        if not column or column.kind == "date":
            return ["missing"]
        return [*(_OF_NUMBERS if column.numbers else ()), "is", "is not", "missing"]

    def exclusion(self, own: Exclusion) -> Exclusion:
        """With a comparison and value that its variable can take, and a reason."""
        column, allowed = self.columns.get(own.variable or ""), self.comparisons(own.variable)
        if not column:
            return Exclusion()
        comparison = own.comparison if own.comparison in allowed else allowed[0]
        value = own.value if comparison == own.comparison and _can_be(column, own.value) else None
        words = next((it.words for it in column.levels if it.value == value and it.words), value)
        usual = f"{self.label(column.name)} {comparison} {words if column.grouped else value}"
        usual = f"missing {self.label(column.name)}" if comparison == "missing" else usual
        reason = own.reason.strip() or (
            usual if comparison == "missing" or value is not None else ""
        )
        return own.model_copy(update={"comparison": comparison, "value": value, "reason": reason})

    def known(self, names: Iterable[str | None], *others: str | None) -> tuple[str, ...]:
        """Those of the names that the data have, once each, without the `others`."""
        return tuple(n for n in dict.fromkeys(names) if n and n in self.columns and n not in others)

    def _applied(self, model: Model, place: int) -> Model:
        named = model.model_copy(update={"name": model.name.strip() or f"Model {place + 1}"})
        with_outcome = named.model_copy(update=self._outcome(named))
        with_terms = with_outcome.model_copy(update=self._terms(with_outcome))
        return with_terms.model_copy(update=self._grid(with_terms))

    def _outcome(self, model: Model) -> dict[str, Any]:
        if not (column := self.columns.get(model.outcome or "")):
            return dict.fromkeys(["outcome", "family", "event", "trials", "exposure"])
        others = self.known([model.trials, model.exposure], column.name)
        trials = _among(model.trials, others) if self.takes_trials(column.name) else None
        families = [offer.family for offer in offers(column, bool(trials))]
        family = _among(model.family, families) or next(iter(families), None)
        return {
            "family": family,
            "event": _among(model.event, column.values) if column.distinct == 2 else None,
            "trials": trials,
            "exposure": _among(model.exposure, others) if takes_exposure(family) else None,
        }

    def _terms(self, model: Model) -> dict[str, Any]:
        predictors = self.known(model.predictors, model.outcome)
        products = ([n for n in self.known(own) if n in predictors] for own in model.interactions)
        groups = {
            own.variable: own.model_copy(update={"slope": _among(own.slope, predictors)})
            for own in model.groups
            if self.known([own.variable], model.outcome)
        }
        shapes = {n: s for n, s in model.shapes.items() if n in predictors and s in self.shapes(n)}
        return {
            "predictors": predictors,
            "shapes": shapes,
            "interactions": tuple((*own, None)[:3] for own in products if len(own) > 1),
            "groups": tuple(groups.values()),
            "clustered": model.clustered and len(groups) == 1,
        }

    def _grid(self, model: Model) -> dict[str, Any]:
        focal = _among(model.focal, model.predictors) or next(iter(model.predictors), None)
        by = [name for name in self.known(model.by, focal) if name in model.predictors]
        held = {name: model.held.get(name) for name in self.known(model.predictors, focal, *by)}
        return {
            "focal": focal,
            "by": (*by, None, None)[:2],
            "points": model.points if focal and not self.columns[focal].grouped else (),
            "held": {n: value for n, value in held.items() if _can_be(self.columns[n], value)},
        }

    def takes_trials(self, outcome: str) -> bool:
        column = self.columns[outcome]
        numbers = column.numbers if column.kind == "number" and column.distinct > 2 else None
        return bool(numbers and numbers.whole and numbers.low >= 0)


def _among(value: Any, allowed: Container[Any]) -> Any:
    return value if value in allowed else None


def _can_be(column: Column, value: Value | None) -> bool:
    if value is None:
        return False
    if column.kind == "categories" or (column.kind == "number" and column.grouped):
        return value in column.values
    return isinstance(value, str) != bool(column.numbers)


def _identifier(name: str) -> str:
    """A name that a formula and a query both read as a column, and as nothing else."""
    kept = (
        c if f"a{c}".isidentifier() and c.isalnum() else "_"
        for c in unicodedata.normalize("NFKC", name)
    )
    text = "".join(kept)
    if text != name or name.startswith("_"):
        text = re.sub("_+", "_", text).strip("_")[:40]
    text = text if text.isidentifier() else f"x{text}"
    reserved = keyword.iskeyword(text) or text in ("Intercept", "inf", "Inf", "nan", "NaN", "NA")
    return f"{text}_" if reserved else text
