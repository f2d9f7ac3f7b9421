"""The table of differences or ratios."""

from itertools import product

from glmreport.displays.notes import CI
from glmreport.displays.tables.building import styled_table
from glmreport.results.predictions import Contrasts
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import contrasts as words
from glmreport.styles.wording.grid import beyond_data, estimates_note
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import category_name
from glmreport.styles.wording.values import placed
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic


def contrasts_table(result: Contrasts, style: Style = APA) -> ApaTable:
    printer, cells = Printer.for_contrasts(result, style, result.comparison.scale), result.estimates
    noun = capitalized(words.contrast_noun(result))
    intervals = [printer.interval(cells[row]) for row in range(len(cells.estimate))]
    columns = [
        Column("estimate", noun, list(cells.estimate), format=printer.number),
        Column("std_error", italic("SE"), list(cells.std_error), format=printer.number),
        Column("interval", printer.heading, intervals, align="center"),
        Column("p_value", style.p, list(cells.p_value), format=printer.p),
    ]
    if own := result.adjusted:
        p_values = list(map(printer.p, own.p_value, cells.p_value))
        heading = f"{words.ADJUSTED[own.name]} {style.p_heading}"
        columns.append(Column(f"p_{own.name}", heading, p_values))
    stubhead, stubs, groups = rows_of(result)
    note = sentences(
        sample_note(result.model),
        words.definition(result),
        estimates_note(result, style.intervals_are),
        beyond_data(result),
        words.adjustment(result),
    )
    terms = [CI, ("FDR", "false discovery rate")] if own and own.name == "fdr" else [CI]
    title = words.contrast_title(result)
    return styled_table(
        style, stubhead, stubs, columns, title=title, notes=[note], terms=terms, groups=groups
    )


def rows_of(result: Contrasts) -> tuple[str, list[str], list[str]]:
    """The last axis with several values labels the rows, and the others label groups of them."""
    model, grid, keys = result.model, result.grid, result.quantity.keys
    axes = [
        (model.label(name), [capitalized(placed(result, name, v)) for v in grid.values[name]])
        for name in reversed(grid.by)
    ]
    pairs = [words.pair_label(result, pair) for pair in result.comparison.pairs]
    axes.append((model.label(grid.focal), pairs))
    if len(keys) > 1:
        axes.append((model.outcome.label, [category_name(model, result.quantity, k) for k in keys]))
    last = max((k for k, (_, labels) in enumerate(axes) if len(labels) > 1), default=len(axes) - 1)
    rows = list(product(*(labels for _, labels in axes)))
    groups = [
        "; ".join(f"{capitalized(axes[k][0])}: {label}" for k, label in enumerate(row) if k != last)
        for row in rows
    ]
    return capitalized(axes[last][0]), [capitalized(row[last]) for row in rows], groups
