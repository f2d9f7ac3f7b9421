"""The table of coefficients, for one model or several side by side."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from great_tables import loc
from great_tables.style import borders

from glmreport.displays.notes import Stars
from glmreport.displays.tables.building import styled_table
from glmreport.displays.tables.coefficient_columns import NO_RATIO, Cells
from glmreport.displays.tables.coefficient_notes import (
    STATISTICS,
    note_for,
    statistic,
    terms_for,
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
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.groups import heading
from glmreport.styles.wording.outcome import B, modeled
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.numbers import whole
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic

_FIXED, _FIT = "Fixed effects", "Model fit"
_FIT_ORDER = ["Groups", "Observations", "Trials", *STATISTICS.values()]
_LAST = [f"Residual {italic('SD')}", "ICC", "Groups", "Observations"]  # of the random effects


def coefficients_table(
    results: list[Coefficients],
    names: Sequence[str] | None = None,
    ratios: bool = True,
    style: Style = APA,
) -> ApaTable:
    several, beneath = len(results) > 1, style.errors_beneath
    # Trends, splines or intercepts alone would leave the ratios' and intervals' columns empty.
    slopes = [row.compares for result in results for row in result.rows if row.term]
    ratios = ratios and (not slopes or any(slopes))
    fixed = _FIXED if all(result.model.random for result in results) and not beneath else ""
    apart, tested = recoded(results) if several else (), term_headings(results)
    random = (result.model.random for result in results)
    by_level = len({heading(term) for own in random if own for term in own.terms}) > 1
    rows = [rows_of(result, fixed, apart, tested, by_level, style) for result in results]
    intercepts = {k for own in rows for k, row in own.items() if row.intercept and not k.under}
    auxiliary = {key.group for own in rows for key, row in own.items() if row.auxiliary}
    statistics = [_statistics(result, several or beneath, by_level, style) for result in results]
    keys = _merged([*rows, *statistics], intercepts, auxiliary)
    only_ratios = len(results) > 2 and ratios and all(r.model.family.ratios for r in results)
    if only_ratios and not beneath:
        keys = [key for key in keys if key not in intercepts]  # there is no room for b
    headings, stars = list(names or headings_for(results)), Stars(style.stars, style)
    numbers = [f"({k})" for k in range(1, len(results) + 1)] if several else ["Estimate"]
    if beneath and not names:
        outcome = capitalized(results[0].model.outcome.label)
        headings = [re.sub(r"^Model \d+$", "" if several else outcome, own) for own in headings]
    columns = []
    for k, result in enumerate(results):
        cells = Cells(result, [rows[k].get(key, Row()) for key in keys], ratios, style)
        if beneath:
            first, *rest = cells.starred(numbers[k], stars)
        else:
            first, *rest = cells.beside(len(results) == 2) if several else cells.alone()
        filled = [statistics[k].get(key, v) for key, v in zip(keys, first.values, strict=True)]
        own = [replace(first, values=filled), *rest]
        if several or beneath:
            spanner = headings[k] and headings[k] + " " * (k % 2)  # so that no neighbours merge
            suffix = f"_{k + 1}" if several else ""
            own = [replace(c, id=c.id + suffix, spanner=spanner) for c in own]
        columns += own
    if beneath:
        notes = [note_for(results, numbers, False, False, style), *stars.notes()]
    else:
        notes = [note_for(results, headings, ratios, names is None, style)]
    if any(str(value).endswith(NO_RATIO) for column in columns for value in column.values):
        notes.append(f"{NO_RATIO} A coefficient ({B}), because this term has no ratio.")
    table = styled_table(
        style,
        "Parameter" if auxiliary else "Predictor",
        [key.label for key in keys],
        columns,
        title=_title(results),
        notes=notes,
        terms=terms_for(results, ratios and not beneath, style),
        indents=[int(bool(key.under)) for key in keys],
        groups=["" if beneath and key.group == _FIT else key.group for key in keys],
    )
    return _stacked(table, columns, [key.group for key in keys].index(_FIT)) if beneath else table


def _stacked(table: ApaTable, columns: list[Column], first_statistic: int) -> ApaTable:
    """With stars after each estimate and its standard error beneath, and a rule above the fit.

    The other styles' columns are there but hidden, so that code which names one works in all.
    """
    kinds = {
        name: [column for column in columns if column.id.startswith(name)]
        for name in ("estimate", "stars", "std_error", "standardized")
    }
    for estimate, stars, error in zip(*list(kinds.values())[:3], strict=True):
        table = table.cols_merge([estimate.id, stars.id], pattern="{0}{1}")
        if rows := [row for row, known in enumerate(error.data().notna()) if known]:
            table = table.cols_merge([estimate.id, error.id], rows=rows, pattern="{0}<br>({1})")
    shown = [*kinds["estimate"], *kinds["standardized"]]
    table = table.cols_hide([column.id for column in columns if column not in shown])
    places = [loc.stub(rows=[first_statistic]), loc.body(rows=[first_statistic])]
    return table.tab_style(borders("top"), places)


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
    result: Coefficients, in_rows: bool, by_level: bool, style: Style
) -> dict[Key, str]:
    """Rows of fit statistics. Unless they are `in_rows`, the note has all but the groups."""
    sample, random = result.model.sample, result.model.random
    counts = {capitalized(heading(own)): own.level.count for own in random.terms} if random else {}
    levels = {Key(RANDOM_EFFECTS, "Groups", own): whole(n) for own, n in counts.items() if by_level}
    sizes = {"Groups": max(counts.values())} if counts and not by_level else {}
    sizes["Observations"] = sample.n
    if not in_rows:
        return levels | {
            Key(RANDOM_EFFECTS, label): whole(size) for label, size in sizes.items() if random
        }
    if sample.trials:
        sizes["Trials"] = sample.trials
    found = levels | {Key(_FIT, label): whole(size) for label, size in sizes.items()}
    return found | {
        Key(_FIT, STATISTICS[n]): statistic(result, n, style) for n in result.statistics
    }
