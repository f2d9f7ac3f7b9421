"""Forest plots: estimates with their intervals, between columns of text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from plotnine import aes, geom_point, geom_segment, scale_shape_identity, scale_size_identity

from glmreport.displays.figures.canvas import Canvas
from glmreport.displays.figures.labels import TEXT, fitted
from glmreport.displays.notes import CI, abbreviations, ratio_terms
from glmreport.displays.tables.codings import coding_notes
from glmreport.displays.tables.terms import rows_of, term_headings
from glmreport.results.coefficients import Coefficients
from glmreport.results.estimates import Estimates
from glmreport.results.model import Summary
from glmreport.results.predictors import Predictor, Subgroups
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import predictors as words
from glmreport.styles.wording.methods import intervals, sample_size, treatment
from glmreport.styles.wording.outcome import B, conditional, measure, model_of
from glmreport.styles.wording.predictors import Shown
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.fonts import inches
from glmreport.typeset.text import plain

# In inches.
_WIDTH, _NARROWEST_PANEL, _GAP, _INDENT, _PADDING = 6.5, 1.5, 0.14, 0.14, 0.06
_RATIO_TICKS = ([1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1])


@dataclass(frozen=True)
class _Line:
    """`before` and `after` are the cells to each side of the panel."""

    label: str
    after: Sequence[str] = ()
    estimates: Estimates | None = None
    indent: int = 0
    before: Sequence[str] = ()
    is_summary: bool = False


class _Axis:
    """From values to inches. Intervals that dwarf the others are cut short."""

    def __init__(self, every: list[Estimates], ratios: bool, left: float, right: float) -> None:
        self.ratios, self.left, self.right = ratios, left, right
        centre, low, high = self._scaled([[e.estimate, e.conf_low, e.conf_high] for e in every]).T
        reach = 2 * np.nanmedian(np.minimum(high - low, 1e300))
        inner = min(centre.min(), 0), max(centre.max(), 0)
        ends = (
            max(np.nanmin([*low, 0]), inner[0] - reach),
            min(np.nanmax([*high, 0]), inner[1] + reach),
        )
        self.ends = np.add(ends, np.array([-0.04, 0.04]) * (np.ptp(ends) or 1))

    def _scaled(self, values: object) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(np.asarray(values)) if self.ratios else np.asarray(values)

    def __call__(self, value: float) -> float:
        return float(np.interp(self._scaled(value), self.ends, [self.left, self.right]))

    def ticks(self) -> list[float]:
        most = int((self.right - self.left) / 0.42)
        low, high = np.exp(self.ends) if self.ratios else self.ends
        powers = 10.0 ** np.arange(-12, 13)
        choices = [np.outer(powers, own).ravel() for own in _RATIO_TICKS] + [
            powers[::2],
            powers[::4],
        ]
        if not self.ratios or high / low < 2.5:
            choices = [
                np.asarray(MaxNLocator(n, steps=[1, 2, 5]).tick_values(low, high))
                for n in (most, 2)
            ]
        inside = [own[(own >= low) & (own <= high)].round(12).tolist() for own in choices]
        roomy = (own for own in inside if np.diff([*map(self, own)]).min(initial=1) > 0.3)
        return list(next(roomy, inside[-1]))


def _forest(
    lines: Sequence[_Line], head: _Line, ratios: bool, axis_title: str, style: Style
) -> tuple[Canvas, str]:
    """With the note's sentence on the marks."""
    rooms = [0.75] * len(head.before) + [1.3, 0.75]
    headings = list(map(fitted, (*head.before, *head.after), rooms))
    worded = style.like_ranges(cell for own in lines for cell in own.after)
    cells = [[*(own.before or [""] * len(head.before)), *map(worded, own.after)] for own in lines]
    widths = [
        _GAP + max(own.width, *(inches(plain(row[k]), TEXT) for row in cells if k < len(row)), 0)
        for k, own in enumerate(headings)
    ]
    width = max(_WIDTH, sum(widths) + _NARROWEST_PANEL + 1.2)
    room = width - sum(widths) - _NARROWEST_PANEL - _GAP
    labels = [fitted(own.label, room - own.indent * _INDENT, most=3) for own in (head, *lines)]
    stub = max(
        label.width + own.indent * _INDENT
        for label, own in zip(labels, (head, *lines), strict=True)
    )
    split = len(head.before)
    left, right = stub + sum(widths[:split]) + _GAP, width - sum(widths[split:])
    ends = [*(stub + np.cumsum(widths[:split])), *(right + np.cumsum(widths[split:]))]
    axis = _Axis([own.estimates for own in lines if own.estimates], ratios, left, right)

    canvas, top = Canvas(width), max(own.height for own in (labels[0], *headings)) + 2 * _PADDING
    canvas.write(labels[0], 0, top - _PADDING, "left", "bottom")
    for heading, end, own in zip(headings, ends, widths, strict=True):
        canvas.write(heading, end - (own - _GAP) / 2, top - _PADDING, "center", "bottom")
    canvas.line((0, top), (width, top))
    y, marks, is_cut = top + _PADDING / 2, [], False
    for line, label, row in zip(lines, labels[1:], cells, strict=True):
        middle = y + (label.height + _PADDING) / 2
        y += label.height + _PADDING
        canvas.write(label, line.indent * _INDENT, middle, "left")
        for text, end in zip(row, ends, strict=False):
            canvas.write(text, end, middle, "right")
        if (found := line.estimates) is None:
            continue
        centre, limits = axis(found.estimate), (axis(found.conf_low), axis(found.conf_high))
        marks.append((centre, -middle, *limits, *(("D", 2.8) if line.is_summary else ("s", 1.8))))
        for end in (end for end in limits if end in (left, right)):
            canvas.arrow((centre, middle), (end, middle))
            is_cut = True
    y += _PADDING
    canvas.line((axis(int(ratios)), top), (axis(int(ratios)), y), "#808080")
    canvas.line((left, y), (right, y))
    for tick in axis.ticks():
        canvas.line((axis(tick), y), (axis(tick), y + 0.04))
        decimals = len(f"{tick:.12f}".rstrip("0").partition(".")[2])
        canvas.write(style.number(tick, decimals), axis(tick), y + 0.07, "center", "top")
    title = fitted(axis_title + (" (log scale)" if ratios else ""), right - left + 1)
    canvas.write(title, (left + right) / 2, y + 0.26, "center", "top")
    canvas.height = y + 0.3 + title.height
    frame = pd.DataFrame(marks, columns=["x", "y", "low", "high", "shape", "size"])
    canvas.layers += [
        geom_segment(aes("low", "y", xend="high", yend="y"), frame.dropna(), size=0.6),
        geom_point(aes("x", "y", shape="shape", size="size"), frame, fill="black"),
        scale_shape_identity(),
        scale_size_identity(),
    ]
    cut = " An arrow marks an interval that goes beyond the axis." if is_cut else ""
    return canvas, f"The gray line marks no association.{cut}"


