"""Find the columns that together code one factor: dummies, effect codes or nested codes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from glmreport.design import Array
from glmreport.errors import SpecificationError, listing

_CHANCE = np.log(0.02)
# Such a word begins the names of separate conditions, and not those of one factor's levels.
_VERBS = {"has", "had", "is", "was", "any", "ever", "use", "uses", "used", "hx", "dx", "flag"}
_NEGATIVE = re.compile(
    r"(no|not|non|none|never|n|false|absent)\b|un(?=checked|selected|ticked)", re.I
)


@dataclass(frozen=True, eq=False)
class Dummies:
    """`patterns` has a row for each level of the factor, the most frequent first.

    `codes` has the same as numbers, with 0 and 1 for the likes of "No" and "Yes".
    """

    patterns: pd.DataFrame
    codes: pd.DataFrame

    @property
    def names(self) -> list[str]:
        return list(self.patterns.columns)

    @property
    def typical(self) -> dict[str, Any]:
        return self.patterns.to_dict("records")[0]

    @property
    def covers_every_row(self) -> bool:
        """Whether these are dummies with no level left out."""
        codes = self.codes.to_numpy(float)
        return bool((codes.sum(axis=1) == 1).all() and np.isin(codes, (0, 1)).all())

    def completed(self, setting: Mapping[str, Any], strict: bool = True) -> dict[str, Any]:
        """The codes of the level that a setting of some columns stands for.

        Of the levels that have it, that is the one which differs least from those that do not. So
        a dummy's 0 is the reference level, and a contrast compares what its coefficient does.
        """
        codes, given = self.codes.to_numpy(float), [n for n in self.names if n in setting]
        marks = {name: self.patterns[name] == setting[name] for name in given}
        # A share, such as 0.3, asks for a mixture with the reference level.
        marks |= {n: self.codes[n] == self.codes[n].min() for n in given if not marks[n].any()}
        fits = np.all(list(marks.values()), axis=0)
        if not fits.any():
            raise self._never({name: int(mark.argmax()) for name, mark in marks.items()})
        rest = codes[~fits] if not fits.all() else codes
        distances = np.array([(row != rest).sum(axis=1).min() for row in codes[fits]])
        if strict and self.covers_every_row and fits.sum() > 1:
            raise SpecificationError(
                f"The dummies {listing(self.names)} cover every row, which leaves no reference "
                f"level for {given[0]!r} = 0 to stand for. Set one of them to 1, or use one "
                "categorical column in their place."
            )
        level = self.patterns[fits].iloc[[distances.argmin()]].to_dict("records")[0]
        return {name: value for name, value in level.items() if name not in given}

    def _never(self, rows: Mapping[str, int]) -> SpecificationError:
        """`rows` has, for each column that was set, a pattern that holds its value."""
        ones = [name for name, row in rows.items() if self.codes[name][row] == 1]
        cells = {name: self.patterns[name][row] for name, row in rows.items()}
        shown = {
            n: cell if isinstance(cell, str) else f"{float(cell):g}" for n, cell in cells.items()
        }
        values = " and ".join(f"{name!r} = {value}" for name, value in shown.items())
        if len(ones) > 1 and not (self.codes[ones[:2]] == 1).all(axis=1).any():
            fact = f"{ones[0]!r} and {ones[1]!r} are never both {shown[ones[0]]} in the data"
        else:
            fact = f"No row has {values}"
        return SpecificationError(
            f"{fact}, because {listing(self.names)} code the levels of one variable. Set only one "
            "of them, or use one categorical column in their place."
        )


def dummy_sets(
    frame: Mapping[str, pd.Series], factors: set[str], data: pd.DataFrame | None
) -> list[Dummies]:
    """`factors` are used by their levels already. `data` has the user's other columns."""
    words = {name: pair for name in frame if (pair := _two_words(frame[name]))}
    numbers = {n: frame[n] == words[n][1] if n in words else frame[n] for n in frame}
    levels: dict[str, Array] = {}
    for name, values in numbers.items():
        if (own := _few_values(values, 2 if name in factors else 3)) is not None:
            levels[name] = own
    if len(levels) < 2:
        return []
    dummies = [name for name, own in levels.items() if len(own) == 2]
    marks = {name: (numbers[name] == levels[name][1]).to_numpy() for name in dummies}
    sets = list(_exclusive(marks, frame[dummies[0]].index, data)) if len(dummies) > 1 else []
    taken = {name for names in sets for name in names}
    sets += _linked({name: numbers[name] for name in levels if name not in taken}, levels)
    found = []
    for codes in (_patterns({name: numbers[name] for name in names}) for names in sets):
        worded = {n: np.take(words[n], codes[n].astype(int)) for n in codes if n in words}
        found.append(Dummies(pd.DataFrame(dict(codes.items()) | worded), codes))
    # Scores with three values are codes only if they can do no more than tell levels apart.
    return [c for c in found if set(c.names) <= set(dummies) or len(c.patterns) == len(c.names) + 1]


def _two_words(values: pd.Series) -> list[str]:
    """The levels of a column of text, the negative first, if they are the likes of No and Yes."""
    levels = list(values.cat.categories) if isinstance(values.dtype, pd.CategoricalDtype) else []
    if len(levels) != 2 or not all(isinstance(level, str) for level in levels):
        return []
    negative = [level for level in levels if _NEGATIVE.match(level)]
    return sorted(levels, key=lambda level: level not in negative) if len(negative) == 1 else []


