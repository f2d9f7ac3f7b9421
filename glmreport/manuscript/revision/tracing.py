"""Following text from a rendered Word file to the source of that day, and on to today's source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from glmreport.manuscript.revision.alignment import Matches, likeness, pairs, plain, words
from glmreport.manuscript.revision.history import Original, Outline, signature
from glmreport.manuscript.revision.markdown import ELEMENT, printed
from glmreport.manuscript.revision.source import Passage
from glmreport.manuscript.revision.word import LABELS, Paragraph

COMPUTED = "It touches a computed value, a citation, a cross-reference or the like."
CHANGED = "You have changed this text since the Word file was made."
_GENERATED = {
    "table": "It is in a table.",
    "float": "It is in the title or note of a table or figure.",
    "reference": "It is in the reference list, which is made from the bibliography.",
    "running head": "It is in the running head, which is set from the YAML.",
    "byline": "It is among the authors, who are set from the YAML.",
    "option": "This line is set from the YAML.",
}
_WORDS_OF_AN_ELEMENT = 15  # as many as a citation or an inline result is likely to print


class Unplaced(Exception):
    """An edit has no certain place in the source. The message says why."""


@dataclass(frozen=True)
class Span:
    """Units `start` to `end` of one of today's passages."""

    passage: int
    start: int
    end: int


