"""The path diagram of a mediation."""

from collections.abc import Iterator, Sequence

from glmreport.displays.figures.canvas import Canvas
from glmreport.displays.figures.labels import TEXT, Label, fitted
from glmreport.displays.notes import abbreviations, ratio_terms
from glmreport.results.mediation import Mediation
from glmreport.results.predictors import Path
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import mediation as words
from glmreport.styles.wording import predictors
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import B, equation_heading
from glmreport.typeset.english import aside, capitalized, sentences, series
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.numbers import level

# In inches.
_WIDTH, _BOX, _PAD, _GAP = 6.5, 1.35, 0.1, 0.3
_SIDE = (_WIDTH - _BOX) / 2
_MOST_LINES = 6


def _stacked(texts: Sequence[str], room: float) -> Label:
    return Label(tuple(line for text in texts for line in fitted(text, room).lines), TEXT)


def _path(path: Path, names_step: bool, style: Style) -> list[str]:
    model, lines = path.model, []
    for row in path.rows:
        shown = predictors.Shown.of(model, path.method, style, row)
        within = [
            f"{model.label(n)} = {predictors.level(model[n], row.setting[n])}"
            for n in path.moderators
        ]
        within += filter(None, [equation_heading(model, row.equation, in_full=False)])
        lines += [", ".join(within) + ":"] if within else []
        if row.curved:
            lines.append(f"Curve, {shown.test()}")
            continue
        for step in row.steps:
            versus = predictors.change(row.variable, step.start, step.end, step.per)
            named = len(row.steps) > 1 or (step.per != "unit" and (names_step or bool(step.per)))
            lines.append(
                style.named(shown.symbol + aside(versus if named else ""), shown.cell(step))
            )
    if not path.rows:
        return [f"Varies with {series(map(model.label, path.moderators))}"]
    return lines if len(lines) <= 2 * _MOST_LINES else ["Several coefficients"]


def _effects(result: Mediation, style: Style, direct: bool) -> Iterator[str]:
    printer = words.printer(result, style)
    for row in result.rows if len(result.rows) <= _MOST_LINES // 2 else ():
        heading = words.heading(result, row, " = ")
        yield from [f"{heading}:"] if heading else []
        for name, _, own in words.effects(result, row):
            if (own is row.direct) == direct:
                yield style.named(name, printer.cell(own))


def mediation_figure(
    result: Mediation, paths: Sequence[tuple[Path, Path]], style: Style = APA
) -> ApaFigure:
    """Each mediator has a row, between two upright lines that rise from the ends."""
    canvas, y, treatment = Canvas(_WIDTH), 0.0, result.treatment
    left, right, room = _BOX / 2, _WIDTH - _BOX / 2, _SIDE - _BOX / 2 - _PAD

    def box(label: Label, x: float, middle: float, height: float) -> None:
        canvas.box(x, middle - height / 2, x + _BOX, middle + height / 2)
        canvas.write(label, x + _BOX / 2, middle, "center")

    pairs = dict.fromkeys(row.pair for row in result.rows)
    versus = predictors.change(treatment, *result.rows[0].pair) if len(pairs) == 1 else ""
    levels: list[float] = []
    for mediator, (into, out) in zip(result.mediators, paths, strict=True):
        name = fitted(mediator.outcome.label, _BOX - 2 * _PAD, most=5)
        width = room - _PAD if levels else _SIDE - _PAD  # The upright lines end at the first.
        first = _stacked(_path(into, len(treatment.levels) > 2, style), width)
        second = _stacked(_path(out, True, style), width)
        half = max(name.height / 2 + _PAD, 0.25)
        y += max(half, first.height + 0.05, second.height + 0.05)
        box(name, _SIDE, y, 2 * half)
        canvas.arrow((left, y), (_SIDE, y))
        canvas.line((_SIDE + _BOX, y), (right, y))
        canvas.write(first, _SIDE - _PAD, y - 0.05, "right", "bottom")
        canvas.write(second, _SIDE + _BOX + _PAD, y - 0.05, "left", "bottom")
        levels.append(y)
        y += half + _GAP
    ends = [
        fitted(text, _BOX - 2 * _PAD, most=6)
        for text in (treatment.label + aside(versus), result.model.outcome.label)
    ]
    half, inner = (
        max(max(own.height for own in ends) / 2 + _PAD, 0.25),
        _WIDTH - 2 * _BOX - 2 * _PAD,
    )
    above, below = (_stacked(list(_effects(result, style, own)), inner) for own in (True, False))
    y += max(half, above.height + 0.05)
    box(ends[0], 0, y, 2 * half)
    box(ends[1], _WIDTH - _BOX, y, 2 * half)
    canvas.line((left, y - half), (left, levels[0]))
    canvas.arrow((right, levels[0]), (right, y - half))
    canvas.arrow((_BOX, y), (_WIDTH - _BOX, y))
    canvas.write(above, _WIDTH / 2, y - 0.05, "center", "bottom")
    canvas.write(below, _WIDTH / 2, y + 0.12, "center", "top")
    canvas.height = y + max(half, below.height + 0.12)

    rows = [row for pair in paths for path in pair for row in path.rows]
    plain = [(B, "unstandardized coefficient")] if any(not r.equation.ratio for r in rows) else []
    note = sentences(
        sample_note(result.model),
        f"The paths through {'each' if paths[1:] else 'the'} mediator have the models’ own "
        "estimates, each for one unit of its predictor unless it names another step.",
        words.scale(result) if above.lines else "The effects are too many to show here.",
        capitalized(words.adjusted_for(result)) + ".",
        f"{style.intervals_are} {level(result.method.level)} confidence intervals.",
        abbreviations([*plain, *ratio_terms(row.equation.ratio for row in rows)], style),
    )
    through = series(words.mediators(result))
    title = f"paths from {treatment.label} through {through} to {result.model.outcome.label}"
    return build_figure(
        canvas.plot(), title=style.title(title), note=note, alt=f"A diagram of the {title}."
    )
