"""Headings for models that stand side by side, from what differs between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from glmreport.design import frames, native
from glmreport.displays.tables.terms import Terms, recoded
from glmreport.estimands.sample import cluster_name
from glmreport.model import Model
from glmreport.styles.wording.codings import SCHEMES, distinct_terms
from glmreport.styles.wording.notes import N
from glmreport.styles.wording.ratios import model_name, modeled
from glmreport.styles.wording.terms import piece_level
from glmreport.styles.wording.values import level
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.numbers import counted

_LONGEST = 40  # characters of terms that a column's heading can hold
_METHODS = {"bootstrap": "bootstrap", "simulation": "simulation", "delta": "delta method"}


@dataclass(frozen=True, eq=False)
class _Entry:
    model: Model
    terms: Terms


def headings_for(models: Sequence[Model], terms: Sequence[Terms]) -> list[str]:
    """Each aspect in turn is named for the models that the earlier ones did not tell apart."""
    entries = list(map(_Entry, models, terms))
    words: dict[_Entry, tuple[str, ...]] = dict.fromkeys(entries, ())
    aspects = (_outcome, _event, _family, _subgroup, _terms, _size, _coding, _link, _intervals)
    for aspect in aspects:
        for same in set(words.values()):
            alike = [entry for entry in entries if words[entry] == same]
            if len(alike) > 1 and len(set(found := aspect(alike))) > 1:
                words |= {entry: (*same, own) for entry, own in zip(alike, found, strict=True)}
    texts = [capitalized(", ".join(filter(None, own))) for own in words.values()]
    return [
        text if text and texts.count(text) == 1 else f"{text} ({k})" if text else f"Model {k}"
        for k, text in enumerate(texts, 1)
    ]


def family_name(model: Model) -> str:
    return model_name(model).removesuffix(" regression").removesuffix(" model")


def _outcome(entries: list[_Entry]) -> list[str]:
    return [
        e.model.label(e.model.outcome) + (" (log)" if e.model.family.ratio == "geometric" else "")
        for e in entries
    ]


def _event(entries: list[_Entry]) -> list[str]:
    """Which value of one outcome, for models of the same kind."""
    same = len({e.model.family.kind for e in entries}) == 1
    return [modeled(e.model).removeprefix("the ") if same else "" for e in entries]


def _family(entries: list[_Entry]) -> list[str]:
    return [family_name(entry.model) for entry in entries]


def _subgroup(entries: list[_Entry]) -> list[str]:
    """A column that has one value in a model's rows, and another or several in the others'."""
    models = [entry.model for entry in entries]
    if any(model.data is None for model in models):
        return []
    shared = set.intersection(*(set(frames.column_names(model.data)) for model in models))
    names = [name for name in frames.column_names(models[0].data) if name in shared]
    best: list[str] = []
    for name in (name for name in names if names.count(name) == 1):
        values = [_only_value(model, name) for model in models]
        own = [
            "pooled" if value is None else f"{m.label(name)}: {level(m, name, value)}"
            for m, value in zip(models, values, strict=True)
        ]
        # One constant column may be an accident of missing values, but a smaller frame is not.
        sizes = {len(model.data) for model in models}
        if len(set(own)) > max(len(set(best)), 1) and (None not in values or len(sizes) > 1):
            best = own
    return best


def _only_value(model: Model, name: str) -> object:
    first = pd.Series(list(model.data[name][:50])).astype(str)
    if first.nunique() > 1:  # which spares reading most columns whole
        return None
    values = frames.select(model.data, [name])[name]
    return native(values.iloc[0]) if (values == values.iloc[0]).fillna(False).all() else None


def _term_names(entry: _Entry) -> dict[object, str]:
    """The words for each term, keyed so that the order of an interaction does not matter."""
    model = entry.model
    found: dict[object, str] = {}
    for place, design in enumerate(entry.terms):
        for parts in distinct_terms(design):
            names = [part.name for part in parts]
            text = " × ".join(names)
            if place and model.fitted.grouping:
                text = f"random slope for {text}" if text else ""
            elif place and text and not any(parts == own for own in entry.terms[0]):
                text = f"{text} (zero part)"
            if text:
                found[place, frozenset(names)] = text
            if any(part.form and not part.coding for part in parts):
                found[place, frozenset(names), "curve"] = f"curve in {text}"
    offsets = filter(None, [model.design.exposure, model.design.offset])
    return found | {name: f"offset for {model.label(name)}" for name in offsets}


def _terms(entries: list[_Entry]) -> list[str]:
    """What each adds to the one before, or else what each has that the others do not all have."""
    terms = list(map(_term_names, entries))

    def listed(own: dict[object, str], known: set[object]) -> str:
        names = list(dict.fromkeys(text for key, text in own.items() if key not in known))
        fits = len(names) == 1 or len(", ".join(names)) <= _LONGEST
        return (series(names) if fits else counted(len(names), "term")) if names else ""

    def alone(own: dict[object, str]) -> str:
        short = len(", ".join(own.values())) <= _LONGEST
        return f"{listed(own, set()) or 'intercept'} only" if short else "base model"

    if all(before.keys() < own.keys() for before, own in pairwise(terms)):
        added = (f"+ {listed(own, set(before))}" for before, own in pairwise(terms))
        return [alone(terms[0]), *added]
    shared = set.intersection(*map(set, terms))
    plain = alone({key: text for key, text in terms[0].items() if key in shared})
    return [f"with {text}" if (text := listed(own, shared)) else plain for own in terms]


def _size(entries: list[_Entry]) -> list[str]:
    return [f"{N} = {entry.model.n:,}" for entry in entries]


def _coding(entries: list[_Entry]) -> list[str]:
    names = recoded([entry.terms for entry in entries])

    def words(entry: _Entry) -> str:
        found: dict[str, str] = {}
        for part in (part for parts in entry.terms[0] for part in parts):
            if part.name in names and (coding := part.coding) is not None:
                found.setdefault(
                    part.name,
                    SCHEMES.get(coding.scheme)
                    or f"reference: {piece_level(entry.model, coding.factor, coding.base[0])}",
                )
        return ", ".join(found.values())

    return list(map(words, entries))


def _link(entries: list[_Entry]) -> list[str]:
    return [f"{entry.model.family.link.name} link" for entry in entries]


def _intervals(entries: list[_Entry]) -> list[str]:
    models = [entry.model for entry in entries]
    kinds = [
        f"{'grouped' if model.fitted.grouping else 'clustered'} by {model.label(name)}"
        if (name := cluster_name(model))
        else f"robust ({model.settings.robust})"
        if model.settings.robust
        else "unclustered"
        if any(map(cluster_name, models))
        else "not robust"
        for model in models
    ]
    return kinds if len(set(kinds)) > 1 else [_METHODS[m.inference.method] for m in models]