@dataclass
class Trace:
    original: Original
    passages: list[Passage]

    @cached_property
    def sources(self) -> dict[int, list[int]]:
        """For each paragraph that the author typed, the outlines that it printed."""
        outlines, paragraphs = self.original.outlines, self.original.paragraphs
        chains: list[list[int]] = []
        for i, outline in enumerate(outlines):
            runs_on = i and outlines[i - 1].runs_in and outline.kind == "text"
            if runs_on or (i and outline.option == "subtitle"):
                chains[-1].append(i)
            else:
                chains.append([i])
        typed = [words(self._text(chain)) for chain in chains]
        spare = [_WORDS_OF_AN_ELEMENT * self._text(chain).count(ELEMENT) + 2 for chain in chains]
        shown = [words(paragraph.text) for paragraph in paragraphs]

        def score(i: int, j: int) -> float:
            common = len(typed[i] & shown[j])
            if not common or not _could_print(outlines[chains[i][0]], paragraphs[j]):
                return 0
            share = common / (len(typed[i]) + max(0, len(shown[j]) - common - spare[i]))
            return share + likeness(typed[i], shown[j]) / 100 if share >= 0.5 else 0

        titles = {i for i, chain in enumerate(chains) if outlines[chain[0]].option == "title"}
        found = {j: chains[i] for i, j in pairs(len(chains), len(shown), score).items()}
        return found | {j: chains[i] for i in titles for j in range(len(shown)) if score(i, j)}

    @cached_property
    def today(self) -> dict[int, list[int]]:
        """The passages that each outline has become, the likest first. Two may share one."""
        outlines, passages = self.original.outlines, self.passages
        then = [words(outline.text) for outline in outlines]
        now = [words(printed(passage.units)) for passage in passages]

        def score(i: int, j: int) -> float:
            alike = likeness(then[i], now[j])
            if alike < 0.3 or outlines[i].option != passages[j].option:
                return 0
            is_part = len(then[i] & now[j]) >= 0.8 * min(len(then[i]), len(now[j])) >= 4
            return (
                alike + (outlines[i].kind == passages[j].kind) / 100
                if alike >= 0.5 or is_part
                else 0
            )

        likest = pairs(len(then), len(now), score)
        found, free = {i: [j] for i, j in likest.items()}, set(range(len(now))) - {*likest.values()}
        for i, j in likest.items():
            for step in (-1, 1):  # since then it was divided, or joined to its neighbor
                k, rest = j + step, then[i] - now[j]
                while k in free and _is_within(now[k] - now[j], rest):
                    found[i].append(k)
                    k += step
                is_gone = 0 <= i + step < len(then) and i + step not in found
                if is_gone and _is_within(then[i + step] - then[i], now[j]):
                    found[i + step] = [j]
        return found

    def passages_of(self, paragraph: int) -> list[int]:
        return sorted({j for i in self.sources.get(paragraph, ()) for j in self.today.get(i, ())})

    def unmatched(self, paragraph: int, start: int, end: int) -> list[str]:
        """What the elements within this stretch of a paragraph printed."""
        if paragraph not in self.sources:
            return []
        places, text = self._matches(paragraph).places, self.original.paragraphs[paragraph].text
        own = "".join("\n" if i in places else text[i] for i in range(start, end))
        return [piece.strip() for piece in own.split("\n") if piece.strip()]

    def span(self, paragraph: int, start: int, end: int) -> Span:
        """Where these characters of a rendered paragraph are now."""
        index, first, last = self._rendered_from(paragraph, start, end)
        outline = self.original.outlines[index]
        # An insertion needs both of its neighbors.
        needed = range(first, last) if first < last else range(first - 1, last + 1)
        for passage in self.today.get(index, ()):
            units = self.passages[passage].units
            places = Matches.of(outline.text, printed(units)).places
            now = [places.get(i, -2) for i in needed]
            if now[0] < -1 or now != list(range(now[0], now[0] + len(now))):
                continue
            span = Span(passage, *((now[0], now[-1] + 1) if first < last else [now[1]] * 2))
            elements = [signature(u) for u in units[span.start : span.end] if u.kind != "text"]
            if elements == _elements(outline, first, last):
                return span
        raise Unplaced(CHANGED)

    def already_has(self, paragraph: int, start: int, end: int, new: str) -> bool:
        """Whether today's source has this text in place of those characters."""
        text = self.original.paragraphs[paragraph].text
        places = self._matches(paragraph).places if paragraph in self.sources else {}
        marked = "".join(c if i in places else ELEMENT for i, c in enumerate(text))
        before, after = marked[:start].split(ELEMENT)[-1], marked[end:].split(ELEMENT)[0]
        left = re.findall(r"(?s)(?:\S+\s*)?\S*\s*\Z", before[-60:])[0] or "\n" * (start == 0)
        right = re.findall(r"\A\s*\S*(?:\s+\S+)?", after)[0] or "\n" * (end == len(text))
        own = self.passages_of(paragraph)
        nearby = self.passages[max(own[0] - 1, 0) : own[-1] + 2] if own else []
        now = plain("".join(f"\n{printed(passage.units)}\n" for passage in nearby))
        now = now.replace("\n\n", "\n")
        return plain(left + new + right) in now and plain(left + text[start:end] + right) not in now

    def _rendered_from(self, paragraph: int, start: int, end: int) -> tuple[int, int, int]:
        """The outline that printed these characters, and where in it they were."""
        if paragraph not in self.sources:
            own = self.original.paragraphs[paragraph]
            kind = "option" if own.text.startswith(LABELS) else own.kind
            raise Unplaced(_GENERATED.get(kind, "This paragraph is generated, not typed."))
        matches, chain = self._matches(paragraph), self.sources[paragraph]
        if (span := matches.span(start, end)) is None:
            raise Unplaced(COMPUTED)
        (first, last), matched = span, set(matches.places.values())
        text = self._text(chain)
        if any(i not in matched and text[i] not in (" ", ELEMENT) for i in range(first, last)):
            raise Unplaced(COMPUTED)
        # Beside text that no element printed, such as the label of an appendix.
        is_beside = start == end and not {start - 1, start} <= matches.places.keys()
        own = self.original.paragraphs[paragraph]
        is_after_number = own.level and re.fullmatch(r"[A-Z]+\. ", own.text[:start])
        if is_beside and not is_after_number and {first - 1, first} <= matched:
            raise Unplaced(COMPUTED)
        for index in chain:
            outline = self.original.outlines[index]
            if 0 <= first <= last <= len(outline.text):
                kinds = {kind for kind, _ in _elements(outline, first, last)} - {"hidden"}
                if kinds <= {"whole"} and (kinds or not self.unmatched(paragraph, start, end)):
                    return index, first, last
            first, last = first - len(outline.text) - 1, last - len(outline.text) - 1
        raise Unplaced(COMPUTED)

    def _text(self, chain: Sequence[int]) -> str:
        return ELEMENT.join(self.original.outlines[i].text for i in chain)

    def _matches(self, paragraph: int) -> Matches:
        text = self.original.paragraphs[paragraph].text
        return Matches.of(text, self._text(self.sources[paragraph]))


def _is_within(part: frozenset[str], whole: frozenset[str]) -> bool:
    return len(part & whole) >= max(0.8 * len(part), 4)


def _elements(outline: Outline, start: int, end: int) -> list[list[str]]:
    return outline.elements[outline.text[:start].count(ELEMENT) : outline.text[:end].count(ELEMENT)]


def _could_print(outline: Outline, paragraph: Paragraph) -> bool:
    if outline.option == "title":
        return paragraph.kind == "title"
    if outline.kind == "note" or (outline.kind == "heading" and not outline.runs_in):
        return paragraph.kind == outline.kind
    return paragraph.kind in ("text", "list", "quote")
