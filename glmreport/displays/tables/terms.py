"""The rows of a coefficient table. Those of several models line up where they mean the same."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from glmreport.results.coefficients import Coefficient, Coefficients
from glmreport.results.estimates import Estimates
from glmreport.results.terms import Part, distinct_terms, label_of, moderators
from glmreport.results.tests import Test
from glmreport.styles.style import Style
from glmreport.styles.wording.groups import heading as level_heading
from glmreport.styles.wording.outcome import equation_heading
from glmreport.typeset.english import capitalized

ALL_CATEGORIES = "All categories together"


@dataclass(frozen=True)
class Key:
    """Where a row goes. A coefficient is known by its `meaning`, and any other row by its label."""

    group: str
    label: str = field(compare=False)
    under: str = ""
    meaning: Any = None

    def __post_init__(self) -> None:
        if self.meaning is None:
            object.__setattr__(self, "meaning", self.label)


@dataclass(frozen=True)
class Row:
    """A row with no estimates is a heading, or a `reference` level."""

    estimates: Estimates | None = None
    has_ratio: bool = False
    reference: bool = False
    auxiliary: bool = False
    bounded: bool = False
    intercept: bool = False
    coefficient: Coefficient | None = None
    #: For a heading, the test of its term.
    omnibus: Test | None = None


def recoded(results: Sequence[Coefficients]) -> set[str]:
    """The factors that the models code in different ways, such as with other reference levels."""
    ways: dict[str, set[Any]] = {}
    for term in (t for result in results for own in result.terms for t in distinct_terms(own)):
        for part in term:
            if part.coding is not None and not (part.within and len(term) > 1):
                base = part.coding.base if part.coding.scheme == "reference" else ()
                ways.setdefault(part.name, set()).add((part.coding.scheme, base))
    return {name for name, own in ways.items() if len(own) > 1}


def term_headings(results: Sequence[Coefficients]) -> dict[Any, str]:
    """One for each term that is tested whole, in whichever order the models multiply its parts."""
    rows = (row for result in reversed(results) for row in result.rows)
    return {_whole(row): capitalized(row.omnibus.term.label) for row in rows if row.omnibus}


def _whole(row: Coefficient) -> Any:
    return frozenset((part.name, () if part.coding else part.form) for part in row.term)


def rows_of(
    result: Coefficients,
    fixed: str,
    apart: Collection[str],
    headings: Mapping[Any, str],
    by_level: bool,
    style: Style,
) -> dict[Key, Row]:
    """`fixed` heads coefficients that have no other heading, and `apart` is from `recoded`.

    Random effects go under a heading for each level if they are `by_level`.
    """
    rows: dict[Key, Row] = {}
    found = _coefficients(result, fixed, apart, headings, marked=not style.reference)
    for key, row in [*found, *_auxiliary(result, by_level)]:
        while row.estimates is not None and key in rows:  # two variables may share a label
            key = replace(key, label=key.label + " ", meaning=(key.meaning,))
        rows[key] = row
    return rows


def _coefficients(
    result: Coefficients,
    fixed: str,
    apart: Collection[str],
    headings: Mapping[Any, str],
    marked: bool,
) -> Iterator[tuple[Key, Row]]:
    """A reference level is `marked` as one in its label, unless its cells say so."""
    for equation in result.model.family.equations:
        group = equation_heading(result.model, equation) or fixed
        own = _in_order([row for row in result.rows if row.equation == equation])
        others = distinct_terms([row.term for row in own]) if apart else []
        for found in own:
            intercept = all(part.within for part in found.term)
            row = Row(found.estimates, found.has_ratio, intercept=intercept, coefficient=found)
            heading = "" if intercept or equation.versus else headings.get(_whole(found), "")
            tested = Row(omnibus=found.omnibus.test if found.omnibus else None)
            if found.omnibus and equation.versus:
                yield Key(ALL_CATEGORIES, headings[_whole(found)]), tested
                tested = Row()
            # A term that applies at another's reference level changes its meaning with that level.
            held = [_at_zero(part) for part in moderators(found.term, others) if part.name in apart]
            parts = [*found.term, *filter(None, held)]
            meaning = frozenset(parts)
            if len(parts) != 1 or parts[0].coding is None or (row.intercept and apart):
                if heading:
                    yield Key(group, heading, "", ("heading", heading)), tested
                yield Key(group, capitalized(label_of(parts)), heading, meaning), row
                continue
            (part,), coding = parts, parts[0].coding
            heading, label = capitalized(part.name), part.detail
            yield Key(group, heading, "", ("heading", heading)), tested
            if coding.scheme == "reference" and part.name not in apart:
                base, label = capitalized(coding.base[0]), part.level
                meant = f"{base} (reference)"
                yield Key(group, meant if marked else base, heading, meant), Row(reference=True)
            yield Key(group, capitalized(label), heading, meaning), row


def _in_order(rows: Sequence[Coefficient]) -> list[Coefficient]:
    """With each factor's levels in the order in which they are read."""

    def place(row: Coefficient) -> int:
        order = row.term[0].coding.shown if len(row.term) == 1 and row.term[0].coding else ()
        return order.index(row.term[0].level) if order and row.term[0].level in order else 0

    runs = groupby(rows, lambda row: [part.name for part in row.term])
    return [row for _, run in runs for row in sorted(run, key=place)]


def _at_zero(part: Part) -> Part | None:
    """The level of a factor at which all its codes are 0."""
    if part.coding is None:
        return None
    base = part.coding.base
    detail = base[0] if len(base) == 1 else "mean of all levels" if base else "0 on all codes"
    return replace(part, detail=detail, form=(), within=True)


def _auxiliary(result: Coefficients, by_level: bool) -> Iterator[tuple[Key, Row]]:
    for row in result.auxiliary:
        parameter = row.parameter
        subjects = map(capitalized, row.subjects) if parameter.categories else row.subjects
        meaning = parameter.label, frozenset(row.subjects)
        under = ""
        if by_level and result.model.random and parameter.term is not None:
            under = capitalized(level_heading(result.model.random.terms[parameter.term]))
            yield Key(parameter.heading, under, "", ("heading", under)), Row(auxiliary=True)
        key = Key(parameter.heading, parameter.label.format(*subjects), under, meaning)
        bounded = parameter.range in ("share", "correlation")
        yield key, Row(row.estimates, auxiliary=True, bounded=bounded)
