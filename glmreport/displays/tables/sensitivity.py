"""The table of predictions under other interval methods and covariate settings."""

from itertools import product

from glmreport.displays.tables.building import styled_table
from glmreport.displays.tables.predictions import marks, specific_notes, value_labels
from glmreport.results.predictions import Predictions
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.grid import covariates, predictions_title, which_group
from glmreport.styles.wording.methods import METHODS, how, sample_note
from glmreport.styles.wording.outcome import category_name
from glmreport.styles.wording.values import condition
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.numbers import whole
from glmreport.typeset.table import ApaTable, Column


def sensitivity_table(results: list[Predictions], style: Style = APA) -> ApaTable:
    """The first result is made as the paper's are, and the others are set beside it."""
    first, printer = results[0], Printer.for_predictions(results[0], style)
    model, grid, keys = first.model, first.grid, first.quantity.keys
    sizes = len(grid.groups), len(keys), len(grid.points)
    places = [(group, point, category) for group, category, point in product(*map(range, sizes))]
    columns, explained = [], []
    for result in results:
        heading = "Main analysis" if result is first else capitalized(METHODS[result.method.name])
        detail = f"intervals are {how(model, result.method)}"
        if result.quantity.covariates != first.quantity.covariates:
            heading = (
                "Averaged" if result.quantity.covariates == "observed" else "At typical values"
            )
            detail = f"estimates {covariates(result)}"
        if model.sample.imputation and not result.model.sample.imputation:
            heading = "Complete cases"
            count = whole(result.model.sample.n)
            detail = f"only the {count} observations with no missing value are used"
        values = [printer.cell(result.estimates[own]) + marks(result, own) for own in places]
        columns.append(Column(heading.lower().replace(" ", "_"), heading, values))
        explained.append(f"{heading}: {detail}.")

    def heading_of(group: int, category: int) -> str:
        parts = [condition(model, grid.groups[group])] if grid.by else []
        if len(keys) > 1:
            name = category_name(model, first.quantity, keys[category])
            parts.append(f"{model.outcome.label}: {name}")
        return capitalized("; ".join(parts)) if parts else ""

    stubs, held = value_labels(first, grid.focal), covariates(first)
    note = sentences(
        sample_note(model),
        f"{style.intervals_are} {numbers.level(first.method.level)} confidence intervals.",
        *explained,
        held and f"Otherwise, estimates {held}.",
        which_group(model, first.quantity),
    )
    return styled_table(
        style,
        capitalized(model.label(grid.focal)),
        [stubs[point] for _, point, _ in places],
        columns,
        title=f"{predictions_title(first)} under other methods",
        notes=[note, *specific_notes(results)],
        groups=[heading_of(group, category) for group, _, category in places],
    )
