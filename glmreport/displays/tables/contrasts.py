"""The table of differences or ratios."""

from functools import partial
from itertools import product
from typing import Any

from glmreport.displays.tables.predictions import value_labels
from glmreport.estimands.contrasts import Comparison, adjusted
from glmreport.estimands.grids import At
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.view import View
from glmreport.styles.wording import contrasts as words
from glmreport.styles.wording import notes
from glmreport.styles.wording.printing import Printer, p_text
from glmreport.styles.wording.quantity import category_name
from glmreport.styles.wording.sample import sample_size
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.table import ApaTable, Column, build_table
from glmreport.typeset.text import italic


def contrast_table(
    model: Any,
    variable: str,
    by: Any = None,
    *,
    values: Any = None,
    at: At = None,
    covariates: str = "typical",
    scale: str = "difference",
    across: Any = None,
    adjust: str | None = None,
    outcome: Any = None,
    group: Any = None,
) -> ApaTable:
    """A table of how the quantity of interest differs between values of one variable.

    Parameters
    ----------
    model, variable, values, covariates, scale, across, adjust, outcome, group
        As for `contrasts`.
    by, at
        As for `qoi_table`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> table = contrast_table(gr.fit("y ~ t", data, "logistic", trials="n", ci="delta"), "t")
    >>> print(repr(table).splitlines()[2])
    1 vs. 0  .40         .20  [.01, .79]  .046
    """
    view = View.of(Scenario.of(model, covariates, outcome, group), variable, by, at)
    model, scenario = view.model, view.scenario
    view, comparison = view.comparing(values, across)
    estimates = comparison.estimate(scenario, view.grid(view.groups), scale)
    printer = Printer.for_comparison(scenario, estimates, scale)
    cells = estimates.map(lambda column: column.ravel())

    noun = capitalized(words.contrast_noun(view, comparison, scale))
    intervals = [printer.interval(cells[row]) for row in range(len(cells.estimate))]
    columns = [
        Column("estimate", noun, list(cells.estimate), format=printer.number),
        Column("std_error", italic("SE"), list(cells.std_error), format=printer.number),
        Column("interval", printer.heading, intervals, align="center"),
        Column("p_value", italic("p"), list(cells.p_value), format=partial(p_text, model)),
    ]
    if adjust is not None:
        holm = list(map(partial(p_text, model), adjusted(cells, adjust), cells.p_value))
        columns.append(Column("p_holm", f"Holm {italic('p')}", holm))
    stubhead, stubs, groups = _rows(view, comparison)
    note = sentences(
        f"{sample_size(model)}.",
        words.definition(view, comparison, scale),
        notes.view_note(view, "Values in brackets are"),
        notes.beyond_data(view),
        "Holm’s adjustment is over all rows; the intervals are not adjusted."
        * (adjust is not None),
        f"{notes.CI}.",
    )
    title = words.contrast_title(view, comparison, scale)
    return build_table(stubhead, stubs, columns, title=title, notes=[note], groups=groups)


def _rows(view: View, comparison: Comparison) -> tuple[str, list[str], list[str]]:
    """The last axis with several values labels the rows, and the others label groups of them."""
    model = view.model
    axes = [
        (
            model.label(name),
            [label.replace(notes.OUTSIDE, "") for label in value_labels(view, name)],
        )
        for name in reversed(view.by)
    ]
    pairs = [words.pair_label(view, comparison, pair) for pair in comparison.pairs]
    axes.append((model.label(view.focal), pairs))
    if len(view.categories) > 1:
        names = [category_name(view.scenario, category) for category in view.categories]
        axes.append((model.label(model.outcome), names))
    last = max((k for k, (_, labels) in enumerate(axes) if len(labels) > 1), default=len(axes) - 1)
    rows = list(product(*(labels for _, labels in axes)))
    groups = [
        "; ".join(f"{capitalized(axes[k][0])}: {label}" for k, label in enumerate(row) if k != last)
        for row in rows
    ]
    return capitalized(axes[last][0]), [capitalized(row[last]) for row in rows], groups
