"""The numbers that differ from the last render's, with changed conclusions first."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from glmreport.manuscript.revision.history import FOLDER, fingerprint
from glmreport.manuscript.revision.statements import NUMBER, Number, Statement
from glmreport.styles.style import APA, Style

_MOST_WORDS = 2_000  # to align, which takes time as their square


@dataclass(frozen=True)
class Change:
    """`conclusion` says which one changed with the number, if any did."""

    document: str
    place: str
    label: str
    old: str
    new: str
    conclusion: str = ""


def save(statements: list[Statement], document: Path, output: Path, style: Style = APA) -> Path:
    """Keep the numbers for the next render, with no word of the text or the code."""
    records = [
        [each.code, each.keys, each.words, [[n.text, n.role] for n in each.numbers]]
        for each in statements
    ]
    (file := _file(document, output)).parent.mkdir(exist_ok=True)
    file.write_text(json.dumps([fingerprint(repr(style)), records]), encoding="utf-8")
    return file


def _file(document: Path, output: Path) -> Path:
    return output / FOLDER / f"numbers-{fingerprint(document.name)}.json"


def since_last_render(
    new: list[Statement], document: Path, output: Path, style: Style = APA
) -> list[Change] | None:
    """None if the style has changed, which prints other numbers for the same results."""
    try:
        earlier, records = json.loads(_file(document, output).read_text(encoding="utf-8"))
        old = [Statement(c, k, w, [Number(*n) for n in own]) for c, k, w, own in records]
    except (OSError, ValueError, TypeError):
        return []
    if earlier != fingerprint(repr(style)):
        return None
    levels = [_Level(_alpha(each), style.stars) for each in (old, new)]
    places = [statement.place for statement in new]
    changes = [
        Change(document.name, after.place, *change)
        for before, after in _paired(old, new)
        for change in _differences(before, after, levels)
    ]
    return sorted(changes, key=lambda change: [*places, change.place].index(change.place))


@dataclass(frozen=True)
class _Level:
    """The paper's α, and the level that each further star stands for, if the style says."""

    alpha: float
    stars: tuple[float, ...]

    def is_reached(self, number: Number) -> bool:
        if number.role == "p":
            value, sign = _value(number), number.text[0]
            return value <= self.alpha if sign == "<" else value < self.alpha and sign != ">"
        levels = sorted(self.stars or [self.alpha], reverse=True)[: number.text.count("*")]
        return any(level <= self.alpha for level in levels)


def _paired(old: list[Statement], new: list[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """By their keys. What is left of each piece of code is compared as a whole."""
    gone, partners = dict(enumerate(old)), dict[int, Statement]()
    for depth in range(len(new[0].keys) if new else 0):
        waiting = defaultdict(list)
        for i, statement in gone.items():
            waiting[statement.keys[depth]].append(i)
        for j, statement in enumerate(new):
            if j not in partners and (same := waiting[statement.keys[depth]]):
                partners[j] = gone.pop(same.pop(0))
    yield from ((partners[j], new[j]) for j in sorted(partners))
    added = [statement for j, statement in enumerate(new) if j not in partners]
    for code in dict.fromkeys(statement.code for statement in (*added, *gone.values())):
        place = next((s.place for s in (*added, *new) if s.code == code), "Text that is gone")
        before, after = ([s for s in side if s.code == code] for side in (gone.values(), added))
        yield _whole(before, place), _whole(after, place)


def _whole(statements: list[Statement], place: str) -> Statement:
    words = [word for statement in statements for word in statement.words]
    return Statement("", [], words, [n for each in statements for n in each.numbers], place)


def _differences(
    old: Statement, new: Statement, levels: list[_Level]
) -> Iterator[tuple[str, str, str, str]]:
    blocks: Sequence[tuple[int, int, int]] = [(0, 0, len(new.words))] * (old.words == new.words)
    if not blocks and len(new.words) < _MOST_WORDS:
        blocks = SequenceMatcher(None, old.words, new.words, autojunk=False).get_matching_blocks()
    left, right = dict(enumerate(old.numbers)), dict(enumerate(new.numbers))
    for i, j, size in blocks:
        # Among other words, numbers that have only their order in common may be different things.
        if old.words == new.words or set(old.words[i : i + size]) != {NUMBER}:
            a, b = old.words[:i].count(NUMBER), new.words[:j].count(NUMBER)
            for k in range(old.words[i : i + size].count(NUMBER)):
                if left[a + k].role == right[b + k].role:
                    was, now = left.pop(a + k), right.pop(b + k)
                    if was.text != now.text:
                        yield now.label, was.text, now.text, _conclusion(was, now, levels)
    before, after = list(left.values()), list(right.values())
    if [n.text for n in before] != [n.text for n in after]:
        verdicts = [
            [level.is_reached(n) for n in side if n.role == "p"]
            for side, level in zip((before, after), levels, strict=True)
        ]
        is_reversed = all(verdicts) and set(verdicts[0]) != set(verdicts[1])
        label = f"{'reworded' if before else 'new'}, from {after[0].label}" if after else ""
        texts = ["; ".join(n.text for n in side) or "nothing" for side in (before, after)]
        yield label, texts[0], texts[1], "Significance" if is_reversed else ""


def _value(number: Number) -> float:
    digits = re.search(r"-?\d*\.?\d+(e[-+]?\d+)?", number.text.replace(",", "").replace("−", "-"))
    return float(digits[0]) if digits else 0.0


def _alpha(statements: list[Statement]) -> float:
    """The level that the paper states. Cronbach's α is told from it by its size."""
    stated = (_value(n) for each in statements for n in each.numbers if n.role == "alpha")
    return next((alpha for alpha in stated if 0 < alpha <= 0.2), 0.05)


def _conclusion(old: Number, new: Number, levels: list[_Level]) -> str:
    if new.role == "n":
        return "Sample size"
    was, now = levels[0].is_reached(old), levels[1].is_reached(new)
    if was != now:
        return "Now significant" if now else "No longer significant"
    null = 1 if new.role.startswith("ratio") else 0
    if (_value(old) - null) * (_value(new) - null) >= 0:
        return ""
    return f"A limit crossed {null}" if "limit" in new.role else "Direction" if null else "Sign"


def report(changes: list[Change]) -> str:
    """For the terminal. The total comes last, where a long list leaves it in view."""
    conclusions = [change for change in changes if change.conclusion]
    lines = ["Changed conclusions:"] * bool(conclusions)
    sizes: dict[tuple[str, str], list[str]] = defaultdict(list)  # every table's note repeats N
    for c in conclusions:
        line = f"  {c.conclusion}: {c.old} -> {c.new}  {c.label} ({c.document}, {c.place})"
        (sizes[c.old, c.new] if c.conclusion == "Sample size" else lines).append(line)
    lines += [first + f", and {len(more)} more" * bool(more) for first, *more in sizes.values()]
    others = [change for change in changes if not change.conclusion]
    for (document, place), own in groupby(others, lambda c: (c.document, c.place)):
        lines += [f"Changed in {document}, {place}:", *(f"  {_line(change)}" for change in own)]
    total = (
        f"Changes since the last render: {len(changes)}, with {len(conclusions)} to conclusions."
    )
    return "\n".join([*lines, total])


def _line(change: Change) -> str:
    return f"{change.old} -> {change.new}".ljust(20) + f"  {change.label}"