def _kind(model: Summary, ratios: bool, plural: bool) -> str:
    names = [own.plural if plural else own.name for own in model.family.ratios]
    return series(names, "and" if plural else "or") if ratios else "coefficient" + "s" * plural


def coefficients_figure(result: Coefficients, style: Style = APA) -> ApaFigure:
    """The coefficient table's rows, but for its intercepts and auxiliary parameters."""
    model = result.model
    ratios = bool(model.family.ratios) and all(row.has_ratio for row in result.rows if row.term)
    shared, lines, group = Printer.for_coefficients(result, style, ratios), [], ""
    for key, row in rows_of(result, "", (), term_headings([result]), False, style).items():
        if row.intercept or row.auxiliary:
            continue
        if key.group != group:
            lines.append(_Line(group := key.group))
        indent = bool(group) + bool(key.under)
        if (found := row.estimates) is None:
            tested = row.omnibus and not math.isnan(row.omnibus.p_value)
            after = [
                style.at_reference(int(ratios)) if row.reference else "",
                shared.p_of(row.omnibus) if row.omnibus and tested else "",
            ]
            lines.append(_Line(key.label, after, None, indent))
            continue
        found = found.exp(model.family.log_base) if ratios else found
        after = [shared.suited(found, ratios).cell(found), shared.p(found.p_value)]
        lines.append(_Line(key.label, after, found, indent))
    symbol = " or ".join(own.symbol for own in model.family.ratios) if ratios else B
    head = _Line("Predictor", [shared.headed(symbol), style.p_heading])
    canvas, marks = _forest(lines, head, ratios, _kind(model, ratios, False), style)
    note = sentences(
        f"{sample_size(model)}.",
        intervals(model, result.method, "Error bars show"),
        marks,
        f"A {style.p} value in a row without an estimate is from an omnibus test of that term."
        if any(own.estimates is None and own.after and own.after[1] for own in lines)
        else "",
        f"Coefficients are on the {model.family.scale} scale."
        if model.family.scale and not ratios
        else "",
        *model.family.notes,
        *coding_notes(result, ratios),
        conditional(model) if ratios else "",
        abbreviations([*((r.symbol, r.name) for r in model.family.ratios if ratios), CI], style),
    )
    title = f"{_kind(model, ratios, True)} from the {model_of(model)}"
    return build_figure(
        canvas.plot(), title=style.title(title), note=note, alt=f"Forest plot of the {title}."
    )


