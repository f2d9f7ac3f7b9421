"""The terms of a model, by what they mean and not by how the formula spelt them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from glmreport.typeset.english import aside, series

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Coding:
    """How a factor was coded. All its codes are 0 at the mean of the levels in `base`, if any."""

    scheme: str
    levels: tuple[str, ...]
    base: tuple[str, ...]
    codes: tuple[tuple[float, ...], ...] = ()
    #: For Helmert coding, whether a level is compared with those before it and not those after.
    backward: bool = True
    divided: bool = False
    #: The levels in the order in which they are read.
    shown: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    """One of the things that a column multiplies. Equal parts mean the same in any model.

    `detail` says which of its columns this is, and `form` holds whatever else its meaning rests on.
    """

    name: str
    detail: str = ""
    form: tuple[object, ...] = ()
    #: Whether it picks out a level, and does not compare one with another.
    within: bool = False
    variables: frozenset[str] = field(default=frozenset(), compare=False)
    coding: Coding | None = field(default=None, compare=False)
    #: The level, if it is compared with the reference.
    level: str = field(default="", compare=False)
    #: For a power of a variable in another unit than the formula's: that unit's words, and what
    #: the formula's coefficient is multiplied by.
    unit: str = ""
    degree: int = 1
    multiplier: float = field(default=1, compare=False)

    @property
    def label(self) -> str:
        if not self.unit:
            return self.name + aside(self.detail)
        per = f"per [{self.unit}]{str(self.degree).translate(_RAISED)}"
        per = f"per {self.unit}" if self.degree == 1 else per
        return f"{self.name[:-1]}; {per})" if self.name.endswith(")") else self.name + aside(per)


#: The parts of one column. An intercept has none.
Term = tuple[Part, ...]


def label_of(parts: Sequence[Part]) -> str:
    """Such as "age × sex (women vs. men)", or "age for sex = women" for a slope in one level."""
    product = " × ".join(part.label for part in parts if not part.within)
    levels = [f"{part.name} = {part.detail}" for part in parts if part.within]
    return (product or "intercept") + (f" for {series(levels)}" if levels else "")


def distinct_terms(columns: Sequence[Term]) -> list[Term]:
    """One column of each term."""
    return list({tuple((p.name, p.within) for p in parts): parts for parts in columns}.values())


def moderators(own: Term, terms: Sequence[Term]) -> list[Part]:
    """The parts that are at 0 wherever this term's coefficient applies; for an intercept, all."""
    names = frozenset().union(*(part.variables for part in own))
    found: dict[str, Part] = {}
    for term in terms:
        shared = frozenset().union(*(part.variables for part in term if part.variables <= names))
        if shared == names:
            found |= {p.name: p for p in term if not p.variables <= names and not p.within}
    return list(found.values())
