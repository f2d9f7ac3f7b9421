"""Text that is broken into lines to fit the room that a figure has for it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from glmreport.typeset.english import capitalized
from glmreport.typeset.figure import literal
from glmreport.typeset.fonts import inches
from glmreport.typeset.notation import notation
from glmreport.typeset.text import one_line, plain

#: Type sizes in points: that of titles, and that of ticks, keys and panel headings.
TITLE, TEXT = 10, 9
_LEADING = 1.25
_SHORT_ASIDE = 16


@dataclass(frozen=True)
class Label:
    """Marked lines, which measure themselves in inches."""

    lines: tuple[str, ...]
    points: float

    @property
    def width(self) -> float:
        return max(inches(plain(line), self.points) for line in self.lines)

    @property
    def height(self) -> float:
        return len(self.lines) * self.points * _LEADING / 72

    def __str__(self) -> str:
        """As Matplotlib takes it."""
        return "\n".join(map(literal, self.lines))


def _words(marked: str) -> list[str]:
    """The pieces between which a line may break. A short aside, such as (n = 20), is one."""
    found: list[str] = []
    for piece in re.findall(r"\([^()]*\)[^ ]* *|[^ ]+ *", marked):
        whole = len(plain(piece)) <= _SHORT_ASIDE
        found += [piece] if whole else re.findall(r"[^ ]+ *", piece)
    return found


def longest_word(marked: str) -> float:
    return max((inches(plain(word).strip(), TEXT) for word in _words(marked)), default=0)


def _fill(words: list[str], room: float, points: float) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and inches(plain(lines[-1] + word).rstrip(), points) > room:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def fitted(marked: str, room: float, points: float = TEXT, most: int | None = None) -> Label:
    """The text on even lines no wider than `room`, cut short if it needs more than `most`.

    >>> fitted("how often do you feel tired?", 1.3).lines
    ('How often do', 'you feel tired?')
    """
    marked = capitalized(notation().written(one_line(marked)))
    if inches(plain(marked), points) <= room:
        return Label((marked,), points)
    words = []
    for word in _words(marked):
        if inches(plain(word).rstrip(), points) <= room:
            words.append(word)
            continue
        # Such as a column's name, or a script that is written without spaces.
        for piece in re.split(r"(?<=[ _/.-])", plain(word)):
            words += [piece] if inches(piece.rstrip(), points) <= room else list(piece)
    lines = _fill(words, room, points)
    if most is not None and len(lines) > most:
        last = _fill(list(plain(lines[most - 1])), room - points / 72, points)[0]
        return Label((*lines[: most - 1], f"{last}…"), points)
    while len(even := _fill(words, room := 0.92 * room, points)) == len(lines) and room > 0.3:
        lines = even
    return Label(tuple(lines), points)


def fit_all(texts: Iterable[str], room: float) -> dict[str, Label]:
    return {text: fitted(text, room) for text in dict.fromkeys(texts)}


def ordered(texts: Iterable[str], labels: dict[str, Label]) -> pd.Categorical:
    """The texts as they are drawn, in the order of `labels`."""
    drawn = {text: str(label) for text, label in labels.items()}
    return pd.Categorical([drawn[text] for text in texts], list(dict.fromkeys(drawn.values())))
