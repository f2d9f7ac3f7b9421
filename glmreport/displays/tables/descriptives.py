"""A paper's first table: the sample, overall or by group."""

import math
import string
from collections.abc import Iterator
from dataclasses import dataclass

from glmreport.displays.notes import Term
from glmreport.displays.tables.building import styled_table
from glmreport.results.sample import Described, Description
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.clusters import group_noun
from glmreport.styles.wording.descriptives import label, quartiles, sizes, unit
from glmreport.styles.wording.methods import N, sample_size, weighting
from glmreport.styles.wording.values import SD
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import counted, number, whole
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic, superscript

_MEAN = f"{italic('M')} ({SD})"


@dataclass(frozen=True)
class _Line:
    """With a cell for each group. A variable's first line has its `row`."""

    label: str
    cells: list[str | None]
    indent: int = 0
    row: Described | None = None


def description_table(result: Description, overall: bool = True, style: Style = APA) -> ApaTable:
    by, nested = result.by, bool(result.cluster_sizes)
    lines: list[_Line] = []
    units: list[str] = []
    for by_cluster in (True, False) if nested else (False,):
        own = [row for row in result.rows if row.by_cluster == by_cluster]
        # The number of clusters is shown even if no variable describes them.
        if nested and (own or by_cluster):
            lines.append(
                _Line(style.count_heading, [whole(size) for size in sizes(result, by_cluster)])
            )
        lines += [line for row in own for line in _lines(result, row, style)]
        once = f"Counted once per {unit(result, by_cluster)}" if nested else ""
        units += [once] * (len(lines) - len(units))
    kinds = list(dict.fromkeys(_kind(row, style) for row in result.rows))
    labels = [capitalized(by.variable.level(value)) for value in by.counts] if by else []
    columns = []
    for k, (name, size) in enumerate(zip([*labels, "Total"], result.sizes, strict=True)):
        is_total = k == len(labels)
        heading = name if nested else f"{name} ({N if is_total else italic('n')} = {whole(size)})"
        spanner = capitalized(label(result, by)) if by and not is_total else ""
        cells = [line.cells[k] for line in lines]
        if overall or not (by and is_total):
            heading = heading if by else series(kinds, "or")
            columns.append(Column(f"group_{k + 1}", heading, cells, spanner))
    rows = [line.row for line in lines]
    if any(not math.isnan(row.smd) for row in result.rows):
        columns.append(Column("smd", "SMD", [row and row.smd for row in rows], format=number))
    tests = list(dict.fromkeys(row.test.name for row in rows if row and row.test))
    marks = dict(zip(tests, map(superscript, string.ascii_lowercase), strict=False))
    if result.tested:
        values = [
            row and (style.p_value(row.test.p_value) + marks[row.test.name] if row.test else "—")
            for row in rows
        ]
        columns.append(Column("p_value", style.p, values))
    return styled_table(
        style,
        "Variable",
        [capitalized(line.label) for line in lines],
        columns,
        title="descriptive statistics" + (f" by {label(result, by)}" if by else ""),
        notes=[
            sentences(_note(result, kinds, style), *_comparisons(result)),
            *(f"{mark} {name}." for name, mark in marks.items()),
        ],
        terms=_terms(result),
        indents=[line.indent for line in lines],
        groups=units,
    )


def _headings(style: Style) -> tuple[str, str]:
    """Of medians, and of counts."""
    return f"{italic('Mdn')} {style.quartiles_heading}", f"{style.count_heading} (%)"


def _kind(row: Described, style: Style) -> str:
    median, count = _headings(style)
    return median if row.median else _MEAN if row.moments else count


def _lines(result: Description, row: Described, style: Style) -> Iterator[_Line]:
    def summary(group: int) -> str | None:
        if not row.moments or not row.totals[group]:
            return "—" if row.moments else None
        if row.median:
            middle, *ends = quartiles(row, group, style)
            return style.estimate.format(estimate=middle, interval=style.limits(*ends))
        return "{} ({})".format(*(number(value, row.decimals) for value in row.moments[group]))

    yield _Line(label(result, row), list(map(summary, range(len(row.totals)))), 0, row)
    for value, counts in row.counts.items():
        shares: list[str | None] = [
            f"{whole(count)} ({number(100 * share, 1)})" if total else "—"
            for count, share, total in zip(counts, row.shares[value], row.totals, strict=True)
        ]
        yield _Line(row.variable.level(value), shares, 1)
    if any(gaps := _gaps(result, row)):
        yield _Line("Missing", [whole(gap) for gap in gaps], 1)


def _gaps(result: Description, row: Described) -> list[int]:
    return [size - own for size, own in zip(sizes(result, row.by_cluster), row.totals, strict=True)]


def _comparisons(result: Description) -> Iterator[str]:
    sample = result.model.sample
    if result.tested and (sample.survey or result.cluster_sizes):
        yield f"Tests allow for the {'survey’s design' if sample.survey else 'clustering'}."
    if result.tested and not all(row.test for row in result.rows):
        yield "A dash marks a variable for which the groups allow no test."


def _terms(result: Description) -> Iterator[Term]:
    if result.by and any(not math.isnan(row.smd) for row in result.rows):
        which = "largest absolute" if len(result.by.counts) > 2 else "absolute"
        yield "SMD", f"{which} standardized mean difference between groups"


def _note(result: Description, kinds: list[str], style: Style) -> str:
    model, sample, (median, count) = result.model, result.model.sample, _headings(style)
    statistics = {
        _MEAN: "for numeric variables",
        median: "for numeric variables",
        count: "for categories",
    }
    if _MEAN in kinds and median in kinds:
        statistics[median] = f"for {series(label(result, r) for r in result.rows if r.median)}"
        statistics[_MEAN] = "for other numeric variables"
        kinds = sorted(kinds, key=lambda kind: kind != median)
    each, cluster, nesting = unit(result, False), unit(result, True), ""
    if result.cluster_sizes:
        nesting = (
            f"A variable is counted once per {cluster} if it is constant within each, and "
            f"otherwise once per {each}."
        )
        if sum(result.cluster_sizes[:-1]) > result.cluster_sizes[-1]:
            nesting += f" The same {cluster} can be counted in more than one column."
    elif sample.trials:
        how = "with its observation’s values" if result.by_trial else "whatever its trials"
        nesting = f"Each {each} is counted once, {how}."
    whole = "group" if model.random else "cluster"
    gap = result.sizes[-1] - result.by.totals[-1] if result.by else 0
    partial = any(row.counts and any(_gaps(result, row)) for row in result.rows)
    several = model.random and model.random.several_factors  # which the sample's size names
    defined = (
        f" ({cluster})" if sample.clusters and group_noun(model) == whole and not several else ""
    )
    return sentences(
        f"{sample_size(model, result.by_trial)}{defined}.",
        weighting(model),
        nesting,
        f"Values are {series(f'{kind} {statistics[kind]}' for kind in kinds)}.",
        "Counts are unweighted, and other values are weighted." if sample.survey else "",
        "They describe the observed data, before imputation." if sample.imputation else "",
        f"The table leaves out {counted(sample.excluded, 'observation')} with missing values."
        if sample.excluded
        else "",
        "Percentages are of those with a value." if partial else "",
        capitalized(f"{label(result, result.by)} was missing for {counted(gap, each)}.")
        if result.by and gap
        else "",
    )