def subgroups_figure(result: Subgroups, style: Style = APA) -> ApaFigure:
    model, overall = result.model, result.overall
    every = [overall, *(row for split in result.splits for row in split.rows)]
    shown, ratios = Shown.of(model, result.method, style, *every), bool(overall.equation.ratio)

    def line(label: str, row: Predictor, counted: bool = True) -> _Line:
        counts = [words.frequency(model, own, share=False) for own in row.frequencies.values()]
        step, is_all = row.steps[0], row is overall
        return _Line(
            label,
            [shown.cell(step)],
            shown.value(step),
            not is_all,
            counts[::-1] if counted else (),
            is_all,
        )

    lines = []
    for split in result.splits:
        printer = Printer(style, split.method)
        p = "—" if math.isnan(split.test.p_value) else printer.p_of(split.test)
        lines.append(_Line(split.moderator.label, ["", p]))
        for (value, place), row in zip(split.places.items(), split.rows, strict=True):
            lines.append(
                line(
                    words.level(split.moderator, value, place), row, not split.moderator.continuous
                )
            )
    lines.append(line("Overall", overall))
    counts = words.frequency_heading(model, next(iter(overall.frequencies.values()))).removesuffix(
        " (%)"
    )
    arms = [
        counts if own is None else words.level(overall.variable, own) for own in overall.frequencies
    ]
    arms = [
        f"{overall.variable.label}: {own}" if len(own) < 4 and arms[1:] else own for own in arms
    ]
    after = [shown.printer.headed(shown.symbol), f"{style.p_heading} for interaction"]
    kind = _kind(model, ratios, False)
    canvas, marks = _forest(lines, _Line("Subgroup", after, before=arms[::-1]), ratios, kind, style)
    others = words.covariates(model, overall.variable.name)
    methods = [("the overall estimate", model, result.method)]
    methods += [(split.moderator.label, model, split.method) for split in result.splits]
    note = sentences(
        f"{sample_size(model)}.",
        f"The columns of counts give {counts[0].lower()}{counts[1:]}." if arms[1:] else "",
        "Each variable’s estimates are from a model with that one interaction, and the overall "
        "estimate (diamond) is from a model with none.",
        f"All are adjusted for {others}." if others else "",
        f"The {style.p} values are from tests of those interactions.",
        treatment(model),
        words.counting(model, shares=False),
        words.methods(methods, "Error bars show"),
        marks,
        conditional(model),
        abbreviations([*ratio_terms([overall.equation.ratio]), CI], style),
    )
    title = f"{words.labelled(overall)} and the {measure(model, overall.equation)}, by subgroup"
    alt = f"Forest plot of the {kind} for {words.labelled(overall)} in each subgroup and overall."
    return build_figure(canvas.plot(), title=style.title(capitalized(title)), note=note, alt=alt)
