"""The table of variance components: a row for each random effect, under its level."""

from dataclasses import dataclass, field, replace
from typing import Any

from glmreport.displays.notes import CI
from glmreport.displays.tables.building import styled_table
from glmreport.displays.tables.coefficient_notes import fit_statistics, random_notes
from glmreport.results.coefficients import Coefficients
from glmreport.results.estimates import Estimates
from glmreport.results.family import RANDOM_EFFECTS
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import groups as words
from glmreport.styles.wording.methods import intervals
from glmreport.styles.wording.outcome import model_of
from glmreport.styles.wording.values import SD
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.numbers import whole
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic


@dataclass
class _Row:
    """`correlations` are with the earlier effects of its level, by their numbers."""

    label: str
    count: int | None = None
    icc: Estimates | None = None
    sd: Estimates | None = None
    correlations: dict[int, float] = field(default_factory=dict)


def _rows(result: Coefficients) -> list[_Row]:
    assert result.model.random is not None
    terms, levels = result.model.random.terms, dict[Any, list[_Row]]()
    effects, residual = dict[tuple[int, int], tuple[int, _Row]](), []
    for own in (own for own in result.auxiliary if own.parameter.heading == RANDOM_EFFECTS):
        if (number := own.parameter.term) is None:
            residual = [_Row("Residual", result.model.sample.n, sd=own.estimates)]
            continue
        term, places = terms[number], own.parameter.effects
        heading = _Row(capitalized(words.heading(term)), term.level.count)
        rows = levels.setdefault((term.level, term.part), [heading])
        if not places:
            rows[0].icc = own.estimates
        elif len(places) == 1:
            rows.append(_Row(capitalized(own.subjects[0]), sd=own.estimates))
            effects[number, places[0]] = len(rows) - 1, rows[-1]
        else:
            (first, _), (_, second) = (effects[number, place] for place in places)
            second.correlations[first] = own.estimates.estimate
    return [*(row for rows in levels.values() for row in rows), *residual]


def random_effects_table(result: Coefficients, style: Style = APA) -> ApaTable:
    rows, model = _rows(result), result.model
    plain, share = Printer(style, result.method), Printer(style, result.method, bounded=True)
    others = sorted({number for row in rows for number in row.correlations})

    def variance(sd: Estimates) -> str:
        square = replace(sd, estimate=sd.estimate**2, std_error=2 * sd.estimate * sd.std_error)
        return plain.suited(square).number(square.estimate)

    columns = [
        Column("count", style.count_heading, [row.count for row in rows], format=whole),
        Column("variance", "Variance", [row.sd and variance(row.sd) for row in rows]),
        Column("sd", plain.headed(SD), [r.sd and plain.suited(r.sd).cell(r.sd) for r in rows]),
        *(
            Column(
                f"correlation_{k}",
                italic("r") if others == [1] else str(k),
                [row.correlations.get(k) for row in rows],
                format=share.number,
                spanner="" if others == [1] else "Correlations",
            )
            for k in others
        ),
        Column("icc", plain.headed("ICC"), [row.icc and share.cell(row.icc) for row in rows]),
    ]
    labels, place = [], 0
    for row in rows:
        place = 0 if row.count else place + 1
        labels.append(f"{place}. {row.label}" if place and others[1:] else row.label)
    note = sentences(
        fit_statistics(result, style),
        intervals(model, result.method, style.intervals_are),
        "Variances are on the scale of the coefficients." if model.family.scale else "",
        *random_notes(model),
    )
    terms = [(style.count_heading, "number of units"), CI, ("ICC", "intraclass correlation")]
    if others == [1]:
        terms.insert(1, (italic("r"), "correlation with the first effect of that level"))
    title = f"random effects in the {model_of(model)}"
    indents = [int(not row.count) for row in rows]
    return styled_table(
        style,
        "Level and effect",
        labels,
        columns,
        title=title,
        notes=[note],
        terms=terms,
        indents=indents,
    )
