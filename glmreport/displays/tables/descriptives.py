"""A paper's first table: the sample, overall or by group."""

from collections.abc import Iterator

from glmreport.results.sample import Described, Description
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.methods import N, sample_size, weighting
from glmreport.styles.wording.outcome import counted_thing
from glmreport.styles.wording.values import SD, group_noun
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.numbers import counted, number
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import italic

_MEAN, _COUNT = f"{italic('M')} ({SD})", f"{italic('n')} (%)"
#: A label, its indent, and its cell in each group.
_Row = tuple[str, int, list[str | None]]


def description_table(result: Description, style: Style = APA) -> ApaTable:
    by, nested = result.by, bool(result.cluster_sizes)
    rows: list[_Row] = []
    units: list[str] = []
    for by_cluster in (True, False) if nested else (False,):
        own = [row for row in result.rows if row.by_cluster == by_cluster]
        # The number of clusters is shown even if no variable describes them.
        if nested and (own or by_cluster):
            rows.append((italic("n"), 0, [f"{size:,}" for size in _sizes(result, by_cluster)]))
        rows += [line for row in own for line in _rows(result, row)]
        unit = f"Counted once per {_unit(result, by_cluster)}" if nested else ""
        units += [unit] * (len(rows) - len(units))
    kinds = list(dict.fromkeys(_MEAN if row.moments else _COUNT for row in result.rows))
    labels = [capitalized(by.variable.level(value)) for value in by.counts] if by else []
    columns = []
    for k, (label, size) in enumerate(zip([*labels, "Total"], result.sizes, strict=True)):
        is_total = k == len(labels)
        heading = label if nested else f"{label} ({N if is_total else italic('n')} = {size:,})"
        spanner = capitalized(_label(result, by)) if by and not is_total else ""
        cells = [row[2][k] for row in rows]
        columns.append(
            Column(f"group_{k + 1}", heading if by else " or ".join(kinds), cells, spanner)
        )
    return build_table(
        "Variable",
        [capitalized(stub) for stub, _, _ in rows],
        columns,
        title=style.title("descriptive statistics" + (f" by {_label(result, by)}" if by else "")),
        notes=[_note(result, kinds)],
        indents=[indent for _, indent, _ in rows],
        groups=units,
    )


def _sizes(result: Description, by_cluster: bool) -> tuple[int, ...]:
    return result.cluster_sizes if by_cluster else result.sizes


def _unit(result: Description, by_cluster: bool) -> str:
    """For clusters, their own label, which is true whether they are people or hold people."""
    if by_cluster and (clusters := result.model.sample.clusters):
        return clusters.label
    return "trial" if result.by_trial else "observation"


def _label(result: Description, row: Described) -> str:
    is_success = result.by_trial and row.variable.name == result.model.outcome.name
    return counted_thing(result.model) if is_success else row.variable.label


def _rows(result: Description, row: Described) -> Iterator[_Row]:
    moments: list[str | None] = [
        f"{number(mean, row.decimals)} ({number(sd, row.decimals)})" if total else "—"
        for (mean, sd), total in zip(row.moments, row.totals, strict=False)
    ]
    yield _label(result, row), 0, moments or [None] * len(row.totals)
    for value, counts in row.counts.items():
        shares: list[str | None] = [
            f"{count:,} ({number(100 * share, 1)})" if total else "—"
            for count, share, total in zip(counts, row.shares[value], row.totals, strict=True)
        ]
        yield row.variable.level(value), 1, shares


def _note(result: Description, kinds: list[str]) -> str:
    model, sample = result.model, result.model.sample
    statistics = {_MEAN: "for numeric variables", _COUNT: "for categories"}
    unit, cluster, nesting = _unit(result, False), _unit(result, True), ""
    if result.cluster_sizes:
        nesting = (
            f"A variable is counted once per {cluster} if it is constant within each, and "
            f"otherwise once per {unit}."
        )
        if sum(result.cluster_sizes[:-1]) > result.cluster_sizes[-1]:
            nesting += f" The same {cluster} can be counted in more than one column."
    elif sample.trials:
        how = "with its observation’s values" if result.by_trial else "whatever its trials"
        nesting = f"Each {unit} is counted once, {how}."
    whole = "group" if model.random else "cluster"
    gaps = [
        f"{_label(result, row)} was missing for {counted(gap, whole if row.by_cluster else unit)}"
        for row in filter(None, [*sorted(result.rows, key=lambda r: not r.by_cluster), result.by])
        if (gap := _sizes(result, row.by_cluster)[-1] - row.totals[-1])
    ]
    several = model.random and model.random.several_factors  # which the sample's size names
    defined = (
        f" ({cluster})" if sample.clusters and group_noun(model) == whole and not several else ""
    )
    return sentences(
        f"{sample_size(model, result.by_trial)}{defined}.",
        weighting(model),
        nesting,
        f"Values are {' and '.join(f'{kind} {statistics[kind]}' for kind in kinds)}.",
        "Counts are unweighted, and other values are weighted." if sample.survey else "",
        "They describe the observed data, before imputation." if sample.imputation else "",
        f"The table leaves out {counted(sample.excluded, 'observation')} with missing values."
        if sample.excluded
        else "",
        capitalized("; ".join(gaps) + ".") if gaps else "",
    )
