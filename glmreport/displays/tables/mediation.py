"""The table of indirect, direct and total effects."""

from collections.abc import Iterator

from glmreport.displays.notes import CI
from glmreport.displays.tables.building import styled_table
from glmreport.results.mediation import Mediation
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import mediation as words
from glmreport.styles.wording.methods import sample_note
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import level
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic


def mediation_table(result: Mediation, style: Style = APA) -> ApaTable:
    printer, moderation = words.printer(result, style), result.moderation
    # Two of several categories are not singled out.
    differences = moderation.differences if moderation and not moderation.tests else ()
    rows = [
        (capitalized(words.heading(result, row)), *effect)
        for row in (*result.rows, *differences)
        for effect in words.effects(result, row)
    ]
    groups, names, indents, found = zip(*rows, strict=True)
    columns = [
        Column("estimate", "Estimate", [own.estimate for own in found], format=printer.number),
        Column("std_error", italic("SE"), [own.std_error for own in found], format=printer.number),
        Column("interval", printer.heading, list(map(printer.interval, found)), align="center"),
        Column("p_value", style.p, [own.p_value for own in found], format=printer.p),
    ]
    through = series(words.mediators(result))
    title = f"effects of {result.treatment.label} on {result.model.outcome.label} through {through}"
    return styled_table(
        style,
        "Effect",
        list(map(capitalized, names)),
        columns,
        title=title,
        notes=[sentences(*_note(result, style))],
        terms=[CI],
        indents=indents,
        groups=groups,
    )


def _note(result: Mediation, style: Style) -> Iterator[str]:
    through, several = series(words.mediators(result)), len(result.mediators) > 1
    yield sample_note(result.model)
    yield words.scale(result)
    yield (
        f"The indirect effect is that of the change in {through} alone, "
        f"{words.under(result)}; the direct effect is the rest."
    )
    if several:
        yield (
            "Each mediator’s own effect leaves the others unchanged, so these need not add up to "
            "the whole."
        )
    yield capitalized(words.adjusted_for(result)) + "."
    yield (
        f"{style.intervals_are} {level(result.method.level)} confidence intervals "
        f"{words.intervals(result)}."
    )
    yield from words.cautions(result)
