"""What a reader must be told of the values that were held, and of those beyond the data."""

from collections.abc import Iterable, Mapping
from typing import Any

from glmreport.results.model import Summary
from glmreport.results.predictions import OnGrid, Predictions, Quantity
from glmreport.styles.wording.clusters import group_noun
from glmreport.styles.wording.levels import where
from glmreport.styles.wording.methods import intervals
from glmreport.styles.wording.outcome import full_name
from glmreport.styles.wording.values import SD, term, titled, value_of
from glmreport.typeset.english import aside, sentences, series

_MOST_NAMED = 3
_PLACES = {
    "mean": ("its mean", "their means"),
    "mode": ("its most frequent level", "their most frequent levels"),
    "tied mode": ("a level tied for the most frequent", "levels tied for the most frequent"),
}


def holding(model: Summary, held: Mapping[str, Any], fixed: Mapping[str, Any]) -> str:
    """Such as "age (41.20) at its mean and sex at its most frequent level (women)"."""
    zeros = {name: value for name, value in held.items() if model[name].held_at == "zero"}
    parts = [
        f"{titled(model, n)} at {value_of(model[n], v)}" for n, v in {**fixed, **zeros}.items()
    ]
    # A table of descriptives counts trials, and so can show another level as the most frequent.
    rows = " among the rows" if model.sample.trials else ""
    for place, (singular, plural) in _PLACES.items():
        own = [model[name] for name in held if model[name].held_at == place]
        values = [aside(v.measured(value_of(v, held[v.name], quoted=False))) for v in own]
        names = [
            term(model, v.name, unit=False) if v.measure else titled(model, v.name) for v in own
        ]
        if len(own) == 1:
            parts.append(f"{names[0]} at {singular}{rows}{values[0]}")
        elif own:
            named = map(str.__add__, names, values)
            parts.append(f"{series(named)} at {plural}{rows}")
    return ", and ".join(parts) if len(held) > 2 and len(parts) == 2 else series(parts or [""])


def observed(model: Summary, names: Iterable[str]) -> str:
    facts = model.sample.imputation
    is_imputed = facts and {own.label for own in facts.variables} & set(map(model.label, names))
    return "observed or imputed" if is_imputed else "observed"


def covariates(result: OnGrid) -> str:
    """What follows "Estimates", or nothing if no variable was left to hold."""
    model, held, fixed = result.model, result.quantity.held, result.grid.fixed
    if result.quantity.covariates == "typical" or not held:
        return f"hold {holding(model, held, fixed)}" if held or fixed else ""
    names = series(term(model, name) for name in held)
    averaged = f"are averaged over the {observed(model, held)} values of {names}"
    averaged += ", counting each row once" if model.sample.trials else ""
    return f"{averaged}, with {holding(model, {}, fixed)}" if fixed else averaged


def which_group(model: Summary, quantity: Quantity) -> str:
    if quantity.group is None:
        return ""
    if quantity.group == "population":
        scale = " on the log scale" if model.family.log_base else ""
        return f"Estimates are population averages over the random effects{scale}."
    if quantity.group == 0:
        return f"Estimates are for the median {group_noun(model)}, whose random effects are 0."
    return (
        f"Estimates are for one {group_noun(model)} and are not averaged over the random effects."
    )


def estimates_note(result: OnGrid, shown_as: str) -> str:
    held = covariates(result)
    return sentences(
        intervals(result.model, result.method, shown_as),
        held and f"Estimates {held}.",
        which_group(result.model, result.quantity),
    )


def beyond_data(result: OnGrid) -> str:
    """Names the user's values that lie outside the data, if any do."""
    model, grid = result.model, result.grid
    outside = [
        f"{model.label(name)} = {model[name].level(value)}"
        for name, values in {**grid.values, **{n: [v] for n, v in grid.fixed.items()}}.items()
        for value in values
        if model[name].outside(value)
    ]
    return f"Estimates at {series(outside)} extrapolate beyond the data." if outside else ""


def beyond_groups(result: Predictions) -> str:
    """Names the groups that have no data at some of the values shown."""
    model, grid = result.model, result.grid
    groups = [grid.groups[place] for place in sorted({place for place, _ in result.unobserved})]
    if not groups:
        return ""
    if len(groups) > _MOST_NAMED or any(model[name].continuous for name in grid.by):
        names = series(term(model, name, unit=False) for name in (grid.focal, *grid.by))
        return f"Some estimates are for combinations of {names} that lie beyond the data."
    places = series(where(model, group) for group in groups)
    values = f"the values of {term(model, grid.focal, unit=False)} that were observed there"
    return f"Some estimates {places} extrapolate beyond {values}."


def undetermined(result: Predictions) -> str:
    if not result.undetermined:
        return ""
    return (
        "Where an estimate is close to 0 or 1, the outcome varied too little for a Wald interval, "
        "and the very wide limits there are unreliable."
    )


def shared_range(result: OnGrid) -> str:
    """What the place of a default value means, if that was drawn in to suit the groups."""
    model, grid = result.model, result.grid
    if not any("shared" in place for place in grid.values[grid.focal].values()):
        return ""
    each = (
        f"within 0.5 {SD} of each value of" if model[name].continuous else "at each level of"
        for name in grid.by
    )
    groups = series(f"{way} {titled(model, n)}" for way, n in zip(each, grid.by, strict=True))
    return (
        f"The shared range is the overlap of the ranges of {titled(model, grid.focal)} that were "
        f"observed {groups}."
    )


def predictions_title(result: Predictions) -> str:
    variables = series(titled(result.model, name) for name in (result.grid.focal, *result.grid.by))
    return f"{full_name(result.model, result.quantity)} by {variables}"
