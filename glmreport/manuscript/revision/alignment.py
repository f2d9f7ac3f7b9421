"""Which paragraphs of two texts correspond, and which characters of two paragraphs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, product

from glmreport.manuscript.revision.markdown import ELEMENT

Group = tuple[range, range]

# A number is one token with its sign, so that no change to it passes for an insertion beside it.
# A word ends where digits start, since those may be a raised citation.
WORD = re.compile(r"[^\W\d]+|\d\w*")
_TOKEN = re.compile(r"(?s)(?:(?<!\w)[-−])?(?:(?<![\w.)])\.)?\d+(?:[.,]\d+)*\w*|[^\W\d]+|.")
_PLAIN = str.maketrans("‘’“”\u00a0\u202f", "''\"\"  ")


def plain(text: str) -> str:
    """Without the differences that typesetting makes. Its length is the same."""
    return text.translate(_PLAIN)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(plain(text))


def starts(pieces: Sequence[str]) -> list[int]:
    return [0, *accumulate(map(len, pieces))]


def words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text.casefold()))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def best_groups(
    old: range,
    new: range,
    score: Callable[[range, range], float],
    shapes: Sequence[tuple[int, int]] = ((1, 1),),
) -> list[Group]:
    """Both sequences in order, as the groups that score most. An item alone scores nothing."""
    best: dict[tuple[int, int], tuple[float, int, int]] = {}
    for i, j in product(range(old.start, old.stop + 1), range(new.start, new.stop + 1)):
        steps = [
            (best[i - m, j - n][0] + (m and n and score(range(i - m, i), range(j - n, j))), m, n)
            for m, n in ((0, 1), (1, 0), *shapes)
            if (i - m, j - n) in best
        ]
        best[i, j] = max(steps, key=lambda step: step[0], default=(0.0, 0, 0))
    groups, i, j = [], old.stop, new.stop
    while (i, j) != (old.start, new.start):
        _, m, n = best[i, j]
        groups.append((range(i - m, i), range(j - n, j)))
        i, j = i - m, j - n
    return groups[::-1]


def paragraph_groups(
    old: Sequence[str],
    new: Sequence[str],
    score: Callable[[range, range], float],
    shapes: Sequence[tuple[int, int]] = ((1, 1),),
) -> Iterator[Group]:
    """As `best_groups`, which is slow and so is kept for the stretches that differ."""
    for tag, i, k, j, n in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            yield from ((range(a, a + 1), range(a - i + j, a - i + j + 1)) for a in range(i, k))
        else:
            yield from best_groups(range(i, k), range(j, n), score, shapes)


def pairs(rows: int, columns: int, score: Callable[[int, int], float]) -> dict[int, int]:
    """Each row's column, if it scores above zero: in order, or else as one that has moved."""
    scores = [[score(i, j) for j in range(columns)] for i in range(rows)]
    tops = [max(row, default=0) for row in scores]
    column_tops = [max(column) for column in zip(*scores, strict=True)]

    def in_order(row: range, column: range) -> float:
        # A passable partner in the same place must not displace the true one elsewhere.
        own = scores[row[0]][column[0]]
        return own if own > 0 and own >= max(tops[row[0]], column_tops[column[0]]) else -1

    found = {a[0]: b[0] for a, b in best_groups(range(rows), range(columns), in_order) if a and b}
    for i in sorted(set(range(rows)) - set(found), key=lambda i: -tops[i]):
        free = {j: scores[i][j] for j in set(range(columns)) - set(found.values())}
        top = [j for j, own in free.items() if own > 0 and own == max(free.values())]
        if len(top) == 1 and free[top[0]] >= column_tops[top[0]]:
            found[i] = top[0]
    return found


@dataclass(frozen=True)
class Matches:
    """Where each character of one text is in another, if that is certain."""

    places: dict[int, int]

    @staticmethod
    @lru_cache(maxsize=256)
    def of(one: str, other: str) -> "Matches":
        a, b = tokens(one), tokens(other)
        # Where a word could be either of two, reading from each end gives a different answer.
        backward = {(len(a) - 1 - i, len(b) - 1 - j) for i, j in _matching(a[::-1], b[::-1])}
        at, to = starts(a), starts(b)
        agreed = (pair for pair in _matching(a, b) if pair in backward)
        places = {at[i] + k: to[j] + k for i, j in agreed for k in range(len(a[i]))}
        return Matches(places | {-1: -1, len(one): len(other)})

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """A stretch's counterpart in the other text, unless it ends among unmatched text."""
        after = self.places[start - 1] + 1 if start - 1 in self.places else None
        if start == end:
            place = self.places.get(start) if after is None else after
            return None if place is None else (place, place)
        first = self.places.get(start, after)
        last = self.places[end - 1] + 1 if end - 1 in self.places else self.places.get(end)
        return None if first is None or last is None else (first, last)


def _matching(a: list[str], b: list[str]) -> Iterator[tuple[int, int]]:
    if a == b:
        yield from ((i, i) for i in range(len(a)))
        return
    for i, j, size in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks():
        # One word or a space matches by chance, unless it is beside an element or an end.
        is_anchored = j in (0, len(b) - size) or ELEMENT in b[j - 1 : j + size + 1]
        if is_anchored or sum(token[-1].isalnum() for token in a[i : i + size]) > 1:
            yield from ((i + k, j + k) for k in range(size))
