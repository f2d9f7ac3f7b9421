"""The tables of simple slopes, of trends, and of tests of equivalence."""

import math
from collections.abc import Iterable
from dataclasses import replace

from glmreport.displays.notes import CI, ratio_terms
from glmreport.displays.tables.building import styled_table
from glmreport.displays.tables.contrasts import rows_of
from glmreport.results.coefficients import LARGEST_LOG_RATIO
from glmreport.results.estimates import Estimates
from glmreport.results.probing import Equivalence, Slopes
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import contrasts
from glmreport.styles.wording import probing as words
from glmreport.styles.wording.grid import beyond_data, estimates_note
from glmreport.styles.wording.methods import intervals, sample_note
from glmreport.styles.wording.outcome import B, conditional
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.numbers import decimals_for, number
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic


def slopes_table(result: Slopes, style: Style = APA) -> ApaTable:
    model, cells = result.model, result.estimates
    printer = shown = Printer(style, result.method).suited(cells)
    columns = _estimates(B, cells, printer)
    kinds = dict.fromkeys(probe.equation.ratio for probe in result.probes)
    readable = None not in kinds and abs(cells.estimate).max() < LARGEST_LOG_RATIO
    if ratios := [kind for kind in kinds if kind and readable]:
        cells = cells.exp(model.family.log_base)
        shown = Printer(style, result.method).suited(cells, is_ratio=True)
        symbol = ratios[0].symbol if len(ratios) == 1 else "Ratio"
        columns.append(Column("ratio", symbol, list(cells.estimate), format=shown.number))
    symbol, df = _distribution(test.df_residual for test in result.tests)
    columns += [
        _intervals(cells, shown),
        Column("statistic", symbol, result.statistics, format=style.number),
        *df,
        Column("p_value", style.p, list(cells.p_value), format=printer.p),
    ]
    alone = [("Predictor", model.label(result.grid.focal))]
    rows = [words.labels(result, probe) or alone for probe in result.probes]
    groups = []
    for probe, row in zip(result.probes, rows, strict=True):
        names = (f"{capitalized(name)}: {capitalized(value)}" for name, value in row[:-1])
        groups.append("; ".join(filter(None, [words.heading(result, probe), *names])))
    parts = (f"the {e.name} part’s are {e.ratio.plural}" for e in model.family.equations if e.ratio)
    terms = [*ratio_terms(ratios), CI] if len(ratios) == 1 else [CI]
    note = sentences(
        sample_note(model),
        words.definition(result),
        intervals(model, result.method, style.intervals_are),
        "Intervals are for the ratios." if ratios else "",
        capitalized(f"{', and '.join(parts)}.") if len(ratios) > 1 else "",
        ratios[0].note if ratios else "",
        conditional(model) if ratios else "",
        words.implied(result.method),
        beyond_data(result),
    )
    stubhead, stubs = capitalized(rows[0][-1][0]), [capitalized(row[-1][1]) for row in rows]
    title = words.title(result)
    return styled_table(
        style, stubhead, stubs, columns, title=title, notes=[note], terms=terms, groups=groups
    )


def equivalence_tests_table(result: Equivalence, style: Style = APA) -> ApaTable:
    own, method = result.contrasts, result.contrasts.method
    wide = replace(own, method=replace(method, level=round(1 - 2 * method.alpha, 12)))
    printer = Printer.for_contrasts(wide, style, own.comparison.scale)
    # No limit may round onto a bound that it clears.
    limits = [*own.estimates.conf_low, *own.estimates.conf_high]
    exact = next((d for d in range(2, 5) if all(round(b, d) == b for b in result.bounds)), 3)
    places = max(printer.decimals, exact, decimals_for(limits, result.bounds, most=5))
    printer, noun = replace(printer, decimals=places), contrasts.contrast_noun(own)
    symbol, df = _distribution(result.df)
    columns = _estimates(capitalized(noun), own.estimates, printer)
    columns += [_intervals(own.estimates, printer), *df]
    for k, (end, spanner) in enumerate({"low": "Lower bound", "high": "Upper bound"}.items()):
        columns += [
            Column(f"statistic_{end}", symbol, list(result.statistics[k]), spanner, style.number),
            Column(
                f"p_{end}", style.p, list(result.p_values[k]), spanner, Printer(style, method).p
            ),
        ]
    verdicts = ["Shown" if shown else "Not shown" for shown in result.equivalent]
    columns.append(Column("equivalent", "Equivalence", verdicts, align="left"))
    low, high = map(printer.number, result.bounds)
    note = sentences(
        sample_note(own.model),
        contrasts.definition(own),
        f"The bounds are {low} and {high}. Equivalence is shown when both one-sided tests are "
        f"significant at α = {style.threshold(method.alpha)}, so "
        "that the interval lies within the bounds.",
        estimates_note(wide, style.intervals_are),
        words.implied(method),
        beyond_data(own),
    )
    stubhead, stubs, groups = rows_of(own)
    title = f"equivalence tests for {contrasts.contrast_title(own)}"
    return styled_table(
        style, stubhead, stubs, columns, title=title, notes=[note], terms=[CI], groups=groups
    )


def _estimates(heading: str, cells: Estimates, printer: Printer) -> list[Column]:
    return [
        Column("estimate", heading, list(cells.estimate), format=printer.number),
        Column("std_error", italic("SE"), list(cells.std_error), format=printer.number),
    ]


def _intervals(cells: Estimates, printer: Printer) -> Column:
    texts = [printer.interval(cells[row]) for row in range(len(cells.estimate))]
    return Column("interval", printer.heading, texts, align="center")


def _distribution(each: Iterable[float]) -> tuple[str, list[Column]]:
    """The symbol of the test statistics, and a column for any degrees of freedom."""
    df = list(each)
    if not any(map(math.isfinite, df)):
        return italic("z"), []
    places = int(any(round(own, 1) % 1 > 0 for own in df if math.isfinite(own)))
    return italic("t"), [Column("df", italic("df"), df, format=lambda own: number(own, places))]
