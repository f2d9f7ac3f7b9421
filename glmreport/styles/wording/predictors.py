"""How a predictor's comparisons are printed and named."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmreport.results.estimates import Estimates, Method
from glmreport.results.model import Summary
from glmreport.results.predictors import Frequency, Predictor, Step
from glmreport.results.variables import Variable
from glmreport.styles.printing import Printer
from glmreport.styles.style import Style
from glmreport.styles.wording.levels import who
from glmreport.styles.wording.methods import how
from glmreport.styles.wording.outcome import B
from glmreport.styles.wording.values import PLACES, term
from glmreport.typeset import numbers
from glmreport.typeset.english import aside, series
from glmreport.typeset.text import italic


@dataclass(frozen=True)
class Shown:
    """A predictor's estimates as ratios, where its equation has one, to shared decimals."""

    model: Summary
    row: Predictor
    printer: Printer

    @staticmethod
    def of(model: Summary, method: Method, style: Style, *alike: Predictor) -> "Shown":
        plain = Shown(model, alike[0], Printer(style, method))
        every = Estimates.join([plain.value(step) for own in alike for step in own.steps], np.array)
        return Shown(model, alike[0], plain.printer.suited(every, bool(alike[0].equation.ratio)))

    @property
    def symbol(self) -> str:
        return self.row.equation.ratio.symbol if self.row.equation.ratio else B

    def value(self, step: Step) -> Estimates:
        own = step.estimates
        return own.exp(self.model.family.log_base) if self.row.equation.ratio else own

    def cell(self, step: Step) -> str:
        return self.printer.cell(self.value(step))

    @property
    def p(self) -> str:
        if math.isnan(self.row.p_value):
            return "—"
        return (
            self.printer.p(self.row.p_value)
            if self.row.is_single
            else self.printer.p_of(self.row.test)
        )

    def adjusted(self, p: float) -> str:
        return self.printer.p(p, self.row.p_value if self.row.is_single else 1)

    def test(self, adjusted: float | None = None) -> str:
        """With the statistic, unless it is the z of the one estimate."""
        row, p = self.row, numbers.equation(self.printer.style.p, self.p)
        if adjusted is not None:
            p = f"adjusted {numbers.equation(self.printer.style.p, self.adjusted(adjusted))}"
        if not row.is_single:
            return self.printer.style.statistics(self.printer.statistic(row.test), p)
        if self.printer.method.t_limits and math.isfinite(row.test.df_residual):
            sign = row.steps[0].estimates.estimate or 1
            return self.printer.style.statistics(self.printer.statistic(row.test, sign), p)
        return p


def level(variable: Variable, value: Any, place: str = "") -> str:
    if isinstance(value, bool) and not variable.worded(value):
        return "yes" if value else "no"
    return variable.level(value) + aside(PLACES.get(place, ""))


def change(variable: Variable, start: Any, end: Any, per: str = "") -> str:
    """Such as "per year" or "women vs. men"."""
    return f"per {per}" if per else f"{level(variable, end)} vs. {level(variable, start)}"


def labelled(row: Predictor) -> str:
    """Such as "age (per year)", for a predictor of one step."""
    step, label = row.steps[0], row.variable.label
    words = change(row.variable, step.start, step.end, step.per)
    unit = step.per.rpartition(" ")[2].removesuffix("s")  # which need not be said twice
    label = re.sub(rf"(,? in | \(){re.escape(unit)}s?\)?$", "", label) if unit else label
    return f"{label[:-1]}; {words})" if label.endswith(")") else f"{label} ({words})"


def compared(model: Summary, variable: Variable, start: Any, end: Any) -> str:
    """Such as "for women than for men"."""
    name = term(model, variable.name)
    if variable.continuous:
        return f"with {name} at {variable.level(end)} than at {variable.level(start)}"
    first, second = who(model, {variable.name: end}), who(model, {variable.name: start}, again=True)
    return f"for {first} than for {second}"


def between(model: Summary, row: Predictor) -> str:
    """Such as "between women and men", for a predictor of one step."""
    variable, step = row.variable, row.steps[0]
    if variable.continuous:
        ends = f"{variable.level(step.end)} and {variable.level(step.start)}"
        return f"between values of {ends} on {term(model, variable.name)}"
    first = who(model, {variable.name: step.end})
    return f"between {first} and {who(model, {variable.name: step.start}, again=True)}"


def covariates(model: Summary, *others: str) -> str:
    """The model's other predictors, as a list."""
    left = [n for n in model.variables if n not in (*others, model.exposure, model.offset)]
    return series(term(model, name, unit=False) for name in left) if left else ""


def frequency_heading(model: Summary, own: Frequency) -> str:
    n = italic("n")
    if own.events is None:
        return n
    if own.exposure is not None:
        return f"Events/{model.label(str(model.exposure))}"
    return f"Events/{n}" if model.family.counts else f"Events/{n} (%)"


def frequency(model: Summary, own: Frequency, share: bool = True) -> str:
    if own.events is None:
        return numbers.whole(own.size)
    if own.exposure is not None:
        return (
            f"{numbers.whole(own.events)}/{numbers.number(own.exposure, int(own.exposure < 100))}"
        )
    shown = share and not model.family.counts and own.mean is not None
    return f"{numbers.whole(own.events)}/{numbers.whole(own.size)}" + aside(
        numbers.number(100 * (own.mean or 0), 1) if shown else ""
    )


def counting(model: Summary, shares: bool) -> str:
    sample = model.sample
    parts = ["unweighted"] if sample.survey else []
    parts += ["averaged over the imputations"] if sample.imputation else []
    weighted = "; percentages are weighted" if sample.survey and shares else ""
    return f"Counts are {series(parts)}{weighted}." if parts else ""


def methods(each: Iterable[tuple[str, Summary, Method]], shown_as: str) -> str:
    """One sentence on several models' intervals. The commonest way is not given its models."""
    ways: dict[str, list[str]] = {}
    for name, model, method in each:
        ways.setdefault(how(model, method), []).append(name)
    usual, *others = sorted(ways, key=lambda way: -len(ways[way]))
    rest = "".join(f" For {series(dict.fromkeys(ways[way]))}, they are {way}." for way in others)
    return f"{shown_as} {numbers.level(method.level)} confidence intervals {usual}.{rest}"
