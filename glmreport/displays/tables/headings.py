"""Headings for models that stand side by side, from what differs between them."""

from collections.abc import Sequence
from itertools import pairwise

from glmreport.displays.tables.codings import SCHEMES
from glmreport.displays.tables.terms import recoded
from glmreport.results.coefficients import Coefficients
from glmreport.results.terms import distinct_terms
from glmreport.styles.wording.groups import heading
from glmreport.styles.wording.methods import METHODS, N
from glmreport.styles.wording.outcome import modeled
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.numbers import whole

_LONGEST = 40  # characters of terms that a column's heading can hold


def headings_for(entries: Sequence[Coefficients]) -> list[str]:
    """Each aspect in turn is named for the models that the earlier ones did not tell apart."""
    words: list[tuple[str, ...]] = [()] * len(entries)
    aspects = (_outcome, _event, _family, _subgroup, _terms, _size, _coding, _link, _intervals)
    for aspect in aspects:
        for same in set(words):
            alike = [place for place, own in enumerate(words) if own == same]
            if len(alike) > 1 and len(set(found := aspect([entries[k] for k in alike]))) > 1:
                for place, own in zip(alike, found, strict=True):
                    words[place] = (*same, own)
    texts = [capitalized(", ".join(filter(None, own))) for own in words]
    return [
        text if text and texts.count(text) == 1 else f"{text} ({k})" if text else f"Model {k}"
        for k, text in enumerate(texts, 1)
    ]


def _outcome(entries: list[Coefficients]) -> list[str]:
    return [e.model.outcome.label + (" (log)" if e.model.family.log_base else "") for e in entries]


def _event(entries: list[Coefficients]) -> list[str]:
    """Which value of one outcome, for models of the same kind."""
    same = len({e.model.family.modeled for e in entries}) == 1
    return [modeled(e.model).removeprefix("the ") if same else "" for e in entries]


def _family(entries: list[Coefficients]) -> list[str]:
    return [entry.model.family.title for entry in entries]


def _subgroup(entries: list[Coefficients]) -> list[str]:
    return [entry.subgroup for entry in entries]


def _term_names(entry: Coefficients) -> dict[object, str]:
    """The words for each term, keyed so that the order of an interaction does not matter."""
    model = entry.model
    found: dict[object, str] = {}
    for place, design in enumerate(entry.fixed_terms):
        for parts in distinct_terms(design):
            names = [part.name for part in parts]
            text = " × ".join(names)
            if place and text and not any(parts == own for own in entry.terms[0]):
                text = f"{text} (zero part)"
            if text:
                found[place, frozenset(names)] = text
            if any(part.form and not part.coding for part in parts):
                found[place, frozenset(names), "curve"] = f"curve in {text}"
    for own in model.random.terms if model.random else ():
        for effect in own.effects:
            text = f"random slope for {effect}" if effect else f"random intercept by {heading(own)}"
            if effect or (model.random and own != model.random.terms[0]):
                found[heading(own), effect] = text
    offsets = filter(None, [model.exposure, model.offset])
    return found | {name: f"offset for {model.label(name)}" for name in offsets}


def _terms(entries: list[Coefficients]) -> list[str]:
    """What each adds to the one before, or else what each has that the others do not all have."""
    terms = list(map(_term_names, entries))

    def listed(own: dict[object, str], known: set[object]) -> list[str]:
        return list(dict.fromkeys(text for key, text in own.items() if key not in known))

    nested = all(before.keys() < own.keys() for before, own in pairwise(terms))
    shared = set.intersection(*map(set, terms))
    known = [shared, *map(set, terms[:-1])] if nested else [shared] * len(terms)
    added = [listed(own, before) for own, before in zip(terms, known, strict=True)]
    if any(len(own) > 1 and len(", ".join(own)) > _LONGEST for own in added):
        return [f"model {k}" for k in range(1, len(terms) + 1)]
    base = listed(terms[0], terms[0].keys() - shared)
    plain = (
        f"{series(base or ['intercept'])} only"
        if len(", ".join(base)) <= _LONGEST
        else "base model"
    )
    return [f"{'+' if nested else 'with'} {series(own)}" if own else plain for own in added]


def _size(entries: list[Coefficients]) -> list[str]:
    return [f"{N} = {whole(entry.model.sample.n)}" for entry in entries]


def _coding(entries: list[Coefficients]) -> list[str]:
    names = recoded(entries)

    def words(entry: Coefficients) -> str:
        found: dict[str, str] = {}
        for part in (part for parts in entry.terms[0] for part in parts):
            if part.name in names and (coding := part.coding) is not None:
                found.setdefault(
                    part.name,
                    SCHEMES.get(coding.scheme) or f"reference: {coding.base[0]}",
                )
        return ", ".join(found.values())

    return list(map(words, entries))


def _link(entries: list[Coefficients]) -> list[str]:
    return [f"{entry.model.family.link} link" for entry in entries]


def _intervals(entries: list[Coefficients]) -> list[str]:
    def kind(entry: Coefficients) -> str:
        if clusters := entry.model.sample.clusters:
            return f"{'grouped' if clusters.random else 'clustered'} by {clusters.label}"
        if entry.robust:
            return f"robust ({entry.robust})"
        return "unclustered" if any(e.model.sample.clusters for e in entries) else "not robust"

    kinds = list(map(kind, entries))
    return kinds if len(set(kinds)) > 1 else [METHODS[entry.method.name] for entry in entries]
