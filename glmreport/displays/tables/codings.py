"""What a reader must be told of how factors were coded, and of terms that depend on others."""

import re
from collections import Counter
from collections.abc import Iterator

from glmreport.results.coefficients import Coefficients
from glmreport.results.model import Summary
from glmreport.results.terms import Coding, Part, Term, distinct_terms, moderators
from glmreport.results.variables import Variable
from glmreport.styles.wording.values import titled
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
    "helmert": "Each level is compared with the unweighted mean of those {side} it",
    "polynomial": "The coefficients are trends across the levels, in the order {levels}",
    "custom": "For {levels}, the codes are {codes}",
}


def coding_notes(result: Coefficients, ratios: bool) -> Iterator[str]:
    designs = list(map(distinct_terms, result.fixed_terms))
    terms = [term for design in designs for term in design]
    for part in (part for term in terms for part in term):
        if part.coding is not None and part.coding.scheme in _MEANINGS:
            yield _scheme(part.name, part.coding)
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
    if () in terms:
        lone = (term[0] for term in terms if len(term) == 1 and not moderators(term, terms))
        for part in lone:
            if (coded := _coded(part, result.model)) and 0 not in coded.levels:
                yield f"The intercept is for {part.name} {_zero(part, result.model)}."
    held = {
        " × ".join(_name(part, result.model) for part in term): series(
            dict.fromkeys(
                f"{_name(part, result.model)} {_zero(part, result.model)}" for part in own
            )
        )
        for design in designs
        for term in design
        if term and (own := list(moderators(term, design)))
    }
    if held:
        each = "; ".join(f"for {name}, with {places}" for name, places in held.items())
        yield f"A lower-order coefficient applies at one value of its moderators: {each}."
    if curves := dict.fromkeys(own for design in designs for own in _curves(design, result.model)):
        yield f"The terms for {series(curves)} are parts of a curve, and must be read together."
    parts = (part for term in terms for part in term if part.detail.startswith("degree "))
    if names := dict.fromkeys(part.name for part in parts if part.form == (False,)):
        yield f"The terms for {series(names)} are orthogonal polynomials, and not changes per unit."
    if ratios and any(sum(not part.within for part in term) > 1 for term in terms):
        yield "The ratio for an interaction term is a ratio of ratios."


def _name(part: Part, model: Summary) -> str:
    """Such as "the presence of a child", where the label alone would be read as the child."""
    names = [name for name in part.variables if name in model.variables]
    is_thing = len(names) == 1 and re.match("an? ", part.name) and not part.form
    return titled(model, names[0]) if is_thing else part.name


def _curves(terms: list[Term], model: Summary) -> list[str]:
    """The labels of the numbers that have several terms of their own, such as a square."""
    lone = (term[0].variables for term in terms if len(term) == 1)
    counts = Counter(name for names in lone if len(names) == 1 for name in names)
    several = (model.variables.get(name) for name, count in counts.items() if count > 1)
    return [own.label for own in several if own and own.continuous]


def _coded(part: Part, model: Summary) -> Variable | None:
    """Its variable, if that is a number that is shown as levels."""
    own = [model.variables[name] for name in part.variables if name in model.variables]
    is_plain = part.coding is None and not part.form and len(own) == 1
    return own[0] if is_plain and own[0].spread and own[0].levels else None


def _zero(part: Part, model: Summary) -> str:
    """Where all of a part's columns are 0."""
    if part.coding is None:
        if not (own := _coded(part, model)):
            is_lowest = any(str(own).startswith("bs(") for own in part.form)
            return (
                "at its minimum" if is_lowest else "at 0 on all its terms" if part.form else "at 0"
            )
        if 0 in own.levels:
            return f"set to {own.quoted(0)}" if own.worded(0) else "coded 0"
        codes = series(
            f"{code:g} for {own.quoted(code)}" if own.worded(code) else f"{code:g}"
            for code in own.levels
        )
        return f"at 0 (a value that no one has, since its codes are {codes})"
    if part.coding.base == part.coding.levels:
        return "averaged equally over its levels"
    return f"set to “{part.coding.base[0]}”" if part.coding.base else "at 0 on all its codes"


def _scheme(name: str, coding: Coding) -> str:
    levels = series(f"“{level}”" for level in coding.levels)
    codes = series(
        f"({', '.join(number(code, 0 if code.is_integer() else 2) for code in own)})"
        for own in coding.codes
    )
    side = "before" if coding.backward else "after"
    meaning = _MEANINGS[coding.scheme].format(levels=levels, codes=codes, side=side)
    if coding.divided:
        meaning += ", and the difference is divided by the number shown"
    return f"For {name}, {SCHEMES[coding.scheme]} was used: {meaning}."
