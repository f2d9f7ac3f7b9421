"""The table of probabilities, expected counts or means."""

from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase
from typing import Any

from glmreport.displays.notes import CI
from glmreport.displays.tables.building import styled_table
from glmreport.results.predictions import Grid, Predictions
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.grid import (
    beyond_data,
    estimates_note,
    predictions_title,
    shared_range,
    undetermined,
)
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import category_name, noun
from glmreport.styles.wording.values import placed
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import subscript, superscript

_MOST_COLUMNS = 7
_CATEGORY = None  # the outcome's axis, beside the variables'
_OUTSIDE = superscript("a")
_LETTERS = "Levels that share no subscript differ significantly after Tukey’s adjustment."
#: A group, a point and a category.
Place = tuple[int, int, int]


def value_labels(result: Predictions, name: str) -> list[str]:
    """A variable's values, with a mark on any that lies outside the data."""
    outside = result.model[name].outside
    return [
        capitalized(placed(result, name, value)) + (_OUTSIDE if outside(value) else "")
        for value in result.grid.values[name]
    ]


def marks(result: Predictions, place: Place) -> str:
    own = [_OUTSIDE] if place[:2] in result.unobserved else []
    own += [_impossible(result)] if result.impossible[place] else []
    return superscript(",").join(own)


def _is_outside(result: Predictions) -> bool:
    values = result.grid.values.items()
    return any(result.model[name].outside(value) for name, own in values for value in own)


def _impossible(result: Predictions) -> str:
    """The first letter that is free."""
    return superscript("b" if result.unobserved or _is_outside(result) else "a")


def specific_notes(results: Sequence[Predictions]) -> list[str]:
    notes = []
    if results[0].unobserved:
        notes.append(f"{_OUTSIDE} Outside the range of the data for that group.")
    elif _is_outside(results[0]):
        notes.append(f"{_OUTSIDE} Outside the range of the data.")
    if any(result.impossible.any() for result in results):
        notes.append(f"{_impossible(results[0])} The model predicts a value that is not possible.")
    return notes


def _arrangement(sizes: dict[Any, int], grid: Grid) -> tuple[Any, list[Any], list[Any]]:
    """Which axis runs down the rows, which (if any) across, and which make row groups."""
    down: Any = grid.focal
    across: list[Any] = [axis for axis in grid.by[:1] if sizes[axis] <= _MOST_COLUMNS]
    if _CATEGORY in sizes:
        shorter, down = sorted([grid.focal, _CATEGORY], key=sizes.__getitem__)
        across = [shorter] if sizes[shorter] <= _MOST_COLUMNS else []
    return down, across, [axis for axis in reversed(sizes) if axis not in (down, *across)]


def _lettered(label: str, level: Any, subsets: Sequence[set[Any]]) -> str:
    letters = [
        letter for letter, own in zip(ascii_lowercase, subsets, strict=False) if level in own
    ]
    return f"{label} {subscript(','.join(letters))}" if letters else label


def predictions_table(
    result: Predictions, style: Style = APA, subsets: Sequence[set[Any]] = ()
) -> ApaTable:
    """The predictor's levels in each of the `subsets`, which do not differ, share a letter."""
    model, grid, quantity, found = result.model, result.grid, result.quantity, result.estimates
    labels: dict[Any, list[str]] = {name: value_labels(result, name) for name in grid.values}
    each = zip(labels[grid.focal], grid.points, strict=True)
    labels[grid.focal] = [_lettered(label, level, subsets) for label, level in each]
    if len(quantity.keys) > 1:
        labels[_CATEGORY] = [capitalized(category_name(model, quantity, k)) for k in quantity.keys]
    names = {a: capitalized(model.outcome.label if a is None else model.label(a)) for a in labels}
    sizes = {axis: len(own) for axis, own in labels.items()}
    down, across, grouping = _arrangement(sizes, grid)
    rows = [
        dict(zip([*grouping, down], places, strict=True))
        for places in product(*(range(sizes[axis]) for axis in [*grouping, down]))
    ]
    printer = Printer.for_predictions(result, style)

    def place_of(at: dict[Any, int]) -> Place:
        group = sum(at[name] * (sizes[grid.by[0]] if k else 1) for k, name in enumerate(grid.by))
        return group, at[grid.focal], at.get(_CATEGORY, 0)

    columns = []
    for k, label in enumerate(labels[across[0]] if across else ()):
        places = (place_of(row | {across[0]: k}) for row in rows)
        cells = [printer.cell(found[place]) + marks(result, place) for place in places]
        columns.append(Column(f"estimate_{k + 1}", label, cells, names[across[0]]))
    if not across:
        values = [found.estimate[place_of(row)] for row in rows]
        limits = [printer.interval(found[own]) + marks(result, own) for own in map(place_of, rows)]
        columns = [
            Column("estimate", capitalized(noun(model, quantity)), values, format=printer.estimate),
            Column("interval", printer.heading, limits, align="center"),
        ]
    unmarked = any(model[name].outside(value) for name, value in grid.fixed.items())
    note = sentences(
        sample_note(model),
        estimates_note(result, style.intervals_are),
        beyond_data(result) if unmarked else "",
        shared_range(result),
        undetermined(result),
        _LETTERS if subsets else "",
    )
    return styled_table(
        style,
        names[down],
        [labels[down][row[down]] for row in rows],
        columns,
        title=predictions_title(result),
        notes=[note, *specific_notes([result])],
        terms=[] if across else [CI],
        groups=["; ".join(f"{names[a]}: {labels[a][row[a]]}" for a in grouping) for row in rows],
    )
