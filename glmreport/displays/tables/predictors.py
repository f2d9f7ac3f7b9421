"""Crude estimates beside adjusted ones, and several outcomes side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from glmreport.displays.notes import CI, ratio_terms
from glmreport.displays.tables.building import styled_table
from glmreport.results.model import Summary
from glmreport.results.predictors import CrudeAndAdjusted, Outcomes, Predictor, Predictors
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import predictors as words
from glmreport.styles.wording.contrasts import ADJUSTED
from glmreport.styles.wording.measures import adjustment
from glmreport.styles.wording.methods import N, sample_size, treatment, weighting
from glmreport.styles.wording.outcome import B, conditional, equation_heading, model_of, modeled
from glmreport.styles.wording.predictors import Shown
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import whole
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic, subscript


@dataclass(frozen=True)
class _Line:
    """Of the predictor in some `place`: its heading, its reference level, or one of its steps."""

    place: int
    label: str
    step: int | None = None
    indent: int = 0

    @property
    def is_reference(self) -> bool:
        return self.step is None and bool(self.indent)

    def estimate(self, shown: Shown) -> str | None:
        if self.step is None:
            null = int(bool(shown.row.equation.ratio))
            return shown.printer.style.at_reference(null) if self.is_reference else None
        return shown.cell(shown.row.steps[self.step])

    def p(self, shown: Shown) -> str | None:
        """A heading has the test of all its steps, unless it has just one."""
        if self.indent == 0:
            return None if shown.row.is_single and self.step is None else shown.p
        return (
            None
            if self.step is None
            else shown.printer.p(shown.row.steps[self.step].estimates.p_value)
        )


def _lines(rows: Sequence[Predictor], references: bool, style: Style) -> Iterator[_Line]:
    for place, row in enumerate(rows):
        variable = row.variable
        if len(row.steps) == 1 and not (references and variable.levels):
            yield _Line(place, words.labelled(row), 0)
            continue
        yield _Line(place, variable.label)
        if references:
            base = words.level(variable, row.steps[0].start)
            yield _Line(place, base if style.reference else f"{base} (reference)", None, 1)
        for k, step in enumerate(row.steps):
            versus = words.change(variable, step.start, step.end)
            yield _Line(place, words.level(variable, step.end) if references else versus, k, 1)


def _reading(rows: Sequence[Predictor], style: Style) -> Iterator[str]:
    if any(len(row.steps) > 1 for row in rows):
        yield f"A {style.p} value in a row without estimates is from a Wald test of all the levels."
    if curves := list(dict.fromkeys(row.variable.label for row in rows if row.curved)):
        yield (
            f"For {series(curves)}, the estimate compares two points on a curve, and the "
            f"{style.p} value is that of the whole curve."
        )


def crude_adjusted_table(result: CrudeAndAdjusted, style: Style = APA) -> ApaTable:
    model, method, rows = result.adjusted.model, result.adjusted.method, result.adjusted.rows
    lines = list(_lines(rows, references=True, style=style))
    shown = {
        "crude": [Shown.of(model, how, style, one, other) for one, how, other in result.pairs],
        "adjusted": [Shown.of(model, method, style, other, one) for one, _, other in result.pairs],
    }

    def frequency(line: _Line) -> str | None:
        row = rows[line.place]
        level = row.steps[0].start if line.step is None else row.steps[line.step].end
        own = row.frequencies.get(level if line.indent else None)
        return words.frequency(model, own) if own else None

    heading = words.frequency_heading(model, next(iter(rows[0].frequencies.values())))
    heading = heading.replace(italic("n"), style.count_heading)
    columns = [Column("frequency", heading, list(map(frequency, lines)))]
    for name, each in shown.items():
        symbol = " or ".join(dict.fromkeys(own.symbol for own in each))
        label, spanner = each[0].printer.headed(symbol), name.capitalize()
        columns += [
            Column(name, label, [line.estimate(each[line.place]) for line in lines], spanner),
            Column(f"p_{name}", style.p, [line.p(each[line.place]) for line in lines], spanner),
        ]
    hidden = words.covariates(model, *(row.variable.name for row in rows))
    others = ["the other predictors shown"] if len({row.variable.name for row in rows}) > 1 else []
    crude = (
        (f"the crude estimate of {own.rows[0].variable.label}", model, own.method)
        for own in result.crude
    )
    adjusted = [("the adjusted estimates", model, method)] * len(result.crude)
    holds = " and for ".join(filter(None, [*others, hidden]))
    note = sentences(
        f"{sample_size(model)}.",
        f"Estimates are from {model_of(model)}.",
        "Each crude estimate is from a model of that predictor alone, on the same rows.",
        f"Adjusted estimates allow for {holds}." if holds else "",
        treatment(model),
        words.counting(model, "%" in heading),
        weighting(model),
        words.methods([*adjusted, *crude], style.intervals_are),
        *_reading(rows, style),
        conditional(model),
        *model.family.notes,
    )
    kinds = (
        series(ratio.plural for ratio in model.family.ratios)
        if model.family.ratios
        else "coefficients"
    )
    return styled_table(
        style,
        "Predictor",
        [capitalized(line.label) for line in lines],
        columns,
        title=f"crude and adjusted {kinds} for {_outcome(model)}",
        notes=[note],
        terms=[*ratio_terms(row.equation.ratio for row in rows), CI],
        indents=[line.indent for line in lines],
        groups=[equation_heading(model, rows[line.place].equation) for line in lines],
    )


def _outcome(model: Summary) -> str:
    """An odds ratio is for an event, and not for its probability."""
    return modeled(model).removeprefix("the probability of ")


def _name(column: Predictors) -> str:
    model, equation = column.model, column.rows[0].equation
    part = equation_heading(model, equation, in_full=False) if equation.versus else equation.name
    return model.outcome.label + (f" ({part}{' part' * bool(equation.name)})" if part else "")


def outcomes_table(result: Outcomes, style: Style = APA) -> ApaTable:
    """The outcomes go across, unless there is just one comparison."""
    each, rows = result.columns, result.columns[0].rows
    shown = [[Shown.of(own.model, own.method, style, row) for row in own.rows] for own in each]
    headed, names = shown[0][0].printer.headed, [capitalized(_name(own)) for own in each]
    adjusted = style.p + subscript(ADJUSTED[result.adjust]) if result.adjust else ""
    p_values = [
        [cell.adjusted(p) for cell, p in zip(*own, strict=True)]
        for own in zip(shown, result.p_values, strict=True)
    ]
    lines = list(_lines(rows, references=False, style=style))
    sizes = [whole(own.model.sample.n) for own in each]
    subject = series(row.variable.label for row in rows) if len(rows) < 3 else "the predictors"
    if len(lines) == 1:
        cells = [own for (own,) in shown]
        columns = [
            Column("n", style.count_heading.replace(italic("n"), N), sizes),
            Column("measure", "Measure", [own.symbol for own in cells], align="center"),
            Column("estimate", headed("Estimate"), [lines[0].estimate(own) for own in cells]),
            Column("p_value", style.p, [own.p for own in cells]),
            *([Column("p_adjusted", adjusted, [p for (p,) in p_values])] if adjusted else []),
        ]
        stubhead, stubs, indents, subject = "Outcome", names, [0] * len(names), lines[0].label
    else:
        columns = []
        for k, (cells, name) in enumerate(zip(shown, names, strict=True)):
            tested = [None if line.indent else line.place for line in lines]
            own: dict[tuple[str, str], list[Any]] = {
                ("estimate", headed(cells[0].symbol)): [
                    *(line.estimate(cells[line.place]) for line in lines),
                    sizes[k],
                ],
                ("p_value", style.p): [*(at is not None and cells[at].p for at in tested), None],
                ("p_adjusted", adjusted): [
                    *(at is not None and p_values[k][at] for at in tested),
                    None,
                ],
            }
            columns += [
                Column(
                    f"{id}_{k + 1}",
                    label,
                    [value or None for value in values],
                    name + " " * (k % 2),
                )
                for (id, label), values in own.items()
                if label
            ]
        stubs = [*(capitalized(line.label) for line in lines), "Observations"]
        stubhead, indents = "Predictor", [*(line.indent for line in lines), 0]
    title = f"associations of {subject} with each outcome"
    note = sentences(*_outcomes_note(result, style))
    ratios = [row.equation.ratio for own in each for row in own.rows]
    terms = [*ratio_terms(ratios), *([(B, "coefficient")] if None in ratios else []), CI]
    return styled_table(
        style, stubhead, stubs, columns, title=title, notes=[note], terms=terms, indents=indents
    )


def _outcomes_note(result: Outcomes, style: Style) -> Iterator[str]:
    each, rows = result.columns, [row for own in result.columns for row in own.rows]
    yield f"Estimates are from {series(dict.fromkeys(model_of(own.model) for own in each))}."
    hidden: dict[str, list[str]] = {}
    for own in each:
        others = words.covariates(own.model, *(row.variable.name for row in rows))
        hidden.setdefault(others, []).append(own.model.outcome.label)
    verb = "also adjusted" if len(each[0].rows) > 1 else "adjusted"
    for others, labels in hidden.items():
        whose = f"Those of {series(dict.fromkeys(labels))}" if len(hidden) > 1 else "They"
        yield f"{whose} are {verb} for {others}." if others else ""
    yield from dict.fromkeys(treatment(own.model) for own in each)
    yield words.methods(((_name(own), own.model, own.method) for own in each), style.intervals_are)
    yield from _reading(rows, style)
    if result.adjust:
        yield (
            f"Each predictor’s {style.p} values have {adjustment(result.adjust)} across the "
            "outcomes; the intervals are not adjusted."
        )
    yield from dict.fromkeys(conditional(own.model) for own in each)
