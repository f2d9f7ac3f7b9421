"""The table of how many values each variable lacks."""

from collections.abc import Sequence

from glmreport.displays.tables.building import styled_table
from glmreport.results.missing import MissingData
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.methods import N
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.numbers import bound, counted, number, whole
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic

_N = italic("n")


def missing_data_table(result: MissingData, style: Style = APA) -> ApaTable:
    by, total = result.by, result.sizes[-1]
    stubs = [capitalized(row.variable.label) for row in result.rows]
    counts = [row.counts for row in result.rows]
    if several := len(stubs) > 1:
        stubs, counts = [*stubs, "Any of these"], [*counts, result.incomplete]
    if by is None:
        observed = [whole(total - row.counts[0]) for row in result.rows]
        columns = [
            Column("observed", "Observed", [*observed, *[None] * several]),
            Column("missing", "Missing", [whole(own) for (own,) in counts]),
            Column(
                "percent",
                "% missing",
                [_percent(own, total) for (own,) in counts],
            ),
        ]
    else:
        headings = [f"{capitalized(by.level(level))} ({_N}" for level in by.levels]
        spanners = [capitalized(by.label)] * len(headings)
        each = zip([*headings, f"Total ({N}"], [*spanners, ""], result.sizes, strict=True)
        columns = [
            Column(
                f"group_{k + 1}", f"{heading} = {whole(size)})", _cells(counts, k, size), spanner
            )
            for k, (heading, spanner, size) in enumerate(each)
        ]
    if any(models := [capitalized(row.imputed_by) for row in result.rows]):
        cells = [own or None for own in [*models, *[""] * several]]
        columns.append(Column("model", "Imputed by", cells, align="left"))
    complete, ungrouped = total - result.incomplete[-1], total - sum(result.sizes[:-1])
    share = _percent(complete, total) + style.percent
    note = sentences(
        f"{N} = {whole(total)}.",
        f"Values are the {style.count_heading} (%) missing." if by else "",
        f"Data were complete for {counted(complete, 'observation')} ({share})." if several else "",
        f"The total includes {counted(ungrouped, 'observation')} for which {by.label} was missing."
        if by and ungrouped
        else "",
        "Counts and percentages are unweighted." if result.unweighted else "",
    )
    title = "missing data" + (f" by {by.label}" if by else "")
    return styled_table(style, "Variable", stubs, columns, title=title, notes=[note])


def _cells(counts: Sequence[Sequence[int]], group: int, size: int) -> list[str]:
    return [f"{whole(own[group])} ({_percent(own[group], size)})" for own in counts]


def _percent(count: int, total: int) -> str:
    """Never 0.0 for some, nor 100.0 for all but some."""
    share = 100 * count / total
    if 0 < share < 0.05:
        return bound("<", "0.1")
    return bound(">", "99.9") if 99.95 <= share < 100 else number(share, 1)
