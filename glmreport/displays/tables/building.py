"""The last step of every table, which gives it what its style asks of all of them."""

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
    worded = style.like_ranges(v for c in columns if c.align != "left" for v in c.values)
    columns = [
        replace(
            own,
            label=style.p_heading if own.label == style.p else own.label,
            values=own.values if own.align == "left" else list(map(worded, own.values)),
        )
        for own in columns
    ]
    return build_table(
        stubhead,
        stubs,
        columns,
        title=style.title(title),
        notes=[notes[0], abbreviations(terms, style), *notes[1:]],
        indents=indents,
        groups=groups,
    )
