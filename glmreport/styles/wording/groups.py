"""Words for a multilevel model's groups and random effects."""

from collections.abc import Iterator, Sequence

from glmreport.results.groups import Level, RandomEffects, Varying
from glmreport.results.model import Summary
from glmreport.styles.wording.clusters import noun_in, plural
from glmreport.typeset.english import capitalized, listed, series
from glmreport.typeset.numbers import whole

_INTERCEPT = "a random intercept"


def _own(level: Level) -> list[str]:
    """The labels that name a level: of classes in schools, "class"; of a crossing, both."""
    return list(level.labels[-1:] if level.is_subdivision else level.labels)


def name(level: Level) -> str:
    return " × ".join(_own(level))


def heading(term: Varying) -> str:
    return name(term.level) + (f" ({term.part} part)" if term.part else "")


def units(level: Level) -> str:
    """Such as "classes", or "levels of cohort code" where the label has no noun that is sure."""
    first, *more = _own(level)
    if more:
        return f"{name(level)} combinations"
    noun = noun_in(first, level.labelled)
    return plural(noun) if noun else "groups" if first.lower() == "group" else f"levels of {first}"


def counted(random: RandomEffects) -> str:
    """Such as "90 classes in 30 schools", or "250 participants and 30 items"."""
    # The cells of two crossed levels are no further units.
    levels, chains = [own for own in random.levels if not _own(own)[1:]] or random.levels, []
    for level in levels:
        if not any(other.parent == level for other in levels):
            chain = [level]
            while chain[-1].parent in levels:
                chain.append(chain[-1].parent)
            chains.append(" in ".join(f"{whole(own.count)} {units(own)}" for own in chain))
    return ", and ".join(chains) if len(chains) == 2 < len(levels) else series(chains)


def _effects(terms: Sequence[Varying]) -> str:
    def named(effects: Sequence[str]) -> str:
        slopes = [effect for effect in effects if effect]
        parts = [_INTERCEPT] if "" in effects else []
        if slopes:
            parts.append(
                f"{'random slopes' if slopes[1:] else 'a random slope'} for {series(slopes)}"
            )
        return " and ".join(parts)

    effects = [effect for term in terms for effect in term.effects]
    free = [term.effects for term in terms if term.correlated and term.effects[1:]]
    if len(effects) == 1 or len(free) == len(terms) == 1:
        return named(effects)
    if not free:
        return f"{named(effects)} (uncorrelated)"
    return f"{' and, independently, '.join(named(term.effects) for term in terms)}"


def structure(random: RandomEffects) -> Iterator[str]:
    """Sentences for a Method section."""
    levels = random.levels
    for part in dict.fromkeys(term.part for term in random.terms):
        terms, alike = [term for term in random.terms if term.part == part], dict[str, list[str]]()
        for level in dict.fromkeys(term.level for term in terms):
            count = "" if levels[1:] else f"the {whole(level.count)} "
            own = _effects([term for term in terms if term.level == level])
            alike.setdefault(own, []).append(count + units(level))
        clauses = []
        for effects, where in alike.items():
            if effects != _INTERCEPT:
                clauses.append(f"{effects}, varying across {series(where)}")
            elif where[1:]:
                clauses.append(f"random intercepts for {series(where)}")
            else:
                clauses.append(f"{effects} for {'' if levels[1:] else 'each of '}{where[0]}")
        yield f"{f'The {part} part had' if part else 'We included'} {listed(clauses)}."
    if len({term.part for term in random.terms}) > 1:
        yield "The parts’ random effects were independent."
    named = [level for level in levels if not _own(level)[1:]]
    links = [f"{units(own)} were nested in {units(own.parent)}" for own in named if own.parent]
    if len(tops := [units(own) for own in named if not own.parent]) > 1:
        links.append(f"{tops[0]} were crossed with {series(tops[1:])}")
    if links:
        yield capitalized(", and ".join(links) if len(links) == 2 else series(links)) + "."


def singular(random: RandomEffects) -> str:
    """What lay at its bound."""
    found = []
    for term in (term for term in random.terms if term.singular):
        where = f"across {units(term.level)}" + (f" in the {term.part} part" if term.part else "")
        effects = [f"slope for {e}" if e else "intercept" for e in term.vanished or term.effects]
        named = series(f"the {own}" for own in effects)
        if term.vanished:
            found.append(f"the variance of {named} {where} was estimated at or near zero")
        elif len(effects) == 2:
            found.append(f"the correlation of {named} {where} was estimated at its bound of ±1")
        else:
            found.append(f"the covariance matrix of {named} {where} was estimated at its bound")
    return (
        f"The fit was singular: {capitalized(series(found))}. We report the model as it was "
        "specified, but an estimate at its bound should be read with caution."
    )


def centred_label(kind: str, source: str, groups: str) -> str:
    """Such as "within-person stress"."""
    noun = noun_in(groups) or "group"
    source = source.lower() if source[1:].islower() else source
    return f"{kind}-{'person' if noun == 'participant' else noun} {source}"


def centring(model: Summary, only: str | None = None) -> str:
    """Says which part of its variable each such predictor is, or `only` the one so named."""
    found = []
    for own in (own for own in model.centred if only in (None, own.name)):
        noun = noun_in(own.groups) or "group"
        meaning = (
            f"the deviation from each {noun}’s own mean, and so compares observations of one {noun}"
            if own.kind == "within"
            else f"each {noun}’s mean, and so compares different {plural(noun)}"
        )
        found.append(f"{capitalized(model.label(own.name))} is {meaning}.")
        if own.beside_whole:
            sides = "between and within" if own.kind == "between" else "within and between"
            found.append(
                "Because the model also has the uncentered variable, this coefficient is "
                f"{'a contextual effect: ' if own.kind == 'between' else ''}the difference "
                f"of the associations {sides} {plural(noun)}."
            )
    return " ".join(found)
