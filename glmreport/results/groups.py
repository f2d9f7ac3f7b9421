"""A multilevel model's groups."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    """One grouping of the rows: `count` combinations of the factors with these `labels`.

    `parent` is the nearest level in which it is nested. Its last factor names it if it
    `is_subdivision` of the others, as with classes in schools, and not a crossing of them.
    """

    labels: tuple[str, ...]
    count: int
    parent: "Level | None" = None
    is_subdivision: bool = True
    #: Whether the last label came from the user or the file.
    labelled: bool = False


@dataclass(frozen=True)
class Varying:
    """A random term. `effects` has the label of each slope, or "" for an intercept.

    `part` is "count" or "zero" in a two-part model. If it is `singular`, the effects in `vanished`
    have no variance, or else there are none and the effects are perfectly correlated.
    """

    level: Level
    effects: tuple[str, ...]
    correlated: bool = True
    part: str = ""
    singular: bool = False
    vanished: tuple[str, ...] = ()


@dataclass(frozen=True)
class RandomEffects:
    terms: Sequence[Varying]
    estimator: str
    points: int | None = None
    #: Whether the variance within groups is the link's own, and not estimated.
    latent: bool = False

    @property
    def levels(self) -> list[Level]:
        return list(dict.fromkeys(term.level for term in self.terms))

    @property
    def several_factors(self) -> bool:
        return len({label for level in self.levels for label in level.labels}) > 1

    @property
    def singular(self) -> bool:
        return any(term.singular for term in self.terms)

    @property
    def dimensions(self) -> int:
        return sum(len(term.effects) for term in self.terms)


@dataclass(frozen=True)
class Centred:
    """The predictor `name` is the part of a variable that is "within" or "between" some groups."""

    name: str
    kind: str
    groups: str
    #: Whether the whole variable is a predictor too, which makes this one's slope a difference.
    beside_whole: bool = False
