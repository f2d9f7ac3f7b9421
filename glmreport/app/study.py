"""The choices as they apply to the data at hand.

A choice that no longer fits, such as a predictor that has become the outcome, is passed over and
never deleted, so that it returns when the other choice is changed back.
"""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from glmreport.app.choices import Choices, Exclusion, Group, Model, Shape, Value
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
        return [*(_OF_NUMBERS if column.kind == "number" else ()), "is", "is not", "missing"]

    def exclusion(self, own: Exclusion) -> Exclusion:
        """With a comparison and value that its variable can take, and a reason."""
        column, allowed = self.columns.get(own.variable or ""), self.comparisons(own.variable)
        if not column:
            return Exclusion()
        comparison = own.comparison if own.comparison in allowed else allowed[0]
        value = own.value if own.value is not None and _can_be(column, own.value) else None
        words = next((it.words for it in column.levels if it.value == value and it.words), value)
        verb = comparison.replace("is not", "other than").replace("is", "of")
        usual = f"{self.label(column.name)} {verb} {words if column.grouped else value}"
        usual = f"missing {self.label(column.name)}" if comparison == "missing" else usual
        reason = own.reason.strip() or (
            usual if comparison == "missing" or value is not None else ""
        )
        return own.model_copy(update={"comparison": comparison, "value": value, "reason": reason})

    def known(self, names: Iterable[str | None], *others: str | None) -> tuple[str, ...]:
        """Those of the names that the data have, once each, without the `others`."""
        return tuple(n for n in dict.fromkeys(names) if n and n in self.columns and n not in others)

    def _applied(self, model: Model, place: int) -> Model:
        name = model.name.strip() or f"Model {place + 1}"
        outcome = next(iter(self.known([model.outcome])), None)
        trials = next(iter(self.known([model.trials], outcome)), None)
        trials = trials if outcome and self.takes_trials(outcome) else None
        model = model.model_copy(update={"outcome": outcome, "trials": trials})
        families = [offer.family for offer in self.offers(model)]
        family = model.family if model.family in families else next(iter(families), None)
        predictors = self.known(model.predictors, outcome)
        focal = model.focal if model.focal in predictors else next(iter(predictors), None)
        by = [n for n in self.known(model.by, focal) if n in predictors]
        products = [
            tuple(n for n in self.known(own) if n in predictors) for own in model.interactions
        ]
        groups = {own.variable: own for own in model.groups if self.known([own.variable], outcome)}
        binary = outcome and not trials and self.columns[outcome].distinct == 2
        return Model(
            name=name,
            outcome=outcome,
            family=family,
            event=model.event
            if binary and model.event in self.columns[outcome or ""].values
            else None,
            trials=trials,
            exposure=model.exposure
            if takes_exposure(family) and self.known([model.exposure])
            else None,
            predictors=predictors,
            shapes={n: s for n in predictors if (s := model.shapes.get(n)) and s in self.shapes(n)},
            interactions=tuple((*own, None)[:3] for own in products if len(own) > 1),  # type: ignore[misc]
            groups=tuple(
                Group(
                    variable=n,
                    nested=own.nested,
                    slope=own.slope if own.slope in predictors else None,
                )
                for n, own in groups.items()
            ),
            clustered=model.clustered and len(groups) == 1,
            focal=focal,
            by=(*by, None, None)[:2],  # type: ignore[arg-type]
            points=model.points if focal and not self.columns[focal].grouped else (),
            held={
                n: value
                for n in self.known(predictors, focal, *by)
                if (value := model.held.get(n)) is not None and _can_be(self.columns[n], value)
            },
            covariates=model.covariates,
        )

    def takes_trials(self, outcome: str) -> bool:
        column = self.columns[outcome]
        numbers = column.numbers if column.kind == "number" and column.distinct > 2 else None
        return bool(numbers and numbers.whole and numbers.low >= 0)


def _can_be(column: Column, value: Value) -> bool:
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
