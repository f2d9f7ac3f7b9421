"""The tables of scales' reliabilities and of correlations."""

import math
from collections.abc import Iterator

from glmreport.displays.notes import CI, Stars
from glmreport.displays.tables.building import styled_table
from glmreport.results.estimates import Estimates
from glmreport.results.measures import Correlations, Reliabilities
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import measures as words
from glmreport.styles.wording.methods import N, treatment
from glmreport.styles.wording.values import SD
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import level, whole
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic

_n = italic("n")


def _moments(each: list[tuple[float, float]], style: Style) -> list[Column]:
    means, sds = zip(*(words.moments(*own, style) for own in each), strict=True)
    return [Column("mean", words.M, means), Column("sd", SD, sds)]


def reliabilities_table(result: Reliabilities, style: Style = APA) -> ApaTable:
    scales, printer = result.scales, Printer(style, result.method, bounded=True)
    columns = [
        Column("items", "Items", [len(own.items) for own in scales], format=str),
        Column("n", style.count_heading, [own.n for own in scales], format=whole),
        *_moments([own.moments for own in scales], style),
        Column("alpha", printer.headed("α"), [printer.cell(own.alpha) for own in scales]),
        Column("omega", printer.headed("ω"), [printer.cell(own.omega) for own in scales]),
    ]
    robust = "design-based" if result.model.sample.survey else "robust"
    note = sentences(
        treatment(result.model),
        "Each pair of items contributes the rows that answered both, and "
        f"{style.count_heading} counts those with any answer."
        if any(own.incomplete for own in scales)
        else "",
        f"Intervals are Feldt’s for α, and by the delta method with {robust} standard errors for ω."
        if all(own.feldt for own in scales)
        else f"Intervals are by the delta method, with {robust} standard errors"
        + (
            ", or Feldt’s for α where no item was imputed." if any(s.feldt for s in scales) else "."
        ),
        "There is no ω for two items, or where one item follows from the others."
        if any(math.isnan(own.omega.estimate) for own in scales)
        else "",
        *words.opposed(result),
    )
    terms = [("α", "Cronbach’s alpha"), ("ω", "McDonald’s omega, from a one-factor model"), CI]
    stubs = [capitalized(own.variable.label) for own in scales]
    title = "internal consistency of the scales"
    return styled_table(style, "Scale", stubs, columns, title=title, notes=[note], terms=terms)


def correlations_table(result: Correlations, intervals: bool, style: Style = APA) -> ApaTable:
    """The lower triangle. Each interval is on a row of its own, under its correlation."""
    measures, printer = result.measures, Printer(style, result.method, bounded=True, null=0)
    cells: dict[tuple[int, ...], tuple[Estimates, float]] = {
        pair.places: (pair.estimates, p)
        for pair, p in zip(result.pairs, result.p_values, strict=True)
    }
    stars = Stars(style.stars or _thresholds(result), style)
    has_diagonal = any(own.reliability is not None for own in measures)
    width = len(measures) - (measures[-1].reliability is None and (intervals or has_diagonal))
    rows = [
        (row, is_interval)
        for row in range(len(measures))
        for is_interval in ([False, True] if intervals and row else [False])
    ]

    def cell(column: int, row: int, is_interval: bool) -> str | None:
        if column == row and not is_interval:
            own = measures[row].reliability
            return "—" if own is None else f"({printer.number(own)})"
        if (column, row) not in cells:
            return None
        found, p = cells[column, row]
        text = printer.number(found.estimate) + stars.of(p)
        # As they follow an estimate, so that neighbouring intervals are seen apart.
        limits = printer.interval(found)
        enclosed = limits and style.estimate.format(estimate="", interval=limits).strip()
        return enclosed if is_interval else text

    leading = _moments([own.moments for own in measures], style)
    if len({own.n for own in measures}) > 1:
        leading.insert(0, Column("n", style.count_heading, [whole(own.n) for own in measures]))
    columns = [
        Column(own.id, own.label, [None if under else own.values[row] for row, under in rows])
        for own in leading
    ]
    align = "center" if intervals else "number"
    columns += [
        Column(f"r_{k + 1}", str(k + 1), [cell(k, *row) for row in rows], align=align)  # type: ignore[arg-type]
        for k in range(width)
    ]
    stubs = [
        "" if under else f"{k + 1}. {capitalized(measures[k].variable.label)}" for k, under in rows
    ]
    kind = "rank correlations" if result.ranks else "correlations"
    return styled_table(
        style,
        "Variable",
        stubs,
        columns,
        title=f"means, standard deviations, and {kind}",
        notes=[sentences(*_note(result, intervals, stars)), *stars.notes()],
    )


def _thresholds(result: Correlations) -> list[float]:
    alpha = result.method.alpha
    return [alpha, *(own for own in (0.01, 0.001) if own < alpha)][:2]


def _note(result: Correlations, intervals: bool, stars: Stars) -> Iterator[str]:
    sizes = sorted({pair.n for pair in result.pairs})
    if sizes[1:]:
        yield (
            f"{N} = {whole(result.model.sample.n)}. Each correlation is from the rows that have "
            f"both variables ({_n} = {whole(sizes[0])} to {whole(sizes[-1])})."
        )
    else:
        yield f"{N} = {whole(sizes[0])}."
    yield treatment(result.model)
    yield f"Correlations are {'Spearman' if result.ranks else 'Pearson'}’s."
    if intervals:
        errors = ", with design-based standard errors" if result.model.sample.survey else ""
        yield (
            f"{stars.style.intervals_are} {level(result.method.level)} confidence intervals from "
            f"Fisher’s {italic('z')}{errors}."
        )
    if any(own.reliability is not None for own in result.measures):
        yield f"{words.COEFFICIENTS[result.coefficient]} is in parentheses on the diagonal."
    for own in result.measures:
        if any(own.variable.worded(value) or isinstance(value, bool) for value in own.codes):
            plain = {False: "no", True: "yes"}
            codes = (
                f"{n:g} = {own.variable.worded(v) or plain.get(v, v)}" for v, n in own.codes.items()
            )
            yield f"{capitalized(own.variable.label)} is coded {series(codes)}."
    if any(math.isnan(pair.estimates.estimate) for pair in result.pairs):
        yield "A dash off the diagonal marks a pair with too few rows, or too little variation."
    if result.adjusted:
        yield (
            f"{'Letters' if stars.are_letters else 'Asterisks'} follow "
            f"{words.adjustment(result.adjusted.name)} over all pairs"
            + ("; the intervals are not adjusted." if intervals else ".")
        )
