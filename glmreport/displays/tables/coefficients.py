"""The table of coefficients, for one model or several side by side."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from glmreport.displays.tables.coefficient_notes import STATISTICS, note_for
from glmreport.displays.tables.headings import headings_for
from glmreport.displays.tables.terms import FIXED, RANDOM, Key, Row, recoded, rows_of, terms_of
from glmreport.errors import SpecificationError
from glmreport.estimands.fit_statistics import fit_statistics
from glmreport.estimands.sample import trial_count
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.styles.wording.printing import Printer, p_text
from glmreport.styles.wording.ratios import B, coefficient_printers, model_name, modeled, ratios_of
from glmreport.styles.wording.terms import has_ratio
from glmreport.typeset.english import series, title_case
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import italic, superscript

_FIT = "Model fit"
_NO_RATIO = superscript("a")


def coef_table(*models: Any, names: Sequence[str] | None = None, ratios: bool = True) -> ApaTable:
    """A table of coefficients, with the ratio that each one implies under its right name.

    Parameters
    ----------
    *models
        Each a `Model` or a statsmodels result. Several are set side by side.
    names
        Headings for several models. By default, each is headed by what sets it apart: its outcome,
        its family, its sample or its terms.
    ratios
        ``False`` gives intervals for the coefficients themselves.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> print(repr(coef_table(gr.fit("y ~ t", data, "logistic", trials="n"))).splitlines()[3])
    t          1.79   1.02  6.00  [0.81, 44.35]  .079
    """
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    if not models or (names is not None and len(names) != len(models)):
        raise SpecificationError("coef_table needs at least one model, and a name for each if any.")
    fitted = [as_model(model) for model in models]
    # Trends, splines or intercepts alone would leave the ratios' and intervals' columns empty.
    slopes = [
        (model, column) for model in fitted for column in model.design.columns if column.pieces
    ]
    ratios = ratios and (not slopes or any(has_ratio(*slope, 0) for slope in slopes))
    terms, fixed = terms_of(fitted), FIXED * all(model.fitted.grouping for model in fitted)
    apart = recoded(terms) if len(fitted) > 1 else set()
    rows = [rows_of(model, own, fixed, apart) for model, own in zip(fitted, terms, strict=True)]
    intercepts = {k for own in rows for k, row in own.items() if row.intercept and not k.under}
    statistics = [_statistics(model, len(fitted) > 1) for model in fitted]
    keys = _merged([*rows, *statistics], intercepts)
    if len(fitted) > 2 and ratios and all(map(ratios_of, fitted)):  # which leaves no room for b
        keys = [key for key in keys if key not in intercepts]
    headings = list(names or headings_for(fitted, terms))
    columns = []
    for k, model in enumerate(fitted):
        cells = _Cells(model, [rows[k].get(key, Row()) for key in keys], ratios)
        first, *rest = cells.alone() if len(fitted) == 1 else cells.beside(len(fitted) == 2)
        filled = [statistics[k].get(key, v) for key, v in zip(keys, first.values, strict=True)]
        own = [replace(first, values=filled), *rest]
        if len(fitted) > 1:
            own = [
                replace(c, id=f"{c.id}_{k + 1}", spanner=headings[k] + " " * (k % 2)) for c in own
            ]
        columns += own
    marked = any(str(value).endswith(_NO_RATIO) for column in columns for value in column.values)
    specific = [f"{_NO_RATIO} A coefficient ({B}), because this term has no ratio."] * marked
    return build_table(
        "Parameter" if any(row.auxiliary for own in rows for row in own.values()) else "Predictor",
        [key.label for key in keys],
        columns,
        title=_title(fitted),
        notes=[note_for(fitted, headings, ratios, quoted=names is None), *specific],
        indents=[int(bool(key.under)) for key in keys],
        groups=[key.group for key in keys],
    )


def _title(models: list[Model]) -> str:
    kinds, outcomes = ({words(model): 0 for model in models} for words in (model_name, modeled))
    kind = next(iter(kinds)) if len(kinds) == 1 else "regression"
    kind = f"{kind.removesuffix(' model')} models" if len(models) > 1 else kind
    return title_case(f"{kind} of {series(outcomes)}")


def _merged(rows: Sequence[dict[Key, Any]], intercepts: set[Key]) -> list[Key]:
    """Every model's rows, keeping each group and each factor's levels together."""
    keys = list(dict.fromkeys(key for own in rows for key in own))
    last = ["Thresholds", "Dispersion", RANDOM, _FIT]
    groups = sorted(
        dict.fromkeys(k.group for k in keys),
        key=lambda g: (g in last, g == _FIT, g not in ("", FIXED)),
    )
    statistics = [label for label, _ in STATISTICS.values()]
    first: dict[tuple[str, str], int] = {}
    for place, key in enumerate(keys):
        first.setdefault((key.group, key.under or key.label), place)

    def order(key: Key) -> tuple[Any, ...]:
        own = key.under or key.label
        place = statistics.index(own) if key.group == _FIT else first[key.group, own]
        # A number can have a factor's name, and must not come between that and its levels.
        factor = bool(key.under) or key.meaning == ("heading", own)
        return groups.index(key.group), key not in intercepts, place, factor

    return sorted(keys, key=order)


def _statistics(model: Model, several: bool) -> dict[Key, str]:
    """Rows of fit statistics. A single model has them in its note, apart from its groups."""
    found = fit_statistics(model) | ({"trials": count} if (count := trial_count(model)) else {})
    return {
        Key(_FIT if several else RANDOM, label): printer(found[name])
        for name, (label, printer) in STATISTICS.items()
        if name in found and (several or (model.fitted.grouping and name in ("groups", "rows")))
    }


class _Cells:
    """One model's columns."""

    def __init__(self, model: Model, rows: list[Row], ratios: bool) -> None:
        self.model, self.rows = model, rows
        self.plain, self.ratio = coefficient_printers(model)
        self.symbol = " or ".join(ratio.symbol for ratio in ratios_of(model)) if ratios else ""
        self.label = "Estimate" if any(row.auxiliary for row in rows) else B

    def _values(self, cell: Callable[[Row, Any, Printer], Any], reference: str = "") -> list[Any]:
        return [
            (reference if row.reference and reference else None)
            if row.estimates is None
            else cell(row, row.estimates, replace(self.plain, bounded=row.bounded))
            for row in self.rows
        ]

    def _numbers(self, name: str, label: str, reference: str = "") -> Column:
        def cell(row: Row, estimates: Any, printer: Printer) -> Any:
            value = float(getattr(estimates, name))
            return printer.number(value) if row.bounded and not math.isnan(value) else value

        return Column(name, label, self._values(cell, reference), format=self.plain.number)

    def _shown(
        self, how: Callable[[Printer, Any], Any], row: Row, own: Any, printer: Printer
    ) -> Any:
        """A ratio where the table has them and the row has one; auxiliary rows never do."""
        if not self.symbol or row.auxiliary:
            return how(printer, own)
        return how(self.ratio, own.exp(self.model.family.log_base)) if row.has_ratio else None

    def _p(self) -> Column:
        values = self._values(lambda _, estimates, __: float(estimates.p_value))
        return Column("p_value", italic("p"), values, format=partial(p_text, self.model))

    def alone(self) -> list[Column]:
        ratios = self._values(
            lambda row, own, _: (
                float(own.exp(self.model.family.log_base).estimate) if row.has_ratio else None
            )
        )
        intervals = self._values(partial(self._shown, Printer.interval))
        return [
            self._numbers("estimate", self.label, "—"),
            self._numbers("std_error", italic("SE")),
            *[Column("ratio", self.symbol, ratios, format=self.ratio.number)] * bool(self.symbol),
            Column("interval", self.plain.heading, intervals, align="center"),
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
        return [*[errors] * both, main, self._p()]
