"""What was done to a Word file, tracked or not, found by comparing it with the one rendered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby

from glmreport.manuscript.revision.alignment import (
    Group,
    likeness,
    paragraph_groups,
    plain,
    starts,
    tokens,
    words,
)
from glmreport.manuscript.revision.word import OBJECT, Paragraph, WordFile

_SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))  # a paragraph may be split, or joined to others
_SEPARATE = ("heading", "table", "float", "reference", "note", "running head")
_KNOWN_BY_PLACE = {"heading", "table", "title", "note", "float", "running head"}  # if reworded
_WITHIN_A_PHRASE = re.compile(r"[^\w.?!\n]*(?:\w+\b[^\w.?!\n]*){0,2}")  # two words at most


@dataclass(frozen=True)
class Edit:
    """A change to characters `start` to `end` of the rendered `paragraphs`, joined by newlines.

    With no paragraphs it adds one, ahead of `paragraphs.start`. `action` is "text", "emphasis",
    "add", "remove", "style" or "look", and `new` is what the editor left in its place.
    """

    action: str
    paragraphs: range
    start: int
    end: int
    old: Paragraph
    new: Paragraph
    author: str


def group_paragraphs(old: Sequence[Paragraph], new: Sequence[Paragraph]) -> list[Group]:
    before, after = ([words(paragraph.text) for paragraph in side] for side in (old, new))
    unchanged = {p.text for p in old} & {p.text for p in new}

    def score(these: range, those: range) -> float:
        paragraphs = [*(old[i] for i in these), *(new[j] for j in those)]
        kinds = {paragraph.kind for paragraph in paragraphs}
        ones, others = [before[i] for i in these], [after[j] for j in those]
        one, other = frozenset().union(*ones), frozenset().union(*others)
        alike = likeness(one, other)
        if len(paragraphs) > 2:
            parts = [(part, other) for part in ones] + [(part, one) for part in others]
            is_shared = all(2 * len(part & whole) >= len(part) for part, whole in parts)
            return alike - 0.01 if is_shared and kinds.isdisjoint(_SEPARATE) else -1
        if paragraphs[0].text == paragraphs[1].text:
            return 1.1
        has_moved = any(paragraph.text in unchanged for paragraph in paragraphs)
        if alike < 0.6 and (has_moved or len(kinds) > 1):
            return -1
        return alike + 0.001 if alike > 0.3 or kinds <= _KNOWN_BY_PLACE else -1

    texts = [[plain(paragraph.text) for paragraph in side] for side in (old, new)]
    return list(paragraph_groups(texts[0], texts[1], score, _SHAPES))


def find_edits(old: Sequence[Paragraph], edited: WordFile, groups: list[Group]) -> Iterator[Edit]:
    new = edited.paragraphs

    def author(within: Paragraph, start: int, end: int) -> str:
        near = (c.author for c in within.changes if c.start <= end + 1 and start - 1 <= c.end)
        untracked = f"{edited.saved_by} (not tracked)" if edited.saved_by else "An unnamed editor"
        return " and ".join(dict.fromkeys(near)) or untracked

    for these, those in groups:
        before, after = _joined([old[i] for i in these]), _joined([new[j] for j in those])
        size = len(before.text)
        if not those:  # its tracked deletion is found where the text goes on
            is_last = those.start >= len(new)
            next_one = new[those.start - is_last]
            place = len(next_one.text) if is_last else 0
            yield Edit("remove", these, 0, size, before, after, author(next_one, place, place))
        elif not these:
            yield Edit("add", these, 0, 0, before, after, author(after, 0, len(after.text)))
        else:
            differences = list(_differences(before, after))
            for action, i, k, j, n in differences:
                sides = _part(before, i, k), _part(after, j, n)
                yield Edit(action, these, i, k, *sides, author(after, j, n))
            unseen = (
                change
                for change in after.changes
                if (change.is_format or OBJECT in after.text[change.start : change.end])
                and after.text[change.start : change.end].strip()
                and not any(j < change.end and change.start < n for *_, j, n in differences)
            )
            if change := next(unseen, None):
                yield Edit("look", these, 0, size, before, after, change.author)
            kinds = {before.kind, after.kind}
            is_restyled = len(kinds) > 1 and kinds <= {"text", "list", "quote"}
            if (is_restyled or before.level != after.level) and new[those[0]].has_own_style:
                yield Edit(
                    "style", these, 0, size, before, after, author(after, 0, len(after.text))
                )


def rewordings(old: Sequence[Paragraph], edits: Sequence[Edit]) -> list[tuple[list[int], Edit]]:
    """Each run of edits that reword one phrase, with the single edit that they amount to."""
    found: list[tuple[list[int], Edit]] = []
    for i, edit in enumerate(edits):
        if edit.action != "text":
            continue
        if found and (last := found[-1][1]).paragraphs == edit.paragraphs:
            between = _joined([old[k] for k in edit.paragraphs]).text[last.end : edit.start]
            if _WITHIN_A_PHRASE.fullmatch(between) and last.author == edit.author:
                sides = {
                    side: Paragraph(one.kind, one.level, one.text + between + other.text)
                    for side, one, other in (
                        ("old", last.old, edit.old),
                        ("new", last.new, edit.new),
                    )
                }
                whole = replace(last, end=edit.end, old=sides["old"], new=sides["new"])
                found[-1] = [*found[-1][0], i], whole
                continue
        found.append(([i], edit))
    return [each for each in found if len(each[0]) > 1]


def _differences(old: Paragraph, new: Paragraph) -> Iterator[tuple[str, int, int, int, int]]:
    a, b = tokens(old.text), tokens(new.text)
    at, to = starts(a), starts(b)
    blocks = [(0, 0, len(a))] if a == b else _common(a, b)
    i = j = 0
    for next_i, next_j, size in [*blocks, (len(a), len(b), 0)]:
        if (i, j) != (next_i, next_j):
            yield "text", at[i], at[next_i], to[j], to[next_j]
        i, j, shift = next_i + size, next_j + size, to[next_j] - at[next_i]
        changed = {
            k: old.emphasis[k] ^ new.emphasis[k + shift]
            for k in range(at[next_i], at[i])
            if not old.text[k].isspace()
        }
        for flags, group in groupby(changed, changed.__getitem__):
            if flags and (run := list(group)):
                yield "emphasis", run[0], run[-1] + 1, run[0] + shift, run[-1] + 1 + shift


def _common(a: list[str], b: list[str]) -> list[tuple[int, int, int]]:
    """The stretches that were left alone. A space between two changes is part of one change."""
    blocks = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
    return [(i, j, size) for i, j, size in blocks if a[i : i + size] not in ([], [" "])]


def _joined(paragraphs: list[Paragraph]) -> Paragraph:
    whole = Paragraph(paragraphs[0].kind, paragraphs[0].level) if paragraphs else Paragraph()
    for number, paragraph in enumerate(paragraphs):
        shift = len(whole.text) + bool(number)
        whole.text += "\n" * bool(number) + paragraph.text
        whole.emphasis += [0] * bool(number) + paragraph.emphasis
        whole.changes += [
            replace(c, start=c.start + shift, end=c.end + shift) for c in paragraph.changes
        ]
    return whole


def _part(whole: Paragraph, start: int, end: int) -> Paragraph:
    return Paragraph(whole.kind, whole.level, whole.text[start:end], whole.emphasis[start:end])
