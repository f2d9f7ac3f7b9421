"""What a reader must be told of how factors were coded, and of terms that depend on others."""

from collections.abc import Iterator, Sequence

from glmreport.design.codings import Coding
from glmreport.model import Model
from glmreport.styles.wording.terms import Part, parts_of, piece_level
from glmreport.typeset.english import series
from glmreport.typeset.numbers import number

SCHEMES = {
    "separate": "one row per level",
    "deviation": "sum coding",
    "successive": "difference coding",
    "helmert": "Helmert coding",
    "polynomial": "orthogonal polynomial coding",
    "custom": "custom coding",
}
_MEANINGS = {
    "deviation": "Each level is compared with the unweighted mean of all levels",
    "successive": "Each level is compared with an adjacent one",
    "helmert": "Each level is compared with the unweighted mean of those before or after it",
    "polynomial": "The coefficients are trends across the levels, in the order {levels}",
    "custom": "For {levels}, the codes are {codes}",
}


def moderators(own: Sequence[Part], terms: Sequence[Sequence[Part]]) -> list[Part]:
    """The parts that are at 0 wherever this term's coefficient applies; for an intercept, all."""
    names = frozenset().union(*(part.variables for part in own))
    found: dict[str, Part] = {}
    for term in terms:
        shared = frozenset().union(*(part.variables for part in term if part.variables <= names))
        if shared == names:
            found |= {p.name: p for p in term if not p.variables <= names and not p.within}
    return list(found.values())


def distinct_terms(columns: Sequence[Sequence[Part]]) -> list[Sequence[Part]]:
    """One column of each term."""
    return list({tuple((p.name, p.within) for p in parts): parts for parts in columns}.values())


def coding_notes(model: Model, ratios: bool) -> Iterator[str]:
    blocks = model.family.blocks(model.fitted.likelihood.rows)
    designs = [
        distinct_terms(parts_of(model, model.design.parts[part]))
        for part in dict.fromkeys(block.part for block in blocks)
    ]
    terms = [term for design in designs for term in design]
    for part in (part for term in terms for part in term):
        if part.coding is not None and part.coding.scheme in _MEANINGS:
            yield _scheme(model, part.name, part.coding)
    for term in (term for term in terms if any(part.within for part in term)):
        levels = series(part.name for part in term if part.within)
        others = " × ".join(part.name for part in term if not part.within)
        if not others:
            yield f"The model has no common intercept, so the rows for {levels} hold intercepts."
        elif all(part.coding.scheme == "separate" for part in term if part.within and part.coding):
            yield (
                f"The coefficients of {others} are estimated within each level of {levels} and "
                "are not differences between its levels."
            )
    held: dict[str, dict[str, None]] = {}
    for design in designs:
        for part in (part for term in design if term for part in moderators(term, design)):
            held.setdefault(_zero(part), {})[part.name] = None
    if held:
        places = (f"{place} ({', '.join(sorted(held[place]))})" for place in sorted(held))
        yield (
            "A term that is part of an interaction applies with the other variable "
            f"{series(places, 'or')}."
        )
    if ratios and any(sum(not part.within for part in term) > 1 for term in terms):
        yield "The ratio for a product is a ratio of ratios."


def _zero(part: Part) -> str:
    """Where all of a part's columns are 0."""
    if part.coding is None:
        return "at 0 on all its terms" if part.form else "at 0"
    if part.coding.base == part.coding.levels:
        return "averaged equally over its levels"
    return "at its reference level" if part.coding.base else "at 0 on all its codes"


def _scheme(model: Model, name: str, coding: Coding) -> str:
    levels = series(f"“{piece_level(model, coding.factor, level)}”" for level in coding.levels)
    codes = series(
        f"({', '.join(number(code, 0 if code.is_integer() else 2) for code in own)})"
        for own in coding.codes.values()
    )
    meaning = _MEANINGS[coding.scheme].format(levels=levels, codes=codes)
    if coding.scheme == "helmert":
        first = next(own for own in coding.contrasts.values() if own.minus)
        side = "before" if coding.levels[0] in first.minus else "after"
        meaning = meaning.replace("before or after", side)
    if any(contrast.divisor != 1 for contrast in coding.contrasts.values()):
        meaning += ", and the difference is divided by the number shown"
    return f"For {name}, {SCHEMES[coding.scheme]} was used: {meaning}."
