"""The table of coefficients, for one model or several side by side."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from glmreport.displays.tables.coefficient_notes import (
    STANDARDIZED,
    STATISTICS,
    degrees,
    note_for,
    statistic,
)
from glmreport.displays.tables.headings import headings_for
from glmreport.displays.tables.terms import (
    ALL_CATEGORIES,
    Key,
    Row,
    recoded,
    rows_of,
    term_headings,
)
from glmreport.results.coefficients import Coefficients
from glmreport.results.family import RANDOM_EFFECTS
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.groups import heading
from glmreport.styles.wording.outcome import B, modeled
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import italic, superscript

_FIXED, _FIT = "Fixed effects", "Model fit"
_FIT_ORDER = ["Groups", "Observations", "Trials", *STATISTICS.values()]
_LAST = [f"Residual {italic('SD')}", "ICC", "Groups", "Observations"]  # of the random effects
_NO_RATIO = superscript("a")


def coefficients_table(
    results: list[Coefficients],
    names: Sequence[str] | None = None,
    ratios: bool = True,
    style: Style = APA,
) -> ApaTable:
    several = len(results) > 1
    # Trends, splines or intercepts alone would leave the ratios' and intervals' columns empty.
    slopes = [row.compares for result in results for row in result.rows if row.term]
    ratios = ratios and (not slopes or any(slopes))
    fixed = _FIXED if all(result.model.random for result in results) else ""
    apart, tested = recoded(results) if several else (), term_headings(results)
    random = (result.model.random for result in results)
    by_level = len({heading(term) for own in random if own for term in own.terms}) > 1
    rows = [rows_of(result, fixed, apart, tested, by_level) for result in results]
    intercepts = {k for own in rows for k, row in own.items() if row.intercept and not k.under}
    auxiliary = {key.group for own in rows for key, row in own.items() if row.auxiliary}
    statistics = [_statistics(result, several, by_level, style) for result in results]
    keys = _merged([*rows, *statistics], intercepts, auxiliary)
    if len(results) > 2 and ratios and all(result.model.family.ratios for result in results):
        keys = [key for key in keys if key not in intercepts]  # there is no room for b
    headings = list(names or headings_for(results))
    columns = []
    for k, result in enumerate(results):
        cells = _Cells(result, [rows[k].get(key, Row()) for key in keys], ratios, style)
        first, *rest = cells.beside(len(results) == 2) if several else cells.alone()
        filled = [statistics[k].get(key, v) for key, v in zip(keys, first.values, strict=True)]
        own = [replace(first, values=filled), *rest]
        if several:
            spanner = f"{headings[k]} " if k % 2 else headings[k]  # so that no two neighbours merge
            own = [replace(c, id=f"{c.id}_{k + 1}", spanner=spanner) for c in own]
        columns += own
    marked = any(str(value).endswith(_NO_RATIO) for column in columns for value in column.values)
    specific = (
        [f"{_NO_RATIO} A coefficient ({B}), because this term has no ratio."] if marked else []
    )
    return build_table(
        "Parameter" if auxiliary else "Predictor",
        [key.label for key in keys],
        columns,
        title=style.title(_title(results)),
        notes=[note_for(results, headings, ratios, names is None, style), *specific],
        indents=[int(bool(key.under)) for key in keys],
        groups=[key.group for key in keys],
    )


def _title(results: list[Coefficients]) -> str:
    family, outcomes = results[0].model.family, dict.fromkeys(modeled(own.model) for own in results)
    if len(results) == 1:
        return f"{family.name} of {series(outcomes)}"
    alike = all(own.model.family.name == family.name for own in results)
    kind = (
        "regression"
        if not alike
        else family.title
        if family.kind_of_model == "model"
        else family.name
    )
    return f"{kind} models of {series(outcomes)}"


def _merged(rows: Sequence[dict[Key, Any]], intercepts: set[Key], auxiliary: set[str]) -> list[Key]:
    """Every model's rows, keeping each group and each factor's levels together."""
    keys = list(dict.fromkeys(key for own in rows for key in own))
    groups = sorted(
        dict.fromkeys(k.group for k in keys),
        key=lambda g: (g == _FIT, g in auxiliary, g == ALL_CATEGORIES, g not in ("", _FIXED)),
    )
    first: dict[tuple[str, str], int] = {}
    for place, key in enumerate(keys):
        first.setdefault((key.group, key.under or key.label), place)

    def order(key: Key) -> tuple[Any, ...]:
        own = key.under or key.label
        place = _FIT_ORDER.index(own) if key.group == _FIT else first[key.group, own]
        # A number can have a factor's name, and must not come between that and its levels.
        factor = bool(key.under) or key.meaning == ("heading", own)
        last = _LAST.index(key.label) if key.group == RANDOM_EFFECTS and key.label in _LAST else -1
        first_or_last = key not in intercepts, -1 if key.under else last
        return groups.index(key.group), first_or_last, place, factor, last

    return sorted(keys, key=order)


def _statistics(
    result: Coefficients, several: bool, by_level: bool, style: Style
) -> dict[Key, str]:
    """Rows of fit statistics. A single model has them in its note, apart from its groups."""
    sample, random = result.model.sample, result.model.random
    counts = {capitalized(heading(own)): own.level.count for own in random.terms} if random else {}
    levels = {Key(RANDOM_EFFECTS, "Groups", own): f"{n:,}" for own, n in counts.items() if by_level}
    sizes = {"Groups": max(counts.values())} if counts and not by_level else {}
    sizes["Observations"] = sample.n
    if not several:
        return levels | {
            Key(RANDOM_EFFECTS, label): f"{size:,}" for label, size in sizes.items() if random
        }
    if sample.trials:
        sizes["Trials"] = sample.trials
    found = levels | {Key(_FIT, label): f"{size:,}" for label, size in sizes.items()}
    return found | {
        Key(_FIT, STATISTICS[n]): statistic(result, n, style) for n in result.statistics
    }


class _Cells:
    """One model's columns."""

    def __init__(self, result: Coefficients, rows: list[Row], ratios: bool, style: Style) -> None:
        self.rows, self.base = rows, result.model.family.log_base
        self.plain = Printer.for_coefficients(result, style)
        self.ratio = Printer.for_coefficients(result, style, ratios=True)
        self.symbol = " or ".join(own.symbol for own in result.model.family.ratios if ratios)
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

    def _printer(self, row: Row) -> Printer:
        printer = replace(self.plain, bounded=row.bounded)
        if row.bounded and row.estimates and row.estimates.conf_low >= 0:  # 0 is not tested
            return replace(printer, null=None)
        return printer if row.auxiliary or row.estimates is None else printer.suited(row.estimates)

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
        return how(self.ratio.suited(ratio, is_ratio=True), ratio) if row.has_ratio else None

    def _p(self) -> Column:
        values = self._values(lambda _, estimates, __: float(estimates.p_value))
        for place, row in enumerate(self.rows):
            if (test := row.omnibus) and not math.isnan(test.p_value):
                text = self.plain.p_of(test)
                values[place] = test.p_value if text == self.plain.p(test.p_value) else text
        return Column("p_value", self.plain.style.p, values, format=self.plain.p)

    def _of_coefficients(self, name: str, label: str, how: Callable[[float], str]) -> Column:
        values = [row.coefficient and getattr(row.coefficient, name) for row in self.rows]
        return Column(name, label, values, format=how)

    def _standardized(self) -> list[Column]:
        if not self.standardized:
            return []
        label = STANDARDIZED[self.standardized]
        return [self._of_coefficients("standardized", label, self.plain.style.number)]

    def _t(self) -> list[Column]:
        """Degrees of freedom that all rows share are in the note."""
        t = self._of_coefficients(
            "statistic",
            italic("z" if self.dfs == {degrees(math.inf)} else "t"),
            self.plain.style.number,
        )
        return [t, self._of_coefficients("df", italic("df"), degrees)][: len(self.dfs)]

    def alone(self) -> list[Column]:
        def ratio(printer: Printer, own: Any) -> Any:
            return float(own.estimate) if printer == self.ratio else printer.number(own.estimate)

        ratios = self._values(
            lambda row, *rest: None if row.auxiliary else self._shown(ratio, row, *rest)
        )
        intervals = self._values(partial(self._shown, Printer.interval))
        return [
            self._numbers("estimate", self.label, "—"),
            self._numbers("std_error", italic("SE")),
            *[Column("ratio", self.symbol, ratios, format=self.ratio.number)] * bool(self.symbol),
            Column("interval", self.plain.heading, intervals, align="center"),
            *self._standardized(),
            *self._t(),
            self._p(),
        ]

    def beside(self, roomy: bool) -> list[Column]:
        def with_error(_: Row, own: Any, printer: Printer) -> str:
            error = "" if math.isnan(own.std_error) else f" ({printer.number(own.std_error)})"
            return printer.number(own.estimate) + error

        both = roomy and bool(self.symbol)
        cells = self._values(partial(self._shown, Printer.cell), "" if both else "—")
        if both:
            cells = [None if row.auxiliary else c for row, c in zip(self.rows, cells, strict=True)]
        else:  # with no column for b, a trend or a spline term would show nothing at all
            plain = self._values(lambda _, own, printer: printer.cell(own) + _NO_RATIO)
            cells = [c or b for c, b in zip(cells, plain, strict=True)]
        errors = Column("estimate", f"{B} ({italic('SE')})", self._values(with_error, "—"))
        main = Column(
            "ratio" if self.symbol else "estimate",
            f"{self.symbol or B} [{self.plain.heading}]",
            cells,
        )
        t = self._t()[:1] if roomy and not both else []
        return [*[errors] * both, main, *self._standardized(), *t, self._p()]
