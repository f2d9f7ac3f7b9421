"""The paragraph on who was in a sample."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from glmreport.results.model import Summary
from glmreport.results.sample import Described, Description
from glmreport.results.variables import Variable
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.clusters import groups_counted
from glmreport.styles.wording.descriptives import label, quartiles, sizes, unit
from glmreport.styles.wording.levels import who
from glmreport.styles.wording.values import SD, term
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import equation, number, percent, whole
from glmreport.typeset.text import Text, italic

_MOST_LEVELS = 5
_NOTABLE = 0.1  # standardized difference


def sample_text(result: Description, style: Style = APA) -> Text:
    rows = [*filter(None, [result.by]), *result.rows]
    named = {
        row.variable.name: replace(row.variable, label=label(result, row), levels=tuple(row.counts))
        for row in rows
    }
    # Each row stands for a person or a thing here, whatever the model made of it.
    plain = replace(result.model.sample, clusters=None, trials=None)
    model = replace(result.model, outcome=Variable("", ""), variables=named, sample=plain)
    return Text(sentences(*_sentences(result, model, rows, style)))


def _sentences(
    result: Description, model: Summary, rows: list[Described], style: Style
) -> Iterator[str]:
    sample = result.model.sample
    clusters = f" from {groups_counted(result.model)}" if result.cluster_sizes else ""
    yield f"The sample comprised {whole(result.sizes[-1])} {unit(result, False)}s{clusters}."
    for row in (row for row in rows if row.totals[-1]):
        name = term(model, row.variable.name, unit=False).removeprefix("the ")
        # A plural or a quotation cannot stand straight after "mean".
        name = f"of {name}" if re.match(r"“|(\w+ ){0,1}\w*[^sui\W]s\b", name) else name
        if row.median:
            middle, low, high = quartiles(row, -1, style)
            spread = style.named("interquartile range", f"{low} to {high}")
            yield f"The median {name} was {row.variable.measured(middle)} ({spread})."
        elif row.moments:
            mean, sd = (number(own, row.decimals) for own in row.moments[-1])
            yield f"The mean {name} was {row.variable.measured(mean)} ({style.named(SD, sd)})."
        else:
            yield _shares(result, model, row)
    gaps = [
        f"{term(model, row.variable.name)} ({italic('n')} = {whole(gap)})"
        for row in rows
        if (gap := sizes(result, row.by_cluster)[-1] - row.totals[-1])
    ]
    yield f"Values were missing for {series(gaps)}." if gaps else ""
    yield "Percentages and averages are weighted for the survey’s design." if sample.survey else ""
    yield "These are the observed data, before imputation." if sample.imputation else ""
    yield from _differences(result, model, style)


def _shares(result: Description, model: Summary, row: Described) -> str:
    """Of many levels, the commonest; of two, only the second."""
    levels = sorted(row.shares, key=lambda value: -row.shares[value][-1])[:_MOST_LEVELS]
    if len(row.shares) <= _MOST_LEVELS:
        levels = list(row.shares)[len(levels) == 2 :]
    names = [who(model, {row.variable.name: value}) for value in levels]
    if all(re.fullmatch(r"the [a-z -]+[^sui]s group", name) for name in names):
        names = [name.removeprefix("the ").removesuffix(" group") for name in names]
    (first, share), *others = zip(names, (percent(row.shares[v][-1]) for v in levels), strict=True)
    whole = "the sample"
    if result.cluster_sizes:
        whole = (
            f"the {groups_counted(result.model) if row.by_cluster else unit(result, False) + 's'}"
        )
    if row.totals[-1] < sizes(result, row.by_cluster)[-1]:
        whole = "those with a value"
    parts = [f"{first} made up {share} of {whole}", *(f"{name} {own}" for name, own in others)]
    return capitalized(series(parts)) + "."


def _differences(result: Description, model: Summary, style: Style) -> Iterator[str]:
    if result.by is None:
        return
    by, limit = term(model, result.by.variable.name), number(_NOTABLE)
    if rows := [row for row in result.rows if not math.isnan(row.smd)]:
        which = "largest standardized" if len(result.by.counts) > 2 else "standardized"
        large = [
            f"{term(model, row.variable.name)} ({number(row.smd)})"
            for row in rows
            if row.smd > _NOTABLE
        ]
        yield (
            f"The {which} difference by {by} exceeded {limit} for {series(large)}."
            if large
            else f"No standardized difference by {by} exceeded {limit}."
        )
    if tested := [(row, row.test.p_value) for row in result.rows if row.test]:
        found = [
            f"{term(model, row.variable.name)} ({equation(style.p, style.p_value(p))})"
            for row, p in tested
            if p < 0.05
        ]
        yield (
            f"In unadjusted tests, {series(found)} differed significantly by {by}."
            if found
            else f"No variable differed significantly by {by}."
        )
