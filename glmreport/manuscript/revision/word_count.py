"""The length of a Word manuscript, in the parts that journals limit."""

from collections import Counter
from collections.abc import Sequence

from glmreport.manuscript.revision.word import CELL, LABELS, OBJECT, Paragraph

_PARTS = ("abstract", "text", "footnotes", "tables and figures", "references", "appendices")
_BY_KIND = {
    "note": "footnotes",
    "table": "tables and figures",
    "float": "tables and figures",
    "reference": "references",
}


def word_count(paragraphs: Sequence[Paragraph]) -> dict[str, int]:
    """The words of each part that has any. The title page and the keywords are in none."""
    counts: Counter[str] = Counter()
    front = (k for k, own in enumerate(paragraphs) if _is_front_matter(own))
    section, start = "text", max(front, default=-1) + 1
    for place, paragraph in enumerate(paragraphs):
        words = [w for w in paragraph.text.replace(OBJECT, "").split() if w != CELL.strip()]
        if paragraph.level == 1 and words == ["References"]:
            section = "references"
        elif paragraph.level == 1 and words[:1] == ["Appendix"]:
            section = "appendices"
        if paragraph.style == "abstract":
            counts["abstract"] += len(words)
        elif place >= start and paragraph.kind != "running head":
            counts[_BY_KIND.get(paragraph.kind, section)] += len(words)
    return {part: counts[part] for part in _PARTS if counts[part]}


def _is_front_matter(paragraph: Paragraph) -> bool:
    """Whether the text comes later, under every style's title page."""
    is_listed = paragraph.kind == "text" and paragraph.text.startswith(LABELS)
    return paragraph.kind in ("title", "byline") or paragraph.style == "abstract" or is_listed
