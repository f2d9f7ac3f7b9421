"""The length of a Word manuscript, in the parts that journals limit."""

from collections import Counter
from collections.abc import Sequence

from glmreport.manuscript.revision.word import CELL, OBJECT, Paragraph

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
    section, has_started = "text", False
    for paragraph in paragraphs:
        words = [w for w in paragraph.text.replace(OBJECT, "").split() if w != CELL.strip()]
        if paragraph.kind == "title":  # the title page, the abstract's label, or the text's title
            section = "abstract" if words == ["Abstract"] else "text" if has_started else ""
            has_started = True
        elif paragraph.level == 1 and words == ["References"]:
            section = "references"
        elif paragraph.level == 1 and words[:1] == ["Appendix"]:
            section = "appendices"
        is_keywords = section == "abstract" and words[:1] == ["Keywords:"]
        if paragraph.kind not in ("title", "running head") and not is_keywords:
            counts[_BY_KIND.get(paragraph.kind, section)] += len(words)
    return {part: counts[part] for part in _PARTS if counts[part]}
