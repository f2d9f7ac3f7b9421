"""A model's variables, with their words and without their data."""

from dataclasses import replace
from typing import Literal

from glmreport.design import variables
from glmreport.estimands.cache import per_model
from glmreport.estimands.units import measure_of, units_of
from glmreport.model import Model
from glmreport.results.variables import Spread, Unit, Variable
from glmreport.styles.wording.levels import implied_words


def named(model: Model, name: str) -> Variable:
    """Any column, with its words alone."""
    names = model.names
    return Variable(name, model.label(name), name in names.labels, names.levels.get(name, {}))


@per_model
def variables_of(model: Model) -> dict[str, Variable]:
    found = {}
    for name, own in model.design.variables.items():
        numeric = not own.is_factor and own.values.dtype.kind in "iuf"
        found[name] = replace(
            named(model, name),
            levels=own.levels if own.discrete else (),
            spread=Spread(*own.span, own.mean, own.sd) if numeric else None,
            unit=units_of(model).get(name, Unit()),
            categorical=own.categorical,
            held_at="zero" if name in model.design.held_at_zero else _typical_place(own),
            measure=measure_of(model.label(name)) if _is_amount(own) else None,
            within=own.discrete and _varies_within(model, name),
            derived=tuple(model.label(r.name) for r in model.design.rules if name in r.sources),
        )
        if words := implied_words(found[name]):
            found[name] = replace(found[name], words=words)
    return found


def _is_amount(variable: variables.Variable) -> bool:
    """Levels can be amounts too, as with C(dose)."""
    return variable.values.dtype.kind in "iuf" and (variable.is_factor or not variable.categorical)


def _varies_within(model: Model, name: str) -> bool:
    frame, clusters = model.design.frame, model.clustered_by
    if clusters is None or name not in frame:
        return False
    return bool(frame.groupby(clusters, observed=True)[name].nunique().max() > 1)


def _typical_place(variable: variables.Variable) -> Literal["mean", "mode", "tied mode"]:
    if not variable.categorical:
        return "mean"
    return "tied mode" if (variable.counts == variable.counts.max()).sum() > 1 else "mode"