def _few_values(values: pd.Series, most: int) -> Array | None:
    if values.dtype.kind not in "iufb" or len(np.unique(values.to_numpy()[:200])) > most:
        return None
    distinct = np.sort(values.unique())
    return distinct if 1 < len(distinct) <= most else None


def _patterns(numbers: Mapping[str, pd.Series]) -> pd.DataFrame:
    """A tie goes to the reference level, and then to the first column's."""
    counts = pd.DataFrame(numbers).groupby(list(numbers)[::-1]).size()
    order = counts.sort_values(ascending=False, kind="stable").index
    return order.to_frame(index=False)[list(numbers)]


def _together(marks: Sequence[Array]) -> Array:
    """The number of rows that each pair of Boolean columns shares."""
    bits = np.array([np.packbits(mark) for mark in marks])
    bits = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)
    return np.array([np.bitwise_count(bits & own).sum(axis=1, dtype=np.int64) for own in bits])


def _log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def log_chance_apart(first: Any, second: Any, rows: int) -> Any:
    """That unrelated sets of rows, of these sizes, share none."""
    return _log_choose(rows - first, np.minimum(second, rows - first)) - _log_choose(rows, second)


def _stem(name: str) -> str | None:
    """The "race" of "race_black", as `get_dummies` and a design matrix name their columns."""
    found = re.match(r"(.+?)(_|\[|\.|: ?|==?).", name)
    return found[1] if found and found[1].lower() not in _VERBS else None


def _exclusive(
    marks: Mapping[str, Array], index: pd.Index, data: pd.DataFrame | None
) -> Iterator[list[str]]:
    """Sets of dummies that are never 1 together, where that is more than their being rare."""
    names, rows = list(marks), len(index)
    together = _together(list(marks.values()))
    sizes, stems = np.diag(together), list(map(_stem, names))

    def chance(members: list[int]) -> float:
        own = sizes[members]
        return float(log_chance_apart(np.cumsum(own) - own, own, rows).sum())

    by_stem: dict[Any, list[int]] = {}
    for place, stem in enumerate(stems):
        by_stem.setdefault(stem or place, []).append(place)
    # A stem that is shared by columns which overlap says nothing, unless they fall into runs.
    units: list[list[int]] = []
    for members in by_stem.values():
        apart = np.count_nonzero(together[np.ix_(members, members)]) == len(members)
        units += [members] if apart else [[place] for place in members]
    named = {place for unit in units if len(unit) > 1 for place in unit}

    sets: list[list[int]] = []
    for unit in sorted(units, key=lambda unit: -sizes[unit].sum()):
        overlaps = together[unit].sum(axis=0) > 0
        for members in sorted(sets, key=lambda members: -sizes[members].sum()):
            if not overlaps[members].any():
                members += unit
                break
        else:
            sets.append(list(unit))

    for members in (sorted(members) for members in sets if len(members) > 1):
        own = {names[place]: marks[names[place]] for place in members}
        if data is not None and _are_levels_of_a_column(own, index, data):
            yield list(own)
            continue
        # A rare dummy avoids the others by chance, unless it is listed or named with them.
        total, limit = sizes[members].sum(), _CHANCE - np.log(len(names) - 1)
        sure = [k for k in members if log_chance_apart(total - sizes[k], sizes[k], rows) < limit]
        beside = [k for k in members if k - 1 in members or k + 1 in members]
        family = [k for k in members if k in named]
        if family and len({stems[k] for k in family}) > 1 and not set(family) <= set(sure):
            yield from ([names[k] for k in unit] for unit in units if unit[0] in family)
            continue
        kept = sorted({*sure, *(family or beside)})
        in_a_row = bool(kept) and kept[-1] - kept[0] < len(kept)
        tried = np.log(len(names) - 1) if in_a_row else _log_choose(len(names), len(kept))
        if len(kept) > 1 and (family or chance(kept) + tried < _CHANCE):
            yield [names[k] for k in kept]


def _are_levels_of_a_column(own: Mapping[str, Array], index: pd.Index, data: pd.DataFrame) -> bool:
    """Whether each dummy marks one value of some column in the user's data."""
    firsts = [int(mark.argmax()) for mark in own.values()]
    rows = np.union1d(firsts, np.arange(0, len(index), len(index) // 500 + 1))
    wanted = np.array([mark[rows] for mark in own.values()])
    for _, column in data.iloc[index[rows]].items():
        if pd.api.types.is_hashable(column.iloc[0]):
            codes = pd.factorize(column)[0]
            if np.array_equal(codes == codes[np.searchsorted(rows, firsts)][:, None], wanted):
                return True
    return False


def _linked(numbers: Mapping[str, pd.Series], levels: Mapping[str, Array]) -> list[list[str]]:
    """Sets of columns whose values combine in far fewer ways than unrelated ones' would."""
    if len(names := list(numbers)) < 2:
        return []
    marks = [(numbers[name] == level).to_numpy() for name in names for level in levels[name]]
    counts = np.array([len(levels[name]) for name in names])
    together, starts = _together(marks), np.cumsum(counts) - counts
    sizes = np.diag(together)

    def by_pair(cells: Array) -> Array:
        return np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)

    chances = by_pair(np.where(together, 0, log_chance_apart(sizes[:, None], sizes, len(marks[0]))))
    sparse = by_pair((together > 0).astype(int)) < counts[:, None] + counts
    links = sparse & (chances + _log_choose(len(names), 2) < np.log(1e-3))
    labels = connected_components(links, directed=False)[1]
    sets = ([names[k] for k in np.flatnonzero(labels == label)] for label in np.unique(labels))
    return [own for own in sets if len(own) > 1]
