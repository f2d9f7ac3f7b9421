"""One model's columns in a coefficient table, for each of its arrangements."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from glmreport.displays.notes import Stars
from glmreport.displays.tables.coefficient_notes import (
    STANDARDIZED,
    degrees,
)
from glmreport.displays.tables.terms import (
    Row,
)
from glmreport.results.coefficients import Coefficients
from glmreport.styles.printing import Printer
from glmreport.styles.style import Style
from glmreport.styles.wording.outcome import B
from glmreport.typeset.numbers import decimals_for, significant_decimals
from glmreport.typeset.table import Column
from glmreport.typeset.text import italic, superscript

NO_RATIO = superscript("a")
_LEAST, _SMALL = 1e-5, 0.05


class Cells:
    def __init__(self, result: Coefficients, rows: list[Row], ratios: bool, style: Style) -> None:
        self.rows, self.base, self.style = rows, result.model.family.log_base, style
        self.plain = Printer.for_coefficients(result, style)
        self.ratio = Printer.for_coefficients(result, style, ratios=True)
        self.symbol = " or ".join(own.symbol for own in result.ratios if ratios)
        self.standardized = result.standardized
        self.dfs = {degrees(row.df) for row in result.rows if row.test}
        self.label = "Estimate" if any(row.auxiliary for row in rows) else B

    def _values(self, cell: Callable[[Row, Any, Printer], Any], reference: str = "") -> list[Any]:
        return [
            (reference if row.reference and reference else None)
            if row.estimates is None
            else cell(row, row.estimates, self._printer(row))
            for row in self.rows
        ]

    def _base(self, beside_ratio: bool) -> str:
        """A reference level's coefficient, unless its ratio says that it is the reference."""
        is_said = beside_ratio and self.style.reference and not self.style.errors_beneath
        return "" if is_said else self.style.at_reference(0)

    def _printer(self, row: Row) -> Printer:
        # Large amounts lose their decimals, which a share or a correlation cannot spare.
        places = max(self.plain.decimals, 2 * row.bounded)
        printer = replace(self.plain, decimals=places, bounded=row.bounded)
        if row.estimates is None:
            return printer
        if row.auxiliary and row.estimates.conf_low >= 0:  # where 0 is a bound, and is not tested
            is_small = not row.bounded and _LEAST < row.estimates.estimate < _SMALL
            places = significant_decimals(row.estimates.estimate, 2) if is_small else places
            error = row.estimates.std_error
            places = (
                max(places, decimals_for([error], most=4)) if error > _LEAST and places else places
            )
            return replace(printer, decimals=places, null=None)
        return printer if row.auxiliary else printer.for_slope(row.estimates)

    def _numbers(self, name: str, label: str, reference: str = "") -> Column:
        def cell(row: Row, estimates: Any, printer: Printer) -> Any:
            value = float(getattr(estimates, name))
            return (
                printer.number(value) if printer != self.plain and not math.isnan(value) else value
            )

        return Column(name, label, self._values(cell, reference), format=self.plain.number)

    def _shown(
        self, how: Callable[[Printer, Any], Any], row: Row, own: Any, printer: Printer
    ) -> Any:
        """A ratio where the table has them and the row has one; auxiliary rows never do."""
        if not self.symbol or row.auxiliary:
            return how(printer, own)
        ratio = own.exp(self.base)
        return how(self.ratio.for_slope(ratio, is_ratio=True), ratio) if row.has_ratio else None

    def _p(self) -> Column:
        values = self._values(lambda _, estimates, __: float(estimates.p_value))
        for place, row in enumerate(self.rows):
            if (test := row.omnibus) and not math.isnan(test.p_value):
                text = self.plain.p_of(test)
                values[place] = test.p_value if text == self.plain.p(test.p_value) else text
        return Column("p_value", self.style.p, values, format=self.plain.p)

    def _of_coefficients(self, name: str, label: str, how: Callable[[float], str]) -> Column:
        values = [row.coefficient and getattr(row.coefficient, name) for row in self.rows]
        return Column(name, label, values, format=how)

    def _standardized(self) -> list[Column]:
        if not self.standardized:
            return []
        label = STANDARDIZED[self.standardized]
        return [self._of_coefficients("standardized", label, self.style.number)]

    def _t(self) -> list[Column]:
        """Degrees of freedom that all rows share are in the note."""
        t = self._of_coefficients(
            "statistic",
            italic("z" if self.dfs == {degrees(math.inf)} else "t"),
            self.style.number,
        )
        return [t, self._of_coefficients("df", italic("df"), degrees)][: len(self.dfs)]

    def alone(self) -> list[Column]:
        def ratio(printer: Printer, own: Any) -> Any:
            return float(own.estimate) if printer == self.ratio else printer.number(own.estimate)

        ratios = self._values(
            lambda row, *rest: None if row.auxiliary else self._shown(ratio, row, *rest),
            self.style.reference.format(null=1),
        )
        intervals = self._values(partial(self._shown, Printer.interval))
        return [
            self._numbers("estimate", self.label, self._base(bool(self.symbol))),
            self._numbers("std_error", italic("SE")),
            *[Column("ratio", self.symbol, ratios, format=self.ratio.number)] * bool(self.symbol),
            Column("interval", self.plain.heading, intervals, align="center"),
            *self._standardized(),
            *self._t(),
            self._p(),
        ]

    def starred(self, heading: str, stars: Stars) -> list[Column]:
        """Those of `alone` and the stars, with each omnibus p value among the estimates."""
        first, *rest = self.alone()
        p = self._p()
        values = [
            f"[{p.printer()(own)}]" if row.omnibus and own is not None else value
            for row, value, own in zip(self.rows, first.values, p.values, strict=True)
        ]
        marks = self._values(lambda _, estimates, __: stars.of(estimates.p_value) or None)
        return [replace(first, label=heading, values=values), Column("stars", "", marks), *rest]

    def beside(self, roomy: bool) -> list[Column]:
        def with_error(_: Row, own: Any, printer: Printer) -> str:
            error = "" if math.isnan(own.std_error) else f" ({printer.number(own.std_error)})"
            return printer.number(own.estimate) + error

        both = roomy and bool(self.symbol)
        null = int(bool(self.symbol))
        base = self.style.reference.format(null=null) if both else self.style.at_reference(null)
        cells = self._values(partial(self._shown, Printer.cell), base)
        if both:
            cells = [None if row.auxiliary else c for row, c in zip(self.rows, cells, strict=True)]
        else:  # with no column for b, a trend or a spline term would show nothing at all
            plain = self._values(lambda _, own, printer: printer.cell(own) + NO_RATIO)
            cells = [c or b for c, b in zip(cells, plain, strict=True)]
        values = self._values(with_error, self._base(both))
        errors = Column("estimate", f"{B} ({italic('SE')})", values)
        main = Column(
            "ratio" if self.symbol else "estimate",
            self.plain.headed(self.symbol or B),
            cells,
        )
        t = self._t()[:1] if roomy and not both else []
        return [*[errors] * both, main, *self._standardized(), *t, self._p()]
