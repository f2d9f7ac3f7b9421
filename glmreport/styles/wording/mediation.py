"""Words for a mediation's effects, which its table, diagram and paragraph share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from glmreport.results.estimates import Estimates
from glmreport.results.mediation import Decomposition, Mediation
from glmreport.results.model import Summary
from glmreport.styles.printing import Printer
from glmreport.styles.style import Style
from glmreport.styles.wording.methods import how
from glmreport.styles.wording.outcome import bare_name, category_name
from glmreport.styles.wording.predictors import change, level
from glmreport.styles.wording.values import condition, term, value_of
from glmreport.typeset.english import series
from glmreport.typeset.numbers import whole


def variables(result: Mediation) -> Summary:
    """The outcome's model, with the variables that only a mediator's has."""
    every = {n: v for own in (*result.mediators, result.model) for n, v in own.variables.items()}
    return replace(result.model, variables=every)


def mediators(result: Mediation) -> list[str]:
    return [term(own, own.outcome.name) for own in result.mediators]


def printer(result: Mediation, style: Style) -> Printer:
    """One for all the effects, so that they are seen to add up."""
    every = [own for row in result.rows for own in (row.indirect, row.direct, *row.specific)]
    found = Estimates.join([own for own in every if own.std_error > 0] or every, np.array)
    bounded = result.quantity.is_probability
    return Printer(style, result.method, 2 + bounded, bounded).suited(found)


def effects(result: Mediation, row: Decomposition) -> Iterator[tuple[str, int, Estimates]]:
    """Each one's name and indent."""
    yield "indirect effect", 0, row.indirect
    for mediator, own in zip(result.mediators, row.specific, strict=False):
        yield f"through {mediator.outcome.label}", 1, own
    yield "direct effect", 0, row.direct
    yield "total effect", 0, row.total


def heading(result: Mediation, row: Decomposition, joint: str = ": ") -> str:
    """What sets these effects apart from the others, if there are others."""
    parts = []
    if own := result.moderation:
        named = {value: level(own.variable, value, place) for value, place in own.places.items()}
        first, *_, last = named.values()
        value = f"{last} minus {first}" if row.group is None else named[row.group]
        parts.append(f"{own.variable.label}{joint}{value}")
    if len({each.pair for each in result.rows}) > 1:
        parts.append(f"{result.treatment.label}{joint}{change(result.treatment, *row.pair)}")
    if len(result.quantity.keys) > 1:
        category = category_name(result.model, result.quantity, row.category)
        parts.append(f"{result.model.outcome.label}{joint}{category}")
    return "; ".join(parts)


def quantity(result: Mediation, category: Any = None) -> str:
    return bare_name(result.model, result.quantity, category)


def scale(result: Mediation) -> str:
    pairs, treatment = dict.fromkeys(row.pair for row in result.rows), result.treatment
    versus = f" ({change(treatment, *result.rows[0].pair)})" if len(pairs) == 1 else ""
    fixed = f", with {condition(variables(result), result.fixed)}" if result.fixed else ""
    logged = " on the log scale" if result.model.family.log_base else ""
    return (
        f"Effects of {term(result.model, treatment.name)}{versus} are differences in the "
        f"{quantity(result)}, averaged over the sample{logged}{fixed}."
    )


def adjusted_for(result: Mediation) -> str:
    """The covariates of all the models, and then those of only some."""
    models, every = (*result.mediators, result.model), variables(result)
    roles = {result.treatment.name, *(own.outcome.name for own in result.mediators)}
    each = [
        [n for n in own.variables if n not in {*roles, own.exposure, own.offset}] for own in models
    ]
    shared = [name for name in each[-1] if all(name in own for own in each)]
    subject = "both models" if len(models) == 2 else "all the models"
    named = partial(term, every, unit=False)
    parts = [f"{subject} adjusted for {series(map(named, shared))}"] if shared else []
    for model, names in zip(models, each, strict=True):
        if rest := [named(name) for name in names if name not in shared]:
            verb = "also adjusted" if shared else "adjusted"
            parts.append(
                f"the model of {term(model, model.outcome.name)} {verb} for {series(rest)}"
            )
    return "; ".join(parts) or "the models had no covariates"


def under(result: Mediation) -> str:
    """The treatment's value at which the mediator changes in the indirect effect."""
    ends = {row.pair[1] for row in result.rows}
    value = "the first-named value of each pair"
    value = value if len(ends) > 1 else value_of(result.treatment, ends.pop())
    return f"with {term(result.model, result.treatment.name)} set to {value}"


def intervals(result: Mediation) -> str:
    """What follows "confidence intervals"."""
    method, models = (
        result.method,
        "both models" if len(result.mediators) == 1 else "all the models",
    )
    if method.name == "bootstrap":
        return f"{how(result.model, method)}, with {models} refitted to each"
    made = (
        f"from {whole(method.draws)} simulated draws of"
        if method.draws
        else "by the delta method, from"
    )
    return f"{made} the parameters of {models}"


def cautions(result: Mediation) -> Iterator[str]:
    if result.clipped:
        yield "Beyond a mediator’s observed range, the outcome was predicted as at the end of it."
