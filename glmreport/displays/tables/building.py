"""The last step of every table, which gives it what its style asks of all of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from glmreport.displays.notes import Term, abbreviations
from glmreport.styles.style import Style
from glmreport.typeset.table import ApaTable, Column, build_table


def styled_table(
    style: Style,
    stubhead: str,
    stubs: Sequence[str],
    columns: Sequence[Column],
    *,
    title: str,
    notes: Sequence[str] = ("",),
    terms: Iterable[Term] = (),
    indents: Sequence[int] | None = None,
    groups: Sequence[str] | None = None,
) -> ApaTable:
    """As `build_table`, with a title in lower case and the `terms` that its note defines."""
    headed = [replace(c, label=style.p_heading) if c.label == style.p else c for c in columns]
    return build_table(
        stubhead,
        stubs,
        _with_like_ranges(headed, style),
        title=style.title(title),
        notes=[notes[0], abbreviations(terms, style), *notes[1:]],
        indents=indents,
        groups=groups,
    )


def _with_like_ranges(columns: list[Column], style: Style) -> list[Column]:
    """If a negative limit makes one range give up its dash, all the table's ranges do."""
    dash, word = (
        form.partition("{low}")[2].partition("{high}")[0]
        for form in (style.interval, style.signed_interval)
    )
    cells = (v for c in columns if c.align != "left" for v in c.values if isinstance(v, str))
    if dash not in ("-", "–") or not any(re.search(rf"[\d∞]{re.escape(word)}", v) for v in cells):
        return columns

    def worded(value: object) -> object:
        return word.join(re.split(rf"(?<=\d){dash}", value)) if isinstance(value, str) else value

    return [
        c if c.align == "left" else replace(c, values=[*map(worded, c.values)]) for c in columns
    ]
